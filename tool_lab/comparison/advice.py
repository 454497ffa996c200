"""The recommendation, its promises and its cautions in words, for the printout and the report."""

from __future__ import annotations

from collections.abc import Sequence

from tool_lab.comparison.methods import ASKING, THRESHOLDED, source_of
from tool_lab.comparison.promises import (
    no_policy_lines,
    promise_lines,
    shortage,
    tool_threshold_lines,
)
from tool_lab.comparison.results import Baseline, Caution, Comparison, Recommendation
from tool_lab.comparison.triggers import agents_in, leak_text
from tool_lab.core.wording import amount, plural, series
from tool_lab.routers.controls import ALWAYS_NONE, SUBWORD
from tool_lab.routers.learned import LEARNED

MOST_NAMED = 4
BASELINES = {ALWAYS_NONE: "doing nothing", "always_ask": "always asking the person"}
CAUTIONS = {
    "no_none_rows": "every request here needs a tool, so nothing tests refusing, and a method that "
    "always acts looks safe. Add requests whose answer is none, as many as your users send.",
    "no_tool_rows": "no request here needs a tool, so nothing tests picking one, and doing nothing "
    "cannot lose. Add requests that need a tool.",
    "logged_labels": "the answers are the agent's own calls, so these figures only show how well a "
    "method imitates it. Correct the answers in a copy of rows.csv, and give that as --labels.",
    "cannot_be_exported": "it is only a yardstick, and cannot be exported. Try subword or learned, "
    "which can, or a router of your own.",
    "no_better_than_asking": "no method here is cheaper than always asking the person.",
    "unfair_sample": "rows that were labelled because methods disagreed on them are no fair "
    "sample, so they prove no limit. Label all the rows, or a random choice of them.",
    "limits_by_outage": "the rows that got no answer could break a limit, so it is not proved. "
    "Run the router on them again.",
    "limits_by_folds": "the exported model would not be one of those that were judged, so no limit "
    "is proved for it. Teach it with --examples.",
}


def question_lines(name: str, result: Comparison) -> list[str]:
    figures = result["methods"][name]
    if not (asked := figures.get("asked")):
        return []
    kinds, shipped = figures["questions"], result["thresholds"][name]["asked_on_all_rows"]
    line = (
        f"Held out, it asks the person on {plural(asked, 'request')}: {kinds['needless']:,} where "
        f"its pick was right, {kinds['no_tool']:,} where no tool was needed, and "
        f"{kinds['other_tool']:,} where another was. They count as no error, which assumes that "
        "the person answers rightly."
    )
    if shipped != asked:
        line += f" The bounds to ship, which were fitted on these rows, ask on {shipped:,} of them."
    return [line]


def mostly_wrong(result: Comparison) -> str:
    rows = result["data"]["rows"]
    figures = result["methods"][result["ranking"][0]]
    errors = rows - figures["correct"] - figures.get("asked", 0)
    return (
        f"it errs on {errors:,} of the {plural(rows, 'request')} ({errors / rows:.0%}), so the "
        "cheapest is not yet a good one. Read its errors in report.html, check the answers and the "
        "descriptions, and try --examples or a model."
    )


def further_calls(result: Comparison) -> str:
    parts = []
    for name, figures in result["methods"].items():
        if (made := figures.get("further_calls")) and name not in result["thresholds"]:
            tools = [f"{tool or '(no name)'} ({count:,})" for tool, count in made["tools"].items()]
            tools[5:] = [plural(len(tools) - 5, "other tool")] if len(tools) > 5 else []
            parts.append(
                f"on {plural(made['rows'], 'request')}, {name} made "
                f"{plural(made['calls'], 'call')} after the first, to {series(tools)}"
            )
    return (
        f"{'; '.join(parts)}. Only a first call is judged here, so read those under further_calls "
        "in comparison.json. score_episodes.py judges every call of a conversation."
    )


def no_clear_gain(result: Comparison, baseline: Baseline) -> str:
    rival = f"{BASELINES[baseline['method']]}, which costs {amount(baseline['cost'])}"
    more = baseline["more_rows_to_settle"]
    remedy = f" About {more:,} more labelled rows would settle it." if more else ""
    rows = plural(result["data"]["rows"], "request")
    return f"on {rows}, chance could explain its lead over {rival}.{remedy}"


def caution_text(caution: Caution, advice: Recommendation, result: Comparison) -> str:
    if caution == "mostly_wrong":
        return mostly_wrong(result)
    if caution == "further_calls":
        return further_calls(result)
    if caution == "leaked_requests":
        return leak_text(result["leaked_rows"])
    if caution == "no_clear_gain":
        return no_clear_gain(result, advice["baseline"])
    return shortage(result) if caution == "too_few_rows" else CAUTIONS[caution]


def in_words(name: str, result: Comparison) -> str:
    if name == ALWAYS_NONE:
        return "doing nothing"
    if name.endswith(THRESHOLDED):
        return f"{source_of(name)} with a threshold"
    if "asked" in result["methods"][name]:
        return f"{source_of(name, result['thresholds'])} with asking"
    if name + ASKING in result["methods"] and name + THRESHOLDED not in result["methods"]:
        return f"{name} without asking"
    return f"{name} alone" if name + THRESHOLDED in result["methods"] else name


def decision_lines(result: Comparison) -> list[str]:
    """What to do, any cautions, what is promised, and how sure the winner's lead is."""
    advice = result["recommendation"]
    if advice is None:
        faults = [unreliable_line(name, result) for name in result["unreliable"]]
        return faults or no_policy_lines(result)
    lines = [headline(advice, result)]
    if advice["verdict"] == "always_ask":
        return lines
    lines += tool_threshold_lines(advice)
    lines += (f"Caution: {caution_text(kind, advice, result)}" for kind in advice["cautions"])
    lines += promise_lines(advice, result)
    return [*lines, *beats_lines(advice, result), *close_lines(advice, result)]


def effect_lines(result: Comparison) -> list[str]:
    """What the winner does to the people who ask."""
    advice = result["recommendation"]
    if not advice or advice["verdict"] == "always_ask" or advice["method"] not in result["methods"]:
        return []
    return [effect_line(advice["method"], result), *question_lines(advice["method"], result)]


def is_held_out(name: str, result: Comparison) -> bool:
    return result["thresholds"].get(name, {}).get("mode") == "held_out"


def score_name(name: str, result: Comparison) -> str:
    """What a method's threshold is a threshold of."""
    if result["methods"][name]["kind"] == "user":
        return "confidence"
    return "BM25 score" if source_of(name, result["thresholds"]) == SUBWORD else "score"


def is_about_routers(result: Comparison) -> bool:
    """Whether there is a router to choose. With only an agent, the question is about its tools."""
    agents = agents_in(result)
    others = (
        source_of(name, result["thresholds"]) not in agents
        for name, figures in result["methods"].items()
        if figures["kind"] == "user" or name == LEARNED
    )
    return not agents or any(others) or bool(result["exported"] or result["limits"])


def caveat_lines(result: Comparison) -> list[str]:
    """What the winner's cost and threshold stand for, and where they stop holding."""
    advice = result["recommendation"]
    if advice is None or advice["verdict"] in ("do_nothing", "always_ask"):
        return []
    if not is_about_routers(result):
        return []
    lines = held_out_lines(advice, result)
    if advice["threshold"] is not None:
        lines.append(
            f"The threshold applies to the {score_name(advice['method'], result)} of the tool that "
            "is picked. It holds only for requests like these and for this catalog."
        )
    if advice["margins"]:
        lines.append("The winner was chosen on these rows, so it may do less well on new ones.")
    return lines


def unreliable_line(name: str, result: Comparison) -> str:
    figures = result["methods"][name]
    return (
        f"No recommendation: of {name}'s {plural(result['data']['rows'], 'pick')}, "
        f"{figures['unanswered']:,} got no answer and {figures['not_offered']:,} named a tool that "
        "is not on offer. That is over a tenth, so mend the run or the tools' names first."
    )


def bounds_text(advice: Recommendation, result: Comparison) -> str:
    threshold, ask_from = advice["threshold"], advice.get("ask_from")
    if threshold is None and not (ask_from is not None and advice["tool_thresholds"]):
        return ""
    score = f"its {score_name(advice['method'], result)}"
    if threshold is None:
        return (
            f", and asking the person where a limit bars a pick and {score} is at least {ask_from}"
        )
    if ask_from is not None and (ask_from < threshold or advice["tool_thresholds"]):
        return (
            f", acting when {score} is at least {threshold}, doing nothing when it is below "
            f"{ask_from}, and otherwise asking the person"
        )
    return f", refusing when {score} is below {threshold}"


def headline(advice: Recommendation, result: Comparison) -> str:
    best, verdict = advice["method"], advice["verdict"]
    rows = plural(result["data"]["rows"], "request")
    method = BASELINES.get(best, source_of(best, result["thresholds"])) + bounds_text(
        advice, result
    )
    cost = amount(cost_of(best, result))
    costs = "Its held-out cost is" if is_held_out(best, result) else "It costs"
    if verdict == "ship":
        return f"Ship {method}. {costs} {cost} on {rows}."
    if verdict == "always_ask":
        return (
            f"No router here is cheaper than always asking the person, which costs "
            f"{amount(advice['baseline']['cost'])} on {rows}. The cheapest method is "
            f"{in_words(best, result)}, and it costs {cost}."
        )
    if verdict == "do_nothing":
        terms = "prices and limits" if result["limits"] else "prices"
        return f"Doing nothing is cheapest at these {terms}. It costs {cost} on {rows}."
    within = " that is shown to keep the limits" if result["limits"] else ""
    return (
        f"Do not decide on these rows yet. The cheapest method{within} is {method}. "
        f"{costs} {cost} on {rows}."
    )


def verb(count: int, word: str) -> str:
    return f"{word}s" if count == 1 else word


def split_text(total: int, need: str, outcomes: dict[str, int]) -> str:
    """
    >>> split_text(3, "a tool", {"the right one": 1, "a question": 0, "none": 2})
    'Of 3 requests that need a tool, 1 gets the right one and 2 get none.'
    """
    parts = [f"{n:,} {verb(n, 'get')} {what}" for what, n in outcomes.items() if n]
    return f"Of {plural(total, 'request')} that {verb(total, 'need')} {need}, {series(parts)}."


def effect_line(name: str, result: Comparison) -> str:
    figures, none_rows = result["methods"][name], result["data"]["none_rows"]
    idle = figures["no_tool_outcomes"]
    with_need = {
        "the right one": figures["right_tool"],
        "a question": figures.get("asked", 0) - idle["asked"],
        "none": figures["missed"],
        "the wrong one": figures["wrong"],
        "no answer at all": figures["unanswered"] - idle["unanswered"],
    }
    without_need = {
        "the right answer": idle["correct"],
        "a question": idle["asked"],
        "a tool anyway": idle["spurious"],
        "no answer at all": idle["unanswered"],
    }
    sides = [
        (result["data"]["rows"] - none_rows, "a tool", with_need),
        (none_rows, "no tool", without_need),
    ]
    line = " ".join(split_text(*side) for side in sides if side[0])
    return f"Held out: {line}" if is_held_out(name, result) else line


def held_out_lines(advice: Recommendation, result: Comparison) -> list[str]:
    """Why the headline's cost is not that of the headline's threshold on the same rows."""
    best = advice["method"]
    fitted = result["thresholds"].get(best, {}).get("cost_on_all_rows")
    if fitted is None or (
        advice["threshold"] is None and fitted == result["methods"][best]["cost"]
    ):
        return []
    cost = amount(result["methods"][best]["cost"])
    setting = "Refusing nothing" if advice["threshold"] is None else "The threshold above"
    return [
        f"The cost of {cost} is held out: each request was judged with a threshold fitted on the "
        f"others, so it is the one to expect. {setting} suits all of these rows best, and costs "
        f"{amount(fitted)} on them, which is no fair test."
    ]


def cost_of(name: str, result: Comparison) -> float:
    return (
        result["cost_of_doing_nothing"] if name == ALWAYS_NONE else result["methods"][name]["cost"]
    )


def beats_lines(advice: Recommendation, result: Comparison) -> list[str]:
    """Names what is clearly beaten: its own system and doing nothing first, the controls last."""

    def interest(name: str) -> tuple[bool, bool, bool]:
        is_control = result["methods"][name]["kind"] == "control"
        source, best = (
            source_of(method, result["thresholds"]) for method in (name, advice["method"])
        )
        return source != best, name != ALWAYS_NONE, is_control

    beaten = sorted(advice["beats"], key=interest)
    chief = [name for name in beaten if not all(interest(name))][:MOST_NAMED] or beaten[:1]
    parts = [f"{in_words(name, result)} (by {amount(advice['margins'][name])})" for name in chief]
    if (baseline := advice["baseline"])["is_beaten"] and baseline["method"] not in beaten:
        margin = baseline["cost"] - cost_of(advice["method"], result)
        parts.insert(0, f"{BASELINES[baseline['method']]} (by {amount(margin)})")
    if not parts:
        return []
    rest = len(beaten) - len(chief)
    return [
        f"It clearly beats {series(parts)}"
        + (f", and {plural(rest, 'other method')}." if rest else ".")
    ]


def few_named(names: Sequence[str], result: Comparison) -> str:
    rest = [plural(len(names) - MOST_NAMED, "other method")] if names[MOST_NAMED:] else []
    return series([*(in_words(name, result) for name in names[:MOST_NAMED]), *rest])


def close_lines(advice: Recommendation, result: Comparison) -> list[str]:
    lines = [f"It ties with {few_named(advice['ties'], result)}."] if advice["ties"] else []
    # A caution has said so of the baseline already.
    told = {*advice["ties"], advice["baseline"]["method"]}
    close = [name for name in advice["too_close_to_call"] if name not in told]
    if close:
        nearest, *others = close
        is_free = result["methods"][nearest]["kind"] == "control" and nearest != ALWAYS_NONE
        lines.append(
            f"It is too close to call against {in_words(nearest, result)}, which "
            f"{'needs no model and ' if is_free else ''}costs {amount(advice['margins'][nearest])} "
            f"more. About {advice['more_rows_to_settle'][nearest]:,} more labelled rows would "
            "settle it."
        )
        lines += [f"Nor does it clearly beat {few_named(others, result)}."] if others else []
    return lines
