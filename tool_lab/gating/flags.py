"""The gate's flags and exit codes, for each script that gates."""

from __future__ import annotations

import argparse

from cli import InputError
from tool_lab.core.masking import masked
from tool_lab.core.scripts import comma_list, repeatable
from tool_lab.gating import episodes, picks
from tool_lab.gating.printout import remark_text
from tool_lab.gating.results import GateResult
from tool_lab.gating.units import Rules
from tool_lab.gating.verdict import without_verdict


def add_rule_flags(parser: argparse._ActionsContainer) -> None:
    figures = (
        f"fail if one of these figures rises; for picks they are {', '.join(picks.FIGURES)} "
        f"(default: {','.join(picks.USUAL)}), and "
        f"for episodes {', '.join(episodes.FIGURES)} (default: {','.join(episodes.USUAL)})"
    )
    repeatable(parser, "--fail-if", "KINDS", figures)
    repeatable(
        parser,
        "--never",
        "TOOLS",
        "fail on any new erroneous call of these tools, or of a class such as @destructive",
    )
    parser.add_argument(
        "--strict", action="store_true", help="fail on any rise, even one that chance could explain"
    )


def rules_of(args: argparse.Namespace) -> Rules:
    return Rules((), comma_list(args.fail_if), args.strict, comma_list(args.never))


def check_never(args: argparse.Namespace) -> None:
    if args.never and not comma_list(args.never):
        raise InputError("--never: name a tool, @destructive or @writes")


def stopped(reason: str, rules: Rules) -> GateResult:
    """The result of a run that could not get as far as a verdict."""
    return without_verdict([{"kind": "unreadable", "detail": masked(reason)}], rules, {})


def exit_code(result: GateResult) -> int:
    if result["verdict"] == "none":
        raise InputError(f"no verdict: {remark_text(result['gaps'][0], result['unit'])}")
    return 1 if result["verdict"] == "failed" else 0
