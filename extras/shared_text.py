"""The first release's names for tool_lab/core/text.py."""

from tool_lab.core.text import *
from tool_lab.readers.json_text import *
