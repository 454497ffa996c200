"""Forwards to tool_lab/analysis/pairs.py."""

from tool_lab.analysis.pairs import *
