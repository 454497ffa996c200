"""A number or a date gives no value if a word that touches it is not understood."""

from __future__ import annotations

import re

from cli import brief
from tool_lab.assembler import lexicon
from tool_lab.assembler.accounting import PLAIN, PUNCTUATION, Account
from tool_lab.assembler.context import tokens_of
from tool_lab.assembler.grammar.phrases import DATE, QUANTITY, Value
from tool_lab.assembler.types import Plan, lacking
from tool_lab.assembler.words import ACTS, ASKING, STOP, Text, is_content

HARMLESS = (
    PLAIN
    | PUNCTUATION
    | lexicon.words("link", "no_unit")
    | {word for words in lexicon.words("cue") for word in words.split() if word not in STOP}
)
INFLECTED = re.compile("|".join(language.INFLECTED for language in lexicon.LANGUAGES))
# The grammar knows these, so one that it has left over after a number was not read with it.
OF_AMOUNTS = lexicon.words("denominator", "comparative", "implied_count", "squared", "cubed")
BINDING = lexicon.words("of", "to", "the", "relation")  # as in "the root of 9"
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
    is_joined = STOP.issuperset(gap) or (gap == [","] and left.kind == DATE)
    if left.last > right.first or len(gap) > LONGEST_JOINT or not is_joined:
        return False
    sorts = {value.kind if value.kind != QUANTITY else unit_of(value) for value in (left, right)}
    if left.kind == right.kind == QUANTITY:  # as in "the first 5" and "5 m for the second"
        forms = left.readings[0].form, right.readings[0].form
        if forms[0] == "ordinal" or (forms[1] == "ordinal" and unit_of(left)):
            return False
    return len(sorts - {""}) < 2


def is_understood(account: Account, value: Value, token: int) -> bool:
    """Of a word that touches a number or a date."""
    word, is_before = account.text.words[token], token < value.first
    if (account.taken | account.of_tools | account.polite) >> token & 1:
        return True
    if not is_before and word in OF_AMOUNTS:
        return False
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
    if not is_before and unit_of(value):  # A unit closes its number.
        return is_content(word) or word in lexicon.words("relation", "during")
    # A verb, or the things that are counted, shows itself by its ending.
    is_inflected = bool(INFLECTED.search(word)) or word in lexicon.words("plural")
    # And "star" in "4 star hotel" by the tool's own word that follows.
    is_plain_word = is_content(word) and word not in lexicon.words("unit")
    return is_plain_word and bool(is_inflected or names_more)


def stray_words(account: Account, value: Value) -> str:
    """The words beside a value that may make it another one."""
    text = account.text
    for other in account.unused:
        pair = sorted([value, other], key=lambda phrase: phrase.first)
        if not other.tokens & value.partner and may_be_one(text, *pair):
            return text.between(other.first, other.last)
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
