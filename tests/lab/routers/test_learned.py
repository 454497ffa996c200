"""`learned`, and the exported routers."""

import importlib.util
import math
import random

from tests import support
from tests.lab.servers import ServerCase
from tests.lab.support import CATALOG, EXAMPLE, METATOOL, picks, row_of
from tests.support import DATA, TASKS, digest, jsonl, spawn
from tool_lab.comparison.methods import learned_by_folds
from tool_lab.comparison.prices import prices_of
from tool_lab.comparison.thresholds import folds_of, in_its_folds, with_threshold
from tool_lab.core.types import Decision, Task, calls_to, described
from tool_lab.routers.learned import learned_router, train
from tool_lab.routers.linear import ZERO, model_of, raw_scores
from tool_lab.stats.intervals import numbered

EXAMPLES = (
    "query,tool\nis it cold outside,weather\nhow cold will it get,weather\n"
    "I like sunshine,none\nI like snow,none\nIs it COLD?,weather\n"
)


class LearnedTest(ServerCase):
    def test_examples_teach_and_descriptions_still_count(self):
        flags = "--examples", self.write("e.csv", EXAMPLES), "--threshold", "learned=0.15"
        result = self.compare(*self.small(), *flags)
        self.assertEqual(picks(result, "learned"), ["mail", "Taxi", "none", "weather"])
        self.assertEqual(
            (len(result["methods"]), result["inputs"]["examples"]), (6, digest(self.tmp / "e.csv"))
        )
        self.assertIn("Left out 1 example equal to a request", self.last.out)
        self.refuses(
            self.attempt(*self.small(), "--examples", self.small()[0]), "--methods learned"
        )

    def test_only_a_rows_own_tools_are_picked(self):
        rows = jsonl(
            {"request": "cold rain", "answer": None, "tools": own}
            for own in (["weather"], ["mail"], [])
        )
        flags = "--examples", self.write("e.csv", EXAMPLES), "--threshold", "learned=0"
        self.assertEqual(
            picks(self.compare(*self.small(rows, "r.jsonl"), *flags), "learned"),
            ["weather", "none", "none"],
        )

    def test_a_system_may_still_be_called_learned(self):
        result = self.compare(*self.made_up(["mail"], learned=["mail"]))
        self.assertEqual(result["methods"]["learned"]["kind"], "user")

    def test_a_folds_own_answers_move_neither_its_model_nor_its_threshold(self):
        rng, catalog, words = (
            random.Random(3),
            described(CATALOG),
            "send rain cold post hello letters".split(),
        )
        rows = [
            row_of(" ".join(rng.choices(words, k=3)), rng.choice([*CATALOG, "none"]), catalog)
            for n in range(60)
        ]
        rows += [row_of(row.task.request.upper() + "!", row.label, catalog) for row in rows[:20]]
        inside = [fold == 0 for fold in learned_by_folds(rows, prices_of({}, {})).fold_of]
        self.assertEqual(inside[:20], inside[60:])
        found = []
        for answer in ("mail", "none"):
            edited = [
                row._replace(answer=(answer,)) if own else row for row, own in zip(rows, inside)
            ]
            prices = prices_of({}, {})
            guesses, record, *_ = with_threshold(
                edited, learned_by_folds(edited, prices), prices, None
            )
            found.append(
                ([pick for pick, own in zip(guesses, inside) if own], record["by_fold"][0])
            )
        self.assertEqual(*found)

    def test_a_threshold_never_saw_an_equal_request_in_another_group(self):
        rows = [row_of("same", "none")] * 5
        guesses, prices = [Decision(calls_to("a"), 0.5)] * 5, prices_of({}, {})
        folded = in_its_folds(rows, guesses, folds_of(rows, numbered("column", range(5))), prices)
        found, *_ = with_threshold(rows, folded, prices, None)
        self.assertEqual({decision.pick for decision in found}, {"a"})

    def test_packed_scores_are_the_plain_sums(self):
        rng = random.Random(4)
        weights = {
            str(n): {label: rng.randint(-9000, 9000) for label in rng.sample(range(40), n + 1)}
            for n in range(12)
        }
        vector = [(name, rng.randint(1, 500)) for name in weights]
        expected = [
            ZERO + sum(x * weights[name].get(label, 0) for name, x in vector) for label in range(40)
        ]
        model = model_of([""] * 40, {}, 0, weights)
        self.assertTrue(model.packed and model.sparse)
        self.assertEqual(raw_scores(vector, model), expected)

    @support.needs_data
    def test_metatool(self):
        result = self.compare(
            *METATOOL,
            "--examples",
            DATA / "metatool" / "all_clean_data.csv",
            "--methods",
            "learned",
        )
        self.assertGreaterEqual(result["methods"]["learned"]["correct"], 900)
        self.assertIn("Left out 523 examples", self.last.out)

    def test_a_score_is_a_cosine(self):
        # Two tools share no feature, and each has its own text as its one example. So that text
        # scores 1. Both texts have as many features, so the two joined score 1 / sqrt(2) at most,
        # and a little less for the one pair of words that is new.
        catalog = described({"bark": "dune gulf", "mist": "plod vjem"})
        router = learned_router(train([], [catalog]))
        own, both = router(
            [
                Task("", text, catalog)
                for text in ("mist plod vjem", "bark dune gulf mist plod vjem")
            ]
        )
        self.assertEqual(own.pick, "mist")
        self.assertAlmostEqual(own.confidence, 1, delta=0.01)
        self.assertTrue(0.6 < both.confidence < math.sqrt(0.5), both.confidence)


class ExportTest(ServerCase):
    def load(self, path):
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def test_its_picks_are_those_of_the_comparison(self):
        examples = (
            "--examples",
            self.write("e.jsonl", TASKS.read_bytes().replace(b'"state": "', b'"state": "so ')),
        )
        for data in (EXAMPLE, [TASKS]):
            for method in ("subword", "learned"):
                path = self.tmp / f"{method}.py"
                fitted = self.compare(*data, *examples, "--export", f"{method}={path}")[
                    "thresholds"
                ][method]["fitted_on_all_rows"]
                self.assertEqual(self.load(path).THRESHOLD, fitted)
                result = self.compare(
                    *data, *examples, "--threshold", f"{method}=0.1", "--export", f"{method}={path}"
                )
                self.assertEqual(
                    self.routed(*data, "--python", f"{path}:route", "--restart"),
                    picks(result, method),
                )
                self.assertGreater(len(set(picks(result, method))), 3)

    def test_it_stands_alone_and_users_text_is_data(self):
        hostile = "\"\"\"'''\\\n\nraise SystemExit(7) # \u2028 {x}"
        catalog = {**CATALOG, hostile: hostile}
        for method in ("subword", "learned"):
            path = self.tmp / "away" / "router.py"
            result = self.compare(
                *self.small(catalog=catalog),
                "--methods",
                method,
                "--export",
                f"{method}={path}",
                "--threshold",
                f"{method}=0.05",
            )
            self.assertEqual(
                self.succeeds(
                    spawn(
                        "-I",
                        "-c",
                        (
                            "import runpy; "
                            f"print(runpy.run_path({str(path)!r})['route']('send letters'))"
                        ),
                        cwd=self.tmp,
                    )
                ).out,
                "mail\n",
            )
            router = self.load(path)
            self.assertEqual((router.route(""), router.TOOLS), (None, catalog))
            self.assertEqual(
                [name for name, _ in router.best("rain forecast letters", 2)], ["weather", "mail"]
            )
            self.assertEqual(router.MEASURED["cost"], result["methods"][method]["cost"])
            listed = [
                {"function": {"name": name, "description": text}} for name, text in catalog.items()
            ]
            self.assertEqual(
                (router.catalog_changed(listed), router.catalog_changed(CATALOG)), (False, True)
            )
        self.refuses(self.attempt(*self.small(), "--export", f"first={path}"), "subword=FILE.py")

    def test_the_hash_seed_does_not_change_the_model(self):
        """.ci/run holds different Pythons to the same file."""
        for seed in "12":
            flags = "--methods", "learned", "--export", f"learned={seed}.py", "--out", seed
            script = support.ROOT / "tool_lab" / "compare.py"
            self.succeeds(spawn(script, *EXAMPLE, *flags, cwd=self.tmp, PYTHONHASHSEED=seed))
        self.assertEqual(digest(self.tmp / "1.py"), digest(self.tmp / "2.py"))

    def test_it_acts_at_the_threshold_and_among_the_tools_that_it_is_given(self):
        for method in ("subword", "learned"):
            path = self.tmp / f"{method}.py"
            self.compare(*self.small(), "--methods", method, "--export", f"{method}={path}")
            router, request = self.load(path), "rain forecast letters"
            [(_, score)] = router.best(request, 1)
            router.THRESHOLD = score
            self.assertEqual(router.route(request), "weather")
            router.THRESHOLD = math.nextafter(score, 9)
            self.assertIsNone(router.route(request))
            router.THRESHOLD = 0
            self.assertEqual(router.route(request, {"mail": CATALOG["mail"]}), "mail")
            self.assertIsNone(router.route(request, []))
