"""Forwards to tool_lab/bfcl/python_syntax.py."""

from tool_lab.bfcl.python_syntax import *
