"""The kinds of findings, and the keys of lint.json."""

from __future__ import annotations

from typing import TypedDict

OF_TOOLS = ("no_description", "similar_tools", "invalid_name", "no_annotations")
OF_RULES = ("allowed_destructive", "unmatched_rule")


class Advice(TypedDict):
    effect: str  # on the results
    remedy: str


ADVICE: dict[str, Advice] = {
    "no_description": {
        "effect": "A router has only the name to go on, so expect missed and wrong picks.",
        "remedy": "Say what each does, and when to use it.",
    },
    "similar_tools": {
        "effect": "This is only a hint, but a router may take one for the other.",
        "remedy": "Say in each description what sets it apart, or merge the two.",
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
}


class Kind(TypedDict):
    kind: str


class Finding(Kind, total=False):
    rows: list[str]
    tools: list[str]
    rule: str
    rule_list: str  # the one that has the rule: allow, ask or deny
    similarity: float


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
