"""Drives a report in Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
import unittest

from tests.support import Case

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
# The report's own policy bars other scripts, so this page drives it from outside, in a frame.
DRIVER = """<!doctype html><meta charset="utf-8"><pre id="seen"></pre>
<iframe src="out/report.htmlADDRESS" width="WIDTH" height="844"></iframe>
<script>onload = async () => {
  const view = frames[0], page = view.document, found = {};
  const state = () => [page.querySelectorAll("#list > li").length,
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
  const all = (query) => [...page.querySelectorAll(query)];
  const texts = (query) => all(query).map((node) => node.textContent);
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
class BrowserCase(Case):
    def drive(self, steps, address="", width=390):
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
        page = DRIVER.replace("WIDTH", str(width)).replace("ADDRESS", address)
        driver = self.write("driver.html", page.replace("STEPS", steps)).as_uri()
        command = [CHROMIUM, *flags, f"--user-data-dir={self.tmp / 'profile'}", driver]
        dom = subprocess.run(command, capture_output=True, timeout=180, check=True).stdout.decode()
        seen = json.loads(html.unescape(re.search('<pre id="seen">(.*?)</pre>', dom)[1]))
        self.assertEqual([seen.pop(key) for key in ("images", "overflow", "hidden")], [0, 0, 0])
        return seen
