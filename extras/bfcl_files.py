"""The first release's names for tool_lab/bfcl/files.py."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tool_lab.bfcl.files import *
from tool_lab.bfcl.results import *


def read_run(
    folder: Path, questions: Mapping[str, Sequence[Question]]
) -> tuple[dict[str, Any], str]:
    return read_results(folder, questions)[:2]
