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

from cli import InputError, Parser
from tool_lab.core.scripts import comma_list, repeatable, script
from tool_lab.gating.flags import add_rule_flags, check_never, exit_code, rules_of, stopped
from tool_lab.gating.folders import gate_folders, write_result
from tool_lab.gating.printout import printout

USAGE = "OLD NEW [options]"
EXAMPLES = [
    "before after --never @destructive --markdown gate.md",
]


def arguments() -> argparse.ArgumentParser:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    parser.add_argument("old", metavar="OLD", type=Path, help="the folder from before the change")
    parser.add_argument("new", metavar="NEW", type=Path, help="the folder from after it")
    add_rule_flags(parser)
    purpose = "gate this method (default: your systems, and any exported control)"
    repeatable(parser, "--method", "NAME", purpose)
    parser.add_argument(
        "--markdown", metavar="FILE", type=Path, help="write the result for a pull request"
    )
    parser.add_argument("--json", metavar="FILE", type=Path, help="write the result for a program")
    return parser


@script
def main(argv: Sequence[str] | None) -> int:
    args, unknown = arguments().parse_known_args(argv)
    rules = rules_of(args)._replace(methods=comma_list(args.method))
    write = partial(write_result, folders=(args.old, args.new))

    # However this run ends, an earlier "Passed" must not be taken for its result.
    markdown, json = (
        path if path and path.is_file() else None for path in (args.markdown, args.json)
    )
    write(stopped("The gate did not finish.", rules), as_markdown=markdown, as_json=json)
    if unknown:
        arguments().error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        check_never(args)
        result = gate_folders(args.old, args.new, rules)
    except InputError as error:
        write(stopped(str(error), rules), as_markdown=args.markdown, as_json=args.json)
        raise
    write(result, as_markdown=args.markdown, as_json=args.json)
    print(printout(result))
    return exit_code(result)


if __name__ == "__main__":
    sys.exit(main())
