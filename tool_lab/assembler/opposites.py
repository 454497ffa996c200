"""Clauses that have a tool's words, and ask for the opposite of what it does."""

from __future__ import annotations

from functools import lru_cache

from tool_lab.assembler import lexicon
from tool_lab.assembler.profiles import Profile
from tool_lab.assembler.verbs import ACTS
from tool_lab.assembler.words import (
    DETERMINERS,
    PAST,
    Text,
    governed,
    is_content,
    stem,
    stems_of_class,
)

BEFORE_NO_COMMAND = DETERMINERS | lexicon.words("question")  # "the sets", "who set"
ENDS = {"", *".!?;\n", *lexicon.words("and", "courtesy")}
OFF = lexicon.words("off")
PERCENT = {word for word, unit in lexicon.entries("unit") if unit == "%"}


@lru_cache(maxsize=2**12)
def reversals(word: str) -> set[str]:
    prefixes = lexicon.words("reversal")
    return {stem(one) for prefix in prefixes for one in (word.removeprefix(prefix), prefix + word)}


def reverses(text: Text, token: int, profile: Profile) -> bool:
    """As "unlock" does `lock`, and "read" does `mark_unread`."""
    word, said = text.words[token], text.stems[token]
    if profile.own.isdisjoint(reversals(word)) or said in profile.weights or said in profile.own:
        return False
    is_command = is_content(word) and not PAST.fullmatch(word)  # "All" is no reverse of "deal".
    return is_command and text.word(token - 1) not in BEFORE_NO_COMMAND


def points_away(text: Text, clause: range, profile: Profile) -> bool:
    """As "zoom out" does for `zoom_in`. The first such word after each verb decides."""
    for pair in profile.opposites:
        said = [n for n in clause if text.words[n] in pair]
        verbs = [n for n in clause if text.stems[n] in profile.verbs and said and n < said[-1]]
        firsts = [min(n for n in said if n > verb) for verb in verbs] or said[:1]
        lasts = [n for n in said if text.word(n + 1) in ENDS]  # "this lamp on and that one off"
        if any(text.words[n] not in profile.words for n in firsts + lasts):
            return True
    return False


def runs_backwards(text: Text, clause: range, profile: Profile) -> bool:
    """As "to CSV" and "from JSON" do for `csv_to_json`."""
    if not (profile.source or profile.target):
        return False
    sources = {text.stems[n] for n in governed(text, clause, "former")}
    targets = {text.stems[n] for n in governed(text, clause, "into")}
    is_turned = profile.source in targets or profile.target in sources
    return is_turned and profile.target not in targets and profile.source not in sources


def switches_off(text: Text, clause: range, profile: Profile) -> bool:
    """As "turn the timer off" does, for a tool that has no way to say it."""
    has_off = profile.has_switch or not OFF.isdisjoint(profile.words)
    if has_off or profile.destroys or profile.is_look_up:
        return False
    last = max((n for n in clause if is_content(text.words[n])), default=0)
    offs = (n for n in clause if text.words[n] in OFF)
    offs = (n for n in offs if ACTS.get(text.stems[n - 1]) != "start")  # "kick off"
    offs = (n for n in offs if text.word(n - 1) not in PERCENT)
    return any(n > last or text.word(n - 1) in lexicon.words("switching") for n in offs)


def is_amount(word: str) -> bool:
    return word[:1].isdigit() or word in lexicon.words("currency", "small", "tens")


def asks_for_a_difference(text: Text, clause: range, profile: Profile) -> bool:
    """As "lower it by 2" does of a tool that sets it."""
    if profile.acts not in ({"update"}, {"start"}):
        is_moved = any(lexicon.starting(text.words, n, "up_or_down_by") for n in clause)
        return is_moved and profile.changes and not (profile.has_switch or profile.opposites)
    if any(text.words[n] in lexicon.words("adding") and text.word(n + 1).isdigit() for n in clause):
        return stems_of_class("adding").isdisjoint(profile.weights)
    is_relative = any(
        lexicon.starting(text.words, n, "change")
        or (text.words[n] in lexicon.words("before_step") and is_amount(text.word(n + 1)))
        for n in clause
    )
    knows_it = not stems_of_class("changing").isdisjoint(profile.weights.keys() - profile.verbs)
    knows_it = knows_it or not stems_of_class("change").isdisjoint(profile.name)
    has_target = any(text.words[n] in lexicon.words("to") for n in clause)
    return is_relative and not knows_it and not has_target


def differs(text: Text, clause: range, profile: Profile) -> bool:
    checks = points_away, runs_backwards, switches_off, asks_for_a_difference
    is_reversed = any(reverses(text, n, profile) for n in clause)
    return is_reversed or any(check(text, clause, profile) for check in checks)
