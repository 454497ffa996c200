"""Whether a saved answer can be used again, so that no work is lost and no two runs are mixed.

--jobs, --timeout, --retries, --max-tokens and a key are no settings, and may change within a run.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from cli import InputError, brief, warn
from runfiles import Json
from tool_lab.core.wording import listing, plural

START_OVER = "choose another --out, or add --restart to discard the earlier work"
Records = dict[str, Json]  # by id


class SavedWork(NamedTuple):
    """What an earlier run left. A record's `asked` tells what it is an answer to."""

    settings: Json
    records: Records
    # A journal is unfinished. An output has gaps if an outage left some of its rows unanswered.
    state: Literal["unfinished", "with gaps", "complete"] = "unfinished"


class Plan(NamedTuple):
    """What this run is going to ask."""

    out: Path
    settings: Json
    questions: Mapping[str, object] | None = None  # by id; None if the settings settle them all
    code: Mapping[str, str] = {}  # the settings that an edit changes, each with what to call it
    knows_code: bool = False  # whether all of the program's code was found
    # Settings that may change, each with a test: would its earlier value have asked this id alike?
    adjustable: Mapping[str, Callable[[Any, str], bool]] = {}
    allows_edits: bool = False  # If so, a changed question is asked again, and is no error.
    noun: str = "row"
    is_by_content: bool = False  # If so, an answer serves whichever id now has its question.
    is_cache: bool = False  # If so, what does not fit is passed over, and is no error.


def reusable_records(saved: SavedWork, plan: Plan) -> Records:
    """The saved answers that need not be asked for again. It stops if they are of another run."""
    change, edit = settings_change(saved.settings, plan), code_edit(saved.settings, plan)
    if plan.is_cache and (change or edit or (plan.code and saved.state != "unfinished")):
        return {}
    if change:
        raise InputError(
            f"{plan.out}: made with other settings ({change}), which are not mixed; {START_OVER}"
        )
    answers = to_same_questions(saved.records, plan)
    if edit and saved.state == "unfinished":
        raise InputError(
            f"{plan.out}: {edit} changed since this run began, and runs are not mixed; {START_OVER}"
        )
    # A program may read anything, so nothing can show that its finished answers still apply. They
    # serve only to fill the gaps of a run, with code that is known to be the same.
    can_fill_gaps = saved.state == "with gaps" and plan.knows_code and not edit
    if plan.code and saved.state != "unfinished" and not can_fill_gaps:
        again = f"so every {plan.noun} is run again"
        warn(f"the program may have changed since {plan.out} was made, {again}", "note")
        return {}
    adjusted = [key for key in plan.adjustable if saved.settings.get(key) != plan.settings.get(key)]
    return {
        key: record
        for key, record in answers.items()
        if all(plan.adjustable[name](saved.settings.get(name), key) for name in adjusted)
    }


def settings_change(earlier: Json, plan: Plan) -> str:
    """The first setting that differs and must not, or ""."""
    for key in {**earlier, **plan.settings}:
        old, new = earlier.get(key), plan.settings.get(key)
        if old != new and key not in plan.code and key not in plan.adjustable:
            is_digest = re.fullmatch("[0-9a-f]{64}", str(old or new))
            return f"{key} changed" if is_digest else f"{key} was {brief(old)}, and is {brief(new)}"
    return ""


def to_same_questions(records: Records, plan: Plan) -> Records:
    """The answers to what this run asks. Questions may have been added, but none dropped."""
    answers = {key: record for key, record in records.items() if "error" not in record}
    if (questions := plan.questions) is None:
        return answers
    same = {
        k: answers[k] for k in answers if k in questions and answers[k].get("asked") == questions[k]
    }
    unused = [key for key in answers if key not in same]
    if plan.is_by_content:
        by_question = {str(record.get("asked")): record for record in answers.values()}
        for key, question in questions.items():
            if key not in same and str(question) in by_question:
                same[key] = {**by_question[str(question)], "id": key}
        asked = set(questions.values())
        unused = [key for key in unused if str(answers[key].get("asked")) not in asked]
    if plan.is_cache:
        return same
    if gone := [key for key in unused if key not in questions]:
        raise InputError(
            f"{plan.out}: this run would drop {plural(len(gone), plan.noun)} of it "
            f"({listing(gone, 3)}); {START_OVER}"
        )
    if unused and not plan.allows_edits:
        raise InputError(
            f"{plan.out}: the {plan.noun} {brief(unused[0])} was answered for another request, "
            f"other turns or other tools, and runs are not mixed; {START_OVER}"
        )
    return same


def code_edit(earlier: Json, plan: Plan) -> str:
    """What has changed of the program, or ""."""
    for key, name in plan.code.items():
        old, new = earlier.get(key), plan.settings.get(key)
        if isinstance(old, dict) and isinstance(new, dict):  # Each file's digest.
            # A file that the program itself writes, such as its log, was not recorded.
            if files := [path for path in new if old.get(path, new[path]) != new[path]]:
                return listing(files)
        elif old != new:
            return name
    return ""
