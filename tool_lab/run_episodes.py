"""Run an agent against your MCP servers, each episode on a fresh copy of a folder.

A copy is no sandbox: a server with outside effects will really have them.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from tool_lab.core.scripts import (
    at_least,
    exit_with,
    interrupted_by_signals,
    parsed_arguments,
    script,
)
from tool_lab.episodes.printout import run_printout
from tool_lab.episodes.running.agents import add_agent_flags, chosen_agent
from tool_lab.episodes.running.run_log import Trial, finished_lines, run_trials
from tool_lab.episodes.running.setup import set_up
from tool_lab.episodes.running.workspace import workspace
from tool_lab.readers.episodes.cases import read_cases
from tool_lab.readers.flags import add_file_flags, read_options

MOST_EPISODES = 10**6


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", metavar="CASES", type=Path, help="requests and expected calls")
    for flag, metavar, purpose in [
        ("--mcp", "CONFIG", "a client's configuration, in which ${dir} is the copy"),
        ("--fixture", "DIR", "the folder that each episode gets a copy of"),
        ("--out", "LOG", "the log to write, as JSON Lines"),
    ]:
        parser.add_argument(flag, metavar=metavar, type=Path, required=True, help=purpose)
    parser.add_argument(
        "--permissions", metavar="FILE", type=Path, help="allow, ask and deny rules"
    )
    answer = "the answer for each call that no rule allows (default: ask, or no off a terminal)"
    parser.add_argument("--approve", choices=["yes", "no"], help=answer)
    parser.add_argument("--repeat", metavar="K", type=at_least(1), help="trials of each case")
    parser.add_argument(
        "--state",
        metavar="CMD",
        help="compare its output in place of the files; it runs in the copy, with no shell",
    )
    add_agent_flags(parser)
    add_file_flags(parser)
    return parser


def check_out(args: argparse.Namespace) -> None:
    if args.out.resolve().is_relative_to(args.fixture.resolve()):
        raise cli.InputError(f"{args.out}: it is inside the fixture, which must stay as it is")
    if args.replay and args.out.exists() and args.out.samefile(args.replay):
        raise cli.InputError(f"{args.out}: the log would replace this input; choose another --out")
    finished_lines(args.out)


@script
def main(argv: Sequence[str] | None) -> int:
    args = parsed_arguments(arguments(), argv)
    options = read_options(args)
    with interrupted_by_signals(), workspace(args.fixture) as space:
        check_out(args)
        cases, _ = read_cases(args.cases, options)
        if len(cases) * (args.repeat or 1) > MOST_EPISODES:
            raise cli.InputError(f"--repeat: too many; the limit is {MOST_EPISODES:,} episodes")
        chosen = chosen_agent(args, cases, options)
        counts = {key: args.repeat or chosen.trials.get(key, 1) for key in cases}
        trials = [Trial(case, n) for key, case in cases.items() for n in range(counts[key])]
        setup = set_up(args, options, space)
        setup.settings.update(chosen.settings)
        lines, played = run_trials(setup, chosen.agent, trials, args.out, restart=args.restart)
    is_unattended = not args.approve and setup.settings["approve"] == "no"
    print(run_printout(lines, played, args.out, is_unattended=is_unattended))
    return 1 if any(line["may_retry"] for line in lines) else 0


if __name__ == "__main__":
    exit_with(main())
