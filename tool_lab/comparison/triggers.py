"""How the tools fare with a method: which are missed, fire needlessly, or get mixed up."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import cli
from study import NONE
from tool_lab.comparison.prices import Tally
from tool_lab.comparison.results import Comparison, Trigger
from tool_lab.core.types import ASK
from tool_lab.core.wording import cut, listing, plural
from tool_lab.pages.terminal import WIDTH

MOST_SHOWN, LONGEST_NAME = 8, 30


def untriggered(tool: str) -> Trigger:
    return {"tool": tool, "needed": 0, "missed": 0, "needless": 0, "unanswered": 0, "instead": {}}


def error_count(trigger: Trigger) -> int:
    return trigger["missed"] + trigger["needless"] + trigger["unanswered"]


def triggers_of(tally: Tally) -> list[Trigger]:
    by_tool: dict[str, Trigger] = {}

    def of(tool: str) -> Trigger:
        return by_tool.get(tool) or by_tool.setdefault(tool, untriggered(tool))

    for (answer, pick), count in tally.items():
        is_error = pick not in answer and pick != ASK
        if is_error and pick and pick != NONE:
            of(pick)["needless"] += count
        for tool in () if NONE in answer else answer:
            trigger = of(tool)
            trigger["needed"] += count
            if is_error:
                trigger["missed" if pick else "unanswered"] += count
                if pick and pick != NONE:
                    trigger["instead"][pick] = trigger["instead"].get(pick, 0) + count
    return sorted(by_tool.values(), key=error_count, reverse=True)


def agents_in(result: Comparison) -> list[str]:
    return [name for name, figures in result["methods"].items() if figures.get("is_agent")]


def by_name(result: Comparison, method: str) -> dict[str, Trigger]:
    return {trigger["tool"]: trigger for trigger in result["methods"][method]["triggers"]}


def score_line(name: str, result: Comparison) -> str:
    figures, rows = result["methods"][name], result["data"]["rows"]
    erring = sum(bool(t["missed"] or t["needless"]) for t in figures["triggers"])
    faults = f" It misses or needlessly uses {plural(erring, 'tool')}." if erring else ""
    share = round(figures["correct"] * 100 / rows)
    if figures["correct"] < rows:
        share = min(share, 99)
    score = f"{figures['correct']:,} of {plural(rows, 'request')} ({share}%)"
    return f"{name} is right on {score}.{faults}"


def instead_text(trigger: Trigger) -> str:
    """What came in place of the tool, the commonest first."""
    counts = {
        **trigger["instead"],
        "no tool": trigger["missed"] - sum(trigger["instead"].values()),
        "no answer": trigger["unanswered"],
    }
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    return ", ".join(f"{name} {counts[name]:,}" for name in ranked if counts[name])


def trigger_table(
    now: Mapping[str, Trigger], before: Mapping[str, Trigger] | None, most: int = MOST_SHOWN
) -> list[str]:
    """The tools with errors. Beside a run `before`, those that changed most come first."""

    def pair(tool: str) -> tuple[Trigger, Trigger]:
        new = now.get(tool) or untriggered(tool)
        return new if before is None else before.get(tool) or untriggered(tool), new

    def change(old: int, new: int) -> str:
        return f"{new:,}" if old == new else f"{old:,} -> {new:,}"

    pairs = [pair(tool) for tool in {**now, **(before or {})}]
    pairs = [(old, new) for old, new in pairs if error_count(old) or error_count(new)]
    pairs.sort(key=lambda both: -abs(error_count(both[1]) - error_count(both[0])))
    if not pairs:
        return []
    rows = [["tool", "needed", "missed", "needless"]]
    for old, new in pairs[:most]:
        counts = [change(old[key], new[key]) for key in ("needed", "missed", "needless")]
        rows.append([cut(new["tool"], LONGEST_NAME), *counts])
    lasts = ["got instead", *(instead_text(new) for _, new in pairs)]
    lines = [
        cut(cli.printable(f"{line}  {last}".rstrip()), WIDTH - 1)
        for line, last in zip(cli.table(rows).split("\n"), lasts)
    ]
    rest = len(pairs) - most
    return lines + ([f"and {plural(rest, 'more tool')}, in the report"] if rest > 0 else [])


def blind_spots(name: str, result: Comparison) -> list[str]:
    """What the figures of an agent do not show, or overstate."""
    figures, lines = result["methods"][name], []
    needed = {trigger["tool"] for trigger in figures["triggers"] if trigger["needed"]}
    if count := figures["unanswered"]:
        lines.append(f"{plural(count, 'request')} got no usable answer, which counts as an error.")
    if untested := [tool for tool in result["tools"] if tool not in needed]:
        lines.append(f"No request needs {listing(untested, 3)}, so a miss there goes unseen.")
    if not result["data"]["none_rows"]:
        lines.append(
            "Every request needs a tool, so needless calls go unseen. Add some that need none."
        )
    if further := figures.get("further_calls"):
        lines.append(
            f"Only first calls are judged, and on {plural(further['rows'], 'request')} there were "
            f"more: {listing(further['tools'], 3)}."
        )
    if leaked := result["leaked_rows"]:
        lines.append(f"Caution: {leak_text(leaked)}")
    return lines


def leak_text(count: int) -> str:
    return (
        f"the descriptions or the system message contain {count:,} of the requests, so a good "
        "score there proves nothing. comparison.json marks them as leaked."
    )


def held_back_lines(result: Comparison) -> Sequence[str]:
    if not (held := result["hold_back"]):
        return []
    line = (
        f"Held back: {held['rows']:,} of the requests. They count in every figure, and are in no "
        "list of errors."
    )
    if count := sum("was_shown" in entry for entry in result["rows"]):
        line += f" An earlier run showed {count:,} of them, so those cannot show a gain."
    return [line]
