"""The owner's terms, as far as a test can hold them."""

import ast
import importlib.util
import sysconfig
import unittest
from pathlib import Path

from tests.support import ROOT

STAGES = {"baselines", "analyze_public", "routing_ablation", "analyze_errors"}
SHARED = {"bm25", "cli", "runfiles", "study"}
TOP = {path.stem: path for path in ROOT.glob("*.py")}
EXTRAS = {path.stem: path for path in ROOT.glob("extras/*.py")}


def imports(path):
    found = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            found.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            found.add(node.module.partition(".")[0])
    return found


def is_standard(name):
    spec = importlib.util.find_spec(name)
    if spec is None or not spec.has_location:
        return spec is not None and spec.origin in ("built-in", "frozen")
    origin = Path(spec.origin)
    return "site-packages" not in origin.parts and (
        origin.is_relative_to(sysconfig.get_path("stdlib")) or origin.parent.name == "DLLs"
    )


class LayoutTest(unittest.TestCase):
    def test_no_other_file_joins_the_top_level(self):
        self.assertEqual(set(TOP), STAGES | SHARED | {"analyze-errors", "reproduce", "verify"})
        self.assertEqual([*ROOT.glob("__init__.py"), *ROOT.glob("extras/**/__init__.py")], [])

    def test_stages_and_shared_modules_import_no_script(self):
        for name in STAGES | SHARED:
            self.assertLessEqual(imports(TOP[name]) & set(TOP), SHARED, name)

    def test_only_the_standard_library_and_never_upwards(self):
        for name, path in {**TOP, **EXTRAS}.items():
            if name != "benchmark_rivals":
                ours = set(TOP) | (set(EXTRAS) if name in EXTRAS else set())
                foreign = [module for module in imports(path) - ours if not is_standard(module)]
                self.assertEqual(foreign, [], name)

    def test_nothing_is_executed(self):
        for name, path in {**TOP, **EXTRAS}.items():
            tree = ast.parse(path.read_bytes())
            names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
            self.assertFalse(names & {"eval", "exec", "__import__"}, name)
