"""Forwards to tool_lab/readers/catalogs.py."""

from tool_lab.readers.catalogs import *
