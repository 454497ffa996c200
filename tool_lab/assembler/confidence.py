"""The chance that all the calls of a reply are right: a logistic model on plain signs."""

from __future__ import annotations

import argparse
import math
from collections.abc import Mapping

from tool_lab.assembler.accounting import Account, places
from tool_lab.assembler.confidence_weights import FITTED
from tool_lab.assembler.intent import clauses
from tool_lab.assembler.joint import worth
from tool_lab.assembler.types import LEFT_OUT, Offers, Relevance, taken_by
from tool_lab.assembler.weights import WEIGHTS
from tool_lab.core.scripts import share

THRESHOLD = 0.5
Signs = dict[str, float]
WIDEST = 3.0  # Beyond so many points, a wider lead says no more.
SHARPNESS = 2.2  # Each point makes a value e to this power times as likely.
SYMBOLS = frozenset("{}[]<>=/\\")


def rivalry(account: Account, offers: Offers) -> Signs:
    """How near other values came to winning, or to making a further call."""
    leads, doubt, repeats = [WIDEST], 0.0, [-1.0]
    for tool, values in account.choices:
        for argument in offers(tool):
            value = values[argument.name]
            # In one of several calls, the values of the others are no rivals.
            used = [c.values[argument.name].value for c in account.choices if c.tool is tool]
            rivals = [one for one in argument.candidates if one.value not in used]
            leads += [value.score - rival.score for rival in rivals[:1]]
            others = taken_by(one for one in account.values if one is not value)
            scores = [rival.score for rival in rivals if not rival.tokens & others]
            scores += [WEIGHTS["good_value"]] if argument.is_required else []
            doubt += math.log1p(math.fsum(math.exp(SHARPNESS * (n - value.score)) for n in scores))
            spare = (one for one in rivals if one.tokens and not one.tokens & account.taken)
            repeats += [worth(account.text, [value], one) for one in spare if value.tokens]
    return {
        "least_lead_of_value": min(leads),
        "doubt_of_values": math.sqrt(doubt),
        "nearest_further_call": min(WIDEST, max(repeats)),
    }


def signs_of(relevance: Relevance, account: Account, offers: Offers) -> Signs:
    text, choices = account.text, account.choices
    pairs = [(a, values[a.name]) for tool, values in choices for a in offers(tool)]
    given = [(argument, value) for argument, value in pairs if value.value is not LEFT_OUT]
    texts = [(argument, one) for argument, one in given if one.family in ("spans", "quoted")]
    built = [one for _, one in given if one.family in ("lists", "objects")]
    left = (text.words[n] for n in places(~account.taken, text))
    return rivalry(account, offers) | {
        "relevance": relevance.points,
        "lead_of_tool": min(WIDEST, relevance.lead),
        "values_left_out": math.log1p((len(pairs) - len(given)) / len(choices)),
        "no_value": not given,
        "plain_text_value": any(value.kind in ("phrase", "tail", "whole") for _, value in given),
        "text_needs_a_form": any(argument.has_form for argument, _ in texts),
        "place_lacks_region": any(a.wants_region and "," not in str(v.value) for a, v in given),
        "list_or_object_built": any("in_brackets" not in value.evidence for value in built),
        "words_left": math.log1p(len(account.content_left)),
        "symbols_left": math.log1p(sum(word in SYMBOLS for word in left)),
        "calls": math.log(len(choices)),
        "clauses_for_each_call": math.log(max(1, len(clauses(text)) / len(choices))),
        "sentences": math.log1p(text.sentences[text.asked - 1]),
        "place": any(argument.is_place for argument, _ in given),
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
