"""report.html for a comparison."""

from __future__ import annotations

from collections.abc import Sequence

from runfiles import Json
from study import Row
from tool_lab.analysis.comparison import outcome
from tool_lab.analysis.pairs import find_pair
from tool_lab.analysis.prices import Prices
from tool_lab.core.wording import amount, p_value, plural
from tool_lab.reports import sentences as say
from tool_lab.reports.charts import outcome_bars, price_chart, threshold_chart
from tool_lab.reports.page import Mistake, error_list, folded, note, page, section, table, tag
from tool_lab.reports.svg import textures
from tool_lab.routers.controls import SUBWORD


def answer(result: Json) -> str:
    best, *others = result["ranking"]
    total = (
        f"{amount(result['methods'][best]['cost'])} on {plural(result['data']['rows'], 'request')}"
    )
    prices = f"At these prices ({say.prices_text(result)})"
    pair = find_pair(result, result["ranking"][:2]) if others else None
    if pair is None:
        return (
            f"{prices}, {best} costs {total}. It is the only method here, so nothing is compared."
        )
    return (
        f"{prices}, {best} is cheapest. It costs {total}, {say.cost_margin(pair)} {others[0]}. "
        + say.cost_lines(pair)[1]
    )


def paired_section(result: Json) -> str:
    pair = say.primary_pair(result)
    if pair is None:
        return ""
    base, other, fixed, broken = (pair[key] for key in ("base", "other", "fixed", "broken"))
    both = result["methods"][base]["correct"] - broken
    neither = result["data"]["rows"] - both - fixed - broken
    cells = [
        ["", "B correct", "B not"],
        ["A correct", f"{both:,}", f"{broken:,} broken"],
        ["A not", f"{fixed:,} fixed", f"{neither:,}"],
    ]
    every = [["pair", "fixed", "broken", "points", "95% interval", "McNemar p", "sign-flip p"]]
    for found in result["pairs"]:
        bounds = say.points_span(found["interval"] or ())
        figures = [
            f"{found['fixed']:,}",
            f"{found['broken']:,}",
            f"{found['difference'] * 100:+.1f}",
        ]
        tests = [p_value(found["mcnemar_p"]), p_value(found["sign_flip_p"])]
        every.append([f"{found['base']} → {found['other']}", *figures, bounds or "none", *tests])
    return section(
        "The primary pair, row by row",
        tag("p", " ".join(say.accuracy_lines(pair))),
        note(f"A is {base}, and B is {other}."),
        table(cells),
        folded("Every pair (not adjusted for multiple comparisons)", table(every)),
    )


def confidence_notes(result: Json) -> list[str]:
    lines = say.confidence_lines(result)
    if SUBWORD in result["methods"]:
        lines.append("subword is an exploratory control, and no part of the article.")
    return list(map(note, lines))


def errors_section(result: Json, rows: Sequence[Row]) -> str:
    written = result["rows"]
    errors = {
        name: [n for n, row in enumerate(written) if row["predictions"][name] != row["answer"]]
        for name in result["ranking"]
    }

    def describe(name: str, number: int) -> Mistake:
        row, pick = rows[number], written[number]["predictions"][name]
        got = "(no answer)" if pick is None else pick
        return Mistake(outcome(pick, row.answer), row.id, row.request, row.answer, got)

    return error_list(errors, describe, "rows.csv")


def report(result: Json, rows: Sequence[Row], prices: Prices) -> bytes:
    parts = [
        note(
            " ".join(
                [
                    f"{result['data']['none_rows']:,} requests need no tool.",
                    *say.groups_lines(result),
                ]
            )
        ),
        textures(),
        outcome_bars(result),
        paired_section(result),
        price_chart(result, prices),
        threshold_chart(result),
        *confidence_notes(result),
        errors_section(result, rows),
    ]
    return page("Tool or none: a comparison", answer(result), parts, result)
