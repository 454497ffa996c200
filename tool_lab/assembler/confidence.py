"""The chance that all the calls of a reply are right: a logistic model on plain signs."""

from __future__ import annotations

import argparse
import math
from collections.abc import Mapping

from tool_lab.assembler.accounting import Account
from tool_lab.assembler.confidence_weights import FITTED
from tool_lab.assembler.intent import clauses
from tool_lab.assembler.types import LEFT_OUT, Offers, Relevance
from tool_lab.assembler.words import is_content
from tool_lab.core.scripts import share

THRESHOLD = 0.5
Signs = dict[str, float]
WIDEST = 3.0  # Beyond so many points, a wider lead says no more.


def signs_of(relevance: Relevance, account: Account, offers: Offers) -> Signs:
    text, choices = account.text, account.choices
    leads, lacks_region = [], False
    for choice in choices:
        for argument in offers(choice.tool):
            value = choice.values[argument.name]
            # In one of several calls, the values of the others are no rivals.
            used = [c.values[argument.name].value for c in choices if c.tool is choice.tool]
            rival = next((c.score for c in argument.candidates if c.value not in used), -math.inf)
            is_bare = isinstance(value.value, str) and "," not in value.value
            lacks_region |= argument.wants_region and is_bare
            leads.append(min(WIDEST, value.score - rival))
    given = [value for value in account.values if value.value is not LEFT_OUT]
    left, profiles = account.content_left, account.context.profiles
    content = sum(map(is_content, text.words[: text.asked]))
    names = [n for n in left if text.written(n)[0].isupper() and not text.opens_sentence(n)]
    told = [profiles[choice.tool.name].weights.keys() for choice in choices]
    kinds = [value.kind for value in given]
    return {
        "relevance": relevance.points,
        "lead_of_tool": min(WIDEST, relevance.lead),
        "share_of_tool_named": min(len(stems & text.stems) / max(1, len(stems)) for stems in told),
        "least_lead_of_value": min(leads, default=WIDEST),
        "weakest_value": min([WIDEST * 2, *(value.score for value in given)]),
        "values_left_out": math.log1p((len(account.values) - len(given)) / len(choices)),
        "no_value": not given,
        "plain_text_value": "phrase" in kinds,
        "name_value": "name" in kinds,
        "place_lacks_region": lacks_region,
        "value_not_in_request": any(not value.tokens for value in given),
        "share_of_numbers": kinds.count("number") / max(1, len(kinds)),
        "words_left": math.log1p(len(left)),
        "share_of_words_left": len(left) / max(1, content),
        "names_left": math.log1p(len(names)),
        "words_of_other_tools_left": math.log1p(sum(map(account.context.is_tools_word, left))),
        "calls": math.log(len(choices)),
        "clauses_for_each_call": math.log(max(1, len(clauses(text)) / len(choices))),
        "sentences": math.log1p(text.sentences[text.asked - 1]),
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
