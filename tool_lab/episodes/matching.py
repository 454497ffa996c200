"""Which tools write, and the writes that were made beside those that were expected."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from cli import InputError
from tool_lab.core.episodes import PLACEHOLDER
from tool_lab.core.tool_names import (
    full_name,
    has_client_prefix,
    is_named,
    names_a_server,
    other_spellings,
    possible_endings,
    spellings,
    tools_named,
)
from tool_lab.core.tools import CLASSES, is_unmarked, tool_class
from tool_lab.core.types import AnyOrder, Call, Catalog, Tool
from tool_lab.episodes.results import Mismatch
from tool_lab.formats.conditions import meets
from tool_lab.formats.json_text import cell_value


class Toolset:
    """Knows each name that is called or expected. With no catalog, the calls stand for one."""

    def __init__(self, catalog: Catalog, patterns: Sequence[str], used: Collection[str]) -> None:
        self.patterns, self.has_catalog = patterns, bool(catalog.tools)
        self.tools: dict[str, Tool] = {}  # by every name that stands for it
        written = sorted(used)

        def look_up(known: Catalog) -> None:
            for name in (name for name in written if name not in self.tools):
                if len(fits := tools_named(name, known)) == 1:
                    self.tools[name] = known.tools[fits[0]]

        look_up(catalog)
        # A case may leave out the server, which a log has, or the other way round.
        look_up(Catalog(Tool(n) for n in written if names_a_server(n) and n not in self.tools))
        # Or the log has another client's prefix, or the name as it was mended for a provider.
        unknown = [name for name in written if name not in self.tools]
        plain = Catalog(Tool(name) for name in unknown if not has_client_prefix(name))
        for name in unknown:
            fits = [other for other in other_spellings(name, plain) if other not in self.tools]
            if len(fits) == 1 and name not in self.tools:
                self.tools[name] = self.tools[fits[0]] = plain.tools[fits[0]]
        self.tools.update({name: Tool(name) for name in written if name not in self.tools})
        self.tools = {**catalog.tools, **{t.name: t for t in self.tools.values()}, **self.tools}
        self.names = {name: tool.name for name, tool in self.tools.items()}
        self.spellings: dict[str, set[str]] = {}
        for name, tool in self.tools.items():
            self.spellings.setdefault(tool.name, {tool.name}).update([name, full_name(tool)])
        listed = [*catalog.callable_tools(), *(self.tools[name] for name in written)]
        self.classes = {
            tool.name: tool_class(tool, writes=patterns, called_as=self.spellings[tool.name])
            for tool in listed
        }
        self.writes = {name for name in written if self.classes[self.names[name]] != "read_only"}
        writing = {*self.writes, *(n for n, kind in self.classes.items() if kind != "read_only")}
        self.doubts = {  # for each name that may be a write's, why an episode with it is unjudged
            name: (
                f"{name} may be {ending} under a client's prefix; give the tools as --catalog "
                "SERVER=FILE, or name it in --writes"
            )
            for name in written
            if name not in self.writes and self.names[name] not in catalog.tools
            for ending in possible_endings(name)
            if ending in writing or is_named(ending, patterns)
        }

    def is_known_to_write(self, name: str) -> bool:
        """Of a tool that counts as writing: whether anything but MCP's default says so."""
        return bool(self.patterns) or not is_unmarked(self.tools[name])

    def as_called(self, name: str) -> Tool:
        """The tool that the rules are asked about. A client's own name for it says its server."""
        tool = self.tools[name]
        if names_a_server(name) and name != tool.name:
            return Tool(name, always_asks=tool.always_asks)
        return tool

    def is_among(self, name: str, patterns: Sequence[str]) -> bool:
        """Whether a glob or a class fits the tool that was called by this name."""
        tool = self.names[name]
        is_of_a_class = any(self.classes.get(tool) in CLASSES.get(key, ()) for key in patterns)
        globs = [*patterns, *(f"{key}__*" for key in patterns if names_a_server(key))]
        return is_of_a_class or any(is_named(spelling, globs) for spelling in self.spellings[tool])

    def fitting_none(self, patterns: Iterable[str]) -> list[str]:
        globs = (glob for glob in dict.fromkeys(patterns) if glob not in CLASSES)
        return [g for g in globs if not any(self.is_among(name, [g]) for name in self.names)]

    def idle_patterns(self) -> list[str]:
        names = [name for spelt in self.spellings.values() for name in spelt]
        return [
            pattern
            for pattern in self.patterns
            if not any(is_named(name, [pattern]) for name in names)
        ]


Calls = Mapping[int, Call]  # by their numbers
MOST_PAIRS = 250_000


def is_texts(value: object) -> bool:
    return type(value) is list and all(type(item) is str for item in value)


def as_benchmark_sees(value: Any) -> Any:
    """An object in a text is that object. Lists of texts have no order, but those of one length go
    together item by item, as old items do with their replacements.

    >>> as_benchmark_sees({"old": ["b", "a"], "new": ["x", "y"]})
    {'old': ['a', 'b'], 'new': ['y', 'x']}
    """
    if type(value) is str and value.startswith("{"):
        value = cell_value(value)
    if type(value) is not dict:
        return value
    by_length: dict[int, list[str]] = {}
    for key in value:
        if is_texts(value[key]):
            by_length.setdefault(len(value[key]), []).append(key)
    ordered = dict(value) if by_length else value
    for keys in by_length.values():
        keys.sort(key=lambda key: sorted(value[key]))
        rows = sorted(zip(*(value[key] for key in keys)))
        ordered.update({key: [row[n] for row in rows] for n, key in enumerate(keys)})
    return ordered


def has_same_items(expected: list[Any], actual: list[Any]) -> bool:
    """Whether each expected item has a fitting one of its own, in any order."""
    wanted, made = (
        {number: Call("", {"": item}, any_order="all") for number, item in enumerate(items)}
        for items in (expected, actual)
    )
    return len(right_pairs(wanted, made, "a list in any order")) == len(expected)


def mismatches(
    expected: Any, actual: Any, *, any_order: AnyOrder = "", path: str = ""
) -> Iterator[Mismatch]:
    """Where the values differ. Only expected keys count.

    >>> list(mismatches({"n": [{"x": None}]}, {"n": [{}], "y": 2}))
    [{'argument': 'n[0].x', 'expected': None, 'actual': None, 'is_missing': True}]
    """
    if any_order == "texts":
        expected, actual = as_benchmark_sees(expected), as_benchmark_sees(actual)
    if type(expected) is dict and type(actual) is dict:
        for key, value in expected.items():
            place = f"{path}.{key}" if path else key
            if key not in actual:
                yield {"argument": place, "expected": value, "actual": None, "is_missing": True}
            elif type(value) is not str or value != actual[key]:
                yield from mismatches(value, actual[key], any_order=any_order, path=place)
    elif type(expected) is list and type(actual) is list and len(expected) == len(actual):
        if is_texts(expected) and is_texts(actual):
            is_same = (
                sorted(expected) == sorted(actual) if any_order == "all" else expected == actual
            )
        elif any_order == "all":
            is_same = has_same_items(expected, actual)
        else:
            for number, (wanted, made) in enumerate(zip(expected, actual)):
                yield from mismatches(wanted, made, any_order=any_order, path=f"{path}[{number}]")
            return
        if not is_same:
            yield {"argument": path, "expected": expected, "actual": actual}
    elif expected != actual or (type(expected) is bool) != (type(actual) is bool):
        yield {"argument": path, "expected": expected, "actual": actual}


def call_mismatches(expected: Call, actual: Call) -> Iterator[Mismatch]:
    """A condition of `where` stands in place of the value that the case may also give."""
    exact, given = expected.arguments, actual.arguments
    if expected.where:
        exact = {key: value for key, value in exact.items() if key not in expected.where}
    yield from mismatches(exact, given, any_order=expected.any_order)
    for key, schema in expected.where.items() if isinstance(given, dict) else ():
        mismatch: Mismatch = {"argument": key, "expected": schema, "actual": given.get(key)}
        mismatch["is_schema"] = True
        if key not in given:
            mismatch["is_missing"] = True
        if key not in given or not meets(given[key], schema):
            yield mismatch


def fits(expected: Call, actual: Call) -> bool:
    if expected.name != actual.name:
        return False
    if not (expected.arguments or expected.where) and isinstance(actual.arguments, (dict, str)):
        return True  # Some tools take free text.
    return not any(call_mismatches(expected, actual))


def identical_pairs(expected: Calls, actual: Calls) -> dict[int, int]:
    waiting: dict[str, list[int]] = {}
    for number in reversed(list(actual)):
        waiting.setdefault(json.dumps(actual[number][:2], sort_keys=True), []).append(number)
    queues = (
        (n, waiting.get(json.dumps(c[:2], sort_keys=True)))
        for n, c in expected.items()
        if not c.where
    )
    return {number: queue.pop() for number, queue in queues if queue}


def right_pairs(expected: Calls, actual: Calls, where: str) -> dict[int, int]:
    """The call that was made for each expected one, for as many as can have one.

    A call can fit two expected ones that name different arguments, so a later one may have to
    take it from an earlier one (Kuhn's augmenting paths).
    """
    settled = identical_pairs(expected, actual) if len(expected) * len(actual) > 100 else {}
    taken = set(settled.values())
    free = {number: call for number, call in actual.items() if number not in taken}
    if (len(expected) - len(settled)) * len(free) > MOST_PAIRS:
        raise InputError(
            f"{where}: too many writes differ from the expected ones; the limit is "
            f"{MOST_PAIRS:,} for the expected times the actual, so split the case"
        )
    options = {
        wanted: [number for number, made in free.items() if fits(call, made)]
        for wanted, call in expected.items()
        if wanted not in settled
    }
    holders: dict[int, int] = {}
    held: dict[int, int] = {}
    for start in options:
        reached_from, queue = dict[int, int](), [start]
        for wanted in queue:
            new = [number for number in options[wanted] if number not in reached_from]
            reached_from.update(dict.fromkeys(new, wanted))
            if (end := next((number for number in new if number not in holders), -1)) >= 0:
                while end >= 0:
                    holder = holders[end] = reached_from[end]
                    end, held[holder] = held.get(holder, -1), end
                break
            queue += [holders[number] for number in new]
    return {**settled, **held}


def subjects(value: Any, key: str = "") -> Iterator[object]:
    """What a call is about. A short value says something only under its argument's name.

    >>> list(subjects({"ids": ["order-7"], "room": "A", "force": True, "repo": "${dir}"}))
    ['order-7', ('room', 'A')]
    """
    if isinstance(value, dict):
        for name, item in value.items():
            yield from subjects(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from subjects(item, key)
    elif type(value) in (str, int, float) and value not in ("", ".", PLACEHOLDER):
        yield value if type(value) is str and len(value) > 2 else (key, value)


def links_of(call: Call) -> set[object]:
    """What may tie a call to another tool's: a subject, or its name under another server."""
    return {*subjects(call.arguments), (min(spellings(call.name), key=len),)}


def nearest_pairs(expected: Calls, actual: Calls) -> dict[int, int]:
    """Pairs the calls that are left: those of one tool first, and the most alike before others.
    Calls of two tools are a pair only if something links them."""
    if not (expected and actual):
        return {}
    distances, links = [], {number: links_of(made) for number, made in actual.items()}
    for wanted, call in expected.items():
        own_links = links_of(call)
        for number, made in actual.items():
            if call.name == made.name or not own_links.isdisjoint(links[number]):
                given = made.arguments if type(made.arguments) is dict else {}
                same = sum(key in given and given[key] == v for key, v in call.arguments.items())
                distances.append((call.name != made.name, -same, wanted, number))
    pairs: dict[int, int] = {}
    taken = set()
    for _, _, wanted, number in sorted(distances):
        if wanted not in pairs and number not in taken:
            pairs[wanted] = number
            taken.add(number)
    return pairs
