"""BFCL's questions, from its data folder or its wheel, and a run's replies."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cli import InputError, brief, progress, warn
from runfiles import Json, parse_json, sha256, utf8
from tool_lab.core.files import check_ids, folder_digest
from tool_lab.core.text import check_size, read_source
from tool_lab.core.wording import listing

REPORTED = ("simple_python", "multiple", "parallel", "parallel_multiple", "irrelevance")
LIVE_CALLS = ("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple")
CATEGORIES = (*REPORTED, *LIVE_CALLS, "live_irrelevance", "live_relevance")
CALLS = (*REPORTED[:4], *LIVE_CALLS)
REFUSALS = ("irrelevance", "live_irrelevance")
PREFIXES = ("", "data/", "bfcl_eval/data/")
MAX_REPLY = 1_000_000
PLAIN = json.JSONDecoder()
ROW_ID = re.compile(r'\s*\{\s*"id"\s*:\s*"([^"\\]+)"')


class Question(NamedTuple):
    id: str
    category: str
    request: str  # the user's messages
    tools: dict[str, str]  # name -> description
    expected: list[Json]  # [{tool: {parameter: [accepted values]}}], empty if no call is checked
    schemas: list[Json]  # the tool that each expected call is checked against


class Oversized(NamedTuple):
    """Stands for a reply past the limits, which is not parsed."""

    start: str


def question_file(category: str) -> str:
    return f"BFCL_v4_{category}.json"


def is_bfcl(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".whl", ".zip")


def data_files(path: Path) -> Iterator[tuple[str, bytes]]:
    """The files of our categories, answers first, by their names within the data folder."""
    names = [f"possible_answer/{question_file(category)}" for category in CALLS]
    names += map(question_file, CATEGORIES)
    if path.is_dir():
        for name in names:
            found = next(filter(Path.is_file, (path / (p + name) for p in PREFIXES)), None)
            if found:
                check_size(str(found), found.stat().st_size)
                yield name, found.read_bytes()
        return
    import zipfile  # Slow to import, and a folder does not need them.
    import zlib

    try:
        with zipfile.ZipFile(path) as wheel:
            sizes = {member.filename: member.file_size for member in wheel.infolist()}
            for name in names:
                member = next((p + name for p in PREFIXES if p + name in sizes), None)
                if member:
                    check_size(f"{path}, {member}", sizes[member])
                    yield name, wheel.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path}: neither BFCL's data folder nor a whole wheel ({error})"
        ) from None


def read_questions(path: Path) -> tuple[dict[str, list[Question]], str]:
    """Each category's questions, and a digest that is the same for a wheel and its folder."""
    questions: dict[str, list[Question]] = {}
    answers: dict[tuple[str, str], list[Json]] = {}
    digests = {}
    for name, data in data_files(path):
        digests[Path(name)] = sha256(data)
        category = name.partition("BFCL_v4_")[2].removesuffix(".json")
        for number, line in progress(enumerate(io.BytesIO(data), 1), name):
            try:
                if line.isspace():
                    continue
                record = PLAIN.decode(utf8(line, name))
                if name.startswith("possible_answer"):
                    answers[category, record["id"]] = record["ground_truth"]
                else:
                    questions.setdefault(category, []).append(question(record, category, answers))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
                raise InputError(
                    f"{path}, {name}, line {number}: not as BFCL v4 has it ({brief(error)}); "
                    "give the data unchanged"
                ) from None
    if not questions:
        raise InputError(f"{path}: holds no BFCL_v4_*.json; name BFCL's data folder, or its wheel")
    ids = [found.id for rows in questions.values() for found in rows]
    check_ids(str(path), ids, set(ids))
    return questions, folder_digest(digests)


def question(record: Json, category: str, answers: dict[tuple[str, str], list[Json]]) -> Question:
    """Only what scoring needs is kept: most of the data is schemas that no answer names."""
    key, offered = record["id"], record["function"]
    if not isinstance(key, str):
        raise TypeError("the id is not text")
    expected, schemas = [], []
    if category in CALLS:
        if not answers.get((category, key)):
            raise LookupError(f"possible_answer/ has nothing for {key}")
        expected = answers[category, key]
        if "parallel" in category or "multiple" in category:
            by_name = {tool["name"]: tool for tool in offered}
            schemas = [by_name[name] for call in expected for name in call]
        else:
            schemas = [offered[0]]
    turns = record.get("question", ())
    request = "\n".join([m["content"] for turn in turns for m in turn if m["role"] == "user"])
    tools = {tool["name"]: tool.get("description") or "" for tool in offered}
    return Question(key, category, request, tools, expected, schemas)


def result_files(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; name one run's folder, as BFCL wrote it")
    files: dict[str, Path] = {}
    skipped = []
    for path in sorted(folder.rglob("BFCL_v*_result.json")):
        category = path.name.removeprefix("BFCL_v4_").removesuffix("_result.json")
        if category not in CATEGORIES:
            skipped.append(category)
        elif files.setdefault(category, path) != path:
            raise InputError(f"{files[category]} and {path}: two runs; name each one's own folder")
    if not files:
        found = f" (found {listing(skipped, 3)}; v3 ids are not v4's)" if skipped else ""
        raise InputError(f"{folder}: no BFCL_v4_*_result.json of a Python category{found}")
    if skipped:
        warn(f"{folder}: skipped {listing(skipped, 20)}: not single-turn Python v4", "note")
    return files


def read_run(
    folder: Path, questions: Mapping[str, Sequence[Question]]
) -> tuple[dict[str, Any], str]:
    """The reply to each id, and one digest for the run's files."""
    replies: dict[str, Any] = {}
    digests = {}
    for category, path in result_files(folder).items():
        if category not in questions:
            raise InputError(f"{path}: the BFCL data has no {question_file(category)} to match it")
        if path.stat().st_size:  # A run that was stopped can leave an empty file.
            source = read_source(path, None)
            lines = progress(enumerate(source.text.split("\n"), 1), path.name)
            rows = [reply_row(line, f"{path}, line {n}") for n, line in lines if line.strip()]
            check_ids(str(path), [key for key, _ in rows], {q.id for q in questions[category]})
            replies.update(rows)
            digests[path.relative_to(folder)] = source.digest
    if not replies:
        raise InputError(f"{folder}: no usable rows; its result files are empty")
    return replies, folder_digest(digests)


def reply_row(line: str, where: str) -> tuple[str, Any]:
    """A reply that is too long or too deep fails its own row, and not the whole run."""
    try:
        record = parse_json(line, where, PLAIN)
    except InputError as error:
        start = ROW_ID.match(line)
        if not start or isinstance(error.__context__, json.JSONDecodeError):
            raise  # The file is damaged, which is not the model's doing.
        return start[1], Oversized(line[start.end() :][:200])
    if not (isinstance(record, dict) and isinstance(record.get("id"), str) and "result" in record):
        raise InputError(f"{where}: a row needs an 'id' and a 'result'")
    reply = record["result"]
    if len(line) > MAX_REPLY and len(text := str(reply)) > MAX_REPLY:
        reply = Oversized(text[:200])
    return record["id"], reply
