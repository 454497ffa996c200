"""The verbs in a tool's `name`, and in what is `said` at the start of its description."""

from __future__ import annotations

from itertools import takewhile

from tool_lab.assembler import lexicon
from tool_lab.assembler.words import DETERMINERS, PLURAL, is_content, stem, stems_of_class

ACTS = {stem(word): act for word, act in lexicon.entries("act")}  # Verbs of one act are synonyms.
LOOK_UPS = stems_of_class("look_up")
SHOWING, GENERAL = stems_of_class("showing"), stems_of_class("general")
CHANGING = stems_of_class("operating").union(ACTS)
BEFORE_OBJECT = DETERMINERS | lexicon.words("some", "quantifier")
UNDOING = ("delete", "cancel")
HARMFUL = (*UNDOING, "buy", "send")
LIGHT = stems_of_class("light") | {v for v in ACTS if ACTS[v] in ("create", "start", "book")}
LEADING = lexicon.words("operating") | {w for w, act in lexicon.entries("act") if act == "update"}
PARTICLES, JOINTS = lexicon.words("verb_particle"), lexicon.words("or")


def has_other_verb(name: tuple[str, ...], said: tuple[str, ...]) -> bool:
    """Then a look-up's word is only a noun, as in `rename_list` and `tracker_delete_issue`."""
    told = stem("".join(said[:1]))
    if told in LOOK_UPS or ACTS.get(told) == "search":
        return False
    is_confirmed = told in map(stem, name) and opens_with_verb((), said) and told not in SHOWING
    is_changing = told in CHANGING and ACTS.get(told) != "create"  # "Make a list" changes nothing.
    return is_confirmed or is_changing or bool(lexicon.starting(name, 0, "operating"))


def nouns_in(said: tuple[str, ...]) -> set[str]:
    return {word for n, word in enumerate(said) if DETERMINERS.intersection(said[:n][-2:])}


def before_preposition(said: tuple[str, ...]) -> tuple[str, ...]:
    """The verb and its object: "place an order", of "place an order for a pizza"."""
    return tuple(takewhile(lambda word: word not in lexicon.words("preposition"), said))


def unconfirmed_deals(name: tuple[str, ...], said: tuple[str, ...]) -> set[str]:
    """A name cannot show that `pizza_order` orders and `ship_order` does not. Such a word is a noun
    unless it leads the name, or a light verb makes it the act, as in "Place an order"."""
    first, told = stem("".join(name[:1])), stem("".join(said[:1]))
    if first in LIGHT:
        return set()
    deals = {stem(word) for word in name if word in lexicon.words("deal")}
    if told in LIGHT:
        deals -= set(map(stem, before_preposition(said)))
    return deals if first in map(stem, nouns_in(said)) else deals - {first}


def acted_on(name: tuple[str, ...], said: tuple[str, ...]) -> set[str]:
    """The stems of a name's nouns. `refund_order` orders nothing, though `place_order` does."""
    told, nouns = stem("".join(said[:1])), nouns_in(said)
    is_named = told in map(stem, name)
    is_told = is_named and (told in CHANGING or not BEFORE_OBJECT.isdisjoint(said[1:2]))
    is_led = not (is_told or (LEADING - nouns).isdisjoint(name[:1]))
    verb = stem(name[0]) if is_led else told
    if verb in LIGHT or not (is_named or verb in CHANGING):
        return unconfirmed_deals(name, said)
    if (is_told or is_led) and lexicon.words("and", "or").isdisjoint(name):
        nouns.update(name)
    else:  # "Flight search" may open with no verb, and then the tool only looks up.
        nouns.update(word for word in said[1:3] if stem(word) not in LOOK_UPS)
    kept = (*UNDOING, ACTS.get(verb))
    return {s for s in map(stem, nouns) if s != verb and ACTS.get(s, s) not in kept}


def known_verbs(name: tuple[str, ...], said: tuple[str, ...]) -> list[str]:
    """The stems of those in a name and at the start of its description. The first one decides."""
    if lexicon.starting(name, 0, "no_look_up"):
        return []
    told, nouns = [stem(word) for word in said[:1]], nouns_in(said)
    verbs = (word for word in name if word in lexicon.words("act") and word not in nouns)
    has_verb = any(word == name[0] or ACTS[stem(word)] in HARMFUL for word in verbs)
    if LOOK_UPS.intersection(told) and not has_verb:
        return told  # The "payment" of `loan_payment` is no verb.
    look_ups = frozenset() if has_other_verb(name, said) else LOOK_UPS
    known = [s for s in [*map(stem, name), *told] if s in ACTS or s in look_ups]
    undoing = [s for s in known if ACTS.get(s) in UNDOING]  # Nor is the "order" of `cancel_order`.
    return known if LOOK_UPS.intersection(known[:1]) else undoing or known


def opens_with_verb(name: tuple[str, ...], said: tuple[str, ...]) -> bool:
    """A verb that is in no list shows itself by its object: "Prime a pump", "Grinds beans", or
    "Grind beans" for `grind_beans`. "Weight of a beam" only says what the tool returns."""
    endings = tuple(lexicon.words("noun_ending"))  # as in `stopping_distance`
    verbs = [stem(word) for word in name[:1] + said[:1] if not word.endswith(endings)]
    if CHANGING.intersection(verbs):
        return True
    if len(said) < 2:
        return False
    if said[1] in BEFORE_OBJECT:
        return said[0] not in lexicon.words("question")
    is_name = all(stem(own) == stem(told) for own, told in zip(name[:2], said)) and bool(verbs)
    is_name |= said[0] in name and bool(PLURAL.fullmatch(said[1]))  # "Push commits" for `git_push`
    is_bare = is_content(said[1]) and lexicon.words("of", "lasting").isdisjoint(said[2:3])
    return is_bare and (is_name or bool(PLURAL.fullmatch(said[0])))


def parted(said: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words with which a description opens, and what follows them and their particle.

    >>> parted(tuple("stop halt or shut down a server".split()))
    (('stop', 'halt', 'shut'), ('a', 'server'))
    """
    joint = next((n for n in (1, 2) if JOINTS.intersection(said[n : n + 1])), -1)
    is_series = all(is_content(w) and not PLURAL.fullmatch(w) for w in said[1 : max(1, joint)])
    size = joint + 2 if is_series else 1
    verbs = tuple(word for word in said[:size] if word not in JOINTS)
    return verbs, said[size + (not PARTICLES.isdisjoint(said[size : size + 1])) :]
