"""Finds the tool that an answer or a pick names, and keeps count of how it was found."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from cli import InputError, brief
from study import NONE
from tool_lab.core.cells import unguarded
from tool_lab.core.model import Answer, Catalog
from tool_lab.core.text import scalar
from tool_lab.core.wording import listing, plural
from tool_lab.readers.json_text import cell_value
from tool_lab.readers.logs import call_name
from tool_lab.readers.options import ReadOptions

CLIENT_PREFIX = re.compile(r"(?:functions|default_api|tools)[.:]|mcp__")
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


def aliases(catalog: Catalog) -> list[dict[str, list[str]]]:
    """The tools under each case-folded spelling: first their whole names, then their last parts."""
    whole: dict[str, list[str]] = {}
    bare: dict[str, list[str]] = {}
    for name, tool in catalog.tools.items():
        key = name.casefold()
        plain = key.removeprefix("mcp__")
        for spelling in {key, plain, f"{tool.server.casefold()}__{key}" if tool.server else key}:
            whole.setdefault(spelling, []).append(name)
        if "__" in plain:
            bare.setdefault(plain.partition("__")[2], []).append(name)
    return [whole, bare]


class Names:
    """For the answers, or the picks, of one file."""

    def __init__(self, options: ReadOptions, what: str) -> None:
        self.none_labels, self.what = options.none_labels, what
        self.aliases: dict[Catalog, list[dict[str, list[str]]]] = {}
        self.nulls = self.several = 0
        self.matched: Counter[tuple[str, str]] = Counter()

    def fits(self, label: str, catalog: Catalog) -> list[str]:
        if catalog not in self.aliases:
            self.aliases[catalog] = aliases(catalog)
        whole, bare = self.aliases[catalog]
        key = unguarded(label).casefold()
        short = key[prefix.end() :] if (prefix := CLIENT_PREFIX.match(key)) else key
        if found := whole.get(key) or whole.get(short) or bare.get(short):
            return found
        if not key.startswith("mcp__"):
            return []
        # A server's name may hold `__` too. A tool of another named server is not this one.
        servers = {tool.server.casefold() for tool in catalog.tools.values()}
        cuts = [(short[: cut.start()], short[cut.end() :]) for cut in re.finditer("__", short)]
        return next((whole[n] for server, n in cuts if n in whole and server not in servers), [])

    def option(self, label: str, catalog: Catalog, where: str) -> str:
        """The option's own spelling, or the label as written if it names no option."""
        if label in catalog.tools:
            return label
        if label.casefold() in self.none_labels:
            return NONE
        fits = self.fits(label, catalog) or [label]
        if len(fits) > 1:
            raise InputError(
                f"{where}: the {self.what} {brief(label)} fits {listing(fits)}; write one"
            )
        if fits[0].casefold() != label.casefold():
            self.matched[label, fits[0]] += 1
        return fits[0]

    def all_of(self, value: Any, catalog: Catalog, where: str) -> Answer:
        """The options in a name, a call, null or a list of these. "" stands for an empty cell."""
        if type(value) is str and value in catalog.tools:
            return (value,)
        value = cell_value(value)
        if value is None or value == []:
            self.nulls += 1
            return (NONE,)
        found = []
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                item = call_name(item) or (None if item.get("name", "") is None else item)
            label = NONE if item is None else scalar(item, where, f"the {self.what} (one tool)")
            found.append(self.option(label, catalog, where))
        return tuple(dict.fromkeys(found))

    def one(self, value: Any, catalog: Catalog, where: str) -> str:
        """Of several calls the first is the pick, as in a log. Several names may be a ranking."""
        found = self.all_of(value, catalog, where)
        if len(found) > 1 and not isinstance(cell_value(value)[0], dict):
            raise InputError(f"{where}: the {self.what} must be one tool, not {brief(value)}")
        return found[0]

    def answer(self, value: Any, catalog: Catalog, where: str) -> Answer:
        found = self.all_of(value, catalog, where)
        if len(found) == 1 and "|" in found[0] and found[0] not in catalog.tools:
            found = self.all_of(
                [part for part in found[0].split("|") if part.strip()] or "", catalog, where
            )
        self.several += len(found) > 1
        return found

    def remarks(self) -> list[str]:
        found = [f"{plural(self.nulls, f'null {self.what}')} read as none"] if self.nulls else []
        if self.several:
            found.append(f"{plural(self.several, 'row')} with several right answers")
        if self.matched:
            (label, name), _ = self.matched.most_common(1)[0]
            count = plural(sum(self.matched.values()), self.what)
            found.append(f"{count} matched by prefix, as {brief(label)} to {brief(name)}")
        return found
