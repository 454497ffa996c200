"""Forwards to tool_lab/analysis/confidence.py."""

from tool_lab.analysis.confidence import *
