"""Forwards to tool_lab/readers/bfcl_rows.py."""

from tool_lab.readers.bfcl_rows import *
