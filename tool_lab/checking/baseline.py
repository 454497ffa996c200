"""The folder of an earlier check, and the names of the files in one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cli import InputError, typed
from runfiles import sha256
from tool_lab.comparison.cards import Before
from tool_lab.comparison.triggers import triggers_of
from tool_lab.core.outputs import refuse_inputs
from tool_lab.core.wording import listing
from tool_lab.formats.files import ReadOptions
from tool_lab.readers.catalogs.sources import joined, read_tool_source
from tool_lab.readers.results import SavedComparison, read_comparison

MODEL = "model"  # the name of the system in comparison.json
TOOLS, PICKS = "tools.json", "picks.jsonl"
RESULTS = ("comparison.json", "rows.csv", TOOLS, "lint.json", "report.html")


class Baseline(NamedTuple):
    comparison: SavedComparison
    before: Before


def read_baseline(folder: Path) -> Baseline:
    if not (folder / "comparison.json").is_file():
        raise InputError(
            f"--baseline {folder}: no comparison.json there; name the --out of an earlier check, "
            "or leave the flag out to make the first one"
        )
    saved = read_comparison(folder)
    if MODEL not in saved.systems:
        raise InputError(
            f"--baseline {folder}: not written by a check; give it to `{typed('tool_lab/gate')}`"
        )
    tally = Counter((row.answer, row.picks[MODEL]) for row in saved.rows)
    triggers = {trigger["tool"]: trigger for trigger in triggers_of(tally)}
    tools = None
    if (folder / TOOLS).is_file():
        listed = read_tool_source(folder / TOOLS, "", ReadOptions()).tools
        tools = joined(listed, ReadOptions()).tools
    return Baseline(saved, Before(triggers, tools))


def is_earlier_check(folder: Path) -> bool:
    try:
        saved, tools = read_comparison(folder), (folder / TOOLS).read_bytes()
    except (InputError, OSError):
        return False
    return saved.methods == [MODEL] and sha256(tools) in saved.catalog_digests


def check_out(out: Path, inputs: Sequence[Path]) -> None:
    """Stops, before any model is asked, if the check would replace a file that is not its own."""
    refuse_inputs([out / name for name in (*RESULTS, PICKS)], inputs)
    present = [name for name in RESULTS if (out / name).exists()]
    if present and not is_earlier_check(out):
        raise InputError(
            f"--out {out}: it holds {listing(present)}, not as a check left them; "
            "choose another folder, or remove them"
        )
