"""From which confidence a pick is acted on or asked about. No row is judged by its own fit."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from operator import attrgetter
from string import ascii_lowercase
from typing import NamedTuple

from runfiles import sha256
from tool_lab.comparison.cost_curves import (
    Jump,
    ScoredPick,
    above,
    fit,
    fits_by_price,
    scored_picks,
)
from tool_lab.comparison.limits import Bars
from tool_lab.comparison.prices import Prices
from tool_lab.comparison.results import Bin, CurvePoint, Questions, Threshold
from tool_lab.comparison.rounding import shortened
from tool_lab.core.requests import request_text
from tool_lab.core.types import ASK, Decision, Policy, Row, outcome
from tool_lab.stats.intervals import MIN_GROUPS, Groups

FOLDS = 5
BY_REQUEST = "five folds by request"
MAX_LEFT_OUT_GROUPS = 20
CURVE_POINTS = 100
NO_BARS = Bars()
Training = Iterator[tuple[int, Sequence[ScoredPick]]]


class Thresholded(NamedTuple):
    decisions: list[Decision]
    record: Threshold
    before: Sequence[Decision]  # with no threshold
    jumps: Sequence[Jump] = ()  # where a rerun at another price would fit other thresholds
    policies: Sequence[Policy] = ()  # the one by which each row was judged


class Folded(NamedTuple):
    """A router's own decisions, and for each fold the picks on which its bounds may be fitted."""

    decisions: Sequence[Decision]
    ascending: Sequence[ScoredPick]
    scheme: str
    fold_of: Sequence[int]
    training: Callable[[], Training]


class Folds(NamedTuple):
    """The same for every router."""

    scheme: str
    of_row: Sequence[int]
    judging: Sequence[set[int]]  # for each row, all the folds in which its text stands


def folds_of(rows: Sequence[Row], groups: Groups) -> Folds:
    texts = [request_text(row.task.request) for row in rows]
    if MIN_GROUPS <= len(groups.sizes) <= MAX_LEFT_OUT_GROUPS:
        scheme, of_row = "leave one group out", groups.of_row
    else:
        scheme, of_row = BY_REQUEST, request_folds(texts, rows)
    return Folds(scheme, of_row, list(map(folds_by_text(texts, of_row).__getitem__, texts)))


def request_folds(texts: Sequence[str], rows: Sequence[Row]) -> list[int]:
    """Each row's fold. Rows with one `request_text` go by the same one of their spellings."""
    spellings: dict[str, str] = {}
    for text, row in zip(texts, rows):
        spellings[text] = min(row.task.request, spellings.get(text, row.task.request))
    return [fold_number(spellings[text]) for text in texts]


def folds_by_text(texts: Sequence[str], fold_of: Sequence[int]) -> dict[str, set[int]]:
    """The folds that judge each text. There may be several, if it stands in several groups."""
    judging: dict[str, set[int]] = {}
    for text, fold in zip(texts, fold_of):
        judging.setdefault(text, set()).add(fold)
    return judging


def fold_number(text: str) -> int:
    return int(sha256(text.encode("utf-8", "surrogatepass")), 16) % FOLDS


def in_its_folds(
    rows: Sequence[Row], decisions: Sequence[Decision], folds: Folds, prices: Prices
) -> Folded:
    ascending, judging = scored_picks(rows, decisions, prices), folds.judging

    def training() -> Training:
        for fold in sorted(set(folds.of_row)):
            yield fold, [pick for pick in ascending if fold not in judging[pick.row]]

    return Folded(decisions, ascending, folds.scheme, folds.of_row, training)


def in_folds(folded: Folded) -> dict[int, list[ScoredPick]]:
    judged: dict[int, list[ScoredPick]] = {fold: [] for fold in set(folded.fold_of)}
    for scored in folded.ascending:
        judged[folded.fold_of[scored.row]].append(scored)
    return judged


def not_barred(picks: Sequence[ScoredPick], bar: Policy) -> Sequence[ScoredPick]:
    return picks if bar == Policy() else [s for s in picks if bar.acts(s.tool, s.confidence)]


def with_threshold(
    rows: Sequence[Row],
    folded: Folded,
    prices: Prices,
    given: float | None,
    *,
    bars: Bars = NO_BARS,
) -> Thresholded:
    """The picks after refusals, and a record of how the threshold was set.

    Unless one is given, each fold is judged with a threshold that is fitted on other picks.
    """
    decisions = folded.decisions
    if given is not None:
        points = curve(rows, decisions, folded.ascending)
        record: Threshold = {"mode": "given", "threshold": given, "curve": points}
        row_policies = [Policy(given)] * len(rows)
        return Thresholded(
            list(map(Policy.applied, row_policies, decisions)), record, decisions, (), row_policies
        )
    price, judged, policies, jumps = prices.units["spurious"], in_folds(folded), {}, []
    for fold, others in folded.training():
        bar = bars.of_part(others)
        thresholds, turns = fits_by_price(not_barred(others, bar), price)
        cheapest = thresholds[bisect_left(turns, price)]
        policies[fold] = bar._replace(threshold=max(cheapest, bar.threshold))
        picks = not_barred(judged[fold], bar)
        cuts = [bisect_left(picks, (threshold,)) for threshold in thresholds]
        for turn, start, end in zip(turns, cuts, cuts[1:]):
            if refused := picks[start:end]:
                spared = sum([scored.follows_price for scored in refused])
                jumps.append(Jump(turn, sum([s.change for s in refused]) + spared * price, -spared))
    bar = bars.policy
    cheapest = shortened(fit(not_barred(folded.ascending, bar)), folded.ascending)
    on_all = bar._replace(threshold=max(cheapest, bar.threshold))
    record = held_out_record(rows, folded, prices, policies, on_all)
    row_policies = [policies[fold] for fold in folded.fold_of]
    return Thresholded(
        list(map(Policy.applied, row_policies, decisions)), record, decisions, jumps, row_policies
    )


def held_out_record(
    rows: Sequence[Row],
    folded: Folded,
    prices: Prices,
    policies: Mapping[int, Policy],
    on_all: Policy,
) -> Threshold:
    picks = [on_all.pick(decision.pick, decision.confidence) for decision in folded.decisions]
    cost = prices.cost(Counter(zip([row.answer for row in rows], picks)))
    letters = dict(zip(policies, ascii_lowercase))
    record: Threshold = {
        "mode": "held_out",
        "scheme": folded.scheme,
        "by_fold": [policy.threshold for policy in policies.values()],
        "row_folds": "".join(map(letters.__getitem__, folded.fold_of)),
        "fitted_on_all_rows": on_all.threshold,
        "cost_on_all_rows": prices.amount(cost),
        "curve": curve(rows, folded.decisions, folded.ascending),
    }
    if by_tool := {
        tool: floor for tool, floor in on_all.by_tool.items() if floor > on_all.threshold
    }:
        record["tool_thresholds"] = by_tool
    return record


def policy_of(record: Threshold) -> Policy:
    """The policy to deploy."""
    return Policy(to_deploy(record), record.get("ask_from"), record.get("tool_thresholds", {}))


def to_deploy(record: Threshold) -> float:
    return record["threshold"] if record["mode"] == "given" else record["fitted_on_all_rows"]


def can_refuse(record: Threshold) -> bool:
    """Whether the threshold to deploy is more than a way to say that nothing is refused."""
    return to_deploy(record) > min(0.0, record["curve"][0]["threshold"])


def curve(
    rows: Sequence[Row], decisions: Sequence[Decision], ascending: Sequence[ScoredPick]
) -> list[CurvePoint]:
    """Spurious and missed picks on all rows as the threshold rises. It describes, and no more."""
    outcomes = [outcome(row.answer, decision.pick) for row, decision in zip(rows, decisions)]
    spurious, missed = outcomes.count("spurious"), outcomes.count("missed")
    points = []
    for confidence, equals in groupby(ascending, attrgetter("confidence")):
        points.append((confidence, spurious, missed))
        for scored in equals:
            spurious -= scored.kept == "spurious"
            missed += scored.refused == "missed"
    points = points[:: len(points) // CURVE_POINTS + 1]
    points.append((above(ascending[-1].confidence) if ascending else 0.0, spurious, missed))
    return [{"threshold": t, "spurious": s, "missed": m} for t, s, m in points]


BINS = 20


def acting(pick: ScoredPick, bar: Policy, price: int) -> tuple[int, bool]:
    """What a pick above the threshold costs, and whether that is the price of a spurious one.

    One that a limit bars is asked about even there.
    """
    if bar.acts(pick.tool, pick.confidence):
        return pick.refusal - pick.change, pick.follows_price
    return price, False


class Bands:
    """The cheapest two bounds for some picks.

    Below any threshold, the best place to begin asking does not depend on what acting costs. So
    one pass finds it for them all, and the threshold is then fitted as any other is.
    """

    def __init__(self, ascending: Sequence[ScoredPick], bar: Policy, prices: Prices) -> None:
        price, self.bar = prices.ask or 0, bar
        self.seen: list[float] = []  # each confidence
        self.starts = [0]  # For a threshold at each, and past the last: where asking begins.
        steps, refusing, least = [], 0, 0
        for confidence, group in groupby(ascending, attrgetter("confidence")):
            equals = list(group)
            refusing += sum([pick.refusal for pick in equals])
            asking = least + price * len(equals)
            self.seen.append(confidence)
            self.starts.append(len(self.seen) if refusing <= asking else self.starts[-1])
            growth, least = min(refusing, asking) - least, min(refusing, asking)
            for pick in equals:
                cost, follows_price = acting(pick, bar, price)
                steps.append(ScoredPick(confidence, 0, "", "", growth - cost, follows_price))
                growth = 0
        self.thresholds, self.turns = fits_by_price(steps, prices.units["spurious"])
        self.cheapest = self.thresholds[bisect_left(self.turns, prices.units["spurious"])]

    def policy(self, threshold: float) -> Policy:
        end = bisect_left(self.seen, threshold)
        start = self.starts[end]
        ask_from = (
            threshold if start == end else self.seen[start] if start else min(0.0, self.seen[0])
        )
        return Policy(max(threshold, self.bar.threshold), ask_from, self.bar.by_tool)


def jumps_of(bands: Bands, judged: Sequence[ScoredPick], prices: Prices) -> list[Jump]:
    """How the cost of the judged picks jumps, as the price of a spurious pick moves the bounds."""
    price, spurious = prices.ask or 0, prices.units["spurious"]
    acts = [acting(pick, bands.bar, price) for pick in judged]
    refused = [0, *accumulate(pick.refusal for pick in judged)]
    fixed = [0, *accumulate(cost - (spurious if follows else 0) for cost, follows in acts)]
    moving = [0, *accumulate(follows for _, follows in acts)]
    lines = []
    for threshold in bands.thresholds:
        start, end = (
            bisect_left(judged, (b,)) for b in (bands.policy(threshold).ask_from, threshold)
        )
        lines.append((refused[start] + price * (end - start) - fixed[end], -moving[end]))
    return [
        Jump(turn, after[0] - before[0], after[1] - before[1])
        for turn, before, after in zip(bands.turns, lines, lines[1:])
        if before != after
    ]


def histogram(ascending: Sequence[ScoredPick]) -> list[Bin]:
    """The right picks and the others, in equal stretches of confidence. It only describes."""
    if not ascending:
        return []
    low, high = ascending[0].confidence, above(ascending[-1].confidence)
    width = (high - low) / BINS
    places = (min(BINS - 1, int((pick.confidence - low) / width)) for pick in ascending)
    counts = Counter(zip(places, (pick.kept == "correct" for pick in ascending)))
    edges = [float(f"{low + n * width:.12g}") for n in range(BINS + 1)]
    return [
        {
            "start": edges[n],
            "end": edges[n + 1],
            "right": counts[n, True],
            "in_error": counts[n, False],
        }
        for n in range(BINS)
    ]


def with_asking(
    rows: Sequence[Row], folded: Folded, prices: Prices, given: float | None, bars: Bars
) -> Thresholded:
    """The decisions with ASK where it asks. With a `given` threshold, only asking is fitted."""

    def fitted(picks: Sequence[ScoredPick], bar: Policy) -> tuple[Bands, Policy]:
        bands = Bands(picks, bar if given is None else Policy(), prices)
        return bands, bands.policy(bands.cheapest if given is None else given)

    judged, policies, jumps = in_folds(folded), {}, []
    for fold, others in folded.training():
        bands, policies[fold] = fitted(others, bars.of_part(others))
        jumps += jumps_of(bands, judged[fold], prices) if given is None else []
    _, on_all = fitted(folded.ascending, bars.policy)
    threshold = shortened(on_all.threshold, folded.ascending) if given is None else given
    ask_from = threshold
    if on_all.ask_from != on_all.threshold:
        ask_from = shortened(on_all.ask_from or 0.0, folded.ascending)
    on_all = Policy(threshold, ask_from, on_all.by_tool)
    record: Threshold = {
        **held_out_record(rows, folded, prices, policies, on_all),
        "ask_from": ask_from,
        "asked_on_all_rows": sum(
            on_all.pick(scored.tool, scored.confidence) == ASK for scored in folded.ascending
        ),
        "ask_from_by_fold": [policy.ask_from or 0.0 for policy in policies.values()],
        "confidences": histogram(folded.ascending),
    }
    row_policies = [policies[fold] for fold in folded.fold_of]
    decisions = list(map(Policy.applied, row_policies, folded.decisions))
    return Thresholded(decisions, record, folded.decisions, jumps, row_policies)


def questions(
    rows: Sequence[Row], decisions: Sequence[Decision], before: Sequence[Decision]
) -> Questions:
    """What the router would have done on the rows where the person was asked."""
    asked = zip(rows, decisions, before)
    kinds = Counter(outcome(row.answer, unasked.pick) for row, d, unasked in asked if d.pick == ASK)
    return {
        "needless": kinds["correct"],
        "no_tool": kinds["spurious"],
        "other_tool": kinds["wrong"],
    }
