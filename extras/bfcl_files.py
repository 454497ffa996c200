"""Forwards to tool_lab/bfcl/files.py."""

from tool_lab.bfcl.files import *
