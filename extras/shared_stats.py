"""Forwards to tool_lab/core/stats.py."""

from tool_lab.core.stats import *
