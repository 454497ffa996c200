"""Forwards to tool_lab/analysis/thresholds.py."""

from tool_lab.analysis.thresholds import *
