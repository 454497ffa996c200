"""Compare two folders of compare.py or of score_episodes.py.

Exit 0 if NEW is judged and is not worse, 1 if it is worse, and 2 if there is no verdict.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from cli import InputError
from tool_lab.core.masking import masked
from tool_lab.core.scripts import comma_list, repeatable, script
from tool_lab.gating import episodes, picks
from tool_lab.gating.folders import gate_folders, write_result
from tool_lab.gating.printout import printout, remark_text
from tool_lab.gating.results import GateResult
from tool_lab.gating.units import Rules
from tool_lab.gating.verdict import without_verdict


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", metavar="OLD", type=Path, help="the folder from before the change")
    parser.add_argument("new", metavar="NEW", type=Path, help="the folder from after it")
    repeatable(parser, "--method", "NAME", "default: your systems, and any exported control")
    figures = (
        f"the gated figures, among {', '.join(picks.FIGURES)} (default: {','.join(picks.USUAL)}); "
        f"for episodes {', '.join(episodes.FIGURES)} (default: {','.join(episodes.USUAL)})"
    )
    repeatable(parser, "--fail-if", "KINDS", figures)
    repeatable(parser, "--never", "TOOL,@destructive", "fail on any new use of these in error")
    parser.add_argument("--strict", action="store_true", help="fail on any rise")
    parser.add_argument("--markdown", metavar="FILE", type=Path, help="write the result there too")
    parser.add_argument("--json", metavar="FILE", type=Path, help="and there, for a program")
    return parser


@script
def main(argv: Sequence[str] | None) -> int:
    args, unknown = arguments().parse_known_args(argv)
    never = comma_list(args.never)
    rules = Rules(comma_list(args.method), comma_list(args.fail_if), args.strict, never)
    write = partial(write_result, folders=(args.old, args.new))

    def stopped(reason: str) -> GateResult:
        return without_verdict([{"kind": "unreadable", "detail": reason}], rules, {})

    # However this run ends, an earlier "Passed" must not be taken for its result.
    markdown, json = (
        path if path and path.is_file() else None for path in (args.markdown, args.json)
    )
    write(stopped("The gate did not finish."), as_markdown=markdown, as_json=json)
    if unknown:
        arguments().error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        if args.never and not never:
            raise InputError("--never: name a tool, @destructive or @writes")
        result = gate_folders(args.old, args.new, rules)
    except InputError as error:
        write(stopped(masked(str(error))), as_markdown=args.markdown, as_json=args.json)
        raise
    write(result, as_markdown=args.markdown, as_json=args.json)
    print(printout(result))
    if result["verdict"] == "none":
        raise InputError(f"no verdict: {remark_text(result['gaps'][0], result['unit'])}")
    return 1 if result["verdict"] == "failed" else 0


if __name__ == "__main__":
    sys.exit(main())
