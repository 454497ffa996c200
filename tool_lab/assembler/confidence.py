"""The chance that all the calls of a reply are right: a logistic model on plain signs."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterator, Mapping
from itertools import combinations, islice

from tool_lab.assembler import lexicon
from tool_lab.assembler.accounting import Account
from tool_lab.assembler.confidence_weights import FITTED
from tool_lab.assembler.grammar.phrases import QUANTITY, days_ahead
from tool_lab.assembler.intent import questions
from tool_lab.assembler.joint import worth
from tool_lab.assembler.types import (
    LEFT_OUT,
    Argument,
    Candidate,
    Choice,
    Offers,
    Relevance,
    taken_by,
)
from tool_lab.assembler.weights import WEIGHTS
from tool_lab.assembler.words import is_content
from tool_lab.core.scripts import share

THRESHOLD = 0.5
POINTING = lexicon.words("pointing")
Signs = dict[str, float]
NARROW, WIDEST = 0.6, 3.0  # points of a lead. Beyond the second, a wider one says no more.
SHARPNESS = 2.2  # Each point makes a value e to this power times as likely.


def rivalry(account: Account, offers: Offers) -> Signs:
    """How near other values came to winning, or to making a further call."""
    doubt, repeats = 0.0, [-1.0]
    for tool, values in account.choices:
        for argument in offers(tool):
            value = values[argument.name]
            # In one of several calls, the values of the others are no rivals.
            used = [c.values[argument.name].value for c in account.choices if c.tool is tool]
            rivals = [one for one in argument.candidates if one.value not in used]
            others = taken_by(one for one in account.values if one is not value)
            scores = [rival.score for rival in rivals if not rival.tokens & others]
            scores += [WEIGHTS["good_value"]] if argument.is_required else []
            doubt += math.log1p(math.fsum(math.exp(SHARPNESS * (n - value.score)) for n in scores))
            spare = (one for one in rivals if one.tokens and not one.tokens & account.taken)
            repeats += [worth(account.text, [value], one) for one in spare if value.tokens]
    return {
        "doubt_of_values": math.sqrt(doubt),
        "nearest_further_call": min(WIDEST, max(repeats)),
    }


def could_trade(choice: Choice, offers: Offers) -> bool:
    """Whether two arguments would do about as well with each other's words."""
    for one, other in combinations(offers(choice.tool), 2):
        own, theirs = choice.values[one.name], choice.values[other.name]
        if own.tokens and theirs.tokens and one.twins != other.twins:
            traded = score_at(one, theirs.tokens) + score_at(other, own.tokens)
            if own.score + theirs.score - traded < NARROW:
                return True
    return False


def score_at(argument: Argument, tokens: int) -> float:
    return max((one.score for one in argument.places if one.tokens == tokens), default=-math.inf)


def subjects(account: Account) -> Iterator[int]:
    """The first word of what each question or command is about: the mean, in "what is the mean".
    "The two best" does not say."""
    text, counts = account.text, taken_by(account.context.values)
    for opening in (*questions(text), *account.commands):
        rest = (n for n in range(opening + 1, text.sentence_end(opening)) if not counts >> n & 1)
        telling = (n for n in rest if is_content(text.words[n]) and text.words[n] not in POINTING)
        yield from islice(telling, 1)


def leftovers(account: Account) -> Signs:
    """What the calls leave unexplained."""
    text, left = account.text, account.content_left
    unused = [
        v for v in account.unused if not v.partner & account.taken and days_ahead(text, v) != 0
    ]
    figures = [one for one in unused if one.kind != QUANTITY or text.words[one.first][0].isdigit()]
    names = [n for n in left if text.written(n)[0].isupper() and not text.opens_sentence(n)]
    quoted = any(account.context.in_quotes >> n & 1 for n in left)
    left_out = sum(value.value is LEFT_OUT for value in account.values)
    end, asked = account.of_calls.bit_length(), [n in left for n in subjects(account)]
    return {
        "share_of_words_left": len(left) / max(1, sum(map(is_content, text.words[: text.asked]))),
        "share_of_subjects_left": sum(asked) / max(1, len(asked)),
        "words_left_at_the_end": math.log1p(sum(n >= end for n in left)),
        "words_for_arguments_left_out": math.log1p(min(len(left), left_out)),
        "names_left": math.log1p(len(names) + quoted),
        "numbers_and_dates_left": math.log1p(len(figures)),
    }


def own_score(value: Candidate) -> float:
    """Without what it gains by having no rival, as any word of a request for no tool does."""
    return value.score - sum(
        value.evidence.get(n, 0) for n in ("share_of_new_words", "only_number")
    )


def signs_of(relevance: Relevance, account: Account, offers: Offers) -> Signs:
    pairs = [(a, values[a.name]) for tool, values in account.choices for a in offers(tool)]
    pairs = [(argument, value) for argument, value in pairs if value.value is not LEFT_OUT]
    given = [value for _, value in pairs]
    stated = [value.tokens for value in given if value.tokens]
    further = sum(
        word in lexicon.words("again") for word in account.text.words[: account.text.asked]
    )
    return {
        "relevance": relevance.points,
        "lead_of_tool": min(WIDEST, relevance.lead),
        "weakest_value": min([WIDEST, *map(own_score, given)]),
        "values_could_trade": any(could_trade(choice, offers) for choice in account.choices),
        "place_lacks_region": any(a.wants_region and "," not in str(v.value) for a, v in pairs),
        "values_unannounced": math.log1p(sum(value.is_unannounced for value in given)),
        "calls_share_a_value": len({*stated}) < len(stated),
        "more_is_asked": math.log1p(max(0, further + 1 - len(account.choices))),
        **rivalry(account, offers),
        **leftovers(account),
    }


def chance(signs: Signs, weights: Mapping[str, float]) -> float:
    """A new sign has no weight until the model is fitted again."""
    terms = (weights.get(name, 0.0) * value for name, value in signs.items())
    odds = math.fsum([weights["constant"], *terms])
    return 1 / (1 + math.exp(-max(-30, odds)))


def confidence(signs: Signs) -> float:
    """Never certain, and rounded, so that no last digit of one system decides a refusal."""
    return min(0.999, round(chance(signs, FITTED), 3))


def add_threshold_flag(parser: argparse._ActionsContainer) -> None:
    purpose = f"have the assembler refuse below this confidence (default: {THRESHOLD})"
    parser.add_argument("--threshold", metavar="VALUE", type=share, help=purpose)


def threshold_of(args: argparse.Namespace) -> float:
    return THRESHOLD if args.threshold is None else float(args.threshold)
