"""What narrows a request and is in none of its calls, as "overdue" in "list the overdue tasks".

A long sentence has scenery, which only lowers the confidence. A short one has no room for any.
"""

from __future__ import annotations

from collections.abc import Iterator

from tool_lab.assembler import lexicon
from tool_lab.assembler.accounting import Account
from tool_lab.assembler.grammar.phrases import TIME, Value, days_ahead
from tool_lab.assembler.intent import EXCLUDES, heads, mentions, questions
from tool_lab.assembler.types import FLAG, LEFT_OUT, taken_by
from tool_lab.assembler.words import bits, governed, is_counted, joint_before, places, stem

LONGEST_SHORT = 13  # words
NEAR = 4  # tokens
VAGUE = lexicon.words("pointing", "general", "handling", "showing", "verb", "look_up")
ONLY, DENYING = lexicon.words("only"), lexicon.words("lack", "against_option")
CODES = ("code", "email", "url", "path")
BY, RELATIVE, BELONGING = map(lexicon.words, ("by", "relative", "belonging"))


def short_request(account: Account) -> range:
    """The sentence with all the values, if it is short and asks, without any aside or reason."""
    text, own = account.text, {s for one in account.profiles.values() for s in one.own}
    anchors = list(places(account.taken or mentions(text, own), text))
    if not anchors or text.sentences[anchors[0]] != text.sentences[anchors[-1]]:
        return range(0)
    sentence = range(text.sentence_start(anchors[0]), text.sentence_end(anchors[0]))
    asks = any(n in sentence for n in (*account.commands, *questions(text)))
    is_short = sum(not text.is_glued(n) for n in sentence) <= LONGEST_SHORT
    if not is_short or not (asks or len(sentence) == text.asked):
        return range(0)
    creates = any("create" in one.acts for one in account.profiles.values())  # "a code that…"
    clauses = (n for n in sentence if text.word(n + 1) not in lexicon.words("having"))
    pauses = [n for n in clauses if text.words[n] in RELATIVE and not creates]
    pauses += [n for n in sentence if lexicon.starting(text.words, n, "digression")]
    first = max((n for n in pauses if n < anchors[0]), default=sentence.start)
    return range(first, min((n for n in pauses if n > anchors[-1]), default=sentence.stop))


def is_soon(values: int, token: int) -> bool:
    """Whether one of these follows the word, as "Acme" does "filed" in "filed against Acme"."""
    return bool(values & bits(token, token + NEAR + 1))


def is_before_thing(account: Account, token: int) -> bool:
    return stem(account.text.word(token + 1)) in account.things


def narrows_look_up(account: Account, token: int) -> bool:
    """As in "the invoice for order 5", "overdue open tasks", "tasks due" and "tasks with notes"."""
    text = account.text
    things = list(places(mentions(text, account.things), text))
    owners = governed(text, range(token + 1, min(text.asked, token + NEAR)), "belonging")
    if any(n in things and account.taken & bits(n, n + 3) for n in owners):
        return text.words[token] not in lexicon.words("overview")
    for listed in (n for n in things if is_counted(text, n)):
        if token < listed and not bits(token + 1, listed) & ~account.taken:
            return True
        if token == listed + 1 or token in governed(text, range(listed, text.asked), "having"):
            return not is_soon(account.taken, token)
    return False


def narrows(account: Account, token: int) -> bool:
    """Of a word that is left over. In "ship order 5", it may be a verb that we do not know."""
    text = account.text
    if token in heads(text).values():
        is_further = token in account.commands and bool(account.taken & bits(0, token))
        return is_before_thing(account, token) or is_further
    joint = text.word(joint_before(text, token))
    is_whose = text.word(token - 1) in BELONGING and not text.word(token + 1).isalnum()
    is_whose &= any(value.value is LEFT_OUT for value in account.values)  # "slots for ann"
    if text.written(token)[0].isupper() or joint in BY or is_whose:
        return True
    if text.word(token + 1) in BY:  # Any name would have done for the "Ann" of "made by Ann".
        announced = taken_by(value for value in account.values if not value.is_unannounced)
        return not is_soon(announced, token)
    if not account.changes:
        return narrows_look_up(account, token)
    is_link = account.context.in_verbs >> token & 1 and is_soon(account.taken, token)
    has_begun = bool(account.of_calls & bits(0, token))
    return is_before_thing(account, token) or (has_begun and not is_link)


def is_dropped(account: Account, value: Value) -> bool:
    """Of a number or a date that no call takes. A tool with no date speaks of today, and one with
    only a time of day also of tomorrow."""
    text, kinds = account.text, {one.kind for one in account.values}
    if value.tokens & account.context.in_dates_or_periods:
        day = days_ahead(text, value)
        return not (day == 0 or (day == 1 and TIME in kinds) or value.kind in kinds)
    is_figure = value.side or any(word.isdigit() for word in text.words[value.first : value.last])
    is_flag = text.word(value.first - 1) == "=" and account.taken >> value.first - 2 & 1
    return bool(is_figure) and not (is_flag or value.partner & account.taken)


def limitations(account: Account) -> Iterator[int]:
    """What follows "only" after the values of a call, in however long a sentence."""
    text, start = account.text, account.taken.bit_length()
    rest = range(start, text.sentence_end(start - 1) if 0 < start < text.asked else 0)
    for n in (n for n in rest if text.words[n] in ONLY and not account.explained >> n & 1):
        if any(n < k < rest.stop for k in account.content_left):
            yield from (k for k in range(n, rest.stop) if text.words[k].isalnum())


def dropped_codes(account: Account, short: range, aside: int) -> Iterator[int]:
    """Such as "A-7155", and a denial in one word: "no-show"."""
    text, known = account.text, account.explained | aside | account.context.in_dates
    for span in account.context.spans:
        is_code = span.kind in CODES and span.is_whole and span.text not in account.written
        if is_code and span.first in short and not span.tokens & known:
            yield from range(span.first, span.last)
    for n in short:
        if text.words[n] in DENYING and text.word(n + 1) == "-" and not known >> n + 2 & 1:
            yield from range(n, min(n + 3, text.asked))


def restrictions(account: Account) -> Iterator[int]:
    text, short = account.text, short_request(account)
    yield from limitations(account)
    if not short:
        return
    denials = [one for one in account.context.denials if one.meaning == EXCLUDES]
    aside = taken_by(scope for scope in denials if account.sets_aside(scope))
    # The words that touch a number or a date are judged as its neighbours.
    figures = taken_by(value for value in account.context.values if value.tokens & account.taken)
    judged = aside | figures >> 1 | figures << 1 | taken_by(account.context.values)
    words = (n for n in account.content_left if n in short and not judged >> n & 1)
    yield from (n for n in words if text.words[n] not in VAGUE and narrows(account, n))
    yield from dropped_codes(account, short, aside)
    for value in account.unused:
        if value.first in short and not value.tokens & aside and is_dropped(account, value):
            yield from range(value.first, value.last)
    flags = taken_by(value for value in account.values if value.kind == FLAG)
    for scope in denials:
        is_read = scope.tokens & (account.taken | aside) or flags >> max(0, scope.opening - 2) & 1
        is_relative = text.words[scope.opening] in RELATIVE  # "that aren't mine"
        if scope.opening - is_relative in short and not is_read:
            yield from range(scope.opening, scope.last)
