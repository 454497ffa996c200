"""What is found in a request once for all tools, and where an argument's words stand in it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence, Set
from datetime import date
from functools import cached_property, lru_cache
from itertools import takewhile
from math import fsum
from typing import Any, Union

from tool_lab.assembler import lexicon
from tool_lab.assembler.grammar.dates import NOT_A_DAY
from tool_lab.assembler.grammar.endings import with_shared_endings
from tool_lab.assembler.grammar.phrases import QUANTITY, Value, values_in
from tool_lab.assembler.intent import barring, commands, denials, further_requests
from tool_lab.assembler.profiles import Profile
from tool_lab.assembler.slots import PREFIX, Slot
from tool_lab.assembler.types import Candidate, system_text, taken_by
from tool_lab.assembler.values.spans import Span, dictated, spans_in
from tool_lab.assembler.verbs import ACTS, LOOK_UPS
from tool_lab.assembler.weights import WEIGHTS, Evidence, points
from tool_lab.assembler.words import ASKING, STOP, Text, bits, is_content, is_verb, stem
from tool_lab.core.types import Task

MOST_SPANS = 1500
VERBATIM = ("quoted", "url", "email", "path", "code")
LIST_MARKS = {",": ","} | dict.fromkeys(lexicon.words("and"), "&")
LIST_MARKS |= dict.fromkeys(lexicon.words("article", "the"), "a")
PLACE = re.compile(
    r"\b(?!City,)((?:[A-Z][a-z]+ ){0,2}[A-Z][a-z]+, (?:[A-Z]{2,3}\b|[A-Z][a-z]+(?=\\?')))"
)


class Context:
    def __init__(self, task: Task, without: frozenset[str], today: date | None = None) -> None:
        text, tools = Text(task.request, system_text(task)), task.catalog.callable_tools()
        self.text, self.without = text, without
        self.profiles = {tool.name: Profile(tool) for tool in tools}
        self.tools_stems = {stem for profile in self.profiles.values() for stem in profile.weights}
        text.verbs = {profile.verb for profile in self.profiles.values() if profile.changes} - {""}
        join_compounds(text, self.tools_stems)
        values, stating_today = values_in(text, today)
        values = with_shared_endings(text, [v for v in values if not v.tokens & stating_today])
        self.values = [value for value in values if not announces(text, value, values)]
        self.quantities = [value for value in self.values if value.kind == QUANTITY]
        self.moments = [value for value in self.values if value.kind != QUANTITY]
        acts = {verb for p in self.profiles.values() if p.changes for verb in p.verbs}
        arguments = {stem for profile in self.profiles.values() for stem in profile.arguments}
        self.spans = spans = spans_in(text, acts, arguments) + [
            Span(text.between(amount.first, amount.last), amount.first, amount.last, "amount")
            for amount in self.quantities
            if amount.unit and amount.readings[0].form == "plain"
        ]
        spans += dictated(text, further_requests(text, self.profiles.values()))
        if len(spans) > MOST_SPANS:
            spans.sort(key=lambda span: span.last - span.first if span.kind == "phrase" else 0)
            del spans[MOST_SPANS:]
        self.places: dict[str, list[int]] = {}  # where each stem stands
        for number, own in enumerate(text.stems):
            self.places.setdefault(own, []).append(number)
        # Each of these has a bit for each such token.
        self.stating_today = stating_today
        self.in_dates = stating_today | taken_by(m for m in self.moments if not m.is_loose)
        periods = (m for m in self.moments if m.fault == NOT_A_DAY)  # such as "last week"
        self.in_dates_or_periods = self.in_dates | taken_by(periods)
        self.in_quotes = taken_by(s for s in spans if s.kind == "quoted" and s.last - s.first > 2)
        self.in_verbs = sum(1 << n for n in range(len(text.words)) if is_verb(text, n))
        self.in_verbs |= commands(text) & ~1  # The first word may as well be a name.
        long = (s for s in spans if s.is_whole and s.last - s.first > 1)
        self.in_names = taken_by(s for s in long if s.kind in ("name", *VERBATIM) and not s.joints)
        self.series = series_of(text, spans)
        self.listed = listed_words(text, self.in_verbs | self.in_dates)
        self.in_regions = regions_in(text, spans, self.series)
        titles = taken_by(
            s for s in spans if s.kind == "name" and s.is_whole and not s.text.isupper()
        )
        verbatim = self.in_dates | taken_by(span for span in spans if span.kind in VERBATIM)
        verbs = LOOK_UPS.union(ACTS, *(profile.verbs for profile in self.profiles.values()))
        self.denials = list(denials(text, verbatim, titles, verbs))
        self.barred = {  # for each tool, the scopes that keep their words from it
            name: [*self.denials, *barring(text, verbatim, profile)]
            for name, profile in self.profiles.items()
        }
        told = str([tool.parameters for tool in tools[:50]])
        self.known_places = list(dict.fromkeys(PLACE.findall(told)))  # such as "Boston, MA"

    @cached_property
    def in_given_names(self) -> int:
        """The single words that follow "called" or "named"."""
        naming, single = lexicon.words("naming"), (s for s in self.spans if " " not in s.text)
        return taken_by(span for span in single if self.text.word(span.first - 1) in naming)

    @cached_property
    def prefixes(self) -> dict[str, set[str]]:
        """For each name of an argument, those that its ids have in any tool's examples."""
        found: dict[str, set[str]] = {}
        for profile in self.profiles.values():
            for name, schema in profile.schemas.items():
                found.setdefault(name, set()).update(PREFIX.findall(str(schema)[:400]))
        return found

    def is_amounts_unit(self, span: Span) -> bool:
        amounts = (q.tokens for q in self.quantities if q.unit and q.tokens != span.tokens)
        is_inside = any(not span.tokens & ~tokens for tokens in amounts)
        return is_inside and not self.text.words[span.first][0].isdigit()

    def candidate(self, at: Span | Value, value: Any, evidence: Evidence, family: str) -> Candidate:
        if at.first >= self.text.asked:
            evidence = evidence | points(in_system_message=True)
        words, score = self.text.between(at.first, at.last), fsum(evidence.values())
        return Candidate(value, score, evidence, family, words, at.tokens, at.kind)


def join_compounds(text: Text, known: Set[str]) -> None:
    """Gives both words of "zip code" the stem of a tool's "zipcode"."""
    for n, (word, following) in enumerate(zip(text.words, text.words[1:])):
        joined = stem(word + following)
        is_new = len(joined) > len(word) + 1 and text.stems[n] not in known
        if not (is_new and joined in known):
            continue
        can_end = is_content(following) or following in lexicon.words("particle")
        if (is_content(word) or word in ASKING) and can_end:
            text.stems[n : n + 2] = joined, joined


def announces(text: Text, count: Value, values: Sequence[Value]) -> bool:
    """Whether it only tells how many numbers follow, as in "the two sides, 3 and 4"."""
    if not count.is_bare or text.words[count.first] not in lexicon.words("small"):
        return False
    rest = range(count.last + 1, text.sentence_end(count.first))
    dated = taken_by(one for one in values if one.kind != QUANTITY)
    later = [one for one in values if one.first in rest and not one.tokens & dated]
    gaps = (text.words[a.last : b.first] for a, b in zip(later, later[1:]))
    joints = len(list(takewhile(lexicon.words("comma", "and").issuperset, gaps)))
    return 0 < joints == count.readings[0].amount - 1 and is_content(text.word(count.last))


def series_of(text: Text, spans: Sequence[Span]) -> dict[int, int]:
    """The first token of each name in an enumeration -> that of its last name."""
    whole = (s for s in spans if s.is_whole and s.kind in ("name", "quoted", "code", "email"))
    names = sorted((span.first, span.last) for span in whole if not span.joints)
    series: dict[int, int] = {}
    for (first, last), (following, _) in reversed(list(zip(names, names[1:]))):
        gap = [word for word in text.words[last:following] if word not in "'\"«»"]
        gap = gap[:-1] if gap[1:] and gap[-1] == text.word(first - 1) else gap  # "by A and by B"
        is_last = " ".join(gap).removeprefix(", ") in lexicon.words("and", "or")
        is_last = is_last and text.word(first - 1) not in lexicon.words("between")
        if is_last or (gap == [","] and following in series):
            series[first] = series.setdefault(following, following)
    return series


def listed_words(text: Text, others: int) -> list[list[range]]:
    """The items of each enumeration of plain words, as in "tin, white gold and lead"."""

    def mark(n: int) -> str:
        word = text.words[n]
        if word[0].isalpha() and is_content(word) and not others >> n & 1:
            return "w"
        return "w" if word == "-" and text.is_glued(n) else LIST_MARKS.get(word, ".")

    marks, item = "".join(map(mark, range(text.asked))), re.compile("w+")
    lists = re.finditer("w+(?:,a?w+)*,?&a?w+", marks)
    return [[range(*m.span()) for m in item.finditer(marks, *found.span())] for found in lists]


def regions_in(text: Text, spans: Sequence[Span], series: dict[int, int]) -> int:
    """The tokens of what follows the comma in "Paris, France", but not in "Oslo, Rome and Bern"."""
    joined = [span for span in spans if span.kind == "place" and "," in span.text]
    starts, tokens = {span.first for span in joined}, 0
    for span in joined:
        comma = text.words.index(",", span.first)
        is_pair = span.text.count(",") == 1 and series.get(span.first, span.first) in starts
        are_codes = span.text.isupper() and span.first in series  # as in "AB, CD and EF"
        if is_pair or (text.between(comma + 1, span.last).isupper() and not are_codes):
            tokens |= bits(comma, span.last)
    return tokens


@lru_cache(maxsize=2**12)
def passing(word: str) -> str:
    """The weight for how much of a cue passes this word, on its way to a later value."""
    if word in lexicon.words("link"):
        return "past_link"
    if word[0].isdigit() or word in lexicon.words("comma", "and", "or") or word in ")]":
        return "past_number_or_comma"
    if word in ".?!;\n":
        return "past_sentence_end"
    return "past_small_word" if word in STOP else "past_word"


@lru_cache(maxsize=2**12)
def passing_back(word: str) -> str:
    if word in "'\"-%»":
        return "back_past_quote"
    if word in lexicon.words("comma", "and", "with"):
        return "back_past_comma"
    if word.isalpha() and is_content(word):
        return "back_past_word"
    return min("back_past_small_word", passing(word), key=WEIGHTS.__getitem__)


Nearness = Callable[[Union[Span, Value]], float]


def nearness(context: Context, slot: Slot) -> Nearness:
    """How strongly the words before a stretch, and those after it, announce this argument."""
    text, size, faintest = context.text, len(context.text.words), WEIGHTS["faintest_cue"]
    before, after = [0.0] * (size + 1), [0.0] * (size + 1)
    for cue, full in slot.cues.items():
        for place in context.places.get(cue, ()):
            word = text.words[place]
            is_small = word in STOP  # "To" speaks only of what follows.
            is_inside = (context.in_names | context.in_quotes) >> place & 1 and not is_small
            weight = full * (WEIGHTS["cue_inside_name"] if is_inside else 1)
            strength, gap = weight, place + 1
            while strength > faintest and gap < size:
                before[gap] += strength
                strength, gap = strength * WEIGHTS[passing(text.words[gap])], gap + 1
            strength, gap = 0 if is_small else weight * WEIGHTS["cue_after_value"], place
            while strength > faintest and gap > 0:
                after[gap] += strength
                strength, gap = strength * WEIGHTS[passing_back(text.words[gap - 1])], gap - 1
    for items in context.listed:  # What announces an enumeration announces each of its items.
        for item in items:
            before[item.start] = max(before[item.start], before[items[0].start])
            after[item.stop] = max(after[item.stop], after[items[-1].stop])
    return lambda at: min(WEIGHTS["most_announced"], before[at.first] + after[at.last])
