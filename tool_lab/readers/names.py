"""Finds the tool that an answer or a pick names, and keeps count of how it was found."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

from cli import InputError, brief
from study import NONE
from tool_lab.core.tool_names import tools_named
from tool_lab.core.types import Answer, Call, Catalog, Decision, Row, calls_to
from tool_lab.core.wording import listing, plural
from tool_lab.formats.files import ReadOptions, scalar
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import call_of
from tool_lab.formats.replies import Reply, decision_of
from tool_lab.formats.text_tables import unguarded
from tool_lab.readers.conversations.kinds import INTERRUPTION
from tool_lab.readers.conversations.picks import Lookup, matches, picks_only

NO_TOOL = re.compile(
    r"[-—–_\W]*(n/?a|nan|null|nil|none|nothing|no|false|empty|oos|ood|other|unknown|unk|general|"
    r"default|skip|abstain|refus\w*|reject\w*|decline|irrelevant|unsupported|chat|chit\W?_?chat|"
    r"small\W?_?talk|direct\w*|no[\W_]?(tool|match|skill|function|call|intent|action|route|op)\w*|"
    r"not[\W_]\w+|(\w+[\W_])?fallback\w*|out[\W_]?of[\W_]?\w+|off[\W_]?topic|нет|ничего|другое|)"
    r"[-—–_\W]*",
    re.I,
)


def could_mean_none(label: str) -> bool:
    """
    >>> [could_mean_none(label) for label in ("N/A", "nlu_fallback", "git_status", "notes")]
    [True, True, False, False]
    """
    return len(label) < 60 and bool(NO_TOOL.fullmatch(label))


@lru_cache(maxsize=64)
def has_only_skills(catalog: Catalog) -> bool:
    return all(tool.skill for tool in catalog.callable_tools())


class Names:
    """Matches the answers, or the picks, of one file to the tools on offer."""

    def __init__(self, options: ReadOptions, what: str) -> None:
        self.none_labels, self.what = options.none_labels, what
        self.nulls = self.several = self.loaded = 0
        self.patterns, self.ignored = options.ignored_calls, Counter[str]()
        self.lookups: dict[Catalog, tuple[Lookup, Callable[[str], bool]]] = {}
        self.matched: Counter[tuple[str, str]] = Counter()

    def option(self, label: str, catalog: Catalog, where: str) -> str:
        """The option's own spelling, or the label as written if it names no option."""
        if label in catalog.tools:
            return label
        if label.casefold() in self.none_labels:
            return NONE
        fits = tools_named(unguarded(label), catalog) or [label]
        if len(fits) > 1:
            raise InputError(
                f"{where}: the {self.what} {brief(label)} fits {listing(fits)}; write one"
            )
        if fits[0].casefold() != label.casefold():
            self.matched[label, fits[0]] += 1
        return fits[0]

    def listed(self, value: Any, catalog: Catalog, where: str) -> tuple[Call, ...]:
        """The calls in a name, a call, null or a list of these. An empty cell has the name ""."""
        if value is None or value == []:
            self.nulls += 1
            return ()
        calls = []
        for item in value if isinstance(value, list) else [value]:
            call = call_of(item) if isinstance(item, dict) else Call("")
            if isinstance(item, dict):
                item = call.name or (None if item.get("name", "") is None else item)
            label = NONE if item is None else scalar(item, where, f"the {self.what} (one tool)")
            calls.append(Call(self.option(label, catalog, where), *call[1:]))
        return tuple(calls)

    def calls(self, value: Any, catalog: Catalog, where: str) -> tuple[Call, ...]:
        """A pick's calls. Several bare names are refused, since they may be a ranking."""
        if type(value) is str and (value in catalog.tools or value == NONE):
            return calls_to(value)
        calls = self.listed(parsed := cell_value(value), catalog, where)
        if len(calls) < 2 or isinstance(parsed[0], dict):
            return calls
        if len({call.name for call in calls}) > 1:
            raise InputError(f"{where}: the {self.what} must be one tool, not {brief(value)}")
        return calls[:1]

    def decision(self, reply: Reply, catalog: Catalog, where: str) -> Decision:
        """A logged reply's decision, under the catalog's names. Only its pick must be clear."""
        if catalog not in self.lookups:  # A log calls a few tools many times.
            cached = cache(partial(tools_named, catalog=catalog))
            self.lookups[catalog] = cached, cache(partial(matches, self.patterns, cached))
        lookup, is_ignored = self.lookups[catalog]
        decision = decision_of(picks_only(reply, lookup, is_ignored, self.ignored), catalog.tools)
        if decision.reason == INTERRUPTION and any(message.calls for message in reply.messages):
            # A skill is loaded before the work begins, while a tool may be called at any point.
            return Decision(()) if has_only_skills(catalog) else decision
        if not (calls := decision.calls):
            return decision
        names = [self.option(calls[0].name, catalog, where)]
        for call in calls[1:]:
            fits = lookup(call.name)
            names.append(fits[0] if len(fits) == 1 else call.name)
        return Decision(tuple(Call(name, *call[1:]) for name, call in zip(names, calls)))

    def with_loaded(self, decision: Decision, reply: Reply, row: Row) -> Decision:
        """An agent that has the right skill already, and calls for no other, has picked it."""
        if decision.calls != () or not reply.loaded:
            return decision
        lookup = self.lookups[row.task.catalog][0]
        loaded = {name for skill in reply.loaded for name in lookup(skill)}
        right = [name for name in row.answer if name in loaded]
        if not right or NONE in row.answer:
            return decision
        self.loaded += 1
        return Decision(calls_to(right[0]))

    def answer(self, value: Any, catalog: Catalog, where: str) -> Answer:
        if type(value) is str and (value in catalog.tools or value == NONE):
            return (value,)
        names = list({call.name: 0 for call in self.listed(cell_value(value), catalog, where)})
        if len(names) == 1 and "|" in names[0] and names[0] not in catalog.tools:
            parts = [part for part in names[0].split("|") if part.strip()]
            names = list({call.name: 0 for call in self.listed(parts or "", catalog, where)})
        self.several += len(names) > 1
        return tuple(names) or (NONE,)

    def remarks(self) -> list[str]:
        remarks = [f"{plural(self.nulls, f'null {self.what}')} read as none"] if self.nulls else []
        if self.several:
            remarks.append(f"{plural(self.several, 'row')} with several right answers")
        if self.loaded:
            remarks.append(f"{plural(self.loaded, 'pick')} of a skill that was loaded already")
        if self.matched:
            (label, name), _ = self.matched.most_common(1)[0]
            count = plural(sum(self.matched.values()), self.what)
            remarks.append(
                f"{count} matched by prefix or folder, as {brief(label)} to {brief(name)}"
            )
        if self.ignored:
            commonest = listing([name for name, _ in self.ignored.most_common()], 5)
            remarks.append(f"{plural(sum(self.ignored.values()), 'call')} ignored, to {commonest}")
        return remarks
