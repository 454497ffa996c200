import random
import unittest

import bm25
from tool_lab.routers.search import Search, plain_top

WORDS = [f"w{number}" for number in range(3000)]
WEIGHTS = [1 / rank for rank in range(1, 3001)]


class SearchTest(unittest.TestCase):
    def test_it_equals_the_plain_scores_to_the_last_digit(self):
        rng = random.Random(11)
        for size in (500, 777, 2000):
            documents = [rng.choices(WORDS, WEIGHTS, k=rng.randrange(15)) for _ in range(size - 20)]
            index = bm25.build_index(documents + documents[:20])  # The repeats make ties.
            search = Search(index)
            for length in [*range(30)] * 10 + [300, 3000]:  # The last ones overflow 16 bits.
                query = dict.fromkeys(rng.choices(WORDS, WEIGHTS, k=length))
                self.assertEqual(search.top(query), plain_top(query, index))

    def test_a_word_in_every_tool_ties_them_all(self):
        leaders, _ = Search(bm25.build_index([["a"]] * 500)).top(["a", "unknown"])
        self.assertEqual(leaders, list(range(500)))
