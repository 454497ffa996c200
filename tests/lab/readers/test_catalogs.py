import json

from cli import InputError
from tests import support
from tests.lab.support import CATALOG, CompareCase
from tool_lab.readers.catalogs import Reading, read_catalog

TOOLS = [{"name": name, "description": text} for name, text in CATALOG.items()]


def read(*paths):
    return read_catalog(paths, Reading())[0]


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
            ("", ""),
        ]:
            text = f"---\ndescription: {written}\nmetadata:\n  name: x\n---\nname: body\n"
            self.write("skills/b/SKILL.md", text.replace("\n", "\r\n"))
            self.write("skills/a/SKILL.md", "---\nname: 'first'\ndescription: d\n---")
            with self.subTest(written):
                found = read(self.tmp / "skills")
                self.assertEqual(list(found.items()), [("first", "d"), ("b", expected)])

    def test_refusals(self):
        for name, text, phrase in [
            ("c.json", json.dumps(TOOLS + TOOLS[:1]), "'mail' is listed twice"),
            ("c.json", '{"a": "x", "a": "y"}', "'a' is repeated"),
            ("c.json", '[{"description": "x"}]', "tool 1: the tool has no 'name'"),
            ("c.json", '{"jsonrpc": "2.0", "error": {"code": 1}}', "sent an error"),
            ("c.json", '{"mcpServers": {"git": {}}}', "no 'description'"),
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
