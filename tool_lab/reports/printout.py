"""One screen of the comparison, for the terminal."""

from __future__ import annotations

import cli
from runfiles import Json
from study import OUTCOMES
from tool_lab.core.wording import amount, plural, span
from tool_lab.reports import sentences as say


def methods_table(result: Json) -> list[list[str]]:
    """Cheapest first. A column that only some systems need is left out until one does."""
    methods = result["methods"]
    rare = [key for key in ("unanswered", "not_offered") if any(m[key] for m in methods.values())]
    columns = [*OUTCOMES, *rare, "cost"]
    rows = [["method", *columns, "accuracy", "95% interval"]]
    for name in result["ranking"]:
        found = methods[name]
        accuracy = [f"{found['accuracy']:.1%}", span(found["intervals"]["correct"])]
        rows.append([name, *(amount(found[column]) for column in columns), *accuracy])
    return rows


def printout(result: Json) -> str:
    data = result["data"]
    opening = [
        f"{plural(data['rows'], 'request')}, {data['none_rows']:,} needing no tool. "
        f"Prices: {say.prices_text(result)}.",
        *say.groups_lines(result),
    ]
    judgement = []
    if pair := say.primary_pair(result):
        judgement += say.accuracy_lines(pair)
        if len(set(result["prices"].values())) > 1:  # Otherwise cost says what accuracy says.
            judgement += say.cost_lines(pair)
        judgement.append("As the price of a spurious pick moves, and the others stay:")
        judgement += [f"  {line}" for line in say.flip_lines(result, pair)]
    notes = say.confidence_lines(result)
    if len(result["pairs"]) > 1:
        notes.append("The other pairs, in the JSON, are not adjusted for multiple comparisons.")
    above, below = ("\n".join(map(cli.printable, part)) for part in (opening, judgement + notes))
    return f"{above}\n\n{cli.table(methods_table(result))}\n\n{below}".rstrip()
