"""Forwards to tool_lab/reports/printout.py."""

from tool_lab.reports.printout import *
