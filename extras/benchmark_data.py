"""Forwards to tool_lab/benchmarks/data.py."""

from tool_lab.benchmarks.data import *
