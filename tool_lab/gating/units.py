"""What the gate is given: requests or tasks, each with its results in the old and the new run."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from cli import InputError, brief
from tool_lab.core.tool_names import tools_named
from tool_lab.core.tools import CLASSES, tools_meant
from tool_lab.core.types import Catalog, Tool
from tool_lab.gating.results import Remark


class Rules(NamedTuple):
    """What the flags ask for."""

    methods: Sequence[str] = ()
    figures: Sequence[str] = ()  # With none, the suite's usual ones are gated.
    is_strict: bool = False
    never: Sequence[str] = ()  # tools and classes


class Result(NamedTuple):
    """One pick for a request, or one trial of a task."""

    amounts: tuple[int, ...]  # of each of the suite's figures
    in_error: tuple[str, ...] = ()  # the tool of each call that should not have been made
    label: str = ""  # what happened, in a word or two


class Unit(NamedTuple):
    """A request with all its copies, or a task with all its trials."""

    id: str
    old: tuple[Result, ...]  # With none, the unit is only held to --never.
    new: tuple[Result, ...]
    tools: tuple[str, ...] = ()  # those that it needs, or `none`
    impossible: Collection[str] = ()  # the figures that no result could raise here
    text: str = ""
    is_hidden: bool = False  # Either run holds it back, so no list may show it.
    is_unread: bool = False  # Both do, none listed it before, and it is not leaked.


def common_scale(units: Iterable[Unit]) -> int:
    """So many parts of 1 make the mean of any unit's results a whole number."""
    return math.lcm(*{len(results) for unit in units for results in (unit.old, unit.new)})


class Suite(NamedTuple):
    """Two runs, side by side."""

    has_trials: bool  # Trials of a task are separate evidence, and copies of a request are not.
    figures: Sequence[str]
    gated: Sequence[str]
    total: str  # the figure that sums the others up
    methods: Mapping[str, Sequence[Unit]]
    never: Collection[str] = ()  # the tools that --never means
    gaps: Sequence[Remark] = ()  # what could not be judged, and so rules out a pass
    notes: Sequence[Remark] = ()
    scale: int = 1  # how many of the total's units make 1
    one_error: int = 1  # the most that one error adds to the total
    changed_tools: Sequence[str] = ()
    changed_instructions: Sequence[str] = ()
    changed_settings: Sequence[str] = ()
    # Whether only the unread units can show a gain, since the others may have shaped the change.
    needs_unread: bool = False


def gated_figures(
    rules: Rules, figures: Sequence[str], *, usual: Sequence[str], synonyms: Mapping[str, str]
) -> list[str]:
    gated = list(dict.fromkeys(synonyms.get(name, name) for name in rules.figures or usual))
    if unknown := [name for name in gated if name not in figures]:
        raise InputError(f"--fail-if: {brief(unknown[0])} is not one of {', '.join(figures)}")
    return gated


def forbidden_tools(
    keys: Sequence[str], old: Mapping[str, str], new: Mapping[str, str]
) -> tuple[set[str], list[Remark]]:
    """The tools that --never means, from each run's classes, and notes on how they were matched.

    A tool whose annotations were softened in the new run is still held to the old ones.
    """
    tools: set[str] = set()
    notes: list[Remark] = []
    for key in keys:
        if key in CLASSES:
            members = {name for run in (old, new) for name in tools_meant("--never", key, run)}
            notes.append({"kind": "never_class", "name": key, "items": sorted(members)})
        else:
            # The two runs may spell one tool in two ways, and a bare name may fit several servers.
            names = {**old, **new}
            members = {name for name in names if tools_named(key, Catalog([Tool(name)]))}
            members = members or set(tools_meant("--never", key, names))
        tools |= members
    return tools, notes
