"""What a schema says of one argument: its type, options, form, and words that announce it."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime, time
from fractions import Fraction
from functools import lru_cache
from typing import Any

from runfiles import Json
from tool_lab.assembler import lexicon
from tool_lab.assembler.grammar.units import CURRENCIES, Unit, units_mentioned, units_wanted
from tool_lab.assembler.types import LEFT_OUT
from tool_lab.assembler.weights import WEIGHTS
from tool_lab.assembler.words import STOP, content_stems, stem, stems_of_class, words_in
from tool_lab.formats.schemas import simplified

DAY, CLOCK = "YYYY-MM-DD", "HH:MM"
FORMATS = {"date": DAY, "date-time": f"{DAY}T{CLOCK}:SSZ", "time": f"{CLOCK}:SSZ"}
FIELD = lexicon.pattern("form_letters")
IN_WORDS = re.compile(rf"\b{FIELD}(?:[-/.:]{FIELD})+\b", re.I)
FORM = re.compile(
    r"\b(?:(?:Y{2,4}|M{1,4}|Month|DD?)[-/., ]{0,2}){1,2}(?:Y{2,4}|MM|DD)(?![YMD])"
    r"(?:[T ]HH?:MM(?::SS)?Z?)?|HH?:MM(?::SS)?(?: ?AM/PM)?",
    re.I,
)


def in_letters(words: re.Match[str]) -> str:
    return re.sub(FIELD, lambda field: lexicon.meanings("form_letters")[field[0]], words[0].lower())


@lru_cache(maxsize=2**10)
def form_in(schema_format: str, description: str) -> str:
    """A pattern such as YYYY-MM-DD, from the schema's `format` or from its words or examples.

    >>> form_in("", "Дата, ДД.ММ.ГГГГ."), form_in("", "As in 2026-03-01 09:30")
    ('DD.MM.YYYY', 'YYYY-MM-DD HH:MM')
    """
    if schema_format in FORMATS:
        return FORMATS[schema_format]
    if match := FORM.search(IN_WORDS.sub(in_letters, description)):
        return match[0].upper()
    if match := re.search(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d)?(Z)?)?", description):
        clock = f"{match[1]}{CLOCK}{':SS' if match[2] else ''}{match[3] or ''}"
        return DAY + (clock if match[1] else "")
    if re.search("ISO.?8601", description):
        words = re.findall(r"\w+", description.lower())
        has_time = "time" in map(lexicon.meanings("sort").get, words)
        return f"{DAY}T{CLOCK}:SS" if has_time else DAY
    return CLOCK if re.search(lexicon.pattern("clock_24"), description) else ""


def iso_duration(months: Fraction, seconds: Fraction) -> str:
    """
    >>> iso_duration(Fraction(14), Fraction(0)), iso_duration(Fraction(0), Fraction(91_800))
    ('P1Y2M', 'P1DT1H30M')
    """
    minutes, seconds = divmod(seconds, 60)
    days, minutes = divmod(minutes, 24 * 60)
    long = "".join(f"{n}{mark}" for n, mark in zip((*divmod(months, 12), days), "YMD") if n)
    short = "".join(f"{n}{mark}" for n, mark in zip((*divmod(minutes, 60), seconds), "HMS") if n)
    return f"P{long}T{short}" if short else f"P{long or '0D'}"


def formatted(day: date, clock: time, form: str) -> str:
    """
    >>> formatted(date(2026, 3, 1), time(14, 5), "DD/MM/YYYY HH:MM")
    '01/03/2026 14:05'
    >>> formatted(date(2026, 3, 1), time(), "MM-DD-YYY")
    '03-01-2026'
    """
    when = datetime.combine(day, clock)
    hour = (when.hour - 1) % 12 + 1 if "AM/PM" in form else when.hour
    fields = {"AM/PM": "AM" if when.hour < 12 else "PM", "HH": f"{hour:02}", "H": str(hour)}
    fields |= {"YYYY": f"{when.year:04}", "YYY": f"{when.year:04}"}  # The second is a slip.
    fields |= {"YY": "%y", "MONTH": "%B", "MMMM": "%B", "MMM": "%b", ":MM": ":%M", "SS": "%S"}
    fields |= {"MM": "%m", "DD": "%d", "M": str(when.month), "D": str(when.day)}
    return re.sub("|".join(fields), lambda field: when.strftime(fields[field[0]]), form)


MOST_ARGUMENTS = 40
COUNTING = stems_of_class("counting")
IN_TURN = [pair.split() for pair in lexicon.meanings("in_turn")]
PREFIX = re.compile(r"\b[A-Za-z]{1,5}[-_](?=\d|\.\.\.|…|[a-z]*[A-Z\d])")  # of an id: "cus_8Xk"
DIFFERENCE = re.compile(lexicon.pattern("difference"), re.I)
DIGIT = re.compile(r"\d")
EXAMPLES = re.compile(r"""(?<!\w)['"«]([^'"»]{1,60})['"»](?!\w)""")
LISTED = re.compile(rf"\b{lexicon.pattern('example')}[,:]? ((?:[^.()'\"«]|\.\w)+)", re.I)
BETWEEN_EXAMPLES = re.compile(rf"[,/]|\b{lexicon.pattern('or', 'and', 'and_so_on')}\b")
ASIDE = re.compile(rf"\b{lexicon.pattern('aside')}|\. ", re.I)
DEFAULT = re.compile(
    rf"""\b{lexicon.pattern("default")}:?\s+(?:['"«]([^'"»]*)['"»]|(-?\d+(?:\.\d+)?(?:e-?\d+)?|\w+))""",
    re.I,
)
JOINT = lexicon.pattern("role")
GOVERNED = re.compile(rf" ({JOINT}) (?:{lexicon.pattern('article', 'the')} )?(\w+)")
DANGLING = re.compile(rf" {lexicon.pattern('to')} \w+ ({JOINT})\.?$")  # "The branch to merge into"
CUES: dict[str, list[str]] = {}
for _cue, _names in lexicon.entries("cue"):
    for _name in _names.split():
        CUES.setdefault(_name, []).append(stem(_cue))


class Slot:
    def __init__(
        self, name: str, schema: Json, is_required: bool, shared: Mapping[str, int]
    ) -> None:
        self.name, self.schema, self.is_required = name, schema, is_required
        self.type, schema_format = str(schema.get("type")), str(schema.get("format") or "")
        self.description, told = str(schema.get("description") or "")[:1500], gist(schema)
        self.cues = cues_of(name, told, shared)  # a stem -> how strongly it announces this argument
        self.name_stems = frozenset(name_stems(name))
        others, own = lexicon.entries("foreign_cue"), {*words_in(name)}
        self.foreign_cues = {cue for cue, names in others if own.intersection(names.split())}
        self.form = form_in(schema_format, self.description) if self.type == "string" else ""
        timed = "date" if re.search("[YD]", self.form) else "time"
        self.sort = timed if self.form else sort_of(name, told, schema_format)
        self.is_proper = not lexicon.words("proper").isdisjoint(own)
        self.examples = examples_in(schema, self.description)
        self.with_digits: set[bool] = set()  # whether each example has any
        self.default = default_of(schema, self.description)
        # 1 if it is a lower bound, and -1 if it is an upper one
        self.sides = sides_of(name, told, self.sort in ("date", "time", "year"))
        says_how_many = bool(re.search(lexicon.pattern("how_many"), told, re.I))
        self.is_identifier = is_code(name) and not says_how_many
        self.is_count = says_how_many or not COUNTING.isdisjoint(self.name_stems)
        self.is_difference = bool(DIFFERENCE.search(f"{name} {told}"))
        self.is_limit = self.name_stems <= COUNTING  # to a look-up's results
        self.is_number = self.type in ("integer", "number")
        self.units = units_wanted(name, self.description) if self.is_number else []
        self.calendar_part = calendar_part(name)
        self.units_of_all: list[Unit] = []  # the arguments of its object
        self.parts_of_all: set[str] = set()  # and their calendar parts
        self.other_names: set[str] = set()  # of the other texts whose name is one word
        self.currencies: list[str] = []  # the only ones that another argument allows


def slots_of(schema: Json, root: Json, purpose: str = "") -> list[Slot]:
    """An object's arguments as slots, the required ones first if there are too many. The `purpose`
    is the tool's description, in which "Add a user to a team" shows what "to" announces."""
    listed, required = schema.get("properties"), schema.get("required")
    required = required if isinstance(required, list) else []
    listed = listed if isinstance(listed, dict) else {}
    kept = set(sorted(listed, key=lambda name: name not in required)[:MOST_ARGUMENTS])
    parts = {name: simplified(part, root) for name, part in listed.items() if name in kept}
    parts = {name: parts[name] for name in in_spoken_order(list(parts))}
    shared = Counter(s for n in parts for s in {*name_stems(n), *content_stems(gist(parts[n]))})
    slots = [Slot(name, part, name in required, shared) for name, part in parts.items()]
    options = (part["enum"] for part in parts.values() if isinstance(part.get("enum"), list))
    currencies = [code for some in options for o in some if (code := str(o).upper()) in CURRENCIES]
    units = [unit for slot in slots for unit in slot.units]
    chosen_apart = {  # An amount is not converted where another argument takes its unit.
        unit.measures
        for slot in slots
        if units and slot.type == "string" and slot.name_stems & stems_of_class("unit_argument")
        for unit in units_mentioned(f"{slot.schema.get('enum')} {slot.description}")
    }
    calendar_parts, governed = {slot.calendar_part for slot in slots}, GOVERNED.findall(purpose)
    texts = (one for one in slots if one.type == "string" and "enum" not in one.schema)
    nouns = {s for one in texts if len(one.name_stems) == 1 for s in one.name_stems}
    for slot in slots:
        joints = [joint for joint, noun in governed if stem(noun) in slot.name_stems]
        joints += DANGLING.findall(gist(slot.schema))
        joints = [joint for joint in joints if joint not in slot.foreign_cues]
        slot.cues = dict.fromkeys(joints, WEIGHTS["cue_usual"]) | slot.cues
        slot.examples = [example for example in slot.examples if example not in parts]
        slot.with_digits = {bool(DIGIT.search(example)) for example in slot.examples}
        slot.units_of_all, slot.currencies = units, currencies
        slot.parts_of_all, slot.other_names = calendar_parts, nouns - slot.cues.keys()
        # `distance_km` is in km, whatever the other says.
        if chosen_apart and not units_wanted(slot.name, ""):
            slot.units = [unit for unit in slot.units if unit.measures not in chosen_apart]
    return slots


def in_spoken_order(names: list[str]) -> list[str]:
    """People give the width before the height, though a schema may be sorted by name.

    >>> in_spoken_order(["height", "path", "width"])
    ['width', 'path', 'height']
    """
    words = {word for name in names for word in words_in(name)}
    for pair in filter(words.issuperset, IN_TURN):
        first, second = ([n for n, name in enumerate(names) if w in words_in(name)] for w in pair)
        if len(first) == len(second) == 1 and (a := first[0]) > (b := second[0]):
            names[a], names[b] = names[b], names[a]
    return names


def gist(schema: Json) -> str:
    """The description up to its examples and defaults."""
    return before_aside(str(schema.get("description") or "")[:200])


@lru_cache(maxsize=2**10)
def before_aside(text: str) -> str:
    return ASIDE.split(text, maxsplit=1)[0]


def is_code(name: str) -> bool:
    return lexicon.meanings("sort").get("".join(words_in(name)[-1:])) == "code"


def name_stems(name: str) -> list[str]:
    words = [word for word in words_in(name) if not word.isdigit()]
    return [stem(word) for word in [w for w in words if w not in STOP] or words]


def cues_of(name: str, told: str, shared: Mapping[str, int]) -> dict[str, float]:
    """A stem that many arguments use, by `shared`, is a weaker cue."""
    cues = {s: WEIGHTS["cue_in_description"] / shared.get(s, 1) for s in content_stems(told)}
    for word in words_in(name):
        is_small = word in STOP and len(word) > 1  # as in `from_city`
        for usual in [*CUES.get(word, ()), *([word] if is_small else [])]:
            cues[usual] = WEIGHTS["cue_usual"]
    for s in name_stems(name):
        cues[s] = WEIGHTS["cue_in_name"] + WEIGHTS["cue_in_no_other_name"] / shared.get(s, 1)
    return cues


@lru_cache(maxsize=2**10)
def sort_of(name: str, told: str, schema_format: str) -> str:
    """By the format, or else the name's last word, its others, or the description's first few."""
    words, sorts = words_in(name), lexicon.meanings("sort")
    opening = [word for word in words_in(told) if word not in STOP][:3]
    for part in (words_in(schema_format), words[-1:], words, opening):
        named = {sorts.get(word) or sorts.get(word.removesuffix("s")) for word in part}
        if sort := next((sort for sort in sorts.values() if sort in named), ""):
            is_place = sort == "name" and any(sorts.get(w) == "place" for w in (*words, *part))
            if sort == "place" and "path" in map(sorts.get, opening):  # a file's `destination`
                return "path"
            if sort == "code" and re.search(lexicon.pattern("name_or_id"), told, re.I):
                return "handle"
            return "place" if is_place else str(sort)
    return ""


def calendar_part(name: str) -> str:
    """As `hour` for the argument `start_hour`, but nothing for `hours` or `per_hour`."""
    words = words_in(name)
    is_rate = not words or lexicon.words("per").intersection(words)
    return "" if is_rate else str(lexicon.meanings("calendar_part").get(words[-1], ""))


@lru_cache(maxsize=2**10)
def sides_of(name: str, told: str, is_timed: bool) -> frozenset[int]:
    sides = lexicon.meanings("bound")
    named = frozenset(sides[word] for word in words_in(name) if word in sides)
    unsure = () if is_timed else lexicon.words("deferral")  # as in "the price before the change"
    return named or frozenset(sides[w] for w in words_in(told) if w in sides and w not in unsure)


def examples_in(schema: Json, description: str) -> list[str]:
    examples, given = EXAMPLES.findall(description), schema.get("examples")
    for series in LISTED.findall(description):
        examples += (text.strip(" []\n") for text in BETWEEN_EXAMPLES.split(series))
    examples += map(str, given if isinstance(given, list) else [])
    short = (text for text in dict.fromkeys(examples) if 0 < len(text.split()) < 5)
    return [text for text in short if text.split()[0] not in STOP][:40]


def default_of(schema: Json, description: str) -> Any:
    if schema.get("default") is not None:
        return schema["default"]
    if not (match := DEFAULT.search(description)):
        return LEFT_OUT
    text, kind = match[1] if match[1] is not None else match[2], schema.get("type")
    if kind == "boolean":
        return {"true": True, "false": False}.get(text.lower(), LEFT_OUT)
    if kind in ("integer", "number"):
        with contextlib.suppress(ValueError):
            return int(text) if kind == "integer" else float(text)
    is_text = kind == "string" and (match[1] is not None or text.lower() not in STOP)
    return text if is_text else LEFT_OUT
