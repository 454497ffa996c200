"""report.html for a comparison."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from tool_lab.comparison import printout as say
from tool_lab.comparison.advice import caveat_lines, decision_lines, effect_lines, is_about_routers
from tool_lab.comparison.cards import cards_section
from tool_lab.comparison.charts import band_chart, outcome_bars, price_chart, threshold_chart
from tool_lab.comparison.errors import Replies, errors_section
from tool_lab.comparison.prices import ERRORS
from tool_lab.comparison.results import Comparison
from tool_lab.comparison.triggers import agents_in, blind_spots, score_line
from tool_lab.core.types import Row
from tool_lab.core.wording import amount
from tool_lab.pages.charts import textures
from tool_lab.pages.filtered_list import filter_address, filter_link
from tool_lab.pages.frame import fold, glossary, note, page, panel, section, table, tag

MOST_PANELS = 4
MOST_PAIRS = 300
MEANINGS = {
    "correct": "the right tool, or rightly none.",
    "spurious": "a tool where none was needed.",
    "missed": "no tool where one was needed.",
    "wrong": "another tool than the one needed.",
}
RATES = "Spurious is counted among the rows that need no tool, and missed and wrong among the rest."
ALONE = (
    "Each test here stands alone. “Clearly beats” asks for more, because the cheapest method was "
    "chosen among several."
)


def key(result: Comparison) -> str:
    """The four outcomes in a line each, the prices that make up a cost, and its caveats."""
    prices = {kind: f" Costs\xa0{amount(price)}." for kind, price in result["prices"].items()}
    meanings = dict(MEANINGS)
    if any(figures["unanswered"] for figures in result["methods"].values()):
        meanings["unanswered"] = "the router failed to reply."
    if "ask" in result["prices"]:
        meanings["ask"] = "a question to the person, who is taken to answer rightly."
    terms = {
        kind.capitalize(): text + prices.get(kind, " Costs\xa00.")
        for kind, text in meanings.items()
    }
    cheap = [kind for kind in ERRORS if result["prices"][kind] == 1]
    unit = f"one {cheap[0]} pick" if cheap else "that of your --cost"
    unit = "one error" if len(cheap) == len(ERRORS) else unit.replace("missed pick", "missed tool")
    remark = " Some tools have a price of their own." if result["tool_prices"] else ""
    line = f"Cost is the sum of these prices over all requests, so its unit is {unit}.{remark}"
    return glossary(terms) + tag("p", line) + tag("p", " ".join(caveat_lines(result)))


def methods_section(result: Comparison) -> str:
    rows, advice = say.methods_table(result), result["recommendation"]
    mark = ""
    if advice and advice["method"] == result["ranking"][0] and is_about_routers(result):
        mark = "recommended" if advice["verdict"] in ("ship", "do_nothing") else "cheapest"
    names = {row[0]: name for row, name in zip(rows[1:], result["ranking"])}

    def address(label: str, column: str) -> str:
        kind = column.partition(" ")[0]
        is_listed = kind in (*ERRORS, "asked", "unanswered")
        return filter_address(method=names[label], outcome=kind) if is_listed else ""

    controls = {
        n: figures["about"] for n, figures in result["methods"].items() if "about" in figures
    }
    return section(
        "The methods",
        table(rows, mark, address=address),
        note(" ".join([*say.setting_lines(result), RATES])),
        *map(note, [*say.legend_lines(result), *say.remark_lines(result)]),
        glossary(controls),
    )


def featured(result: Comparison) -> list[str]:
    """The cheapest method and the user's systems, and then the rest by cost."""
    users_methods = [
        name for name in result["ranking"] if result["methods"][name]["kind"] == "user"
    ]
    return list(dict.fromkeys([result["ranking"][0], *users_methods, *result["ranking"]]))


def panels(title: str, explanation: str, bodies: dict[str, str]) -> str:
    parts = [panel(name, body) for name, body in bodies.items()]
    if not parts:
        return ""
    rest = [fold("The other methods", f'<div class="panels">{"".join(parts[MOST_PANELS:])}</div>')]
    first = f'<div class="panels">{"".join(parts[:MOST_PANELS])}</div>'
    return section(title, note(explanation), first, *(rest if len(parts) > MOST_PANELS else []))


def cost_section(result: Comparison) -> str:
    bodies = {}
    for name in featured(result):
        if tools := result["methods"][name]["cost_by_tool"][:5]:
            rows = [
                [t["tool"], f"{t['picked_in_error']:,}", f"{t['missed']:,}", amount(t["cost"])]
                for t in tools
            ]
            bodies[name] = table([["tool", "picked in error", "missed", "cost"], *rows])
    return panels(
        "Where the cost comes from", "The tools whose errors cost most, for each method.", bodies
    )


def confusion_section(result: Comparison) -> str:
    bodies = {}
    for name in featured(result):
        if name != "first" and (pairs := result["confused_pairs"][name]):
            items = []
            for pair in pairs:
                tool, other = pair["tools"]
                words = filter_link(
                    f"{tool} and {other}", method=name, expected=tool, picked=other, either="1"
                )
                width = f"{pair['rows'] / pairs[0]['rows']:.0%}"
                items.append(
                    f"<li>{words}<span>{pair['rows']:,}</span><i "
                    f'style="width:{escape(width)}"></i></li>'
                )
            bodies[name] = f'<ol class="pairs">{"".join(items)}</ol>'
    return panels(
        "Confused tools",
        "One tool taken for another, counted both ways. Each pair leads to its requests.",
        bodies,
    )


def pairs_table(result: Comparison) -> str:
    every = [["pair", "fixed", "broken", "points", "95% interval", "McNemar p", "sign-flip p"]]
    for pair in result["pairs"][:MOST_PAIRS]:
        counts = [f"{pair['fixed']:,}", f"{pair['broken']:,}", f"{pair['difference'] * 100:+.1f}"]
        tests = [say.test_text(pair, "mcnemar_p"), say.test_text(pair, "sign_flip_p")]
        bounds = say.points_span(pair["interval"] or ()) or "none"
        every.append([f"{pair['base']} → {pair['other']}", *counts, bounds, *tests])
    rest = len(result["pairs"]) - MOST_PAIRS
    remark = f" {rest:,} more pairs are in comparison.json." if rest > 0 else ""
    return note(
        "These are about accuracy, and are not adjusted for multiple comparisons." + remark
    ) + table(every)


def handover_parts(result: Comparison) -> list[str]:
    rows = [["method", "errors", "handed over", "errors left"]]
    for name in result["ranking"]:
        figures = result["methods"][name]
        errors = result["data"]["rows"] - figures["correct"]
        for step in figures.get("handover_near_threshold", ()):
            rows.append([name, f"{errors:,}", f"{step['percent']}%", f"{step['errors']:,}"])
    text = "The errors that are left if a person rightly decides the rows nearest to the threshold."
    return [note(text), table(rows)] if len(rows) > 1 else []


def details_section(result: Comparison) -> str:
    best = result["ranking"][0]
    pairs_of_best = (pair for pair in result["pairs"] if best in (pair["base"], pair["other"]))
    costs = [" ".join(say.cost_lines(pair)) for pair in pairs_of_best]
    folds = {
        "Groups, and the cheapest method against each other": list(
            map(note, [*say.groups_lines(result), ALONE, *costs])
        ),
        "Accuracy, pair by pair": [pairs_table(result)] if result["pairs"] else [],
        "Thresholds and calibration": list(map(note, say.confidence_lines(result))),
        "Handing rows to a person": handover_parts(result),
    }
    return section("Details", *(fold(title, *body) for title, body in folds.items() if body))


def report(result: Comparison, rows: Sequence[Row], replies: Replies) -> bytes:
    agents = agents_in(result)
    parts = [
        textures(),
        *(cards_section(name, result, rows, replies[name], None) for name in agents),
        methods_section(result),
        outcome_bars(result),
        cost_section(result),
        confusion_section(result),
        price_chart(result),
        threshold_chart(result),
        band_chart(result),
        details_section(result),
        errors_section(result, rows, replies),
    ]
    answer = [
        line for name in agents for line in (score_line(name, result), *blind_spots(name, result))
    ]
    if is_about_routers(result):
        answer += [*decision_lines(result), *effect_lines(result)]
    return page(
        "Tool or none: a comparison", "\n".join(answer), parts, result, key_html=key(result)
    )
