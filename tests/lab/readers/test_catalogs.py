import contextlib
import io
import json

from cli import InputError
from tests import support
from tests.lab.support import CATALOG, CompareCase
from tool_lab.formats.files import ReadOptions
from tool_lab.readers.catalogs.sources import joined, read_tool_source

TOOLS = [{"name": name, "description": text} for name, text in CATALOG.items()]


def tools_of(path):
    return joined(read_tool_source(path, "", ReadOptions()).tools, ReadOptions())


def read(path):
    return tools_of(path).descriptions


class CatalogsTest(CompareCase):
    def test_every_shape(self):
        shapes = [
            CATALOG,
            {"tools": TOOLS},
            {"jsonrpc": "2.0", "id": 1, "result": {"tools": TOOLS}},
            [{"type": "function", "function": tool} for tool in TOOLS],
            [{"type": "function", **tool} for tool in TOOLS],
            [{**tool, "input_schema": {"type": "object"}} for tool in TOOLS],
        ]
        table = "Our tools\nName;Description\n" + "".join(f"{k};{v}\n" for k, v in CATALOG.items())
        for text in [*map(json.dumps, shapes), support.jsonl(TOOLS), table]:
            with self.subTest(text):
                self.assertEqual(list(read(self.write("c", text)).items()), list(CATALOG.items()))

    def test_missing_descriptions_and_tools_named_like_keys(self):
        for value, expected in [
            ([{"name": "a"}, TOOLS[0]], {"a": "", "mail": "send letters"}),
            ({"tools": "list them", "result": None}, {"tools": "list them", "result": ""}),
        ]:
            self.assertEqual(read(self.write("c.json", json.dumps(value))), expected)

    def test_one_page_warns_and_pages_can_be_joined(self):
        first = self.write("1.json", json.dumps({"tools": TOOLS[:1], "nextCursor": "x"}))
        self.compare(*self.small(catalog={"tools": TOOLS[1:]}), "--catalog", first)
        self.assertIn("only one page", self.last.err)

    def test_skill_descriptions(self):
        # The expected texts are PyYAML's, less a final line break.
        for written, expected in [
            ("plain words # comment", "plain words"),
            ("for C# code\n  and more", "for C# code and more"),
            ("\n  on the next line", "on the next line"),
            ('"say: \\"hi\\" \\u0436\n  # twice"', 'say: "hi" ж # twice'),
            ("'it''s: here'", "it's: here"),
            (">-\n  one\n  two\n\n  three", "one two\nthree"),
            ("|\n  # one\n  name: two\n  ---", "# one\nname: two\n---"),
            ("", "name: body"),  # With none, the first paragraph stands in.
        ]:
            text = f"---\ndescription: {written}\nmetadata:\n  name: x\n---\nname: body\n"
            self.write("skills/b/SKILL.md", text.replace("\n", "\r\n"))
            self.write("skills/a/SKILL.md", "---\nname: 'first'\ndescription: d\n---")
            with self.subTest(written), contextlib.redirect_stderr(io.StringIO()):
                found = read(self.tmp / "skills")
                self.assertEqual(list(found.items()), [("a", "d"), ("b", expected)])

    def test_refusals(self):
        for name, text, phrase in [
            ("c.json", json.dumps(TOOLS + TOOLS[:1]), "'mail' is listed twice"),
            ("c.json", '{"a": "x", "a": "y"}', "'a' is repeated"),
            ("c.json", '[{"description": "x"}]', "tool 1: the tool has no 'name'"),
            ("c.json", '{"jsonrpc": "2.0", "error": {"code": 1}}', "sent an error"),
            ("c.json", '{"mcpServers": {"git": {}}}', "catalog.py"),
            ("c.json", "[]", "no tools"),
            ("c.csv", "a,b\nc,d\n", "name,description"),
            ("SKILL.md", "---\nname: a\n", "never ends"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(InputError, phrase):
                read(self.write(name, text))

    @support.needs_data
    def test_real_catalogs(self):
        for name, size in [
            ("mcp_tools_list_git.json", 12),
            ("mcp_tools_github.json", 117),
            ("openai_tools_taubench_retail.json", 16),
            ("anthropic_tools_customer_service.json", 3),
            ("skills", 12),
        ]:
            found = read(support.DATA / "catalogs" / name)
            self.assertEqual(sum(len(text) > 5 for text in found.values()), size, name)

    def test_more_providers_and_wrappers(self):
        page = {"jsonrpc": "2.0", "id": 2, "result": {"tools": TOOLS[:1], "nextCursor": ""}}
        last = {"jsonrpc": "2.0", "id": 3, "result": {"tools": TOOLS[1:]}}
        chatter = [
            {"jsonrpc": "2.0", "id": 0, "error": {"code": -32601}},
            {"jsonrpc": "2.0", "method": "notifications/initialized"},
        ]
        shapes = [
            {"tools": [{"functionDeclarations": TOOLS}]},
            {"toolConfig": {"tools": [{"toolSpec": tool} for tool in TOOLS]}},
            [{"type": "custom", "custom": tool} for tool in TOOLS],
            [
                {"type": "namespace", "name": "n", "description": "d", "tools": TOOLS},
                {"type": "mcp", "server_label": "x"},
            ],
            {"$schema": "s.json", **CATALOG},
            {"name": "suite", "description": "d", "skills": TOOLS},
            {"version": "2", "tools": CATALOG},
            [{"name": name, "title": text} for name, text in CATALOG.items()],
            [*chatter, page, last],
        ]
        events = "".join(f"event: message\r\ndata: {json.dumps(m)}\r\n\r\n" for m in (page, last))
        for text in [*map(json.dumps, shapes), support.jsonl([*chatter, page, last, last]), events]:
            with self.subTest(text):
                self.assertEqual(list(read(self.write("c", text)).items()), list(CATALOG.items()))

    def test_parameters_and_annotations_are_kept(self):
        schema, hints = {"type": "object"}, {"readOnlyHint": True}
        for entry in (
            {"inputSchema": schema},
            {"input_schema": schema},
            {"parameters": schema},
            {"inputSchema": {"json": schema}},
        ):
            tools = tools_of(
                self.write(
                    "c.json",
                    json.dumps([{"name": "a", "description": "d", "annotations": hints, **entry}]),
                )
            )
            self.assertEqual(tools.tools["a"][:4], ("a", "d", schema, hints))

    def test_a_folder_of_lists_with_a_bad_one(self):
        for name, text in {
            "a.json": json.dumps(CATALOG),
            "b.json": '{"mail": "x"}',
            "c.json": "{",
        }.items():
            self.write(f"lists/{name}", text)
        self.compare(
            self.write("r.csv", "request,answer\nx,b__mail\n"), "--catalog", self.tmp / "lists"
        )
        self.assertIn("4 tools", self.last.out)
        self.assertRegex(self.last.err, r"left out .*c\.json")

    def test_what_a_skills_folder_leaves_out(self):
        for place, more in {
            "a": "",
            "a/inner": "",
            "node_modules/dep": "",
            "ship": "disable-model-invocation: true\n",
            "z/a": "",
        }.items():
            self.write(f"skills/{place}/SKILL.md", f"---\ndescription: {place}\n{more}---\n")
        self.write("skills/bad/SKILL.md", "---\nname: x\n")
        (self.tmp / "skills" / "gone").symlink_to(self.tmp / "nowhere")
        for answer, count in [("a", "1 tool,"), ("ship", "2 tools,")]:
            self.compare(
                self.write("r.csv", f"request,answer\nx,{answer}\n"),
                "--catalog",
                self.tmp / "skills",
            )
            self.assertRegex(
                self.last.said, f"{count} .*'inner' .inside another.*'dep' .under node_modules"
            )
        for phrase in ("never ends", "dead link", r"z/a/SKILL\.md.* taken by .*skills/a/SKILL\.md"):
            self.assertRegex(self.last.err, phrase)

    def test_front_matter_that_could_mislead(self):
        for written, expected, warning in [
            ("Send mail\nwhen to use: always\nописание: x", "Send mail", "^$"),
            ("Fix #12 now", "Fix", "'#12 now' for a comment"),
            ("&text Send mail", "&text Send mail", "an anchor"),
            ("{en: Send mail}", "{en: Send mail}", "a flow map"),
        ]:
            path = self.write("a/SKILL.md", f"---\ndescription: {written}\n---\n")
            with contextlib.redirect_stderr(io.StringIO()) as said:
                self.assertEqual(read(path), {"a": expected})
            self.assertRegex(said.getvalue(), warning)

    def test_tools_as_json_texts_and_hosted_tools_on_their_own_lines(self):
        mail = {"name": "mail", "description": "Send, or not"}
        self.assertEqual(
            read(self.write("t.json", json.dumps([json.dumps(mail)]))), {"mail": "Send, or not"}
        )
        lines = [
            {"type": "bash_20250124", "name": "bash"},
            {"type": "web_search"},
            {"googleSearch": {}},
        ]
        lines += [
            {"type": "mcp", "server_label": "x"},
            mail,
            {"type": "Type a text", "go": "Go on"},
        ]
        path = self.write("t.jsonl", "\n".join(map(json.dumps, lines)))
        self.assertEqual(
            list(read(path)), ["bash", "web_search", "googleSearch", "mail", "type", "go"]
        )

    def test_a_column_of_answers_that_goes_unused(self):
        for column, is_told in [
            ("expect_skill", True),
            ("goldLabel", True),
            ("intent", True),
            ("note", False),
        ]:
            self.compare(*self.small(f"request,answer,{column}\na,mail,x\nb,none,y\n"))
            self.assertEqual(f"'{column}' looks like answers" in self.last.err, is_told)
