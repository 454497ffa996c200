"""Forwards to tool_lab/bfcl/decoders.py."""

from tool_lab.bfcl.decoders import *
