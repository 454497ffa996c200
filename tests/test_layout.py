"""The owner's terms and the one-way rule, as far as a test can hold them."""

import ast
import importlib.util
import sysconfig
import unittest
from pathlib import Path

from tests.support import ROOT

STAGES = {"baselines", "analyze_public", "routing_ablation", "analyze_errors"}
SHARED = {"bm25", "cli", "runfiles", "study"}
FOLDERS = "core stats formats clients readers routers pages".split()
FOLDERS += "bfcl assembler comparison episodes linting gating checking benchmarks".split()
TOP = {path.stem: path for path in ROOT.glob("*.py")}
LAB = sorted(ROOT.glob("tool_lab/**/*.py"))


def imports(path):
    """Each imported module or name, split at its dots."""
    found = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            found.update(f"{node.module}.{alias.name}" for alias in node.names)
    return [name.split(".") for name in found]


def roots(path):
    return {parts[0] for parts in imports(path)}


def is_standard(name):
    if name in ("msvcrt", "termios", "fcntl"):  # Each is there on some systems only.
        return True
    spec = importlib.util.find_spec(name)
    if spec is None or not spec.has_location:
        return spec is not None and spec.origin in ("built-in", "frozen")
    origin = Path(spec.origin)
    return "site-packages" not in origin.parts and (
        origin.is_relative_to(sysconfig.get_path("stdlib")) or origin.parent.name == "DLLs"
    )


class LayoutTest(unittest.TestCase):
    def test_the_top_level_has_no_other_file(self):
        self.assertEqual(set(TOP), STAGES | SHARED | {"analyze-errors", "reproduce", "verify"})

    def test_there_are_no_packages(self):
        self.assertEqual([p for p in [*TOP.values(), *LAB] if p.stem == "__init__"], [])

    def test_stages_and_shared_modules_import_no_script(self):
        for name in STAGES | SHARED:
            self.assertLessEqual(roots(TOP[name]) & set(TOP), SHARED, name)

    def test_only_the_standard_library_and_never_upwards(self):
        for paths, ours in [
            (TOP.values(), set(TOP)),
            (LAB, {*SHARED, "tool_lab"}),
        ]:
            for path in paths:
                if not path.stem.startswith("rivals"):
                    self.assertEqual(
                        [m for m in roots(path) - ours if not is_standard(m)], [], path
                    )

    def test_data_flows_one_way(self):
        for path in LAB:
            folder, *within = path.relative_to(ROOT / "tool_lab").parts
            allowed = set(FOLDERS[: FOLDERS.index(folder) + 1] if within else FOLDERS)
            allowed -= {"readers"} if folder == "routers" else set()  # A router sees no answer.
            used = {parts[1] for parts in imports(path) if parts[0] == "tool_lab"}
            self.assertLessEqual(used, allowed, path)
            if within and path.stem != "python_child":  # That one is a script for another Python.
                self.assertNotIn("sys.path", path.read_text("utf-8"), path)

    def test_nothing_is_executed(self):
        for path in [*TOP.values(), *LAB]:
            tree = ast.parse(path.read_bytes())
            names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
            self.assertFalse(names & {"eval", "exec", "__import__"}, path)
