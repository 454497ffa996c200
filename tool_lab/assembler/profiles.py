"""The words that a tool is known by, and what its verb and its marks say that it does."""

from __future__ import annotations

import re
from itertools import filterfalse, takewhile

from tool_lab.assembler import lexicon
from tool_lab.assembler.weights import WEIGHTS
from tool_lab.assembler.words import (
    DETERMINERS,
    PLURAL,
    content_stems,
    is_content,
    stem,
    stems_of_class,
    words_in,
)
from tool_lab.core.tools import hint
from tool_lab.core.types import Tool
from tool_lab.formats.values import at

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
LONGEST_TITLE, OBJECT_ENDS = 3, 4  # words
OPPOSITES = [set(pair.split()) for pair in lexicon.words("opposite")]
ADVERB = re.compile(rf"\w{{4,}}{lexicon.pattern('adverb_ending')}")
CAMEL = re.compile(r"\b[A-Za-z]*[a-z][A-Z][A-Za-z]*")  # A request has "GitHub" as one word.
TAG, SENTENCE_GAP = re.compile(r"^\[[^]]*\]\s*"), re.compile(r"(?<=[.;])\s+")
DENIAL = re.compile(rf"\b{lexicon.pattern('unable')}\b", re.I)
EXAMPLES = re.compile(rf"\b{lexicon.pattern('example')}\W[^.)]*", re.I)


def affirmed(description: str) -> str:
    """Without a tag at its start, and the later sentences that say what the tool does not do.

    >>> affirmed("[Shop] Refund an order. Partial refunds are not possible. It is final.")
    'Refund an order. It is final.'
    """
    first, *rest = SENTENCE_GAP.split(TAG.sub("", description))
    return " ".join([first, *filterfalse(DENIAL.search, rest)])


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


def acted_on(name: tuple[str, ...], said: tuple[str, ...]) -> set[str]:
    """The stems of a name's nouns. `refund_order` orders nothing, though `place_order` does."""
    told, nouns = stem("".join(said[:1])), nouns_in(said)
    is_named = told in map(stem, name)
    is_told = is_named and (told in CHANGING or not BEFORE_OBJECT.isdisjoint(said[1:2]))
    is_led = not (is_told or (LEADING - nouns).isdisjoint(name[:1]))
    verb = stem(name[0]) if is_led else told
    if verb in LIGHT or not (is_named or verb in CHANGING):
        return set()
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
    told = [stem(word) for word in said[:1]]
    verbs = (word for word in name if word in lexicon.words("act") and word not in nouns_in(said))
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

    >>> parted(words_in("Stop, halt or shut down a server"))
    (('stop', 'halt', 'shut'), ('a', 'server'))
    """
    joint = next((n for n in (1, 2) if JOINTS.intersection(said[n : n + 1])), -1)
    is_series = all(is_content(w) and not PLURAL.fullmatch(w) for w in said[1 : max(1, joint)])
    size = joint + 2 if is_series else 1
    verbs = tuple(word for word in said[:size] if word not in JOINTS)
    return verbs, said[size + (not PARTICLES.isdisjoint(said[size : size + 1])) :]


def direction(name: tuple[str, ...]) -> tuple[str, str]:
    """The stems of the source and the target, as in `csv_to_json` and `move_from_trash`."""
    for before, joint, after in zip(("", *name), name, name[1:]):
        if joint in lexicon.words("to"):
            return stem(before), stem(after)
        if joint in lexicon.words("former"):
            return stem(after), ""
    return "", ""


class Profile:
    def __init__(self, tool: Tool) -> None:
        description = affirmed(tool.description[:400])
        opening, listed = description[:100], at(tool.parameters, "properties")
        self.schemas = schemas = listed if isinstance(listed, dict) else {}
        details = " ".join(
            f"{key} {str(at(part, 'description'))[:200]} {str(at(part, 'enum') or '')[:400]}"
            for key, part in schemas.items()
        )
        self.name = content_stems(tool.name)
        is_foreign = lexicon.language_of(tool.name) is not lexicon.language_of(opening)
        # What stands for the name in the language of the description.
        self.title = content_stems(opening.partition(".")[0])[:LONGEST_TITLE] if is_foreign else ()
        self.weights = {  # a stem -> how central it is to the tool
            **dict.fromkeys(content_stems(details), WEIGHTS["word_of_arguments"]),
            **dict.fromkeys(content_stems(description), WEIGHTS["word_of_description"]),
            **dict.fromkeys(self.name + self.title, WEIGHTS["word_of_name"]),
        }
        # The words that are no values, as its options and examples may be.
        general = EXAMPLES.sub("", description[:300])
        self.vocabulary = {*self.name, *content_stems(" ".join([*schemas, general]))}
        self.vocabulary.update(stem(word.lower()) for word in CAMEL.findall(general))
        self.told = f"{tool.name} {opening} {' '.join(schemas)}"
        self.arguments = set(content_stems(" ".join(schemas)))
        required = at(tool.parameters, "required")
        required = required if isinstance(required, list) else []
        self.required = len(required)
        self.optional = set(content_stems(" ".join(key for key in schemas if key not in required)))
        # Whether an argument may itself say "off".
        self.has_switch = any(at(s, "type") == "boolean" or at(s, "enum") for s in schemas.values())

        group, _, last = tool.name.rpartition(".")  # `order.track` orders nothing.
        own = words_in(last)
        name = own + words_in(" ".join(reversed(group.split("."))))
        said = words_in(opening)
        said = said[lexicon.starting(said, 0, "preamble") :]
        said = said[bool(ADVERB.fullmatch("".join(said[:1]))) :]  # "Permanently removes a disk"
        possible, nouns = known_verbs(name, said), acted_on(name, said)
        known = [s for s in possible if s not in nouns]
        is_look_up = not LOOK_UPS.isdisjoint(known[:1])
        self.acts = {ACTS[s] for s in known if s in ACTS}
        told_verbs, rest = parted(said)
        confirmed = [word for word in own if stem(word) in map(stem, said[:1])]  # not the "git"
        self.verbs = {*(known or map(stem, confirmed or name[:1])), *map(stem, told_verbs)}
        self.verbs.update(s for s in ACTS if ACTS[s] in self.acts)
        ends = LEADING.intersection(own[:1] + own[-1:])
        self.verbs |= {stem(word) for word in ends if not is_look_up} - nouns
        stated = {*known, *map(stem, told_verbs)}
        if lexicon.words("cash").isdisjoint(name) and name[1:]:  # To pay a bill is not to send one.
            self.verbs -= stems_of_class("sending") - stated
        self.verbs -= stems_of_class("emptying") - stated
        self.things = {*self.name, *self.title} - self.verbs  # as "timer" is for `start_timer`
        self.particles = PARTICLES.intersection(said[: len(said) - len(rest)])
        self.words, self.own = own, self.verbs | self.things
        self.opposites = [pair for pair in OPPOSITES if pair.intersection(own[:2] + own[-1:])]
        self.source, self.target = direction(own[stem("".join(own[:1])) in self.verbs :])
        told = takewhile(lambda word: word not in lexicon.words("preposition"), said[:OBJECT_ENDS])
        # Any of these shows that the tool is meant, as a common verb does not.
        self.marks = {*self.verbs, *content_stems(" ".join(told))} - CHANGING - LOOK_UPS
        self.marks |= self.things

        act, is_marked = ACTS.get("".join(known[:1])), hint(tool, "destructive", default=False)
        # A look-up only finds or works out something. Any other verb is taken to change something.
        self.is_look_up = hint(tool, "readonly", default=is_look_up)
        self.changes = not self.is_look_up and opens_with_verb(own, said[:1] + rest)
        self.destroys = is_marked or act in UNDOING
        # Whether it is marked as writing, or destroys, pays or sends.
        pays = self.changes and not lexicon.words("paying").isdisjoint(name)
        had_act = not is_look_up and ACTS.get("".join(possible[:1])) in HARMFUL  # `ship_order`
        harms = act in HARMFUL or had_act or pays
        self.is_guarded = is_marked or not hint(tool, "readonly", default=not harms)
        # The word that is surely its verb, for a request that must have it.
        sure = confirmed or [word for word in own[:1] if stem(word) in CHANGING]
        sure += said if self.is_guarded else ()
        self.verb = next((word for word in sure if stem(word) in self.verbs), "")
