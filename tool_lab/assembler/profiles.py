"""The words that a tool is known by, and what its verb and its marks say that it does."""

from __future__ import annotations

import re
from itertools import filterfalse

from tool_lab.assembler import lexicon
from tool_lab.assembler.verbs import (
    ACTS,
    CHANGING,
    HARMFUL,
    LEADING,
    LOOK_UPS,
    PARTICLES,
    UNDOING,
    acted_on,
    before_preposition,
    known_verbs,
    opens_with_verb,
    parted,
)
from tool_lab.assembler.weights import WEIGHTS
from tool_lab.assembler.words import (
    content_stems,
    stem,
    stems_of_class,
    words_in,
)
from tool_lab.core.tools import hint
from tool_lab.core.types import Tool
from tool_lab.formats.values import at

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
        first = [word for word in name if stem(word) not in nouns][:1]
        self.verbs = {*(known or map(stem, confirmed or first)), *map(stem, told_verbs)}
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
        told = before_preposition(said[:OBJECT_ENDS])
        # Any of these shows that the tool is meant, as a common verb does not.
        self.marks = {*self.verbs, *content_stems(" ".join(told))} - CHANGING - LOOK_UPS
        self.marks |= self.things

        act, is_marked = ACTS.get("".join(known[:1])), hint(tool, "destructive", default=False)
        # A look-up only finds or works out something. Any other verb is taken to change something.
        self.is_look_up = hint(tool, "readonly", default=is_look_up)
        had_act = not is_look_up and ACTS.get("".join(possible[:1])) in HARMFUL  # `ship_order`
        self.changes = not self.is_look_up and (had_act or opens_with_verb(own, said[:1] + rest))
        self.destroys = is_marked or act in UNDOING
        # Whether it is marked as writing, or destroys, pays or sends.
        pays = self.changes and not lexicon.words("paying").isdisjoint(name)
        harms = act in HARMFUL or had_act or pays
        self.is_guarded = is_marked or not hint(tool, "readonly", default=not harms)
        # The word that is surely its verb, for a request that must have it.
        sure = confirmed or [word for word in own[:1] if stem(word) in CHANGING]
        sure += said + own if self.is_guarded else ()
        self.verb = next((word for word in sure if stem(word) in self.verbs), "")
