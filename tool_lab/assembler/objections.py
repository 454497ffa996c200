"""Why calls are refused, going by the words that they leave over."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cli import brief
from tool_lab.assembler import lexicon
from tool_lab.assembler.accounting import PAUSES, PLAIN, PUNCTUATION, Account
from tool_lab.assembler.grammar.phrases import DATE, TIME, days_ahead
from tool_lab.assembler.intent import clause_spans, head_of, heads, mentions
from tool_lab.assembler.naming import strangers, words_wanted
from tool_lab.assembler.profiles import Profile
from tool_lab.assembler.restrictions import restrictions
from tool_lab.assembler.slots import is_code
from tool_lab.assembler.types import LEFT_OUT, Plan, twins_key
from tool_lab.assembler.verbs import ACTS, CHANGING, GENERAL, LOOK_UPS, UNDOING
from tool_lab.assembler.words import (
    ASKING,
    DETERMINERS,
    PAST,
    bits,
    is_content,
    places,
)
from tool_lab.core.wording import listing

PARTICULAR = {v for v in CHANGING - GENERAL if ACTS.get(v) in (None, "send", *UNDOING)}
SUBJECTS = lexicon.words("definite", "subject")
ASKS = (ASKING | lexicon.words("wanting", "lead", "afresh") | {"?"}) - SUBJECTS
REASONS, OR = lexicon.words("reason", "asking_word"), lexicon.words("or")
PRONOUNS, NAMING, STANDING = map(lexicon.words, ("subject", "naming", "standing"))
LONGEST_REMARK = 4  # words


def conditions(account: Account, profile: Profile) -> Iterator[str]:
    """Those that no value stands for, as in "unless it rains". "Check if" opens none. A look-up
    may be made under any but "whenever", for no tool keeps watch."""
    text = account.text
    for n in places(~account.explained, text):
        is_standing = text.words[n] in STANDING
        is_proviso = not profile.is_look_up and lexicon.starting(text.words, n, "proviso")
        if (is_standing or is_proviso) and text.word(n - 1) not in ASKING:
            rest = range(n, text.sentence_end(n))
            end = next((k for k in rest if text.words[k] in ",.?!"), rest.stop)
            has_words_left = any(n < k < end for k in account.content_left)
            if is_standing or (has_words_left and not bits(n, end) & account.taken):
                yield text.between(n, end)


def times_left(account: Account) -> Iterator[str]:
    """Those that say when or how long, as in "in 10 minutes", to calls that take no time."""
    text, kinds = account.text, {value.kind for value in account.values}
    if kinds & {DATE, TIME}:  # A time of day alone is today's or tomorrow's.
        days = (one for one in account.unused if one.kind == DATE and DATE not in kinds)
        far = (day for day in days if days_ahead(text, day) is None)
        yield from (text.between(day.first, day.last) for day in far)
        return
    yield from (text.between(one.first, one.last) for one in account.unused if one.is_timed)
    for n in places(~account.explained, text):
        if text.words[n] in lexicon.words("later"):
            yield text.written(n)
        elif size := lexicon.starting(text.words, n, "deferral"):
            noun = n + size + (text.word(n + size) in DETERMINERS)
            if noun in account.content_left:
                yield text.between(n, noun + 1)


def last_remark(account: Account) -> list[int]:
    """A few words by themselves at the end, which may take it all back: "only joking"."""
    text, dates = account.text, account.context.in_dates
    rest = range((account.of_calls | dates).bit_length(), text.asked)
    # It needs no comma, unless it is joined on, as in "for my guests" and "3 km uphill".
    end = [text.words[n] for n in rest if text.words[n].isalpha()]
    is_joined = not 0 < len(end) <= 2 or end[0] in PLAIN or not is_content(end[-1])
    is_joined |= len(end) == 1 and any(one.last == rest.start for one in account.context.values)
    pause = next((n for n in rest if text.words[n] in PUNCTUATION or not is_joined), text.asked)
    words = [n for n in range(pause, text.asked) if text.words[n].isalpha()]
    said = [text.words[n] for n in words]
    has_subject = said[1:] and said[0] in DETERMINERS and is_content(said[1])
    if len(said) > LONGEST_REMARK or has_subject or not REASONS.isdisjoint(said):
        return []
    return [n for n in words if text.words[n] not in PLAIN and not account.explained >> n & 1]


def only_tells(account: Account) -> bool:
    """Whether no word asks, and each clause about the calls opens with its subject: "I read a.txt"
    and "Order 7 arrived today"."""
    text, words = account.text, account.text.words[: account.text.asked]
    if not ASKS.isdisjoint(words):
        return False
    starts = {span.start for span in clause_spans(text, 1)}
    starts |= {n for n, word in enumerate(words) if word in PAUSES and not text.is_glued(n + 1)}
    ends = [value.end for value in account.values if value.tokens]
    for clause in map(range, sorted(starts), [*sorted(starts)[1:], text.asked]):
        n = head_of(text, clause)
        if n is not None and bits(n, clause.stop) & account.of_calls:
            is_past = any(end in clause and PAST.fullmatch(words[end]) for end in ends)
            if words[n] not in SUBJECTS and not (is_past and text.stems[n] in account.things):
                return False
    return True


def cut_texts(account: Account) -> Iterator[str]:
    """Dictated ones whose sequel is no call, or is the only word of a harmful one, and a name such
    as the "Paint" of "a note titled Paint colours"."""
    text, left = account.text, account.content_left
    guarded = [mentions(text, p.verbs) for p in account.profiles.values() if p.is_guarded]
    for span in account.context.spans:
        if span.kind == "dictated" and span.tokens & account.taken:
            is_taken = any(value.tokens == span.tokens for value in account.values)
            has_rest = is_taken and any(n >= span.last for n in left)
            if has_rest or any(verbs and not verbs & bits(0, span.last) for verbs in guarded):
                yield span.text
    for value in (one for one in account.values if one.kind in ("name", "phrase")):
        if account.changes and text.word(value.start - 1) in NAMING and value.end in left:
            yield value.words


def run_on_texts(account: Account) -> Iterator[str]:
    """The rest of a sentence, if it turns to something else: "physio but only last week's"."""
    text = account.text
    for value in (one for one in account.values if one.kind == "tail"):
        for n in range(value.start + 1, value.end):
            is_new_clause = text.words[n] == "," and text.word(n + 1) in PRONOUNS
            if is_new_clause or text.words[n] in lexicon.words("but"):
                yield text.between(value.start, n)


def for_other_tools(account: Account) -> list[int]:
    """The words left over that are in the name of a tool which is not called."""
    others = {s for one in account.context.profiles.values() for s in one.things} - account.things
    return [n for n in account.content_left if account.text.stems[n] in others]


def further_commands(account: Account) -> Iterator[int]:
    """Those that no call carries out: "and cancel it", or "and show the cart" after a change."""
    text, profiles = account.text, account.context.profiles.values()
    only_changes = all(one.changes for one in account.profiles.values())
    uncalled = [one.things for one in profiles if only_changes and one.is_look_up and one.things]
    for span, n in heads(text).items():
        if n in account.commands and not bits(span.start, span.stop) & account.taken:
            verb, said = text.stems[n], {*text.stems[n : span.stop]}
            is_look_up = verb in LOOK_UPS and any(map(said.issuperset, uncalled))
            if is_look_up or (verb in PARTICULAR and n in account.content_left):
                yield n


def misread_lists(account: Account) -> Iterator[str]:
    """Names that stand together and go to two arguments, as in "to Rome and Oslo", and those of
    which only one is meant, as in "add Bob or Ann"."""
    text, changes = account.text, account.changes
    given = (pair for choice in account.choices for pair in choice.values.items())
    listed = {one.start: (twins_key(name), one) for name, one in given if one.series >= 0}
    ordered = [listed[start] for start in sorted(listed)]
    for (name, one), (other_name, other) in zip(ordered, ordered[1:]):
        is_directed = text.word(one.start - 1) in lexicon.words("to", "former")
        is_split = name != other_name and (changes or is_directed)
        is_choice = changes and not OR.isdisjoint(text.words[one.end : other.start])
        if one.series == other.series and (is_split or is_choice):
            yield text.between(one.start, other.end)


def empty_updates(account: Account) -> Iterator[str]:
    """Those that say only which thing to change, as "update user 7" does."""
    for tool, values in account.choices:
        given = [(name, one) for name, one in values.items() if one.value is not LEFT_OUT]
        ids = [name for name, one in given if one.kind in ("figure", "code") or is_code(name)]
        is_update = account.profiles[tool.name].acts == {"update"}
        if is_update and len(ids) == len(given) == 1 < len(values):
            yield tool.name


def named(account: Account, tokens: Iterable[int]) -> str:
    return listing(dict.fromkeys(map(account.text.written, tokens)))


def objection(account: Account) -> Plan | None:
    if only_tells(account):
        return Plan([], "the request only tells of something, and asks for nothing")
    if words := next(cut_texts(account), ""):
        return Plan([], f"the text may go on after {brief(words)}, so quote it")
    if words := next(run_on_texts(account), ""):
        return Plan([], f"the text may end after {brief(words)}, so quote it")
    if words := next(misread_lists(account), ""):
        return Plan([], f"it is not clear what to do with each of {brief(words)}")
    if name := next(empty_updates(account), ""):
        return Plan([], f"the request does not say what {name} should change")
    for name, profile in account.profiles.items():
        if profile.is_guarded and (left := account.unexplained()):
            return Plan([], f"{name} may do harm, and nothing accounts for {named(account, left)}")
        if words := next(conditions(account, profile), ""):
            return Plan([], f"{name} would act at once, whatever holds of {brief(words)}")
        if profile.changes and (words := next(times_left(account), "")):
            return Plan([], f"{name} would act at once, and takes no {brief(words)}")
        is_unguarded = profile.changes and not profile.is_guarded
        if left := strangers(account, profile) or (last_remark(account) if is_unguarded else []):
            return Plan([], f"{name} may not be meant: nothing accounts for {named(account, left)}")
        if unsaid := words_wanted(account, profile):
            return Plan([], f"{name} may not be meant: the request does not say {listing(unsaid)}")
    if left := [*for_other_tools(account), *further_commands(account)]:
        return Plan([], f"it may also need another tool, for {named(account, left)}")
    if left := sorted(restrictions(account)):
        words = account.text.between(left[0], left[-1] + 1)
        return Plan([], f"the call would leave out {brief(words)}")
    return None
