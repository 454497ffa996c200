"""A number or a date gives no value if a word that touches it is not understood."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, takewhile

from cli import brief
from tool_lab.assembler import lexicon
from tool_lab.assembler.accounting import PLAIN, PUNCTUATION, Account
from tool_lab.assembler.grammar.phrases import DATE, QUANTITY, TIME, Value
from tool_lab.assembler.grammar.units import CURRENCIES, DEGREES
from tool_lab.assembler.intent import EXCLUDES
from tool_lab.assembler.types import Plan, lacking, taken_by
from tool_lab.assembler.words import (
    DETERMINERS,
    MULTIPLES,
    STOP,
    Text,
    is_content,
    is_counted,
    is_known_verb,
    places,
    stems_of_class,
)

HARMLESS = PLAIN | PUNCTUATION | lexicon.words("link", "no_unit")
HARMLESS |= {word for words in lexicon.words("cue") for word in words.split()} - STOP
INFLECTED = re.compile("|".join(language.INFLECTED for language in lexicon.LANGUAGES))
# The grammar knows these, so one that it has left over after a number was not read with it.
OF_AMOUNTS = lexicon.words("comparative", "squared", "cubed", "past_or_to") - STOP
BINDING = lexicon.words("of", "to", "the", "relation")  # as in "the root of 9"
CALENDAR = stems_of_class("month") | stems_of_class("weekday") | stems_of_class("unit")
MONTHS, WEEKDAYS = lexicon.words("month"), lexicon.words("weekday")
LATE = ("pm", "afternoon", "evening", "night")
JOINTS = lexicon.words("and", "or")
BETWEEN_REPEATS = lexicon.words("list_glue", "no_unit")
BEFORE_BOUND = STOP - lexicon.words("particle")  # as in "to over 6", but not "off over 6"
NESTED = ("list", "object")
FEW = 2  # words


def may_be_one(text: Text, left: Value, right: Value, gap: list[str]) -> bool:
    """Whether a value that no call takes may be a part of its neighbour, as in "3 over 8"."""
    has_pause = text.word(left.last) in PUNCTUATION
    is_aside = has_pause and JOINTS.isdisjoint(gap)  # ", sorry,"
    if left.kind == right.kind == QUANTITY and gap and not has_pause:
        is_share = gap[-1] in lexicon.words("of") and left.readings[0].form == "plain"
        if is_share or gap[0] in lexicon.words("times"):  # as in "2 bottles of 500 ml"
            return True
    if left.measures == right.measures != "":  # as in "5 min short of an hour"
        is_joined = not gap or not is_content(gap[-1]) or gap[-1] in OF_AMOUNTS
        return is_joined or is_aside or left.kind == DATE
    if left.kind == right.kind == QUANTITY:  # as in "the first 5" and "5 m for the second"
        forms = left.readings[0].form, right.readings[0].form
        if forms[0] == "ordinal" or (forms[1] == "ordinal" and (left.measures or has_pause)):
            return False
    is_summed = not JOINTS.isdisjoint(gap[1:])  # as in "2 adults and 3 children"
    is_joined = STOP.issuperset(gap) or is_summed or (is_aside and left.kind != DATE)
    return is_joined and len({left.measures, right.measures} - {""}) < 2


def is_no_repeat(account: Account, left: Value, right: Value, gap: list[str]) -> bool:
    """Whether the values of two calls may be one: "5 minutes and an hour", "3 km, no, 4 km"."""
    between = range(left.last, right.first)
    words = {account.text.words[n] for n in between if not account.explained >> n & 1}
    if not any(map(is_content, gap)) and left.unit and left.unit != right.unit:
        return True
    if words & PUNCTUATION:
        return JOINTS.isdisjoint(gap) and bool(words - PUNCTUATION - BETWEEN_REPEATS)
    is_bound = any(map(is_content, words)) if left.kind == QUANTITY else STOP.issuperset(gap)
    return is_bound and JOINTS.isdisjoint(gap)


def is_period(account: Account, left: Value, right: Value) -> bool:
    """As "Monday at 9 am to Friday at 5 pm" is, though the times stand between its ends."""
    between = (n for n in range(left.last, right.first) if not account.taken >> n & 1)
    words = {account.text.words[n] for n in between} - lexicon.words("comma", "at", "on")
    return bool(words) and words <= lexicon.words("range_to")


def stray_values(account: Account, value: Value, repeats: int) -> Iterator[Value]:
    """`repeats` has the tokens that the value's argument takes in the other calls."""
    text = account.text
    for other in account.context.values:
        left, right = (value, other) if value.first < other.first else (other, value)
        if other.tokens & repeats and other.kind == DATE and is_period(account, left, right):
            yield other
        if not 0 <= right.first - left.last <= 3 * FEW or other.tokens & value.partner:
            continue
        openings = (scope.first for scope in account.context.denials if scope.tokens & other.tokens)
        if any("," not in text.words[first : other.first] for first in openings):
            continue  # "8, but not 7" is clear, and "8, no wait, 7" is not.
        gap = [word for word in text.words[left.last : right.first] if word not in PUNCTUATION]
        # A dot may part "1 hr. 5 min", but then no word stands between.
        if len(gap) > FEW * (text.sentences[left.first] == text.sentences[right.first]):
            continue
        if other.tokens & repeats:
            is_stray = other.kind == value.kind and is_no_repeat(account, left, right, gap)
        elif other.tokens & account.taken:  # as in "five foot ten" and "nineteen eighty"
            is_spelt = text.words[left.last - 1].isalpha() or text.words[right.first].isalpha()
            is_stray = left.last == right.first and right.is_bare and is_spelt
            is_stray &= not right.tokens & account.context.in_dates  # unlike "tomorrow 5 pm"
        else:
            is_implied = value.unit and other.measures == value.measures  # as "an hour" is
            is_stray = bool(is_implied or other in account.unused)
            is_pronoun = other.is_bare and text.words[other.first] in lexicon.words("like_pronoun")
            if is_pronoun and other.last == other.first + 1 and left.last < right.first:
                is_stray &= value.is_bare and bool(gap)  # "one in 40", but not "one for 6 days"
            is_stray = is_stray and may_be_one(text, left, right, gap)
        if is_stray:
            yield other


def corrections(account: Account, value: Value) -> Iterator[Value]:
    """A like value that ends a short remark after this one: "551, oops, I mean 515"."""
    text = account.text
    excluded = taken_by(scope for scope in account.context.denials if scope.meaning == EXCLUDES)
    for other in (other for other in account.unused if not other.tokens & excluded):
        is_like = other.is_bare or (other.kind, other.measures) == (value.kind, value.measures)
        gap = [text.words[n] for n in range(value.last, other.first) if not account.taken >> n & 1]
        words = [word for word in gap if word not in PUNCTUATION]
        is_remark = words != gap and len(words) <= 2 * FEW and sum(map(is_content, words)) <= FEW
        if is_like and is_remark and JOINTS.isdisjoint(gap) and is_last(text, other.last - 1):
            yield other


def names_other_money(text: Text, value: Value, token: int) -> bool:
    """As the letters do in "A$5" and "$5 CAD", but not in "US$5"."""
    letters, own = text.written(token), value.measures
    letters = lexicon.meanings("short_form").get(text.words[token], letters)  # "Canadian"
    is_code = text.is_glued(value.first) if token < value.first else len(letters) == len(own)
    return own in CURRENCIES and is_code and letters.isupper() and not own.startswith(letters)


def is_closed(text: Text, value: Value) -> bool:
    """Whether a unit or a plural ends the amount. A scale may follow "$5", and another unit "5
    degrees"."""
    if value.is_bare:
        return is_counted(text, value.last)
    if value.unit and text.words[value.last - 1][0].isdigit() and value.readings[0].amount < 1000:
        return text.word(value.last) == value.measures.lower()  # "$5 USD"
    return value.unit not in (None, DEGREES)


def is_amounts_word(text: Text, token: int) -> bool:
    return text.words[token] in OF_AMOUNTS or text.stems[token] in MULTIPLES


def may_precede(account: Account, value: Value, token: int) -> bool:
    text, word = account.text, account.text.words[token]
    if value.side or value.partner or word in lexicon.words("before_value"):
        return True  # "At least" and the like have been read.
    if value.kind != QUANTITY:
        return False
    is_lasting = word in lexicon.words("during") and text.word(token - 1) not in BEFORE_BOUND
    is_verb = is_content(word) and INFLECTED.search(word)
    if is_lasting or is_verb or word in lexicon.words("which"):
        return True
    # It may end a phrase of its own, as in "put the candle 30 cm away".
    is_noun = is_content(word) and DETERMINERS.intersection(text.words[:token][-FEW:])
    is_apart = is_closed(text, value) and not is_amounts_word(text, token)
    return is_apart and bool(is_noun or word in lexicon.words("again"))


def may_follow(account: Account, value: Value, token: int) -> bool:
    text, word = account.text, account.text.words[token]
    is_read = (value.side and word in lexicon.words("or")) or value.partner >> token + 1 & 1
    if is_read or word in lexicon.words("after_value"):
        return True
    if value.kind != QUANTITY:
        return False
    is_plain = is_content(word) and word not in lexicon.words("unit")
    # The tool's own word follows in "4 star hotel", and in a rate of which it speaks.
    if (is_plain or word in lexicon.words("per")) and account.of_tools >> token + 1 & 1:
        return True
    if is_closed(text, value):
        return is_content(word) or word in lexicon.words("relation", "during")
    return is_plain and bool(INFLECTED.search(word))  # a verb, or what is counted


def is_understood(account: Account, value: Value, token: int) -> bool:
    """Of a word that touches a number or a date."""
    text, word, is_before = account.text, account.text.words[token], token < value.first
    if account.explained >> token & 1:
        return True
    # The grammar has not read the "last" of "last Christmas".
    is_dated = value.kind == DATE or (value.kind == TIME and is_before)
    is_ranked = value.kind == QUANTITY and value.readings[0].form == "ordinal" and not is_before
    is_unread = (is_dated or is_ranked) and lexicon.meanings("which").get(word)
    is_unread = is_unread or (is_dated and is_before and word in lexicon.words("ordinal"))
    is_unread = is_unread or (is_amounts_word(text, token) and not is_before)
    if is_unread or names_other_money(text, value, token):
        return False
    if word in HARMLESS:  # But at the very end, "in" is an inch.
        return word not in lexicon.words("in") or not is_last(text, token)
    is_action = word in lexicon.words("asking_word", "act", "general", "past")
    is_action |= is_known_verb(text, token)
    is_action |= word.endswith(tuple(lexicon.words("participle_ending")))
    if is_action or text.word(token - 1) in lexicon.words("speaker"):
        return True
    if value.kind != QUANTITY:  # A date and its time go together, with or without a T.
        others = taken_by(m for m in account.context.moments if m.kind != value.kind)
        if others >> token & 1 or (len(word) == 1 and (others >> 1 | others << 1) >> token & 1):
            return True
    return (may_precede if is_before else may_follow)(account, value, token)


def is_last(text: Text, token: int) -> bool:
    return text.word(token + 1) in ").?!\n"


def touching(text: Text, value: Value) -> Iterator[int]:
    """The word on each side, and a short remark after the value: "$5 (CAD)", "5 pm, Oslo time"."""
    sides = [value.first - 1, value.last]
    remark = list(takewhile(is_content, text.words[value.last + 1 : value.last + FEW + 2]))
    if text.word(value.last) in ("(", ",", "-") and 0 < len(remark) <= FEW:
        sides += [value.last + 1] if is_last(text, value.last + len(remark)) else []
    sentence = text.sentences[value.first]
    return (n for n in sides if 0 <= n < text.asked and text.sentences[n] == sentence)


def gap_to(text: Text, value: Value, token: int) -> list[str]:
    return text.words[min(token + 1, value.last) : max(token, value.first)]


def is_kin(text: Text, value: Value, token: int) -> bool:
    """Whether a word that is left over is of those from which such a value is made."""
    word, gap = text.words[token], gap_to(text, value, token)
    own, parts = text.words[value.first : value.last], lexicon.meanings("day_part")
    if value.kind == TIME:  # as in "9:30 on Friday night"
        is_early = parts.keys().isdisjoint(own) and all(time.hour < 12 for time in value.readings)
        return is_early and parts.get(word) in LATE and token < text.sentence_end(value.first)
    if value.kind == DATE:  # as in "the 15th in April" and "2 working days from today"
        has_year = bool(re.search(r"\d{4}", " ".join(own)))
        is_counted = token < value.first and not BINDING.isdisjoint(gap)
        return text.stems[token] in CALENDAR and len(gap) <= FEW and (is_counted or not has_year)
    if token < value.last or word in lexicon.words("ordinal"):
        return False
    if len(gap) == FEW:  # as in "5 bucks and a dime"
        return gap[0] in JOINTS and gap[1] in lexicon.words("article") and is_last(text, token)
    is_beside = len(gap) == 1 and gap[0] in lexicon.words("apposition", "article", "in")
    return is_beside and word in lexicon.words("unit", "scale")  # as in "70 in Fahrenheit"


def stray_words(account: Account, value: Value) -> Iterator[int]:
    text, left = account.text, account.content_left
    yield from (n for n in touching(text, value) if not is_understood(account, value, n))
    if value.kind == QUANTITY and lexicon.ending(text.words, value.first, "and_speaker"):
        yield value.first - 2
    if value.kind == DATE and (value.is_loose or text.words[value.last - 1] in WEEKDAYS):
        free = places(~(account.explained | account.context.in_dates), text)
        names = (n for n in free if text.words[n] in MONTHS)
        yield from (n for n in names if text.written(n).istitle() and not text.opens_sentence(n))
    yield from (n for n in left if is_kin(text, value, n))
    # In a story, the words left over are scenery. A few beside a value may be a part of it.
    is_open = value.kind != QUANTITY or not is_closed(text, value)
    for token in left if len(left) <= FEW and is_open else ():
        gap = gap_to(text, value, token)
        is_bound = 0 < len(gap) <= FEW and BINDING.issuperset(gap)
        if is_bound and not is_understood(account, value, token):
            yield token


def doubted_value(account: Account) -> Plan | None:
    for tool, values in account.choices:
        for name, given in values.items():
            if given.words.startswith(("[", "(", "{")):  # Only its brackets touch what is inside.
                continue
            repeats = taken_by(c.values[name] for c in account.choices if c.tool is tool)
            for value in account.context.values:
                is_given = not value.tokens & ~given.tokens and given.kind in (value.kind, *NESTED)
                if not is_given and (value.kind != TIME or value.tokens & ~given.leans_on):
                    continue
                others = stray_values(account, value, repeats & ~given.tokens)
                others = chain(others, corrections(account, value))
                words = ((n, n + 1) for n in stray_words(account, value))
                for first, last in chain((other[1:3] for other in others), words):
                    stray = brief(account.text.between(first, last))
                    why = f"{brief(given.words)} may be changed by {stray} beside it"
                    return lacking(tool, name, why)
    return None
