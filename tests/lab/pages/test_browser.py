"""Each report in Chromium, at the width of a phone."""

import html
import json
import os
import re
import shutil
import subprocess
import unittest

from tests.lab.bfcl.test_scoring import BfclCase
from tests.lab.episodes.logs import episode, expects
from tests.lab.pages.test_pages import HOSTILE
from tests.lab.support import EXAMPLE, ROUTER
from tests.support import call, jsonl, read_json
from tool_lab import score_episodes

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
# The report's own policy bars other scripts, so this page drives it from outside, in a frame.
DRIVER = """<!doctype html><meta charset="utf-8"><pre id="seen"></pre>
<iframe src="out/report.htmlADDRESS" width="390" height="844"></iframe>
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
  const top = (query) => Math.round(page.querySelector(query).getBoundingClientRect().top);
  const printed = () => { // The page's own rules for print, applied to the screen.
    const lists = [...page.styleSheets[0].cssRules].map((rule) => rule.media).filter(Boolean);
    const before = lists.map((list) => list.mediaText);
    for (const list of lists) list.mediaText = list.mediaText === "print" ? "all" : "not all";
    view.dispatchEvent(new Event("beforeprint"));
    const shown = [...page.querySelectorAll("section")].filter((one) => one.offsetHeight);
    lists.forEach((list, n) => { list.mediaText = before[n]; });
    return [shown.map((one) => one.id), state()[0]];
  };
  await new Promise((done) => setTimeout(done, 100));
  STEPS
  for (const details of page.querySelectorAll("details")) details.open = true;
  const hides = (box) => box.scrollWidth > box.clientWidth + 1;
  found.hidden = [...page.querySelectorAll(".scroll")].filter(hides).length;
  const { scrollWidth, clientWidth } = page.documentElement;
  found.images = page.images.length;
  found.overflow = scrollWidth - clientWidth;
  seen.textContent = JSON.stringify(found);
};</script>"""


@unittest.skipUnless(CHROMIUM, "needs Chromium on the PATH")
class BrowserTest(BfclCase):
    def drive(self, steps, address=""):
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
        driver = self.write(
            "driver.html", DRIVER.replace("STEPS", steps).replace("ADDRESS", address)
        ).as_uri()
        command = [CHROMIUM, *flags, f"--user-data-dir={self.tmp / 'profile'}", driver]
        dom = subprocess.run(command, capture_output=True, timeout=180, check=True).stdout.decode()
        seen = json.loads(html.unescape(re.search('<pre id="seen">(.*?)</pre>', dom)[1]))
        self.assertEqual([seen.pop(key) for key in ("images", "overflow", "hidden")], [0, 0, 0])
        return seen

    def test_the_timelines_of_episodes(self):
        long = {"to": HOSTILE, "text": "x" * 500}
        plays = [
            episode("a", ("look", long, HOSTILE), ("pay", long), reply=HOSTILE),
            episode(HOSTILE),
        ]
        cases = [expects(key, ("pay", {"to": "Ёж"}), request=HOSTILE) for key in ("a", HOSTILE)]
        log, expected = self.write("log.jsonl", jsonl(plays)), self.write("c.jsonl", jsonl(cases))
        flags = "--cases", expected, "--writes", "pay", "--out", self.tmp / "out"
        self.succeeds(call(score_episodes, f"<img>={log}", *flags))
        steps = """
          const shown = (id, value) => {
            page.getElementById(id).value = value;
            page.getElementById(id).dispatchEvent(new Event("input", { bubbles: true }));
            return [...page.querySelectorAll(".episode")].map((one) => !one.hidden);
          };
          found.shown = [shown("kind", "missed"), shown("kind", ""), shown("text", "XXX ёж")];
          page.querySelector(".episode").open = true;
          const cells = [...page.querySelector(".sides").querySelectorAll("code")];
          found.sides = cells.map((cell) => cell.textContent.slice(0, 15));
          found.tops = new Set(cells.map((cell) => cell.offsetTop)).size;"""
        seen = self.drive(steps)
        self.assertEqual(seen["shown"], [[False, True], [True, True], [True, False]])
        self.assertEqual((seen["sides"], seen["tops"]), (['pay {"to": "Ёж"', 'pay {"to": "</s'], 1))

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
          found.text = page.querySelector("#errors li").children[1].textContent;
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
          found.confidence = /confidence \\d/.test(page.querySelector("#errors li").textContent);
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
          const parts = [...page.querySelector("#errors li").children];
          found.row = parts.slice(2).map((part) => part.textContent);
        """)
        row = ["geo.area(x=1)", "[geo.area(x=2)]", "x is 2; allowed: 1."]
        self.assertEqual(seen, {"category": 3, "searched": 6, "row": row})
