"""A control as one standalone Python file, linked from the very code that compare.py runs."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Mapping
from pathlib import Path

import bm25
from cli import InputError, warn
from runfiles import sha256
from tool_lab.comparison.methods import ASKING
from tool_lab.comparison.results import Comparison
from tool_lab.comparison.thresholds import to_deploy
from tool_lab.core.masking import masked_name
from tool_lab.core.seal import digest_of
from tool_lab.routers import linear, standalone, subword
from tool_lab.routers.linear import ZERO, Model, unpacked

MODULES = (bm25, subword, linear, standalone)  # Where two define a name, the later one's is meant.
COUNTS = ("correct", "spurious", "missed", "wrong", "cost")
STAMP = b"# An export replaces this file only while the lines above have the SHA-256 "
HEADER = '''"""A router exported by tool-or-none. It needs Python 3.9 or later, and nothing else.

    route(request)          a tool's name, or None for no tool
    decide(request)         ("act", tool), ("ask", tool) or ("none", None)
    best(request, count)    the best few tools, with their scores
    catalog_changed(tools)  whether your tools are still those that it was measured on

MEASURED has its errors and their prices. They, and the threshold, hold only for requests like the
measured ones and for this catalog.
"""

from __future__ import annotations
'''


def definitions() -> tuple[list[str], dict[str, str]]:
    """The modules' imports from the standard library, and the source of each name they define."""
    imports, sources = set(), {}
    for module in MODULES:
        text = Path(str(module.__file__)).read_text("utf-8")
        lines = text.split("\n")
        for node in ast.parse(text).body:
            start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            source = re.sub(r"\bbm25\.(?=\w)", "", "\n".join(lines[start - 1 : node.end_lineno]))
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                imports.add("" if re.match(r"\w+ (bm25|tool_lab|__future__)", source) else source)
            elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                sources[node.name] = source
            else:
                targets = (n for n in ast.walk(node) if isinstance(n, ast.Name))
                sources.update({n.id: source for n in targets if isinstance(n.ctx, ast.Store)})
    return sorted(imports - {""}, key=lambda line: (line[0] == "f", line)), sources


def linked(sources: Mapping[str, str], roots: list[str]) -> list[str]:
    """The roots, and every definition that they lead to, in their modules' order."""
    needed = set(roots)
    for name in roots:  # The list grows as it is read.
        used = {n.id for n in ast.walk(ast.parse(sources[name])) if isinstance(n, ast.Name)}
        roots += (used & sources.keys()) - needed
        needed.update(roots)
    return list(dict.fromkeys(source for name, source in sources.items() if name in needed))


def model_text(model: Model) -> str:
    """For each feature: its name, its IDF, and then labels and weights in turn."""
    rows = []
    for name, rarity in model.rarity.items():
        if name in model.packed:
            weights = {n: lane - ZERO for n, lane in enumerate(unpacked(model.packed[name], model))}
        else:
            weights = model.sparse[name]
        rows.append([name, rarity, *(part for pair in weights.items() if pair[1] for part in pair)])
    return json.dumps([model.labels, model.unknown, rows], separators=(",", ":"))


def dict_source(name: str, values: Mapping[str, object]) -> str:
    """Source for a dict. Users' text goes only into ASCII literals, which it cannot end."""
    return "\n".join([f"{name} = {{", *(f"    {k!a}: {v!a}," for k, v in values.items()), "}"])


def exported(
    method: str, result: Comparison, tools: Mapping[str, str], model: Model | None
) -> bytes:
    figures, record = result["methods"][method], result["thresholds"][method]
    measured: dict[str, object] = {
        "method": method,
        "rows": result["data"]["rows"],
        **{key: dict(figures)[key] for key in COUNTS},
        "judged_with": "this threshold" if record["mode"] == "given" else "held-out thresholds",
        "prices": result["prices"],
        "tool_prices": (result["tool_prices"] or {"by_tool": {}})["by_tool"],
        "catalog_sha256": digest_of(dict(tools)),
        "inputs": result["inputs"],
    }
    asking = result["thresholds"].get(method + ASKING, record)
    if "ask_from" in asking:
        own_figures = result["methods"][method + ASKING]
        measured["decide"] = {key: dict(own_figures)[key] for key in (*COUNTS, "asked")}
    if limits := result["limits"].get(method):
        is_kept = figures["keeps_limits"]
        measured["limits"] = (
            {key: limit_record["rate"] for key, limit_record in limits.items()} if is_kept else None
        )
        if not is_kept:
            warn(f"the exported {method} is not shown to keep the limits, so do not ship it")
    constants = {
        "THRESHOLD": to_deploy(record),
        "TOOL_THRESHOLDS": record.get("tool_thresholds", {}),
        "POLICY": (to_deploy(asking), asking.get("ask_from"), asking.get("tool_thresholds", {})),
    }
    imports, sources = definitions()
    best_source = sources.pop(f"best_of_{method}").replace(f"best_of_{method}", "best")
    sources.update(best=best_source, TOOLS="", MODEL="", **dict.fromkeys(constants, ""))
    parts = [
        "\n".join([HEADER, *imports]),
        "\n".join(
            [
                dict_source("MEASURED", measured),
                *(f"{name} = {value!a}" for name, value in constants.items()),
                dict_source("TOOLS", tools),
            ]
        ),
        *linked(sources, ["route", "decide", "best", "catalog_changed"]),
        f"MODEL = {model_text(model)!a}" if model else "",
    ]
    source = masked_name("\n\n\n".join(filter(None, parts)) + "\n").encode("utf-8")
    return source + STAMP + sha256(source).encode("ascii") + b"\n"


def check_replaceable(path: Path) -> None:
    """Stops unless the file is absent, or is an export that nobody has edited."""
    data = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else b""
    source, is_stamped, digest = data.partition(b"\n" + STAMP)
    if data and not data.startswith(HEADER.partition("\n")[0].encode("ascii")):
        raise InputError(f"{path}: not an exported router, so it is kept; --export another name")
    if is_stamped and digest.strip() != sha256(source + b"\n").encode("ascii"):
        raise InputError(f"{path}: edited since it was exported; move it, or --export another name")
