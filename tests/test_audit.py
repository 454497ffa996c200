"""What could change a run behind the checksums' back."""

import importlib.util
import os
import py_compile
import subprocess
import sys
import threading
import time
import unittest
from unittest import mock

import analyze_public
import reproduce
import runfiles
import verify
from tests.support import ROOT, TASKS, Case, call, jsonl, row, snapshot, spawn


class StandInsTest(Case):
    def test_nothing_that_python_would_import_in_place_of_a_module_passes_or_runs(self):
        bundle = self.bundle()
        for name in [
            "bm25/__init__.py",
            "json/__init__.py",
            "hashlib.py",
            "_hashlib.py",
            "argparse.pyc",
            "study.abi3.so",
            "2026-11-01/notes.json",
        ]:
            path = self.write(f"bundle/{name}", "raise SystemExit(0)\n")
            result = spawn("verify.py", cwd=bundle)
            self.assertEqual(result.code, 1, name)
            self.assertRegex(result.out, f"FAILED +'?{name}")
            path.unlink()
        self.write("bundle/out/report.html", "An ordinary folder is no module.")
        self.succeeds(spawn("verify.py", cwd=bundle))

    def test_forged_bytecode(self):
        source = self.bundle() / "bm25.py"
        forged = self.write("forged.py", source.read_text("utf-8").replace("K1 = 1.2", "K1 = 9"))
        unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
        cached = importlib.util.cache_from_source(source)
        py_compile.compile(forged, cached, invalidation_mode=unchecked)
        result = spawn("verify.py", cwd=source.parent)
        self.assertEqual(result.code, 1)
        self.assertIn("bytecode of bm25.py", result.out)


class WholeRunsTest(Case):
    def test_a_failure_at_stage_3_replaces_nothing(self):
        run = self.stages(TASKS)
        before, real = snapshot(run), runfiles.Path.open

        def full_at_stage_3(path, *args, **more):
            if "routing-ablation" in path.name and args == ("wb",):
                raise OSError(27, "File too large")
            return real(path, *args, **more)

        other = self.write("other.jsonl", jsonl([row()]))
        with mock.patch.object(runfiles.Path, "open", full_at_stage_3):
            self.refuses(call(reproduce, "--data", other, "--out", run), "File too large")
        self.assertEqual(snapshot(run), before)

    @unittest.skipUnless(os.path.exists("/dev/stdin"), "needs /dev/stdin")
    def test_a_pipe_is_named(self):
        for script in ("reproduce.py", "verify.py"):
            command = [sys.executable, ROOT / script, "--data", "/dev/stdin"]
            done = subprocess.run(command, input=b"", capture_output=True, cwd=self.tmp)
            self.assertEqual(done.returncode, 2)
            self.assertIn(b"a pipe", done.stderr)

    @unittest.skipIf(os.name == "nt", "Windows cannot lock a folder")
    def test_two_writers_take_turns(self):
        started, replace = threading.Event(), os.replace
        paths = [self.tmp / "a", self.tmp / "b"]

        def slow(draft, path):
            replace(draft, path)
            if not started.is_set():
                started.set()
                time.sleep(0.2)  # The other writer would now rename both of its files.

        first = threading.Thread(target=runfiles.write_files, args=[dict.fromkeys(paths, (b"1",))])
        pids = mock.patch("os.getpid", threading.get_ident)
        with mock.patch("os.replace", slow), pids:
            first.start()
            started.wait(5)
            runfiles.write_files(dict.fromkeys(paths, (b"2",)))
            first.join()
        self.assertEqual(snapshot(self.tmp), {"a": b"2", "b": b"2"})


class MessagesTest(Case):
    def test_out_of_memory(self):
        with mock.patch("runfiles.load", side_effect=MemoryError):
            self.refuses(call(analyze_public, self.tmp), "out of memory")

    def test_another_scripts_folder(self):
        result = call(verify, self.write("out/comparison.json", "{}").parent)
        self.assertEqual(result.code, 1)
        self.assertIn("the output of compare.py", result.err)

    def test_line_ends(self):
        run = self.stages(TASKS)
        data = self.write("crlf.jsonl", TASKS.read_bytes().replace(b"\n", b"\r\n"))
        crlf_run = self.stages(data, "crlf")
        self.assertIn("only the line ends", call(verify, crlf_run, "--data", TASKS).err)
        bundle = self.bundle()
        for path in (run / "error-analysis.json", bundle / "reproduce.py"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        self.assertIn("only the line ends", call(verify, run).err)
        self.assertIn("only the line ends", spawn("verify.py", cwd=bundle).err)
