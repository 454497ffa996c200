"""Forwards to tool_lab/reports/comparison_page.py."""

from tool_lab.reports.comparison_page import *
