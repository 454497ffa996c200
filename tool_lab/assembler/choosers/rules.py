"""The chooser that needs no model: which functions, how many calls, and which values."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from math import fsum
from typing import NamedTuple

from cli import brief
from tool_lab.assembler.context import Context
from tool_lab.assembler.intent import DIFFERS, ENQUIRES, against, clauses, commands, mentions
from tool_lab.assembler.joint import Filling, clashes, fillings, repeated, separately
from tool_lab.assembler.profiles import Profile
from tool_lab.assembler.types import (
    Argument,
    Candidate,
    Choice,
    Offers,
    Plan,
    Relevance,
    lacking,
    taken_by,
)
from tool_lab.assembler.verbs import CHANGING, GENERAL, LOOK_UPS
from tool_lab.assembler.weights import WEIGHTS, total
from tool_lab.assembler.words import Text, content_stems, is_content, places
from tool_lab.core.types import Task, Tool

HUMP = re.compile("[a-z][A-Z]")


class Allowed(NamedTuple):
    tools: list[Tool]
    tokens: int = -1  # those that ask for something
    objection: str = ""  # why some tool is not among them


def allowed_by(task: Task, context: Context) -> Allowed:
    text, tools, profiles = context.text, task.catalog.callable_tools(), context.profiles
    if "refusal" in context.without:
        return Allowed(tools)
    barred = {n: some for n in profiles if (some := against(text, context.barred[n], profiles[n]))}
    scopes = [scope for barring_scopes in barred.values() for scope in barring_scopes]
    asking = ~taken_by(context.denials)
    if not barred:
        return Allowed(tools, asking)
    # What is said of a barred tool must not call up its neighbour, which shares its nouns.
    meant = (name for name in barred if barred[name][0].meaning not in (ENQUIRES, DIFFERS))
    shared = {stem for name in meant for stem in profiles[name].weights}
    own_words = {name: p.verbs | (p.weights.keys() - shared) for name, p in profiles.items()}
    unbarred = (tool for tool in tools if tool.name not in barred)
    tools = [tool for tool in unbarred if mentions(text, own_words[tool.name]) & asking]
    meaning, opening, first, last = scopes[0]
    words = brief(text.between(min(opening, first), last))
    return Allowed(tools, asking, f"the request {meaning}: {words}")


def stems_of(text: Text, tokens: int = -1) -> set[str]:
    stems = set()
    for n in places(tokens, text):
        if is_content(text.words[n]) and not text.words[n][0].isdigit():
            written = text.written(n)
            stems.add(text.stems[n])
            stems.update(content_stems(written) if HUMP.search(written) else ())
    return stems


def overlap(stems: set[str], profile: Profile, uses: Counter[str]) -> float:
    """The weight of the shared stems. One that many functions use, by `uses`, counts less."""
    return fsum(weight / uses[s] ** 0.5 for s, weight in profile.weights.items() if s in stems)


def name_share(stems: set[str], profile: Profile) -> float:
    names = profile.name, profile.title
    return max(len(stems.intersection(name)) / max(1, len(name)) for name in names)


def act_fit(text: Text, tokens: int, profile: Profile) -> float:
    """Whether a command among these tokens has the tool's verb, or another that changes things."""
    asked = {text.stems[n] for n in places(tokens & commands(text), text)} - LOOK_UPS
    return 1 if asked & profile.verbs else WEIGHTS["other_act"] * bool(asked & CHANGING - GENERAL)


MOST_FUNCTIONS = 6  # Only the most relevant get candidates.


class Asked(NamedTuple):
    """The part of a request that asks for something."""

    tokens: int
    stems: set[str]
    uses: Counter[str]  # how many functions have each stem


def best_filling(context: Context, arguments: list[Argument], region: int = -1) -> Filling | None:
    if "joint-choice" in context.without:
        return separately(arguments)
    return next(iter(fillings(arguments, region)), None)


def is_for_another(value: Candidate, spare: Sequence[Candidate]) -> bool:
    """As "main" is for `base` in "a branch from main", though the required `name` has no other."""
    least = value.score + WEIGHTS["better_for_another"]
    rivals = (one for one in spare if one.tokens & value.tokens and one.score > least)
    alike = (one for one in rivals if one.kind in (value.kind, "option"))
    return any(one.kind == "option" or not one.is_unannounced for one in alike)


class Option:
    """A function with its best values."""

    def __init__(self, context: Context, asked: Asked, tool: Tool, arguments: list[Argument]):
        text, profile = context.text, context.profiles[tool.name]
        self.tool, self.profile, self.arguments = tool, profile, arguments
        self.filling = filling = best_filling(context, arguments)
        chosen = filling.values if filling else ()
        required = {a.name: value for a, value in zip(arguments, chosen) if a.is_required}
        scores = ((value.score, name) for name, value in required.items())
        weakest, weakest_name = min(scores, default=(WEIGHTS["sure_value"], ""))
        lacked = [argument.name for argument in arguments if not argument.places]
        lacked += [weakest_name] if weakest < WEIGHTS["good_value"] else []
        ranked = sorted(zip(arguments, chosen), key=lambda pair: -pair[1].score)
        better = [value for _, value in ranked if "joint-choice" not in context.without]
        lacked += [a.name for n, (a, value) in enumerate(ranked) if clashes(value, better[:n])]
        spare = [p for a, one in zip(arguments, chosen) if not one.tokens for p in a.places]
        lacked += [name for name, one in required.items() if is_for_another(one, spare)]
        self.lacks = lacked[0] if lacked else ""  # a required argument with no good candidate
        values = fsum(min(WEIGHTS["best_value"], max(0, one.score)) for one in chosen if one.tokens)
        rest = stems_of(text, asked.tokens & ~taken_by(chosen))
        stems = asked.stems
        if profile.is_guarded and stems & profile.verbs:  # Each word will be accounted for.
            stems, rest = stems | profile.verbs, rest - profile.verbs
        share, act = name_share(stems, profile), act_fit(text, asked.tokens, profile)
        shared = fsum(weight for s, weight in profile.weights.items() if s in stems)
        explained = sum(s in profile.weights for s in rest) / len(rest) if rest else 1
        has_subject = shared or any(one.tokens & ~context.in_dates for one in chosen)
        spelt = {*profile.words}.intersection(text.words)  # with its digits and small words
        self.fit = total(  # which function is best
            rare_shared_words=overlap(asked.stems, profile, asked.uses),
            its_name_share=share,
            its_name_as_spelt=len(spelt) / max(1, len(profile.words)),
            its_act=act,
            its_values=min(values, WEIGHTS["most_of_its_values"]),
            lacks_value=bool(lacked),
            its_verb_unsaid=profile.changes and not asked.stems & profile.verbs,
        )
        self.relevance = total(  # whether that one is good enough
            shared_words=min(shared, WEIGHTS["most_shared_words"]),
            name_share=share,
            request_explained=explained if has_subject else 0,
            values_found=min(values, WEIGHTS["most_values_found"]),
            weakest_value_short=max(0, WEIGHTS["sure_value"] - weakest),
        )


def clause_fit(text: Text, asked: Asked, clause: int, profile: Profile) -> float:
    stems, act = stems_of(text, clause & asked.tokens), max(0, act_fit(text, clause, profile))
    return overlap(stems, profile, asked.uses) + name_share(stems, profile) + total(its_act=act)


def further_functions(
    context: Context, asked: Asked, options: Sequence[Option]
) -> list[tuple[Option, int]]:
    """The best function and any other that a clause of its own asks for, each with its tokens."""
    parts = clauses(context.text)
    stems = [stems_of(context.text, tokens & asked.tokens) for tokens in parts]
    scores = [[clause_fit(context.text, asked, part, o.profile) for o in options] for part in parts]
    chosen = [0]
    for number, option in enumerate(options[1:], 1):
        others = set().union(*(options[n].profile.name for n in chosen))
        weights = option.profile.weights
        telling = {s for s in weights if weights[s] > WEIGHTS["word_of_arguments"]} - others
        rows = (row for row, clause in zip(scores, stems) if clause & telling)
        lead = max((row[number] - max(row[n] for n in chosen) for row in rows), default=0)
        if lead >= WEIGHTS["further_tool_lead"] and not option.lacks:
            chosen.append(number)
    tokens = dict.fromkeys(chosen, 0)
    best = [max(chosen, key=row.__getitem__) for row in scores]
    named = [n if row[n] >= WEIGHTS["own_clause"] else None for n, row in zip(best, scores)]
    owner = next((number for number in named if number is not None), 0)
    for part, own in zip(parts, named):  # A clause that names none goes with the one before.
        owner = owner if own is None else own
        tokens[owner] |= part
    owned = [(options[number], own) for number, own in tokens.items() if own]
    owned.sort(key=lambda pair: pair[1] & -pair[1])  # by the first token
    return owned if len(owned) > 1 else [(options[0], -1)]


def choices_of(context: Context, option: Option, region: int) -> list[Choice]:
    arguments = option.arguments
    filling = option.filling if region == -1 else best_filling(context, arguments, region)
    assert filling
    is_single = "several-calls" in context.without
    rows = [filling.values] if is_single else repeated(context.text, arguments, filling, region)
    return [Choice(option.tool, {a.name: one for a, one in zip(arguments, row)}) for row in rows]


def by_rules(task: Task, context: Context, offers: Offers) -> Plan:
    may_refuse, profiles = "refusal" not in context.without, context.profiles
    tools, tokens, objection = allowed_by(task, context)
    uses = Counter(s for profile in profiles.values() for s in profile.weights)
    asked = Asked(tokens, stems_of(context.text, tokens), uses)
    tools.sort(key=lambda tool: -overlap(asked.stems, profiles[tool.name], uses))
    # A shared noun is not enough to destroy something: "Keep the file" must not delete it.
    unnamed = {n for n, p in profiles.items() if p.destroys and not mentions(context.text, p.verbs)}
    tools = [tool for tool in tools if not may_refuse or tool.name not in unnamed]
    options = [Option(context, asked, tool, offers(tool)) for tool in tools[:MOST_FUNCTIONS]]
    options.sort(key=lambda option: (option.filling is None and not may_refuse, -option.fit))
    unfit = Plan([], objection or "no function is relevant to the request")
    if not options:
        return unfit
    # A tool that is named in full is meant, even if another has all its values and it has not.
    named = [o for o in options if o.profile.name[1:] and name_share(asked.stems, o.profile) == 1]
    # So is one whose thing is named, against a shared verb: "set a timer" is no `set_volume`.
    whole = (o for o in options if o.profile.things and o.profile.things <= asked.stems)
    named = named or [option for option in whole if not option.lacks]
    leader = options[0].profile
    is_named = asked.stems & (leader.things or leader.verbs) or asked.stems & leader.verbs - GENERAL
    # But the "calendar" of "my work calendar" may only announce an argument of the leader.
    named = [one for one in named if options[0].lacks or not one.profile.things <= leader.arguments]
    if named and may_refuse and not is_named:
        options.sort(key=lambda option: option is not named[0])
    best = options[0]
    is_relevant = best.relevance >= WEIGHTS["relevant"] or not may_refuse
    if best.filling is None or (best.lacks and may_refuse):
        is_meant = is_relevant or (best.fit > 0 and not objection)
        # Nobody should be asked for the values of a harmful call that was not asked for.
        is_meant &= not best.profile.is_guarded or bool(mentions(context.text, best.profile.verbs))
        return lacking(best.tool, best.lacks) if is_meant else unfit
    if not is_relevant:
        return unfit
    is_single = len(options) == 1 or context.without & {"several-calls", "several-functions"}
    chosen = [(best, -1)] if is_single else further_functions(context, asked, options)
    if len(chosen) == MOST_FUNCTIONS < len(tools):
        return Plan([], f"it may need more than {MOST_FUNCTIONS} tools, so split it")
    rival = next((one for one in options if all(one is not o for o, _ in chosen)), None)
    relevance = Relevance(best.relevance, best.fit - rival.fit if rival else math.inf)
    if rival and may_refuse and abs(relevance.lead) < WEIGHTS["least_lead"]:
        return Plan([], f"it fits {best.tool.name} no better than {rival.tool.name}")
    choices = [choice for pair in chosen for choice in choices_of(context, *pair)]
    return Plan(choices, relevance=relevance)
