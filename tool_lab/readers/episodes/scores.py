"""The folder that score_episodes.py wrote, in this release or an earlier one."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief, typed
from runfiles import Json, sha256
from tool_lab.readers.results import written_by

FILE = "episodes.json"


class SavedEpisode(NamedTuple):
    id: str
    case: str
    passed: bool
    faults: list[tuple[str, str]]  # each one's kind and tool
    unexpected: list[str]
    unjudged: str
    tools: list[str]  # those that its case expects to write


class SavedRun(NamedTuple):
    episodes: list[SavedEpisode]
    not_run: list[str]  # the cases that have no episode
    judged_writes: int  # those that were made or missed
    judged_by_state: int


class SavedScores(NamedTuple):
    digest: str
    runs: dict[str, SavedRun]
    tools: dict[str, str]  # each one's class
    writes: list[str]
    cautions: list[str]


def holds_episodes(folder: Path) -> bool:
    return (folder / FILE).is_file() or (folder.name == FILE and folder.is_file())


def upgraded_scores(content: Json) -> Json:
    """An episodes.json of an earlier release, with the keys that it did not have yet."""
    # It told of cases that were never run only in a sentence, which names the first few.
    unplayed = (re.search("has no episode for .*?: (.*)", text) for text in content["cautions"])
    not_run = [key for match in unplayed if match for key in re.findall("'(.*?)'", match[1])]
    for run in content["runs"].values():
        run.setdefault("not_run", not_run)
        for row in run["rows"]:
            lacking = (fault for fault in row["faults"] if "expected_call" in fault)
            row.setdefault(
                "tools", [fault.get("expected_tool", fault["tool"]) for fault in lacking]
            )
    return content


def saved_episode(row: Json) -> SavedEpisode:
    if not isinstance(row["passed"], bool):
        raise ValueError(f"row {row['id']}")
    return SavedEpisode(
        id=str(row["id"]),
        case=str(row["case"]),
        passed=row["passed"],
        faults=[(str(fault["kind"]), str(fault.get("tool", ""))) for fault in row["faults"]],
        unexpected=list(map(str, row.get("unexpected", ()))),
        unjudged=str(row.get("unjudged", "")),
        tools=list(map(str, row["tools"])),
    )


def saved_run(run: Json) -> SavedRun:
    writes = sum(
        int(run["calls"][k]) for k in ("right", "spurious", "missed", "wrong", "arguments")
    )
    episodes = list(map(saved_episode, run["rows"]))
    return SavedRun(episodes, list(map(str, run["not_run"])), writes, int(run["judged_by_state"]))


def read_scores(folder: Path) -> SavedScores:
    path = folder if folder.is_file() else folder / FILE
    content = written_by("score_episodes", path, data := path.read_bytes())
    try:
        content = upgraded_scores(content)
        return SavedScores(
            digest=sha256(data),
            runs={name: saved_run(run) for name, run in content["runs"].items()},
            tools={name: str(kind) for name, kind in content["tools"].items()},
            writes=list(map(str, content["writes"])),
            cautions=list(map(str, content["cautions"])),
        )
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{path}: damaged ({brief(error)}); run `{typed('tool_lab/score_episodes')}` again"
        ) from None
