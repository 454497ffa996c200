"""A number or a date gives no value if a word that touches it is not understood."""

from __future__ import annotations

import re

from cli import brief
from tool_lab.assembler import lexicon
from tool_lab.assembler.accounting import PLAIN, PUNCTUATION, Account
from tool_lab.assembler.context import tokens_of
from tool_lab.assembler.grammar.phrases import DATE, QUANTITY, TIME, Value
from tool_lab.assembler.grammar.units import CURRENCIES
from tool_lab.assembler.types import Plan, lacking
from tool_lab.assembler.words import ACTS, ASKING, STOP, Text, is_content, stems_of_class

HARMLESS = (
    PLAIN
    | PUNCTUATION
    | lexicon.words("link", "no_unit")
    | {word for words in lexicon.words("cue") for word in words.split() if word not in STOP}
)
INFLECTED = re.compile("|".join(language.INFLECTED for language in lexicon.LANGUAGES))
# The grammar knows these, so one that it has left over after a number was not read with it.
OF_AMOUNTS = lexicon.words("comparative", "squared", "cubed")
MULTIPLES = stems_of_class("denominator") | stems_of_class("implied_count")  # "halved", "pairs"
BINDING = lexicon.words("of", "to", "the", "relation")  # as in "the root of 9"
LATE = ("pm", "afternoon", "evening", "night")
COMPOUND = ("list", "object")
FEW = 2  # words
LONGEST_JOINT = 2  # small words between two values that may be one


def unit_of(value: Value) -> str:
    """What a quantity's unit measures."""
    unit = value.readings[0].unit if value.kind == QUANTITY else None
    return str(unit.measures) if unit else ""


def may_be_one(text: Text, left: Value, right: Value) -> bool:
    """Whether two values may be a single one that was not read, as "3 over 8" is."""
    gap = text.words[left.last : right.first]
    if left.last > right.first or len(gap) > LONGEST_JOINT:
        return False
    if unit_of(left) == unit_of(right) != "":  # as in "1 hr. 5 min" and "5 min short of an hour"
        return not gap or not is_content(gap[-1])
    if not all(word in STOP or (word == "," and left.kind == DATE) for word in gap):
        return False
    sorts = {value.kind if value.kind != QUANTITY else unit_of(value) for value in (left, right)}
    if left.kind == right.kind == QUANTITY:  # as in "the first 5" and "5 m for the second"
        forms = left.readings[0].form, right.readings[0].form
        if forms[0] == "ordinal" or (forms[1] == "ordinal" and unit_of(left)):
            return False
    return len(sorts - {""}) < 2


def names_other_money(text: Text, value: Value, token: int) -> bool:
    """As the letters do in "A$5" and "$5 CAD", but not in "US$5"."""
    letters, own = text.between(token, token + 1), unit_of(value)
    letters = lexicon.meanings("short_form").get(text.words[token], letters)  # "Canadian"
    is_code = text.is_glued(value.first) if token < value.first else len(letters) == len(own)
    return own in CURRENCIES and is_code and letters.isupper() and not own.startswith(letters)


def is_open_sum(text: Text, value: Value) -> bool:
    """Whether it is money that ends in so few digits that a scale may follow."""
    is_closed = text.word(value.last) == unit_of(value).lower()  # "$5 USD"
    is_short = text.words[value.last - 1][0].isdigit() and value.readings[0].amount < 1000
    return is_short and not is_closed


def is_understood(account: Account, value: Value, token: int) -> bool:
    """Of a word that touches a number or a date."""
    word, is_before = account.text.words[token], token < value.first
    if (account.taken | account.of_tools | account.polite) >> token & 1:
        return True
    is_of_amounts = word in OF_AMOUNTS or account.text.stems[token] in MULTIPLES
    if (is_of_amounts and not is_before) or names_other_money(account.text, value, token):
        return False
    is_dated = value.kind == DATE or (value.kind == TIME and is_before)
    if is_dated and lexicon.meanings("which").get(word):
        return False  # The grammar has not read the "last" of "last Christmas".
    if word in HARMLESS:
        return True
    if is_before and (value.side or value.partner):  # "At least" and the like have been read.
        return True
    if word in lexicon.words("before_value" if is_before else "after_value"):
        return True
    is_verb = word in ASKING or account.text.stems[token] in ACTS
    if is_verb or word.endswith(tuple(lexicon.words("participle_ending"))):
        return True
    if value.kind != QUANTITY:  # A date and its time go together, with or without a T.
        others = tokens_of(m for m in account.context.moments if m.kind != value.kind)
        return bool(others >> token & 1 or (len(word) == 1 and others >> token + 1 & 1))
    if is_before and word in lexicon.words("which"):
        return True
    names_more = not is_before and account.of_tools >> token + 1 & 1
    if names_more and word in lexicon.words("per"):  # The tool itself speaks of that rate.
        return True
    # A unit closes its number, but in "$5 mil" the unit came first.
    if not is_before and unit_of(value) and not is_open_sum(account.text, value):
        return is_content(word) or word in lexicon.words("relation", "during")
    # A verb, or the things that are counted, shows itself by its ending.
    is_inflected = bool(INFLECTED.search(word)) or word in lexicon.words("plural")
    # And "star" in "4 star hotel" by the tool's own word that follows.
    is_plain_word = is_content(word) and word not in lexicon.words("unit")
    return is_plain_word and bool(is_inflected or names_more)


def part_elsewhere(account: Account, value: Value) -> int | None:
    """A month that stands apart from its day, or the "night" of "9:30 on Friday night"."""
    text = account.text
    own, parts = text.words[value.first : value.last], lexicon.meanings("day_part")
    if value.kind == DATE and not any(word.isdigit() and len(word) == 4 for word in own):
        near = range(value.first - LONGEST_JOINT - 1, value.last + LONGEST_JOINT + 1)
        months = (n for n in account.content_left if text.words[n] in lexicon.words("month"))
        return next((n for n in months if n in near), None)
    is_early = value.kind == TIME and all(clock.hour < 12 for clock in value.readings)
    if is_early and parts.keys().isdisjoint(own):
        late = (n for n in account.content_left if parts.get(text.words[n]) in LATE)
        return next((n for n in late if text.sentences[n] == text.sentences[value.first]), None)
    return None


def stray_words(account: Account, value: Value) -> str:
    """The words beside a value that may make it another one."""
    text = account.text
    implied = (  # as "an hour" is
        other
        for other in account.context.quantities
        if other.readings[0].form == "implied_one" and other.readings[0].is_duration
        if unit_of(other) == unit_of(value) and not other.tokens & account.taken
    )
    for other in [*account.unused, *implied]:
        pair = sorted([value, other], key=lambda phrase: phrase.first)
        if not other.tokens & value.partner and may_be_one(text, *pair):
            return text.between(other.first, other.last)
    if (part := part_elsewhere(account, value)) is not None:
        return text.between(part, part + 1)
    for token in (value.first - 1, value.last):
        is_near = 0 <= token < text.asked and text.sentences[token] == text.sentences[value.first]
        if is_near and not is_understood(account, value, token):
            return text.between(token, token + 1)
    # In a story, the words left over are scenery. A few beside a value may be a part of it.
    left = [] if unit_of(value) else account.content_left
    counted = [n for n in left if value.kind == DATE and text.words[n] in lexicon.words("unit")]
    for token in left if len(left) <= FEW else counted:  # as in "2 working days from today"
        gap = text.words[min(token + 1, value.last) : max(token, value.first)]
        is_name = text.between(token, token + 1).istitle()
        is_bound = 0 < len(gap) <= LONGEST_JOINT and BINDING.issuperset(gap)
        if is_bound and not is_name and not is_understood(account, value, token):
            return text.between(token, token + 1)
    return ""


def doubted_value(account: Account) -> Plan | None:
    stated = [*account.context.quantities, *account.context.moments]
    for choice in account.choices:
        for name, given in choice.values.items():
            for value in (v for v in stated if v.tokens & given.tokens == v.tokens):
                if given.kind in (value.kind, *COMPOUND) and (words := stray_words(account, value)):
                    why = f"{brief(given.words)} may be changed by {brief(words)} beside it"
                    return lacking(choice.tool, name, why)
    return None
