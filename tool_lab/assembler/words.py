"""A request as tokens and stems, and the words that a tool is known by."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cache, lru_cache
from typing import NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.lexicons import russian
from tool_lab.assembler.weights import WEIGHTS
from tool_lab.core.tools import hint
from tool_lab.core.types import Tool
from tool_lab.formats.values import at
from tool_lab.routers.subword import camel_parts

MOST_CHARACTERS = 4000  # of the request, and half as many of the system message
STEM_LETTERS = 7
TOKEN = re.compile(
    r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*|[\u3040-\u9fff]"
    rf"|(?i:{russian.JOINED})"
    r"|[^\W\d_²³¼-¾⅐-⅞\u3040-\u9fff]+(?:['’](?i:s|t|m|d|re|ve|ll)\b|[#+]+(?!\w))?|\S|\n"
)
STOP, ASKING = lexicon.words("function_word"), lexicon.words("asking_word")
ENDINGS = re.compile("|".join(language.ENDINGS for language in lexicon.LANGUAGES))
FLEETING = re.compile("|".join(language.FLEETING for language in lexicon.LANGUAGES))


class Text(NamedTuple):
    """The request, and after it the system message."""

    source: str
    starts: list[int]
    ends: list[int]
    words: list[str]  # as `folded` gives them
    stems: list[str]
    sentences: list[int]  # the number of each token's sentence
    asked: int  # how many of the tokens are the request's

    def tokens(self, start: int, end: int) -> tuple[int, int]:
        """The tokens that these characters touch."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def word(self, number: int) -> str:
        return self.words[number] if 0 <= number < len(self.words) else ""

    def between(self, first: int, last: int) -> str:
        return self.source[self.starts[first] : self.ends[last - 1]]

    def is_glued(self, number: int) -> bool:
        """Whether no space stands before this token."""
        return 0 < number < len(self.words) and self.starts[number] == self.ends[number - 1]

    def opens_sentence(self, number: int) -> bool:
        return number == 0 or self.sentences[number] != self.sentences[number - 1]

    def sentence_end(self, number: int) -> int:
        return min(self.asked, bisect_right(self.sentences, self.sentences[number]))


def bits(first: int, last: int) -> int:
    return (1 << last) - (1 << first)


def folded(word: str) -> str:
    word = "mega" + word[1:] if word in ("MW", "MV", "MHz", "MJ", "MPa") else word  # no milli
    return word.lower().replace("’", "'").replace("ё", "е")


@lru_cache(maxsize=2**15)
def stem(word: str) -> str:
    """A rough stem, which is the same for a word's usual forms.

    >>> {stem(word) for word in ("calculate", "calculation", "calculates")}, stem("cities")
    ({'calcul'}, 'cit')
    >>> [stem(one) == stem(other) for one, other in [("казань", "казани"), ("орел", "орле")]]
    [True, True]
    """
    word = lexicon.meanings("past").get(word) or lexicon.meanings("plural").get(word, word)
    word = FLEETING.sub("", ENDINGS.sub("", word.removesuffix("'s")))
    return (word[:-1] if len(word) > 3 and word[-1] == word[-2] else word)[:STEM_LETTERS]


@cache
def stems_of_class(kind: str) -> frozenset[str]:
    return frozenset(map(stem, lexicon.words(kind)))


@lru_cache(maxsize=2**13)
def words_in(text: str) -> tuple[str, ...]:
    """The words of a name or a description."""
    parts = re.findall(r"[^\W\d_]+|\d+", text)
    return tuple(
        folded(part)
        for word in parts
        for part in ([word] if word.islower() or word.istitle() else camel_parts(word))
    )


@lru_cache(maxsize=2**13)
def content_stems(text: str) -> tuple[str, ...]:
    content = (w for w in words_in(text) if w not in STOP and w not in ASKING and not w.isdigit())
    return tuple(dict.fromkeys(map(stem, content)))


def is_content(word: str) -> bool:
    return word[:1].isalnum() and word not in STOP and word not in ASKING


def is_shortened(tokens: list[re.Match[str]], number: int) -> bool:
    """Whether the dot after this token leaves the sentence open, as in "Dr. Who" and "J. Smith",
    but not in "Take plan B. Then wait"."""
    word = tokens[number][0]
    following = tokens[number + 2][0] if number + 2 < len(tokens) else ""
    opens_another = len(following) > 1 and following.istitle() and not is_content(folded(following))
    return word.istitle() and (len(word) == 2 or (len(word) == 1 and not opens_another))


def read_text(request: str, system: str = "") -> Text:
    request = request.strip()
    if request[:1] == '"' and request.count('"') == 1 + (request[-1] == '"' and len(request) > 1):
        request = request.strip('"')  # The whole of it was quoted.
    source = f"{request}\n{system[: MOST_CHARACTERS // 2]}"
    matches = list(TOKEN.finditer(source))
    words = [folded(token[0]) for token in matches]
    sentences, number = [], 0
    for n, token in enumerate(matches):
        sentences.append(number)
        if token[0] in ".?!;":
            is_short_form = token[0] == "." and n and is_shortened(matches, n - 1)
            number += source[token.end() : token.end() + 1] in " \n" and not is_short_form
        number += token[0] in "\n。？"
    starts, ends = [token.start() for token in matches], [token.end() for token in matches]
    stems, asked = list(map(stem, words)), bisect_left(starts, len(request))
    return Text(
        source=source,
        starts=starts,
        ends=ends,
        words=words,
        stems=stems,
        sentences=sentences,
        asked=asked,
    )


LONGEST_TITLE = 3  # words
ACTS = {stem(word): act for word, act in lexicon.entries("act")}  # Verbs of one act are synonyms.

UNDOING = ("delete", "cancel")


class Profile(NamedTuple):
    name: tuple[str, ...]
    title: tuple[str, ...]  # what stands for the name in the language of the description
    weights: dict[str, float]  # a stem -> how central it is to the tool
    acts: frozenset[str]
    verbs: frozenset[str]  # stems
    is_look_up: bool  # Whether it only finds or works out something, and changes nothing.
    destroys: bool
    is_guarded: bool  # Whether it is marked as writing, or destroys, pays or sends.
    has_switch: bool = False  # an argument that may itself say "off"

    @property
    def things(self) -> set[str]:
        """The stems of what it acts on, as "timer" is for `start_timer`."""
        return {*self.name, *self.title} - self.verbs


@lru_cache(maxsize=2**12)
def profile_of(name: str, description: str, details: str) -> Profile:
    weights = dict.fromkeys(content_stems(details), WEIGHTS["word_of_arguments"])
    weights.update(dict.fromkeys(content_stems(description[:400]), WEIGHTS["word_of_description"]))
    is_foreign = lexicon.language_of(name) is not lexicon.language_of(description[:100])
    title = content_stems(description[:100].partition(".")[0])[:LONGEST_TITLE] if is_foreign else ()
    weights.update(dict.fromkeys(content_stems(name) + title, WEIGHTS["word_of_name"]))
    named, told = (list(map(stem, words_in(text))) for text in (name, description[:100]))
    known = [s for s in named + told[:1] if s in ACTS or s in stems_of_class("look_up")]
    undoing = [s for s in known if ACTS.get(s) in UNDOING]
    if undoing and known[0] not in stems_of_class("look_up"):
        known = undoing  # In `cancel_order`, "order" is no verb.
    acts = frozenset(ACTS[s] for s in known if s in ACTS)
    verbs = {*(known or named[:1]), *told[:1], *(s for s, act in ACTS.items() if act in acts)}
    is_look_up = bool(known) and known[0] in stems_of_class("look_up")
    destroys = bool(known) and ACTS.get(known[0]) in UNDOING
    return Profile(
        name=content_stems(name),
        title=title,
        weights=weights,
        acts=acts,
        verbs=frozenset(verbs),
        is_look_up=is_look_up,
        destroys=destroys,
        is_guarded=bool(known) and ACTS.get(known[0]) in (*UNDOING, "buy", "send"),
    )


def profile(tool: Tool) -> Profile:
    properties = (tool.parameters or {}).get("properties")
    parts = [
        f"{name} {str(argument.get('description'))[:200]} {str(argument.get('enum') or '')[:400]}"
        if isinstance(argument, dict)
        else name
        for name, argument in (properties.items() if isinstance(properties, dict) else ())
    ]
    whole_profile = profile_of(tool.name, tool.description, " ".join(parts))
    schemas = properties.values() if isinstance(properties, dict) else ()
    is_marked = not hint(tool, "readonly", default=True) or hint(tool, "destructive", default=False)
    only_reads = hint(tool, "readonly", default=False)
    return whole_profile._replace(
        is_guarded=is_marked or (whole_profile.is_guarded and not only_reads),
        is_look_up=hint(tool, "readonly", default=whole_profile.is_look_up),
        destroys=whole_profile.destroys or hint(tool, "destructive", default=False),
        has_switch=any(at(schema, "type") == "boolean" or at(schema, "enum") for schema in schemas),
    )
