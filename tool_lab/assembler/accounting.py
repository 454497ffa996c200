"""The words of a request that its calls do not account for.

Nothing here looks for a known danger. A word is accounted for if a tool or a value explains it, or
if it is one of the few that are known to change nothing. Any other might change everything.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import or_

from tool_lab.assembler import lexicon
from tool_lab.assembler.context import Context
from tool_lab.assembler.grammar.phrases import QUANTITY, Value
from tool_lab.assembler.intent import EXCLUDES, Scope, commands, heads, mentions, polite_tokens
from tool_lab.assembler.types import FLAG, LEFT_OUT, Candidate, Choice, taken_by
from tool_lab.assembler.values.spans import Span
from tool_lab.assembler.verbs import LOOK_UPS, PARTICLES
from tool_lab.assembler.words import (
    STOP,
    bits,
    content_stems,
    is_content,
    places,
    stem,
    stems_of_class,
    words_in,
)
from tool_lab.formats.values import at

PLAIN, TITLES = lexicon.words("plain"), lexicon.words("title")
PUNCTUATION = frozenset(""".,;:!?'"‘’“”«»()[]{}`\n—–-=$#""")
TURNS, PAUSES = ("proviso", "deferral", "later", "turn", "or", "exclusion"), ",.;?!(—\n"
JOINTS = lexicon.words("or", "nor")


class Account:
    """What some calls explain of their request."""

    def __init__(self, context: Context, choices: Sequence[Choice]) -> None:
        self.context, self.text, self.choices = context, context.text, choices
        self.values = [value for choice in choices for value in choice.values.values()]
        self.taken = reduce(or_, (value.tokens | value.leans_on for value in self.values), 0)
        self.profiles = {tool.name: context.profiles[tool.name] for tool, _ in choices}
        self.things = {s for one in self.profiles.values() for s in one.things}
        self.changes = any(one.changes for one in self.profiles.values())
        named = {stem for _, values in choices for name in values for stem in content_stems(name)}
        self.written = {value.words for value in self.values}
        self.unused = [
            value
            for value in context.values
            if value.first < self.text.asked and not value.tokens & self.taken
            if is_stated(context, value) and self.text.stems[value.first] not in named
            if self.text.between(value.first, value.last) not in self.written
        ]
        self.of_tools = mentions(self.text, self.tools_words()) & ~taken_by(self.unused)
        self.of_calls = self.taken | self.of_tools
        harmless = polite_tokens(self.text) | self.titles() | context.stating_today
        harmless |= self.verbs_of_look_ups() if self.changes else 0
        self.explained = self.of_calls | harmless
        self.commands = list(places(commands(self.text), self.text))

    def tools_words(self) -> set[str]:
        """The stems that the called tools account for, and small words such as "all" and "down"."""
        stems: set[str] = set()
        small: set[str] = set()
        for tool, values in self.choices:
            profile = self.profiles[tool.name]
            stems.update(profile.weights, profile.verbs, profile.vocabulary)
            if any(value.kind in ("list", "object") for value in values.values()):
                stems.update(inner_stems(tool.parameters))
            given = (word for name, one in values.items() if one.tokens for word in words_in(name))
            small.update(profile.words, profile.particles, PARTICLES.intersection(given))
        return stems | (small - lexicon.words("or", "proviso", "exclusion", "lack", "turn"))

    def titles(self) -> int:
        """Those before a name that a call takes, as in "Dr. Patel"."""
        starts = (one.start for one in self.values if one.tokens and one.kind in ("name", "option"))
        before = {n - 1 - (self.text.word(n - 1) == ".") for n in starts}
        return sum(1 << n for n in before if self.text.word(n) in TITLES)

    def verbs_of_look_ups(self) -> int:
        """As "show" is in "cancel it and show my orders", whichever verb that tool has."""
        things = {s for one in self.profiles.values() if one.is_look_up for s in one.things}
        verbs = {n: span for span, n in heads(self.text).items() if n is not None}
        asked = (n for n in verbs if things.intersection(self.text.stems[n : verbs[n].stop]))
        return sum(1 << n for n in asked if self.text.stems[n] in LOOK_UPS)

    @cached_property
    def content_left(self) -> list[int]:
        return [n for n in places(~self.explained, self.text) if is_content(self.text.words[n])]

    def turns(self, tokens: int) -> Iterator[int]:
        words, timed = self.text.words, taken_by(v for v in self.context.values if v.is_timed)
        for n in places(tokens, self.text):
            if words[n] in PAUSES or timed >> n & 1 or lexicon.starting(words, n, *TURNS):
                yield n

    def swallowed(self, value: Candidate) -> int:
        """The small words and dates in a run of plain text, as "but" in "all but the first"."""
        if value.kind in ("dictated", "tail", "whole"):  # From a turn on, it may be the request.
            return bits(next(self.turns(value.tokens), value.end), value.end)
        inner = places(value.tokens if value.kind == "phrase" else 0, self.text)
        dates = value.tokens & self.context.in_dates if value.kind in ("phrase", "name") else 0
        return dates | sum(1 << n for n in inner if self.text.words[n] in STOP)

    def sets_aside(self, scope: Scope) -> int:
        """The tokens of a denial that only names other values, or a flag: "and never b.txt"."""
        if scope.tokens & taken_by(value for value in self.values if value.kind != FLAG):
            return 0
        kinds = {value.kind for value in self.values} - {"phrase"}
        stated: list[Span | Value] = [*self.context.spans, *self.context.quantities]
        rivals = taken_by(
            other
            for other in stated
            if other.kind in kinds and scope.first <= other.first < other.last <= scope.last
            if self.text.between(other.first, other.last) not in self.written
        )
        has_flag = any(value.value is False for value in self.values) and scope.meaning == EXCLUDES
        if not (rivals or (has_flag and scope.tokens & self.of_tools)):
            return 0
        start = scope.opening - (self.text.word(scope.opening - 1) in lexicon.words("but"))
        joints = (n for n in places(scope.tokens, self.text) if self.text.words[n] in JOINTS)
        return bits(start, scope.first) | rivals | sum(1 << n for n in joints)

    def described(self, value: Candidate) -> int:
        """Plain words that say which thing is meant, and so are not its name: "the old table"."""
        if value.kind != "phrase" or not value.tokens:
            return 0
        is_definite = self.text.word(value.start - 1) in lexicon.words("definite")
        return value.tokens if is_definite or self.of_tools >> value.end & 1 else 0

    def of_unused_arguments(self) -> int:
        """The words of an argument that has no value. They may be meant as one: "partially"."""
        unused: set[str] = set()
        used = {s for one in self.profiles.values() for s in one.marks | one.verbs}
        for tool, values in self.choices:
            for name, value in values.items():
                told = content_stems(f"{name} {at(tool.parameters, 'properties', name)}"[:600])
                (unused if value.value is LEFT_OUT else used).update(told)
        unused |= stems_of_class("partly") if unused else set()
        return mentions(self.text, unused - used) & ~self.taken & ~polite_tokens(self.text)

    def unexplained(self) -> list[int]:
        """For a tool that does harm: the words left over in the whole request, since any sentence
        may put a condition on it or take it back."""
        text, known = self.text, self.explained & ~self.of_unused_arguments()
        for value in self.values:
            known &= ~(self.swallowed(value) | self.described(value))
        for scope in self.context.denials:
            known |= self.sets_aside(scope)
        left = (n for n in places(~known, text) if text.words[n] not in PUNCTUATION)
        return [n for n in left if not self.is_link(n)]

    def is_link(self, token: int) -> bool:
        """As "is" is in "the id is 7", but not in "is 7 deleted?". Nor is the "a" of "a, b.txt"."""
        word = self.text.words[token]
        if word in PLAIN:
            return word not in lexicon.words("article") or self.text.word(token + 1) != ","
        if word in lexicon.words("auxiliary"):
            return any(stem(self.text.word(token + 1)) in p.verbs for p in self.profiles.values())
        following = (self.taken >> token + 1) & 0b11  # A quotation mark may come between.
        is_after_name = token and self.of_tools >> token - 1 & 1
        return bool(word in lexicon.words("is") and following and is_after_name)


def inner_stems(schema: object) -> Iterator[str]:
    """Of the arguments inside a list or an object."""
    properties = at(schema, "properties") or at(schema, "items", "properties")
    for name, part in properties.items() if isinstance(properties, dict) else ():
        yield from content_stems(f"{name} {str(at(part, 'description') or '')[:200]}")
        yield from inner_stems(part)


def is_stated(context: Context, value: Value) -> bool:
    """Whether a value is surely one by itself, as "a day" and the 9 of "9 May" are not."""
    text = context.text
    if value.kind != QUANTITY:
        return True
    before = text.word(value.first - 1)
    if text.words[value.last - 1] in lexicon.words("like_pronoun", "ordinal") and (
        before in lexicon.words("definite", "ordinal")
        or text.word(value.last) in lexicon.words("with")
    ):
        return False  # as in "the second one" and "a third with"
    is_in_word = (
        text.is_glued(value.first) and text.word(value.first - 1 - (before in "-^")).isalpha()
    )
    is_in_word &= all(other.last != value.first for other in context.quantities)  # not as in "1m80"
    is_part = is_in_word or value.tokens & context.in_dates
    return value.readings[0].form in ("plain", "ordinal") and not is_part
