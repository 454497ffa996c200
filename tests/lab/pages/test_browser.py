"""The reports of compare.py, check.py and score_bfcl.py in Chromium, at the width of a phone."""

from tests.lab.bfcl.test_scoring import BfclCase
from tests.lab.comparison.test_policy import ASKING, three_bands
from tests.lab.pages.browser import BrowserCase
from tests.lab.pages.test_pages import HOSTILE
from tests.lab.support import EXAMPLE, ROUTER
from tests.support import EXAMPLES, call, jsonl, read_json
from tool_lab import check


class ErrorListTest(BrowserCase, BfclCase):
    def test_filters_search_and_back_at_phone_width(self):
        rows = [
            ("ёлка и Café", "none", "mail"),
            ("it’s snow", "none", "mail"),
            (HOSTILE, "mail", HOSTILE),
            ("x", HOSTILE, "mail"),
        ]
        requests = jsonl(
            {"id": f"row-{n}", "request": r, "answer": a, "mine": p}
            for n, (r, a, p) in enumerate(rows)
        )
        arguments = self.small(requests, "r.jsonl", {HOSTILE: "", "mail": ""})
        self.compare(*arguments, "--methods", "always_none", "--predictions", "mine=mine")
        seen = self.drive("""
          found.all = state();
          found.method = set("method", "mine");
          found.picked = set("picked", "mail");
          found.back = await after(() => history.back());
          found.menu = page.getElementById("picked").value;
          found.words = set("text", "CAFE елка");
          found.part_of_an_id = set("text", "row");
          found.phrase = set("text", "“ёлка и”");
          found.other_order = set("text", '"и ёлка"');
          found.apostrophe = set("text", "'it's'");
          found.id = set("text", "row-1");
          found.pair = await after(() => page.querySelector(".pairs a").click());
          found.text = page.querySelector("#list > li").children[1].textContent;
          page.getElementById("clear").click();
          found.cleared = state();
        """)
        self.assertEqual([seen.pop(key) for key in ("menu", "text")], ["", HOSTILE])
        expected = {
            "all": 6,
            "method": 4,
            "picked": 3,
            "back": 4,
            "words": 1,
            "part_of_an_id": 4,
            "phrase": 1,
            "other_order": 0,
            "apostrophe": 1,
            "cleared": 6,
            "id": 1,
            "pair": 2,
        }
        self.assertEqual({step: shown for step, (shown, _) in seen.items()}, expected)
        self.assertEqual(
            seen["picked"][1], "3 of 6 errors match (method mine, picked mail); 3 shown."
        )

    def test_the_totals_are_true_where_the_list_is_a_sample(self):
        requests = "request,answer\n" + "hello,none\n" * 20_500 + "rain,weather\n" * 3
        self.compare(*self.small(requests), "--methods", "first")
        seen = self.drive("""
          found.rare = set("outcome", "wrong");
          found.common = set("outcome", "spurious");
          found.words = set("text", "hello");
        """)
        self.assertEqual(seen["rare"], [3, "3 of 20,503 errors match (outcome wrong); 3 shown."])
        self.assertRegex(seen["common"][1], "^20,500 of 20,503 .* 50 shown, of the 19,997")
        self.assertRegex(seen["words"][1], "^At least 19,997 .* 503 more")

    def test_the_first_screen_decides_and_links_move_focus_and_history(self):
        self.compare(*EXAMPLE, *ROUTER)
        seen = self.drive("""
          found.first_screen = top("nav") < view.innerHeight;
          found.key = page.querySelectorAll("main > .terms li").length;
          found.marked = page.querySelector(".marked td").textContent;
          found.filtered = set("method", "router")[0];
          found.confidence = /confidence \\d/.test(page.querySelector("#list > li").textContent);
          const link = page.querySelector("nav a[href='#details']");
          found.kept = (await after(() => link.click()))[0];
          found.jump = [page.activeElement.textContent, top("#details h2") < 40];
          found.address = view.location.hash;
          view.scrollTo(0, 0);
          link.click();
          found.again = top("#details h2") < 40;
          await after(() => history.back());
          found.back = view.location.hash;
          set("text", "zz");
          set("text", "zzz");
          await after(() => history.back());
          found.back_from_typing = view.location.hash;
        """)
        errors = (
            80 - read_json(self.tmp / "out" / "comparison.json")["methods"]["router"]["correct"]
        )
        expected = {
            "first_screen": True,
            "key": 4,
            "marked": "router * recommended",
            "filtered": errors,
            "confidence": True,
            "kept": errors,
            "jump": ["Details", True],
            "address": "#details&method=router",
            "again": True,
            "back": "#method=router",
            "back_from_typing": "#method=router",
        }
        self.assertEqual(seen, expected)

    def test_a_shared_link_opens_at_its_rows_and_a_print_has_them_all(self):
        errors = 80 - self.compare(*EXAMPLE)["methods"]["first"]["correct"]
        steps = """
          found.opened = [top("#the-errors h2") < 40, state()[0]];
          found.filtered = printed();
          page.getElementById("clear").click();
          found.unfiltered = printed()[1];
          view.dispatchEvent(new Event("afterprint"));
          found.afterwards = state()[0];
        """
        expected = {
            "opened": [True, 50],
            "filtered": [["the-methods", "the-errors"], errors],
            "unfiltered": 0,
            "afterwards": 50,
        }
        self.assertEqual(self.drive(steps, "#method=first"), expected)

    def test_bfcls_categories_and_arguments(self):
        self.score(self.data, self.run_folder(), self.run_folder("other", irrelevance=["No."]))
        seen = self.drive("""
          set("method", "run");
          found.category = set("category", "irrelevance")[0];
          set("category", "");
          found.searched = set("text", "multiple")[0];
          set("text", "multiple_3");
          const parts = [...page.querySelector("#list > li").children];
          found.row = parts.slice(2).map((part) => part.textContent);
        """)
        row = ["geo.area(x=1)", "[geo.area(x=2)]", "x is 2; allowed: 1."]
        self.assertEqual(seen, {"category": 3, "searched": 6, "row": row})
        steps = (
            "found.opened = state()[0]; found.back = await after(() => all('nav a')[0].click());"
        )
        seen = self.drive(steps, "#method=other&category=multiple")
        self.assertEqual([seen["opened"], seen["back"][0]], [6, 6])

    def test_a_search_reaches_the_end_of_a_long_text_or_says_that_it_did_not(self):
        requests = [("a", "x " * 2000 + "needle"), ("b", "y " * 30_000 + "pin"), ("c", "a")]
        rows = jsonl({"id": key, "request": text, "answer": "none"} for key, text in requests)
        self.compare(*self.small(rows, "r.jsonl"), "--methods", "first")
        seen = self.drive("""
          found.before = /needle/.test(texts("#list")[0]);
          page.querySelector("#list button").click();
          found.opened = /needle/.test(page.activeElement.textContent);
          found.needle = [set("text", "needle")[0], /needle/.test(texts("#list")[0])];
          found.pin = set("text", "pin")[1];
          found.ids = [set("text", "a")[0], set("text", '"a"')[0]];
        """)
        self.assertRegex(seen.pop("pin"), "^At least 0 of 3 .* In 1 more, a text is cut")
        self.assertEqual(
            seen, {"before": False, "opened": True, "needle": [1, True], "ids": [1, 3]}
        )

    def test_the_asked_rows_are_a_list_of_their_own_and_show_more_keeps_the_focus(self):
        requests = self.small(jsonl(three_bands()), "r.jsonl")
        self.compare(
            *requests,
            "--predictions",
            "mine=mine",
            "--confidence-column",
            "mine_score",
            "--methods",
            "always_none",
            *ASKING,
        )
        seen = self.drive("""
          found.errors = set("method", "mine+ask");
          found.asked = await after(() => page.querySelector("td[data-name=asked] a").click());
          found.why = texts("#list .why")[0];
          page.getElementById("more").focus();
          page.getElementById("more").click();
          found.more = [state()[0], all("#list > li").indexOf(page.activeElement)];
        """)
        self.assertEqual([seen["errors"][0], seen["more"]], [0, [60, 50]])
        self.assertRegex(seen["asked"][1], "^60 of 60 questions match")
        self.assertRegex(seen["why"], r"^Its pick, \w+, is below the threshold")

    def test_the_cards_of_a_check_lead_to_the_rest_of_their_errors(self):
        requests = "request,answer\n" + "".join(f"zz {n},order_taxi\n" for n in range(12))
        tools = "--catalog", EXAMPLES / "catalog.json", "--python", f"{EXAMPLES}/router.py:route"
        self.succeeds(call(check, self.write("r.csv", requests), *tools, "--out", self.tmp / "out"))
        seen = self.drive("""
          found.card = [texts(".card h3")[0], all(".card li").length];
          found.rest = (await after(() => page.querySelector(".card a").click()))[0];
          found.address = view.location.hash;
        """)
        address = "#method=model&expected=order_taxi"
        self.assertEqual(seen, {"card": ["order_taxi", 10], "rest": 12, "address": address})
