"""Forwards to tool_lab/analysis/comparison.py."""

from tool_lab.analysis.comparison import *
