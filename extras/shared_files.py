"""Forwards to tool_lab/core/files.py."""

from tool_lab.core.files import *
