"""What earlier releases really wrote still opens and verifies."""

import os
import shutil

import verify
from tests.lab.servers import ServerCase
from tests.support import ROOT, call, read_json, read_jsonl
from tool_lab import gate, score_episodes

WITH_PICKS = ("e3e4ab3", "568e4dc")


class ReleasedTest(ServerCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests" / "released", self.tmp, dirs_exist_ok=True)
        self.inputs = self.tmp / "inputs"
        self.data = self.inputs / "requests.csv", "--catalog", self.inputs / "catalog.json"
        self.router = "--python", f"{self.inputs / 'router.py'}:route"

    def test_a_run_folder(self):
        self.succeeds(call(verify, self.tmp / "4e581bd/run", "--data", self.inputs / "tasks.jsonl"))

    def test_a_comparison_is_a_baseline(self):
        self.compare(*self.data)
        for release in ("4e581bd", *WITH_PICKS):
            folders = self.tmp / release / "comparison", self.tmp / "out"
            self.succeeds(call(gate, *folders, "--method", "bm25_description", "--strict"))

    def test_sealed_picks(self):
        for release in WITH_PICKS:
            picks = f"mine={self.tmp / release / 'picks.jsonl'}"
            now = self.compare(*self.data, "--predictions", picks)["methods"]["mine"]
            then = read_json(self.tmp / release / "comparison/comparison.json")["methods"]["mine"]
            self.assertEqual((now["sealed"], now["correct"]), (then["sealed"], then["correct"]))

    def test_picks_that_are_made_again_leave_the_sealed_ones(self):
        for release in WITH_PICKS:
            seal = (self.tmp / release / "picks.jsonl.seal.json").read_bytes()
            self.succeeds(self.route(*self.data, *self.router, out=f"{release}/picks.jsonl"))
            self.assertEqual((self.tmp / release / "picks-old1.jsonl.seal.json").read_bytes(), seal)

    def test_a_journal_goes_on_unless_the_code_is_newer(self):
        helper = self.write("inputs/tools.py", "")  # The router's text mentions it.
        for release in WITH_PICKS:
            out = f"{release}/unfinished.jsonl"
            os.utime(self.tmp / f"{out}.partial", (1000, 1000))
            os.utime(helper, (2000, 2000))
            self.refuses(self.route(*self.data, *self.router, out=out), "changed since")
            os.utime(helper, (500, 500))
            self.succeeds(self.route(*self.data, *self.router, out=out))
            self.assertIn("2 of them were there already", self.last.out)
            now, then = (
                [row["prediction"] for row in read_jsonl(self.tmp / name)]
                for name in (out, f"{release}/picks.jsonl")
            )
            self.assertEqual(now, then)

    def test_a_log_of_episodes_and_its_scores(self):
        old, new = self.tmp / "568e4dc/scores", self.tmp / "out"
        self.succeeds(call(score_episodes, self.tmp / "568e4dc/agent.jsonl", "--out", new))
        then, now = (read_json(folder / "episodes.json")["runs"]["agent"] for folder in (old, new))
        for row, old_row in zip(now["rows"], then["rows"]):
            self.assertEqual({key: row[key] for key in old_row}, old_row)
        self.succeeds(call(gate, old, new, "--strict"))
