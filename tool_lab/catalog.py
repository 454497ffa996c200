"""Join catalogs into one file. The servers of an MCP client's configuration are started for it."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from cli import Parser
from tool_lab.core.outputs import write_outputs
from tool_lab.core.scripts import at_least, interrupted_by_signals, named_paths, script
from tool_lab.core.wording import listing, plural
from tool_lab.episodes.running.servers import add_fixture_flag, place_for
from tool_lab.pages.terminal import reading_lines
from tool_lab.readers.catalogs.client_configs import gather_all
from tool_lab.readers.catalogs.tool_lists import catalog_bytes
from tool_lab.readers.flags import add_file_flags, read_options

EPILOG = """A configuration's ${VAR}, ${VAR:-default}, ${env:VAR}, ${userHome} and
${workspaceFolder} are filled in, and so are each client's own forms of them. ${input:my-key} comes
from the variable MY_KEY, or from its default, or you are asked. A program starts in the workspace,
which is the file's folder, or the one above a folder such as .vscode. It gets its env and envFile
and a few basics such as PATH, but not the rest of your environment. Of the projects in
~/.claude.json, the one in whose folder you are counts, and anywhere else all of them do. If a
server fails, an earlier output stays. If there is none, the other servers' tools are written, and
compare.py warns that the list is incomplete."""
USAGE = "SOURCE... --out FILE [options]"
EXAMPLES = [
    "examples/mcp.json --out tools.json",
]


@script
def main(argv: Sequence[str] | None) -> int:
    parser = Parser(__doc__, USAGE, *EXAMPLES)
    parser.epilog = EPILOG
    parser.add_argument(
        "sources", metavar="[NAME=]SOURCE", nargs="+", help="a catalog, or a client's configuration"
    )
    parser.add_argument(
        "--out", metavar="FILE", type=Path, required=True, help="the joined catalog, as JSON"
    )
    purpose, seconds = (
        "the time allowed for each reply of a server (default: 30)",
        at_least(0.01, float),
    )
    parser.add_argument("--timeout", metavar="SECONDS", type=seconds, default=30, help=purpose)
    add_fixture_flag(parser)
    add_file_flags(parser.add_argument_group("how the files are read"))
    args = parser.parse_args(argv)
    with interrupted_by_signals():
        return write_catalog(args)


def write_catalog(args: argparse.Namespace) -> int:
    sources = named_paths(args.sources)
    with place_for(args.fixture, args.timeout) as place:
        catalog, digests, summary, failed = gather_all(
            sources, read_options(args), args.timeout, place
        )
    print(reading_lines(summary))
    if failed and (args.out.exists() or not catalog.tools):
        raise cli.CheckFailed(f"no tools from {listing(failed)}, so {args.out} is left as it was")
    if not catalog.tools:
        raise cli.InputError("no source lists any tool")
    content = catalog_bytes(catalog, digests, failed)
    write_outputs(args.out.parent, {args.out.name: content}, [path for _, path in sources])
    print(cli.printable(f"Wrote {plural(len(catalog.tools), 'tool')} to {args.out}"))
    if failed:
        raise cli.CheckFailed(f"{args.out} lacks the tools of {listing(failed)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
