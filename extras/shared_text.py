"""Forwards to tool_lab/core/text.py."""

from tool_lab.core.text import *
