"""The kinds of findings, the keys of lint.json, and each finding in words."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from cli import brief, typed
from tool_lab.core.wording import listing, plural, series
from tool_lab.pages.terminal import block

OF_TOOLS = (
    *("no_description", "placeholder_description", "name_as_description", "similar_tools"),
    *("undescribed_argument", "invalid_name", "invalid_schema", "no_annotations"),
    *("invalid_skill", "long_listing"),
)
OF_RULES = ("allowed_destructive", "unmatched_rule")


class Advice(TypedDict):
    effect: str  # on the results
    remedy: str


ADVICE: dict[str, Advice] = {
    "no_description": {
        "effect": "A router has only the name to go on, so expect missed and wrong picks.",
        "remedy": "Say what each does, and when to use it.",
    },
    "placeholder_description": {
        "effect": "The description is a stand-in, so a model has only the name to go on.",
        "remedy": "Say what each does, and when to use it.",
    },
    "name_as_description": {
        "effect": "The description only repeats the name.",
        "remedy": "Add when to use the tool, and what it gives back.",
    },
    "similar_tools": {
        "effect": "This is only a hint, but a router may take one for the other.",
        "remedy": "Say in each description what sets it apart, or merge the two.",
    },
    "undescribed_argument": {
        "effect": "A model must fill these in, and can only guess what they mean.",
        "remedy": "Give each required argument a description in the schema.",
    },
    "invalid_schema": {
        "effect": "Some clients drop such a tool, or its whole server, though route.py mends it.",
        "remedy": "Mend the schema in the server.",
    },
    "invalid_skill": {
        "effect": "This breaks the specification of skills, so some agents will not load them.",
        "remedy": "Mend the front matter of SKILL.md.",
    },
    "long_listing": {
        "effect": "The agent cuts descriptions to fit, so a skill may fire less often than here.",
        "remedy": "Shorten them, and put first the words that say when to use the skill.",
    },
    "invalid_name": {
        "effect": "Some providers reject a whole request that offers such a name.",
        "remedy": "Use up to 64 ASCII letters, digits, _ and -, and start with a letter.",
    },
    "no_annotations": {
        "effect": "These count as destructive, so harmless calls are priced as dangerous.",
        "remedy": "Have the server set readOnlyHint or destructiveHint.",
    },
    "allowed_destructive": {
        "effect": "A wrong pick of one of these runs with no question.",
        "remedy": "Put each under ask or deny.",
    },
    "unmatched_rule": {
        "effect": "It applies to none of these tools, and a misspelt deny protects nothing.",
        "remedy": "Mend it, or add its server with --catalog SERVER=FILE.",
    },
    "repeated_request": {
        "effect": "Each copy counts in the rates, but is no new evidence.",
        "remedy": "Keep one, unless the rows are meant to mirror your traffic.",
    },
    "conflicting_answers": {
        "effect": "No router can be right on all of these rows.",
        "remedy": "Settle on one answer, or write a|b if both will do.",
    },
    "no_none_rows": {
        "effect": "No row tests doing nothing, so spurious picks go unseen.",
        "remedy": "Add requests whose answer is none.",
    },
    "untested_tool": {
        "effect": "No row needs these, so a router that never picks them loses nothing.",
        "remedy": "Add a few requests for each.",
    },
    "leaked_example": {
        "effect": "These are examples too, so a router that learns from those looks too good.",
        "remedy": "Take them out of the examples, as compare.py does for its own control.",
    },
    "leaked_request": {
        "effect": "These stand in a description, so a right pick for them proves nothing.",
        "remedy": "Describe the tool in other words, or test with other requests.",
    },
}
KINDS = list(ADVICE)
NEEDS = {  # what each check cannot be made without
    **dict.fromkeys(OF_TOOLS, "tools, as in --catalog FILE"),
    "allowed_destructive": "--permissions that settle each tool of a --catalog SERVER=FILE",
    "unmatched_rule": "--permissions and a --catalog SERVER=FILE",
    "repeated_request": "requests",
    "conflicting_answers": "labelled requests",
    "no_none_rows": "labelled requests that choose a tool",
    "untested_tool": "labelled requests that choose a tool",
    "leaked_example": "--examples",
    "leaked_request": "requests that choose a tool",
}


class Kind(TypedDict):
    kind: str


class Finding(Kind, total=False):
    rows: list[str]
    tools: list[str]
    rule: str
    rule_list: str  # the one that has the rule: allow, ask or deny
    similarity: float
    faults: list[str]  # what is wrong with its one tool, or the arguments that are meant


class Prompt(TypedDict):
    """The largest list of tools that a request is sent with."""

    tools: int
    characters: int
    tokens: int  # a rough guess


class Lint(TypedDict):
    format: int
    stage: str
    inputs: dict[str, str]
    rows: int
    labelled: int
    by_task: dict[str, int]
    tools: int
    prompt: Prompt | None
    checked: list[str]  # the kinds that these inputs could show
    rules_not_applied: dict[str, str]
    undecided_tools: list[str]  # destructive ones that a client may or may not run unasked
    advice: dict[str, Advice]  # for each kind that was found
    findings: list[Finding]


SHOWN = 4  # examples of each kind
MOST_TOOLS = 128  # in one request to OpenAI
COUNTED = {"similar_tools": "pair", "unmatched_rule": "rule", "leaked_example": "row"}
COUNTED |= {"leaked_request": "row", "long_listing": "case"}
COUNTED |= {"repeated_request": "request", "conflicting_answers": "request"}


def items_of(finding: Finding) -> list[str]:
    if "rule" in finding:
        return [f"{finding['rule_list']} {brief(finding['rule'])}"]
    names = list(map(brief, finding.get("tools") or finding.get("rows") or ()))
    if "faults" in finding:
        faults = ", ".join(finding["faults"])
        return [f"{names[0]} ({faults})" if names else faults]
    if "similarity" in finding:
        return [" and ".join(names)]
    if COUNTED.get(finding["kind"]) == "request":
        return [
            f"rows {names[0]} and {names[1] if len(names) == 2 else f'{len(names) - 1:,} others'}"
        ]
    return names


def findings_by_kind(lint: Lint) -> dict[str, list[Finding]]:
    by_kind: dict[str, list[Finding]] = {}
    for finding in lint["findings"]:
        by_kind.setdefault(finding["kind"], []).append(finding)
    return by_kind


def kind_heading(kind: str, findings: Sequence[Finding], most: int = SHOWN) -> str:
    items = [item for finding in findings for item in items_of(finding)]
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    shown = "; ".join([*items[:most], *rest])
    return f"{kind}, {plural(len(items), COUNTED.get(kind, 'tool'))}: {shown}" if items else kind


def kind_lines(kind: str, findings: Sequence[Finding]) -> list[str]:
    advice = "{effect} {remedy}".format_map(ADVICE[kind])
    return [block([kind_heading(kind, findings)]), block([advice], "  ")]


def size_lines(result: Lint) -> list[str]:
    lines = []
    if len(result["by_task"]) > 1:
        tasks = ", ".join(f"{task} {count:,}" for task, count in result["by_task"].items())
        lines.append(f"Rows by task: {tasks}.")
    if prompt := result["prompt"]:
        tokens = float(f"{prompt['tokens']:.2g}")
        which = "The" if prompt["tools"] == result["tools"] else "The largest"
        lines.append(
            f"{which} list of {plural(prompt['tools'], 'tool')} adds {prompt['characters']:,} "
            f"characters to a prompt, or very roughly {tokens:,.0f} tokens."
            + (
                f" OpenAI takes at most {MOST_TOOLS} tools; see --shortlist of route.py."
                if prompt["tools"] > MOST_TOOLS
                else ""
            )
        )
    return lines


def printout(result: Lint) -> str:
    by_kind = findings_by_kind(result)
    parts = [plural(result["tools"], "tool")] if result["tools"] else []
    parts += (
        [f"{plural(result['rows'], 'row')} ({result['labelled']:,} labelled)"]
        if result["rows"]
        else []
    )
    verdict = f"Findings of {plural(len(by_kind), 'kind')}" if by_kind else "No findings"
    notes = size_lines(result)
    if unchecked := [kind for kind in KINDS if kind not in result["checked"]]:
        notes.append(f"Not checked, for lack of their inputs: {', '.join(unchecked)}.")
    if undecided := result["undecided_tools"]:
        notes.append(
            f"Whether {listing(undecided, SHOWN)} can run unasked depends on the arguments, on the "
            "classifier of the mode auto, or on a server that the catalog does not name."
        )
    if (skipped := result["rules_not_applied"]) and "unmatched_rule" in result["checked"]:
        notes.append(f"Rules that were not applied: {listing(skipped, SHOWN)}.")
    blocks = [[f"{verdict} in {series(parts or ['no tools'])}."]]
    blocks += [kind_lines(kind, findings) for kind, findings in by_kind.items()]
    blocks += [[block(notes)]] if notes else []
    return "\n\n".join(map("\n".join, blocks))


def sample_line(size: int, unlabelled: int, rows: int, sheet: Path) -> str:
    among = "rows" if unlabelled == rows else "unlabelled rows, so it speaks for those alone"
    text = (
        f"{sheet} has a random {size:,} of the {unlabelled:,} {among}. Fill in its answers from "
        "the top without a gap, and write none where no tool is needed. Then give it to "
        f"`{typed('tool_lab/compare')}` as --labels with --skip-unlabelled."
    )
    return block([text])
