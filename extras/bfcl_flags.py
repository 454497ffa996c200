"""Forwards to tool_lab/bfcl/flags.py."""

from tool_lab.bfcl.flags import *
