import doctest
import math
import random
import unittest

import bm25
import study


def naive_scores(query, texts):
    """The formula as a textbook gives it, with no index."""
    documents = [text.split() for text in texts]
    average = sum(map(len, documents)) / len(documents)
    totals = []
    for document in documents:
        total = 0.0
        for word in sorted(set(query.split()) & set(document)):
            n = sum(word in other for other in documents)
            f = document.count(word)
            idf = math.log(1 + (len(documents) - n + 0.5) / (n + 0.5))
            total += idf * f * 2.2 / (f + 1.2 * (0.25 + 0.75 * len(document) / average))
        totals.append(total)
    return totals


def random_text(rng):
    return " ".join(rng.choices(["a", "b", "c", "d", "да", "ёж", "x_y"], k=rng.randrange(7)))


class Bm25Test(unittest.TestCase):
    def test_docstring_examples(self):
        failed, attempted = doctest.testmod(bm25)
        self.assertEqual((failed, attempted > 0), (0, True))

    def test_a_word_in_one_of_two_equal_documents_scores_ln_2(self):
        index = bm25.build_index([bm25.document("red fox"), bm25.document("red hen")])
        self.assertAlmostEqual(bm25.scores(["fox"], index)[0], math.log(2))

    def test_index_and_pick_agree_with_the_naive_formula(self):
        rng = random.Random(1)
        for _ in range(1000):
            query, *texts = (random_text(rng) for _ in range(rng.randint(2, 9)))
            expected = naive_scores(query, texts)
            for only in (None, bm25.terms(query)):
                index = bm25.build_index([bm25.document(text) for text in texts], only)
                for found, wanted in zip(bm25.scores(bm25.terms(query), index), expected):
                    self.assertAlmostEqual(found, wanted, places=11)
            rounded = [round(score, 9) for score in expected]
            pick = f"t{rounded.index(max(rounded))}" if max(rounded) else "none"
            options = {f"t{number}": text for number, text in enumerate(texts)}
            self.assertEqual(study.bm25_pick(query, options, with_names=False), pick)

    def test_a_last_digit_does_not_break_a_tie(self):
        self.assertEqual(bm25.leaders([0.1, 0.3, 0.1 + 0.2]), [1, 2])
        self.assertEqual(bm25.leaders([0.3, 0.300000002]), [1])

    def test_decomposed_letters_stay_inside_their_word(self):
        self.assertEqual(bm25.words("МОИ\u0306 е\u0308ж"), ["мой", "ёж"])

    def test_nothing_to_match_picks_none(self):
        self.assertEqual(study.bm25_pick("", {"mail": "send mail"}, True), "none")
        self.assertEqual(study.bm25_pick("send it", {"a": "", "b": ""}, False), "none")
        self.assertEqual(study.bm25_pick("send it", {}, False), "none")
