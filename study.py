"""Rows, picks and outcomes: what the four stages have in common."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import bm25
from cli import InputError, brief, progress, table, typed
from runfiles import Json, StageFile, parse_json, utf8

NONE = "none"
TASK = "skills_unseen_catalogs"
MAX_LINE = 16 * 2**20
OUTCOMES = ("correct", "spurious", "missed", "wrong")
METHODS = ("first", "always_none", "bm25_description", "bm25_name_description")
BASELINES = METHODS[:3]
DESCRIPTION, NAMES = METHODS[2:]


class Row(NamedTuple):
    id: str
    request: str
    options: dict[str, str]  # name -> description, in the order offered
    answer: str


def rudecide_row(record: Json, where: str) -> Row:
    question = record.get("question")
    if not isinstance(question, dict) or question.get("type", "choice") != "choice":
        raise InputError(f"{where}: 'question' must be an object of type 'choice'")
    key, request, answer = record.get("id"), record.get("state"), record.get("answer")
    key = str(key) if type(key) is int else key
    if not (isinstance(key, str) and isinstance(request, str) and isinstance(answer, str)):
        raise InputError(f"{where}: 'id', 'state' and 'answer' must each be there, as text")
    criteria = question.get("criteria")
    if not isinstance(criteria, dict) or not set(map(type, criteria.values())) <= {str, type(None)}:
        raise InputError(f"{where}: 'criteria' must map each option to its text, or to null")
    options = {normalize("NFC", name): text or "" for name, text in criteria.items()}
    if len(options) < len(criteria):
        raise InputError(f"{where}: an option is repeated with decomposed letters; keep one")
    answer = normalize("NFC", answer)
    if answer != NONE and answer not in options:
        raise InputError(f"{where}: the answer {brief(answer)} is not among the options; mend it")
    return Row(normalize("NFC", key), request, options, answer)


class Dataset:
    """One task's rows from a RuDecide file, hashed and parsed in a single pass.

    `digest` and `rows_in_file` are set by that pass. With `task_lines_only` they describe the
    task's lines alone, each ending in LF, as if those had been copied to a file of their own.
    """

    def __init__(self, path: Path, task: str = TASK, task_lines_only: bool = False) -> None:
        self.path, self.task, self.task_lines_only = path, task, task_lines_only
        self.digest, self.rows_in_file = "", 0

    def __iter__(self) -> Iterator[Row]:
        digest = hashlib.sha256()
        first_line: dict[str, int] = {}
        others: Counter[str] = Counter()
        for number, line in progress(enumerate(self._lines(), 1), f"{self.path.name}, lines"):
            where = f"{self.path}, line {number}"
            if len(line) > MAX_LINE:
                raise InputError(f"{where}: too long; the limit is {MAX_LINE >> 20} MiB a line")
            if not self.task_lines_only:
                digest.update(line)
            text = utf8(line, where).rstrip("\r\n")
            if not text.strip():
                continue
            not_lines = text == "[" or ("\r" in text and "}\r{" in text)  # an array, or CR ends
            record = None if not_lines else parse_json(text, where)
            if not isinstance(record, dict):
                raise InputError(f"{where}: not a JSON object; put one on each line, ending in LF")
            if record.get("task", self.task) != self.task:
                others[brief(record["task"])] += 1
                continue
            if self.task_lines_only:
                digest.update(text.encode("utf-8") + b"\n")
            row = rudecide_row(record, where)
            earlier = first_line.setdefault(row.id, number)
            if earlier != number:
                raise InputError(f"{where}: id {brief(row.id)} repeats line {earlier}; change one")
            yield row
        if not first_line:
            hint = f"; --task can name one of {', '.join(list(others)[:12])}" if others else ""
            raise InputError(f"{self.path}: no usable rows of the task {self.task!r}{hint}")
        self.digest = digest.hexdigest()
        self.rows_in_file = len(first_line) + (0 if self.task_lines_only else sum(others.values()))

    def _lines(self) -> Iterator[bytes]:
        with self.path.open("rb", buffering=2**18) as file:
            while line := file.readline(MAX_LINE + 1):
                yield line


def check_rereadable(data: Path) -> None:
    if data.exists() and not (data.is_file() or data.is_dir()):
        raise InputError(f"{data}: a pipe, but the data is read twice; save it to a file first")


def first_pick(options: Mapping[str, str]) -> str:
    return next(iter(options), NONE)


def documents(options: Mapping[str, str], with_names: bool) -> list[bm25.Document]:
    if with_names:
        return [bm25.document(f"{name} {text}") for name, text in options.items()]
    return list(map(bm25.document, options.values()))


def bm25_pick(request: str, options: Mapping[str, str], with_names: bool) -> str:
    """The highest positive score, the earliest option on a tie, `none` when all are zero."""
    query = bm25.terms(request)
    index = bm25.build_index(documents(options, with_names), only=query)
    leaders = bm25.leaders(bm25.scores(query, index))
    return list(options)[leaders[0]] if leaders else NONE


def outcome(pick: str, answer: str) -> str:
    if pick == answer:
        return "correct"
    if answer == NONE:
        return "spurious"
    return "missed" if pick == NONE else "wrong"


def judged(row: Json, picks: Mapping[str, str]) -> Json:
    """A row as stages 2 and 3 write it."""
    outcomes = {method: outcome(pick, row["answer"]) for method, pick in picks.items()}
    return {"id": row["id"], "answer": row["answer"], "predictions": picks, "outcomes": outcomes}


def tally(rows: Sequence[Json], methods: Sequence[str]) -> dict[str, dict[str, int]]:
    """Each method's four counts, from the picks and the answers alone."""
    counts = {}
    for method in methods:
        found = Counter(outcome(row["predictions"][method], row["answer"]) for row in rows)
        counts[method] = {name: found[name] for name in OUTCOMES}
    return counts


def outcome_table(counts: Mapping[str, Mapping[str, int]]) -> str:
    lines: list[list[object]] = [["method", *OUTCOMES, "accuracy"]]
    for method, found in counts.items():
        accuracy = found["correct"] / sum(found.values())
        lines.append([method, *(found[name] for name in OUTCOMES), f"{accuracy:.1%}"])
    return table(lines)


def stored_rows(stage: StageFile, methods: Sequence[str]) -> list[Json]:
    """An earlier stage's rows, once each has an id of its own, an answer and these picks."""
    rows, seen = stage.content.get("rows"), set()
    remedy = f"run `{typed(stage.content['stage'])}` again"
    if not isinstance(rows, list) or not rows:
        raise InputError(f"{stage.path}: no usable 'rows'; {remedy}")
    for number, row in enumerate(progress(rows, f"{stage.path.name}, rows"), 1):
        picks = row.get("predictions") if isinstance(row, dict) else None
        if not isinstance(picks, dict) or picks.keys() != set(methods):
            raise InputError(f"{stage.path}, row {number}: not the picks of {methods}; {remedy}")
        if set(map(type, [row.get("id"), row.get("answer"), *picks.values()])) != {str}:
            raise InputError(f"{stage.path}, row {number}: id, answer or pick not text; {remedy}")
        if row["id"] in seen:
            raise InputError(f"{stage.path}: the id {brief(row['id'])} is repeated; {remedy}")
        seen.add(row["id"])
    return rows


def stored(stage: StageFile, section: str, key: str, kind: type) -> Any:
    """One recorded setting or fact, such as `parameters.task`."""
    values = stage.content.get(section)
    if not isinstance(values, dict) or type(values.get(key)) is not kind:
        command = typed(stage.content["stage"])
        raise InputError(f"{stage.path}: no {section}.{key}; run `{command}` again")
    return values[key]
