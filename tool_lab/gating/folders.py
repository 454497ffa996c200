"""The gate on two output folders, and the files that hold its result."""

from __future__ import annotations

from pathlib import Path

from cli import InputError, typed, warn
from runfiles import json_bytes
from tool_lab.core.outputs import write_outputs
from tool_lab.gating.episodes import episodes_suite
from tool_lab.gating.picks import picks_suite
from tool_lab.gating.printout import markdown
from tool_lab.gating.results import GateResult
from tool_lab.gating.units import Rules
from tool_lab.gating.verdict import gate
from tool_lab.readers.episodes.scores import FILE, holds_episodes, read_scores
from tool_lab.readers.results import SavedComparison, read_comparison


def gate_comparisons(old: SavedComparison, new: SavedComparison, rules: Rules) -> GateResult:
    return gate(picks_suite(old, new, rules), rules, {"old": old.digest, "new": new.digest})


def gate_folders(old: Path, new: Path, rules: Rules) -> GateResult:
    folders = old, new
    if logs := [path for path in folders if path.is_file() and path.suffix in (".jsonl", ".csv")]:
        raise InputError(
            f"{logs[0]}: the gate reads scores, and no picks or logs; give this file to "
            f"`{typed('tool_lab/compare')}` or `{typed('tool_lab/score_episodes')}`, and "
            "name the --out folder here"
        )
    has_picks = all((folder / "comparison.json").is_file() for folder in folders)
    if has_picks and all(map(holds_episodes, folders)):
        warn(f"these folders have episodes too; to gate those, name each one's {FILE}", "note")
    if has_picks or not any(map(holds_episodes, folders)):
        return gate_comparisons(read_comparison(old), read_comparison(new), rules)
    if others := [folder for folder in folders if not holds_episodes(folder)]:
        raise InputError(
            f"{others[0]}: no {FILE}; name two folders "
            f"that `{typed('tool_lab/score_episodes')}` wrote"
        )
    old_scores, new_scores = read_scores(old), read_scores(new)
    inputs = {"old": old_scores.digest, "new": new_scores.digest}
    return gate(episodes_suite(old_scores, new_scores, rules), rules, inputs)


def write_result(
    result: GateResult,
    folders: tuple[Path, Path],
    *,
    as_markdown: Path | None,
    as_json: Path | None,
) -> None:
    read = [p / name for p in folders for name in ("", "comparison.json", "rows.csv", FILE)]
    if as_markdown:
        write_outputs(as_markdown.parent, {as_markdown.name: [markdown(result)]}, read)
    if as_json:
        write_outputs(as_json.parent, {as_json.name: json_bytes(dict(result))}, read)
