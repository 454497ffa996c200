"""Forwards to tool_lab/reports/page.py."""

from tool_lab.reports.page import *
