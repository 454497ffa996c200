"""Forwards to tool_lab/bfcl/plain_calls.py."""

from tool_lab.bfcl.plain_calls import *
