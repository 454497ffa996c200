"""The gate: whether the new run is worse than the old one, is not, or cannot be judged.

Chance may fail two equal runs by a figure in 5% of draws, and by a tool or a task in 2% more.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from runfiles import FORMAT
from study import NONE
from tool_lab.core.wording import cut, series
from tool_lab.gating.collapses import collapses_of
from tool_lab.gating.figures import could_fail, figures_of
from tool_lab.gating.results import Change, GatedMethod, GateResult, Remark, Unread
from tool_lab.gating.units import Result, Rules, Suite, Unit

MOST_TEXT = 90
HELD_BACK = "(held back)"


def gate(suite: Suite, rules: Rules, inputs: Mapping[str, str]) -> GateResult:
    compared = {name: [u for u in units if u.old] for name, units in suite.methods.items()}
    figures = figures_of(suite, compared, is_strict=rules.is_strict)
    collapses = collapses_of(suite, compared)
    unread = unread_totals(suite, compared) if suite.needs_unread else {}
    methods: list[GatedMethod] = []
    gaps = list(suite.gaps)
    for name, units in compared.items():
        method: GatedMethod = {
            "name": name,
            "units": len(units),
            "results": sum(len(unit.new) for unit in units),
            "figures": figures[name],
            "collapses": collapses[name],
            "forbidden": forbidden_calls(suite, suite.methods[name]),
            "broken": [],
            "fixed": [],
            "shifted": [],
            "hidden_changes": 0,
            "unread": unread.get(name),
        }
        add_changes(method, suite, units)
        methods.append(method)
        if not units or 2 * len(units) < len(suite.methods[name]):
            counts: list[float] = [len(units), len(suite.methods[name])]
            gaps.append({"kind": "under_half", "name": name, "numbers": counts})
        risen = [f["name"] for f in figures[name] if f["is_gated"] and f["new"] > f["old"]]
        if risen and not fails(method) and not could_fail(suite, units):
            gaps.append(
                {
                    "kind": "too_small",
                    "name": name,
                    "numbers": [len(units)],
                    "detail": series(risen),
                }
            )
    result = without_verdict(gaps, rules, inputs)
    if any(map(fails, methods)):
        result["verdict"] = "failed"
    elif not gaps:
        result["verdict"] = "passed"
        totals = (f for method in methods for f in method["figures"] if f["name"] == suite.total)
        if suite.needs_unread:
            result["improved"] = any(total["fell"] for total in unread.values())
        else:
            result["improved"] = any(figure["fell"] for figure in totals)
    result["unit"] = "task" if suite.has_trials else "request"
    result["failed_tools"] = failed_tools(methods)
    result["changed_tools"] = list(suite.changed_tools)
    result["changed_instructions"] = list(suite.changed_instructions)
    result["changed_settings"] = list(suite.changed_settings)
    result["notes"] = list(suite.notes)
    result["methods"] = methods
    return result


def unread_totals(suite: Suite, methods: Mapping[str, Sequence[Unit]]) -> dict[str, Unread]:
    unread = {name: [unit for unit in units if unit.is_unread] for name, units in methods.items()}
    return {
        name: {"units": len(unread[name]), "old": f["old"], "new": f["new"], "fell": f["fell"]}
        for name, figures in figures_of(suite._replace(gated=()), unread, is_strict=False).items()
        for f in figures
        if f["name"] == suite.total
    }


def without_verdict(gaps: Sequence[Remark], rules: Rules, inputs: Mapping[str, str]) -> GateResult:
    return {
        "format": FORMAT,
        "stage": "gate",
        "inputs": dict(inputs),
        "verdict": "none",
        "improved": False,
        "failed_tools": [],
        "changed_tools": [],
        "changed_instructions": [],
        "changed_settings": [],
        "unit": "request",
        "strict": rules.is_strict,
        "never": list(rules.never),
        "gaps": list(gaps),
        "notes": [],
        "methods": [],
    }


def fails(method: GatedMethod) -> bool:
    return (
        bool(method["forbidden"])
        or any(figure["is_gated"] and figure["rose"] for figure in method["figures"])
        or any(collapse["fails"] for collapse in method["collapses"])
    )


def failed_tools(methods: Sequence[GatedMethod]) -> list[str]:
    tools = {change["tool"] for method in methods for change in method["forbidden"]}
    for method in methods:
        tools.update(c["name"] for c in method["collapses"] if c["fails"] and c["kind"] == "tool")
    return sorted(tools)


def forbidden_calls(suite: Suite, units: Sequence[Unit]) -> list[Change]:
    """The tools of --never that a unit's new results call in error more often than its old ones."""

    def calls(tool: str, results: Sequence[Result]) -> int:
        return sum(result.in_error.count(tool) for result in results)

    return [
        {**change_of(suite, unit), "tool": tool}
        for unit in (units if suite.never else ())
        for tool in dict.fromkeys(tool for result in unit.new for tool in result.in_error)
        if tool in suite.never
        and calls(tool, unit.new) * max(1, len(unit.old)) > calls(tool, unit.old) * len(unit.new)
    ]


def add_changes(method: GatedMethod, suite: Suite, units: Sequence[Unit]) -> None:
    for unit in units:
        if unit.old == unit.new:
            continue
        if unit.is_hidden:
            method["hidden_changes"] += 1
            continue
        old_right, new_right = right_count(suite, unit.old), right_count(suite, unit.new)
        gain = new_right * len(unit.old) - old_right * len(unit.new)
        if gain:
            (method["fixed"] if gain > 0 else method["broken"]).append(change_of(suite, unit))
        elif {result.amounts for result in unit.old} != {result.amounts for result in unit.new}:
            method["shifted"].append(change_of(suite, unit))


def right_count(suite: Suite, results: Sequence[Result]) -> int:
    if suite.has_trials:  # A trial may pass in spite of a refused call.
        return sum(not result.amounts[suite.figures.index(suite.total)] for result in results)
    return sum(not any(result.amounts) for result in results)


def change_of(suite: Suite, unit: Unit) -> Change:
    def in_words(results: Sequence[Result]) -> str:
        labels = list(dict.fromkeys(result.label for result in results if result.label))
        told = cut(", ".join(labels), MOST_TEXT)
        if not results or (len(results) == 1 and not suite.has_trials):
            return told or "(not there)"
        score = f"{right_count(suite, results):,} of {len(results):,}"
        return f"{score} ({told})" if told else score

    called = [tool for result in (*unit.new, *unit.old) for tool in result.in_error]
    needed = "|".join(tool for tool in unit.tools if tool != NONE)
    return {
        "id": HELD_BACK if unit.is_hidden else unit.id,
        "tool": needed or next(iter(called), NONE),
        "old": in_words(unit.old),
        "new": in_words(unit.new),
        "text": "" if unit.is_hidden else cut(" ".join(unit.text.split()), MOST_TEXT),
    }
