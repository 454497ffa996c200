"""Forwards to tool_lab/reports/svg.py."""

from tool_lab.reports.svg import *
