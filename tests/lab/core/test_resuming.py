"""A run that is stopped, failed or repeated asks only for what it lacks."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
import unittest
from unittest import mock

from tests.lab.servers import ServerCase, completion
from tests.support import ROOT, digest, jsonl, read_json, snapshot
from tool_lab.core.types import Decision

COUNTING = """
import os, pathlib, time
def route(request):
    here = pathlib.Path(__file__).parent
    with open(here / "calls", "a") as calls: calls.write(request + "\\n")
    if (here / f"fail-{request}").exists(): raise ValueError("no")
    while (here / f"wait-{request}").exists() and os.getppid() > 1: time.sleep(0.01)
    return "mail", 0.25
"""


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
                (self.calls(), seals), ("abcbabc", [digest(self.tmp / f"{out}.seal.json")] * 2)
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
            self.assertEqual(self.calls(), "abcbabcabcd")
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

    def test_restart_asks_for_every_row_again(self):
        arguments = [*self.requests(*"ab"), *self.function]
        flag = self.write("fail-b", "")
        self.route(*arguments)
        flag.unlink()
        self.succeeds(self.route(*arguments, "--restart"))
        self.assertEqual(self.calls(), "abab")
        header = {"format": 1, "settings": {"router": "another"}}
        self.write("picks.jsonl.partial", jsonl([header, {"id": "1", "prediction": "Taxi"}]))
        self.refuses(self.route(*arguments), "other settings")
        self.assertEqual(self.routed(*arguments, "--restart"), ["mail", "mail"])

    def test_other_tools_or_an_edited_router_are_not_mixed_in(self):
        self.succeeds(self.route(*self.requests("a"), *self.function))
        settings = read_json(self.tmp / "picks.jsonl.seal.json")["settings"]
        self.assertEqual(settings["file_sha256"], digest(self.tmp / "mine.py"))
        reworded = self.requests("a", catalog={"mail": "other words"})
        self.refuses(self.route(*reworded, *self.function), "other tools")
        self.write("mine.py", COUNTING.replace("mail", "Taxi"))
        before = snapshot(self.tmp)
        self.assertEqual(self.routed(*self.requests("a"), *self.function), ["Taxi"])
        for end in ("", ".seal.json"):
            kept = snapshot(self.tmp)[f"picks-old1.jsonl{end}"]
            self.assertEqual(kept, before[f"picks.jsonl{end}"])

    def test_whatever_a_router_reads_no_old_pick_stands_for_new_code(self):
        """The row b has no answer, so that the run would otherwise be completed."""
        far = f"import sys; sys.path.append({str(self.tmp / 'far')!r}); import logic"
        for name, opening, inner in [
            ("logic.py", "import logic", "pass"),
            ("lazy/logic.py", "", "from lazy import logic"),
            ("far/logic.py", far, "pass"),
        ]:
            code = f"{opening}\ndef route(request):\n {inner}\n return {{'a': logic.PICK}}[request]"
            folder = self.tmp / name.replace("/", "-")
            flags = "--python", f"{self.write(folder / 'r.py', code)}:route"
            module = self.tmp / name if "far" in name else folder / name
            self.write(module, "PICK = 'mail'")
            self.routed(*self.requests("a", "b"), *flags, "--restart")
            self.write(module, "PICK = 'Taxi'")
            self.assertEqual(self.routed(*self.requests("a", "b"), *flags)[0], "Taxi", name)

    @unittest.skipIf(os.name == "nt", "needs signals")
    def test_ctrl_c_does_not_wait_for_a_server(self):
        lab = ROOT / "tool_lab"
        for script in ([lab / "route.py"], [lab / "launcher.py", "route"]):
            with socket.create_server(("127.0.0.1", 0)) as silent:
                flags = ["--chat", f"http://127.0.0.1:{silent.getsockname()[1]}/v1", "--model", "m"]
                flags += ["--timeout", "9999", "--retries", "0", "--out", self.tmp / "p.jsonl"]
                command = [sys.executable, *script, *self.requests("a"), *flags]
                silent.settimeout(60)
                with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
                    self.addCleanup(process.kill)
                    with silent.accept()[0]:  # The request is now under way, and is never answered.
                        process.terminate()
                        said = process.communicate(timeout=60)[1]
                self.assertEqual((process.returncode, said), (130, b"error: interrupted\n"))

    def test_a_restart_that_answers_nothing_loses_nothing(self):
        rows = self.requests("a", "b")
        self.succeeds(self.route(*rows, *self.function))
        self.write("picks.jsonl.partial", jsonl([{"settings": {}}, {"id": "3", "prediction": "a"}]))
        broken = "--python", f"{self.write('broken.py', 'import nothing_here')}:route"
        kept = {name: data for name, data in snapshot(self.tmp).items() if "picks" in name}
        for flags, code in [(broken, 2), (("--command", f"{sys.executable} -c 1"), 1)]:
            self.assertEqual(self.route(*rows, *flags, "--restart").code, code)
            self.assertEqual({name: snapshot(self.tmp)[name] for name in kept}, kept)

    def test_a_restart_that_leaves_rows_unanswered_keeps_a_copy(self):
        arguments = *self.requests("a", "b"), *self.function, "--restart"
        self.routed(*arguments)
        before = snapshot(self.tmp)
        self.write("fail-b", "")
        for _ in range(2):
            self.routed(*arguments)
        for end in ("", ".seal.json"):
            self.assertEqual(
                snapshot(self.tmp)[f"picks-old1.jsonl{end}"], before[f"picks.jsonl{end}"]
            )

    def test_a_stopped_restart_goes_on_and_takes_no_old_pick(self):
        rows = self.requests("a", "b")
        self.assertEqual(self.routed(*rows, *self.function), ["mail", "mail"])
        stops = iter([None, KeyboardInterrupt])

        def decide(program, task):
            if stop := next(stops):
                raise stop
            return Decision(())

        flags = *self.function, "--threshold", "0.5"
        with mock.patch("tool_lab.routers.programs.Program.decide", decide):
            self.assertIn("without --restart", self.route(*rows, *flags, "--restart").err)
        self.assertEqual((self.routed(*rows, *flags), self.calls()), (["none", "none"], "abb"))

    def test_a_run_of_the_earlier_release_goes_on(self):
        """Its seal has a key in the clear, the first prompt, and no digests of files."""
        catalog = [{"name": "mail"}, {"name": "3d"}]
        url = self.serve(lambda _: completion("mail"))
        code = "import sys\nfor _ in sys.stdin: print('null', flush=True)"
        command = f"{shlex.join([sys.executable, '-c', code])} --token in-the-clear"
        for flags, earlier, kept in [
            (["--command", command], {"command": command, "files_sha256": None}, 0),
            (["--chat", url, "--model", "m"], {"prompt": 1}, 1),
        ]:
            rows = "request,tools\na,mail\nb,3d\n"
            self.succeeds(self.route(*self.small(rows, catalog=catalog), *flags, "--restart"))
            seal = read_json(path := self.tmp / "picks.jsonl.seal.json")
            path.write_text(json.dumps({**seal, "settings": {**seal["settings"], **earlier}}))
            self.succeeds(self.route(*self.small(rows + "c,mail\n", catalog=catalog), *flags))
            self.assertEqual(self.last.out.count("1 of them were there already"), kept)
            self.assertNotIn("in-the-clear", path.read_text())
