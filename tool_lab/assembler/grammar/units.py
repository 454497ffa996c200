"""Units by their exact sizes, and the one that a schema asks for."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import chain
from typing import NamedTuple

from tool_lab.assembler import lexicon
from tool_lab.assembler.grammar.chart import Grammar, Phrase, Rule, grammar_of, longest, parse
from tool_lab.assembler.words import TOKEN, folded, words_in


class Unit(NamedTuple):
    measures: str
    size: Fraction = Fraction(1)
    zero: Fraction = Fraction(0)  # where its 0 lies, for a temperature

    @property
    def is_duration(self) -> bool:
        return self.measures in (TIME, MONTHS)


TIME, MONTHS = "time", "months"  # A month has no fixed number of days.
SIZES = {
    TIME: "ms 1/1000, s 1, min 60, h 3600, day 86400, week 604800, fortnight 1209600",
    MONTHS: "month 1, year 12, decade 120, century 1200",
    "length": "mm .001, cm .01, m 1, km 1000, in .0254, ft .3048, yd .9144, mi 1609.344, nmi 1852",
    "mass": "g 1, kg 1000, t 1000000, lb 453.59237, st 6350.29318, oz 28.349523125",
    "length³": "ml .000001, cc .000001, l .001, gal .003785411784",
    "length²": "m2 1, ft2 .09290304, ha 10000, acre 4046.8564224",
    "length/time": "km/h 5/18, mph .44704",
    "data": f"byte 1, kb {2**10}, mb {2**20}, gb {2**30}, tb {2**40}",
    "USD": "USD 1, cent .01",
    "RUB": "RUB 1, kopeck .01",
}
UNITS = {name: Unit(name) for _, name in lexicon.entries("unit")}
UNITS.update(
    (name, Unit(measures, Fraction(size)))
    for measures, sizes in SIZES.items()
    for name, size in map(str.split, sizes.split(","))
)
TEMPERATURES = {
    "kelvin": Unit("temperature"),
    "celsius": Unit("temperature", Fraction(1), Fraction("273.15")),
    "fahrenheit": Unit("temperature", Fraction(5, 9), Fraction("459.67") * 5 / 9),
}
UNITS.update(TEMPERATURES)
DEGREES, PERCENT = Unit("degrees"), UNITS["%"]
CURRENCIES = [name for name in UNITS if len(name) == 3 and name.isupper()]
METRIC = ("m", "g", "l", "s", "W", "V", "A", "Hz", "J", "Pa", "farads", "ohm", "coulombs")
SI_SYMBOLS = {"n": "1e-9", "µ": "1e-6", "μ": "1e-6", "m": "1e-3", "c": "1e-2", "k": "1e3"}
SI_SYMBOLS["mega"] = "1e6"  # as `folded` writes the M of "MW"
RARE = "cs ks cv ma ca na mhz mpa megas megam megal megaa".split()


def prefixed_units() -> Iterator[tuple[str, str, Unit]]:
    """The metric units with a prefix of the SI: a name after a name, a symbol after a symbol."""
    for spelling, name in lexicon.entries("unit"):
        names = lexicon.meanings("si_name") if len(spelling) > 2 else {}
        prefixes = SI_SYMBOLS if spelling == name.lower() and len(name) < 3 else names
        for prefix, factor in prefixes.items() if name in METRIC else ():
            if prefix + spelling not in RARE:
                size = UNITS[name].size * Fraction(factor)
                yield prefix + spelling, "prefixed", UNITS[name]._replace(size=size)


def converted(amount: Fraction, unit: Unit, wanted: Unit) -> Fraction | None:
    """
    >>> converted(Fraction(14), UNITS["fahrenheit"], UNITS["celsius"])
    Fraction(-10, 1)
    """
    if unit.measures != wanted.measures:
        return None
    return (amount * unit.size + unit.zero - wanted.zero) / wanted.size


def per(unit: Unit, other: Unit) -> Unit:
    return Unit(f"{unit.measures}/{other.measures}", unit.size / other.size)


def power(unit: Unit, exponent: int) -> Unit:
    return Unit(unit.measures + " ²³"[exponent - 1], unit.size**exponent)


UNIT_RULES = [
    Rule("simple_unit", "unit", UNITS.get),
    Rule("simple_unit", "prefixed"),
    Rule("simple_unit", "degrees", lambda: DEGREES),
    Rule("simple_unit", "degrees unit", lambda name: UNITS[name] if name in TEMPERATURES else None),
    Rule("simple_unit", "square simple_unit", partial(power, exponent=2)),
    Rule("simple_unit", "simple_unit squared", partial(power, exponent=2)),
    Rule("simple_unit", "cubic simple_unit", partial(power, exponent=3)),
    Rule("simple_unit", "simple_unit cubed", partial(power, exponent=3)),
    Rule("any_unit", "simple_unit"),
    Rule("any_unit", "simple_unit per simple_unit", per),
]


MOST_CHARACTERS = 400
SHORTEST_WORD = 4  # A shorter one may be anything, unless "in" or a bracket announces it.


@cache
def grammar() -> Grammar:
    return grammar_of(UNIT_RULES, prefixed_units())


def units_in(words: list[str]) -> list[Phrase]:
    return list(chain(*longest(parse(grammar(), words), "any_unit")))


def tokens_in(text: str) -> list[str]:
    return [folded(token) for token in TOKEN.findall(text[:MOST_CHARACTERS])]


def units_mentioned(text: str) -> list[Unit]:
    return [phrase.value for phrase in units_in(tokens_in(text))]


@lru_cache(maxsize=2**12)
def is_unit(text: str) -> bool:
    words = tokens_in(text)
    is_whole = any(phrase[1:3] == (0, len(words)) for phrase in units_in(words))
    return is_whole and text not in lexicon.words("ordinal")


def is_counted(words: list[str], unit: Phrase) -> bool:
    """As "days" is in "the days to wait", but not in "each day" or "at most 30 days"."""
    word, before = words[unit.last - 1], words[unit.first - 1] if unit.first else ""
    is_singular = f"{word}s" in lexicon.words("unit") or word in lexicon.words("one_unit")
    is_long = len(word) >= SHORTEST_WORD or unit.last - unit.first > 1
    is_own = before[:1].isdigit() or before in lexicon.words("small", "tens")
    return is_long and not is_singular and not is_own


def is_announced(words: list[str], unit: Phrase) -> bool:
    before, after = (words[n] if 0 <= n < len(words) else "" for n in (unit.first - 1, unit.last))
    if words[unit.first] in lexicon.words("one_unit"):
        return False
    return before in lexicon.words("in") or (before in ("(", "[", ",") and after in ")].")


@lru_cache(maxsize=2**12)
def units_wanted(name: str, description: str) -> list[Unit]:
    """
    >>> [unit.size for unit in units_wanted("wait_ms", "") + units_wanted("x", "In km, to 5 miles")]
    [Fraction(1, 1000), Fraction(1000, 1)]
    """
    named, told = list(words_in(name)), tokens_in(description)
    is_suffix = len("".join(named)) > 1 and named[-1] not in lexicon.words("bound", "calendar_part")
    in_name = [
        phrase
        for phrase in units_in(named)
        if (is_counted(named, phrase) or (is_suffix and phrase.last == len(named)))
        and not lexicon.ending(named, phrase.first, "per")
    ]
    in_text = units_in(told)
    announced = [phrase for phrase in in_text if is_announced(told, phrase)]
    counted = [phrase for phrase in in_text if is_counted(told, phrase)]
    # A name can leave it open: an "m" is a metre or a minute, and "degrees" are of any scale.
    if announced and (len(in_name) > 1 or [phrase.value for phrase in in_name] == [DEGREES]):
        in_name = []
    chosen = in_name or announced or counted
    return list(dict.fromkeys(phrase.value for phrase in chosen if phrase.value != PERCENT))
