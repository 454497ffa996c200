"""Judge logged episodes: every call, its arguments and its permission. Nothing is run."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from cli import Parser
from runfiles import json_bytes
from tool_lab.core.outputs import write_outputs
from tool_lab.core.scripts import comma_list, default_name, named_paths, repeatable, script, share
from tool_lab.core.wording import plural
from tool_lab.episodes.drafts import DRAFT, cases_bytes, draft_cases
from tool_lab.episodes.for_ci import check_passes, junit_xml, remove_junit
from tool_lab.episodes.printout import scores_printout
from tool_lab.episodes.report import report
from tool_lab.episodes.results import DO_NOTHING
from tool_lab.episodes.study import study
from tool_lab.pages.terminal import block
from tool_lab.readers.catalogs.sources import joined, read_tool_source
from tool_lab.readers.episodes.cases import read_cases
from tool_lab.readers.episodes.logs import read_log, whole_log
from tool_lab.readers.episodes.scores import FILE
from tool_lab.readers.flags import add_file_flags, read_options
from tool_lab.readers.permissions import read_permissions

USAGE = "[NAME=]LOG... --out DIR [options]"
EXAMPLES = [
    "examples/episodes/agent.jsonl \\\n    "
    "--cases examples/episodes/cases.jsonl --writes 'add_*,write_*,delete_*' --out scored",
]


def arguments() -> argparse.ArgumentParser:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    logs = "results of tau-bench or tau2-bench, a log of run_episodes.py, or conversations"
    parser.add_argument("logs", metavar="[NAME=]LOG", nargs="+", help=logs)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--cases", metavar="FILE", type=Path, help="what each episode should do")
    source.add_argument(
        "--write-cases", metavar="FILE", type=Path, help="draft cases from a log that you trust"
    )
    repeatable(parser, "--writes", "GLOBS", "the tools that change something, as in 'book_*,pay'")
    repeatable(
        parser, "--catalog", "[NAME=]PATH", "your tools, whose annotations say which of them write"
    )
    parser.add_argument(
        "--permissions",
        metavar="FILE",
        type=Path,
        help="show which errors these rules would let through",
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="the folder to write"
    )
    parser.add_argument(
        "--min-pass",
        metavar="SHARE",
        type=share,
        help="exit 1 unless this share of the episodes passes",
    )
    parser.add_argument(
        "--junit", metavar="FILE", type=Path, help="write the verdicts as JUnit's XML, for CI"
    )
    add_file_flags(parser.add_argument_group("how the files are read"))
    return parser


def named_logs(values: Sequence[str]) -> dict[str, Path]:
    """Each run's name and log. Files of one name go by their whole paths."""
    given = named_paths(values)
    stems = Counter(name or default_name(str(path)) for name, path in given)
    logs: dict[str, Path] = {}
    for name, path in given:
        stem = default_name(str(path))
        name = name or (stem if stems[stem] == 1 else path.as_posix())
        if name in logs or name == DO_NOTHING:
            raise cli.InputError(f"{path}: the name {cli.brief(name)} is taken; write NAME={path}")
        logs[name] = path
    return logs


@script
def main(argv: Sequence[str] | None) -> int:
    args = arguments().parse_args(argv)
    if args.junit:
        remove_junit(args.junit)
    if args.write_cases and args.min_pass is not None:
        raise cli.InputError("--min-pass: a log passes the cases that are drafted from it anyway")
    options, paths, sources = read_options(args), named_logs(args.logs), named_paths(args.catalog)
    listed = [read_tool_source(path, name, options) for name, path in sources]
    catalog = joined((tool for tool_source in listed for tool in tool_source.tools), options)
    inputs = {
        f"catalog:{number}": tool_source.digest for number, tool_source in enumerate(listed, 1)
    }
    summaries = [tool_source.summary for tool_source in listed]
    cases = permissions = None
    writes = comma_list(args.writes)
    files: dict[str | Path, Iterable[bytes]] = {}
    if args.write_cases:
        if args.write_cases.exists():
            raise cli.InputError(
                f"{args.write_cases}: it exists, and may have been edited; name a new file"
            )
        cases = draft_cases([whole_log(path, options) for path in paths.values()], catalog, writes)
        files[args.write_cases.absolute()] = list(cases_bytes(list(cases.values())))
    if args.cases:
        cases, inputs["cases"] = read_cases(args.cases, options)
        summaries.append(f"{args.cases}: {plural(len(cases), 'case')}.")
    if args.permissions:
        permissions = read_permissions(args.permissions)
        inputs["permissions"] = permissions.digest
    logs = {
        name: read_log(path, options, cases, keeps_states=not args.write_cases)
        for name, path in paths.items()
    }
    inputs.update({f"run:{name}": log.digest for name, log in logs.items()})
    result = study(logs, catalog, writes, permissions, inputs)
    if args.write_cases:
        result.scores["cautions"].insert(0, DRAFT)
    files = {FILE: json_bytes(dict(result.scores)), "report.html": [report(result)], **files}
    if args.junit:
        files[args.junit.absolute()] = [junit_xml(result.scores)]
    read = [*paths.values(), *(path for _, path in sources), args.cases, args.permissions]
    written = write_outputs(args.out, files, filter(None, read))
    summaries = [*(log.summary for log in logs.values()), *summaries]
    print(scores_printout(result.scores, summaries), block([written]), sep="\n\n")
    if args.min_pass is not None:
        check_passes(result.scores, args.min_pass)
    return 0


if __name__ == "__main__":
    sys.exit(main())
