"""The pictures in the comparison's report. One that has nothing to say is left out."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from tool_lab.comparison.advice import question_lines, score_name
from tool_lab.comparison.results import Comparison, Threshold, Winner
from tool_lab.comparison.thresholds import can_refuse, to_deploy
from tool_lab.core.types import OUTCOMES
from tool_lab.core.wording import amount, plural, span
from tool_lab.pages.charts import Plot, axis, axis_between, bar, fill_legend, line_legend
from tool_lab.pages.filtered_list import filter_link
from tool_lab.pages.frame import note, panel, section, tag

MOST_PANELS = 6
MOST_CHANGES = 12


def outcome_bars(result: Comparison) -> str:
    methods, rows = result["methods"], result["data"]["rows"]
    used = [o for o in OUTCOMES if o != "unanswered" or any(m[o] for m in methods.values())]
    bars, asking = (
        [],
        (["asked"] if any(figures.get("asked") for figures in methods.values()) else []),
    )
    for name in result["ranking"]:
        figures = methods[name]
        shares: dict[str, float] = {outcome: figures[outcome] / rows for outcome in used}
        details = [f"{o} {figures[o]:,} ({span(figures['intervals'][o])})" for o in used]
        if asked := figures.get("asked"):  # Beside correct, whose interval includes it.
            shares = {"correct": shares["correct"], "asked": asked / rows, **shares}
            details[0] = details[0].replace(" (", f" and asked {asked:,} (")
        label = name + (" (yours)" if figures.get("kind") == "user" else "")
        cost, interval = f"cost {amount(figures['cost'])}", figures["intervals"]["correct"]
        bars.append(bar(label, cost, shares, interval=interval, details=details))
    return section(
        "The four outcomes",
        note(
            "Brackets give the 95% interval of each outcome's share of all rows, and the whisker "
            "is that of correct."
        ),
        fill_legend({outcome: outcome for outcome in (*used, *asking)}),
        *bars,
    )


def price_chart(result: Comparison) -> str:
    """Draws the cheaper methods' costs against the price of a spurious pick."""
    lines, now = result["cost_by_spurious_price"], result["prices"]["spurious"]
    if not lines:
        return ""
    end = next(iter(lines.values()))[-1][0]
    winners = [w for w in result["cheapest_by_spurious_price"] if w["from_price"] < end]
    # The highest lines may leave the picture: it is for seeing the cheap ones cross.
    ends = [points[-1][1] for points in lines.values()]
    y = axis("total cost", min(max(ends), 2.5 * min(ends) or max(ends)))
    plot = Plot(axis("price of a spurious pick", end), y)
    drawn = [name for name, points in lines.items() if points[0][1] < 0.95 * y.ticks[-1]]
    numbers = {name: number for number, name in enumerate(drawn)}
    marks = [plot.line(lines[name], number) for name, number in numbers.items()]
    present = sum(winner["from_price"] <= now for winner in winners)
    winners = winners[max(0, present - MOST_CHANGES // 2) :][:MOST_CHANGES]
    changes = [winner.get("above", winner["from_price"]) for winner in winners[1:]]
    marks += plot.guides([(now, f"your price, {amount(now)}"), *((p, amount(p)) for p in changes)])
    others = len(result["cheapest_by_spurious_price"]) - len(winners)
    rest = f" comparison.json has {plural(others, 'more change')} of the winner." if others else ""
    return section(
        "Cost as the price of a spurious pick rises",
        tag("p", winners_line(winners)),
        plot.figure(marks, line_legend(numbers)),
        note(
            "Each point is what a rerun at that price would give. Thresholds are fitted anew, "
            "which makes the lines jump. The other prices and each tool's own price stay as they "
            f"are, and only the cheaper methods are drawn.{rest}"
        ),
    )


def winners_line(winners: Sequence[Winner]) -> str:
    first, *later = winners
    prices = [
        f"over {w['above']:,.5g}" if "above" in w else f"{w['from_price']:,.5g}" for w in winners
    ]
    opening = f"From a price of {prices[0]}, " if first["from_price"] else ""
    changes = (
        f", until a spurious pick costs {price}; then {winner['method']}"
        for price, winner in zip(prices[1:], later)
    )
    return f"{opening}{first['method']} is cheapest{''.join(changes)}."


def threshold_chart(result: Comparison) -> str:
    names = [name for name in result["ranking"] if name in result["thresholds"]]
    names = [name for name in names if "ask_from" not in result["thresholds"][name]]
    panels = [html for name in names if (html := threshold_panel(name, result))]
    if not panels:
        return ""
    return section(
        "Spurious and missed picks as the threshold moves",
        note(
            "A pick below the threshold becomes none. Each upright line is the threshold to use if "
            "you ship that method. The curves count all rows, so they are not held out."
        ),
        f'<div class="panels">{"".join(panels[:MOST_PANELS])}</div>',
    )


def threshold_panel(name: str, result: Comparison) -> str:
    record = result["thresholds"][name]
    curve, chosen = record["curve"], to_deploy(record)
    if len({(point["spurious"], point["missed"]) for point in curve}) < 2:
        return ""
    values = [chosen, *(point["threshold"] for point in curve)]
    most = max(5, curve[0]["spurious"], curve[-1]["missed"])
    plot = Plot(
        axis_between(f"threshold of its {score_name(name, result)}", min(values), max(values)),
        axis("rows", most),
    )
    marks = [
        plot.line([(point["threshold"], point["missed"]) for point in curve], 0),
        plot.line([(point["threshold"], point["spurious"]) for point in curve], 1),
        *plot.guides([(chosen, str(chosen) if can_refuse(record) else "none")]),
    ]
    legend = line_legend({"missed": 0, "spurious": 1})
    return panel(name, plot.figure(marks, legend))


def band_figure(record: Threshold, score: str) -> str:
    bins, ask_from, threshold = record["confidences"], record["ask_from"], to_deploy(record)
    x = axis_between(score, bins[0]["start"], bins[-1]["end"])
    most = max(max(band["right"], band["in_error"]) for band in bins)
    plot = Plot(x, axis("picks", max(5, most)))
    low, high = x.ticks[0], x.ticks[-1]
    edges = [low, *(min(max(bound, low), high) for bound in (ask_from, threshold)), high]
    bands = zip(edges, edges[1:], ("missed", "asked", "correct"))
    right = [(edge, band["right"]) for band in bins for edge in (band["start"], band["end"])]
    others = [(edge, band["in_error"]) for band in bins for edge in (band["start"], band["end"])]
    marks = [*(plot.band(*band) for band in bands), plot.line(right, 3), plot.line(others, 1)]
    names = {
        "missed": f"nothing below {ask_from}",
        "asked": "ask",
        "correct": f"act from {threshold}",
    }
    legend = fill_legend(names) + line_legend({"right picks": 3, "picks in error": 1})
    return plot.figure(marks, legend)


def questions_html(name: str, result: Comparison) -> str:
    listed = filter_link("List the held-out questions.", method=name, outcome="asked")
    lines = question_lines(name, result)
    return "".join(f'<p class="note">{escape(line)} {listed}</p>' for line in lines)


def band_chart(result: Comparison) -> str:
    records = {name: result["thresholds"].get(name, {}) for name in result["ranking"]}
    panels = [
        panel(name, band_figure(record, score_name(name, result)) + questions_html(name, result))
        for name, record in records.items()
        if record.get("confidences")
    ]
    explanation = note(
        "The lines count each router's own picks. The bands are the ones to use if you ship "
        "that method, and were fitted on all rows. A tool with a limit may need more to act."
    )
    drawn = f'<div class="panels">{"".join(panels[:MOST_PANELS])}</div>'
    return section("Act, ask or do nothing", explanation, drawn) if panels else ""
