"""The installed command: `tool-or-none SCRIPT ARGS...` runs one of the bundle's scripts."""

from __future__ import annotations

import importlib
import shutil
import sys
from pathlib import Path

SCRIPTS = {
    "reproduce": "set our figures beside the article's",
    "verify": "check the checksums and recompute a run",
    "baselines": "stage 1",
    "analyze-public": "stage 2",
    "routing-ablation": "stage 3",
    "analyze-errors": "stage 4",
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
    "examples": "copy the guide's files to ./examples",
}


def usage() -> str:
    scripts = "".join(f"\n  {name:18}{purpose}" for name, purpose in SCRIPTS.items())
    return f"usage: tool-or-none SCRIPT ARGS...\n\nscripts (each takes --help):{scripts}"


def copy_examples(source: Path, arguments: list[str]) -> int:
    if arguments:
        print(f"usage: tool-or-none examples\n\n{SCRIPTS['examples']}")
        return 0 if arguments[0] in ("-h", "--help") else 2
    try:
        shutil.copytree(source, "examples", ignore=shutil.ignore_patterns("__pycache__"))
    except OSError as error:
        print(
            f"error: examples: {error.strerror or error}; try in an empty folder", file=sys.stderr
        )
        return 2
    print("Wrote ./examples")
    return 0


def main() -> int:
    typed, *arguments = sys.argv[1:] or [""]
    script = typed.removesuffix(".py").replace("_", "-")
    if typed in ("-h", "--help"):
        print(usage())
        return 0
    if script not in SCRIPTS:
        cause = f"no script is named {typed!r}" if typed else "name a script"
        print(f"{usage()}\n\nerror: {cause}", file=sys.stderr)
        return 2
    lab, module = Path(__file__).resolve().parent, script.replace("-", "_")
    if script == "examples":
        return copy_examples(lab.parent / "examples", arguments)
    sys.path.insert(0, str(lab.parent))  # Ahead of any other project's `bm25`.
    if (lab / f"{module}.py").is_file():
        module = f"tool_lab.{module}"
    sys.argv[0] = f"tool-or-none {script}"
    sys.modules["__main__"].__spec__ = None  # So that argparse names the command as typed.
    code = int(importlib.import_module(module).main(arguments))
    if code == 130 and module.startswith("tool_lab."):
        importlib.import_module("tool_lab.core.scripts").exit_with(code)
    return code


if __name__ == "__main__":
    sys.exit(main())
