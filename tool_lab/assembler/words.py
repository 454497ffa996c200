"""A request as tokens and stems."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate

from tool_lab.assembler import lexicon
from tool_lab.assembler.lexicons import russian
from tool_lab.routers.subword import camel_parts

MOST_CHARACTERS = 4000  # of the request, and half as many of the system message
STEM_LETTERS = 7
TOKEN = re.compile(
    r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*|[\u3040-\u9fff]"
    rf"|(?i:{russian.JOINED})"
    r"|[^\W\d_²³¼-¾⅐-⅞\u3040-\u9fff]+(?:['’](?i:s|t|m|d|re|ve|ll)\b|[#+]+(?!\w))?|\S|\n"
)
STOP, ASKING = lexicon.words("function_word"), lexicon.words("asking_word")
DETERMINERS = lexicon.words("article", "definite")
ENDINGS = re.compile("|".join(language.ENDINGS for language in lexicon.LANGUAGES))
FLEETING = re.compile("|".join(language.FLEETING for language in lexicon.LANGUAGES))


class Text:
    """The request, and after it the system message."""

    def __init__(self, request: str, system: str = "") -> None:
        request = request.strip()
        if re.fullmatch(r'"[^"]*"?', request):  # The whole of it was quoted.
            request = request.strip('"')
        self.source = f"{request}\n{system[: MOST_CHARACTERS // 2]}"
        matches = list(TOKEN.finditer(self.source))
        self.starts, self.ends = [m.start() for m in matches], [m.end() for m in matches]
        self.words = [folded(match[0]) for match in matches]
        self.stems = list(map(stem, self.words))
        self.asked = bisect_left(self.starts, len(request))  # how many tokens are the request's
        self.has_capitals = not request.islower()
        self.is_in_capitals = not any(word[0].islower() for word in request.split())
        self.verbs: set[str] = set()  # those of the catalog, which no list may have
        ends = map(self.ends_sentence, range(len(matches) - 1))
        self.sentences = list(accumulate(ends, initial=0))  # the number of each token's sentence

    def ends_sentence(self, number: int) -> int:
        """The dot does not in "Dr. Who" and "J. Smith", but it does in "Take plan B. Then wait"."""
        if self.words[number] not in ".?!;":
            return self.words[number] in "\n。？"
        before, after = self.written(number - 1), self.written(number + 1)
        opens_another = len(after) > 1 and after.istitle() and not is_content(folded(after))
        is_title = len(before) == 2 and folded(before) not in STOP
        is_short = before.istitle() and (is_title or (len(before) == 1 and not opens_another))
        is_short = is_short or before in lexicon.words("name_joiner")  # "Roe v. Wade"
        is_short &= self.word(number - 2) != "-" or not self.is_glued(number - 1)  # "AB-L."
        is_spaced = self.source[self.ends[number]] in " \n"
        return is_spaced and not (is_short and self.words[number] == ".")

    def written(self, number: int) -> str:
        return self.between(number, number + 1) if self.word(number) else ""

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

    def sentence_start(self, number: int) -> int:
        return bisect_left(self.sentences, self.sentences[number])

    def sentence_end(self, number: int) -> int:
        return min(self.asked, bisect_right(self.sentences, self.sentences[number]))


def bits(first: int, last: int) -> int:
    return (1 << last) - (1 << first)


def places(tokens: int, text: Text) -> Iterator[int]:
    return (n for n in range(text.asked) if tokens >> n & 1)


def joint_before(text: Text, token: int) -> int:
    """Where the preposition that governs this word would stand, before any article."""
    return token - 1 - (text.word(token - 1) in DETERMINERS)


def governed(text: Text, within: range, kind: str) -> list[int]:
    """The words that follow a preposition of this class, and its article."""
    after = (n + 1 for n in within if text.words[n] in lexicon.words(kind))
    return [k for n in after if (k := n + (text.word(n) in DETERMINERS)) in within]


@lru_cache(maxsize=2**15)
def folded(word: str) -> str:
    word = "mega" + word[1:] if word in ("MW", "MV", "MHz", "MJ", "MPa") else word  # no milli
    return word.lower().replace("’", "'").replace("ё", "е")


def regular(word: str, *kinds: str) -> str:
    """Without its "'s", and in the form that these classes give: "repository" for "repo's"."""
    word = word.removesuffix("'s")
    for kind in kinds:
        word = lexicon.meanings(kind).get(word, word)
    return word


@lru_cache(maxsize=2**15)
def stem(word: str) -> str:
    """A rough stem, which is the same for a word's usual forms.

    >>> {stem(word) for word in ("calculate", "calculation", "calculates")}, stem("cities")
    ({'calcul'}, 'cit')
    >>> [stem(one) == stem(other) for one, other in [("казань", "казани"), ("орел", "орле")]]
    [True, True]
    >>> stem("rentals") == stem("rental"), stem("monitoring") == stem("monitor")
    (True, True)
    """
    word = FLEETING.sub("", ENDINGS.sub("", regular(word, "clipped", "past", "plural")))
    return (word[:-1] if len(word) > 3 and word[-1] == word[-2] else word)[:STEM_LETTERS]


@lru_cache(maxsize=2**15)
def singular(word: str) -> str:
    """Stricter than a stem: the same for the forms of one noun, and for no other noun.

    >>> singular("policies") == singular("policy"), singular("product") == singular("production")
    (True, False)
    """
    word = regular(word, "clipped", "plural")
    return re.sub("(?:ies|y|e?s+e?s?|e)$", "", word) if word.isascii() else stem(word)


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


@lru_cache(maxsize=2**15)
def is_content(word: str) -> bool:
    is_small = word in STOP or word.partition("'")[0] in STOP  # as in "we'll"
    return word[:1].isalnum() and not is_small and word not in ASKING


VERB_ENDING = re.compile(rf"(?<=..){lexicon.pattern('verb_ending')}$")
DOING = lexicon.words("doing")
VERBS = {VERB_ENDING.sub("", word) for word in lexicon.words("verb", "look_up")}


def is_known_verb(text: Text, token: int) -> bool:
    """One of the list, unless it stands where a noun does, as in "the cost"."""
    is_noun = text.word(token - 1) in lexicon.words("article", "definite", "of")
    return VERB_ENDING.sub("", text.word(token)) in VERBS and not is_noun


def is_verb(text: Text, token: int) -> bool:
    """Also by its place: "that grew", "gives a", "iron cooled to 5" and "shops selling tea"."""
    word, before, after = text.words[token], text.word(token - 1), text.word(token + 1)
    is_placed = before in lexicon.words("before_verb")
    is_placed |= after in DETERMINERS or is_known_verb(text, token)
    if word in lexicon.words("act", "operating") and before not in DETERMINERS:
        is_placed |= not DOING.isdisjoint(text.words[:token][-4:])  # "does my team play"
    # "-ing" needs an object, or it may end a noun such as "oil painting".
    has_object = is_content(after) and not after.endswith(tuple(lexicon.words("past_ending")))
    kinds = ["past_ending", *(["participle_ending"] if has_object else [])]
    is_participle = len(word) > 4 and word.endswith(tuple(lexicon.words(*kinds)))
    is_participle |= word in lexicon.words("past")
    is_small = text.written(token).islower() or text.opens_sentence(token)
    return (is_placed or (is_participle and is_content(before))) and is_small


PAST = re.compile("|".join(language.PAST_TENSE for language in lexicon.LANGUAGES))
PLURAL = re.compile(lexicon.LANGUAGES[0].PLURAL)
MULTIPLES = stems_of_class("denominator") | stems_of_class("implied_count")  # "halved", "pairs"
MEASURES = MULTIPLES.union(*map(stems_of_class, ("unit", "scale", "small", "tens")))


def is_counted(text: Text, token: int) -> bool:
    """Whether things that are counted start here: "cups", "people" or "decimal places"."""
    token += text.word(token).endswith(tuple(lexicon.words("adjective_ending")))
    word = text.word(token)
    is_plural = word in lexicon.words("plural") or bool(PLURAL.fullmatch(word))
    return is_plural and is_content(word) and stem(word) not in MEASURES
