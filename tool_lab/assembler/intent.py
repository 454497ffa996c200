"""A request's clauses, and those that do not ask for a tool: what it forbids or only mentions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.opposites import differs, reversals
from tool_lab.assembler.profiles import Profile
from tool_lab.assembler.types import taken_by
from tool_lab.assembler.verbs import CHANGING, LOOK_UPS
from tool_lab.assembler.words import (
    ASKING,
    DETERMINERS,
    PAST,
    PLURAL,
    STOP,
    Text,
    bits,
    is_content,
    is_known_verb,
    places,
)

SHORTEST_CLAUSE = 3  # tokens
GREETED = re.compile(rf"\b(?i:{lexicon.pattern('greeting')}) ([A-Z][a-z]+)(?=[,!]|\.?$)", re.M)
BEFORE_NOUN = lexicon.words("preposition") - lexicon.words("to")


@lru_cache(maxsize=2)  # Every tool asks for those of the same request.
def clause_spans(text: Text, shortest: int) -> tuple[range, ...]:
    starts = [0]
    for n in range(1, text.asked):
        word, following = text.words[n], text.word(n + 1)
        is_new_ask = following in ASKING or following in lexicon.words("clause_opener")
        is_new_ask |= following in lexicon.words("act", "operating", "verb", "look_up")
        is_new_ask |= following in text.verbs
        is_and = word in lexicon.words("and")
        has_object = is_content(following) and text.word(n + 2) in lexicon.words("article", "the")
        is_new_ask |= is_and and has_object  # as in "and export the model"
        is_joint = word in lexicon.words("and", "comma", "but") and is_new_ask
        is_joint |= word in lexicon.words("afresh") and text.words[n - 1] == ","  # ", so please"
        is_joint |= is_and and following in lexicon.words("the") and shortest > 1
        if text.opens_sentence(n) or (is_joint and n - starts[-1] >= shortest):
            starts.append(n)
    return tuple(map(range, starts, [*starts[1:], text.asked]))


def clauses(text: Text) -> list[int]:
    """Each clause of the request, as a bit for each of its tokens."""
    return [bits(span.start, span.stop) for span in clause_spans(text, SHORTEST_CLAUSE)]


@lru_cache(maxsize=2)
def polite_tokens(text: Text) -> int:
    openings = (n for n in range(text.asked) if text.words[n] in lexicon.openers("politeness"))
    phrases = (bits(n, n + lexicon.starting(text.words, n, "politeness")) for n in openings)
    names = (bits(*text.tokens(*match.span(1))) for match in GREETED.finditer(text.source))
    return reduce(or_, [*phrases, *names], 0)


def head_of(text: Text, clause: range, *skipped: str) -> int | None:
    """A clause's first word that is not polite, no joint and of none of the `skipped` classes."""
    n, polite = clause.start, polite_tokens(text)
    while n < clause.stop:
        size = lexicon.starting(text.words, n, "again", "and", "but", *skipped)
        if not size and text.words[n][0].isalnum() and not polite >> n & 1:
            return n
        n += size or 1
    return None


@lru_cache(maxsize=2)
def heads(text: Text) -> dict[range, int | None]:
    """Where each clause has its verb if it is a command, after any "I would like to"."""
    return {span: head_of(text, span, "lead", "to") for span in clause_spans(text, 1)}


@lru_cache(maxsize=2)
def commands(text: Text) -> int:
    """The verb of each clause that opens with a command."""

    def is_command(verb: int) -> bool:
        word, said = text.words[verb], text.stems[verb]
        is_known = said in CHANGING or said in LOOK_UPS or word in text.verbs
        if text.word(verb - 1) not in lexicon.words("to"):  # "I want to visit Rome" is no command.
            is_known |= is_known_verb(text, verb) or text.word(verb + 1) in DETERMINERS
        is_known |= not CHANGING.isdisjoint(reversals(word))  # "unassign"
        is_inflected = any(form.fullmatch(word) for form in (PAST, PARTICIPLE, PLURAL))
        return is_known and word not in STOP and not is_inflected

    return sum(1 << n for n in heads(text).values() if n is not None and is_command(n))


def further_requests(text: Text, profiles: Iterable[Profile]) -> int:
    """The first token of each clause that opens with a tool's verb, or is only polite."""
    verbs = {verb for profile in profiles for verb in profile.verbs}
    return sum(1 << s.start for s, n in heads(text).items() if n is None or text.stems[n] in verbs)


def questions(text: Text) -> list[int]:
    """The words that open one."""
    openings = (head_of(text, span) for span in clause_spans(text, 1))
    return [n for n in openings if n is not None and text.words[n] in lexicon.words("question")]


FORBIDS, EXCLUDES = "forbids it or takes it back", "rules it out"
DIFFERS = "asks for something else"
MENTIONS, ENQUIRES = "mentions it, but does not plainly ask for it", "does not ask for a change"
TRIGGERS = {"prohibition": FORBIDS, "cessation": FORBIDS, "retraction": FORBIDS, "no_denial": ""}
TRIGGERS |= {"exclusion": EXCLUDES, "lack": EXCLUDES}
PARTICIPLE = re.compile(rf"\w{{3,}}{lexicon.pattern('participle_ending')}")
OPENERS = lexicon.openers(*TRIGGERS)
PAUSES = (",", "—", "–", ")")
AFRESH = {*PAUSES, "-", *lexicon.words("and", "but", "afresh")}


class Scope(NamedTuple):
    meaning: str
    opening: int  # where the words that open it start
    first: int
    last: int

    @property
    def tokens(self) -> int:
        return bits(self.first, self.last)


def clause_end(text: Text, first: int, verbs: Set[str]) -> int:
    """Where the sentence ends, or turns to something else. A comma in a list is no end."""
    is_aside = text.word(first) == "," and text.word(first + 1) not in lexicon.words("speaker")
    asides = 2 * is_aside  # as in "Do not, on any terms, delete it"
    for n in range(first, text.asked):
        word, following = text.words[n], text.word(n + 1)
        if text.opens_sentence(n) or (n > first and word in lexicon.words("turn")):
            return n
        if word in PAUSES or (word == "-" and not text.is_glued(n)):
            asides -= 1
            is_ask = following in ASKING or following in lexicon.words("speaker", "courtesy")
            if asides < 0 and (is_ask or not verbs.isdisjoint(text.stems[n + 1 : n + 2])):
                return n
    return text.asked


def phrase_end(text: Text, first: int, limit: int) -> int:
    """Where the things that "not" or "without" names come to an end."""
    has_begun = False
    for n in range(first, limit):
        word = text.words[n]
        is_joint = word in lexicon.words("comma", "and", "or", "nor")
        if word in lexicon.words("preposition") and PAST.fullmatch(text.words[n - 1]):
            has_begun = False  # "not assigned to Ann"
        if (has_begun and word in STOP and not is_joint) or (word == "," and not has_begun):
            return n
        is_new_phrase = word in lexicon.words("preposition") and word != text.words[first]
        if is_new_phrase and text.words[n - 1] in lexicon.words("and"):  # "no meal and in row 3"
            return n
        has_begun = not is_joint and (has_begun or is_content(word))
    return limit


def scope_of(text: Text, kind: str, opening: int, first: int, verbs: Set[str]) -> Scope:
    last = clause_end(text, first, verbs)
    if TRIGGERS[kind] == EXCLUDES:
        last = phrase_end(text, first, last)
    is_empty = not any(map(is_content, text.words[first:last]))
    takes_back_all = kind == "retraction" or (kind == "prohibition" and is_empty)
    return Scope(TRIGGERS[kind], opening, 0 if takes_back_all else first, last)


def denials(text: Text, verbatim: int, titles: int, verbs: Set[str]) -> Iterator[Scope]:
    """In the `verbatim` tokens "not" denies nothing, and in `titles` it seldom does."""
    first = 0
    for n in range(text.asked):
        if n < first or text.words[n] not in OPENERS or verbatim >> n & 1:
            continue
        size, kind = max((lexicon.starting(text.words, n, kind), kind) for kind in TRIGGERS)
        first = n + size
        is_hyphened = any(text.is_glued(k) and "-" in text.words[k - 1 : k + 1] for k in (n, first))
        has_verb = not verbs.isdisjoint(text.stems[first : first + 1])
        needs_verb = kind == "cessation" or titles >> n & 1  # "Stop the timer" forbids nothing.
        if size and TRIGGERS[kind] and not is_hyphened and (has_verb or not needs_verb):
            yield scope_of(text, kind, n, first, verbs)


def mentions(text: Text, stems: Set[str]) -> int:
    return sum(1 << n for n in range(text.asked) if text.stems[n] in stems)


def is_asked_for(text: Text, opening: int, anchor: int, is_verb: bool, profile: Profile) -> bool:
    """Whether all that leads up to a tool's verb or thing is a known way to ask. We do not look for
    doubts, reports and suppositions: there is no end to the ways of saying them."""
    lead, word = text.words[opening:anchor], text.words[anchor]
    is_past = is_verb and bool(PAST.fullmatch(word))
    is_inflected = is_past or (is_verb and bool(PARTICIPLE.fullmatch(word)))
    if is_inflected and lexicon.words("wanting").isdisjoint(lead):  # unlike "I want it started"
        return False
    n = opening
    while n < anchor:
        word = text.words[n]
        if (is_past or not is_verb) and (word in DETERMINERS or word[0].isdigit()):
            # The rest describes the thing. A clause that opens with "the" only tells of it.
            return n > opening or word not in lexicon.words("definite")
        stands_in = not (is_verb or word in STOP or PAST.fullmatch(word))  # for the tool's verb
        is_own = text.stems[n] in profile.weights or not (word.isalpha() or word in STOP)
        size = lexicon.starting(text.words, n, "plain", "politeness", "lead", "auxiliary")
        if not (size or is_own or stands_in):
            return False
        n += size or 1
    return True


def is_noun(text: Text, token: int, profile: Profile) -> bool:
    """As "order" is in "my order", "a pizza order" and "for order 7"."""
    is_after_own = not text.opens_sentence(token) and text.stems[token - 1] in profile.vocabulary
    is_numbered = text.word(token - 1) in BEFORE_NOUN and text.word(token + 1).isdigit()
    is_after_own &= not PAST.fullmatch(text.words[token])
    is_numbered &= not PARTICIPLE.fullmatch(text.words[token])
    is_described = text.word(token - 2) in lexicon.words("article")  # "a full backup of it"
    is_described &= is_content(text.word(token - 1))
    is_described &= text.word(token + 1) in lexicon.words("belonging")
    return is_after_own or is_numbered or is_described or text.word(token - 1) in DETERMINERS


def unasked(text: Text, verbatim: int, profile: Profile) -> Iterator[Scope]:
    """The clauses that speak of a tool without asking for it."""
    verbs = places(mentions(text, profile.verbs) & ~verbatim, text)
    anchors = [n for n in verbs if not is_noun(text, n, profile)]
    has_verb = bool(anchors)
    anchors = anchors or list(places(mentions(text, profile.things | profile.verbs), text))[:1]
    seen = set()
    for anchor in anchors:
        earlier = range(text.sentence_start(anchor), anchor)
        pauses = (n + 1 for n in earlier if text.words[n] in AFRESH and not verbatim >> n & 1)
        opening = max(pauses, default=earlier.start)
        if opening not in seen and not is_asked_for(text, opening, anchor, has_verb, profile):
            is_question = text.words[opening] in lexicon.words("question")
            is_question |= not has_verb or not LOOK_UPS.isdisjoint(text.stems[opening:anchor])
            meaning = ENQUIRES if is_question else MENTIONS
            yield Scope(meaning, opening, opening, clause_end(text, anchor + 1, profile.verbs))
        seen.add(opening)


def barring(text: Text, verbatim: int, profile: Profile) -> Iterator[Scope]:
    """Beside the denials, the clauses that keep their words from this tool."""
    for span in filter(None, clause_spans(text, 1)):
        if differs(text, span, profile):
            yield Scope(DIFFERS, span.start, span.start, span.stop)
    if profile.changes or profile.is_guarded:
        yield from unasked(text, verbatim, profile)
    elif not profile.is_look_up and lexicon.starting(text.words, 0, "supposition"):
        yield Scope(MENTIONS, 0, 0, text.sentence_end(0))  # It has no verb, and may do anything.


def against(text: Text, barred: Sequence[Scope], profile: Profile) -> list[Scope]:
    """The scopes in which the request names this tool, if it names it nowhere else."""
    if not barred:
        return []
    named = mentions(text, profile.verbs) or mentions(text, profile.weights.keys())
    return [] if named & ~taken_by(barred) else [scope for scope in barred if scope.tokens & named]
