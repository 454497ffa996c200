"""Forwards to tool_lab/readers/records.py."""

from tool_lab.readers.records import *
