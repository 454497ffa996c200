"""Forwards to tool_lab/reports/spreadsheets.py."""

from tool_lab.reports.spreadsheets import *
