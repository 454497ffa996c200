"""Which methods of two comparisons are gated, and what each of them does on a row."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from cli import InputError
from study import NONE
from tool_lab.comparison.methods import ASKING, source_of
from tool_lab.core.types import ASK, Policy
from tool_lab.core.wording import listing
from tool_lab.gating.results import Remark, RemarkKind
from tool_lab.gating.units import Rules
from tool_lab.readers.results import SavedComparison, SavedRow
from tool_lab.routers.controls import ALWAYS_NONE


class Method(NamedTuple):
    name: str
    source: str  # the system or control whose picks it starts from
    policy: Policy | None = None  # OLD's, to apply to both runs. With None the picks are as saved.
    # That policy was fitted on OLD's own confidences, and so flatters OLD. The figures go by these,
    # which were fitted without the old row of each id.
    held_out: Mapping[str, Policy] = {}

    def pick(self, row: SavedRow) -> str | None:
        if self.policy is None:
            return row.picks[self.name]
        unrefused = row.below_threshold.get(self.source, row.picks[self.source])
        return self.policy.pick(unrefused, row.confidence.get(self.source))

    def further_calls(self, row: SavedRow) -> tuple[str, ...]:
        """The tools that it calls after its pick, unless it does not act at all."""
        calls = row.further_calls.get(self.source)
        return tuple(calls) if calls and self.pick(row) not in (NONE, ASK) else ()


class Chosen(NamedTuple):
    methods: list[Method]
    gaps: list[Remark]
    notes: list[Remark]


def in_production(old: SavedComparison, new: SavedComparison) -> list[str]:
    """What the user runs: their systems, with any threshold that they were told or chose to use,
    and the controls that they exported. With none of these, it is the best control."""
    systems = [name for name in old.systems if name not in old.thresholds]
    exported = list(dict.fromkeys([*old.exported, *(n for n in new.exported if n in old.methods)]))
    variants = [name for name in (old.recommended, *old.given_thresholds) if name in old.methods]
    sources = [*systems, *exported]
    if sources or new.systems:
        with_thresholds = (n for n in variants if n and source_of(n, old.thresholds) in sources)
        return list(dict.fromkeys([*sources, *with_thresholds]))
    routers = [name for name in old.ranking if name != ALWAYS_NONE]
    return (routers or old.ranking)[:1]


def as_shipped(old: SavedComparison, name: str, *, is_strict: bool) -> Method:
    source = source_of(name, old.thresholds)
    if name not in old.thresholds:
        return Method(name, source)
    policy = old.policies[name]
    if name == old.recommended and old.shipped_threshold is None:
        return Method(name, source, policy._replace(threshold=-math.inf))
    return Method(name, source, policy, {} if is_strict else old.held_out[name])


def has_lost_picks(saved: SavedComparison, method: Method) -> bool:
    """Whether a control refused picks that the policy keeps, in a file that lacks them."""
    if method.policy is None or method.source not in saved.lost_picks:
        return False
    return saved.lost_picks[method.source] >= method.policy.threshold


def policy_notes(method: Method, old: SavedComparison, new: SavedComparison) -> list[Remark]:
    name, policy = method.name, method.policy
    if policy is None:
        before, after = old.thresholds.get(name), new.thresholds.get(name)
        if before is None or after is None or before == after:
            return []
        return [{"kind": "own_thresholds", "name": name, "numbers": [before, after]}]
    if policy == Policy():
        return []
    bounds = [max(policy.threshold, 0.0) if math.isinf(policy.threshold) else policy.threshold]
    bounds += [policy.ask_from] if name.endswith(ASKING) and policy.ask_from is not None else []
    kind: RemarkKind = "held_out_thresholds" if method.held_out else "old_threshold"
    notes: list[Remark] = [
        {"kind": kind, "name": name, "numbers": bounds, "items": list(policy.by_tool)}
    ]
    if not any(method.source in row.confidence for row in new.rows):
        notes.append({"kind": "no_confidence", "name": method.source})
    return notes


def chosen_methods(old: SavedComparison, new: SavedComparison, rules: Rules) -> Chosen:
    if asked := rules.methods:
        fitted = {*old.thresholds, *new.thresholds}
        wanted = [Method(name, source_of(name, fitted)) for name in dict.fromkeys(asked)]
        methods = [m for m in wanted if m.name in old.methods and m.name in new.methods]
    else:
        wanted = [
            as_shipped(old, name, is_strict=rules.is_strict) for name in in_production(old, new)
        ]
        methods = [method for method in wanted if method.source in new.methods]
    added = [name for name in new.systems if name not in old.methods and name not in new.thresholds]
    absent = [method.name for method in wanted if method not in methods]
    if not methods or (asked and absent):
        shared = [name for name in new.methods if name in old.methods]
        raise InputError(
            f"{listing(absent or added)}: not in both folders; give a system the same NAME in "
            f"both runs, or choose with --method among {listing(shared) or 'none'}"
        )
    chosen = Chosen([], [{"kind": "lost_method", "items": absent}] if absent else [], [])
    if added and not asked:
        chosen.notes.append({"kind": "new_method", "items": added})
    for method in methods:
        if has_lost_picks(old, method) or has_lost_picks(new, method):
            chosen.gaps.append({"kind": "lost_picks", "name": method.name})
            method = Method(method.source, method.source)
        chosen.methods.append(method)
        chosen.notes.extend(policy_notes(method, old, new))
    return chosen
