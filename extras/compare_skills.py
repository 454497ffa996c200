"""Forwards to tool_lab/readers/skills.py."""

from tool_lab.readers.skills import *
