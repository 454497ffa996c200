import contextlib
import io
import itertools
import json
import os
import random
import subprocess
import sys
import unicodedata
import unittest
from unittest import mock

import analyze_errors
import analyze_public
import baselines
import cli
import routing_ablation
from tests import support
from tests.support import SHIPPED, TASKS, Case, call, jsonl, read_json, row, snapshot, spawn
from tests.test_bm25 import random_text

OTHER_TASKS = [
    row("n", task="spam", question={"type": "noul", "criteria": None}, answer=True),
    row("s", task="stars", question={"type": "score", "criteria": ["1", "2"]}, answer=1),
    row("c", "yes please", {"no": None, "yes": None}, "yes", task="consent"),
]


def rows_of(run):
    return read_json(run / "routing-ablation.json")["rows"]


class StagesTest(Case):
    @support.needs_data
    def test_the_article_and_the_shipped_bytes(self):
        run = self.stages(support.RUDECIDE)
        result = read_json(run / "error-analysis.json")
        counts = {method: support.four(found) for method, found in result["methods"].items()}
        self.assertEqual(counts, support.TABLE_1)
        self.assertEqual(list(result["paired"].values()), [96, 15, 3, 186])
        self.assertEqual(snapshot(run), snapshot(SHIPPED))

    def test_the_owners_command_without_the_lab(self):
        bundle = self.bundle()
        self.succeeds(spawn("analyze-errors.py", "./2026-11-01", "error-analysis.json", cwd=bundle))
        written = (bundle / "error-analysis.json").read_bytes()
        self.assertEqual(written, (SHIPPED / "error-analysis.json").read_bytes())

    def test_a_worked_example(self):
        options = {"mail": "write letters", "post": "send parcels", "none": "small talk"}
        rows = [
            row("fixed", "mail", options, "mail"),
            row("broken", "nice post", options, "none"),
            row("right", "letters", options, "mail"),
            row("wrong", "parcels", options, "mail"),
            row("repeat", "parcels", options, "mail"),
        ]
        run = self.stages(self.write("data.jsonl", jsonl(rows + OTHER_TASKS)))
        facts = {"rows_in_file": 8, "rows_used": 5, "none_rows": 1, "exact_repeats": 1}
        self.assertEqual(read_json(run / "baselines.json")["data"], facts)
        result = read_json(run / "error-analysis.json")
        self.assertEqual((result["fixed_ids"], result["broken_ids"]), (["fixed"], ["broken"]))
        self.assertEqual(support.four(result["transitions"]["missed"]), (1, 0, 0, 0))
        self.assertEqual(support.four(result["transitions"]["correct"]), (1, 1, 0, 0))
        self.assertEqual(support.four(result["methods"]["bm25_description"]), (2, 0, 1, 2))

    def test_each_output_names_its_inputs_and_holds_no_text(self):
        run = self.stages(TASKS)
        inputs = {"dataset": support.digest(TASKS)}
        for name in support.STAGE_FILES:
            self.assertEqual(read_json(run / name)["inputs"], inputs)
            inputs = {"dataset": inputs["dataset"], name: support.digest(run / name)}
            for line in support.read_jsonl(TASKS):
                for text in [line["state"], *line["question"]["criteria"].values()]:
                    self.assertNotIn(text.encode(), (run / name).read_bytes())

    def test_another_task_with_null_descriptions(self):
        data = self.write("data.jsonl", jsonl([row(), *OTHER_TASKS]))
        [only] = rows_of(self.stages(data, "run", "--task", "consent"))
        self.assertEqual(list(only["predictions"].values()), ["no", "none", "none", "yes"])

    def test_outcomes_sum_to_the_rows_and_answers_never_change_a_pick(self):
        rng = random.Random(2)
        for _ in range(10):
            names = ["a", "b", "да", "none"]
            tasks = [
                (random_text(rng), {name: random_text(rng) for name in rng.sample(names, 3)})
                for _ in range(rng.randint(1, 40))
            ]
            picks = []
            for _ in range(2):
                rows = [row(str(n), q, o, rng.choice(list(o))) for n, (q, o) in enumerate(tasks)]
                result = read_json(
                    self.stages(self.write("data.jsonl", jsonl(rows))) / "routing-ablation.json"
                )
                picks.append([found["predictions"] for found in result["rows"]])
                for counts in result["methods"].values():
                    self.assertEqual(sum(counts.values()), len(tasks))
            self.assertEqual(*picks)

    def test_same_bytes_for_any_hash_seed_locale_and_folder(self):
        expected = snapshot(self.stages(TASKS))
        for seed in ("1", "77"):
            env = {"PYTHONHASHSEED": seed, "LC_ALL": "C", "PYTHONUTF8": "0"}
            spawn(support.ROOT / "reproduce.py", "--data", TASKS, cwd=self.tmp / "run", **env)
            self.assertEqual(snapshot(self.tmp / "run" / "run"), expected)

    def test_untidy_files_read_like_a_clean_one(self):
        text = TASKS.read_text("utf-8") + jsonl([row("й", "мой ёж", {"ёж": "мой"}, "ёж")])
        expected = rows_of(self.stages(self.write("clean.jsonl", text)))
        variants = {
            "bom": "\ufeff" + text,
            "crlf": text.replace("\n", "\r\n"),
            "blank lines": "\n" + text.replace("\n", "\n \n"),
            "no final newline": text.rstrip(),
            "line separator": text.replace("the rye", "the\u2028rye"),
            "decomposed": unicodedata.normalize("NFD", text),
        }
        for name, variant in variants.items():
            with self.subTest(name):
                self.assertEqual(rows_of(self.stages(self.write("v.jsonl", variant))), expected)

    def test_control_characters_reach_no_terminal_and_surrogates_survive(self):
        key = "\x1b[2J\ud800"
        line = json.dumps(row(key, "mail", {"mail": "letters"}, "mail"))
        run = self.stages(self.write("data.jsonl", line))
        self.assertEqual(rows_of(run)[0]["id"], key)
        self.assertIn(r"\x1b[2J", call(analyze_errors, run).out)

    def test_progress_shows_on_a_terminal_alone(self):
        for terminal in (True, False):
            stderr = io.StringIO()
            stderr.isatty = lambda terminal=terminal: terminal
            clock = mock.patch("time.monotonic", side_effect=itertools.count(cli.STARTED))
            with clock, contextlib.redirect_stderr(stderr):
                self.assertEqual(list(cli.progress("abc", "rows")), ["a", "b", "c"])
            self.assertEqual("rows: 2\r" in stderr.getvalue(), terminal)


class BadInputTest(Case):
    def test_bad_data_leaves_the_earlier_run_whole(self):
        run = self.stages(TASKS)
        before, good = snapshot(run), jsonl([row()])
        cases = [
            (good + '{"id": "b", ', "line 2", "not valid JSON"),
            (good + "[1]", "line 2", "not a JSON object"),
            ("[\n" + good + "]", "line 1", "one on each line"),
            ((good + good).replace("\n", "\r"), "line 1", "ending in LF"),
            (good + good, "line 2", "'a' repeats line 1"),
            (good.replace('"none":', '"mail":'), "line 1", "'mail' is repeated"),
            (jsonl([row(criteria={"й": "", "и\u0306": ""})]), "line 1", "repeated"),
            (jsonl([row(answer="fax")]), "line 1", "'fax' is not among the options"),
            (jsonl([row(state=None)]), "line 1", "'state'"),
            (jsonl([row(criteria={"mail": 1})]), "line 1", "'criteria'"),
            ("\n", "no usable rows"),
            (jsonl(OTHER_TASKS), "no usable rows", "--task", "consent"),
            (good + "x" * (16 * 2**20 + 1), "line 2", "16 MiB"),
            ("[" * 101 + "]" * 101, "line 1", "100 levels"),
            ("[" * 500_000, "line 1", "100 levels"),
            (good.encode("utf-16"), "line 1", "UTF-8"),
        ]
        for content, *phrases in cases:
            with self.subTest(phrases):
                data = self.write("bad.jsonl", content)
                self.refuses(call(baselines, data, run), "bad.jsonl", *phrases)
                self.assertEqual(snapshot(run), before)

    def test_missing_file_and_stages_out_of_order(self):
        self.refuses(call(baselines, self.tmp / "gone.jsonl", self.tmp), "gone.jsonl")
        self.refuses(call(analyze_public, self.tmp), "baselines.py")
        self.refuses(call(routing_ablation, TASKS, self.tmp), "analyze_public.py")
        self.refuses(call(analyze_errors, self.tmp), "routing_ablation.py")
        self.assertEqual(snapshot(self.tmp), {})

    def test_stage_3_wants_the_file_that_stage_1_read(self):
        other = self.write("other.jsonl", TASKS.read_bytes() + b"\n")
        self.refuses(call(routing_ablation, other, self.stages(TASKS)), "stage 1 read")

    def test_a_damaged_earlier_stage(self):
        path = self.stages(TASKS) / "baselines.json"
        good = read_json(path)
        for change, phrase in [
            ({"format": 2}, "unknown format 2"),
            ({"stage": "x"}, "'stage'"),
            ({"inputs": []}, "'inputs'"),
            ({"parameters": None}, "parameters.task"),
            ({"rows": [{"id": "a"}]}, "row 1"),
            ({"rows": good["rows"][:1] * 2}, "repeated"),
        ]:
            path.write_text(json.dumps({**good, **change}))
            self.refuses(call(analyze_public, path.parent), phrase)

    def test_stage_4_judges_every_row_again(self):
        path = self.stages(TASKS) / "routing-ablation.json"
        content = read_json(path)
        content["rows"][2]["answer"] = "none"
        path.write_text(json.dumps(content))
        result = call(analyze_errors, path.parent)
        self.assertEqual(result.code, 1)
        self.assertIn("example-03", result.err)

    def test_stage_4_does_not_write_over_its_input(self):
        run = self.stages(TASKS)
        self.refuses(call(analyze_errors, run, run / "routing-ablation.json"), "another output")

    def test_the_shipped_run_changes_only_when_told_to(self):
        bundle = self.bundle()
        self.succeeds(spawn("analyze_public.py", "2026-11-01", cwd=bundle))
        self.refuses(spawn("baselines.py", TASKS, "2026-11-01", cwd=bundle), "--force")
        self.refuses(
            spawn("reproduce.py", "--data", TASKS, "--out", "2026-11-01", cwd=bundle), "--force"
        )
        self.assertEqual(snapshot(bundle / "2026-11-01"), snapshot(SHIPPED))
        self.succeeds(spawn("baselines.py", TASKS, "2026-11-01", "--force", cwd=bundle))
        self.assertNotEqual(snapshot(bundle / "2026-11-01"), snapshot(SHIPPED))

    def test_a_write_cut_short_leaves_nothing_behind(self):
        run = self.stages(TASKS)
        before = snapshot(run)
        for error, code in [(OSError(28, "No space left on device"), 2), (KeyboardInterrupt, 130)]:

            def half(content, error=error):
                yield b"{"
                raise error

            with mock.patch("runfiles.json_bytes", half):
                self.assertEqual(call(analyze_public, run).code, code)
            self.assertEqual(snapshot(run), before)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_closed_pipe_or_a_full_disk_gives_no_traceback(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as closed, open("/dev/full", "wb") as full:
            for stdout, code, lines in [(closed, 141, 0), (full, 2, 1)]:
                command = [sys.executable, support.ROOT / "reproduce.py"]
                done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE)
                self.assertEqual((done.returncode, len(done.stderr.splitlines())), (code, lines))
