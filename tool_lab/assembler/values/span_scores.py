"""How much each span looks like a whole value for one tool, whichever argument takes it."""

from __future__ import annotations

from math import fsum
from typing import NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.context import Context
from tool_lab.assembler.intent import mentions, polite_tokens
from tool_lab.assembler.profiles import Profile
from tool_lab.assembler.types import taken_by
from tool_lab.assembler.values.spans import Span
from tool_lab.assembler.weights import Evidence, points
from tool_lab.assembler.words import Text, bits, is_content

REASONS = lexicon.words("reason", "deferral") - lexicon.words("link")


class ScoredSpan(NamedTuple):
    span: Span
    score: float
    evidence: Evidence


def objects_in(text: Text, own: Profile) -> int:
    """Where a first new word may follow the tool's own, as after "Search the web for"."""
    tokens, has_own, has_other = 0, False, False
    for n, said in enumerate(text.stems):
        if text.opens_sentence(n):
            has_own = has_other = False
        tokens |= (has_own and not has_other and said not in own.weights) << n
        if is_content(text.words[n]):
            is_own = said in own.weights or said in own.verbs
            has_own, has_other = has_own or is_own, has_other or not is_own
    return tokens


def scenery_in(text: Text, own: Profile) -> int:
    """The sentences and the reasons that have no word of the tool: "because of the glare"."""
    reasons = (n for n in range(text.asked) if text.words[n] in REASONS)
    starts = sorted({*filter(text.opens_sentence, range(text.asked)), *reasons})
    parts = map(bits, starts, [*starts[1:], text.asked])
    known = mentions(text, own.weights.keys() | own.verbs)
    return sum(part for part in parts if known and not part & known)


def names_nothing(span: Span, empty: int, telling: int) -> bool:
    """As in "search for the song" and "my usual project", which leave open what is meant."""
    is_worded = span.kind in ("name", "phrase", "tail", "whole")
    is_worded |= span.kind == "code" and "_" in span.text and not span.text.isupper()
    return is_worded and bool(span.tokens & empty) and not span.tokens & telling


def span_evidence(
    context: Context, span: Span, own: Profile, new: int, is_object: int, scenery: int
) -> Evidence:
    """`new` has the tokens of the words, other than verbs, that the tool does not know."""
    text, known, amounts = context.text, own.vocabulary, context.quantities
    evidence = points(**{span.kind: True}, cut_from_longer=not span.is_whole)
    if not span.is_whole and span.tokens & context.in_quotes:
        evidence |= points(inside_quotation=True)
    counted = new if span.tokens & scenery or span.kind != "phrase" else new & ~scenery
    share = span.tokens & new and bin(span.tokens & new).count("1") / bin(counted).count("1")
    if span.kind in ("tail", "whole", "dictated"):
        return evidence | points(
            share_of_new_words=share * (span.kind == "dictated"),
            tail_as_object=span.kind != "dictated" and is_object,
            ends_as_another_value=text.stems[span.last - 1] in own.optional,
        )
    evidence |= points(share_of_new_words=share)
    if span.kind in ("quoted", "formula", "amount"):
        return evidence
    inner, head = text.words[span.first : span.last], text.stems[span.first]
    words = [n for n, word in enumerate(inner, span.first) if word[0].isalpha()]
    known_words = sum(text.stems[n] in known for n in words)
    beside = [n for n in (span.first - 1, span.last) if n >= 0 and new >> n & 1]
    is_foreign = head in context.tools_stems and head not in own.weights
    is_phrase = span.kind == "phrase"
    is_described = all(text.stems[n] in own.weights for n in words)
    evidence |= points(
        only_described_words=is_described and known_words < len(words),
        overlaps_date=bool(span.tokens & context.in_dates_or_periods),
        starts_with_amount=any(q.first == span.first and (q.unit or is_phrase) for q in amounts),
        other_tools_word=is_foreign,
    )
    if span.kind == "name":
        is_numbered = text.word(span.last).isdigit() and len(text.word(span.last)) < 3  # "Apollo 9"
        last = text.written(span.last - 1)
        is_polite = last.isupper() and polite_tokens(text) >> span.last - 1 & 1  # "Oslo ASAP"
        return evidence | points(
            word_left_after_name=span.last in beside or is_numbered,
            loosely_joined=span.joints + ("'s " in span.text),
            tools_words=known_words * text.is_in_capitals,  # Then every word looks like a name.
            ends_politely=is_polite and len(inner) > 1 and len(last) > 2,
        )
    if not is_phrase:
        return evidence
    joints = sum(word in lexicon.words("of") for word in inner)
    before = span.first - 1 - (text.word(span.first - 1) in lexicon.words("the", "article"))
    is_landmark = len(inner) > 1 and inner[-1] in lexicon.words("landmark")
    is_listed = not beside and any(span.first in one for items in context.listed for one in items)
    return evidence | points(
        phrase_as_object=is_object,
        after_preposition=text.word(before) in lexicon.words("preposition") and not beside,
        word_left_beside=len(beside),  # A value ends where its run of new words ends.
        verb_at_edge=(context.in_verbs >> span.first | context.in_verbs >> span.last - 1) & 1,
        small_words=sum(not is_content(text.words[n]) for n in words) - joints,
        joined_by_of=joints,
        hyphened_word="-" in span.text and " " not in span.text,
        name_and_its_sort=is_landmark and text.written(span.last - 2).istitle(),  # "Tay river"
        listed_phrase=is_listed,
        in_scenery=scenery >> span.first & 1,
        ends_politely=polite_tokens(text) >> span.last - 1 & 1,
        tools_words=known_words,
    )


def scored_spans(context: Context, own: Profile) -> list[ScoredSpan]:
    text, known = context.text, own.vocabulary
    words = [n for n, word in enumerate(text.words) if word[0].isalpha() and is_content(word)]
    new = sum(1 << n for n in words if text.stems[n] not in known)
    pointing = sum(1 << n for n in words if text.written(n) in lexicon.words("pointing"))
    telling = new & ~pointing & ~polite_tokens(text)
    empty = sum(1 << n for n in words) & ~telling
    figures = sum(1 << n for n, word in enumerate(text.words) if word[0].isdigit())
    spans = (  # The name "Invoice 12" says no more than its figure does.
        span
        for span in context.spans
        if not names_nothing(span, empty, telling | figures * (span.kind != "name"))
    )
    new &= ~(context.in_verbs | context.in_dates | taken_by(context.quantities))
    objects, scenery = objects_in(text, own), scenery_in(text, own) & ~context.in_quotes
    pairs = (
        (s, span_evidence(context, s, own, new, objects >> s.first & 1, scenery)) for s in spans
    )
    return [ScoredSpan(span, fsum(evidence.values()), evidence) for span, evidence in pairs]
