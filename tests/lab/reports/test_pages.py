import html
import json
import os
import re
import shutil
import subprocess
import unittest
from html.parser import HTMLParser

from tests.lab.bfcl.test_scoring import BfclCase
from tests.lab.support import EXAMPLE
from tests.support import jsonl
from tool_lab.reports.error_list import fair_sample

HOSTILE = '</script><img src=x onerror="document.title=1">&amp;'
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
# The report's own policy bars other scripts, so this page drives it from outside, in a frame.
DRIVER = """<!doctype html><meta charset="utf-8"><pre id="seen"></pre>
<iframe src="out/report.html" width="360" height="700"></iframe>
<script>onload = async () => {
  const view = frames[0], page = view.document, found = {};
  const state = () => [page.querySelectorAll("#errors li").length,
    page.getElementById("count").textContent];
  const set = (id, value) => {
    page.getElementById(id).value = value;
    page.getElementById(id).dispatchEvent(new Event("input"));
    return state();
  };
  const after = (action) => new Promise((done) => {
    view.addEventListener("hashchange", () => setTimeout(() => done(state())), { once: true });
    action();
  });
  STEPS
  const { scrollWidth, clientWidth } = page.documentElement;
  found.images = page.images.length;
  found.overflow = scrollWidth - clientWidth;
  seen.textContent = JSON.stringify(found);
};</script>"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href", "onerror")]

    def handle_data(self, data):
        self.text += data


class ReportsTest(BfclCase):
    def page(self):
        page = Page(self.report())
        self.assertEqual(page.tags.count("script"), 2)  # the errors as data, and the code
        outside = {link for link in page.links if not link.startswith("#")}
        self.assertLessEqual(outside, {"data:,", "rows.csv", "bfcl-scores.json"})
        return page

    def test_the_comparison_opens_with_the_answer_and_ends_with_its_inputs(self):
        # BM25 makes one spurious pick and one miss here, and doing nothing three misses.
        result = self.compare(
            *self.small(), "--methods", "always_none,bm25_description", "--cost", "spurious=1.5"
        )
        page = self.page()
        self.assertIn(
            'class="answer">Ship bm25_description. It costs 2.5 on 4 requests.', self.report()
        )
        for expected in (result["signature"], *result["inputs"].values()):
            self.assertIn(expected, page.text)
        self.assertLessEqual({"rows.csv", "#the-errors"}, set(page.links))
        winners = [tuple(found.values()) for found in result["cheapest_by_spurious_price"]]
        self.assertEqual(winners, [(0, "bm25_description"), (2, "always_none")])
        self.assertIn("until a spurious pick costs 2; then always_none", page.text)

    def test_a_chart_is_drawn_only_if_it_says_something(self):
        for flags, charts in [
            (["--methods", "first"], 0),
            (["--cost", "spurious=0,missed=0,wrong=0"], 1),
            (["--methods", "subword"], 1),
            (["--cost", "spurious=1e12,missed=1e-300,wrong=0.3333333"], 1),
            (["--cost", "spurious=1e12,wrong=0.3333333"], 2),
        ]:
            self.compare(*EXAMPLE, *flags)
            self.assertEqual(self.page().tags.count("figure"), charts, flags)

    def test_users_text_stays_text(self):
        self.score(
            self.data, "<img>=" + str(self.run_folder(multiple=[HOSTILE])), self.run_folder("b")
        )
        self.assertNotIn("img", self.page().tags)

    def test_rare_kinds_stay_whole(self):
        kept = fair_sample({"many": range(9000), "few": range(10), "more": range(20_000)}, 5000)
        self.assertEqual([len(rows) for rows in kept.values()], [2495, 10, 2495])


@unittest.skipUnless(CHROMIUM, "needs Chromium on the PATH")
class BrowserTest(BfclCase):
    def drive(self, steps):
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ]
        flags += ["--disable-background-networking", "--disable-component-update", "--dump-dom"]
        flags += ["--allow-file-access-from-files", "--virtual-time-budget=20000"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")
        driver = self.write("driver.html", DRIVER.replace("STEPS", steps)).as_uri()
        command = [CHROMIUM, *flags, f"--user-data-dir={self.tmp / 'profile'}", driver]
        dom = subprocess.run(command, capture_output=True, timeout=180, check=True).stdout.decode()
        seen = json.loads(html.unescape(re.search('<pre id="seen">(.*?)</pre>', dom)[1]))
        self.assertEqual((seen.pop("images"), seen.pop("overflow")), (0, 0))
        return seen

    def test_filters_search_and_back_at_phone_width(self):
        rows = [
            ("ёлка и Café", "none", "mail"),
            ("snow", "none", "mail"),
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
          found.id = set("text", "row-1");
          found.pair = await after(() => page.querySelector(".pairs a").click());
          found.text = page.querySelector("#errors li").children[1].textContent;
          view.dispatchEvent(new Event("beforeprint"));
          found.closed = page.querySelectorAll("details:not([open])").length;
        """)
        self.assertEqual([seen.pop(key) for key in ("menu", "text", "closed")], ["", HOSTILE, 0])
        expected = {
            "all": 6,
            "method": 4,
            "picked": 3,
            "back": 4,
            "words": 1,
            "part_of_an_id": 0,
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
