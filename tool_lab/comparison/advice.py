"""The recommendation, its promises and its cautions in words, for the printout and the report."""

from __future__ import annotations

from collections.abc import Iterator

from tool_lab.comparison.methods import ASKING, THRESHOLDED, source_of
from tool_lab.comparison.results import Comparison, LimitRecord, Recommendation
from tool_lab.core.wording import amount, listing, plural, series
from tool_lab.routers.controls import ALWAYS_NONE
from tool_lab.routers.learned import LEARNED
from tool_lab.stats.intervals import ALPHA

ERRORS = {"spurious": "a spurious pick", "wrong": "the wrong tool"}


def percent(rate: float) -> str:
    return f"{rate * 100:.7f}".rstrip("0").rstrip(".") + "%"


def asked_limits(result: Comparison) -> dict[str, LimitRecord]:
    """The limits, with those figures that are the same for every method."""
    return next(iter(result["limits"].values()), {})


def shortage(result: Comparison) -> str:
    """Which limits the rows are too few to show, or ""."""
    sample = result["limit_sample"]
    needs = [
        f"{key}={percent(record['rate'])} takes {record['rows_needed']:,}"
        for key, record in asked_limits(result).items()
        if record["rows_needed"]
    ]
    if not sample or not needs:
        return ""
    return (
        f"{plural(sample['requests'], 'different request')} cannot show that any router keeps the "
        f"limits: even with no error, {series(needs)}. Label more rows, or loosen the limit."
    )


def no_policy_lines(result: Comparison) -> list[str]:
    if not result["limits"] or any(
        figures["keeps_limits"] for figures in result["methods"].values()
    ):
        return []
    cause = shortage(result) or "none of these methods is shown to keep the limits."
    return [f"No recommendation: {cause}"]


def promise_lines(advice: Recommendation, result: Comparison) -> Iterator[str]:
    sample, limits, best = result["limit_sample"], asked_limits(result), advice["method"]
    if not sample or shortage(result):
        return
    if best == ALWAYS_NONE:
        yield "Doing nothing keeps every limit, and no router that does so is cheaper."
        return
    shares = [
        f"at most {percent(record['rate'])} of requests get "
        + ERRORS.get(key, f"a pick of {'a tool in ' if key.startswith('@') else ''}{key} in error")
        for key, record in limits.items()
    ]
    assumption = (
        f"new requests are drawn as these {sample['requests']:,} were, and the router and the "
        "catalog stay the same"
    )
    is_fair = "unfair_sample" not in advice["cautions"]
    opening = "With 95% confidence" if is_fair else "No promise can be made. On a fair sample"
    yield f"{opening}, {series(shares)}, provided that {assumption}."
    if len(limits) > 1:
        joint = max(0.0, 1 - ALPHA * len(limits))
        yield f"That 95% is for each limit alone. They hold together with at least {joint:.0%}."
    if repeats := result["data"]["rows"] - sample["requests"]:
        yield (
            f"Repeated requests are no fair sample, so {plural(repeats, 'repeat')} did not count: "
            "the promise is about different requests, however often each is sent."
        )
    if sample["unlabelled"] and is_fair:
        yield (
            f"With {plural(sample['unlabelled'], 'row')} unlabelled, the promise needs the "
            "labelled ones to be a random choice. Rows chosen because methods disagreed are no "
            "fair sample."
        )
    source = source_of(best, result["thresholds"])
    if sample["learned_by_folds"] and source == LEARNED:
        yield (
            f"It is only approximate for {LEARNED}, whose export is trained on more rows than the "
            "models that were judged. Give --examples for an exact one."
        )
    within = (name for name, figures in result["methods"].items() if figures["keeps_limits"])
    if len({source_of(name, result["thresholds"]) for name in within} - {ALWAYS_NONE}) > 1:
        yield "Choosing among several routers that keep the limits weakens the 95% a little."


def tool_threshold_lines(advice: Recommendation) -> list[str]:
    tools: dict[float, list[str]] = {}
    for tool, threshold in advice.get("tool_thresholds", {}).items():
        tools.setdefault(threshold, []).append(tool)
    parts = [f"{listing(names, 5)} only from {threshold}" for threshold, names in tools.items()]
    return [f"To keep the limits, act on {'; on '.join(parts)}."] if parts else []


def question_lines(name: str, result: Comparison) -> list[str]:
    figures = result["methods"][name]
    if not (asked := figures.get("asked")):
        return []
    kinds = figures["questions"]
    return [
        f"It asks the person on {plural(asked, 'request')}, which count as no error: this assumes "
        f"that they answer rightly. Of those questions, {kinds['needless']:,} were needless, as "
        f"the pick was right; {kinds['no_tool']:,} came where no tool was needed, and "
        f"{kinds['other_tool']:,} where another was."
    ]


def limit_lines(result: Comparison) -> Iterator[str]:
    """Each limit with the errors that it allows, and the confidence from which each method acts."""
    if not (sample := result["limit_sample"]):
        return
    for key, record in asked_limits(result).items():
        tools = sample["matched"].get(key) if key.startswith("@") else None
        line = f"The limit {key}={percent(record['rate'])}"
        line += "" if tools is None else f", which covers {plural(tools, 'tool')},"
        if record["allowed"] is None:
            yield f"{line} needs {record['rows_needed']:,} different requests."
            continue
        starts = [
            f"{name} acts from {start}"
            for name, method_limits in result["limits"].items()
            if (start := method_limits[key]["act_from"]) is not None
        ]
        line += f" allows {plural(record['allowed'], 'error')} in {sample['requests']:,} requests."
        yield line + (f" To keep it, {series(starts)}." if starts else "")


def no_none_rows(_: Comparison) -> str:
    return (
        "every request here needs a tool, so nothing tests refusing, and a method that always "
        "acts looks safe. Add requests whose answer is none, as many as your users send."
    )


def no_tool_rows(_: Comparison) -> str:
    return (
        "no request here needs a tool, so nothing tests picking one, and doing nothing cannot "
        "lose. Add requests that need a tool."
    )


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


def too_few_rows(result: Comparison) -> str:
    return shortage(result)


def unfair_sample(_: Comparison) -> str:
    return (
        "rows that were labelled because methods disagreed on them are no fair sample, so they "
        "prove no limit. Label all the rows, or a random choice of them."
    )


CAUTIONS = {
    caution.__name__: caution
    for caution in (
        no_none_rows,
        no_tool_rows,
        mostly_wrong,
        further_calls,
        too_few_rows,
        unfair_sample,
    )
}


MOST_NAMED = 4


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
    """What to do, any cautions, what the winner does to people, and how sure its lead is."""
    advice = result["recommendation"]
    if advice is None:
        faults = [unreliable_line(name, result) for name in result["unreliable"]]
        return faults or no_policy_lines(result)
    cautions = (f"Caution: {CAUTIONS[kind](result)}" for kind in advice.get("cautions", ()))
    lines = [headline(advice, result), *tool_threshold_lines(advice), *cautions]
    lines += [*promise_lines(advice, result), effect_line(advice["method"], result)]
    lines += question_lines(advice["method"], result)
    return [*lines, *beats_lines(advice, result), *close_lines(advice, result)]


def caveat_lines(result: Comparison) -> list[str]:
    """What the winner's cost and threshold stand for, and where they stop holding."""
    if (advice := result["recommendation"]) is None:
        return []
    lines = held_out_lines(advice, result)
    if advice["threshold"] is not None:
        lines.append("The threshold holds only for requests like these and for this catalog.")
    if advice["margins"]:
        lines.append("The winner was chosen on these rows, so it may do less well on new ones.")
    return lines


def unreliable_line(name: str, result: Comparison) -> str:
    figures = result["methods"][name]
    return (
        f"No recommendation: of {name}'s {plural(result['data']['rows'], 'pick')}, "
        f"{figures['unanswered']:,} are unanswered and {figures['not_offered']:,} are not on "
        "offer. That is over a tenth, so mend the run or the tools' names first."
    )


def loses_to_doing_nothing(best: str, result: Comparison) -> bool:
    return (
        best != ALWAYS_NONE and result["cost_of_doing_nothing"] <= result["methods"][best]["cost"]
    )


def bounds_text(advice: Recommendation) -> str:
    threshold, ask_from = advice["threshold"], advice.get("ask_from")
    has_band = threshold is not None and ask_from is not None and ask_from < threshold
    if has_band or (ask_from is not None and advice["tool_thresholds"]):
        acting = "" if threshold is None else f", acting from {threshold}"
        return f"{acting}, else asking the person from {ask_from}, and doing nothing below that"
    if threshold is None:
        return ""
    return f", refusing below {threshold}" if threshold else ", refusing on a negative score"


def headline(advice: Recommendation, result: Comparison) -> str:
    best = advice["method"]
    rows = plural(result["data"]["rows"], "request")
    cost = f"It costs {amount(result['methods'][best]['cost'])} on {rows}."
    within = " that is shown to keep the limits" if result.get("limits") else ""
    alone = f" It is the only method{within or ' here'}, so nothing is compared."
    cost += "" if advice["margins"] else alone
    method = "doing nothing" if best == ALWAYS_NONE else source_of(best, result["thresholds"])
    method += bounds_text(advice)
    if loses_to_doing_nothing(best, result):
        idle = amount(result["cost_of_doing_nothing"])
        opening = f"Doing nothing was left out of --methods, and wins: it costs {idle}."
        return f"{opening} The cheapest method that ran is {method}. {cost}"
    if advice.get("cautions"):
        return f"Do not decide on these rows yet. The cheapest method{within} is {method}. {cost}"
    if best == ALWAYS_NONE:
        tie = ", on a tie" if 0 in advice["margins"].values() else ""
        terms = "prices and limits" if within else "prices"
        return f"Ship no router: at these {terms} doing nothing wins{tie}. {cost}"
    return f"Ship {method}. {cost}"


def verb(count: int, word: str) -> str:
    return f"{word}s" if count == 1 else word


def gets(count: int) -> str:
    return f"{count:,} {verb(count, 'get')}"


def effect_line(name: str, result: Comparison) -> str:
    """What a method does to the people who ask."""
    figures, idle = result["methods"][name], result["data"]["none_rows"]
    needing, parts = result["data"]["rows"] - idle, []
    if needing:
        parts.append(
            f"of {plural(needing, 'request')} that {verb(needing, 'need')} a tool, "
            f"{gets(figures['right_tool'])} the right one, {gets(figures['missed'])} none and "
            f"{figures['wrong']:,} the wrong one"
        )
    if idle:
        count, among = figures["spurious"], f"{idle:,} that {verb(idle, 'need')}"
        needless = f"{verb(count, 'get')} one anyway"
        parts.append(f"{count:,} of the {among} {'none' if needing else 'no tool'} {needless}")
    if figures["unanswered"]:
        parts.append(f"{gets(figures['unanswered'])} no answer at all")
    if asked := figures.get("asked"):
        parts.append(f"{asked:,} of all {verb(asked, 'get')} a question")
    line = "; ".join(parts)
    return f"{line[0].upper()}{line[1:]}."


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
    if not chief:
        return []
    parts = [f"{in_words(name, result)} (by {amount(advice['margins'][name])})" for name in chief]
    rest = len(beaten) - len(chief)
    return [
        f"It clearly beats {series(parts)}"
        + (f", and {plural(rest, 'other method')}." if rest else ".")
    ]


def close_lines(advice: Recommendation, result: Comparison) -> list[str]:
    lines = []
    for name in advice["too_close_to_call"][:MOST_NAMED]:
        is_free = result["methods"][name]["kind"] == "control" and name != ALWAYS_NONE
        margin, more = advice["margins"][name], advice["more_rows_to_settle"][name]
        line = f"It is too close to call against {in_words(name, result)}"
        line += ", which needs no model and" if is_free else ", which"
        line += f" costs {amount(margin)} more." if margin else " costs the same."
        lines.append(
            line + (f" About {more:,} more labelled rows would settle it." if more else "")
        )
    if rest := advice["too_close_to_call"][MOST_NAMED:]:
        lines.append(f"It is also too close to call against {plural(len(rest), 'other method')}.")
    return lines
