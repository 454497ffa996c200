"""report.html for BFCL runs."""

from __future__ import annotations

from runfiles import Json
from tool_lab.analysis.bfcl_scores import Questions
from tool_lab.bfcl.files import CALLS, REFUSALS
from tool_lab.core.stats import ALPHA
from tool_lab.core.wording import p_value, span
from tool_lab.reports import svg
from tool_lab.reports.bfcl_tables import detail_tables, missing, overview, worded
from tool_lab.reports.page import Mistake, error_list, folded, note, page, section, table, tag


def standing(run: Json) -> str:
    parts = [
        f"{run[pool]['rate']:.1%} of the {pool} (95% interval {span(run[pool]['interval'])})"
        + missing(run[pool])
        for pool in ("calls", "refusals")
        if run[pool]["total"]
    ]
    return " and ".join(parts) or "no row of the call or refusal categories"


def failure_rates(runs: Json) -> dict[str, float]:
    """On the rows that all runs have, if there are any: a run of easy rows alone must not win."""
    valid = {key: {row["id"]: row["valid"] for row in run["rows"]} for key, run in runs.items()}
    shared = set.intersection(*map(set, valid.values()))
    return {
        key: sum([not rows[row] for row in shared or rows]) / len(shared or rows)
        for key, rows in valid.items()
    }


def answer(result: Json) -> str:
    """BFCL has no prices, so the cheapest run is the one that fails the fewest rows."""
    runs = result["runs"]
    failed = failure_rates(runs)
    best = min(runs, key=failed.__getitem__)
    passes = f"passes {standing(runs[best])}."
    rivals = [pair for pair in result["pairs"] if best in (pair["base"], pair["other"])]
    if not rivals:
        credited = runs[best]["credited_refusals"]
        lead = f"{best}, the best of {len(runs)} repeats," if len(runs) > 1 else best
        return (
            f"{lead} {passes} Of the {sum(credited.values()):,} rows credited as refusals, "
            f"{sum(credited.values()) - credited['refusal']:,} are broken calls or API failures."
        )
    pair = min(rivals, key=lambda p: failed[p["base"]] + failed[p["other"]])
    found = pair["all_rows"]
    second, won, lost = pair["base"], found["fixed"], found["broken"]
    if second == best:
        second, won, lost = pair["other"], lost, won
    sure = "a clear difference" if found["sign_flip_p"] < ALPHA else "no clear difference"
    return (
        f"With every error at one price, {best} is cheapest. It {passes} "
        f"Against the next, {second}, it wins {won:,} and loses {lost:,} of {found['shared']:,} "
        f"shared rows: {sure} (sign-flip p {p_value(found['sign_flip_p'])})."
    )


def scatter(result: Json) -> str:
    plot = svg.Plot(svg.axis("calls passed", 100, "%"), svg.axis("refusals passed", 100, "%"))
    marks = []
    for number, run in enumerate(result["runs"].values(), 1):
        calls, refusals = run["calls"], run["refusals"]
        if calls["interval"] and refusals["interval"]:
            x, y = 100 * calls["rate"], 100 * refusals["rate"]
            left, right, low, high = (100 * end for end in calls["interval"] + refusals["interval"])
            marks += [plot.segment((left, y), (right, y)), plot.segment((x, low), (x, high))]
            marks.append(plot.dot((x, y), str(number)))
    notes, (header, *rows) = overview(result)
    numbered = [[f"{number}: {name}", *rest] for number, (name, *rest) in enumerate(rows, 1)]
    return section(
        "Calls against refusals",
        note("One dot a run, with 95% intervals. A run that lacks either side has no dot."),
        plot.figure(marks, ""),
        table([header, *numbered]),
        *map(note, notes),
    )


def category_bars(result: Json) -> str:
    panels = []
    for name, run in result["runs"].items():
        bars = []
        for category in (*CALLS, "live_relevance", *REFUSALS):
            if found := run["categories"].get(category):
                shares = {"spurious" if category in REFUSALS else "correct": found["rate"]}
                counts = f"{found['correct']:,}/{found['total']:,}{missing(found)}"
                bars.append(svg.bar(category, counts, shares, found["interval"], height=10))
            elif category in run["not_run"]:
                bars.append(svg.bar(category, "not run", {}, None, height=10))
        panels.append(f"<div>{tag('h3', name)}{''.join(bars)}</div>")
    return section(
        "Rows passed, by category",
        svg.fill_legend({"correct": "a call is needed", "spurious": "a refusal is needed"}),
        f'<div class="panels">{"".join(panels)}</div>',
    )


def errors_section(result: Json, questions: Questions) -> str:
    requests = {found.id: found.request for rows in questions.values() for found in rows}
    errors = {name: [r for r in run["rows"] if "got" in r] for name, run in result["runs"].items()}

    def describe(_: str, row: Json) -> Mistake:
        if row["valid"]:
            outcome, label = f"{worded(row['reply'])}, credited as a refusal", row["id"]
        else:
            outcome, label = worded(row["failure"]), f"{row['id']} · {row['error_type']}"
        return Mistake(outcome, label, requests[row["id"]], row["expected"], row["got"])

    return error_list(errors, describe, "bfcl-scores.json")


def report(result: Json, questions: Questions) -> bytes:
    details = [
        folded(title, table(rows), *map(note, notes))
        for title, (notes, rows) in detail_tables(result, len(result["pairs"]))
    ]
    if (pairs := len(result["pairs"])) > 3:
        details[-pairs:] = [folded(f"All {pairs} pairs", *details[-pairs:])]
    parts = [
        svg.textures(),
        scatter(result),
        category_bars(result),
        section("Each run, and each pair row by row", *details),
        errors_section(result, questions),
    ]
    return page("Tool or none: BFCL runs", answer(result), parts, result)
