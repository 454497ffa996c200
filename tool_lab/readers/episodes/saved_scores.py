"""A folder that score_episodes.py wrote."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief
from runfiles import FORMAT, Json, parse_json, utf8

FILE = "episodes.json"


class SavedEpisode(NamedTuple):
    id: str
    case: str
    passed: bool
    faults: list[tuple[str, str]]  # each one's kind and tool
    unexpected: list[str]
    unjudged: str


class SavedScores(NamedTuple):
    runs: dict[str, list[SavedEpisode]]
    tools: dict[str, str]  # each one's class
    writes: list[str]
    cautions: list[str]


def holds_episodes(folder: Path) -> bool:
    return (folder / FILE).is_file() or (folder.name == FILE and folder.is_file())


def saved_episode(row: Json) -> SavedEpisode:
    faults = [(str(fault["kind"]), str(fault.get("tool", ""))) for fault in row["faults"]]
    if not isinstance(row["passed"], bool):
        raise ValueError(f"row {row['id']}")
    unexpected = list(map(str, row.get("unexpected", ())))
    unjudged = str(row.get("unjudged", ""))
    return SavedEpisode(
        str(row["id"]), str(row["case"]), row["passed"], faults, unexpected, unjudged
    )


def read_scores(folder: Path) -> SavedScores:
    path = folder if folder.is_file() else folder / FILE
    content = parse_json(utf8(path.read_bytes(), str(path)), str(path))
    if not isinstance(content, dict) or content.get("stage") != "score_episodes":
        raise InputError(f"{path}: not written by score_episodes.py; name a folder that it wrote")
    if content.get("format") != FORMAT:
        version = brief(content.get("format"))
        raise InputError(f"{path}: unknown format {version}; this release reads format {FORMAT}")
    try:
        return SavedScores(
            {name: list(map(saved_episode, run["rows"])) for name, run in content["runs"].items()},
            {name: str(kind) for name, kind in content["tools"].items()},
            list(map(str, content["writes"])),
            list(map(str, content["cautions"])),
        )
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{path}: damaged ({brief(error)}); run score_episodes.py again") from None
