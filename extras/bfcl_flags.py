"""The first release's names for tool_lab/bfcl/flags.py."""

from __future__ import annotations

import argparse
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tool_lab.bfcl.files import Question
from tool_lab.bfcl.flags import *
from tool_lab.bfcl.runs import Run


def load_run(
    folder: Path,
    questions: Mapping[str, Sequence[Question]],
    args: argparse.Namespace,
    name: str,
    names: Collection[str],
) -> tuple[Run, str]:
    run, results = open_run(folder, questions, args, name, names)
    return run, results.digest
