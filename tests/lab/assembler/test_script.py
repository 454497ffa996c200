import json
import math
import shutil

from tests import support
from tests.lab.assembler.test_calls import TIMER
from tests.lab.bfcl.test_scoring import BFCL, BfclCase
from tests.lab.servers import ServerCase, completion
from tests.support import call, jsonl, read_json, read_jsonl
from tool_lab import assemble
from tool_lab.assembler import fitting
from tool_lab.core.types import Catalog, Task, Tool
from tool_lab.readers.bfcl.files import REPORTED
from tool_lab.readers.bfcl.rows import sides_by_function

FUNCTION = {
    "name": "clock.start_timer",
    "description": TIMER.description,
    "parameters": TIMER.parameters,
}
ELM = dict(zip(REPORTED, (53, 56, 36, 7, 88.3)))  # per cent, as published
ROWS = [  # A request, and the seconds of its right call.
    ("Start a timer for 2 minutes", 120),
    ("Start a timer of length 30. The eggs need 40 in all", 40),
    ("Start a timer for a soft egg", 240),
    ("Wake me in 50 seconds", 50),
]


class ScriptTest(BfclCase, ServerCase):
    def setUp(self):
        super().setUp()
        shutil.rmtree(self.data)
        for category, texts in {
            "simple_python": [text for text, _ in ROWS],
            "irrelevance": ["Who is Ann?"],
        }.items():
            rows = (
                {
                    "id": f"{category}_{n}",
                    "question": [[{"role": "user", "content": text}]],
                    "function": [FUNCTION],
                }
                for n, text in enumerate(texts)
            )
            self.write(f"data/BFCL_v4_{category}.json", jsonl(rows))
        self.run_at = self.tmp / "run"

    def with_answers(self):
        rows = (
            {
                "id": f"simple_python_{n}",
                "ground_truth": [{FUNCTION["name"]: {"seconds": [s], "label": [""]}}],
            }
            for n, (_, s) in enumerate(ROWS)
        )
        self.write("data/possible_answer/BFCL_v4_simple_python.json", jsonl(rows))

    def assemble(self, *flags):
        self.last = call(assemble, self.data, "--out", self.run_at, *flags)
        return self.last

    def results(self):
        return read_jsonl(self.run_at / "non_live" / "BFCL_v4_simple_python_result.json")

    def test_a_run_needs_no_answers_and_is_an_ordinary_one(self):
        self.succeeds(self.assemble())
        self.with_answers()
        rows = self.score(self.data, self.run_at)["runs"]["run"]["rows"]
        self.assertEqual([row["valid"] for row in rows], [True, False, False, False, True])
        self.assertIn(
            "usage", self.compare(self.data, "--predictions", self.run_at)["methods"]["run"]
        )
        self.succeeds(self.assemble("--task", "irrelevance"))
        self.assertEqual(
            [path.name for path in self.run_at.rglob("BFCL*")], ["BFCL_v4_irrelevance_result.json"]
        )
        self.refuses(call(assemble, self.data, "--out", self.run_folder("theirs")), "another run")

    def test_the_study(self):
        self.with_answers()
        self.succeeds(self.assemble("--study", "--threshold", "0"))
        found = read_json(self.run_at / "study.json")
        self.assertEqual(
            [row["lost"] for row in found["rows"]],
            [None, "wrong_value", "not_a_candidate", "false_refusal", None],
        )
        simple = found["categories"]["simple_python"]
        self.assertEqual((simple["calls"], simple["wrong_calls"]), (2, 1))
        self.assertEqual((simple["covered"]["1"], simple["covered"]["20"]), (2, 3))
        self.assertEqual(
            [simple["without"][part] for part in ("units", "refusal")],
            [{"fixed": 0, "broken": 1}, {"fixed": 1, "broken": 0}],
        )

    def test_a_model_picks_among_the_candidates_and_resumes(self):
        def answer(body):
            parts = body["response_format"]["json_schema"]["schema"]["properties"]
            if "calls" in parts:
                return completion(text=json.dumps({"calls": parts["calls"]["items"]["enum"]}))
            return completion(
                text=json.dumps({"call_1": {"seconds": seconds, "label": "(left out)"}})
            )

        flags, seconds = (
            ["--chat", self.serve(answer), "--model", "m", "--task", "simple_python"],
            "40",
        )
        self.assertEqual(self.assemble(*flags).code, 1)
        self.assertEqual(self.results()[1]["result"], [{"clock.start_timer": '{"seconds": 40}'}])
        self.assertRegex(
            self.results()[0]["result"], "^Error during inference: .*not among the options"
        )
        seconds = "1"
        self.succeeds(self.assemble(*flags))
        self.assertEqual(
            (len(self.seen), self.results()[1]["input_token_count"]), (2 * 4 + 2 * 3, 200)
        )
        self.refuses(self.assemble(*flags, "--native"), "other settings")
        self.refuses(self.assemble(), "another run")

    def test_native_calls_on_an_even_sample(self):
        url = self.serve(lambda _: completion("clock_start_timer", arguments='{"seconds": 7}'))
        self.succeeds(self.assemble("--chat", url, "--model", "m", "--native", "--sample", "3"))
        self.assertEqual(
            [(row["id"][-1], row["result"]) for row in self.results()],
            [(n, [{"clock.start_timer": '{"seconds": 7}'}]) for n in "02"],
        )

    def test_no_function_is_on_both_sides_of_the_split(self):
        offered = ["a b", "c", "b d", "e", "d", "c", "f"]  # Groups of 3, 2, 1 and 1 rows.
        tasks = [Task(str(n), "", Catalog(map(Tool, t.split()))) for n, t in enumerate(offered)]
        held_out = [row for row, side in sides_by_function(tasks).items() if side == "held-out"]
        self.assertEqual(held_out, ["1", "5", "6"])
        self.succeeds(self.assemble("--rows", "tuning"))
        self.assertEqual(len(self.results()), len(ROWS))
        self.refuses(self.assemble("--rows", "held-out"), "no held-out rows")

    def test_one_request_for_each_providers_schema(self):
        for entry in (
            {"inputSchema": TIMER.parameters},
            {"input_schema": TIMER.parameters},
            {"parameters": TIMER.parameters},
        ):
            path = self.write("c.json", json.dumps([{"name": "start_timer", **entry}]))
            out = self.succeeds(call(assemble, "--catalog", path, "--request", ROWS[0][0])).out
            [made] = (printed := json.loads(out)).pop("calls")
            why = made.pop("why")["seconds"]
            self.assertEqual(
                list(made.values()), ["start_timer", {"seconds": 120}, {"seconds": "2 minutes"}]
            )
            self.assertGreater(printed.pop("confidence"), 0.5)
            self.assertEqual(printed, {"refusal": None, "missing": None, "withheld": []})
            self.assertIn("converted_unit", why["features"])
            self.assertAlmostEqual(sum(why["features"].values()), why["points"], delta=0.02)
            self.assertLess(why["best_other"]["points"], why["points"])
        vague = call(assemble, "--catalog", path, "--request", "Start a timer for a few minutes")
        self.assertEqual(
            json.loads(vague.out),
            {
                "calls": [],
                "confidence": None,
                "withheld": [],
                "refusal": "start_timer needs seconds, and 'a few minutes' is no exact amount",
                "missing": {"tool": "start_timer", "argument": "seconds"},
            },
        )
        self.refuses(call(assemble, "--catalog", path), "--request")
        self.refuses(self.assemble("--without", "luck"), "'luck'")

    def test_a_reply_below_the_threshold_is_withheld(self):
        path = self.write("c.json", json.dumps([{"name": "timer", "parameters": TIMER.parameters}]))
        flags = "--catalog", path, "--request", ROWS[0][0]
        made = json.loads(call(assemble, *flags).out)
        same, above = (
            json.loads(call(assemble, *flags, "--threshold", made["confidence"] + more).out)
            for more in (0, 0.001)
        )
        self.assertEqual((same, above["calls"], above["withheld"]), (made, [], made["calls"]))
        self.assertIn('timer {"seconds": 120}', above["refusal"])

    def test_compare_gets_the_confidence_of_each_call(self):
        self.with_answers()
        self.succeeds(self.assemble("--threshold", "0"))
        written = {row["id"]: row["confidence"] for row in self.results() if row["result"]}
        rows = self.compare(self.data, "--predictions", self.run_at)["rows"]
        read = {r["id"]: r["confidence"]["run"] for r in rows if "run" in r.get("confidence", ())}
        self.assertEqual((read, len(read)), (written, 2))
        self.succeeds(self.assemble("--threshold", "1"))
        self.assertEqual([row["result"] for row in self.results()], [[]] * 4)

    def test_the_fit_is_a_logistic_regression(self):
        """With many rows, the weights are the logarithms of the odds."""
        counts = {(0, True): 1, (0, False): 3, (1, True): 4, (1, False): 1}
        examples = [fitting.Example({"x": x}, ok, n * 1e6) for (x, ok), n in counts.items()]
        expected = {"constant": round(math.log(1 / 3), 3), "x": round(math.log(12), 3)}
        self.assertEqual(fitting.fitted(examples), expected)

    def test_the_fit_also_sees_each_row_without_its_tool_and_in_small_letters(self):
        twin = {**FUNCTION, "name": "clock.start_egg_timer"}
        question = [[{"role": "user", "content": ROWS[0][0]}]]
        rows = (
            {"id": f"simple_python_{n}", "question": question, "function": [FUNCTION, twin]}
            for n in range(4)
        )
        self.write("data/BFCL_v4_simple_python.json", jsonl(rows))
        self.with_answers()  # Only the first fits. Four rows of one function count a half each.
        self.assertEqual(
            [example[1:] for example in fitting.examples_in(self.data)],
            [
                (True, 0.5),
                *[(False, 0.5)] * 3,
                *[(False, 0.25)] * 4,
                (True, 0.25),
                *[(False, 0.25)] * 3,
            ],
        )

    @support.needs_data
    def test_the_weights_are_those_that_the_tuning_side_gives(self):
        written = (support.ROOT / "tool_lab/assembler/confidence_weights.py").read_text("utf-8")
        self.assertEqual(self.succeeds(call(fitting, BFCL / "data")).out, written)

    @support.needs_data
    def test_the_odd_rows_keep_up_with_elm_and_are_as_the_findings_say(self):
        flags = "--rows", "odd", "--threshold", "0", "--out", self.run_at
        self.succeeds(call(assemble, BFCL / "data", *flags))
        scores = self.score(BFCL / "data", self.run_at)["runs"]["run"]["categories"]
        for category, published in ELM.items():
            self.assertGreaterEqual(100 * scores[category]["rate"], published, category)
        findings = (support.ROOT / "docs" / "findings.md").read_text("utf-8")
        shares = [f"{scores[name]['rate']:.1%}" for name in ELM]
        pooled = sum(scores[n]["correct"] for n in ELM) / sum(scores[n]["total"] for n in ELM)
        self.assertIn(f"| Odd rows, threshold 0 | {' | '.join(shares)} | {pooled:.1%} |", findings)
        self.assertGreaterEqual(pooled, 0.6)
