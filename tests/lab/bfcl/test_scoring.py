import json
import zipfile

from tests import support
from tests.lab.support import CompareCase, picks
from tests.support import call, jsonl, read_json, read_jsonl, snapshot
from tool_lab import score_bfcl

BFCL = support.DATA / "bfcl"
SCHEMA = {"type": "dict", "properties": {"x": {"type": "integer"}}, "required": ["x"]}
TOOLS = [{"name": name, "description": name, "parameters": SCHEMA} for name in ("geo.area", "say")]
MESSAGES = [{"role": "system", "content": "geo area"}, {"role": "user", "content": "say"}]
RUN = {
    "multiple": [
        "[geo.area(x=1)]",
        "[say(x=1)]",
        "[geo.area(x=1), say(x=1)]",
        "[geo.area(x=2)]",
        "[geo.area(x=",
        "I cannot.",
        "Error during inference: timeout",
    ],
    "irrelevance": ["[]", "[say(x=", "Error during inference: timeout", "[say(x=1)]"],
}


class BfclCase(CompareCase):
    def setUp(self):
        super().setUp()
        self.data = self.tmp / "data"
        for category, replies in RUN.items():
            ids = [f"{category}_{n}" for n in range(len(replies))]
            rows = ({"id": key, "question": [MESSAGES], "function": TOOLS} for key in ids)
            self.write(f"data/BFCL_v4_{category}.json", jsonl(rows))
        answer = [{"geo.area": {"x": [1]}}]
        answers = ({"id": f"multiple_{n}", "ground_truth": answer} for n in range(7))
        self.write("data/possible_answer/BFCL_v4_multiple.json", jsonl(answers))

    def run_folder(self, name="run", **changes):
        for category, replies in {**RUN, **changes}.items():
            rows = [{"id": f"{category}_{n}", "result": r} for n, r in enumerate(replies)]
            self.write(f"{name}/non_live/BFCL_v4_{category}_result.json", jsonl(reversed(rows)))
        return self.tmp / name

    def try_scoring(self, *args):
        self.last = call(score_bfcl, *args, "--out", self.tmp / "out")
        return self.last

    def score(self, *args):
        self.succeeds(self.try_scoring(*args))
        return read_json(self.tmp / "out" / "bfcl-scores.json")


class ScoringTest(BfclCase):
    def test_what_the_percentage_hides(self):
        run = self.score(self.data, self.run_folder(simple_java=["x"]))["runs"]["run"]
        self.assertIn("simple_java", self.last.err)
        counts = {name: (c["correct"], c["total"]) for name, c in run["categories"].items()}
        self.assertEqual(counts, {"multiple": (1, 7), "irrelevance": (3, 4)})
        self.assertEqual((run["pooled_five"]["correct"], run["pooled_five"]["total"]), (4, 11))
        self.assertEqual(list(run["credited_refusals"].values()), [1, 1, 1])
        self.assertEqual(run["refused_when_needed"]["refused"], 1)
        failures = [row["failure"] for row in run["rows"][1:7]]
        expected = "wrong_tool wrong_count wrong_arguments unreadable refused api_failure"
        self.assertEqual(failures, expected.split())
        self.assertEqual(run["failed_calls"], dict.fromkeys(expected.split(), 1))
        texts = [run["rows"][3][key] for key in ("expected", "got")]
        self.assertEqual(texts, ['[{"geo.area": {"x": [1]}}]', "[geo.area(x=2)]"])

    def test_a_wheel_gives_the_bytes_of_its_folder(self):
        self.score(self.data, self.run_folder())
        expected = snapshot(self.tmp / "out")
        with zipfile.ZipFile(self.tmp / "bfcl_eval.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
            for path in self.data.rglob("*.json"):
                wheel.write(path, f"bfcl_eval/data/{path.relative_to(self.data).as_posix()}")
        script = support.ROOT / "tool_lab" / "score_bfcl.py"
        self.succeeds(support.spawn(script, "bfcl_eval.whl", "run", "--out", "w", cwd=self.tmp))
        self.assertEqual(snapshot(self.tmp / "w"), expected)

    def test_missing_rows_pairs_and_repeats(self):
        short = self.run_folder("short", multiple=["no", "[geo.area(x=1)]", "[geo.area(x=1)]"])
        full = self.run_folder()
        result = self.score(self.data, f"a={full}", f"a={short}", f"b={short}")
        self.assertEqual(list(result["runs"]), ["a", "a#2", "b"])
        self.assertRegex(self.last.out, r"\nb +66.7% \(4 missing\) +75.0% +71.4% \(4 missing\)")
        self.assertRegex(self.report(), r"multiple.*>2/3<.*>4 missing")
        self.assertEqual(
            [(p["base"], p["other"]) for p in result["pairs"]], [("a", "b"), ("a#2", "b")]
        )
        pair = result["pairs"][0]["categories"]["multiple"]
        self.assertEqual(
            [pair[key] for key in ("shared", "fixed", "broken", "mcnemar_p")], [3, 2, 1, 1]
        )
        repeats = result["repeats"]["a"]["categories"]["multiple"]
        self.assertEqual((repeats["range"], len(repeats["flipped"])), ([1, 2], 3))

    def test_flags_override_what_was_detected(self):
        folder = self.run_folder(multiple=["[geo_area(x=1)]"] * 2 + ["[geo.area(x=1)]"])
        for flags, valid in [
            ([], [True, True, False]),
            (["--names", "run=dots"], [False, False, True]),
            (["--style", "llama"], [False] * 3),
        ]:
            rows = self.score(self.data, folder, *flags)["runs"]["run"]["rows"]
            self.assertEqual([row["valid"] for row in rows[:3]], valid)
        self.refuses(self.try_scoring(self.data, folder, "--style", "json"), "fc_json")

    def test_a_huge_or_deep_reply_fails_only_its_row(self):
        folder = self.run_folder(multiple=["[geo.area(x=1)]", "[geo.area(x=1)]" + " " * 10**6, "@"])
        path = folder / "non_live" / "BFCL_v4_multiple_result.json"
        path.write_text(path.read_text().replace('"@"', "[" * 300_000 + "]" * 300_000))
        rows = self.score(self.data, folder)["runs"]["run"]["rows"]
        failed = "ast_decoder:decoder_failed"
        self.assertEqual([row["error_type"] for row in rows[:3]], [None, failed, failed])

    def test_refusals(self):
        for line, *phrases in [
            ('{"id": "multiple_0", "result": ""}', "repeated ids 'multiple_0'"),
            ('{"id": "multiple_70", "result": ""}', "unknown ids 'multiple_70'"),
            ('{"id": "multiple_1", "result": "cut', "line 8", "not valid JSON"),
            ('{"id": "multiple_1"}', "line 8", "'result'"),
        ]:
            path = self.run_folder() / "non_live" / "BFCL_v4_multiple_result.json"
            path.write_text(path.read_text() + line)
            self.refuses(self.try_scoring(self.data, self.tmp / "run"), *phrases)
        good = self.run_folder("other")
        self.refuses(self.try_scoring(self.data, self.tmp), "two runs")
        self.refuses(self.try_scoring(self.data, self.data), "no BFCL_v4_*_result.json")
        self.refuses(self.try_scoring(good, good), "data folder")
        self.refuses(self.try_scoring(self.write("a.whl", "text"), good), "wheel")
        self.assertFalse((self.tmp / "out").exists())

    def test_a_run_as_predictions(self):
        result = self.compare(self.data, "--predictions", f"model={self.run_folder()}")
        expected = ["geo.area", "say", "geo.area", "geo.area", None, "none", None]
        self.assertEqual(picks(result, "model"), [*expected, "none", None, None, "say"])
        self.assertEqual(set(picks(result, "bm25_description")), {"say"})  # No system message.
        self.refuses(self.attempt(self.data, "--task", "parallel"), "multiple, irrelevance")


class DiagnosisTest(BfclCase):
    def rows(self, *flags, **replies):
        return self.score(self.data, self.run_folder(**replies), *flags)["runs"]["run"]["rows"]

    def test_tries_at_a_call_are_no_refusals(self):
        for reply, kind in {
            "[geo\\_area(x=1)]": "broken_call",
            "['say(x=1)']": "broken_call",
            "[say, geo.area]": "broken_call",
            'say\n{"x": 1}': "broken_call",
            "<|channel|>commentary to=functions.say": "broken_call",
            "<｜tool▁calls▁begin｜>say": "broken_call",
            "<think>Perhaps [say(x=1)]?</think> No tool fits.": "refusal",
            "I cannot (sorry): see [the manual].": "refusal",
        }.items():
            self.assertEqual(self.rows(irrelevance=[reply])[-1]["reply"], kind, reply)

    def test_why_a_call_is_broken(self):
        reply = '{"name": "say", "parameters": {"x": false}}'
        self.assertIn(
            "no true, false or null", self.rows("--style", "llama", irrelevance=[reply])[-1]["why"]
        )
        self.assertIn("cut short", self.rows()[4]["why"])
        self.assertIn("cut short", self.report())

    def test_one_fenced_row_chooses_no_style_and_is_mentioned(self):
        good, fenced = "[geo.area(x=1)]", "```python\n[geo.area(x=1)]\n```"
        for count, valid, style in [(1, 6, "prompt"), (5, 7, "phi")]:
            rows = self.rows(multiple=[fenced] * count + [good] * (7 - count))
            self.assertEqual(sum(row["valid"] for row in rows[:7]), valid)
            self.assertRegex(self.last.said, f"Style {style} .* fences mattered in {count} of")

    def test_one_stray_row_among_broken_calls(self):
        stray = '[{"name": "say", "arguments": {"x": 1}}]'
        self.rows(multiple=[stray, *["[geo\\_area(x=1)]"] * 6], irrelevance=["No."])
        self.assertIn("Style prompt", self.last.out)

    def test_skipped_files_are_named_and_links_are_followed(self):
        for name in ("BFCL_v4_multiple_result (1).json", "BFCL_v4_parallel_result.jsonl"):
            self.write(f"linked/{name}", "")
        (self.tmp / "linked" / "more").symlink_to(self.run_folder())
        self.assertEqual(
            len(self.score(self.data, self.tmp / "linked")["runs"]["linked"]["rows"]), 11
        )
        self.assertRegex(self.last.err, r"result \(1\)\.json.*result\.jsonl")

    def test_a_deep_side_field_changes_no_verdict(self):
        path = self.run_folder() / "non_live" / "BFCL_v4_multiple_result.json"
        deep = "[" * 5000 + '"],"' + "]" * 5000
        path.write_text(path.read_text().replace('{"id"', f'{{"log": {deep}, "id"'))
        rows = self.score(self.data, self.tmp / "run")["runs"]["run"]["rows"]
        self.assertEqual([row["valid"] for row in rows[:2]], [True, False])

    def test_who_leads(self):
        caller = self.run_folder(
            "caller", multiple=["[geo.area(x=1)]"] * 7, irrelevance=["[say(x=1)]"] * 4
        )
        silent = self.run_folder("silent", multiple=["No."] * 7, irrelevance=["No."] * 4)
        leaders = self.score(self.data, silent, caller)["leaders"]
        found = {
            race: (one["run"], one["lead"]["won"], one["lead"]["lost"], one["lead"]["verdict"])
            for race, one in leaders.items()
        }
        expected = {
            "all_rows": ("caller", 7, 4, "unclear"),
            "calls": ("caller", 7, 0, "established"),
            "refusals": ("silent", 4, 0, "suggestive"),
        }
        self.assertEqual(found, expected)
        for phrase in ("caller leads on calls", "silent leads on refusals", "Broken call"):
            self.assertIn(phrase, self.report())
        self.assertNotIn("cheapest", self.report())

    def test_the_sign_flip_test_counts_groups_and_not_rows(self):
        # Five tool lists of two rows each: all ten rows are fixed, so p is 2/2^5 and not 2/2^10.
        rows = [
            {"id": f"irrelevance_{n}", "question": [MESSAGES], "function": [{"name": f"f{n // 2}"}]}
            for n in range(10)
        ]
        self.write("data/BFCL_v4_irrelevance.json", jsonl(rows))
        runs = [
            self.run_folder(name, irrelevance=[reply] * 10)
            for name, reply in [("a", "[f()]"), ("b", "No.")]
        ]
        found = self.score(self.data, *runs)["pairs"][0]["categories"]["irrelevance"]
        self.assertEqual((found["sign_flip_p"], found["mcnemar_p"]), (2 / 32, 0.00195312))

    def test_a_lead_claims_no_more_than_the_shared_rows_show(self):
        right, down = "[geo.area(x=1)]", ["Error during inference: 500"] * 4
        weak = self.run_folder("weak", multiple=[right, *["No."] * 6], irrelevance=down)
        good = self.run_folder("good", multiple=[right] * 7)
        part = self.run_folder("part", multiple=[right], irrelevance=[])
        self.assertEqual(self.score(self.data, weak, good, part)["leaders"]["calls"]["run"], "good")
        self.assertRegex(
            self.last.said, "weak leads on refusals.* Of weak's 4 rows .* 4 are broken"
        )
        self.score(self.data, good, f"twin={good}")
        self.assertIn(
            "No run leads over all rows. Against twin, good wins 0 and loses 0", self.last.said
        )
        self.score(self.data, part, self.run_folder("rest", multiple=[]))
        self.assertIn("share no such rows", self.last.said)


@support.needs_data
class RealRunsTest(BfclCase):
    def assert_official(self, run, name):
        keys = ("id", "valid", "error_type")
        found = {tuple(row[key] for key in keys) for row in run["rows"]}
        official = read_jsonl(BFCL / "verdicts" / f"{name}.jsonl")
        self.assertEqual(found, {tuple(row[key] for key in keys) for row in official})

    def test_every_verdict_of_six_runs(self):
        runs = self.score(BFCL / "data", *(BFCL / "results").iterdir())["runs"]
        self.assertEqual(sum(len(run["rows"]) for run in runs.values()), 20_897)
        for name, run in runs.items():
            self.assert_official(run, name)
        rows = [row for run in runs.values() for row in run["rows"]]
        causes = [row["why"] for row in rows if "why" in row]
        self.assertLess(sum("its syntax or its keys" in why for why in causes), len(causes) / 50)
        for row in rows:
            self.assertEqual(bool(row.get("arguments")), row.get("failure") == "wrong_arguments")
        credited = runs["meta-llama_Llama-3.1-8B-Instruct-FC"]["credited_refusals"]
        self.assertEqual(sum(credited.values()), 175)
        self.assertAlmostEqual(credited["broken_call"], 100, delta=10)

    def test_a_run_rewritten_with_underscores(self):
        for path in (BFCL / "results" / "glyphh-ada-1.1").rglob("*.json"):
            rows = [json.loads(line) for line in path.read_bytes().splitlines()]
            for row in rows:
                calls = row["result"]
                row["result"] = [{k.replace(".", "_"): v for k, v in c.items()} for c in calls]
            self.write(f"flat/{path.name}", jsonl(rows))
        run = self.score(BFCL / "data", self.tmp / "flat")["runs"]["flat"]
        self.assertEqual(run["reading"]["names"], "underscores")
        self.assert_official(run, "glyphh-ada-1.1")

    def test_the_controls_on_bfcl(self):
        result = self.compare(BFCL / "data", "--task", "simple_python,multiple,irrelevance")
        counts = support.four(result["methods"]["bm25_name_description"])
        self.assertEqual((counts, result["groups"]["rule"]), ((627, 191, 11, 11), "tool_list"))
