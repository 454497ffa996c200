from tests import support
from tests.lab.support import REQUESTS, CompareCase, picks
from tests.support import jsonl, row
from tests.test_stages import OTHER_TASKS

PICKS = {"d": "weather", "c": "none", "b": "mail", "a": "mail"}
TABLE = "id,prediction\n" + "".join(f"{key},{pick}\n" for key, pick in PICKS.items())
EXPECTED = ["mail", "mail", "none", "weather"]


class PredictionsTest(CompareCase):
    def test_each_format_is_joined_by_id(self):
        for name, text in {
            "p.csv": TABLE.replace("weather", " Weather "),
            "p.jsonl": jsonl({"id": k, "prediction": p} for k, p in PICKS.items()),
            "q.jsonl": jsonl(
                {"id": k, "probabilities": {"Taxi": 0.25, p: 0.75}} for k, p in PICKS.items()
            ),
        }.items():
            result = self.compare(*self.small(), *self.system(text, name))
            self.assertEqual(picks(result, "mine"), EXPECTED)
            self.assertEqual("mine+threshold" in result["methods"], name == "q.jsonl")

    def test_a_column_of_the_requests_with_its_confidence(self):
        extra = ["tool,tool confidence", *(f'{pick},"0,5"' for pick in EXPECTED)]
        text = "".join(f"{a},{b}\n" for a, b in zip(REQUESTS.splitlines(), extra))
        result = self.compare(*self.small(text), "--predictions", "mine=Tool")
        self.assertEqual(picks(result, "mine"), EXPECTED)
        self.assertEqual(result["rows"][0]["confidence"]["mine"], 0.5)

    def test_a_missing_row_is_unanswered_and_costs_the_most(self):
        system = self.system(TABLE.replace("c,none\n", "").replace("d,weather", "d,fax"))
        self.refuses(self.attempt(*self.small(), *system), "'c'", "--allow-missing")
        result = self.compare(*self.small(), *system, "--allow-missing", "--cost", "missed=7")
        mine = result["methods"]["mine"]
        self.assertEqual(picks(result, "mine"), ["mail", "mail", None, "fax"])
        self.assertEqual(support.four(mine), (1, 0, 0, 2))
        found = [mine[key] for key in ("unanswered", "not_offered", "accuracy", "cost")]
        self.assertEqual(found, [1, 1, 0.25, 9])

    def test_predictions_for_a_files_other_tasks_are_passed_over(self):
        data = self.write("b.jsonl", jsonl([*OTHER_TASKS, row()]))
        lines = jsonl([{"id": "n", "prediction": True}, {"id": "a", "prediction": "mail"}])
        self.assertEqual(
            picks(self.compare(data, *self.system(lines, "p.jsonl")), "mine"), ["mail"]
        )

    def test_refusals(self):
        for text, *phrases in [
            (TABLE + "a,mail\nzz,mail\n", "repeated ids 'a'", "unknown ids 'zz'"),
            (TABLE.replace("c,none", "c,"), "'c'", "--none-label"),
            ("prediction\nmail\n", "'id'"),
            ("id,prediction,confidence\na,mail,high\n", "line 2", "'high'"),
            ('{"id": "a", "probabilities": {"mail": NaN}}', "'mail'", "nan"),
            ('{"id": "a", "probabilities": {"mail": -0.1}}', "'mail'", "negative"),
        ]:
            with self.subTest(text):
                self.refuses(self.attempt(*self.small(), *self.system(text, "p")), *phrases)
        self.refuses(self.attempt(*self.small(), *self.system(TABLE, system="first")), "taken")
        self.refuses(self.attempt(*self.small(), "--predictions", "a=gone.csv"), "not a file")
