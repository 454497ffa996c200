"""Forwards to tool_lab/reports/bfcl_page.py."""

from tool_lab.reports.bfcl_page import *
