"""A command's lines are taken for replies only where they are in step, and it cannot hang us."""

import os
import queue
import shlex
import signal
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from cli import InputError
from tests.lab.servers import ServerCase
from tests.support import ROOT, snapshot
from tool_lab.clients.child import Child
from tool_lab.routers.programs import Program

LOOP = """import json, os, subprocess, sys, time
def say(value): print(json.dumps(value), flush=True)
{before}
for line in sys.stdin:
    request = json.loads(line)["request"]
    time.sleep(0.02)
    {each}
{after}
"""
NAMES = ["mail", "Taxi", "weather", "none"]
LOG_LINE = "say({'level': 'info', 'name': 'router'})"


class CommandsTest(ServerCase):
    def command(self, before="", each="say(request)", after="", more=()):
        script = self.write("router.py", LOOP.format(before=before, each=each, after=after))
        return "--command", shlex.join(map(str, [sys.executable, script, *more]))

    def test_a_line_at_the_start_shifts_nothing(self):
        for line in (
            LOG_LINE,
            "say('ready')",
            "print('hi')",
            "say(None)",
            "say('mail')",
            "say({'error': 1})",
        ):
            with self.subTest(line):
                self.refuses(
                    self.route(*self.requests(*NAMES), *self.command(line)), "standard error"
                )
                self.assertEqual([name for name in snapshot(self.tmp) if "picks" in name], [])

    def test_a_reply_that_is_sent_twice(self):
        self.route(*self.requests(*NAMES), *self.command(each="say(request); say(request)"))
        self.assertEqual(self.last.code, 2)
        self.assertIn("more lines than it was sent", self.last.err)

    def test_other_lines_later_on_are_passed_over(self):
        for each, after in [
            (f"request == 'Taxi' and {LOG_LINE}; say(request)", ""),
            (f"say(request); {LOG_LINE}", ""),
            ("say(request)", f"print('bye'); {LOG_LINE}"),
        ]:
            flags = self.command(each=each, after=after)
            self.assertEqual(self.routed(*self.requests(*NAMES), *flags, "--restart"), NAMES)

    def test_a_name_that_is_not_on_offer_is_a_pick_and_is_doubted_once(self):
        starts = self.tmp / "starts"
        flags = self.command(
            f"open({str(starts)!r}, 'a').write('x')", "say({'name': request, 'why': 1})"
        )
        self.assertEqual(self.routed(*self.requests("a", "b", "c"), *flags), ["a", "b", "c"])
        self.assertEqual(starts.read_text(), "xx")

    def test_a_program_that_never_answers_stops_the_run(self):
        flags = self.command("sys.exit('no model')")
        self.refuses(self.route(*self.requests(*range(50)), *flags), "no model")

    def test_an_edited_file_is_another_router_and_its_own_log_is_not(self):
        prompt, log = self.write("prompt.txt", "a"), self.write("calls.txt", "")
        each = "open(sys.argv[2], 'a').write('x'); say(request)"
        flags = self.command(each=each, more=[f"--prompt={prompt}", log])
        arguments = *self.requests(*NAMES[:2]), *flags
        decide = Program.decide

        def stop_at_the_second(program, task):
            if task.id == "2":
                raise KeyboardInterrupt
            return decide(program, task)

        with mock.patch.object(Program, "decide", stop_at_the_second):
            self.assertEqual(self.route(*arguments).code, 130)
        for path in (prompt, self.tmp / "router.py"):
            before = path.read_text()
            path.write_text(before + "\n")
            self.refuses(self.route(*arguments), "changed since", "--restart")
            path.write_text(before)
        self.assertEqual((self.routed(*arguments), log.read_text()), (NAMES[:2], "xx"))
        self.assertEqual((self.routed(*arguments), log.read_text()), (NAMES[:2], "xxxx"))
        self.assertEqual(list(self.tmp.glob("picks-old*")), [])

    @unittest.skipIf(os.name == "nt", "needs process groups")
    def test_a_helper_that_left_the_group_and_holds_the_pipes(self):
        pid = self.tmp / "pid"
        helper = "subprocess.Popen(['sleep', '60'], start_new_session=True).pid"
        for ending, request, reason in [
            ("time.sleep(60)", "a", "timeout after 1 s"),
            ("time.sleep(60)", "a" * 200_000, "timeout after 1 s"),
            ("sys.exit(3)", "a", "exited with code 3"),
        ]:
            flags = self.command(f"open({str(pid)!r}, 'w').write(str({helper})); {ending}")
            self.assertEqual(
                self.routed(*self.requests(request), *flags, "--timeout", "1"), [reason]
            )
            os.kill(
                int(pid.read_text()), signal.SIGKILL
            )  # It is still there: nobody waited for it.
            (self.tmp / "picks.jsonl").unlink()

    @unittest.skipIf(os.name == "nt", "needs signals")
    def test_a_closed_terminal_ends_the_children(self):
        pid = self.write("pid", "")
        flags = self.command(f"open({str(pid)!r}, 'w').write(str(os.getpid())); time.sleep(60)")
        command = [sys.executable, ROOT / "tool_lab/route.py", *self.requests("a"), *flags]
        with subprocess.Popen(
            [*command, "--out", self.tmp / "p.jsonl"],
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        ) as process:
            while not pid.read_text() and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(signal.SIGHUP)
        self.assertEqual(process.returncode, 130)
        self.assertRaises(ProcessLookupError, os.kill, int(pid.read_text()), 0)

    def test_a_child_that_is_being_started_ends_with_the_run(self):
        program = Program([sys.executable, "-c", "import time; time.sleep(60)"], 60, "slow")
        started = queue.Queue()

        def slowly(argv):
            started.put(child := Child(argv))
            time.sleep(0.3)
            return child

        with mock.patch("tool_lab.routers.programs.Child", slowly), ThreadPoolExecutor() as pool:
            pool.submit(program.start)
            child = started.get(timeout=30)
            self.addCleanup(child.close, 0)
            program.close()
            self.assertIsNotNone(child.process.returncode)  # The script may exit at once.
            self.assertRaises(InputError, program.start)
            self.assertTrue(started.empty())

    def test_a_child_whose_start_is_interrupted_is_ended(self):
        child = Child.__new__(Child)
        with mock.patch("threading.Thread.start", side_effect=KeyboardInterrupt):
            self.assertRaises(KeyboardInterrupt, child.__init__, [sys.executable, "-c", "input()"])
        with child.process:
            self.assertIsNotNone(child.process.returncode)

    def test_windows_is_asked_to_end_the_whole_tree(self):
        child = Child([sys.executable, "-c", "input()"])
        with (
            mock.patch("tool_lab.clients.child.sys", platform="win32"),
            mock.patch("subprocess.run") as run,
        ):
            child.kill()
        self.assertEqual(
            run.call_args_list[0][0][0], ["taskkill", "/T", "/F", "/PID", str(child.process.pid)]
        )
        child.close()

    def test_a_deadline_ends_with_its_exchange(self):
        child = Child([sys.executable, "-c", "print(input())"])
        self.addCleanup(child.close)
        with child.within(0.01), child.within(60):
            self.assertEqual(child.timeout, 0.01)
        time.sleep(0.2)
        child.send(b"alive")
        self.assertEqual(child.receive().strip(), b"alive")
