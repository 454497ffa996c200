"""route.py --embeddings --examples."""

import math
import random

from tests.lab.servers import ServerCase
from tests.support import digest, read_json
from tool_lab.routers.embeddings import COSINE_OF_ONE, cosines, packed

# No two of these texts share a feature, so `learned` adds nothing unless a test makes it.
TOOLS = {"mm": "aaaa", "tt": "bbbb"}
ANGLES = {"mm: aaaa": 0, "tt: bbbb": 90, "cccc": 60, "dddd": 120, "ffff": 50, "gggg": 200}


def cos(degrees):
    return math.cos(math.radians(degrees))


class EmbeddedExamplesTest(ServerCase):
    def setUp(self):
        super().setUp()
        self.turn, self.failing = 0, {}
        self.url = self.serve(self.vectors)

    def vectors(self, body):
        for text in self.failing.keys() & body["input"]:
            return self.failing[text], {"error": {"message": "the input is too long"}}
        angles = [ANGLES.get(t.lower().strip("!"), 270) + self.turn for t in body["input"]]
        return {"data": [{"embedding": [3 * cos(a), 3 * cos(a - 90)]} for a in angles]}

    def flags(self, examples, *requests):
        file = self.write("examples.csv", "request,answer\n" + examples.replace(" ", "\n"))
        model = "--embeddings", self.url, "--model", "m", "--retries", "0"
        return (*self.requests(*requests, catalog=TOOLS), *model, "--examples", file)

    def best(self, examples, request):
        [pick] = self.routed(*self.flags(examples, request), "--restart")
        return pick, round(self.records[0]["confidence"], 3)

    def sent(self):
        texts = {text for body, _ in self.seen for text in body["input"]}
        self.seen.clear()
        return texts & ANGLES.keys()

    def test_the_mean_of_the_centroid_and_the_nearest_example(self):
        # By descriptions alone 50° is nearer to tt. But mm's texts at 0° and 60° centre on 30°.
        expected = round((cos(20) + cos(10)) / 2, 3)
        self.assertEqual(self.best("cccc,mm dddd,tt", "ffff"), ("mm", expected))
        settings = read_json(self.tmp / "picks.jsonl.seal.json")["settings"]
        self.assertEqual(settings["examples"], digest(self.tmp / "examples.csv"))

    def test_the_words_count_too(self):
        # Unknown texts all lie at 270°, so only `learned` can tell these two tools apart.
        examples = "zebra-crossing,mm violin-lesson,tt"
        found = self.routed(*self.flags(examples, "violin", "zebra"))
        self.assertEqual(found, ["tt", "mm"])

    def test_an_example_that_is_the_request_is_left_out(self):
        expected = "mm", round((cos(20) + cos(10)) / 2, 3)
        self.assertEqual(self.best("cccc,mm dddd,tt FFFF!,tt ffff,tt", "ffff"), expected)
        self.assertIn("For 1 request, an example that is the request itself", self.last.out)

    def test_examples_of_none(self):
        self.assertEqual(self.best("cccc,none", "ffff"), ("none", round(cos(10), 3)))
        self.assertEqual(self.best("ffff,none", "ffff"), ("tt", round(cos(40), 3)))

    def test_a_shortlist_limits_the_pick(self):
        flags = self.flags("taxi-ride,mm", "taxi-ride-home")
        self.small("request\ntaxi-ride-home\n", catalog={"mm": "mail", "tt": "taxi"})
        self.assertEqual(self.routed(*flags, "--shortlist", "2"), ["mm"])
        self.assertEqual(self.routed(*flags, "--shortlist", "1", "--restart"), ["tt"])

    def test_vectors_are_kept_until_the_model_changes(self):
        first = self.best("cccc,mm", "ffff")
        self.assertEqual(self.sent(), {"mm: aaaa", "tt: bbbb", "cccc", "ffff"})
        self.assertEqual((self.best("cccc,mm", "ffff"), self.sent()), (first, set()))
        self.route(*self.flags("cccc,mm dddd,tt", "ffff", "gggg"), out="other.jsonl")
        self.assertEqual(self.sent(), {"dddd", "gggg"})
        self.assertNotIn(b"cccc", (self.tmp / "route-vectors.sqlite").read_bytes())
        self.turn = 45
        self.assertEqual((self.best("cccc,mm", "ffff"), len(self.sent())), (first, 4))
        self.assertIn("other vectors", self.last.err)
        self.assertEqual((self.best("cccc,mm", "ffff"), self.sent()), (first, set()))
        self.write("route-vectors.sqlite", "not a database " * 20)
        self.refuses(self.route(*self.flags("cccc,mm", "ffff"), "--restart"), "if you delete it")

    def test_an_example_that_gets_no_vector(self):
        self.failing = {"dddd": 503}
        self.refuses(self.route(*self.flags("cccc,mm dddd,tt", "ffff")), "got no vector", "503")
        self.failing = {"dddd": 400, "gggg": 400}
        found = self.routed(*self.flags("cccc,mm dddd,tt", "ffff", "gggg"))
        self.assertEqual([found[0], found[1][:8]], ["mm", "HTTP 400"])
        self.assertIn("no vector for 1 example, such as 'dddd'", self.last.err)

    def test_runs_with_other_examples_are_not_mixed(self):
        self.routed(*self.flags("cccc,mm kkkkkkkkkkkk,tt", "ffff"))
        self.routed(*self.flags("cccc,mm kkkkkkkkkkkk,tt", "ffff"), "--max-chars", "10")
        self.assertIn("asked in another way", self.last.err)
        self.refuses(self.route(*self.flags("cccc,tt", "ffff")), "other settings (examples changed")

    def test_bad_flags(self):
        flags = self.flags("cccc,mm", "ffff")
        self.refuses(self.route(*flags, out="examples.csv"), "would replace this input")
        self.refuses(
            self.route(*flags[:3], *flags[-2:], "--command", "x"), "goes with --embeddings"
        )

    def test_packed_cosines_are_the_plain_ones(self):
        rng = random.Random(1)
        raw = [[rng.gauss(0, 1) for _ in range(96)] for _ in range(40)]
        vectors = [[x / math.hypot(*vector) for x in vector] for vector in raw]
        vectors.append([-x for x in vectors[0]])
        for vector, found in zip(vectors, cosines(vectors[0], packed(vectors))):
            expected = sum(x * y for x, y in zip(vector, vectors[0]))
            self.assertAlmostEqual(found / COSINE_OF_ONE, expected, delta=1e-4)
