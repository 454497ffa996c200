"""The figures of bfcl-scores.json as sentences and tables, for the printout and the report."""

from __future__ import annotations

from collections import Counter
from typing import Literal, NamedTuple

from tool_lab.bfcl.detection import reading_line
from tool_lab.bfcl.scores import Lead, Paired, Repeats, RunPair, ScoredRun, Scores, Share, Spread
from tool_lab.core.wording import p_value, span
from tool_lab.pages.terminal import block, fitted_table, reading_lines

CONTESTS = {"all_rows": "over all rows", "calls": "on calls", "refusals": "on refusals"}
TERMS = {
    "Calls": (
        "the rows that need one or more calls. A row passes if every name and argument is right."
    ),
    "Refusals": (
        "the rows where no function fits. A row passes if the reply holds no readable call."
    ),
    "Real refusal": "a reply that makes no try at a call.",
    "Broken call": (
        "a try at a call that cannot be read, on a row where no function fits. BFCL credits it as "
        "a refusal."
    ),
    "Unreadable call": "the same on a row that needs a call, which then fails.",
    "API failure": "no reply at all. BFCL credits this as a refusal too.",
    "Refused, though needed": "the real refusals among the rows that need a call.",
    "Pooled five": (
        "all rows of simple_python, multiple, parallel, parallel_multiple and irrelevance."
    ),
    "Live": "the categories whose requests and functions came from real users.",
    "Gained, lost": (
        "the rows that only the second run of a pair passes, and that only the first does."
    ),
    "McNemar p, sign-flip p": (
        "how often chance alone gives such a gap. The second allows for related rows."
    ),
}


def shortfall(figure: Share | Paired | Spread) -> str:
    return f"{figure['missing']:,} missing" if figure["missing"] else ""


def missing(figure: Share) -> str:
    """The shortfall in brackets, to follow a figure."""
    return f" ({shortfall(figure)})" if figure["missing"] else ""


def credit_line(name: str, result: Scores) -> str:
    kinds = result["runs"][name]["credited_refusals"]
    credited = sum(kinds.values())
    return (
        f"Of {name}'s {credited:,} rows credited as refusals, "
        f"{credited - kinds['refusal']:,} are broken calls or API failures."
    )


def standing(name: str, result: Scores) -> str:
    run = result["runs"][name]
    parts = [
        f"{share['rate']:.1%} of the {pool} (95% interval {span(share['interval'])})"
        + missing(share)
        for pool, share in (("calls", run["calls"]), ("refusals", run["refusals"]))
        if share["total"]
    ]
    passes = " and ".join(parts) or "no row of the call or refusal categories"
    return f"{name} passes {passes}. {credit_line(name, result)}"


def lead_line(run: str, lead: Lead, contest: str) -> str:
    if not lead["shared"]:
        return f"No run leads {contest}: {run} and {lead['next']} share no such rows."
    opening = f"{run} leads {contest}. Against the next, {lead['next']}, it"
    if lead["won"] <= lead["lost"]:
        opening = f"No run leads {contest}. Against {lead['next']}, {run}"
    sure = "a clear lead" if lead["verdict"] == "established" else "too close to call"
    counts = f"wins {lead['won']:,} and loses {lead['lost']:,} of {lead['shared']:,} shared rows"
    return f"{opening} {counts}: {sure}."


def leader_lines(result: Scores) -> list[str]:
    best = result["leaders"].get("all_rows")
    first = best["run"] if best else next(iter(result["runs"]))
    lines = []
    for contest, leader in result["leaders"].items():
        if leader and (lead := leader["lead"]):
            lines.append(lead_line(leader["run"], lead, CONTESTS[contest]))
            if contest == "refusals" and leader["run"] != first:
                lines[-1] += f" {credit_line(leader['run'], result)}"
    return [*lines, standing(first, result)]


Pool = Literal["pooled_five", "calls", "refusals", "refused_when_needed"]
POOL_LABELS: dict[Pool, str] = {
    "pooled_five": "five categories, pooled",
    "calls": "calls (8 categories)",
    "refusals": "refusals (2 categories)",
}
MOST_CAUSES = 4
WORDS = {
    "refusal": "real refusal",
    "api_failure": "API failure",
    "unreadable": "unreadable call",
    "wrong_count": "wrong number of calls",
    "wrong_arguments": "right tool, wrong arguments",
}


class Table(NamedTuple):
    notes: list[str]
    rows: list[list[str]]


def worded(key: str) -> str:
    return WORDS.get(key, key.replace("_", " "))


def rate(figure: Share) -> str:
    return f"{figure['rate']:.1%}" if figure["total"] else "not run"


def share_cells(figure: Share, count: Literal["correct", "refused"] = "correct") -> list[str]:
    counts = f"{figure[count]:,}/{figure['total']:,}"
    return [counts, rate(figure), span(figure["interval"]), shortfall(figure)]


def split_line(title: str, counts: dict[str, int], whole: Share) -> str:
    parts = "; ".join(f"{worded(kind)} {count:,}" for kind, count in counts.items())
    return f"{sum(counts.values()):,} {title}{missing(whole)}: {parts}."


def run_table(run: ScoredRun) -> Table:
    rows = [["category", "count", "share", "95% interval", ""]]
    rows += [[name, *share_cells(figure)] for name, figure in run["categories"].items()]
    rows += [
        [name, "", "not run", "", f"{size:,} missing"] for name, size in run["not_run"].items()
    ]
    rows += [[label, *share_cells(run[pool])] for pool, label in POOL_LABELS.items()]
    rows.append(["refused, though needed", *share_cells(run["refused_when_needed"], "refused")])
    notes = [
        reading_line(run["reading"]),
        split_line("rows credited as refusals", run["credited_refusals"], run["refusals"]),
        split_line("failed calls", run["failed_calls"], run["calls"]),
    ]
    return Table(notes + cause_lines(run), rows)


def cause_lines(run: ScoredRun) -> list[str]:
    """Why replies could not be read, in all categories together."""
    causes = Counter(row["why"] for row in run["rows"] if "why" in row)
    total, credited = sum(causes.values()), run["credited_refusals"]["broken_call"]
    opening = (
        f"Tries at a call that cannot be read, {total:,} in all: the {credited:,} credited as "
        f"refusals, and {total - credited:,} where a call was needed. Their causes:"
    )
    counts = causes.most_common(MOST_CAUSES)
    if rest := total - sum(count for _, count in counts):
        counts.append(("other causes", rest))
    return [opening, *(f"  {count:,}: {why}." for why, count in counts)] if total else []


def overview(result: Scores) -> Table:
    columns: dict[Pool, str] = {
        "calls": "calls",
        "refusals": "refusals",
        "pooled_five": "pooled five",
    }
    columns["refused_when_needed"] = "refused, though needed"
    rows = [["run", *columns.values()]]
    for name, run in result["runs"].items():
        rows.append([name, *(rate(run[key]) + missing(run[key]) for key in columns)])
    notes = [f"Pooled five means {TERMS['Pooled five']}"]
    return Table([*notes, "None of these is one of the leaderboard's summary columns."], rows)


def pair_table(pair: RunPair) -> Table:
    rows = [["category", "shared", "gained", "lost", "McNemar p", "sign-flip p", ""]]
    for name, paired in pair["categories"].items():
        counts = [f"{count:,}" for count in (paired["shared"], paired["fixed"], paired["broken"])]
        tests = [
            ("about " if paired.get("approximate", False) else "") + p_value(p)
            for p in (paired["mcnemar_p"], paired["sign_flip_p"])
        ]
        rows.append([name, *counts, *tests, shortfall(paired)])
    return Table(["The tests are not adjusted for multiple comparisons."], rows)


def repeats_table(repeats: Repeats) -> Table:
    rows = [["category", "shared", "fewest correct", "most", "rows that flip", ""]]
    parts = {**repeats["categories"], POOL_LABELS["pooled_five"]: repeats["pooled_five"]}
    for name, spread in parts.items():
        counts = [spread["shared"], *spread["range"], len(spread["flipped"])]
        rows.append([name, *(f"{count:,}" for count in counts), shortfall(spread)])
    return Table(["The ids that flip are in the JSON."], rows)


def detail_tables(result: Scores) -> list[tuple[str, Table]]:
    tables = [(name, run_table(run)) for name, run in result["runs"].items()]
    for name, repeats in result["repeats"].items():
        tables.append((f"{name}: {len(repeats['runs'])} repeats", repeats_table(repeats)))
    for pair in result["pairs"]:
        tables.append((f"From {pair['base']} to {pair['other']}", pair_table(pair)))
    return tables


def printout(result: Scores) -> str:
    """The leaders and the table. One run also gets its categories, which the report has for all."""
    tables = [overview(result)]
    if len(result["runs"]) == 1:
        tables += map(run_table, result["runs"].values())
    blocks = [f"{fitted_table(rows)}\n{block(notes)}" for notes, rows in tables]
    if len(result["runs"]) > 1:
        runs = result["runs"].items()
        blocks.append(reading_lines(f"{n}: {reading_line(run['reading'])}" for n, run in runs))
    return "\n\n".join([block(leader_lines(result)), *blocks])
