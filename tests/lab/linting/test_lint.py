import csv
import json
import math
import random
import unittest

from tests import support
from tests.support import call, jsonl, read_json
from tool_lab import compare, lint
from tool_lab.linting.checks import similar_pairs

TOOLS = {"mail": "Send an email message", "taxi": "Book a ride by car"}
SOUND = [("write to Sam", "mail"), ("get me home", "taxi"), ("bye", "none")]


def mcp(name, **hints):
    schema = {"type": "object"}
    return {"name": name, "description": f"{name}ing", "inputSchema": schema, "annotations": hints}


class LintTest(support.Case):
    def lint(self, *flags, rows=None, tools=TOOLS, server="", code=0):
        if rows is not None:
            rows = (r if isinstance(r, dict) else dict(zip(("request", "answer"), r)) for r in rows)
            flags = (self.write("rows.jsonl", jsonl(rows)), *flags)
        if tools:
            flags += ("--catalog", f"{server}{self.write('tools.json', json.dumps(tools))}")
        self.last = call(lint, *flags, "--out", self.tmp / "out")
        self.assertEqual(self.last.code, code, self.last.err)
        self.result = read_json(self.tmp / "out" / "lint.json")
        return [tuple(finding.values()) for finding in self.result["findings"]]

    def test_a_sound_input_has_no_findings_and_says_what_was_not_checked(self):
        self.assertEqual(
            self.lint("--fail-on", "no_none_rows,leaked_example", rows=SOUND, code=2), []
        )
        self.assertIn("No findings in 2 tools and 3 rows", self.last.out)
        self.assertIn("allowed_destructive, unmatched_rule, leaked_example.", self.last.out)
        self.assertIn("leaked_example needs --examples", self.last.err)
        self.assertEqual(list(self.result["inputs"]), ["dataset", "catalog"])

    def test_a_catalog(self):
        tools = [mcp("a.b", readOnlyHint=False), mcp("x" * 65, title="X"), {"name": "bare"}]
        tools += [{"name": name, "description": "Send a note", "input_schema": {}} for name in "cd"]
        expected = [
            ("no_description", ["bare"]),
            ("similar_tools", ["c", "d"], 1),
            ("invalid_name", ["a.b", "x" * 65]),
            ("no_annotations", ["x" * 65]),
        ]
        self.assertEqual(self.lint("--fail-on", "no_none_rows", tools=tools, code=2), expected)
        self.assertEqual(self.lint("--fail-on", "invalid_name", tools=tools, code=1), expected)
        self.assertIn(self.result["advice"]["no_annotations"]["effect"], self.last.out)

    def test_the_size_of_the_list(self):
        self.lint(tools=[{"name": "a", "description": "я", "parameters": {"type": "object"}}])
        size = len('[{"name":"a","description":"я","parameters":{"type":"object"}}]')
        self.assertEqual(
            self.result["prompt"], {"tools": 1, "characters": size, "tokens": size // 4}
        )

    def test_tools_that_never_meet_are_not_similar(self):
        rows = [{"request": name, "tools": {name: "Send a note"}} for name in "ab"]
        self.assertEqual(self.lint(rows=rows, tools=None), [])

    def test_rules(self):
        tools = [mcp("log", readOnlyHint=True), mcp("wipe"), mcp("reset", destructiveHint=True)]
        rules = {"allow": ["mcp__git", "Bash(ls)"], "ask": ["mcp__git__wipe"]}
        rules["deny"] = ["mcp__git__rest", "mcp__git__reset(hard)", "WebFetch"]
        flags = "--permissions", self.write("rules.json", json.dumps({"permissions": rules}))
        expected = [("allowed_destructive", ["reset"])]
        expected += [("unmatched_rule", rule, "deny") for rule in rules["deny"][:2]]
        self.assertEqual(self.lint(*flags, tools=tools, server="git=")[1:], expected)
        self.assertEqual(len(self.lint(*flags, tools=tools)), 1)
        self.assertIn("--catalog SERVER=FILE", self.last.err)
        self.lint(*flags, "--fail-on", "unmatched_rule", tools=tools, code=2)

    def test_what_a_client_would_run_unasked(self):
        for rules, code in [
            ({"defaultMode": "bypassPermissions"}, 1),
            ({"defaultMode": "bypassPermissions", "ask": ["mcp__git__wipe"]}, 0),
            ({"allow": ["mcp__git"], "deny": ["wipe"]}, 1),
            ({"defaultMode": "auto"}, 2),
            ({"defaultMode": "dontAsk"}, 0),
        ]:
            path = self.write("rules.json", json.dumps({"permissions": rules}))
            flags = "--permissions", path, "--fail-on", "allowed_destructive"
            self.lint(*flags, tools=[mcp("wipe")], server="git=", code=code)

    def test_rows(self):
        rows = [("Write  to Sam", "mail"), ("write to sam", "mail"), ("write to Sam?", "mail")]
        rows += [("go", "mail"), ("GO", "mail|taxi"), ("go", "")]
        rows += [{"request": "go", "answer": "mail", "tools": ["mail"]}]
        examples = self.write("examples.csv", "request,answer\nWRITE TO SAM?,mail\n")
        self.assertEqual(
            self.lint("--examples", examples, rows=rows, tools={**TOOLS, "news": "Headlines"}),
            [
                ("repeated_request", ["1", "2", "3"]),
                ("conflicting_answers", ["4", "5", "6"]),
                ("no_none_rows", []),
                ("untested_tool", ["news"]),
                ("leaked_example", ["1", "2", "3"]),
            ],
        )

    def test_the_same_words_after_other_turns_are_no_repeat(self):
        def chat(opening):
            turns = zip(("user", "assistant", "user"), (opening, "Shall I?", "yes"))
            return {"messages": [{"role": role, "content": text} for role, text in turns]}

        rows = [chat("mail Sam"), chat("get a taxi"), chat("mail Sam")]
        self.assertEqual(self.lint(rows=rows), [("repeated_request", ["1", "3"])])

    def test_a_track_with_no_tools(self):
        def row(number, task, instructions, state):
            question = {"type": "score", "instructions": instructions, "criteria": ["low", "high"]}
            return {"id": number, "task": task, "state": state, "question": question, "answer": 0}

        rows = [row(1, "a", "?", "x"), row(2, "a", "!", "x"), row(3, "b", "?", "X")]
        self.assertEqual(self.lint(rows=rows, tools=None), [("repeated_request", ["1", "3"])])
        self.assertEqual(self.result["by_task"], {"a": 2, "b": 1})
        self.assertEqual(self.lint("--task", "a", rows=rows, tools=None), [])
        self.lint("--task", "c", rows=rows, tools=None, code=2)

    def test_a_sample_is_seeded_is_never_lost_and_is_read_by_compare(self):
        def drawn(*flags):
            self.lint("--sample", *flags, rows=[{"request": f"ask {n}"} for n in range(400)])
            with sheet.open(encoding="utf-8-sig", newline="") as file:
                return [int(row["id"]) for row in csv.DictReader(file)]

        sheet = self.tmp / "out" / "to-label.csv"
        other, few, ids = drawn("100", "--seed", "1"), drawn("10"), drawn("100")
        self.assertEqual((ids[:10], len(set(ids))), (few, 100))
        self.assertLess(len(set(ids) & set(other)), 45)  # 25 are expected.
        self.assertAlmostEqual(sum(ids) / 100, 200, delta=35)  # The standard error is 10.
        sheet.write_bytes(
            sheet.read_bytes().replace(b",\n", b",none\n").replace(b",\r", b",none\r")
        )
        self.assertEqual(drawn("5"), ids)
        self.assertIn("to-label-2.csv", self.last.out)
        files = self.tmp / "rows.jsonl", "--catalog", self.tmp / "tools.json", "--labels", sheet
        self.succeeds(call(compare, *files, "--skip-unlabelled", "--out", self.tmp / "c"))
        self.assertEqual(len(read_json(self.tmp / "c" / "comparison.json")["rows"]), 100)

    def test_bad_usage(self):
        self.refuses(call(lint, "--out", self.tmp), "give DATA")
        self.refuses(call(lint, "x", "--fail-on", "luck", "--out", self.tmp), "'luck'")

    @support.needs_data
    def test_a_large_catalog_fits_one_screen(self):
        self.lint("--catalog", support.DATA / "catalogs" / "mcp_tools_github.json", tools=None)
        self.assertEqual(self.result["tools"], 117)
        self.assertLessEqual(len(self.last.out.splitlines()), 24)


class SimilarTest(unittest.TestCase):
    def test_a_cosine_by_hand(self):
        shared, own = math.log(1 + 1.5 / 2.5), math.log(1 + 2.5 / 1.5)
        [(*pair, cosine)] = similar_pairs({"a": "red fox", "b": "owl", "c": "red hen"}, 0.1)
        self.assertEqual(pair, ["a", "c"])
        self.assertAlmostEqual(cosine, shared**2 / (shared**2 + own**2), 5)
        self.assertEqual(len(similar_pairs({"a": "发送邮件", "b": "发送邮件吧", "c": "天气"})), 1)

    def test_near_copies_are_found_among_thousands(self):
        rng = random.Random(0)
        words = ["".join(rng.choices("abdefgiklmnoprstuv", k=5)) for _ in range(900)]
        texts = {f"t{n}": " ".join(rng.sample(words, 12)) for n in range(3000)}
        texts.update({f"copy{n}": texts[f"t{n}"][6:] for n in range(0, 3000, 300)})
        expected = {(f"t{n}", f"copy{n}") for n in range(0, 3000, 300)}
        self.assertEqual({pair[:2] for pair in similar_pairs(texts)}, expected)
