import csv
import io
import json
import os
import unicodedata

from tests import support
from tests.lab.support import CATALOG, METATOOL, REQUESTS, CompareCase, picks
from tests.support import jsonl, row, snapshot
from tests.test_stages import OTHER_TASKS

RECORDS = list(csv.DictReader(io.StringIO(REQUESTS)))


def delimited(delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(csv.reader(io.StringIO(REQUESTS)))
    return text.getvalue()


class FiguresTest(CompareCase):
    def test_a_worked_example(self):
        result = self.compare(*self.small())
        self.assertEqual(picks(result, "bm25_description"), ["mail", "Taxi", "weather", "none"])
        self.assertEqual(support.four(result["methods"]["bm25_description"]), (2, 1, 1, 0))
        self.assertEqual(support.four(result["methods"]["first"]), (1, 1, 0, 2))
        self.assertEqual(result["inputs"]["dataset"], support.digest(self.tmp / "requests.csv"))
        self.assertEqual(result["inputs"]["catalog"], support.digest(self.tmp / "catalog.json"))

    def test_the_picks_are_those_of_the_stages(self):
        result = self.compare(support.TASKS)
        stage = support.read_json(self.stages(support.TASKS) / "routing-ablation.json")
        for method in support.TABLE_1:
            self.assertEqual(picks(result, method), picks(stage, method))

    @support.needs_data
    def test_metatool(self):
        methods = self.compare(*METATOOL)["methods"]
        self.assertEqual(support.four(methods["bm25_name_description"]), (196, 519, 0, 325))
        self.assertEqual(methods["always_none"]["correct"], 520)
        self.assertGreaterEqual(methods["subword"]["correct"], 640)

    def test_methods_narrows_the_controls(self):
        result = self.compare(*self.small(), "--methods", "always_none,first")
        self.assertEqual(list(result["methods"]), ["always_none", "first"])
        self.refuses(self.attempt(*self.small(), "--methods", "bm26"), "bm26", "subword")

    def test_none_is_scored_only_on_a_description(self):
        requests = "request,answer\nnone of these,none\n"
        for description, pick in [(None, "long"), ("", "long"), ("chat", "none")]:
            catalog = {"None": description, "long": "of a b c d e f"}
            result = self.compare(*self.small(requests, catalog=catalog))
            self.assertEqual(picks(result, "bm25_name_description"), [pick])

    def test_same_bytes_for_any_hash_seed(self):
        runs = []
        for seed in ("1", "2"):
            script = support.ROOT / "tool_lab" / "compare.py"
            arguments = (script, support.TASKS, "--out", seed)
            self.succeeds(support.spawn(*arguments, cwd=self.tmp, PYTHONHASHSEED=seed, LC_ALL="C"))
            runs.append(snapshot(self.tmp / seed))
        self.assertEqual(*runs)

    def test_rows_csv_is_safe_in_a_spreadsheet(self):
        texts = ["=1+1", "+7 999", "-x", "@me", 'скажи "да";\nи всё']
        records = [{"id": text, "text": text, "label": "=cmd"} for text in texts]
        self.compare(*self.small(jsonl(records), "r.jsonl", {"=cmd": "x"}), "--methods", "first")
        written = (self.tmp / "out" / "rows.csv").read_bytes()
        self.assertTrue(written.startswith(b"\xef\xbb\xbf"))
        rows = list(csv.DictReader(io.StringIO(written.decode("utf-8-sig"))))
        expected = ["'=1+1", "'+7 999", "'-x", "'@me", texts[4]]
        self.assertEqual([(r["id"], r["request"]) for r in rows], list(zip(expected, expected)))
        self.assertEqual({(r["first"], r["first outcome"]) for r in rows}, {("'=cmd", "correct")})

    def test_an_input_is_never_replaced(self):
        self.refuses(self.attempt(*self.small(name="out/rows.csv")), "replace this input")
        self.assertEqual(snapshot(self.tmp / "out"), {"rows.csv": REQUESTS.encode()})


class FormatsTest(CompareCase):
    def test_files_as_people_save_them(self):
        expected = self.compare(*self.small())["rows"]
        variants = {
            "bom.csv": "\ufeff" + REQUESTS,
            "utf16.csv": REQUESTS.encode("utf-16"),
            "utf16-unmarked.csv": REQUESTS.encode("utf-16-be"),
            "fenced.csv": f"```csv\n{REQUESTS}```\n",
            "cr.csv": REQUESTS.replace("\n", "\r"),
            "semicolons.csv": "sep=;\n" + delimited(";"),
            "tabs.tsv": delimited("\t"),
            "bare-quote.tsv": delimited("\t").replace("send two", '"send" two'),
            "title.csv": "Routing test, May\nLabel,v2\n\n" + REQUESTS,
            "blank.csv": REQUESTS.replace("\n", "\n,,\n\n"),
            "spaces.csv": REQUESTS.replace(",", " , ").replace("\n", " \n"),
            "case.csv": REQUESTS.replace("Taxi", "TAXI").replace("none", "None"),
            "names.csv": REQUESTS.replace("id,request,answer", "ID,Query,Expected"),
            "lines.csv": REQUESTS.replace(", срочно", ",\r\nсрочно"),
            "decomposed.csv": unicodedata.normalize("NFD", REQUESTS),
            "lines.jsonl": jsonl(RECORDS).replace('"none"', "null"),
            "array.json": json.dumps(RECORDS, indent=2),
            "wrapped.json": json.dumps({"data": RECORDS}),
            "no-suffix": jsonl(RECORDS),
        }
        for name, content in variants.items():
            with self.subTest(name):
                self.assertEqual(self.compare(*self.small(content, name))["rows"], expected)

    def test_flags_for_other_columns_labels_and_encodings(self):
        text = "фраза;навык\nзаказать машину;Taxi\nпривет;OOS\nпока;\n".encode("cp1251")
        flags = ["--request-column", "Фраза", "--answer-column", "навык", "--encoding", "cp1251"]
        result = self.compare(*self.small(text), *flags, "--none-label", "oos", "--none-label", "")
        found = [(r["id"], r["answer"]) for r in result["rows"]]
        self.assertEqual(found, [("1", "Taxi"), ("2", "none"), ("3", "none")])

    def test_records_with_their_own_tools(self):
        tools = [[{"name": "post", "description": "send it"}], ["weather", "mail"], []]
        records = [{"prompt": "send", "tool": None, "tools": own} for own in tools]
        result = self.compare(*self.small(jsonl(records), "r.jsonl"))
        self.assertEqual(picks(result, "bm25_description"), ["post", "mail", "none"])
        self.assertEqual(set(result["rows"][2]["predictions"].values()), {"none"})

    def test_one_task_of_a_rudecide_file(self):
        data = self.write("b.jsonl", jsonl([*OTHER_TASKS, row()]))
        self.assertEqual([r["id"] for r in self.compare(data)["rows"]], ["a"])
        self.assertEqual([r["id"] for r in self.compare(data, "--task", "consent")["rows"]], ["c"])
        self.refuses(self.attempt(data, "--task", "spam"), "'consent'")

    def test_each_refusal_names_the_cause_and_keeps_the_earlier_output(self):
        self.compare(*self.small())
        before = snapshot(self.tmp / "out")
        cases = [
            (REQUESTS.encode("cp1251"), "line 3", "--encoding"),
            (REQUESTS.replace("like", "li\0ke"), "line 4", "NUL"),
            (b"PK\x03\x04sheet", "save the sheet as CSV"),
            (REQUESTS.replace("weather", "wether"), "line 5", "did you mean 'weather'"),
            (REQUESTS.replace("none", ""), "line 4", "--none-label ''"),
            (REQUESTS.replace("d,is", "a,is"), "line 5", "'a' is repeated"),
            (REQUESTS.replace("I like", "I, like"), "line 4", "double quotes"),
            (REQUESTS.replace("I like", '"I like'), "line 4", "not closed"),
            (REQUESTS.replace("request", "phrase"), "'phrase'", "--request-column"),
            ("query,tool,label\nhi,mail,none\n", "'tool' and 'label'", "--answer-column"),
            ("query,tool,tool\nhi,mail,none\n", "'tool' and 'tool'"),
            ("request,answer\n", "no usable rows"),
            ("", "empty"),
            (jsonl(RECORDS) + '{"id": "e", "request": "hi"}', "line 5", "'answer'"),
            (jsonl(RECORDS) + '{"id"', "line 5", "not valid JSON"),
            ('[{"text": "hi", "tool": [["mail"]]}]', "record 1", "one tool"),
            ("[" * 200_000, "100 levels"),
            (REQUESTS + "e," + "x" * (16 * 2**20 + 1) + ",none", "line 6", "too long"),
        ]
        for content, *phrases in cases:
            with self.subTest(phrases):
                self.refuses(self.attempt(*self.small(content, "bad")), "bad", *phrases)
        self.refuses(self.attempt(self.small()[0]), "--catalog")
        both_cases = {**CATALOG, "taxi": ""}
        upper = REQUESTS.replace("Taxi", "TAXI")
        self.refuses(self.attempt(*self.small(upper, catalog=both_cases)), "'Taxi', 'taxi'")
        os.truncate(self.write("huge.csv", ""), 2**30 + 1)
        self.refuses(self.attempt(self.tmp / "huge.csv"), "1 GiB")
        self.assertEqual(snapshot(self.tmp / "out"), before)
