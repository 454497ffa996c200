"""Forwards to tool_lab/bfcl/runs.py."""

from tool_lab.bfcl.runs import *
