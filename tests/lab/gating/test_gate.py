from tests.lab.support import CompareCase
from tests.support import call
from tool_lab import gate

ANSWERS = ["none"] * 25 + ["mail"] * 25


def router(spurious, missed):
    return ["Taxi"] * spurious + ["none"] * (25 - spurious + missed) + ["mail"] * (25 - missed)


class GateTest(CompareCase):
    def folder(self, name, *flags, answers=ANSWERS, **systems):
        self.compare(*self.made_up(answers, **systems), *flags)
        return (self.tmp / "out").rename(self.tmp / name)

    def test_a_rise_in_spurious_picks_fails_at_equal_accuracy(self):
        old, new = self.folder("old", mine=router(5, 10)), self.folder("new", mine=router(15, 0))
        result = call(gate, old, new, "--markdown", self.tmp / "pr.md")
        self.assertEqual(result.code, 1)
        self.assertRegex(result.out, r"spurious +5 +15 +0.0009766 +FAILED")  # 1 / 2^10
        for text in (result.out, (self.tmp / "pr.md").read_text("utf-8")):
            self.assertIn("Broke, 10 rows: Taxi 10.", text)
            self.assertIn("Fixed, 10 rows: mail 10.", text)
            self.assertIn("request 14", text)
        self.succeeds(call(gate, old, new, "--fail-if", "missed,cost"))
        self.succeeds(call(gate, new, old))

    def test_five_rows_are_more_than_chance_and_four_are_not(self):
        old = self.folder("old", mine=router(0, 0))
        for rise, flags, code in [
            (4, [], 0),
            (5, [], 1),
            (1, ["--strict"], 1),
            (0, ["--strict"], 0),
        ]:
            self.assertEqual(
                call(gate, old, self.folder(f"new{rise}", mine=router(rise, 0)), *flags).code, code
            )

    def test_rows_and_prices_that_differ_are_named(self):
        old = self.folder("old", mine=router(5, 0))
        new = self.folder(
            "new", "--cost", "spurious=9", answers=["mail", *ANSWERS[1:-1]], mine=router(5, 0)[:-1]
        )
        out = self.succeeds(call(gate, old, new)).out
        for phrase in ("on 48 rows", "only in OLD: '49'", "another answer: '0'", "spurious 1 to 9"):
            self.assertIn(phrase, out)
        self.assertRegex(out, "cost +36 +36")
        (new / "rows.csv").write_bytes(
            (new / "rows.csv").read_bytes().replace(b"request 7,", b"other,")
        )
        self.assertIn("another request: '7'", call(gate, old, new).out)

    def test_which_method_is_gated(self):
        old, new = self.folder("old"), self.folder("new", mine=router(0, 0))
        self.assertIn(
            "\nOLD recommends always_none.",
            self.succeeds(call(gate, old, old)).out,
        )
        self.refuses(call(gate, old, new), "'mine'", "--method")
        self.succeeds(call(gate, old, new, "--method", "subword"))
        self.refuses(call(gate, old, self.tmp), "no comparison.json")
        self.refuses(call(gate, old, old, "--fail-if", "speed"), "'speed'")

    def test_users_text_stays_text_in_markdown(self):
        requests = 'id,request,answer\n1,"<b>@ann</b> | [x](http://a)\x1b",none\n'
        for name, pick in [("old", "none"), ("new", "mail")]:
            self.compare(*self.small(requests), *self.system(f"id,pick\n1,{pick}\n"))
            (self.tmp / "out").rename(self.tmp / name)
        out = call(gate, self.tmp / "old", self.tmp / "new", "--markdown", self.tmp / "pr.md").out
        self.assertNotIn("\x1b", out)
        self.assertIn(
            "&lt;b&gt;@\u2060ann&lt;/b&gt; \\| \\[x\\](http:\u2060//a)",
            (self.tmp / "pr.md").read_text("utf-8"),
        )

    def test_cost_is_gated_by_default_and_so_is_every_system(self):
        old = self.folder("old", steady=router(0, 0), mine=router(0, 0))
        new = self.folder("new", steady=router(0, 0), mine=router(0, 9))
        result = call(gate, old, new)
        self.assertEqual(result.code, 1)
        self.assertIn("mine's cost rose from 0 to 9", result.out)
        self.succeeds(call(gate, old, new, "--fail-if", "spurious"))

    def test_a_dearer_tool_is_a_rise_in_cost(self):
        prices, cheap = ("--tool-cost", "weather=50"), router(6, 0)
        dear = [pick.replace("Taxi", "weather") for pick in cheap]
        old, new = self.folder("old", *prices, mine=cheap), self.folder("new", *prices, mine=dear)
        self.assertIn("mine's cost rose from 6 to 300", call(gate, old, new).out)
