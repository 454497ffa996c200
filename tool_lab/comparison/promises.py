"""What the rows show of the limits, in words."""

from __future__ import annotations

from collections.abc import Iterator

from tool_lab.comparison.results import Comparison, LimitRecord, Recommendation
from tool_lab.core.wording import listing, plural, series
from tool_lab.routers.controls import ALWAYS_NONE

ERRORS = {"spurious": "a spurious pick", "wrong": "the wrong tool"}
# With any of these cautions, the 95% would not be true of the method.
NO_PROMISE = {
    "too_few_rows",
    "unfair_sample",
    "limits_by_folds",
    "limits_by_outage",
    "cannot_be_exported",
    "logged_labels",
}


def percent(rate: float) -> str:
    return f"{rate * 100:.7f}".rstrip("0").rstrip(".") + "%"


def asked_limits(result: Comparison) -> dict[str, LimitRecord]:
    """The limits, with those figures that are the same for every method."""
    return next(iter(result["limits"].values()), {})


def shortage(result: Comparison) -> str:
    """Which limits the rows are too few to show, or ""."""
    sample = result["limit_sample"]
    needs = [
        f"{key}={percent(record['rate'])} takes {record['rows_needed']:,}"
        for key, record in asked_limits(result).items()
        if record["rows_needed"]
    ]
    if not sample or not needs:
        return ""
    return (
        f"{plural(sample['requests'], 'different request')} cannot show that any router keeps the "
        f"limits: even with no error, {series(needs)}. Label more rows, or loosen the limit."
    )


def no_policy_lines(result: Comparison) -> list[str]:
    if not result["limits"] or any(
        figures["keeps_limits"] for figures in result["methods"].values()
    ):
        return []
    cause = shortage(result) or "none of these methods is shown to keep the limits."
    return [f"No recommendation: {cause}"]


def tool_threshold_lines(advice: Recommendation) -> list[str]:
    tools: dict[float, list[str]] = {}
    for tool, threshold in advice.get("tool_thresholds", {}).items():
        tools.setdefault(threshold, []).append(tool)
    parts = [f"{listing(names, 5)} only from {threshold}" for threshold, names in tools.items()]
    return [f"To keep the limits, act on {'; on '.join(parts)}."] if parts else []


def limit_lines(result: Comparison) -> Iterator[str]:
    """Each limit with the errors that it allows."""
    if not (sample := result["limit_sample"]):
        return
    for key, record in asked_limits(result).items():
        tools = sample["matched"].get(key) if key.startswith("@") else None
        line = f"To prove the limit {key}={percent(record['rate'])}"
        line += "" if tools is None else f", which covers {plural(tools, 'tool')}"
        if record["allowed"] is None:
            yield f"{line}, you need {record['rows_needed']:,} different requests."
        else:
            rows = plural(result["data"]["rows"], "row")
            yield f"{line}, a method may make {plural(record['allowed'], 'such error')} in {rows}."
    if result["thresholds"] and not shortage(result):
        yield (
            "A limit is checked with the threshold to ship, so the held-out counts in the table "
            "may be a little higher."
        )


def error_words(key: str) -> str:
    tools = f"a tool in {key}" if key.startswith("@") else key
    return ERRORS.get(key, f"a pick of {tools} in error")


def promise_lines(advice: Recommendation, result: Comparison) -> Iterator[str]:
    sample, limits = result["limit_sample"], asked_limits(result)
    if not sample or NO_PROMISE.intersection(advice["cautions"]):
        return
    if advice["method"] == ALWAYS_NONE:
        yield "Doing nothing keeps every limit, and no router that is shown to do so is cheaper."
        return
    shares = [
        f"at most {percent(record['rate'])} of requests get {error_words(key)}"
        for key, record in limits.items()
    ]
    yield (
        f"With 95% confidence, {series(shares)}, provided that new requests are drawn as these "
        f"{result['data']['rows']:,} were, and the router and the catalog stay the same."
    )
    allowances = [f"the choice among {sample['routers']} routers"] if sample["routers"] > 1 else []
    allowances += [f"all {len(limits)} limits together"] if len(limits) > 1 else []
    if allowances:
        yield f"That 95% allows for {series(allowances)}."
    if repeats := result["data"]["rows"] - sample["requests"]:
        yield (
            f"An error counts as often as its request stands here, but the "
            f"{plural(repeats, 'repeat')} made the bound no surer."
        )
    if sample["unlabelled"]:
        yield (
            f"With {plural(sample['unlabelled'], 'row')} unlabelled, the promise needs the "
            "labelled ones to be a random choice. Rows chosen because methods disagreed are no "
            "fair sample."
        )
