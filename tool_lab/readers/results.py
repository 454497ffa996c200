"""The folder that compare.py wrote, in this release or an earlier one."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, repeat
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import study
from cli import InputError, brief, typed
from runfiles import Json, parse_json, sha256, utf8
from tool_lab.core.masking import masked
from tool_lab.core.outputs import check_format
from tool_lab.core.requests import request_text
from tool_lab.core.types import Answer, Policy
from tool_lab.formats.text_tables import unguarded
from tool_lab.formats.values import is_number

FIRST_CONTROLS = (*study.METHODS, "subword")  # The first release did not mark the user's systems.
Texts = tuple[str, str]  # a request, and the turns before it


class SavedRow(NamedTuple):
    id: str
    request: str | None  # None without rows.csv
    answer: Answer
    picks: dict[str, str | None]
    confidence: dict[str, float]
    below_threshold: dict[str, str]  # what a control would have picked
    further_calls: dict[str, list[str]]
    reasons: dict[str, str]  # why a method gave no answer
    earlier: str  # the last turns before the request
    first_copy: str  # the id of the first row that is the same request, which may be its own
    held_back: str  # its fingerprint, if the run shows it nowhere
    was_shown: bool  # by an earlier run, though this one holds it back
    is_leaked: bool


class SavedComparison(NamedTuple):
    digest: str
    rows: list[SavedRow]
    has_ids: bool  # false if the ids are only row numbers
    dataset: str
    methods: list[str]
    systems: list[str]
    recommended: str | None
    shipped_threshold: float | None
    ranking: list[str]
    costs: dict[str, float]
    exported: list[str]
    tool_digests: dict[str, str] | None  # where the release wrote them
    instruction_digests: dict[str, str]
    setting_digests: dict[str, dict[str, str]]
    catalog_digests: list[str]  # of the files
    hold_back: float
    prices: dict[str, float]
    tool_prices: dict[str, float]
    tools: dict[str, str] | None  # each one's class, where the release wrote it
    thresholds: dict[str, float]
    given_thresholds: list[str]  # the methods whose threshold the user set
    unreliable: list[str]
    policies: dict[str, Policy]  # of the methods with a threshold
    held_out: dict[str, dict[str, Policy]]  # by method and row: the policy that judged it
    lost_picks: dict[str, float]  # for a control, its surest refused pick that was not saved


def written_by(script: str, path: Path, data: bytes) -> Json:
    """The content of one of our scripts' files."""
    content = parse_json(utf8(data, str(path)), str(path))
    if not isinstance(content, dict) or content.get("stage") != script:
        raise InputError(f"{path}: not written by {script}.py; name a folder that it wrote")
    check_format(content, path)
    return content


def read_comparison(folder: Path) -> SavedComparison:
    path = folder if folder.is_file() else folder / "comparison.json"
    if not path.is_file():
        raise InputError(
            f"{folder}: no comparison.json; name a folder that `{typed('tool_lab/compare')}` or "
            f"`{typed('tool_lab/score_episodes')}` wrote"
        )
    sheet = path.with_name("rows.csv")
    return comparison_in(path, path.read_bytes(), sheet.read_bytes() if sheet.is_file() else b"")


def comparison_in(path: Path, data: bytes, sheet: bytes) -> SavedComparison:
    """From the content of a comparison.json and of its rows.csv."""
    content = written_by("compare", path, data)
    try:
        texts = request_texts(sheet, content["rows"])
        return saved(upgraded_comparison(content, texts), texts, sha256(data))
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{path}: damaged ({brief(error)}); run `{typed('tool_lab/compare')}` again"
        ) from None


def upgraded_comparison(content: Json, texts: list[Texts] | None) -> Json:
    """A comparison.json of an earlier release, with the keys that it did not have yet."""
    rows, cheapest = content["rows"], content["ranking"][0]
    for name, figures in content["methods"].items():
        figures.setdefault("kind", "control" if name in FIRST_CONTROLS else "user")
    # Of the turns before a request, rows.csv has only the last few.
    first_ids: dict[object, str] = {}
    knows_repeats = "requests" in content.get("data", ())
    for row, (request, earlier) in zip(rows, [] if knows_repeats else texts or []):
        catalog = row["group"] if type(row.get("group")) is int else None
        key = request_text(request), earlier, catalog
        row["repeat_of"] = first_ids.setdefault(key, row["id"])
    # The first release did not save what a control would have picked below its threshold.
    lost_picks: dict[str, float] = {}
    for row in rows:
        for name, score in finite(row.get("confidence", {})).items():
            is_control = content["methods"][name]["kind"] == "control"
            is_refused = row["predictions"][name] == study.NONE and score > 0
            if is_control and is_refused and name not in row.get("below_threshold", ()):
                lost_picks[name] = max(score, lost_picks.get(name, score))
    numbers = [int(row["id"]) for row in rows if re.fullmatch("[1-9][0-9]{0,9}", row["id"])]
    record = content["thresholds"].get(cheapest, {})
    threshold = record.get("threshold", record.get("fitted_on_all_rows"))
    missing = {
        "has_ids": len(numbers) < len(rows) or numbers != sorted(numbers),
        "recommendation": {"method": cheapest, "threshold": threshold},
        "unreliable": [],
        "tool_prices": None,
        "tools": None,
        "tool_digests": None,
        "instruction_digests": {},
        "setting_digests": {},
        "hold_back": None,
        "exported": [],
    }
    return {**missing, **content, "lost_picks": lost_picks}


def saved_row(row: Json, said: Texts | None, methods: Collection[str]) -> SavedRow:
    answer, picks = tuple(row.get("answers", [row["answer"]])), row["predictions"]
    extras = [dict(row.get(key, {})) for key in ("confidence", "below_threshold", "further_calls")]
    confidence, refused, further = extras
    texts = [row["id"], *answer, *refused.values(), *chain(*further.values())]
    texts += [picks[name] for name in methods if picks[name] is not None]
    if not (answer and set(map(type, texts)) <= {str} and all(map(is_number, confidence.values()))):
        raise ValueError(f"row {row['id']}")
    return SavedRow(
        id=row["id"],
        request=said[0] if said else None,
        answer=answer,
        picks=picks,
        confidence=confidence,
        below_threshold=refused,
        further_calls=further,
        reasons={name: str(reason) for name, reason in row.get("reasons", {}).items()},
        earlier=said[1] if said else "",
        first_copy=str(row.get("repeat_of", row["id"])),
        held_back=str(row.get("held_back", "")),
        was_shown=bool(row.get("was_shown")),
        is_leaked=bool(row.get("leaked")),
    )


def finite(values: Mapping[str, Any], least: float = -math.inf) -> dict[str, float]:
    for name, value in values.items():
        if not is_number(value) or value < least:
            raise ValueError(f"{name} is {value}")
    return dict(values)


def row_policies(rows: Sequence[SavedRow], record: Json, shipped: Policy) -> dict[str, Policy]:
    """Each row's held-out policy. A given threshold has none, nor has an earlier release."""
    bounds = zip(record.get("by_fold", ()), record.get("ask_from_by_fold", repeat(None)))
    by_letter = {
        letter: Policy(float(threshold), ask_from and float(ask_from), shipped.by_tool)
        for letter, (threshold, ask_from) in zip(ascii_lowercase, bounds)
    }
    return {row.id: by_letter[letter] for row, letter in zip(rows, record.get("row_folds", ""))}


def saved(content: Json, texts: list[Texts] | None, digest: str) -> SavedComparison:
    methods, ranking = content["methods"], list(content["ranking"])
    requests: Iterable[Texts | None] = texts or repeat(None)
    rows = [saved_row(row, text, methods) for row, text in zip(content["rows"], requests)]
    if len({row.id for row in rows}) < len(rows):
        raise ValueError("an id is repeated")
    records = content["thresholds"].items()
    thresholds = finite({n: t.get("threshold", t.get("fitted_on_all_rows")) for n, t in records})
    advice = content["recommendation"]
    recommended = advice["method"] if advice else None
    if not ranking or not {*ranking, *content["exported"]} <= methods.keys():
        raise ValueError("a name that is not among the methods")
    if recommended not in (None, "always_none", *methods):
        raise ValueError("the winner is not among the methods")
    priced = [*study.OUTCOMES[1:], *(["ask"] if "ask" in content["prices"] else [])]
    asking = finite({name: record["ask_from"] for name, record in records if "ask_from" in record})
    policies = {
        name: Policy(thresholds[name], asking.get(name), finite(record.get("tool_thresholds", {})))
        for name, record in records
    }
    digests = content["tool_digests"]
    return SavedComparison(
        digest=digest,
        rows=rows,
        has_ids=bool(content["has_ids"]),
        dataset=content.get("inputs", {}).get("dataset", ""),
        methods=list(methods),
        systems=[name for name, figures in methods.items() if figures["kind"] == "user"],
        recommended=recommended,
        shipped_threshold=thresholds[advice["method"]]
        if advice and advice["threshold"] is not None
        else None,
        ranking=ranking,
        costs=finite({name: figures["cost"] for name, figures in methods.items()}),
        exported=list(content["exported"]),
        tool_digests=None if digests is None else {n: str(d) for n, d in digests.items()},
        instruction_digests={n: str(d) for n, d in content["instruction_digests"].items()},
        setting_digests={name: dict(parts) for name, parts in content["setting_digests"].items()},
        catalog_digests=[
            str(d) for n, d in content.get("inputs", {}).items() if n.startswith("catalog")
        ],
        hold_back=float(content["hold_back"]["share"]) if content["hold_back"] else 0.0,
        prices=finite({kind: content["prices"][kind] for kind in priced}, 0),
        tool_prices=finite((content["tool_prices"] or {}).get("by_tool", {}), 0),
        tools=None if content["tools"] is None else dict(content["tools"]),
        thresholds=thresholds,
        given_thresholds=[name for name, record in records if "threshold" in record],
        unreliable=list(content["unreliable"]),
        policies=policies,
        held_out={name: row_policies(rows, record, policies[name]) for name, record in records},
        lost_picks=content.get("lost_picks", {}),
    )


def request_texts(sheet: bytes, rows: list[Json]) -> list[Texts] | None:
    """The requests in rows.csv, if it is there and is of the same run."""
    csv.field_size_limit(study.MAX_LINE)
    try:
        text = sheet.decode("utf-8-sig").replace("\r\n", "\n")
        cells = [
            (row["id"], (masked(unguarded(row["request"] or "")), row.get("earlier turns") or ""))
            for row in csv.DictReader(io.StringIO(text, newline=""))
        ]
    except (ValueError, LookupError, csv.Error):
        return None
    shown = [row for row in rows if "held_back" not in row]
    is_same = len(cells) == len(shown) and all(
        key in (row["id"], f"'{row['id']}") for (key, _), row in zip(cells, shown)
    )
    if not is_same:
        return None
    texts = (texts for _, texts in cells)
    return [(veil(row["held_back"]), "") if "held_back" in row else next(texts) for row in rows]


def veil(fingerprint: str) -> str:
    """What stands in place of a request that is held back."""
    return f"(held back, {fingerprint})"
