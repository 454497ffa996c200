"""Forwards to tool_lab/reports/bfcl_tables.py."""

from tool_lab.reports.bfcl_tables import *
