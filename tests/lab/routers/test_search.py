import os
import random
import unittest

import bm25
from tool_lab.clients.forks import side_by_side
from tool_lab.core.types import Task, described
from tool_lab.routers.controls import CONTROLS, run_all
from tool_lab.routers.search import Search, plain_top

WORDS = [f"w{number}" for number in range(3000)]
WEIGHTS = [1 / rank for rank in range(1, 3001)]


class SearchTest(unittest.TestCase):
    def test_it_equals_the_plain_scores_to_the_last_digit(self):
        rng = random.Random(11)
        for size in (500, 777, 2020):
            documents = [rng.choices(WORDS, WEIGHTS, k=rng.randrange(15)) for _ in range(size - 20)]
            documents += documents[:20]  # The repeats make ties.
            index, search = bm25.build_index(documents), Search(documents)
            leaders_only = Search(documents, gives_score=False)
            for length in [*range(30)] * 10 + [300, 3000]:  # The last ones overflow 16 bits.
                query = dict.fromkeys(rng.choices(WORDS, WEIGHTS, k=length))
                self.assertEqual(search.top(query), plain_top(query, index))
                self.assertEqual(leaders_only.top(query)[0], plain_top(query, index)[0])
                runs = [
                    (*WORDS[4 * n : 4 * n + 5], WORDS[4 * n], WORDS[900 + n // 2])  # They overlap.
                    for n in rng.choices(range(40), k=length % 9)
                ]
                query = dict.fromkeys(term for run in runs for term in run)
                self.assertEqual(search.top(query, runs), plain_top(query, index))

    def test_a_word_in_every_tool_ties_them_all(self):
        leaders, _ = Search([["a"]] * 500).top(["a", "unknown"])
        self.assertEqual(leaders, list(range(500)))

    def test_controls_side_by_side_pick_as_they_do_alone(self):
        rng = random.Random(5)
        texts = [" ".join(rng.choices(WORDS, WEIGHTS, k=8)) for _ in range(2000)]
        catalog = described({f"t{n}": text for n, text in enumerate(texts[:1000])})
        tasks = [Task(str(n), text, catalog) for n, text in enumerate(texts[1000:])]
        routers = {name: control.router for name, control in CONTROLS.items()}
        alone = {name: router(tasks) for name, router in routers.items()}
        self.assertEqual(run_all(routers, tasks), alone)

    def test_a_second_process_starts_no_third(self):
        def pids():
            return set(side_by_side(os.getpid, os.getpid))

        self.assertEqual([len(own) for own in side_by_side(pids, pids)], [1, 1])
        here, _ = side_by_side(pids, os.getpid, ends_soon=True)
        self.assertEqual(len(here), len(pids()))

    def test_a_second_process_that_dies_loses_nothing(self):
        parent = os.getpid()
        self.assertEqual(side_by_side(lambda: 1, lambda: 2), (1, 2))
        self.assertEqual(
            side_by_side(lambda: 1, lambda: 2 if os.getpid() == parent else os._exit(1)), (1, 2)
        )
