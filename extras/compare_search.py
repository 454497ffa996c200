"""Forwards to tool_lab/routers/search.py."""

from tool_lab.routers.search import *
