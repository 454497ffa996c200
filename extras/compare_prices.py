"""Forwards to tool_lab/analysis/prices.py."""

from tool_lab.analysis.prices import *
