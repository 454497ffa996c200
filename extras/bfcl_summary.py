"""Forwards to tool_lab/analysis/bfcl_scores.py."""

from tool_lab.analysis.bfcl_scores import *
