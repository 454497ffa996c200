"""Forwards to tool_lab/readers/requests.py."""

from tool_lab.readers.requests import *
