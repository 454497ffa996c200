import html
import json
import os
import re
import shutil
import subprocess
import unittest
from html.parser import HTMLParser

from tests.lab.analysis.test_comparison import EXAMPLE, ROUTER
from tests.lab.bfcl.test_scoring import BfclCase
from tests.support import jsonl
from tool_lab.reports.page import fair_sample

HOSTILE = '</script><img src=x onerror="document.title=1">&amp;'
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
# The report's own policy bars other scripts, so this page drives it from outside, in a frame.
DRIVER = """<!doctype html><pre id="seen"></pre>
<iframe src="out/report.html" width="360" height="700"></iframe>
<script>onload = () => {
  const page = frames[0].document;
  const shown = () => [...page.querySelectorAll("#errors li")]
    .filter((item) => item.offsetHeight).map((item) => item.lastChild.textContent);
  const set = (id, value) => {
    page.getElementById(id).value = value;
    page.getElementById(id).dispatchEvent(new Event("input"));
    return shown();
  };
  const steps = [shown(), set("method", "first"), set("outcome", "spurious"), set("text", "ДОЖДЬ")];
  const { scrollWidth, clientWidth } = page.documentElement;
  seen.textContent = JSON.stringify([steps, page.images.length, scrollWidth - clientWidth]);
};</script>"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href", "onerror")]

    def handle_data(self, data):
        self.text += data


class ReportsTest(BfclCase):
    def page(self):
        page = Page(self.tmp / "out" / "report.html")
        self.assertEqual((page.tags.count("script"), page.links), (1, ["data:,"]))
        return page

    def hostile_run(self):
        rows = [("снег", "none"), ("дождь", "none"), (HOSTILE, "mail")]
        requests = jsonl({"request": request, "answer": answer} for request, answer in rows)
        arguments = self.small(requests, "r.jsonl", {HOSTILE: "", "mail": ""})
        return self.compare(*arguments, "--methods", "first,always_none")

    def test_the_comparison_opens_with_the_answer_and_ends_with_its_inputs(self):
        result = self.compare(*EXAMPLE, *ROUTER, "--cost", "spurious=100,wrong=100")
        text = self.page().text
        self.assertIn(
            f"(spurious 100, missed 1, wrong 100), {result['ranking'][0]} is cheapest", text
        )
        for expected in (result["signature"], *result["inputs"].values(), "as the threshold moves"):
            self.assertIn(expected, text)

    def test_the_winner_changes_where_the_lines_cross(self):
        # BM25 costs s + 1 on these rows, and always_none costs 3.
        result = self.compare(*self.small(), "--methods", "always_none,bm25_description")
        winners = [tuple(found.values()) for found in result["cheapest_by_spurious_price"]]
        self.assertEqual(winners, [(0, "bm25_description"), (2, "always_none")])
        self.assertIn("until a spurious pick costs 2; then always_none", self.page().text)

    def test_extreme_prices_and_a_single_method_still_draw(self):
        for flags in (
            ["--cost", "spurious=0,missed=0,wrong=0"],
            ["--cost", "spurious=1e12,missed=1e-300,wrong=0.3333333"],
            ["--methods", "subword"],
        ):
            self.compare(*EXAMPLE, *flags)
            self.assertIn("polyline", self.page().tags)

    def test_users_text_stays_text(self):
        self.hostile_run()
        self.assertIn(HOSTILE, self.page().text)
        self.score(
            self.data, "<img>=" + str(self.run_folder(multiple=[HOSTILE])), self.run_folder("b")
        )
        page = self.page()
        self.assertIn(HOSTILE, page.text)
        self.assertNotIn("img", page.tags)

    def test_past_the_limit_the_page_says_so(self):
        requests = "request,answer\n" + "hello,none\n" * 5001
        self.compare(*self.small(requests), "--methods", "first")
        page = self.page()
        self.assertEqual(page.tags.count("li"), 5000)
        self.assertRegex(page.text, r"5,000 of 5,001.*rows\.csv")
        kept = fair_sample({"many": range(9000), "few": range(10), "more": range(20_000)})
        self.assertEqual([len(rows) for rows in kept.values()], [2495, 10, 2495])

    @unittest.skipUnless(CHROMIUM, "needs Chromium on the PATH")
    def test_a_browser_filters_the_rows_at_phone_width(self):
        self.hostile_run()
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
            "--dump-dom",
            "--disable-background-networking",
            "--disable-component-update",
            "--allow-file-access-from-files",
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")
        driver = self.write("driver.html", DRIVER).as_uri()
        command = [CHROMIUM, *flags, f"--user-data-dir={self.tmp / 'profile'}", driver]
        dom = subprocess.run(command, capture_output=True, timeout=180, check=True).stdout.decode()
        seen = json.loads(html.unescape(re.search('<pre id="seen">(.*?)</pre>', dom)[1]))
        steps = [["none", *[HOSTILE] * 3], [HOSTILE] * 3, [HOSTILE] * 2, [HOSTILE]]
        self.assertEqual(seen, [steps, 0, 0])
