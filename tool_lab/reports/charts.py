"""The pictures in the comparison's report."""

from __future__ import annotations

from runfiles import Json
from tool_lab.analysis.breakdown import OUTCOMES
from tool_lab.analysis.prices import Prices, bend, cost_at
from tool_lab.core.wording import amount, span
from tool_lab.reports import svg
from tool_lab.reports.page import note, section, tag


def outcome_bars(result: Json) -> str:
    methods, rows = result["methods"], result["data"]["rows"]
    used = [o for o in OUTCOMES if o != "unanswered" or any(m[o] for m in methods.values())]
    bars = []
    for name in result["ranking"]:
        found = methods[name]
        shares = {outcome: found[outcome] / rows for outcome in used}
        details = [f"{o} {found[o]:,} ({span(found['intervals'][o])})" for o in used]
        cost = f"cost {amount(found['cost'])}"
        bars.append(svg.bar(name, cost, shares, found["intervals"]["correct"], details))
    return section(
        "The four outcomes",
        note(
            "Spurious: a tool where none was needed. Missed: none where one was needed. Wrong: "
            "another tool. Brackets give each share's 95% interval; the whisker is that of correct."
        ),
        svg.fill_legend({outcome: outcome for outcome in used}),
        *bars,
    )


def price_chart(result: Json, prices: Prices) -> str:
    methods, winners = result["methods"], result["cheapest_by_spurious_price"]
    now = result["prices"]["spurious"]
    x = svg.axis("price of a spurious pick", max(2 * now, 1.15 * winners[-1]["from_price"], 2))
    end = x.ticks[-1]

    def cost(name: str, price: float) -> float:
        return float(cost_at(methods[name], prices, price))

    # The dearest lines may leave the picture: it is for seeing the cheap ones cross.
    ends = [cost(name, end) for name in methods]
    plot = svg.Plot(x, svg.axis("total cost", min(max(ends), 2.5 * min(ends) or max(ends))))
    series = {name: number for number, name in enumerate(result["ranking"])}
    corners = [0, min(float(bend(prices)), end), end]
    top = plot.y.ticks[-1]
    marks = [plot.segment((now, 0), (now, top), "#999"), plot.text((now, top), "your price")]
    marks += [plot.line([(p, cost(name, p)) for p in corners], n) for name, n in series.items()]
    for winner in winners[1:]:
        price = winner["from_price"]
        marks.append(plot.dot((price, cost(winner["method"], price)), amount(price)))
    story = f"{winners[0]['method']} is cheapest" + "".join(
        f", until a spurious pick costs {amount(w['from_price'])}; then {w['method']}"
        for w in winners[1:]
    )
    return section(
        "Cost as a spurious pick gets dearer",
        tag("p", story + ("." if winners[1:] else " at any price.")),
        plot.figure(marks, svg.line_legend(series)),
        note("The other prices and every pick stay as they are: no threshold is fitted again."),
    )


def threshold_chart(result: Json) -> str:
    title = "Spurious against missed, as the threshold moves"
    if not result["thresholds"]:
        return section(title, note("No method here has a confidence. Add subword to get one."))
    curves = {
        name: [(point["missed"], point["spurious"]) for point in found["curve"]]
        for name, found in result["thresholds"].items()
    }
    judged = {name: (m["missed"], m["spurious"]) for name, m in result["methods"].items()}
    points = [point for name, curve in curves.items() for point in [*curve, judged[name]]]
    missed, spurious = (max(5, *values) for values in zip(*points))
    plot = svg.Plot(svg.axis("missed", missed), svg.axis("spurious", spurious))
    series = {name: result["ranking"].index(name) for name in curves}
    marks = [plot.line(curves[name], number) for name, number in series.items()]
    marks += [plot.dot(judged[name], str(number)) for number, name in enumerate(curves, 1)]
    legend = {f"{number}: {name}": series[name] for number, name in enumerate(curves, 1)}
    return section(
        title,
        note(
            "A higher threshold moves a method to the right and down. The line is drawn from all "
            "rows and only describes them. The dot is the result that was counted above."
        ),
        plot.figure(marks, svg.line_legend(legend)),
    )
