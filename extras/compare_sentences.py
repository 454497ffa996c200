"""Forwards to tool_lab/reports/sentences.py."""

from tool_lab.reports.sentences import *
