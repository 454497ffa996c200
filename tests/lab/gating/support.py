"""Folders for the gate, and its result as --json writes it."""

import json

from tests.lab.support import CATALOG, CompareCase
from tests.support import call, jsonl, read_json
from tool_lab import gate

GIT = [
    {"name": "log", "description": "x", "annotations": {"readOnlyHint": True}},
    {"name": "add", "description": "y", "annotations": {"destructiveHint": False}},
    {"name": "reset", "description": "z"},
]
CODES = {"passed": 0, "failed": 1, "none": 2}
OPENINGS = {"passed": "Passed: ", "failed": "FAILED: ", "none": "NO VERDICT: "}


class Gating:
    def gate(self, verdict, *arguments):
        """The result, once the exit code and both texts have been seen to agree with it."""
        files = "--json", self.tmp / "gate.json", "--markdown", self.tmp / "gate.md"
        self.last = call(gate, *arguments, *files)
        self.result = read_json(self.tmp / "gate.json")
        self.markdown = (self.tmp / "gate.md").read_text("utf-8")
        said = self.last.out + self.last.err
        self.assertEqual((self.result["verdict"], self.last.code), (verdict, CODES[verdict]), said)
        self.assertTrue(self.markdown.startswith(f"**{OPENINGS[verdict]}"))
        if self.result["methods"]:
            self.assertTrue(self.last.out.startswith(OPENINGS[verdict]))
        return self.result

    def method(self, name=None):
        return next(m for m in self.result["methods"] if name in (None, m["name"]))

    def gated(self):
        return [method["name"] for method in self.result["methods"]]

    def figure(self, name, method=None):
        return next(figure for figure in self.method(method)["figures"] if figure["name"] == name)

    def move(self, name, method=None):
        return self.figure(name, method)["old"], self.figure(name, method)["new"]

    def gaps(self):
        return {gap["kind"]: gap.get("items") for gap in self.result["gaps"]}

    def notes(self):
        return {note["kind"]: note for note in self.result["notes"]}

    def ids(self, changes):
        return [change["id"] for change in self.method()[changes]]


class GateCase(Gating, CompareCase):
    def folder(self, records, *flags, catalog=CATALOG):
        mine = ["--predictions", "mine=mine", "--methods", "always_none"]
        data = self.small(jsonl(records), "r.jsonl", catalog)
        self.compare(*data, *(mine if "mine" in records[0] else []), *flags)
        return (self.tmp / "out").rename(self.tmp / f"run{len(list(self.tmp.glob('run*')))}")

    def edit(self, folder, change):
        change(content := read_json(folder / "comparison.json"))
        (folder / "comparison.json").write_text(json.dumps(content))
