"""The first release's names for tool_lab/analysis/breakdown.py."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from compare_predictions import Guess
from compare_requests import new_rows
from study import Row
from tool_lab.analysis import breakdown
from tool_lab.analysis.breakdown import counted as counted
from tool_lab.analysis.breakdown import outcomes_by as outcomes_by
from tool_lab.analysis.results import Swap
from tool_lab.core.model import OUTCOMES as OUTCOMES


def most_confused(rows: Sequence[Row], guesses: Sequence[Guess]) -> list[Swap]:
    return breakdown.most_confused(Counter(((r.answer,), g.pick) for r, g in zip(rows, guesses)))


def script_relation(row: Row) -> str:
    return breakdown.script_relation(*new_rows([row]))
