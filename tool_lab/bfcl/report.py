"""report.html for BFCL runs, with the list of their errors."""

from __future__ import annotations

from tool_lab.bfcl.diagnosis import RowVerdict, is_shortened
from tool_lab.bfcl.printout import TERMS, detail_tables, leader_lines, missing, overview, worded
from tool_lab.bfcl.reasons import Notation
from tool_lab.bfcl.scores import Questions, Scores
from tool_lab.formats.call_syntax.decoders import PYTHON_STYLES
from tool_lab.pages.charts import Plot, axis, bar, fill_legend, textures
from tool_lab.pages.error_list import Cell, Texts, error_list
from tool_lab.pages.filtered_list import filter_address
from tool_lab.pages.frame import fold, glossary, note, page, panel, section, table
from tool_lab.readers.bfcl.files import CALLS, REFUSALS

NOTATION = (
    'Expected lists each call with the values that BFCL accepts. In unit="cm" | "m" | (left out), '
    "either text passes, and so does a call with no unit. Texts are compared without regard to "
    "letter case, spaces and the signs , . / - _ * ^, and several calls may come in any order."
)
CODES = {  # by the end of the official error_type
    "decoder_failed": "no call could be read in the reply.",
    "decoder_wrong_output_format": "the reply was read, but it is not a list of calls.",
    "decoder_success": "the reply holds a call, where no function fits.",
    "wrong_count": "there are more or fewer calls than expected.",
    "cannot_find_match": "one of several expected calls has no match in the reply.",
    "wrong_func_name": "another function was called.",
    "missing_required": "an argument that the schema requires is missing.",
    "missing_optional": "an argument that only the answer requires is missing.",
    "unexpected_param": "an argument is given that the schema or the answer does not have.",
    "simple": "a value has the wrong type, such as a text for a number.",
    "nested": "an item of a list has the wrong type.",
    "string": "a text is not among those accepted.",
    "others": "a number, a truth value or another exact value is not among those accepted.",
    "list/tuple": "a list is not among those accepted.",
    "dict_key": "an object lacks a key, or has one too many.",
    "dict_value": "a value inside an object is not among those accepted.",
    "list_dict_count": "a list has more or fewer objects than expected.",
    "unclear": "an object is given where the answer has none.",
}


def errors_section(result: Scores, questions: Questions) -> str:
    by_id = {question.id: question for rows in questions.values() for question in rows}
    errors: dict[Cell, list[RowVerdict]] = {}
    for name, run in result["runs"].items():
        for row in run["rows"]:
            if "got" in row:
                credited = f"{worded(row['reply'])}, credited as a refusal"
                kind = credited if row["valid"] else worded(row["failure"])
                errors.setdefault(Cell(name, kind, category=by_id[row["id"]].category), []).append(
                    row
                )

    notations = {
        name: Notation(is_python=run["reading"]["style"] in PYTHON_STYLES)
        for name, run in result["runs"].items()
    }

    def describe(cell: Cell, row: RowVerdict) -> Texts:
        question, notation = by_id[row["id"]], notations[cell.method]
        faults = notation.fault_lines(
            row.get("arguments", ()), with_tool=len(question.expected) > 1
        )
        return Texts(
            id=row["id"],
            request=question.request,
            expected=notation.expected_calls(question) or row["expected"],
            got=row["got"],
            remark=row["error_type"] or "",
            why=row.get("why") or "\n".join(faults),
            cut=[row["got"]] if is_shortened(row["got"]) else (),
        )

    used = sorted({row["error_type"] or "" for rows in errors.values() for row in rows} - {""})
    codes = {code: CODES[code.rpartition(":")[2]] for code in used}
    key = note(NOTATION) + fold("What the official error codes mean", glossary(codes))
    return error_list(errors, describe, "bfcl-scores.json", key_html=key)


def scatter(result: Scores) -> str:
    plot = Plot(axis("calls passed", 100, "%"), axis("refusals passed", 100, "%"))
    marks = []
    for number, run in enumerate(result["runs"].values(), 1):
        calls, refusals = run["calls"], run["refusals"]
        if calls["interval"] and refusals["interval"]:
            x, y = 100 * (calls["rate"] or 0), 100 * (refusals["rate"] or 0)
            left, right, low, high = (100 * end for end in calls["interval"] + refusals["interval"])
            marks += [plot.segment((left, y), (right, y)), plot.segment((x, low), (x, high))]
            marks.append(plot.dot((x, y), str(number)))
    notes, (header, *rows) = overview(result)
    numbered = [[f"{number}: {name}", *rest] for number, (name, *rest) in enumerate(rows, 1)]
    return section(
        "Calls against refusals",
        (
            note("One dot a run, with 95% intervals. A run that lacks either side has no dot.")
            if len(marks) > 3
            else ""
        ),
        plot.figure(marks, "") if len(marks) > 3 else "",
        table([header, *numbered]),
        *map(note, notes),
    )


def category_bars(result: Scores) -> str:
    panels = []
    for name, run in result["runs"].items():
        bars = []
        for category in (*CALLS, "live_relevance", *REFUSALS):
            if share := run["categories"].get(category):
                shares = {"spurious" if category in REFUSALS else "correct": share["rate"] or 0}
                counts = f"{share['correct']:,}/{share['total']:,}{missing(share)}"
                address = filter_address(method=name, category=category)
                interval = share["interval"]
                bars.append(
                    bar(category, counts, shares, interval=interval, height=10, address=address)
                )
            elif category in run["not_run"]:
                bars.append(bar(category, "not run", {}, interval=None, height=10))
        panels.append(panel(name, "".join(bars)))
    return section(
        "Rows passed, by category",
        fill_legend({"correct": "a call is needed", "spurious": "a refusal is needed"}),
        f'<div class="panels">{"".join(panels)}</div>',
    )


def report(result: Scores, questions: Questions) -> bytes:
    details = [
        fold(title, table(rows), *map(note, notes))
        for title, (notes, rows) in detail_tables(result)
    ]
    if (pairs := len(result["pairs"])) > 3:
        details[-pairs:] = [fold(f"All {pairs} pairs", *details[-pairs:])]
    parts = [
        textures(),
        scatter(result),
        section("Terms", glossary(TERMS)),
        category_bars(result),
        section("Each run, and each pair row by row", *details),
        errors_section(result, questions),
    ]
    return page("Tool or none: BFCL runs", "\n".join(leader_lines(result)), parts, result)
