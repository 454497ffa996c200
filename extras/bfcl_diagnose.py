"""Forwards to tool_lab/bfcl/diagnosis.py."""

from tool_lab.bfcl.diagnosis import *
