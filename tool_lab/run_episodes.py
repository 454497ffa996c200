"""Run an agent against your MCP servers, each episode on a fresh copy of a folder.

A copy is no sandbox: a server with outside effects will really have them.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from cli import Parser
from tool_lab.core.scripts import (
    at_least,
    comma_list,
    exit_with,
    interrupted_by_signals,
    parsed_arguments,
    repeatable,
    script,
)
from tool_lab.core.wording import listing
from tool_lab.episodes.printout import run_printout
from tool_lab.episodes.running.agent_flags import add_agent_flags, chosen_agent
from tool_lab.episodes.running.run_log import Trial, finished_lines, run_trials
from tool_lab.episodes.running.setup import set_up
from tool_lab.episodes.running.workspace import workspace
from tool_lab.readers.episodes.cases import read_cases
from tool_lab.readers.flags import add_file_flags, read_options

MOST_EPISODES = 10**6
USAGE = "CASES --mcp CONFIG --fixture DIR AGENT --out LOG [options]"
EXAMPLES = [
    "examples/episodes/cases.jsonl \\\n    "
    "--mcp examples/episodes/mcp.json --fixture examples/episodes/notes --approve yes \\\n    "
    "--command 'python3 examples/episodes/agent.py ${mcp} ${messages}' --out agent.jsonl",
]


def arguments() -> argparse.ArgumentParser:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    parser.add_argument(
        "cases",
        metavar="CASES",
        type=Path,
        help="the requests, with the calls that each should get",
    )
    for flag, metavar, purpose in [
        ("--mcp", "CONFIG", "a client's configuration, in which ${dir} is the copy"),
        ("--fixture", "DIR", "the folder that each episode gets a copy of"),
        ("--out", "LOG", "the log to write, as JSON Lines"),
    ]:
        parser.add_argument(flag, metavar=metavar, type=Path, required=True, help=purpose)
    parser.add_argument(
        "--permissions", metavar="FILE", type=Path, help="enforce these allow, ask and deny rules"
    )
    answer = "the answer for each call that no rule allows (default: ask, or no with no terminal)"
    parser.add_argument("--approve", choices=["yes", "no"], help=answer)
    parser.add_argument(
        "--repeat", metavar="COUNT", type=at_least(1), help="play each case so many times"
    )
    repeatable(parser, "--only", "GLOBS", "play only the cases with these ids, as in 'mail-*,taxi'")
    parser.add_argument(
        "--state",
        metavar="COMMAND",
        help="take this command's output in the copy as the end state, in place of the files",
    )
    add_agent_flags(parser)
    add_file_flags(parser.add_argument_group("how the files are read"))
    return parser


def check_out(args: argparse.Namespace) -> None:
    if args.out.resolve().is_relative_to(args.fixture.resolve()):
        raise cli.InputError(f"{args.out}: it is inside the fixture, which must stay as it is")
    if args.replay and args.out.exists() and args.out.samefile(args.replay):
        raise cli.InputError(f"{args.out}: the log would replace this input; choose another --out")
    finished_lines(args.out)


def chosen_ids(ids: Collection[str], args: argparse.Namespace) -> list[str]:
    if not args.only:
        return list(ids)
    chosen: set[str] = set()
    for glob in comma_list(args.only) or [""]:
        if not (fitting := [key for key in ids if key == glob or fnmatchcase(key, glob)]):
            raise cli.InputError(
                f"--only: no case's id fits {cli.brief(glob)}; {args.cases} has {listing(ids, 5)}"
            )
        chosen.update(fitting)
    return [key for key in ids if key in chosen]


@script
def main(argv: Sequence[str] | None) -> int:
    args = parsed_arguments(arguments(), argv)
    options = read_options(args)
    with interrupted_by_signals(), workspace(args.fixture) as space:
        check_out(args)
        cases, _ = read_cases(args.cases, options)
        keys = chosen_ids(cases, args)
        if unread := dict.fromkeys(name for key in keys for name in cases[key].unread):
            cli.warn(f"{args.cases}: not read, and so not judged: {listing(unread)}")
        if len(keys) * (args.repeat or 1) > MOST_EPISODES:
            raise cli.InputError(f"--repeat: too many; the limit is {MOST_EPISODES:,} episodes")
        chosen = chosen_agent(args, cases, options, space)
        counts = {key: args.repeat or chosen.trials.get(key, 1) for key in keys}
        trials = [Trial(cases[key], n) for key in keys for n in range(counts[key])]
        setup = set_up(args, options, space)
        setup.settings.update(chosen.settings)
        setup = setup._replace(knows_code=setup.knows_code and chosen.knows_code)
        lines, played = run_trials(
            setup, chosen.player, trials, args.out, restart=args.restart, jobs=args.jobs
        )
    is_unattended = not args.approve and setup.settings["approve"] == "no"
    print(run_printout(lines, played, args.out, is_unattended=is_unattended))
    return 1 if any(line["may_retry"] for line in lines) else 0


if __name__ == "__main__":
    exit_with(main())
