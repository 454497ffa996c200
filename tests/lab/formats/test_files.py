"""Each kind of file gives the same records, or stops with the cause."""

import gzip
import io
import json
import random
import re
import zipfile
from unittest import mock

from cli import InputError
from tests.lab.readers.test_requests import RECORDS
from tests.lab.support import CATALOG, REQUESTS, CompareCase, picks
from tests.support import jsonl
from tool_lab.core.types import described
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.tables import open_file
from tool_lab.readers.requests.dataset import read_requests
from tool_lab.readers.requests.roles import RequestOptions

CELLS = [list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STYLES = """<s><numFmts><numFmt numFmtId="164" formatCode="dd/mm/yyyy hh:mm"/>
<numFmt numFmtId="165" formatCode='[Red]0 "days"'/></numFmts><cellXfs><xf numFmtId="0"/>
<xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></s>"""


def workbook(settings="", **sheets):
    """Odd rows hold shared texts in two formatted runs, and even rows their own."""
    texts, saved = [], io.BytesIO()

    def cell(line, column, text):
        at = f'r="{"BCDEF"[column]}{line}"'
        if isinstance(text, bytes):  # A cell's own attributes and content.
            return f"<c {at} {text.decode()}</c>"
        if not isinstance(text, str):
            return f"<c {at}><v>{text}</v></c>"
        if line % 2 == 0:
            return f'<c {at} t="inlineStr"><is><t>{text}</t></is></c>'
        texts.append(
            f"<si><r><t>{text[:1]}</t></r><r><t>{text[1:]}</t></r><rPh><t>x</t></rPh></si>"
        )
        return f'<c {at} t="s"><v>{len(texts) - 1}</v></c>'

    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as book:
        for name, rows in sheets.items():
            lines = (
                "".join(cell(n, *c) for c in enumerate(cells)) for n, cells in enumerate(rows, 1)
            )
            book.writestr(
                f"xl/{name}.xml", f"<s>{''.join(f'<row>{line}</row>' for line in lines)}</s>"
            )
        book.writestr("xl/texts.xml", f"<sst>{''.join(texts)}</sst>")
        entries = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        book.writestr("xl/workbook.xml", f'<w xmlns:r="{LINKS}">{settings}{entries}</w>')
        links = [f'<Relationship Id="{name}" Target="/xl/{name}.xml"/>' for name in sheets]
        links.append(f'<Relationship Id="t" Type="{LINKS}/sharedStrings" Target="texts.xml"/>')
        links.append(f'<Relationship Id="s" Type="{LINKS}/styles" Target="styles.xml"/>')
        book.writestr("xl/styles.xml", STYLES)
        book.writestr("xl/_rels/workbook.xml.rels", f"<r>{''.join(links)}</r>")
    return saved.getvalue()


class FilesTest(CompareCase):
    def test_each_kind_reads_like_the_plain_file(self):
        expected = self.compare(*self.small())["rows"]
        markdown = [f"| {' | '.join(cells)} |" for cells in CELLS]
        markdown.insert(1, "|:--|---|--:|")
        by_column = {key: {str(n): r[key] for n, r in enumerate(RECORDS)} for key in CELLS[0]}
        for name, content in {
            "r.csv.gz": gzip.compress(REQUESTS.encode()),
            "r.jsonl.gz": gzip.compress(jsonl(RECORDS).encode()),
            "r.xlsx": workbook(Notes=[["by", "Ann"]], Rows=[["Routing test"], [], *CELLS]),
            "r.md": "# Cases\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n"
            + "\n".join(markdown).replace("mail", "`mail`")
            + "\n\nDone.",
            "comments.csv": '# id,request,answer, as "agreed\n'
            + REQUESTS.replace("c,I", "# the hard ones\nc,I"),
            "comments.jsonl": "// cases\n# more\n" + jsonl(RECORDS).replace("}\n", "}, // why\n"),
            "loose.json": "/* cases */\n"
            + json.dumps(RECORDS, indent=1)
            .replace('"\n }', '", // http://a\n },')
            .replace(",,", ","),
            "wrapped.json": json.dumps({"authors": [{"name": "Ann"}], "suite": {"cases": RECORDS}}),
            "columns.json": json.dumps(by_column),
            "split.json": json.dumps({"columns": CELLS[0], "data": CELLS[1:]}),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.compare(*self.small(content, name))["rows"], expected)

    def test_texts_that_only_look_like_syntax_are_kept(self):
        texts = ["#1 in // the list, /* really */", "Hello, Ann\nthanks, Bob", "x,]"]
        table = "request,answer\n" + "".join(f'"{text}",none\n' for text in texts)
        loose = (
            "// c\n" + json.dumps([{"request": text, "answer": None} for text in texts])[:-1] + ",]"
        )
        for name, content in {"r.csv": table, "r.json": loose}.items():
            self.compare(*self.small(content, name))
            written = (self.tmp / "out" / "rows.csv").read_text("utf-8")
            self.assertEqual([text in written for text in texts], [True] * 3)

    def test_a_list_cell_from_pandas(self):
        text = (
            "request,answer,tools\nletters,mail,\"['weather', "
            "'mail']\"\nletters,none,['Taxi' 'weather']\n"
        )
        self.assertEqual(picks(self.compare(*self.small(text)), "first"), ["weather", "Taxi"])

    def test_numbers_and_several_sheets(self):
        book = workbook(A=[CELLS[0], [7, "hi", "none"]], B=CELLS)
        self.refuses(self.attempt(*self.small(book, "r.xlsx")), "'A', 'B'", "--sheet")
        self.assertEqual(
            self.compare(*self.small(book, "r.xlsx"), "--sheet", "A")["rows"][0]["id"], "7"
        )
        with mock.patch("tool_lab.formats.workbooks.MAX_UNPACKED", 100):
            self.refuses(self.attempt(*self.small(book, "r.xlsx")), "too large when unpacked")

    def test_what_stops(self):
        for name, content, *phrases in [
            (
                "r.tsv",
                'request\tanswer\n"send\tmail\nrain 5"\tweather\n',
                "lines 2 to 3",
                "stray quote",
            ),
            (
                "r.csv",
                'request,answer\n"send,mail\nhi,none\nrain 5",weather\n',
                "lines 2 to 4",
                "stray quote",
            ),
            ("r.csv", "phrase,kind\nhi,none\nyo,none\nquestion,answer\nx,none\n", "'phrase'"),
            ("r.csv", "# id,request,answer\nid,phrase,kind\n1,hi,none\n", "'phrase'"),
            ("r.yml", "- request: hi\n  answer: none\n", "YAML", "JSON"),
            ("r.txt", "cases:\n  - request: hi\n", "YAML"),
            ("r.json", json.dumps({"train": RECORDS, "test": RECORDS}), "'train', 'test'"),
            (
                "r.json",
                json.dumps([{"request": "x" * 2**24, "answer": None}]),
                "line 1",
                "too long",
            ),
            ("r.csv.gz", gzip.compress(REQUESTS.encode())[:-9], "gzip"),
        ]:
            with self.subTest(content[:40]):
                self.refuses(self.attempt(*self.small(content, name)), name, *phrases)

    def text_of(self, content, encoding=None, name="r.csv"):
        return open_file(self.write(name, content), ReadOptions(encoding)).text

    def test_wide_encodings(self):
        for end in ("\n", "\r\n", "\r"):
            text = "request,ответ\nнужна машина,Taxi\n上海,none\n"
            for encoding in ("utf-16-le", "utf-16-be", "utf-16", "utf-32"):
                self.assertEqual(self.text_of(text.replace("\n", end).encode(encoding)), text)
        unmarked = "запрос,ответ\nда,none\n"
        self.assertEqual(self.text_of(unmarked.encode("utf-16-le"), "utf-16-le"), unmarked)
        self.refuses(self.attempt(*self.small(unmarked.encode("utf-16-le"))), "--encoding")

    def test_the_flag_is_for_tables_and_garbles_none(self):
        catalog = json.dumps(CATALOG, ensure_ascii=False)
        for name in ("tools.json", "tools"):
            self.assertEqual(self.text_of(catalog, "cp1251", name), catalog)
        self.assertEqual(self.text_of("request\nplain\n", "cp1251"), "request\nplain\n")
        self.assertEqual(self.text_of(REQUESTS, "UTF8"), REQUESTS)
        self.refuses(self.attempt(*self.small(), "--encoding", "cp1251"), "would garble")
        with self.assertRaisesRegex(InputError, "save it as UTF-8$"):
            self.text_of(catalog.encode("cp1251"), "cp1251", "tools.json")

    def test_a_mark_wins_over_the_flag_and_a_stray_nul_is_no_encoding(self):
        for encoding in ("utf-8-sig", "utf-16", "cp1251"):
            self.assertEqual(self.text_of(REQUESTS.encode(encoding), "cp1251"), REQUESTS)
        for text in ("none\0\n", "none \0\n", "none\n\0", "none \n\0"):
            self.refuses(self.attempt(*self.small(REQUESTS.replace("none\n", text))), "NUL")

    def texts(self, content, name):
        path = self.write(name, content)
        return [
            task.request for task in read_requests(path, RequestOptions(), described(CATALOG)).tasks
        ]

    def test_json_however_its_lines_are_broken(self):
        tokens = re.findall(r'"[^"]*"|\S', json.dumps({"rows": RECORDS, "by": {"a": {}}}))
        for seed in range(200):
            chance = random.Random(seed)
            text = "".join(token + chance.choice(["", "", "", "", "\n"]) for token in tokens)
            for name in ("r.json", "r.jsonl", "r.txt"):
                self.assertEqual(self.texts(text, name), [r["request"] for r in RECORDS], text)
        with mock.patch("tool_lab.formats.json_text.MAX_LINE", 200):
            self.assertEqual(
                len(self.texts(json.dumps([*RECORDS[:1]] * 9).replace('"id"', '"n0"'), "r.json")), 9
            )

    def test_one_line_whose_pick_is_a_list_of_calls(self):
        line = jsonl([{"id": "1", "prediction": [{"id": "c", "function": {"name": "mail"}}]}])
        rows = self.small("request,answer\nhi,mail\n")
        self.assertEqual(self.counts("mine", *rows, *self.system(line, "p.jsonl")), (1, 0, 0, 0))

    def test_a_markdown_table_with_gaps(self):
        text = (
            "| request | answer |\n|-|-|\n| a | none |\n|-|-|\n\n## More | or less\n| b | none |\n"
            "<!--\n| old | none |\n-->\n| ``c`d`` | **none** |\n\n"
            "```\n| example | none |\n```\n| d | none |\n|-|-|\n\n"
            "request | answer\n-|-\n\ne | none\n\nRun `cat | wc`.\n"
        )
        self.assertEqual(self.texts(text, "r.md"), ["a", "b", "c`d", "d", "e"])
        self.compare(*self.small(text + "\n| f | g |\n|-|-|\n", "r.md"))
        self.assertIn("line 26: left out", self.last.err)

    def test_dates_and_escapes_in_a_workbook(self):
        cells = [b's="1"><v>45000</v>', b's="2"><v>45000.25</v>', b's="3"><v>45000</v>']
        cells += [b't="str"><f/><v>a_x000b_b_xD83D__xDE00_</v>', "c_x005F_x0041_"]
        rows = [["request", "answer"], *([cell, "none"] for cell in cells)]
        expected = ["2023-03-15", "2023-03-15 06:00:00", "45000", "a\vb😀", "c_x0041_"]
        self.assertEqual(self.texts(workbook(A=rows), "r.xlsx"), expected)
        book = workbook('<workbookPr date1904="1"/>', A=rows)
        self.assertEqual(self.texts(book, "r.xlsx")[0], "2027-03-16")  # 1,462 days later

    def test_a_cell_with_no_real_value_stops_the_run_only_if_its_column_is_used(self):
        zero, unsaved = b"><f>A1</f><v>0</v>", '<calcPr fullCalcOnLoad="1"/>'
        for settings, cell in [
            (unsaved, zero),
            ("", zero),
            ("", b"><f/>"),
            ("", b't="e"><v>#N/A</v>'),
        ]:
            rows = [["other", "request", "answer"], [cell, "hi", "none"], [cell]]
            book = self.small(workbook(settings, A=rows), "r.xlsx")
            self.assertEqual(len(self.compare(*book)["rows"]), 1)
            for flag in ("--request-column", "--id-column", "--tools-column", "--predictions"):
                self.refuses(self.attempt(*book, flag, "other"), "sheet 'A', cell B2")
            tools = self.write("t.xlsx", workbook(settings, A=[["name", "desc"], ["mail", cell]]))
            self.refuses(self.attempt(book[0], "--catalog", tools), "cell C2")
        array = [["a", "request", "answer"], [b'><f ref="B2:C2"/><v>0</v>', 0, "none"]]
        self.refuses(self.attempt(*self.small(workbook(unsaved, A=array), "r.xlsx")), "cell C2")
        rows = [["request", "answer"], [zero, "none"], [b"><f/><v>2</v>", "none"]]
        self.assertEqual(self.texts(workbook(A=rows), "r.xlsx"), ["0", "2"])
        self.assertEqual(self.texts(workbook("<calcPr/>", A=rows[:2]), "r.xlsx"), ["0"])

    def test_small_files_that_would_unfold_without_end(self):
        rows = [["x" * 40_000], ["request", "answer"], *[[b't="s"><v>0</v>', "none"]] * 500]
        self.refuses(self.attempt(*self.small(workbook(A=rows), "r.xlsx")), "too much text")
        self.refuses(self.attempt(*self.small("request,answer" + ",a" * 20_000)), "16,384")
        with mock.patch("tool_lab.formats.columns.MAX_CELLS", 10):
            self.refuses(self.attempt(*self.small("request,answer,c\n" + "a\n" * 6)), "line 7")

    def test_a_format_that_is_not_read_is_named(self):
        spans = {"resourceSpans": [{"scopeSpans": []}]}
        api = {"openapi": "3.1.0", "paths": {}, "tags": [{"name": "mail", "description": "x"}]}
        for name, content, phrase in [
            ("r.json", json.dumps(spans), "no span of a model"),
            ("r.json", json.dumps({"resourceLogs": [{"scopeLogs": []}]}), "log events"),
            ("r.json", json.dumps([{"htmlPath": "/t/1", "answer": None}]), "Langfuse"),
            ("r.eval", workbook(), "inspect log dump"),
            ("r.yaml", "openapi: 3.0.0\npaths:\n", "OpenAPI"),
        ]:
            self.refuses(self.attempt(*self.small(content, name)), phrase)
            self.refuses(self.attempt(*self.small(), *self.system(content, name)), phrase)
        self.refuses(self.attempt(*self.small(catalog=api)), "OpenAPI", "operationId")
