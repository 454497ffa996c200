"""Forwards to tool_lab/analysis/breakdown.py."""

from tool_lab.analysis.breakdown import *
