"""What lint finds in one tool's description, schema or front matter, and in pasted requests."""

import json

from tests.lab.support import CompareCase
from tests.support import call, jsonl
from tool_lab import lint
from tool_lab.core.types import Catalog, Skill, Task, Tool
from tool_lab.linting.definitions import definition_findings, listing_findings
from tool_lab.routers.leaks import leaked_ids


def kinds(tool):
    return [finding["kind"] for finding in definition_findings([tool])]


def with_schema(schema, is_mcp=True):
    return kinds(Tool("t", "Does a thing", schema, {"readOnlyHint": True}, is_mcp=is_mcp))


def taking(part, **more):
    return {"type": "object", "properties": {"a": part}, **more}


class DefinitionsTest(CompareCase):
    def test_descriptions(self):
        for expected, texts in {
            ("placeholder_description",): [
                "TODO",
                "todo: later",
                "TBD.",
                "<description>",
                "N/A",
                "Add your description here",
                "_summary_",
                "Lorem ipsum dolor",
                "No description provided",
            ],
            ("name_as_description",): ["Git log", "git_log", "The git log tool.", "git logs"],
            (): [
                "Todo items of a list",
                "Test a regex",
                "Show the git log",
                "Summary of commits",
                "git log 显示提交历史",
            ],
        }.items():
            for text in texts:
                self.assertEqual(tuple(kinds(Tool("git_log", text))), expected, text)

    def test_required_arguments(self):
        defined = {"$defs": {"x": {"type": "string", "description": "What"}}, "required": ["a"]}
        self.assertEqual(with_schema(taking({"type": "string"})), [])
        self.assertEqual(with_schema(taking({"$ref": "#/$defs/x"}, **defined)), [])
        bare = taking({"type": "string", "title": "A", "description": " "}, required=["a"])
        self.assertEqual(with_schema(bare), ["undescribed_argument"])

    def test_schemas(self):
        for schema in [
            {},
            {"type": "array", "items": {}},
            {"type": "object", "oneOf": [{}]},
            {"type": "object", "properties": []},
            taking("string"),
            taking({"type": "txet"}),
            taking({"anyOf": [{"type": ["array", "null"]}]}),
            taking({"type": "array", "items": taking({"type": "float"})}),
            taking({"$ref": "#/nowhere"}),
            taking({"type": "string", "required": True}),
            taking({"enum": "a"}),
            taking({}, required=["b"]),
        ]:
            self.assertEqual(with_schema(schema), ["invalid_schema"], schema)
        for schema in [
            {"type": "object"},
            taking(True, additionalProperties=False),
            taking({"type": "array", "items": {}, "default": {"type": "txet"}}),
            {"type": "object", "properties": {"type": {"type": "string"}, "items": {}}},
        ]:
            self.assertEqual(with_schema(schema), [], schema)
        for schema in ({}, {"type": "dict", "properties": {"a": {"type": "float"}}}):
            self.assertEqual(with_schema(schema, is_mcp=False), [])

    def test_skills(self):
        def faulty(name, folder=None, description="d", **more):
            skill = Skill(name if folder is None else folder, name, description, **more)
            return kinds(Tool("kit:x", "Does a thing", skill=skill)) == ["invalid_skill"]

        self.assertEqual([n for n in ("3d-print", "счёт", "翻译", "a" * 64) if faulty(n)], [])
        for name in ("Big", "a_b", "-a", "a-", "a--b", "a" * 65, ""):
            self.assertTrue(faulty(name), name)
        self.assertTrue(faulty("a", "b") and faulty("a", description=""))
        self.assertEqual([faulty("a", description="d" * n) for n in (1024, 1025)], [False, True])
        self.assertFalse(faulty("", "Go", kind="command"))

    def test_a_listing(self):
        def found(size, skill):
            tools = [Tool("a", "d" * (size - len("- a: \n")), skill=skill)]
            return [finding["tools"] for finding in listing_findings(tools, [Catalog(tools)])]

        self.assertEqual(
            [found(8000, Skill()), found(8001, Skill()), found(9000, None)], [[], [[]], []]
        )
        self.assertEqual(found(100, Skill(is_cut=True)), [["a"]])

    def test_it_needs_no_out(self):
        tools = self.write("t.json", json.dumps({"a": "TODO"}))
        result = call(lint, "--catalog", tools, "--fail-on", "placeholder_description")
        self.assertEqual((result.code, list(self.tmp.iterdir())), (1, [tools]))
        self.refuses(call(lint, *self.small(), "--sample", "1"), "--out")


class LeakTest(CompareCase):
    def test_which_requests_stand_in_a_description(self):
        schema = taking({"description": "As in: who wrote this line"})
        text = (
            "Send an email. E.g. **Tell Ann, I am late!** or 'ping Bob'. 请把这封邮件发给我的老板吧"
        )
        catalog = Catalog([Tool("t", text, schema, instructions="Say what is new today")])
        leaked = ["tell ann I am late", "Ping Bob", "Who wrote this line?", "what is new today"]
        leaked += ["把这封邮件发给我的老板"]
        others = ["send an email", "tell ann I am early", "so tell Ann I am late", "这封邮件", ""]
        others += ["ell ann i am late", "email", "把那封邮件发给我的老板"]
        tasks = [Task(text, text, catalog) for text in leaked + others]
        self.assertEqual(leaked_ids([*tasks, Task("x", leaked[0], Catalog())]), set(leaked))

    def test_it_stops_a_recommendation(self):
        rows = [{"request": f"kindly do job {n}", "answer": "job", "p": "job"} for n in range(20)]
        rows += [{"request": f"hello {n}", "answer": "none", "p": "none"} for n in range(20)]
        for text, cautions in ("Does work", []), ("As in kindly do job 7.", ["leaked_requests"]):
            flags = *self.small(jsonl(rows), "r.jsonl", {"job": text}), "--predictions", "p"
            advice = self.compare(*flags, "--methods", "always_none")["recommendation"]
            self.assertEqual(advice["cautions"], cautions)
