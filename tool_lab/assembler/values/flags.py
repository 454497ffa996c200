"""The candidates for an argument that is true or false."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, takewhile
from math import fsum

from tool_lab.assembler import lexicon
from tool_lab.assembler.context import Context
from tool_lab.assembler.intent import commands
from tool_lab.assembler.profiles import Profile
from tool_lab.assembler.slots import Slot, gist
from tool_lab.assembler.types import FLAG, MOST_CALLS, Candidate, offered, taken_by
from tool_lab.assembler.weights import points
from tool_lab.assembler.words import (
    DETERMINERS,
    STOP,
    Text,
    is_content,
    stem,
    stems_of_class,
    words_in,
)

BEFORE, AFTER = 5, 3  # the tokens around a flag's words that can deny it
BUT, DENIALS = lexicon.words("but"), lexicon.words("denial")
AFTER_PARTICLE = lexicon.words("preposition", "turn", "and")


def is_left_open(text: Text, place: int) -> bool:
    """As the pool is in "I don't mind if it has a pool"."""
    for n in range(place, 0, -1):
        if text.opens_sentence(n) or text.words[n] in lexicon.words("turn", "comma"):
            break
        if lexicon.ending(text.words, n, "indifference"):
            return True
    return False


def switch_positions(text: Text) -> Iterator[Candidate]:
    """As in "enable it", "turn on the lamp" and "lamp off", but not in "on the desk"."""
    for n, word in enumerate(text.words[: text.asked]):
        if (is_on := lexicon.meanings("switch").get(word)) is not None:
            after = text.word(n + 1)
            is_particle = text.word(n - 1) in lexicon.words("switching")
            is_particle |= not after.isalnum() or after in AFTER_PARTICLE
            if is_particle or word not in STOP:
                made = offered(is_on, points(flags_name_mentioned=1), "booleans", text.written(n))
                yield made._replace(tokens=1 << n, kind="option")


def truth_at(context: Context, slot: Slot, place: int, around: range) -> bool | None:
    """A flag that is itself a denial, as `skip_tests` is, is true where the request denies once."""
    text, told = context.text, words_in(f"{slot.name} {gist(slot.schema)}")
    own = [word for word in told if word not in DETERMINERS]
    lacked = {stem(w) for pair in zip(own, own[1:]) if pair[0] in DENIALS for w in pair}
    near = [*takewhile(lambda n: text.words[n] not in BUT, range(place, around.start - 1, -1))]
    count = sum(bool(lexicon.ending(text.words, n + 1, "denial")) for n in near)
    count += any(lexicon.starting(text.words, n, "false") for n in range(place + 1, around.stop))
    if text.stems[place] not in lacked and DENIALS.isdisjoint(words_in(slot.name)):
        return not (count or taken_by(context.denials) >> place & 1)
    if not count and slot.name_stems <= context.places.keys():  # "free entry", told as "no fee"
        return True
    is_included = any(text.words[n] in lexicon.words("including") for n in near)
    return count == 1 if count or is_included else None


def truth_of(context: Context, slot: Slot, tool: Profile) -> Iterator[Candidate]:
    """True where the argument's own words stand, and false where they are denied."""
    text = context.text
    cues = {s: w for s, w in slot.cues.items() if s not in stems_of_class("flag_word")}
    if slot.name_stems <= stems_of_class("switched"):  # The verb itself says it.
        yield from switch_positions(text)
    elif not slot.name_stems.intersection(cues) <= {*tool.name}:
        # The "tax" of `get_tax` asks for the tool, and says nothing of `tax_exempt`.
        cues = {s: w for s, w in cues.items() if s not in tool.name}
    named = [s for s in slot.name_stems if s not in STOP and s in cues]
    others = 0 if context.places.keys() >= {*named} else commands(text)  # "Run it" is no dry run.
    others |= context.in_given_names  # Nor is a repository "called private-notes" private.
    hits = {
        n: w
        for s, w in cues.items()
        for n in context.places.get(s, ())
        if is_content(text.words[n]) and n < text.asked
        if not (is_left_open(text, n) or others >> n & 1)
    }
    strengths = {n: hits[n] + fsum(hits[k] for k in hits if abs(k - n) < AFTER) for n in hits}
    best = max(hits, key=strengths.__getitem__, default=0)
    # The same word may come again, for a further call.
    again = (n for n in hits if n == best or text.stems[best] == text.stems[n] in named)
    for place in islice(again, MOST_CALLS + 1):
        told = {text.stems[n] for n in hits if abs(n - place) <= AFTER} - slot.name_stems
        first = max(text.sentence_start(place), place - BEFORE)
        last = min(text.sentence_end(place), place + AFTER + 1)
        evidence = points(
            flags_name_mentioned=sum(s in context.places for s in named) / max(1, len(named)),
            flags_description_mentioned=min(2, fsum(cues[s] for s in told)),
        )
        if (truth := truth_at(context, slot, place, range(first, last))) is not None:
            made = offered(truth, evidence, "booleans", text.between(first, last))
            yield made._replace(tokens=1 << place, kind=FLAG)
    for value in (True, False):
        yield offered(value, points(flag_not_mentioned=True), "booleans", "(one of the two values)")
