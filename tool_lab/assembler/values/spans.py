"""The stretches of a request that could be a text value, each with its kind."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.words import ASKING, STOP, Text, bits, folded, is_content, is_verb, stem

LONGEST_PHRASE = 6
QUOTED = re.compile(
    r"""(?<![A-Za-z0-9])(?:'((?:[^'\n]|(?<=\w)'(?=[a-z]))+?)'|"([^"]+)"|`+([^`]+)`+)(?![A-Za-z0-9])"""
    r"|“([^”]+)”|‘([^’]+)’|«([^»]+)»"
)
CHUNK = re.compile(
    r"[\u3040-\u9fff]+|[^\W\d]{2,}[:=](?=\w)|[^\s,;()\[\]{}\"“”，。、？：\u3040-\u9fff]+"
)
CORE = re.compile(r"(?:['‘`<«]|\*\*)*(.*?(?:[a-z\d][A-Z]\w*=+)?)(?:['’]s)?(?:['’`>».:=?!]|\*\*)*")
JOINED = re.compile(r"(?<![\w:])[\w./-]*?([a-z]{2,})(?::[a-z\d][\w.-]*(?<!\.))+")  # nginx:latest
OWNER = re.compile(r"['’]s(?![ -]\w)")  # with nothing after it that is owned: "in St. John's"
PLACED = re.compile(rf"\b{lexicon.pattern('role')} (?:[A-Z]\w*\.? )*$")
HOUSE = re.compile(r"\b\d+\w? (?:\d+(?:st|nd|rd|th) )?$")
MODIFIERS, OPENERS = lexicon.words("modifier"), lexicon.words("text_opener")
SPEAKERS = lexicon.words("speaker")  # as in "Can you"
JOINERS = lexicon.words("name_part", "name_joiner", "loose_joiner")
NAME_PARTS = lexicon.words("name_part")
LOOSE_JOINT = re.compile(f" {lexicon.pattern('loose_joiner')} ")
SHAPES = {
    "url": re.compile(
        r"[a-z]+://\S+|www\.\S+|[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|gov|edu)(?:/\S*)?"
    ),
    "email": re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "path": re.compile(r"(?:[A-Za-z]:|\.{1,2}|~)?[\\/]\S+|\S+\.[A-Za-z]\w{1,4}|\S+/\S+/\S*|\w+/"),
    "figure": re.compile(r"[-$€£]?[\d.,]+%?|\d+(?:st|nd|rd|th)"),
    "code": re.compile(r"\S*(?:\d|_|\w\.\w|[a-z][A-Z]|[a-z]{3}/[a-z]{3})\S*|[#@]\w\S*"),
}
APPLIED = r"[a-z]{2,6}\([^()]{1,20}\)(?<!\(s\))"  # as in "sin(x)", but not in "file(s)"
TERM = rf"(?:{APPLIED}|(?:\d[\d.]*[a-z]?|[a-z])\b)"
FORMULA = re.compile(
    rf"(?<![\w^])(?:[-(]*{TERM}?(?:[()]*\s?(?:\*\*|[-+*/^])\s?\(*{TERM}\)*)+|{APPLIED})"
)


class Span(NamedTuple):
    text: str
    first: int
    last: int
    kind: str  # quoted, name, place, phrase, formula, tail, whole, dictated, or one of SHAPES
    is_whole: bool = True  # Otherwise it is a part of a longer name or quotation.

    @property
    def tokens(self) -> int:
        return bits(self.first, self.last)

    @property
    def joints(self) -> int:
        """How many of its words may as well stand between two names."""
        return len(LOOSE_JOINT.findall(self.text))


class Chunk(NamedTuple):
    """What stands between spaces, without the punctuation around it."""

    text: str
    start: int
    end: int
    is_joined: bool  # to the chunk before, by nothing but a space
    is_capital: bool
    is_content: bool


def is_label(word: str) -> bool:
    """As "ID" is in "ID 4F7", which is no part of the code."""
    return word.isupper() and lexicon.meanings("sort").get(word.lower()) in ("code", "host", "url")


def chunks_of(text: Text, verbs: Set[str]) -> list[Chunk]:
    chunks: list[Chunk] = []
    for match in CHUNK.finditer(text.source):
        core = CORE.fullmatch(match[0])
        if not core or not (any(map(str.isalnum, word := core[1])) or word == match[0] == "&"):
            continue
        start, end = match.start() + core.start(1), match.start() + core.end(1)
        if OWNER.match(text.source, end) and PLACED.search(text.source[max(0, start - 20) : start]):
            word, end = text.source[start : end + 2], end + 2
        opens = text.opens_sentence(text.tokens(start, end)[0])
        gap = text.source[chunks[-1].end : start] if chunks else "\n"
        is_joined = gap in (" ", "'s ", "’s ") or (gap == ". " and not opens)
        content = is_content(folded(word)) if word[0].isalnum() else len(word) > 1
        is_after_comma = "," in gap and word.istitle() and folded(word) in ASKING  # "Hi, Find it"
        may_open = opens or is_after_comma or folded(word) in lexicon.words("pronoun")
        is_capital = (
            word[0].isupper()
            and (content or not may_open)
            and not (opens and word.istitle())
            and not (is_joined and is_label(word))
        )
        # Then the word before is of the name too, unless it may be the request's verb.
        is_subject = text.word(text.tokens(start, end)[1]) in lexicon.words("finite")
        if is_capital and is_joined and (len(chunks) > 1 or is_subject):
            last = chunks[-1]
            token = text.tokens(last.start, last.end)[0]
            is_word = is_label(last.text) or is_verb(text, token) or text.stems[token] in verbs
            if last.is_content and last.text[0].isupper() and not is_word:
                chunks[-1] = last._replace(is_capital=True)
        chunks.append(Chunk(word, start, end, is_joined, is_capital, content))
    return chunks


def phrases(text: Text, chunks: list[Chunk]) -> Iterator[tuple[int, int, str, bool]]:
    def goes_on(n: int, step: int) -> bool:
        """Whether a name that reaches this chunk goes on in that direction."""
        other = n + step
        if not 0 <= other < len(chunks) or not chunks[max(n, other)].is_joined:
            return False
        is_of = chunks[other].text in NAME_PARTS and goes_on(other, step)
        return chunks[other].is_capital or (is_of and chunks[n].is_capital)

    for i, head in enumerate(chunks):
        is_name, small = head.is_capital, 0
        for j in range(i, min(i + LONGEST_PHRASE, len(chunks))):
            tail = chunks[j]
            if j > i and not tail.is_joined:
                break
            is_name &= tail.is_capital or tail.text in JOINERS or tail.text[0].isdigit()
            opens = head.is_content or head.is_capital or head.text in MODIFIERS
            small += not (tail.is_content or tail.is_capital or tail.text in NAME_PARTS)
            if small > 1 and not is_name:  # Then it is rather a clause, which `tails` gives.
                break
            if i < j and not (opens and (tail.is_content or tail.is_capital)):
                continue
            shape = next((k for k, p in SHAPES.items() if i == j and p.fullmatch(head.text)), "")
            kind = shape or ("name" if is_name else "phrase")
            is_cut = head.is_capital and goes_on(i, -1)
            is_cut |= (is_name or tail.is_capital) and goes_on(j, 1)
            if kind != "phrase" or head.text.lower() not in STOP or j > i or head.text.isupper():
                yield head.start, tail.end, kind, not is_cut


def places(source: str, names: list[tuple[int, int]]) -> Iterator[tuple[int, int, str, bool]]:
    """Names joined by commas, as in "Paris, France", perhaps after a house number."""
    ends = dict(sorted(names))
    for start, end in ends.items():
        if house := HOUSE.search(source[max(0, start - 14) : start]):
            start -= len(house[0])
            yield start, end, "place", True
        for _ in range(3):
            if source[end : end + 2] != ", " or end + 2 not in ends:
                break
            end = ends[end + 2]
            yield start, end, "place", True


def tails(text: Text) -> Iterator[tuple[int, int, str, bool]]:
    """For free text: each sentence, and what is left of it after a word that introduces one."""
    last_of = {sentence: n for n, sentence in enumerate(text.sentences[: text.asked])}
    for first in range(text.asked):
        last = last_of[text.sentences[first]]
        last -= text.words[last] in ".?!;\n"
        if first < last and (text.opens_sentence(first) or text.word(first - 1) in OPENERS):
            yield text.starts[first], text.ends[last], "tail", True
    if text.asked:
        yield 0, text.ends[text.asked - 1], "whole", True


def dictated(text: Text, commands: int) -> Iterator[Span]:
    """All that follows "saying" or a lone colon, up to a clause that is among the `commands`."""
    colons = [n for n in range(text.asked) if text.words[n] == ":" and not text.is_glued(n + 1)]
    said = [n for n in range(text.asked) if text.words[n] in lexicon.words("saying")]
    for first in (n + 1 for n in said + (colons if len(colons) == 1 else [])):
        first += text.word(first) in lexicon.words("reported")
        last = next((n for n in range(first + 1, text.asked) if commands >> n & 1), text.asked)
        if first < last and text.words[first][0].isalnum():
            # A closing mark is the request's, unless the text is a question or has sentences.
            is_own = text.sentences[first] < text.sentences[last - 1]
            is_own |= text.words[first] in lexicon.words("question")
            is_own |= text.words[last - 1] == "?" and SPEAKERS.isdisjoint(text.words[:first])
            last -= text.words[last - 1] in (",;\n" if is_own else ",;\n.?!")
            yield Span(text.between(first, last), first, last, "dictated")


def spans_in(text: Text, verbs: Set[str], arguments: Set[str]) -> list[Span]:
    source = text.source
    quotes = [match.span(match.lastindex or 0) for match in QUOTED.finditer(source)]
    codes = [match.span() for match in JOINED.finditer(source) if stem(match[1]) not in arguments]
    inside = {n for start, end in quotes + codes for n in range(start, end)}
    stretches = list(phrases(text, chunks_of(text, verbs)))
    names = [
        (start, end)
        for start, end, kind, is_whole in stretches
        if kind == "name" and is_whole and not LOOSE_JOINT.search(source, start, end)
        if source[start:end].isupper() or folded(source[start:end]) not in STOP  # "Rome, Can you"
    ]
    stretches += [*places(source, names), *tails(text)]
    formulas = (f for f in FORMULA.finditer(source) if re.search("[a-z]", f[0]))
    stretches += [(*f.span(), "formula", True) for f in formulas if re.search(r"[*^+]|\w\(", f[0])]
    spans = [Span(source[start:end], *text.tokens(start, end), "quoted") for start, end in quotes]
    codes = [code for code in codes if code not in quotes]
    spans += [Span(source[start:end], *text.tokens(start, end), "code") for start, end in codes]
    for start, end, kind, is_whole in stretches:
        if (start, end) not in quotes:
            is_whole = is_whole and (start not in inside or kind == "whole")
            spans.append(Span(source[start:end], *text.tokens(start, end), kind, is_whole))
    return spans
