"""A request's clauses, and those that ask for nothing: what it forbids, supposes or reports."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.types import taken_by
from tool_lab.assembler.words import (
    ACTS,
    ASKING,
    DETERMINERS,
    STOP,
    UNDOING,
    Profile,
    Text,
    bits,
    is_content,
    stem,
    stems_of_class,
)

SHORTEST_CLAUSE = 4  # tokens
BEFORE_NO_COMMAND = DETERMINERS | lexicon.words("question")  # "the sets", "who set"
FARTHEST_OBJECT = 6  # tokens after its verb


@lru_cache(maxsize=2)  # Every tool asks for those of the same request.
def clause_spans(text: Text, shortest: int) -> tuple[range, ...]:
    starts = [0]
    for n in range(1, text.asked):
        word, following = text.words[n], text.word(n + 1)
        is_new_ask = following in ASKING or following in lexicon.words("clause_opener")
        is_new_ask |= following in lexicon.words("act", "verb", "look_up")
        is_and = word in lexicon.words("and")
        has_object = is_content(following) and text.word(n + 2) in lexicon.words("article", "the")
        is_new_ask |= is_and and has_object  # as in "and export the model"
        is_joint = word in lexicon.words("and", "comma", "but") and is_new_ask
        is_joint |= is_and and following in lexicon.words("the") and shortest > 1
        if text.opens_sentence(n) or (is_joint and n - starts[-1] >= shortest):
            starts.append(n)
    return tuple(map(range, starts, [*starts[1:], text.asked]))


def clauses(text: Text) -> list[int]:
    """Each clause of the request, as a bit for each of its tokens."""
    return [bits(span.start, span.stop) for span in clause_spans(text, SHORTEST_CLAUSE)]


def undoes(text: Text, clause: range, profile: Profile) -> bool:
    """As "stop the timer" does for a tool that starts one, or "move the task" for `add_task`."""
    verb = next((n for n in clause if is_content(text.words[n])), clause.start)
    near = range(verb, min(clause.stop, verb + FARTHEST_OBJECT + 1))
    said, act = text.stems[verb], ACTS.get(text.stems[verb])
    is_new = said not in profile.weights and said not in profile.verbs
    is_new = is_new and text.word(verb - 1) not in BEFORE_NO_COMMAND
    for prefix in lexicon.words("reversal") if is_new else ():  # "unlock" for `lock`, and back
        if {stem(text.words[verb].removeprefix(prefix)), stem(prefix + said)} & profile.verbs:
            return True
    if profile.is_look_up:
        is_other_act = is_new and act in (*UNDOING, "update")
    elif profile.has_switch:  # An argument may say "off", but none deletes.
        is_other_act = is_new and act == "delete"
    else:
        exists = profile.acts == {"create"} and text.word(verb + 1) in lexicon.words("definite")
        is_off = any(text.words[n] in lexicon.words("off") for n in (*near[1:2], *near[-1:]))
        is_other_act = is_off or (is_new and (act in UNDOING or exists))
    return is_other_act and any(text.stems[n] in profile.things for n in near)


def asks_for_a_difference(text: Text, clause: range, profile: Profile) -> bool:
    """As "lower it by 2" does of a tool that sets it."""
    if profile.acts not in ({"update"}, {"start"}):
        return False
    if any(text.words[n] in lexicon.words("adding") and text.word(n + 1).isdigit() for n in clause):
        return stems_of_class("adding").isdisjoint(profile.weights)
    is_relative = any(
        lexicon.starting(text.words, n, "change")
        or (text.words[n] in lexicon.words("up_or_down") and text.word(n + 1)[:1].isdigit())
        for n in clause
    )
    knows_it = not stems_of_class("changing").isdisjoint(profile.weights)
    knows_it = knows_it or not stems_of_class("change").isdisjoint(profile.name)
    has_target = any(text.words[n] in lexicon.words("to") for n in clause)
    return is_relative and not knows_it and not has_target


FORBIDS, EXCLUDES = "forbids it", "rules it out"
SUPPOSES, REPORTS = "only asks about it", "only reports on it"
DEFERS, DIFFERS, ENQUIRES = "puts it off", "asks for something else", "only asks a question"
TRIGGERS = {"prohibition": FORBIDS, "cessation": FORBIDS, "retraction": FORBIDS, "no_denial": ""}
TRIGGERS |= {"supposition": SUPPOSES, "condition": SUPPOSES}
TRIGGERS |= {"exclusion": EXCLUDES, "lack": EXCLUDES, "statement": REPORTS, "reminder": DEFERS}
PAST = re.compile("|".join(language.PAST_TENSE for language in lexicon.LANGUAGES))
LIKE_COMMAND = re.compile("|".join(language.LIKE_COMMAND for language in lexicon.LANGUAGES))
OPENERS = lexicon.openers(*TRIGGERS)
PAUSES = (",", "—", "–", ")")


class Scope(NamedTuple):
    meaning: str
    opening: int  # where the words that open it start
    first: int
    last: int

    @property
    def tokens(self) -> int:
        return bits(self.first, self.last)

    @property
    def is_denial(self) -> bool:
        return self.meaning in (FORBIDS, EXCLUDES)


def clause_end(text: Text, first: int, verbs: Set[str]) -> int:
    """Where the sentence ends, or turns to something else. A comma in a list is no end."""
    asides = 2 if text.word(first) == "," else 0  # as in "Do not, on any terms, delete it"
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
    elif kind == "supposition":
        last = text.sentence_end(opening)
    elif kind == "condition":
        last = next((n for n in range(first, last) if text.words[n] == ","), last)
    is_empty = not any(map(is_content, text.words[first:last]))
    takes_back_all = kind == "retraction" or (kind == "prohibition" and is_empty)
    return Scope(TRIGGERS[kind], opening, 0 if takes_back_all else first, last)


def triggered(text: Text, verbatim: int, titles: int, verbs: Set[str]) -> Iterator[Scope]:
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


def is_report(text: Text, opening: int, verb: int, verbs: Set[str]) -> bool:
    """Whether a verb in the past tells what happened, and not what is wanted or which thing."""
    word, before = text.words[verb], text.word(opening - 1)
    if set(text.words[opening:verb]) - lexicon.words("turn"):
        return before not in lexicon.words("modal")
    if LIKE_COMMAND.search(word):
        return False
    earlier = text.words[text.sentence_start(verb) : verb]
    is_told = text.stems[verb] in verbs and before not in STOP
    is_wanted = not lexicon.words("wanting").isdisjoint(earlier)
    return text.opens_sentence(opening) or (is_told and not is_wanted)


def reports(text: Text, verbatim: int, verbs: Set[str]) -> Iterator[Scope]:
    for n, word in enumerate(text.words[: text.asked]):
        is_past = word in lexicon.words("past") or PAST.fullmatch(word)
        if is_past and word not in lexicon.words("wish", "asking_word") and not verbatim >> n & 1:
            opening, subjects = n, lexicon.words("subject")
            while not text.opens_sentence(opening) and text.word(opening - 1) in subjects:
                opening -= 1
            if is_report(text, opening, n, verbs):
                yield Scope(REPORTS, opening, n, clause_end(text, n + 1, verbs))


def scopes_in(text: Text, verbatim: int, titles: int, profiles: Sequence[Profile]) -> list[Scope]:
    """In the `verbatim` tokens "not" denies nothing, and in `titles` it seldom does."""
    verbs = set(ACTS).union(stems_of_class("look_up"), *(profile.verbs for profile in profiles))
    return [*triggered(text, verbatim, titles, verbs), *reports(text, verbatim, verbs)]


def contrary(text: Text, profile: Profile) -> Iterator[Scope]:
    """The clauses from which a tool that changes something must take no value."""
    for span in filter(None, clause_spans(text, 1)):
        is_question = text.words[span.start] in lexicon.words("question", "yes_or_no")
        is_question &= text.word(span.start + 1) not in lexicon.words("speaker", "about")
        if is_question and profile.changes:
            yield Scope(ENQUIRES, span.start, span.start, span.stop)
        elif undoes(text, span, profile) or asks_for_a_difference(text, span, profile):
            yield Scope(DIFFERS, span.start, span.start, span.stop)


def mentions(text: Text, stems: Set[str]) -> int:
    return sum(1 << n for n in range(text.asked) if text.stems[n] in stems)


def says_no_more(text: Text, scopes: Sequence[Scope]) -> bool:
    covered = 0
    for scope in scopes:
        covered |= bits(min(scope.opening, scope.first), scope.last)
    rest = (word for n, word in enumerate(text.words[: text.asked]) if not covered >> n & 1)
    return not any(is_content(word) and word not in lexicon.words("courtesy") for word in rest)


def barring(text: Text, scopes: Sequence[Scope], profile: Profile) -> list[Scope]:
    """The scopes that keep their words from this tool. A look-up may use what is only supposed,
    and so may a tool that another verb asks for: "I booked room 5, so cancel it"."""
    # A tool that destroys must account for every word anyway.
    others = [] if profile.destroys else list(contrary(text, profile))
    if profile.is_look_up:
        return [*others, *(scope for scope in scopes if scope.is_denial)]
    if not scopes:
        return others
    verbs, is_all = mentions(text, profile.verbs), says_no_more(text, scopes)

    def bars(scope: Scope) -> bool:
        has_verb = bool(scope.tokens & verbs)
        if scope.meaning == DEFERS:  # The tool that makes the reminder is asked for.
            return has_verb and stems_of_class("reminding").isdisjoint(profile.weights)
        return has_verb or scope.is_denial or is_all

    return [*others, *filter(bars, scopes)]


def against(text: Text, scopes: Sequence[Scope], profile: Profile) -> list[Scope]:
    """The scopes in which the request names this tool, if it names it nowhere else."""
    if not (barred := barring(text, scopes, profile)):
        return []
    named = mentions(text, profile.verbs) or mentions(text, profile.weights.keys())
    return [] if named & ~taken_by(barred) else [scope for scope in barred if scope.tokens & named]
