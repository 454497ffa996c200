"""Whether a value stands where one for its argument does: "send $5 via Zelle" names no payee."""

from __future__ import annotations

from typing import NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.context import Context
from tool_lab.assembler.grammar.phrases import DATE, QUANTITY, TIME
from tool_lab.assembler.intent import commands, mentions
from tool_lab.assembler.profiles import Profile
from tool_lab.assembler.slots import Slot, is_code
from tool_lab.assembler.types import FLAG, Candidate, offered
from tool_lab.assembler.values.moments import NO_TIME
from tool_lab.assembler.values.numbers import ONLY_A_BOUND
from tool_lab.assembler.weights import points
from tool_lab.assembler.words import (
    ASKING,
    DETERMINERS,
    PAST,
    PLURAL,
    bits,
    is_content,
    is_counted,
    is_known_verb,
    stem,
    stems_of_class,
)

JOINTS = lexicon.words("role", "preposition", "means")
TO, FROM, BELONGING = lexicon.words("to"), lexicon.words("former"), lexicon.words("belonging")
PLACING, RELATIVE = lexicon.words("in", "at"), lexicon.words("relative")
LESSENING, ALTERING = stems_of_class("lessening"), stems_of_class("altering")
IS, IN_LABEL = lexicon.words("is"), DETERMINERS | lexicon.words("of")
NAMES = ("name", "quoted", "email", "phrase")
NO_IDS = {"unit_not_asked_for", "money_not_asked_for", "percent_for_other", "inside_code"}
UNPLACED = "is not said to be the one who gets it"


class Placement(NamedTuple):
    context: Context
    profile: Profile
    barred: int  # tokens
    slot: Slot

    def word_before(self, one: Candidate) -> int:
        """Past its quotation mark and its article."""
        text, n = self.context.text, one.start - 1
        n -= one.kind == "quoted"
        return n - (text.word(n) in DETERMINERS or text.word(n) == "-")

    def is_set_aside(self, one: Candidate) -> bool:
        """As an option is in "aren't done", "non-urgent", "hide the old ones" and "above low"."""
        text, n = self.context.text, self.word_before(one)
        is_against = lexicon.ending(text.words, n + 1, "against_option")
        return bool(is_against) and text.stems[n] not in self.slot.cues  # It may be what to avoid.

    def is_misplaced(self, one: Candidate) -> bool:
        """Whom a tool pays, and what it destroys, may follow only a word that announces it."""
        if not (self.profile.is_guarded or self.slot.foreign_cues):
            return False
        text, slot, n = self.context.text, self.slot, self.word_before(one)
        before = text.word(n)
        if one.words[:1] in slot.foreign_cues:  # "#news" is no user.
            return True
        is_payee = "send" in self.profile.acts and slot.sort != "free" and bool(TO & {*slot.cues})
        if is_payee and one.kind in NAMES and text.words[one.end - 1].endswith("'s"):
            return True
        if before in slot.cues or (before in TO and stem(text.word(n - 1)) in slot.name_stems):
            return False
        if self.profile.destroys and slot.is_required and self.profile.required == 1:
            is_owner = one.kind not in (QUANTITY, "figure") and before in BELONGING
            return before in JOINTS and not is_owner and one.kind not in (DATE, TIME, "option")
        is_placed = before in BELONGING or stem(before) in self.profile.verbs
        is_placed |= before not in JOINTS and (one.series >= 0 or not one.is_unannounced)
        is_foreign = before in slot.foreign_cues or (before in FROM and "send" in self.profile.acts)
        return one.kind in NAMES and (is_foreign or (is_payee and not is_placed))

    def is_count(self, one: Candidate) -> bool:
        """As in "2 orders" and "one order", but not in "the 1234 order"."""
        text, own, noun = self.context.text, self.profile, stem(self.context.text.word(one.end))
        is_known = text.word(one.end) in ASKING or is_known_verb(text, one.end)
        is_plural = is_counted(text, one.end) and not is_known and noun not in own.weights
        return is_plural or (noun in own.things and text.word(one.start - 1) not in DETERMINERS)

    def is_no_plain_number(self, one: Candidate) -> bool:
        """As in "the $5 order", "order A5" and "order 5k". A look-up may take "the 5th floor"."""
        text = self.context.text
        has_letters = any(map(str.isalpha, one.words)) and any(map(str.isdigit, one.words))
        has_letters |= text.is_glued(one.end) and text.words[one.end].isalpha()
        has_letters |= not lexicon.words("currency").isdisjoint(one.words)
        is_rank = "ordinal" in one.evidence and not self.profile.is_guarded
        return (has_letters and not is_rank) or not NO_IDS.isdisjoint(one.evidence)

    def is_spare(self, one: Candidate) -> bool:
        """Any word fits an optional text. So a memo would account for a second payee, and an owner
        for the last word of "deals in Germany"."""
        if one.kind not in ("name", "phrase"):
            return False
        is_place = "after_in_for_no_place" in one.evidence and self.slot.sort == "name"
        is_unlikely = self.profile.is_guarded or bool(PAST.fullmatch(one.words))
        return is_place or (one.is_unannounced and is_unlikely)

    def only_describes(self, start: int) -> bool:
        """As "slow" and "is slow" do in "the one that is slow"."""
        text = self.context.text
        return any(text.word(n - 1) in RELATIVE and text.word(n) in IS for n in (start - 1, start))

    def is_no_count(self, one: Candidate) -> bool:
        """As "under $20", "in 6 months" and "order 7" would be for the limit to some results."""
        text, slot = self.context.text, self.slot
        if one.kind != QUANTITY or not self.profile.is_look_up:
            return False
        if "times_a_year" in one.evidence:  # Nor is "monthly" a sum of 12.
            return not (slot.is_count or stems_of_class("money").isdisjoint(slot.cues))
        before, unit = text.word(one.start - 1), text.stems[one.end - 1]
        is_foreign = "unit_not_asked_for" in one.evidence and unit not in slot.cues
        is_id = stem(before) in self.profile.things and not PLURAL.fullmatch(before)
        is_other = is_foreign or is_id or before == "#" or "money_not_asked_for" in one.evidence
        return slot.is_limit and is_other

    def is_others_id(self, one: Candidate) -> bool:
        """As in "the class in room 114", and as the name is in "my Forno Rosso order"."""
        text, own, noun = self.context.text, self.profile, one.start - 1
        if one.kind == "name":
            is_titled = one.words.istitle() and one.words.replace(" ", "").isalpha()
            return is_titled and own.changes and stem(text.word(one.end)) in own.things
        is_placed = one.kind in (QUANTITY, "figure") and text.word(noun - 1) in PLACING
        return is_placed and is_content(text.word(noun)) and text.stems[noun] not in own.weights

    def other_label(self, one: Candidate) -> str:
        """As in "my score is 740" and "her phone number is 555", where the tool has neither."""
        text, verb = self.context.text, one.start - 1
        if text.word(verb) not in IS:
            return ""
        first = verb
        while is_content(text.word(first - 1)) or text.word(first - 1) in IN_LABEL:
            first -= 1
        label = [n for n in range(first, verb) if is_content(text.words[n])]
        telling = label[:-1] if label[1:] and is_code(text.words[label[-1]]) else label
        if not label or any(text.stems[n] in self.profile.weights for n in telling):
            return ""
        is_other = text.words[first] in DETERMINERS and (one.is_unannounced or telling != label)
        return f"is given as {text.between(first, verb)!r}" if is_other else ""

    def other_difference(self, one: Candidate) -> str:
        """Why a number is not what a signed argument takes: "adjust it to 40", "remove 5"."""
        text = self.context.text
        if not (self.slot.is_difference and self.profile.changes and one.kind == QUANTITY):
            return ""
        if text.word(one.start - 1) in TO:
            return "is a new value, and the argument takes a difference"
        lessens = mentions(text, LESSENING - {*self.profile.name}) & bits(0, one.start)
        return "may be meant with a minus sign" if lessens and "-" not in one.words else ""

    def is_new_value(self, one: Candidate) -> bool:
        """As the 12 is in "change it from 15 to 12", which is no range."""
        text, old = self.context.text, one._replace(tokens=one.needs)
        is_second = old.end < one.start and text.word(old.start - 1) in FROM and not self.slot.sides
        return (
            is_second
            and self.profile.changes
            and bool(mentions(text, ALTERING) & bits(0, old.start))
        )

    def other_role(self, one: Candidate) -> str:
        """Why a value that fits its argument says something else, as in "start the server in eu-2",
        "set the volume for 2 hours" and "list yesterday's sales"."""
        text, slot, profile = self.context.text, self.slot, self.profile
        if one.fault or not (slot.is_identifier or one.kind in (QUANTITY, DATE)):
            return ""
        before = text.word(self.word_before(one))
        if before in slot.cues:
            return ""
        is_own_id = slot.is_identifier and not profile.things.isdisjoint(slot.name_stems)
        is_time = slot.is_identifier and before in lexicon.words("at") and one.words[0].isdigit()
        if is_time or (profile.changes and is_own_id and before in lexicon.words("in")):
            return f"stands after {before!r}"
        if "update" in profile.acts and before in lexicon.words("lasting") and one.kind == QUANTITY:
            is_foreign = text.stems[one.end - 1] not in profile.weights
            if (is_foreign and "unit_not_asked_for" in one.evidence) or self.is_count(one):
                return f"stands after {before!r}"
        is_end = one.kind == DATE and len(slot.sides) == 1 and "same_bound" not in one.evidence
        if is_end and profile.is_look_up and one.is_unannounced and not slot.is_required:
            return "is one day, and the argument is only one end of a period"
        return ""

    def placed(self, one: Candidate) -> Candidate | None:
        """The candidate as the words around it leave it, or None if they bar it."""
        text, slot, profile = self.context.text, self.slot, self.profile
        before = text.word((start := one.start) - 1)
        is_barred = bool(self.barred >> start & 1) and one.kind != FLAG  # A flag may be denied.
        is_barred |= one.kind == "option" and self.is_set_aside(one)
        is_option = "option_named" in one.evidence and "option_words_missing" not in one.evidence
        if is_option and is_barred:
            # Left out, the argument would let in what is ruled out.
            denied = offered(one.value, points(ruled_out=True), "enums", one.words)
            return denied._replace(fault="is ruled out, which the argument cannot say")
        if self.is_misplaced(one):
            joint = text.word(self.word_before(one))
            one = one._replace(fault=f"stands after {joint!r}" if joint in JOINTS else UNPLACED)
        is_id = slot.is_identifier and one.kind in (QUANTITY, "figure", "amount")
        if is_id and (self.is_count(one) or self.is_no_plain_number(one)):
            one = one._replace(fault="is a count, an amount or a part of a code, and names nothing")
        if slot.is_identifier and self.is_others_id(one):
            one = one._replace(fault="names some other thing, and is no id of this one")
        label = self.other_label(one) if one.kind in (QUANTITY, "figure", "code") else ""
        if fault := label or self.other_role(one) or self.other_difference(one):
            one = one._replace(fault=fault)
        is_verb = is_option and commands(text) >> start & 1 and not slot.is_required
        if is_verb and (text.stems[start] in profile.name or profile.is_look_up):
            return None  # The "merge" of "squash and merge" is no method, nor "run it" a status.
        is_old = before in FROM and text.word(one.end) in TO and before not in slot.cues
        if is_old and "update" in profile.acts:
            return None  # as in "from high to low"
        if one.needs and self.is_new_value(one):
            one = one._replace(needs=0, leans_on=one.leans_on | one.needs)
        if profile.changes and one.kind in ("phrase", "tail") and self.only_describes(start):
            return None
        if not slot.is_required and (self.is_spare(one) or self.is_no_count(one)):
            return None
        # A search loses nothing by 3 for "at least 3 rooms", or by the 400 of "300 to 400".
        is_bound = (one.fault, one.kind) == (ONLY_A_BOUND, QUANTITY)
        is_bound &= "other_bound" not in one.evidence
        is_start = one.fault == NO_TIME and slot.sides == {1}  # nor by starting at midnight
        if profile.is_look_up and (is_bound or is_start):
            one = one._replace(fault="")
        if profile.is_look_up and "same_bound" in one.evidence:
            one = one._replace(needs=0)
        return None if is_barred else one
