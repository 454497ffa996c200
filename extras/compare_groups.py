"""Forwards to tool_lab/analysis/groups.py."""

from tool_lab.analysis.groups import *
