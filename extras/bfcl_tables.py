"""The first release's names for tool_lab/reports/bfcl_tables.py."""

from __future__ import annotations

from typing import Any

from tool_lab.bfcl.runs import reading_line as reading_line
from tool_lab.reports import bfcl_tables as tables
from tool_lab.reports.bfcl_sentences import missing as missing
from tool_lab.reports.bfcl_tables import detail_tables as detail_tables
from tool_lab.reports.bfcl_tables import overview as overview
from tool_lab.reports.bfcl_tables import worded as worded


def printout(result: Any) -> str:
    completed: Any = {"leaders": {}, **result}
    return tables.printout(completed)
