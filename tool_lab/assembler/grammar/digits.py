"""What is written in digits, where the spaces and the letter case matter: the grammars' input."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction

from tool_lab.assembler import lexicon
from tool_lab.assembler.grammar.chart import Phrase
from tool_lab.assembler.words import Text

MOST_DIGITS = 30
RUN = re.compile(
    r"(?:(?<![\d.,])\d{1,3}(?:[ \u00a0\u202f\u2009'’_]\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))"
    r"(?:[.,]\d+)*",
    re.A,
)
POWER = re.compile(r"[eE]([-+]?\d\d?)(?!\w)|\s*[x×*]\s*10\^\(?(-?\d\d?)\)?", re.A)
EXPONENT = re.compile(r"(?<=[ /ck][ms])[23]\b")  # as in "kg/m3"
FRACTION = re.compile(r"(?<![\d/.,])(\d{1,6})[/⁄]([1-9]\d{0,5})(?![\d/]|\.\d)", re.A)
DATE = re.compile(
    r"(?<![\d./-])(\d{4}|\d\d?)([-/.])(\d\d?)(?:\2(\d{4}|\d\d?))?(?![\d/]|[-.]\d)", re.A
)
CLOCK = re.compile(r"(?<![\d:.])(\d\d?)([:.h])(\d\d)(?::(\d\d))?(?![\d:]|\.\d)", re.A)
LOOKS_GROUPED = {
    mark: re.compile(rf"(?:[1-9]\d{{0,2}}(?:\{group}\d\d)*(?:\{group}\d{{3}})+|\d*)(?:\{mark}\d+)?")
    for mark, group in (".,", ",.")
}
IN_BRACKETS = re.compile(r"[(\[][^()\[\]]*$")


def decimal_value(digits: str, usual_mark: str) -> Fraction | None:
    """By the language's decimal mark, or by the other one if only that makes sense.

    >>> [float(decimal_value(text, ".")) for text in ("1,250", "1.250,75", "12 500", ".5")]
    [1250.0, 1250.75, 12500.0, 0.5]
    """
    digits = re.sub(r"[^\d.,]", "", digits)
    for mark in (usual_mark, *".,".replace(usual_mark, "")):
        if len(digits) <= MOST_DIGITS and LOOKS_GROUPED[mark].fullmatch(digits):
            return Fraction(re.sub(rf"[^\d{mark}]", "", digits).replace(mark, "."))
    return None


def is_minus(text: Text, dash: int) -> bool:
    """Whether a dash before a number is its sign, and neither a hyphen nor punctuation."""
    before = text.word(dash - 1)
    if text.is_glued(dash + 1):
        return not (text.is_glued(dash) and (before.isalnum() or before in ")%"))
    is_formula = text.word(dash - 2) == "^" or (len(before) == 1 and text.is_glued(dash - 1))
    return text.words[dash] == "−" or before in lexicon.words("link", "lasting") or is_formula


def numerals(text: Text, mark: str) -> Iterator[Phrase]:
    source = text.source
    for run in RUN.finditer(source):
        pieces, value = [run.span()], decimal_value(run[0], mark)
        is_pair = mark != "," and re.fullmatch(r"\d+,(\d\d?|\d{4,})", run[0])
        if value is None or (is_pair and IN_BRACKETS.search(source[: run.start()][-80:])):
            listed = re.finditer(r"[^,]+", run[0])
            pieces = [(run.start() + item.start(), run.start() + item.end()) for item in listed]
        elif is_pair:
            yield Phrase("unclear_digits", *text.tokens(*run.span()))
            continue
        for start, end in pieces:
            first, last = text.tokens(start, end)
            if (value := decimal_value(source[start:end], mark)) is None:
                continue
            if power := POWER.match(source, end):
                value *= Fraction(10) ** int(power[1] or power[2])
                last = text.tokens(start, power.end())[1]
            yield Phrase("digits", first, last, value)
            if source[start:end].isdigit() and not power:
                yield Phrase("figures", first, last, source[start:end])
            yield from beside(text, first, last)


def beside(text: Text, first: int, last: int) -> Iterator[Phrase]:
    """The signs and letters that mean something only right beside digits."""
    sign = lexicon.meanings("currency").get(text.word(first - 1))
    has_currency = bool(sign)
    has_bracket = text.word(first - 1) == "(" and text.is_glued(first - 1)
    dash = first - 1 - (has_currency or has_bracket)
    if text.word(dash) in ("-", "−", "–") and is_minus(text, dash):
        yield Phrase("minus", dash, first - has_currency)
    if sign and text.word(first - 2) in lexicon.words("article") and not text.is_glued(first - 1):
        yield Phrase("currency", first - 2, first, sign)  # "A $5 gift" is not "a dollar".
    if last == len(text.words):
        return
    letter, is_glued = text.written(last), text.is_glued(last)
    scales = {**lexicon.meanings("scale_letter"), **lexicon.meanings("money_letter")}
    is_alone = not text.is_glued(last + 1) or not text.word(last + 1).isalnum()
    if is_alone and letter in (scales if has_currency else lexicon.meanings("scale_letter")):
        kind = "glued_scale" if is_glued or has_currency else "spaced_scale"
        yield Phrase(kind, last, last + 1, scales[letter])
    if is_glued and is_alone and letter in lexicon.meanings("half_letter"):
        yield Phrase("day_part", last, last + 1, lexicon.meanings("half_letter")[letter])
    ending = last + (letter == "-")
    if is_glued and text.word(ending) in lexicon.words("ordinal_ending"):
        yield Phrase("nth_mark", last, ending + 1)
    if is_glued and letter in "'\"′″" and text.source.count(letter) % 2:
        for unit in ("ft", "min") if letter in "'′" else ("in", "s"):
            yield Phrase("unit", last, last + 1, unit)


def digit_phrases(text: Text) -> Iterator[Phrase]:
    language = lexicon.language_of(text.source)
    yield from numerals(text, language.DECIMAL_MARK)
    for match in EXPONENT.finditer(text.source):
        yield Phrase("squared" if match[0] == "2" else "cubed", *text.tokens(*match.span()))
    for match in FRACTION.finditer(text.source):
        yield Phrase("slashed", *text.tokens(*match.span()), Fraction(int(match[1]), int(match[2])))
    for match in DATE.finditer(text.source):
        is_day_first = language.IS_DAY_FIRST or match[2] == "."
        # Either end of the first may be the year, and the second is a version.
        if re.fullmatch(r"\d\d-\d\d-[0-3]\d|\d\d?\.\d+\.\d", match[0]):
            continue
        if match[4] or match[2] == "/" or (language.IS_DAY_FIRST and len(match[3]) == 2):
            parts = match[1], match[3], match[4] or "", is_day_first
            yield Phrase("date_digits", *text.tokens(*match.span()), parts)
    for match in CLOCK.finditer(text.source):
        numbers = int(match[1]), int(match[3]), int(match[4] or 0)
        is_sure = match[2] == "h" or match[1] not in language.HOURS_IN_DOUBT
        kind = "dotted_time" if match[2] == "." else "time_digits"
        yield Phrase(kind, *text.tokens(*match.span()), (*numbers, is_sure))
        if match[2] == "h" or match[4]:  # "2h30" and "1:30:00" may also say how long.
            yield Phrase("stopwatch", *text.tokens(*match.span()), numbers)
