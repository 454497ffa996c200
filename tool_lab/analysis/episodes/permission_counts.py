"""What the user's permission rules would have done to the calls of a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from tool_lab.analysis.episodes.faults import Judged
from tool_lab.analysis.episodes.results import CALL_FAULTS, LetThrough, PermissionFacts
from tool_lab.analysis.episodes.toolset import Toolset
from tool_lab.core.episodes import NOT_SENT
from tool_lab.core.permissions import Permissions, Ruling, full_name

UNSURE = "unsure"
NO_SERVER = "the calls name no server; give its tools with --catalog SERVER=FILE"


def rulings_of(
    permissions: Permissions, tools: Toolset, called: Iterable[str]
) -> dict[str, Ruling]:
    return {name: permissions.ruling(tools.as_called(name)) for name in called}


def permission_counts(
    episodes: Sequence[Judged], rulings: Mapping[str, Ruling] | None
) -> tuple[Counter[str], list[LetThrough]]:
    """The calls by their permission, and the erroneous writes that went through unasked.

    With no rules, these are the permissions that run_episodes.py recorded.
    """
    counts: Counter[str] = Counter()
    let_through: list[LetThrough] = []
    for judged in episodes:
        given = judged.episode.permissions
        if rulings is not None:
            steps = [step for step in judged.steps if given.get(step.number) != NOT_SENT]
            given = {step.number: rulings[step.call.name].permission for step in steps}
            counts[UNSURE] += sum(not rulings[step.call.name].is_sure for step in steps)
        if given:
            counts.update(given.values())
            key, trial = judged.episode[:2]
            let_through += [
                {"id": key, "trial": trial, "call": f["call"], "tool": f["tool"], "kind": f["kind"]}
                for f in judged.faults
                if f["kind"] in CALL_FAULTS and given.get(f.get("call", -1)) == "allowed"
            ]
    return counts, let_through


def permission_facts(
    permissions: Permissions, tools: Toolset, rulings: Mapping[str, Ruling]
) -> PermissionFacts:
    used = {rule for ruling in rulings.values() for rule in ruling.exact_rules}
    guards = {r for ruling in rulings.values() for r in ruling.loose_rules if r.list != "allow"}
    has_servers = any(full_name(tools.as_called(name)).startswith("mcp__") for name in rulings)
    lack_a_server = set(() if has_servers else permissions.without_server.fitting(rulings))
    not_applied, unused = {}, []
    for rule in permissions.rules:
        if rule.obstacle and not (rule in guards and has_servers):
            not_applied[str(rule)] = rule.obstacle
        elif rule not in used and rule not in guards:
            if rule in lack_a_server:
                not_applied[str(rule)] = NO_SERVER
            else:
                unused.append(str(rule))
    return {"not_applied": not_applied, "unused": unused}
