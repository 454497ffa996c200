"""Forwards to tool_lab/routers/controls.py."""

from tool_lab.routers.controls import *
