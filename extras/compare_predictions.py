"""Forwards to tool_lab/readers/predictions.py."""

from tool_lab.readers.predictions import *
