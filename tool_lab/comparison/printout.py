"""The comparison as tables and sentences, for the terminal and for the report's details."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from tool_lab.comparison.advice import decision_lines, is_about_routers, is_held_out
from tool_lab.comparison.methods import source_of
from tool_lab.comparison.pairs import RULES
from tool_lab.comparison.prices import ERRORS
from tool_lab.comparison.promises import limit_lines
from tool_lab.comparison.results import Calibration, Comparison, Figures, Pair, Rate, Threshold
from tool_lab.comparison.sheets import ToLabel
from tool_lab.comparison.thresholds import can_refuse
from tool_lab.comparison.triggers import (
    agents_in,
    blind_spots,
    by_name,
    held_back_lines,
    score_line,
    trigger_table,
)
from tool_lab.core.wording import amount, duration, p_value, plural, series
from tool_lab.pages.terminal import block, fitted_table

VERDICTS = {
    "established": "That is established",
    "suggestive": "That is suggestive, not established",
    "unclear": "That is no clear difference",
}


def prices_text(result: Comparison) -> str:
    shown = list(ERRORS)
    if any(method["unanswered"] for method in result["methods"].values()):
        shown.append("unanswered")
    shown += ["ask"] if "ask" in result["prices"] else []
    return ", ".join(f"{name} {amount(result['prices'][name])}" for name in shown)


def groups_lines(result: Comparison) -> list[str]:
    groups = result["groups"]
    share = groups["largest_share"]
    lines = [
        f"{plural(groups['count'], 'group')} ({RULES[groups['rule']]}); "
        f"the largest holds {share:.{1 if share >= 0.001 else 3}%} of the rows."
    ]
    if groups["rule"] == "request":
        lines.append("With under five catalogs, the figures hold for these catalogs only.")
    return lines


def primary_pair(result: Comparison) -> Pair | None:
    return next((pair for pair in result["pairs"] if pair["primary"]), None)


def points_span(bounds: Sequence[float]) -> str:
    return " to ".join(f"{bound * 100:+.1f}" for bound in bounds)


def test_text(pair: Pair, key: Literal["mcnemar_p", "sign_flip_p", "cost_sign_flip_p"]) -> str:
    return ("about " if key in pair.get("approximate", ()) else "") + p_value(pair[key])


def cost_margin(pair: Pair) -> str:
    saving = abs(pair["cost_difference"])
    return f"{amount(saving)} less than" if saving else "the same as"


def accuracy_lines(pair: Pair) -> list[str]:
    """A pair's accuracy in words, with the method that is ahead first."""
    ahead, behind, fixed, broken = pair["other"], pair["base"], pair["fixed"], pair["broken"]
    bounds = pair["interval"] or []
    if broken > fixed:
        ahead, behind, fixed, broken = behind, ahead, broken, fixed
        bounds = [0.0 - bound for bound in reversed(bounds)]
    claim = "is better than" if pair["verdict"] == "established" else "is ahead of"
    lead = f"{ahead} {claim} {behind} by {abs(pair['difference']) * 100:.1f} points of accuracy."
    interval = points_span(bounds)
    at_floor = " (its floor)" if pair["sign_flip_p"] == pair["sign_flip_floor"] > 0 else ""
    return [
        lead if fixed != broken else f"{ahead} and {behind} are equally accurate.",
        f"{VERDICTS[pair['verdict']]}: {f'95% interval {interval}' if bounds else 'no interval'}.",
        f"Fixed {fixed:,}, broken {broken:,}; McNemar p {test_text(pair, 'mcnemar_p')}; "
        f"sign-flip p {test_text(pair, 'sign_flip_p')}{at_floor}.",
    ]


def cost_lines(pair: Pair) -> list[str]:
    cheaper, costlier, bounds = pair["base"], pair["other"], pair["cost_interval"] or []
    if pair["cost_difference"] < 0:
        cheaper, costlier, bounds = costlier, cheaper, [0.0 - bound for bound in reversed(bounds)]
    interval = " to ".join(amount(float(f"{bound:.3g}")) for bound in bounds)
    return [
        f"{cheaper} costs {cost_margin(pair)} {costlier}.",
        f"{VERDICTS[pair['cost_verdict']]}: "
        f"{f'95% interval of the saving {interval}' if bounds else 'no interval'}, "
        f"sign-flip p {test_text(pair, 'cost_sign_flip_p')}.",
    ]


def price_lines(result: Comparison) -> list[str]:
    """Which method would be cheapest at another price of a spurious pick."""
    first, *later = result["cheapest_by_spurious_price"]
    if not later:
        return [f"{first['method']} is cheapest at any price of a spurious pick."]
    changes = (f"{step['method']} from {amount(step['from_price'])}" for step in later)
    return [
        f"As the price of a spurious pick rises from 0, the cheapest is {first['method']}, then "
        f"{series(list(changes))}."
    ]


def threshold_line(name: str, threshold: Threshold) -> str:
    if threshold["mode"] == "given":
        given = (
            f"threshold {threshold['threshold']}, applied"
            if can_refuse(threshold)
            else "refuses nothing,"
        )
        return f"{name}: {given} as given."
    fitted = threshold["fitted_on_all_rows"]
    on_all = f"the threshold is {fitted}" if can_refuse(threshold) else "it refuses nothing"
    if (ask_from := threshold.get("ask_from", fitted)) < fitted:
        on_all += f", and it asks from {ask_from}"
    if tools := threshold.get("tool_thresholds"):
        on_all += f", with a higher bar for {plural(len(tools), 'tool')}"
    return f"{name} is judged with held-out thresholds. If you ship it, {on_all}."


def calibration_line(name: str, calibration: Calibration) -> str:
    return (
        f"{name}: Brier {calibration['brier']:.4f}, ECE {calibration['ece']:.4f} "
        f"(perfect calibration would show about {calibration['ece_if_perfectly_calibrated']:.2f})."
    )


def pair_lines(result: Comparison) -> list[str]:
    if not (pair := primary_pair(result)):
        return []
    return [*groups_lines(result), *accuracy_lines(pair), *cost_lines(pair), *price_lines(result)]


def threshold_lines(result: Comparison) -> list[str]:
    return [threshold_line(name, record) for name, record in result["thresholds"].items()]


def confidence_lines(result: Comparison) -> list[str]:
    lines = threshold_lines(result)
    for name, figures in result["methods"].items():
        if "calibration" in figures:
            lines.append(calibration_line(name, figures["calibration"]))
    return lines


KEPT = {True: "kept", False: "not proven", None: ""}


def setting_lines(result: Comparison) -> list[str]:
    data, tools = result["data"], result["tool_prices"]
    lines = [
        f"{plural(data['rows'], 'request')}, {data['none_rows']:,} needing no tool. "
        f"Prices: {prices_text(result)}."
    ]
    if tools:
        parts = [
            f"{kind} matched {plural(count, 'tool')}" for kind, count in tools["matched"].items()
        ]
        if bare := tools["without_annotations"]:
            parts.append(f"{bare:,} with no annotations count as destructive, by MCP's default")
        lines.append(
            "; ".join([f"Tools with a price of their own: {len(tools['by_tool']):,}", *parts]) + "."
        )
    return lines


def share(rate: Rate) -> str:
    return f"{rate['count']:,}" + ("" if rate["rate"] is None else f" ({rate['rate']:.0%})")


def usage_cells(figures: Figures) -> dict[str, str]:
    usage = figures.get("usage")
    if not usage:
        return dict.fromkeys(["median", "p95", "tokens"], "")
    tokens = "" if usage["tokens"] is None else f"{usage['tokens']:,}"
    return {
        "median": duration(usage["median_seconds"]),
        "p95": duration(usage["p95_seconds"]),
        "tokens": tokens,
    }


def methods_table(result: Comparison) -> list[list[str]]:
    """The methods, cheapest first. A column that no method fills is left out."""
    lines = []
    for name in result["ranking"]:
        figures = result["methods"][name]
        # A question counts towards the accuracy, but has a column of its own here.
        right = figures["correct"] / result["data"]["rows"]
        lines.append(
            {
                "method": name + (" *" if figures["kind"] == "user" else ""),
                "cost": amount(figures["cost"]),
                "correct": f"{figures['correct']:,} ({right:.0%})",
                "asked": f"{figures['asked']:,}" if "asked" in figures else "",
                **{
                    f"{kind} of {rate['of']:,}": share(rate)
                    for kind, rate in figures["rates"].items()
                },
                "unanswered": f"{figures['unanswered']:,}" if figures["unanswered"] else "",
                "not on offer": f"{figures['not_offered']:,}" if figures["not_offered"] else "",
                "limits": KEPT[figures.get("keeps_limits")],
                **usage_cells(figures),
            }
        )
    columns = [column for column in lines[0] if any(line[column] for line in lines)]
    return [columns, *([line[column] for column in columns] for line in lines)]


def legend_lines(result: Comparison) -> list[str]:
    methods, parts = result["methods"], []
    if any(figures["kind"] == "user" for figures in methods.values()):
        parts.append("* is yours.")
    if any(name != source_of(name) for name in methods):
        parts.append("+threshold refuses when it is unsure.")
    if any("asked" in figures for figures in methods.values()):
        parts.append("+ask also asks the person, who is taken to answer rightly.")
    if "ask" in result["prices"]:
        cost = amount(result["prices"]["ask"] * result["data"]["rows"])
        parts.append(f"Always asking would cost {cost}.")
    lines = [" ".join(parts)] if parts else []
    if held_out := [name for name in result["ranking"] if is_held_out(name, result)]:
        lines.append(
            f"Held out, with each request judged by a threshold fitted on the others: "
            f"{', '.join(held_out)}."
        )
    return lines


def remark_lines(result: Comparison) -> list[str]:
    lines = []
    for name, figures in result["methods"].items():
        if figures.get("all_scores_zero") == result["data"]["rows"]:
            lines.append(
                f"{name} scores zero on every row, so it only ever says none: no request shares a "
                "word with its texts"
                + (" (a name like git_status is one word)." if name.startswith("bm25") else ".")
            )
        if "sealed" in figures:
            lines.append(f"{name} is sealed: {figures['sealed']}")
        if (absent := figures.get("not_shortlisted")) and name == source_of(
            name, result["thresholds"]
        ):
            lines.append(
                f"{name}: the right tool was not in the shortlist for {share(absent)} of "
                f"{absent['of']:,} rows."
            )
    return [*lines, *limit_lines(result)]


def tools_block(name: str, result: Comparison) -> str:
    parts = [block([score_line(name, result)]), *trigger_table(by_name(result, name), None)]
    return "\n".join(filter(None, [*parts, block(blind_spots(name, result))]))


def next_lines(result: Comparison, out: Path) -> list[str]:
    lines = [f"Open {out / 'report.html'} to read the errors, and how each figure was made."]
    advice = result["recommendation"]
    if not (advice and advice["verdict"] == "ship" and is_about_routers(result)):
        return lines
    source = source_of(advice["method"], result["thresholds"])
    if result["methods"][source]["kind"] == "control":
        if source not in result["exported"]:
            lines.append(f"To get the router as one file, add --export {source}=my_router.py.")
    elif advice["threshold"] is not None:
        lines.append(f"Apply the rule of the first line in {source}'s own code.")
    if advice["threshold"] is not None:
        lines.append("Run this again when the tools or the kind of requests change.")
    return lines


def printout(result: Comparison, out: Path, *, with_pair: bool = False) -> str:
    """The verdict, the table and what to do next. The report has the method."""
    table = [block(setting_lines(result)), fitted_table(methods_table(result))]
    advice = decision_lines(result) if is_about_routers(result) else []
    blocks = [
        *(tools_block(name, result) for name in agents_in(result)),
        block([*advice, *held_back_lines(result)]),
        "\n".join([*table, block(legend_lines(result))]).rstrip(),
        block(remark_lines(result)),
        block(pair_lines(result)) if with_pair else "",
        f"Next:\n{block(next_lines(result, out), '  ')}",
    ]
    return "\n\n".join(filter(None, blocks))


def to_label_lines(waiting: ToLabel, path: Path) -> str:
    count = plural(len(waiting.rows), "unlabelled row")
    lines = [f"{path} has the {count}: fill in its answers, and pass it to --labels."]
    if len(waiting.leaders) > 1:
        lines.append(
            f"First come the {waiting.disagreements:,} where "
            f"{' and '.join(waiting.leaders)} disagree. "
            "Rows chosen so show which is better, but they overstate the gap and are no "
            "sample of accuracy."
        )
    return block(lines)
