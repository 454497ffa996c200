"""The installed command: `tool-or-none SCRIPT ARGS...` runs one of the bundle's scripts."""

from __future__ import annotations

import importlib
import os
import shutil
import sys
from pathlib import Path

COPIED = ("examples", "2026-11-01")
SCRIPTS = {
    "reproduce": "set our figures beside the article's",
    "verify": "check the checksums and recompute a run",
    "baselines": "stage 1: pick by the first option, by none, and by BM25 on the descriptions",
    "analyze-public": "stage 2: count the outcomes",
    "routing-ablation": "stage 3: add BM25 on names and descriptions",
    "analyze-errors": "stage 4: compare the two BM25 variants, row by row",
    "other-readings": "recompute BM25 under other readings of the article",
    "check": "see whether a model picks your tools or skills, and whether an edit helped",
    "catalog": "join catalogs, or list the tools of MCP servers",
    "lint": "find faults in your tools, rules and requests, and draw rows to label",
    "route": "run a router or a model over requests",
    "compare": "set your router beside the controls, and see what to ship",
    "score-episodes": "judge logged episodes: every call, its arguments and its permission",
    "run-episodes": "run an agent against MCP servers, and record the end state",
    "gate": "fail if a router or an agent got worse",
    "assemble": "make whole calls from the values in a request",
    "score-bfcl": "score runs of the Berkeley Function Calling Leaderboard",
    "examples": "copy the manual's examples and the shipped run into this folder",
}


def usage() -> str:
    scripts = "".join(f"\n  {name:18}{purpose}" for name, purpose in SCRIPTS.items())
    return (
        "example:\n  tool-or-none examples\n  tool-or-none reproduce\n\n"
        "usage: tool-or-none SCRIPT ARGUMENTS...\n       tool-or-none --version\n\n"
        f"scripts (each takes --help):{scripts}"
    )


def copy_examples(root: Path, arguments: list[str]) -> int:
    """Copies each folder that is not here yet, and changes none that is."""
    if arguments:
        print(f"example:\n  tool-or-none examples\n\nIt will {SCRIPTS['examples']}.")
        return 0 if arguments[0] in ("-h", "--help") else 2
    lacking = [name for name in COPIED if not os.path.lexists(name)]
    if not lacking:
        print(
            f"error: {' and '.join(COPIED)} are here already; try an empty folder", file=sys.stderr
        )
        return 2
    try:
        for name in lacking:
            shutil.copytree(root / name, name, ignore=shutil.ignore_patterns("__pycache__"))
    except OSError as error:
        print(f"error: {name}: {error.strerror or error}; try another folder", file=sys.stderr)
        return 2
    for name in COPIED:
        print(f"Wrote ./{name}" if name in lacking else f"Left ./{name} as it was")
    return 0


def main() -> int:
    typed, *arguments = sys.argv[1:] or [""]
    script = typed.removesuffix(".py").replace("_", "-")
    if typed in ("-h", "--help"):
        print(usage())
        return 0
    lab = Path(__file__).resolve().parent
    sys.path.insert(0, str(lab.parent))  # Ahead of any other project's `bm25`.
    if "--version" in (typed, *arguments[:1]):
        print(f"tool-or-none {importlib.import_module('cli').VERSION}")
        return 0
    if script not in SCRIPTS:
        cause = f"no script is named {typed!r}" if typed else "name a script"
        print(f"{usage()}\n\nerror: {cause}", file=sys.stderr)
        return 2
    module = script.replace("-", "_")
    if script == "examples":
        return copy_examples(lab.parent, arguments)
    if (lab / f"{module}.py").is_file():
        module = f"tool_lab.{module}"
    sys.argv[0] = f"tool-or-none {script}"  # So that help and hints name the command as typed.
    code = int(importlib.import_module(module).main(arguments))
    if code == 130 and module.startswith("tool_lab."):
        importlib.import_module("tool_lab.core.scripts").exit_with(code)
    return code


if __name__ == "__main__":
    sys.exit(main())
