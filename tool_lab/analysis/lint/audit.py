"""All the findings that the given inputs can show."""

from __future__ import annotations

from collections.abc import Sequence

from runfiles import FORMAT
from tool_lab.analysis.lint import rows as of_rows
from tool_lab.analysis.lint.findings import ADVICE, KINDS, OF_RULES, OF_TOOLS, Finding, Lint
from tool_lab.analysis.lint.tools import (
    can_apply,
    prompt_of,
    rule_findings,
    tool_findings,
    undecided,
)
from tool_lab.core.permissions import Permissions
from tool_lab.core.types import Row
from tool_lab.readers.requests.audited import Audited


def audit(
    data: Audited,
    permissions: Permissions | None,
    examples: Sequence[Row] | None,
    inputs: dict[str, str],
) -> Lint:
    tools = list({t.name: t for c in reversed(data.catalogs) for t in c.callable_tools()}.values())
    labelled = [row for row in data.tool_rows if row.answer]
    has_answers = any(row.answer for row in data.rows)
    findings: list[Finding] = [*tool_findings(tools, data.catalogs), *of_rows.repeats(data.rows)]
    checked = {*OF_TOOLS * bool(tools), *["repeated_request"] * bool(data.rows)}
    checked.update(["conflicting_answers"] * has_answers)
    doubtful: list[str] = []
    if permissions and tools and can_apply(permissions, tools):
        rulings = {tool.name: permissions.ruling(tool) for tool in tools}
        findings += rule_findings(permissions, rulings, tools)
        doubtful = undecided(rulings, tools)
        checked.update(["unmatched_rule"] if doubtful else OF_RULES)
    if labelled:
        findings += of_rows.gaps(labelled, tools)
        checked.update(["no_none_rows", "untested_tool"])
    if examples is not None:
        findings += of_rows.leaks(data.rows, examples)
        checked.add("leaked_example")
    prompts = map(prompt_of, data.catalogs if tools else ())
    return {
        "format": FORMAT,
        "stage": "lint",
        "inputs": inputs,
        "rows": len(data.rows),
        "labelled": sum(bool(row.answer) for row in data.rows),
        "by_task": data.by_task,
        "tools": len(tools),
        "prompt": max(prompts, key=lambda one: one["characters"], default=None),
        "checked": [kind for kind in KINDS if kind in checked],
        "rules_not_applied": permissions.not_applied() if permissions else {},
        "undecided_tools": doubtful,
        "advice": {k: ADVICE[k] for k in KINDS if any(one["kind"] == k for one in findings)},
        "findings": sorted(findings, key=lambda finding: KINDS.index(finding["kind"])),
    }
