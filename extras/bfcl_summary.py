"""The first release's names for tool_lab/analysis/bfcl_scores.py."""

from tool_lab.analysis.bfcl_leaders import *
from tool_lab.analysis.bfcl_scores import *
