"""Functions and commands as routers, resuming, and the seal."""

import csv
import os
import shlex
import signal
import subprocess
import sys
import time
import unittest

from tests.lab.servers import ServerCase
from tests.lab.support import EXAMPLE, REQUESTS, picks
from tests.support import EXAMPLES, ROOT, digest

FUNCTION = """
import os, sys, time, cli
def route(request, tools):
    print("noise"); os.write(1, b"more noise\\n"); sys.stdin.read()
    if request == "crash": os._exit(3)
    if request == "hang": time.sleep(60)
    return cli.REPLIES[request] if request != "last" else list(tools)[-1]
"""
COUNTING = """
import os, pathlib, time
def route(request):
    here = pathlib.Path(__file__).parent
    with open(here / "calls", "a") as calls: calls.write(request + "\\n")
    if (here / f"fail-{request}").exists(): raise ValueError("no")
    while (here / f"wait-{request}").exists() and os.getppid() > 1: time.sleep(0.01)
    return "mail", 0.25
"""


class ProgramsTest(ServerCase):
    def test_a_function_in_a_process_of_its_own(self):
        replies = {
            "none": None,
            "pair": ("Taxi", 0.5),
            "chances": {"mail": 0.25, "none": 0.75},
            "odd": 7,
        }
        self.write("cli.py", f"REPLIES = {replies!r}")
        flags = "--python", f"{self.write('mine.py', FUNCTION)}:route", "--timeout", "1"
        found = self.routed(*self.requests(*replies, "raise", "crash", "hang", "last"), *flags)
        expected = [
            "^none$",
            "^Taxi$",
            "^none$",
            "unreadable",
            "KeyError",
            "code 3",
            "timeout",
            "^weather$",
        ]
        for text, pattern in zip(found, expected):
            self.assertRegex(text, pattern)
        self.assertEqual(
            [record.get("confidence") for record in self.records[:3]], [None, 0.5, 0.75]
        )

    def test_what_cannot_be_started_stops_the_run(self):
        for flags, phrase in [
            (["--python", f"{self.write('a.py', 'import nothing_here')}:route"], "No module named"),
            (["--python", f"{self.write('b.py', '')}:route"], "no attribute 'route'"),
            (["--python", self.tmp / "b.py"], "FILE.py:FUNCTION"),
            (["--command", str(self.tmp / "gone")], "cannot be started"),
        ]:
            self.refuses(self.route(*self.small(), *flags), phrase)

    def test_a_command_gets_tasks_and_no_shell(self):
        code = """import json, sys
for line in sys.stdin:
    task = json.loads(line)
    assert sorted(task) == ["id", "request", "tools"]
    reply = {"id": task["id"], "prediction": sys.argv[1], "score": -1}
    print("oops" if task["request"] == "b" else json.dumps(reply), flush=True)"""
        command = shlex.join([sys.executable, "-c", code]) + " $HOME;x"
        found = self.routed(*self.requests("a", "b", "c"), "--command", command)
        self.assertEqual(found, ["$HOME;x", "unreadable reply: 'oops'", "$HOME;x"])
        self.assertEqual(self.records[0]["score"], -1)

    def test_the_example_picks_are_the_example_routers(self):
        found = self.routed(*EXAMPLE, "--python", f"{EXAMPLES / 'router.py'}:route", "--jobs", "2")
        shipped = list(
            csv.DictReader((EXAMPLES / "predictions.csv").read_text("utf-8").splitlines())
        )
        self.assertEqual(
            [(r["prediction"], float(r["confidence"])) for r in shipped],
            list(zip(found, (r["confidence"] for r in self.records))),
        )


class ResumingTest(ServerCase):
    def setUp(self):
        super().setUp()
        self.function = "--python", f"{self.write('mine.py', COUNTING)}:route"

    def calls(self):
        return "".join((self.tmp / "calls").read_text().split())

    def test_only_what_is_missing_is_asked_for(self):
        for out in ("picks.jsonl", "picks.csv"):
            flag, arguments = self.write("fail-b", ""), [*self.requests(*"abc"), *self.function]
            self.write("calls", "")
            self.assertEqual(self.route(*arguments, out=out).code, 1)
            flag.unlink()
            seals = [
                self.succeeds(self.route(*arguments, out=out)).out.split("Seal: ")[1][:64]
                for _ in range(2)
            ]
            self.assertEqual(
                (self.calls(), seals), ("abcb", [digest(self.tmp / f"{out}.seal.json")] * 2)
            )
            self.refuses(
                self.route(*arguments, "--threshold", "0.5", out=out),
                "threshold was None",
                "--restart",
            )
            self.refuses(
                self.route(*self.requests(*"xbc"), *self.function, out=out), "another request"
            )
            self.succeeds(self.route(*self.requests(*"abcd"), *self.function, out=out))
            self.assertEqual(self.calls(), "abcbd")
        self.assertEqual(
            self.routed(*self.requests("a"), *self.function, "--threshold", "0.5", "--restart"),
            ["none"],
        )

    def test_another_file_is_not_overwritten(self):
        self.write("picks.jsonl", "mine")
        self.refuses(
            self.route(*self.requests("a"), *self.function), "not a file that route.py sealed"
        )

    @unittest.skipIf(os.name == "nt", "needs signals")
    def test_after_ctrl_c_or_a_kill(self):
        for stop in (signal.SIGTERM, signal.SIGKILL):
            flag, arguments = self.write("wait-c", ""), [*self.requests(*"abcd"), *self.function]
            self.write("calls", "")
            out = self.tmp / f"{stop.name}.jsonl"
            command = [sys.executable, ROOT / "tool_lab" / "route.py", *arguments, "--out", out]
            with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
                while self.calls() != "abc" and process.poll() is None:
                    time.sleep(0.01)
                self.refuses(self.route(*arguments, out=out.name), "another run")
                process.send_signal(stop)
                self.assertNotIn(b"Traceback", process.stderr.read())
            flag.unlink()
            with open(f"{out}.partial", "a") as journal:
                journal.write('{"id": "3", "predi')
            self.succeeds(self.route(*arguments, out=out.name))
            self.assertEqual((self.calls(), os.path.exists(f"{out}.partial")), ("abccd", False))

    def test_the_seal_survives_labelling_and_nothing_else(self):
        header, *rows = REQUESTS.splitlines()
        blank = "\n".join([header, *(row.rpartition(",")[0] + "," for row in rows)])
        for out in ("picks.jsonl", "picks.csv"):
            self.succeeds(self.route(*self.small(blank), *self.function, out=out))
            path = self.tmp / out
            flags = "--predictions", f"mine={path}", "--skip-unlabelled"
            labelled = "\n".join([header, *rows[::-1]]).replace("cold,weather", "cold,")
            result = self.compare(*self.small(labelled), *flags)
            self.assertEqual(
                (result["methods"]["mine"]["sealed"], picks(result, "mine")),
                (digest(self.tmp / f"{out}.seal.json"), ["mail"] * 3),
            )
            self.assertNotIn("sealed", result["methods"]["mine+threshold"])

        def fails(part, *arguments):
            self.assertEqual(self.attempt(*arguments, *flags).code, 1)
            self.assertIn(f": the {part} changed after sealing", self.last.err)

        fails("requests", *self.small(REQUESTS.replace("cold", "warm")))
        fails("requests", *self.small("\n".join([header, *rows[:3]])))
        fails("tools", *self.small(catalog={"mail": "x", "Taxi": "y", "weather": "z"}))
        for file, old, new, part in [
            (path, b"mail", b"Taxi", "picks"),
            (self.tmp / f"{out}.seal.json", b"null", b"1", "settings"),
        ]:
            before = file.read_bytes()
            file.write_bytes(before.replace(old, new, 1))
            fails(part, *self.small())
            file.write_bytes(before)
