"""BFCL's questions, from its data folder or its wheel, and a run's reply to each."""

from __future__ import annotations

import contextlib
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from cli import InputError, brief, progress, warn
from runfiles import Json, parse_json, sha256, utf8
from tool_lab.core.types import Usage
from tool_lab.core.wording import listing
from tool_lab.formats.call_syntax.decoders import Oversized
from tool_lab.formats.columns import check_ids
from tool_lab.formats.files import check_size, files_under, folder_digest, read_source
from tool_lab.formats.values import is_number

REPORTED = ("simple_python", "multiple", "parallel", "parallel_multiple", "irrelevance")
LIVE_CALLS = ("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple")
CATEGORIES = (*REPORTED, *LIVE_CALLS, "live_irrelevance", "live_relevance")
CALLS = (*REPORTED[:4], *LIVE_CALLS)
REFUSALS = ("irrelevance", "live_irrelevance")
PREFIXES = ("", "data/", "bfcl_eval/data/")
PLAIN = json.JSONDecoder()
Answers = dict[tuple[str, str], list[Json]]  # by category and id
T = TypeVar("T")


class Question(NamedTuple):
    id: str
    category: str
    request: str  # the user's messages
    tools: dict[str, str]  # name -> description
    expected: list[Json]  # [{tool: {parameter: [accepted values]}}], empty if no call is checked
    schemas: list[Json]  # the tool that each expected call is checked against


def question_file(category: str) -> str:
    return f"BFCL_v4_{category}.json"


def is_bfcl(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".whl", ".zip")


def data_files(path: Path, *, with_answers: bool = True) -> Iterator[tuple[str, bytes]]:
    """The files of our categories, answers first, by their names within the data folder."""
    names = [f"possible_answer/{question_file(category)}" for category in CALLS if with_answers]
    names += map(question_file, CATEGORIES)
    if path.is_dir():
        for name in names:
            file = next(filter(Path.is_file, (path / (p + name) for p in PREFIXES)), None)
            if file:
                check_size(str(file), file.stat().st_size)
                yield name, file.read_bytes()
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
    return read_data(path, question)


def read_data(
    path: Path, parse: Callable[[Json, str, Answers], T], *, with_answers: bool = True
) -> tuple[dict[str, list[T]], str]:
    """What `parse` makes of each record. Without answers, possible_answer/ is never opened."""
    questions: dict[str, list[T]] = {}
    answers: Answers = {}
    ids = []
    digests = {}
    for name, data in data_files(path, with_answers=with_answers):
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
                    questions.setdefault(category, []).append(parse(record, category, answers))
                    ids.append(record["id"])
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
                raise InputError(
                    f"{path}, {name}, line {number}: not as BFCL v4 has it ({brief(error)}); "
                    "give the data unchanged"
                ) from None
    if not questions:
        raise InputError(f"{path}: holds no BFCL_v4_*.json; name BFCL's data folder, or its wheel")
    check_ids(str(path), ids, set(ids))
    return questions, folder_digest(digests)


def question(record: Json, category: str, answers: Answers) -> Question:
    """A record as scoring needs it: most of the data is schemas that no answer names."""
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


MAX_REPLY = 1_000_000
TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[\[{]+|[\]}]+|,')


class Results(NamedTuple):
    replies: dict[str, Any]
    digest: str
    usage: dict[str, Usage]
    confidence: dict[str, float]  # as assemble.py writes it


def result_name(category: str) -> str:
    return f"BFCL_v4_{category}_result.json"


def result_files(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; name one run's folder, as BFCL wrote it")
    categories = {result_name(category): category for category in CATEGORIES}
    files: dict[str, Path] = {}
    skipped = []
    for path in files_under(folder):
        if category := categories.get(path.name):
            if files.setdefault(category, path) != path:
                raise InputError(
                    f"{files[category]} and {path}: two runs; name each one's own folder"
                )
        elif "result" in path.name.lower():
            skipped.append(path.relative_to(folder).as_posix())
    names = ", ".join(skipped)
    if not files:
        others = f" (found {listing(skipped, 3)}; v3 ids are not v4's)" if skipped else ""
        raise InputError(f"{folder}: no BFCL_v4_*_result.json of a Python category{others}")
    if skipped:
        rule = "only BFCL_v4_CATEGORY_result.json of a single-turn Python category is read"
        warn(f"{folder}: skipped {names}: {rule}", "note")
    return dict(sorted(files.items(), key=lambda item: item[1]))


def read_results(folder: Path, questions: Mapping[str, Sequence[Question]]) -> Results:
    replies, usage, confidence, digests = {}, {}, {}, {}
    for category, path in result_files(folder).items():
        if category not in questions:
            raise InputError(f"{path}: the BFCL data has no {question_file(category)} to match it")
        if path.stat().st_size:  # A run that was stopped can leave an empty file.
            source = read_source(path)
            lines = progress(enumerate(source.text.split("\n"), 1), path.name)
            rows = [result_row(line, f"{path}, line {n}") for n, line in lines if line.strip()]
            check_ids(str(path), [row["id"] for row in rows], {q.id for q in questions[category]})
            replies.update({row["id"]: row["result"] for row in rows})
            usage.update({row["id"]: usage_of(row) for row in rows if "latency" in row})
            sure = (row for row in rows if is_number(row.get("confidence")))
            confidence.update({row["id"]: row["confidence"] for row in sure})
            digests[path.relative_to(folder)] = source.digest
    if not replies:
        raise InputError(f"{folder}: no usable rows; its result files are empty")
    return Results(replies, folder_digest(digests), usage, confidence)


def usage_of(row: Json) -> Usage:
    seconds, read, written = map(row.get, ("latency", "input_token_count", "output_token_count"))
    is_time = isinstance(seconds, (int, float)) and 0 <= seconds < 1e9
    counts = [count for count in (read, written) if type(count) is int and 0 <= count < 1e12]
    tokens = sum(counts) if len(counts) == 2 else None
    return Usage(seconds if is_time else None, tokens)


def result_row(line: str, where: str) -> Json:
    """One line of a run. A reply past the limits fails its row; another such field is dropped."""
    try:
        record = parse_json(line, where, PLAIN)
    except InputError as error:
        if isinstance(error.__context__, json.JSONDecodeError):
            raise  # The file is damaged, which is not the model's doing.
        record = {}
        for member in members(line):
            if re.match(r'\s*"result"\s*:', member):
                record["result"] = Oversized(member.partition(":")[2][:200])
            with contextlib.suppress(InputError):
                record.update(parse_json(f"{{{member}}}", where, PLAIN))
    if not (isinstance(record, dict) and isinstance(record.get("id"), str) and "result" in record):
        raise InputError(f"{where}: a row needs an 'id' and a 'result'")
    if len(line) > MAX_REPLY and len(text := str(record["result"])) > MAX_REPLY:
        record["result"] = Oversized(text[:200])
    return record


def members(line: str) -> list[str]:
    """The text of each `"key": value` of an object, found without recursion."""
    inner, depth, cuts = line.strip()[1:-1], 0, [-1]
    for token in TOKEN.finditer(inner):
        if token[0] == "," and not depth:
            cuts.append(token.start())
        elif token[0][0] in "[{]}":
            depth += len(token[0]) * (1 if token[0][0] in "[{" else -1)
    return [inner[start + 1 : end] for start, end in zip(cuts, [*cuts[1:], len(inner)])]
