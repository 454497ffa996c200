"""The first release's names for tool_lab/bfcl/diagnosis.py."""

from tool_lab.bfcl.attempts import *
from tool_lab.bfcl.diagnosis import *
