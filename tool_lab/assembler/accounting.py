"""The words of a request that its calls do not account for.

Nothing here looks for a known danger. A word is accounted for if a tool or a value explains it, or
if it is one of the few that are known to change nothing. Any other might change everything.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import or_

from cli import brief
from tool_lab.assembler import lexicon
from tool_lab.assembler.context import Context
from tool_lab.assembler.grammar.phrases import DATE, QUANTITY, TIME, Value
from tool_lab.assembler.intent import (
    EXCLUDES,
    Scope,
    clause_spans,
    commands,
    has_question,
    head_of,
    mentions,
    polite_tokens,
)
from tool_lab.assembler.profiles import ACTS, LOOK_UPS, Profile
from tool_lab.assembler.types import FLAG, Candidate, Choice, Plan, taken_by
from tool_lab.assembler.values.spans import Span
from tool_lab.assembler.words import (
    ASKING,
    DETERMINERS,
    STOP,
    bits,
    content_stems,
    folded,
    is_content,
    places,
    stems_of_class,
)
from tool_lab.core.wording import listing
from tool_lab.formats.values import at

PLAIN = lexicon.words("plain")
PUNCTUATION = frozenset(""".,;:!?'"‘’“”«»()[]{}`\n—–-=$#""")
HANDLING = stems_of_class("handling") | stems_of_class("change")
SHOWING = stems_of_class("showing")
TURNS, PAUSES = ("proviso", "deferral", "later", "turn", "or", "exclusion"), ",.;?!(—\n"
SUBJECTS = lexicon.words("definite", "subject")
ASKS = (ASKING | lexicon.words("wanting", "lead", "afresh") | {"?"}) - SUBJECTS
REASONS = lexicon.words("reason", "asking_word")
LONGEST_REMARK = 4  # words
JOINTS = lexicon.words("or", "nor")


class Account:
    """What some calls explain of their request."""

    def __init__(self, context: Context, choices: Sequence[Choice]) -> None:
        self.context, self.text, self.choices = context, context.text, choices
        self.values = [value for choice in choices for value in choice.values.values()]
        self.taken = reduce(or_, (value.tokens | value.leans_on for value in self.values), 0)
        self.profiles = {tool.name: context.profiles[tool.name] for tool, _ in choices}
        self.things = {s for one in self.profiles.values() for s in one.things}
        stems = {s for one in self.profiles.values() for s in (*one.weights, *one.verbs)}
        for tool, values in choices:
            if any(value.kind in ("list", "object") for value in values.values()):
                stems.update(inner_stems(tool.parameters))
        named = {stem for _, values in choices for name in values for stem in content_stems(name)}
        self.written = {value.words for value in self.values}
        self.unused = [
            value
            for value in context.values
            if value.first < self.text.asked and not value.tokens & self.taken
            if is_stated(context, value) and self.text.stems[value.first] not in named
            if self.text.between(value.first, value.last) not in self.written
        ]
        self.of_tools = mentions(self.text, stems) & ~taken_by(self.unused)
        self.polite = polite = polite_tokens(self.text)
        self.explained = self.taken | self.of_tools | polite
        self.commands = list(commands(self.text, polite))

    @cached_property
    def content_left(self) -> list[int]:
        return [n for n in places(~self.explained, self.text) if is_content(self.text.words[n])]

    def is_turn(self, token: int) -> bool:
        timed = (v for v in self.context.values if v.kind != QUANTITY or v.readings[0].is_duration)
        is_known = self.text.words[token] in PAUSES or taken_by(timed) >> token & 1
        return bool(is_known or lexicon.starting(self.text.words, token, *TURNS))

    def swallowed(self, value: Candidate) -> int:
        """The small words and dates in a run of plain text, as "but" in "all but the first"."""
        if value.kind == "dictated":  # Where it turns, it may be the request again.
            turns = (n for n in places(value.tokens, self.text) if self.is_turn(n))
            return bits(next(turns, value.end), value.end)
        inner = places(value.tokens if value.kind == "phrase" else 0, self.text)
        dates = value.tokens & self.context.in_dates if value.kind in ("phrase", "name") else 0
        return dates | sum(1 << n for n in inner if self.text.words[n] in STOP)

    def sets_aside(self, scope: Scope) -> int:
        """The tokens of a denial that only names other values, or a flag: "and never b.txt"."""
        if scope.tokens & taken_by(value for value in self.values if value.kind != FLAG):
            return 0
        kinds = {value.kind for value in self.values} - {"phrase"}
        stated: list[Span | Value] = [*self.context.spans, *self.context.quantities]
        rivals = taken_by(
            other
            for other in stated
            if other.kind in kinds and scope.first <= other.first < other.last <= scope.last
            if self.text.between(other.first, other.last) not in self.written
        )
        has_flag = any(value.value is False for value in self.values) and scope.meaning == EXCLUDES
        if not (rivals or (has_flag and scope.tokens & self.of_tools)):
            return 0
        start = scope.opening - (self.text.word(scope.opening - 1) in lexicon.words("but"))
        joints = (n for n in places(scope.tokens, self.text) if self.text.words[n] in JOINTS)
        return bits(start, scope.first) | rivals | sum(1 << n for n in joints)

    def described(self, value: Candidate) -> int:
        """Plain words that say which thing is meant, and so are not its name: "the old table"."""
        if value.kind != "phrase" or not value.tokens:
            return 0
        is_definite = self.text.word(value.start - 1) in lexicon.words("definite")
        return value.tokens if is_definite or self.of_tools >> value.end & 1 else 0

    def unexplained(self) -> list[int]:
        """For a tool that does harm: the words left over in the whole request, since any sentence
        may put a condition on it or take it back."""
        text, known = self.text, self.explained
        for value in self.values:
            known &= ~(self.swallowed(value) | self.described(value))
        for scope in self.context.denials:
            known |= self.sets_aside(scope)
        left = (n for n in places(~known, text) if not self.is_link(n))
        return [n for n in left if text.words[n] not in PLAIN and text.words[n] not in PUNCTUATION]

    def is_link(self, token: int) -> bool:
        """As "is" is in "the id is 7", but not in "is 7 deleted?"."""
        following = (self.taken >> token + 1) & 0b11  # A quotation mark may come between.
        is_after_name = token and self.of_tools >> token - 1 & 1
        return bool(self.text.words[token] in lexicon.words("is") and following and is_after_name)

    def conditions(self) -> Iterator[str]:
        """Those that no value stands for, as in "unless it rains". "Check if" opens none."""
        text = self.text
        for n in places(~self.explained, text):
            if lexicon.starting(text.words, n, "proviso") and text.word(n - 1) not in ASKING:
                rest = range(n, text.sentence_end(n))
                end = next((k for k in rest if text.words[k] in ",.?!"), rest.stop)
                if not bits(n, end) & self.taken and any(n < k < end for k in self.content_left):
                    yield text.between(n, end)

    def times_left(self) -> Iterator[str]:
        """Those that say when or how long, as in "in 10 minutes", to calls that take no time."""
        text, kinds = self.text, {value.kind for value in self.values}
        if kinds & {DATE, TIME}:  # A time of day alone is today's or tomorrow's.
            days = (one for one in self.unused if one.kind == DATE and DATE not in kinds)
            said = (text.between(day.first, day.last) for day in days)
            yield from (words for words in said if folded(words) not in lexicon.words("near_day"))
            return
        for value in self.unused:
            if value.kind != QUANTITY or value.readings[0].is_duration:
                yield text.between(value.first, value.last)
        for n in places(~self.explained, text):
            if text.words[n] in lexicon.words("later"):
                yield text.written(n)
            elif size := lexicon.starting(text.words, n, "deferral"):
                noun = n + size + (text.word(n + size) in DETERMINERS)
                if noun in self.content_left:
                    yield text.between(n, noun + 1)

    def other_business(self, profile: Profile) -> list[int]:
        """For a tool that changes something. If the request never names its thing, the words left
        over may name another: "turn on the kitchen fan"."""
        text = self.text
        if not profile.things or mentions(text, profile.marks):
            owners = [n for n in self.content_left if self.is_owner(n)]
            return [] if profile.is_guarded else owners + self.last_remark()
        asking = {text.sentences[n] for n in places(self.taken | self.of_tools, text)}
        return [n for n in self.content_left if text.sentences[n] in asking]

    def other_verbs(self, profile: Profile) -> list[int]:
        """The commands, if none may stand for the tool's own: "fix the tests" runs none."""
        text, verbs = self.text, [n for n, _ in self.commands]
        if has_question(text) or not all(n in self.content_left for n in verbs):
            return []
        is_named = not profile.things or mentions(text, profile.marks)
        if profile.changes:
            fitting = HANDLING | (ACTS.keys() if profile.acts else set())
            is_fit = bool(mentions(text, profile.verbs))
        else:
            fitting = LOOK_UPS | (SHOWING if is_named else set())
            is_fit = bool(is_named) and not profile.is_look_up
        return [] if is_fit or any(text.stems[n] in fitting for n in verbs) else verbs

    def is_owner(self, token: int) -> bool:
        """As the car is in "the front door of my car", which is not the tool's door."""
        joint = token - 1 - (self.text.word(token - 1) in DETERMINERS)
        is_of = joint > 0 and self.text.words[joint] in lexicon.words("of")
        return is_of and self.text.stems[joint - 1] in self.things

    def last_remark(self) -> list[int]:
        """A few words by themselves at the end, which may take it all back: "only joking"."""
        text = self.text
        rest = range((self.taken | self.of_tools | self.context.in_dates).bit_length(), text.asked)
        pause = next((n for n in rest if text.words[n] in PUNCTUATION), text.asked)
        words = [n for n in range(pause, text.asked) if text.words[n].isalpha()]
        said = [text.words[n] for n in words]
        has_subject = said[1:] and said[0] in DETERMINERS and is_content(said[1])
        if len(said) > LONGEST_REMARK or has_subject or not REASONS.isdisjoint(said):
            return []
        return [n for n in words if text.words[n] not in PLAIN and not self.explained >> n & 1]

    def only_tells(self) -> bool:
        """Whether each clause opens with its subject, and none has a word that asks."""
        words = self.text.words
        heads = (head_of(self.text, span, self.polite) for span in clause_spans(self.text, 1))
        is_told = all(head is None or words[head] in SUBJECTS for head in heads)
        return is_told and ASKS.isdisjoint(words[: self.text.asked])

    def for_other_tools(self) -> list[int]:
        """The words left over that are in the name of a tool which is not called."""
        others = {s for one in self.context.profiles.values() for s in one.things} - self.things
        return [n for n in self.content_left if self.text.stems[n] in others]

    def ignores_a_command(self) -> bool:
        things = mentions(self.text, self.things)
        unanswered = (clause for _, clause in self.commands if not clause & (self.taken | things))
        return any(sum(clause >> n & 1 for n in self.content_left) > 1 for clause in unanswered)

    def named(self, tokens: Sequence[int]) -> str:
        return listing(dict.fromkeys(map(self.text.written, tokens)))

    def harm(self) -> Plan | None:
        if self.only_tells():
            return Plan([], "the request only tells of something, and asks for nothing")
        for name, profile in self.profiles.items():
            if profile.is_guarded and (left := self.unexplained()):
                return Plan([], f"{name} may do harm, and nothing accounts for {self.named(left)}")
            if not profile.is_look_up and (words := next(self.conditions(), "")):
                return Plan([], f"{name} would act at once, whatever holds of {brief(words)}")
            if profile.changes and (words := next(self.times_left(), "")):
                return Plan([], f"{name} would act at once, and takes no {brief(words)}")
            left = self.other_business(profile) if profile.changes else []
            if left := left or self.other_verbs(profile):
                return Plan([], f"{name} may not be meant: nothing accounts for {self.named(left)}")
        for value in (value for value in self.values if value.kind == "dictated"):
            if any(n >= value.end for n in self.content_left):
                return Plan([], f"the text may go on after {brief(value.words)}, so quote it")
        if left := self.for_other_tools():
            return Plan([], f"it may also need another tool, for {self.named(left)}")
        return None


def inner_stems(schema: object) -> Iterator[str]:
    """Of the arguments inside a list or an object."""
    properties = at(schema, "properties") or at(schema, "items", "properties")
    for name, part in properties.items() if isinstance(properties, dict) else ():
        yield from content_stems(f"{name} {str(at(part, 'description') or '')[:200]}")
        yield from inner_stems(part)


def is_stated(context: Context, value: Value) -> bool:
    """Whether a value is surely one by itself, as "a day" and the 9 of "9 May" are not."""
    text = context.text
    if value.kind != QUANTITY:
        return True
    before = text.word(value.first - 1)
    if text.words[value.last - 1] in lexicon.words("like_pronoun", "ordinal") and (
        before in lexicon.words("definite", "ordinal")
        or text.word(value.last) in lexicon.words("with")
    ):
        return False  # as in "the second one" and "a third with"
    is_in_word = (
        text.is_glued(value.first) and text.word(value.first - 1 - (before in "-^")).isalpha()
    )
    is_in_word &= all(other.last != value.first for other in context.quantities)  # not as in "1m80"
    is_part = is_in_word or value.tokens & context.in_dates
    return value.readings[0].form in ("plain", "ordinal") and not is_part
