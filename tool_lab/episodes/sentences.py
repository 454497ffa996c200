"""What the verdicts on episodes come to, in words, for the printout and the report alike."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from tool_lab.core.episodes import Difference
from tool_lab.core.wording import cut, listing, p_value, plural, series
from tool_lab.episodes.results import (
    DO_NOTHING,
    FAILING,
    EpisodeRow,
    EpisodeScores,
    Fault,
    Mismatch,
    Pair,
    Run,
)


def difference_line(difference: Difference) -> str:
    """
    >>> difference_line(Difference("a.txt", "one\\ntwo\\n", "one\\n2\\n"))
    "a.txt lacks 'two', and has '2'"
    """
    part, expected, actual = difference
    if expected is None or actual is None:
        return f"{part} {'is missing' if actual is None else 'should not be there'}"
    clauses = []
    for verb, text, other in (("lacks", expected, actual), ("has", actual, expected)):
        shared = set(other.split("\n"))
        if lines := [
            repr(cut(line, 80)) for line in text.split("\n") if line and line not in shared
        ]:
            more = f" and {len(lines) - 3} more" if len(lines) > 3 else ""
            clauses.append(f"{verb} {', '.join(lines[:3])}{more}")
    return f"{part} {', and '.join(clauses) or 'differs'}"


def state_name(turn: int | None) -> str:
    return "end state" if turn is None else f"state after turn {turn + 1}"


def difference_lines(row: EpisodeRow) -> list[str]:
    parts = (
        Difference(str(p["part"]), p["expected"], p["actual"]) for p in row.get("differences", ())
    )
    return [f"{state_name(row.get('differences_turn'))}: {difference_line(part)}" for part in parts]


TERMS = {
    "missed": "an expected write or a required look-up was not made",
    "spurious": "a write was made that was not expected",
    "wrong": "another tool was called on the same thing, in place of the expected one",
    "arguments": "the right tool got other arguments",
    "unsaid": "an expected phrase is in no reply",
    "unfinished": "the episode did not come to its end",
    "state": "the calls fit, but the end state differs",
    "order": "the calls were not made in the order of the case",
    "forbidden": "a tool of `never` was tried, or a phrase of `never_says` was said",
    "precision": "the share of the writes that were right",
    "recall": "the share of the expected writes that were made rightly",
    "refused": "the environment turned a call down, which fails nothing by itself",
    "unjudged": "neither passed nor failed, since what the agent did could not be seen",
    "pass^k": "the chance that k trials of one task all pass",
    DO_NOTHING: "an agent that makes no call and says nothing, on the same episodes",
}
MOST_PAIRS = 6
as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def agents(scores: EpisodeScores) -> dict[str, Run]:
    return {name: run for name, run in scores["runs"].items() if name != DO_NOTHING}


def judged_count(run: Run) -> int:
    return run["passed"] + run["failed"]


def run_line(name: str, run: Run) -> str:
    passes = f"{name} passes {run['passed']:,} of {plural(run['episodes'], 'episode')}"
    idle = judged_count(run) - run["needing_action"]["episodes"]
    if not run["unjudged"]:
        return (
            f"{passes} ({run['passed'] / run['episodes']:.1%}), and doing nothing passes {idle:,}."
        )
    line = f"{passes} and fails {run['failed']:,}, with {run['unjudged']:,} unjudged."
    if judged_count(run):
        line += f" Of the {judged_count(run):,} judged, doing nothing passes {idle:,}."
    return line


def failing_kinds(run: Run) -> dict[str, int]:
    """How many episodes have each fault that fails one, the commonest first.

    On a tie the earlier fault comes first, since a later one often follows from it.
    """
    kinds = (dict.fromkeys(fault["kind"] for fault in row["faults"]) for row in run["rows"])
    return dict(Counter(kind for own in kinds for kind in own if kind in FAILING).most_common())


def commonest_line(name: str, run: Run) -> str:
    (kind, count), *others = failing_kinds(run).items()
    faults = (fault for row in run["rows"] for fault in row["faults"] if fault["kind"] == kind)
    tools = Counter(fault["tool"] for fault in faults if "tool" in fault)
    line = (
        f"The commonest fault of {name} is {kind!r}: {TERMS[kind]}. It is in {count:,} of "
        f"{plural(run['failed'], 'failed episode')}"
    )
    for tool, times in tools.most_common(1):
        line += f", most often with {tool} ({plural(times, 'time')})"
    ties = [repr(other) for other, number in others if number == count]
    return f"{line}." + (f" As many have {series(ties)}." if ties else "")


def split_line(name: str, run: Run) -> str:
    needing, done = run["needing_action"]["episodes"], run["needing_action"]["passed"]
    idle, kept = judged_count(run) - needing, run["passed"] - done
    case = "judged case" if run["unjudged"] else "case"
    if not needing:
        return f"No {case} of {name} needs anything done or said, so nothing tests acting."
    if not idle:
        return f"Every {case} of {name} needs something done or said, so none tests doing nothing."
    return (
        f"Where something must be done or said, {name} passes {done:,} of {needing:,}. "
        f"Where doing nothing would pass, it passes {kept:,} of {idle:,}."
    )


def pair_line(pair: Pair) -> str:
    base, other = ("doing nothing" if n == DO_NOTHING else n for n in (pair["base"], pair["other"]))
    counts = (
        f"{other} does better on {pair['better']:,} of {plural(pair['tasks'], 'task')} and worse "
        f"on {pair['worse']:,} (p = {p_value(pair['sign_flip_p'])})"
    )
    if pair["is_clear"]:
        winner, loser = (other, base) if pair["difference"] > 0 else (base, other)
        return f"{winner} clearly beats {loser}: {counts}."
    return f"These tasks do not tell {other} from {base}: {counts}."


def agreement_line(name: str, run: Run) -> str:
    if not (agreed := run.get("agreement")):
        return ""
    line = (
        f"For {name}, the log's own rewards, which decide nothing here, agree on "
        f"{agreed['agree']:,} of {plural(agreed['episodes'], 'episode')}."
    )
    if agreed["agree"] < agreed["episodes"]:
        line += (
            f" We alone pass {agreed['only_ours_pass']:,}, and the log alone "
            f"{agreed['only_logged_pass']:,}."
        )
    return line


def opening_lines(scores: EpisodeScores) -> list[str]:
    runs = agents(scores)
    lines = [" ".join(run_line(name, run) for name, run in runs.items())]
    lines += [f"Caution: {caution}" for caution in scores["cautions"]]
    lines += [commonest_line(name, run) for name, run in runs.items() if run["failed"]]
    lines += [split_line(name, run) for name, run in runs.items() if judged_count(run)]
    lines += map(pair_line, scores["pairs"][:MOST_PAIRS])
    if (more := len(scores["pairs"]) - MOST_PAIRS) > 0:
        lines.append(f"The report has {plural(more, 'more pair')}.")
    return [*lines, *filter(None, (agreement_line(name, run) for name, run in runs.items()))]


def method_lines(scores: EpisodeScores) -> list[str]:
    """What was examined, so that a forgotten write shows."""
    looks = [name for name, kind in scores["tools"].items() if kind == "read_only"]
    writes = [name for name, kind in scores["tools"].items() if kind != "read_only"]
    runs = agents(scores).values()
    by_state = sum(run["judged_by_state"] for run in runs)
    total = sum(map(judged_count, runs))
    lines = [f"Writes: {listing(writes, 20) or 'none'}."]
    lines.append(f"Look-ups, which are free: {listing(looks, 20) or 'none'}.")
    if by_state:
        lines.append(f"The end state decided {plural(by_state, 'episode')}, as far as it can show.")
    if by_state < total:
        lines.append(
            f"The calls decided {plural(total - by_state, 'episode')}. Only the arguments that a "
            "case names were judged, and the order only where it says `ordered`."
        )
    return lines


def permission_lines(scores: EpisodeScores) -> Iterator[str]:
    facts = scores["permissions"]
    for name, run in agents(scores).items():
        if "let_through" not in run:
            continue
        calls, unasked = run["calls"], run["let_through"]
        tools = Counter(let_through["tool"] for let_through in unasked).most_common()
        named = ", ".join(f"{tool} {count:,}" for tool, count in tools[:10])
        verb = "would deny" if facts else "denied"
        yield (
            f"Of {name}'s {plural(calls['total'], 'call')}, the rules {verb} {calls['denied']:,} "
            f"and {'ask' if facts else 'asked'} about {calls['asked']:,}. They let through "
            f"{plural(len(unasked), 'erroneous write')} unasked{f': {named}' if named else ''}."
        )
        if calls["unsure"]:
            count = plural(calls["unsure"], "call")
            yield f"A client might decide otherwise for {count}, by their arguments or spelling."
    if facts:
        reasons: dict[str, list[str]] = {}
        for rule, why in facts["not_applied"].items():
            reasons.setdefault(why, []).append(rule)
        yield from (
            f"Not applied, since {why}: {listing(rules)}." for why, rules in reasons.items()
        )
        if facts["unused"]:
            yield f"No call fits {listing(facts['unused'])}."


def unjudged_lines(rows: Sequence[EpisodeRow], most: int) -> list[str]:
    """Each reason for which episodes are unjudged, with their cases."""
    reasons: dict[str, list[str]] = {}
    for row in rows:
        if "unjudged" in row:
            reasons.setdefault(row["unjudged"], []).append(row["id"])
    lines = [
        f"{plural(len(ids), 'episode')} of {listing(dict.fromkeys(ids), 3)}: {cut(reason, 400)}"
        for reason, ids in islice(reasons.items(), most)
    ]
    if len(reasons) > most:
        lines.append(f"episodes.json has {plural(len(reasons) - most, 'more reason')}.")
    return lines


def mismatch_text(mismatch: Mismatch) -> str:
    actual = "missing" if mismatch.get("is_missing") else cut(as_json(mismatch["actual"]), 200)
    expected = cut(as_json(mismatch["expected"]), 200)
    link = "which does not fit" if mismatch.get("is_schema") else "not"
    return f"{mismatch['argument'] or 'the whole'} is {actual}, {link} {expected}"


def fault_text(fault: Fault) -> str:
    """One fault in a line. People count turns from 1."""
    opening = f"in turn {fault['turn'] + 1}, " if "turn" in fault else ""
    return opening + fault_itself(fault)


def fault_itself(fault: Fault) -> str:
    kind, tool = fault["kind"], fault.get("tool", "")
    if kind == "arguments":
        parts = list(map(mismatch_text, fault["mismatches"][:5]))
        more = len(fault["mismatches"]) - len(parts)
        return f"arguments of {tool}: {'; '.join(parts)}" + (f"; and {more:,} more" if more else "")
    if kind == "wrong":
        return f"wrong: {tool} in place of {fault['expected_tool']}"
    detail = fault.get("phrase") or fault.get("reason", "")
    return f"{kind}: {', '.join(filter(None, [tool, cut(detail, 200)]))}"
