"""Forwards to tool_lab/routers/subword.py."""

from tool_lab.routers.subword import *
