"""What the tests share: running scripts, scratch folders, and outside data."""

import contextlib
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

import analyze_errors
import analyze_public
import baselines
import routing_ablation

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = ROOT / "2026-11-01"
EXAMPLES = ROOT / "examples"
TASKS = EXAMPLES / "tasks.jsonl"
DATA = Path(os.environ.get("TOOL_OR_NONE_DATA", ROOT.parent / "shared" / "data")).resolve()
RUDECIDE = DATA / "rudecide" / "skills_unseen_catalogs.jsonl"
STAGE_FILES = [
    "baselines.json",
    "public-analysis.json",
    "routing-ablation.json",
    "error-analysis.json",
]
# The article's Table 1: correct, spurious, missed, wrong.
TABLE_1 = {
    "first": (26, 59, 28, 187),
    "always_none": (66, 0, 234, 0),
    "bm25_description": (99, 34, 49, 118),
    "bm25_name_description": (111, 36, 46, 107),
}

needs_data = unittest.skipUnless(
    DATA.is_dir(), "needs outside data: set TOOL_OR_NONE_DATA, see docs/development.md"
)
long_simulation = unittest.skipIf(
    os.environ.get("TOOL_OR_NONE_QUICK"), "a long simulation, left out by TOOL_OR_NONE_QUICK"
)


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def said(self):
        """The printout on one line, wherever its sentences were wrapped."""
        return " ".join(self.out.split())


def call(script, *args):
    """A script's `main`, in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = script.main([str(arg) for arg in args])
        except SystemExit as stop:
            code = stop.code
    return Result(code, out.getvalue(), err.getvalue())


def spawn(*args, cwd=ROOT, **env):
    """A script as its own process, with nothing installed (-S)."""
    command = [sys.executable, "-S", *map(str, args)]
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **env}, capture_output=True)
    return Result(done.returncode, done.stdout.decode("utf-8"), done.stderr.decode("utf-8"))


def row(key="a", state="send mail", criteria=None, answer="mail", **more):
    """A line in RuDecide's format."""
    criteria = {"mail": "send mail", "none": "small talk"} if criteria is None else criteria
    question = {"type": "choice", "instructions": "pick", "criteria": criteria}
    fields = {"id": key, "task": "skills_unseen_catalogs", "state": state, "question": question}
    return {**fields, "answer": answer, **more}


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def read_json(path):
    return json.loads(path.read_bytes())


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def four(counts):
    return tuple(counts[name] for name in ("correct", "spurious", "missed", "wrong"))


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.tmp = Path(scratch.name)

    def write(self, name, content):
        path = self.tmp / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return path

    def bundle(self):
        """A copy of the top level alone, which a test may damage."""
        copy = self.tmp / "bundle"
        shutil.copytree(SHIPPED, copy / SHIPPED.name)
        for path in [*ROOT.glob("*.py"), ROOT / "checksums.txt"]:
            shutil.copy(path, copy)
        return copy

    def stages(self, data, name="run", *flags):
        run = self.tmp / name
        self.succeeds(call(baselines, data, run, *flags))
        self.succeeds(call(analyze_public, run))
        self.succeeds(call(routing_ablation, data, run))
        self.succeeds(call(analyze_errors, run))
        return run

    def succeeds(self, result):
        self.assertEqual(result.code, 0, result.out + result.err)
        return result

    def refuses(self, result, *phrases):
        """Exit 2, with one message that holds each phrase."""
        self.assertEqual(result.code, 2, result.out + result.err)
        errors = [line for line in result.err.splitlines() if not line.startswith("warning: ")]
        self.assertEqual(len(errors), 1, result.err)
        for phrase in phrases:
            self.assertIn(phrase, errors[0])
