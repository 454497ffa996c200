"""A folder, and an MCP server whose tools do on demand what real ones do by accident."""

import json
import os
import subprocess
import sys
import tempfile
from unittest import mock

from tests.lab.episodes.logs import EpisodesCase, episode, expects, kinds
from tests.support import call, read_jsonl
from tool_lab import run_episodes

SERVER = """
import json, os, subprocess, sys, time
root, seen = sys.argv[1:3]
def put(path, text=""): open(os.path.join(root, path), "w").write(text)
def sql(query, held=[]):
    import sqlite3
    held.append(sqlite3.connect(os.path.join(root, "shop.db"), isolation_level=None))
    held[-1].execute(query)
TOOLS = {
    "get": lambda path: open(os.path.join(root, path)).read(),
    "put": put,
    "stamp": lambda: put("time", str(time.time_ns())),
    "post": lambda to: None,
    "git": lambda words: subprocess.check_output(["git", "-C", root, *words], text=True),
    "chmod": lambda path, mode: os.chmod(os.path.join(root, path), mode),
    "env": lambda name: os.environ[name],
    "die": lambda: os._exit(3),
    "hang": lambda: time.sleep(60),
    "new": lambda: put(str(time.time_ns())),
    "sql": sql,
    "sign": lambda: None,
}
for line in sys.stdin:
    message = json.loads(line)
    reply = {"error": {"code": -32601, "message": "No"}}
    if message["method"] == "initialize":
        reply = {"result": {"protocolVersion": "2025-11-25"}}
    elif message["method"] == "tools/list":
        reads, closed = ("get", "env"), ("git", "sql")
        hints = lambda n: {"readOnlyHint": n in reads, "openWorldHint": n not in closed}
        is_bare = "BARE" in os.environ
        tools = [{"name": n, "annotations": {} if is_bare else hints(n)} for n in TOOLS]
        tools[-1]["_meta"] = {"anthropic/requiresUserInteraction": True}
        reply = {"result": {"tools": tools}}
    elif message["method"] == "tools/call":
        name, arguments = message["params"]["name"], message["params"]["arguments"]
        with open(seen, "a") as file:
            print(json.dumps([name, arguments, os.getpid()]), file=file)
        try:
            text, failed = TOOLS[name](**arguments) or "ok", False
        except Exception as error:
            text, failed = str(error), True
        reply = {"result": {"content": [{"type": "text", "text": text}], "isError": failed}}
    if "id" in message:
        print(json.dumps({"id": message["id"], **reply}), flush=True)
"""


def put(path, text=""):
    return "put", {"path": path, "text": text}


def get(path):
    return "get", {"path": path}


class RunCase(EpisodesCase):
    def setUp(self):
        super().setUp()
        self.fixture = self.write("fixture/a.txt", "one\n").parent
        self.log, self.scratch = self.tmp / "ran.jsonl", self.tmp / "scratch"
        self.scratch.mkdir()
        patch = mock.patch.object(tempfile, "tempdir", os.fspath(self.scratch))
        patch.start()
        self.addCleanup(patch.stop)
        self.configure()

    def configure(self, root="${dir}", names=("files",), config="mcp.json", **more):
        args = ["-S", str(self.write("server.py", SERVER)), root, str(self.write("seen", ""))]
        servers = {name: {"command": sys.executable, "args": args, **more} for name in names}
        self.config = self.write(config, json.dumps({"mcpServers": servers}))

    def repository(self):
        for words in (
            "init -q -b main",
            "config user.name T",
            "config user.email t@example.org",
            "add .",
            "commit -qm First",
        ):
            subprocess.run(["git", "-C", self.fixture, *words.split()], check=True)
        self.write("fixture/a.txt", "two\n")

    def sent(self):
        return [name for name, *_ in read_jsonl(self.tmp / "seen")]

    def flags(self, cases):
        places = "--mcp", self.config, "--fixture", self.fixture, "--out", self.log
        return self.lines("cases.jsonl", cases), *places

    def start(self, cases, *args):
        self.ran = call(run_episodes, *self.flags(cases), *args)
        self.assertEqual(list(self.scratch.iterdir()), [])
        return self.ran

    def rules(self, **lists):
        return "--permissions", self.write("rules.json", json.dumps({"permissions": lists}))

    def run_cases(self, cases, *args, code=0):
        """Each row of the scores, by its id."""
        self.assertEqual(self.start(cases, *args).code, code, self.ran.out + self.ran.err)
        self.result = self.scored(self.log)
        return {row["id"]: row for row in self.result["rows"]}

    def replay(self, table, *args, approve=("--approve", "yes"), code=0):
        """`table` has each id's expected calls, and those to make."""
        log = self.lines("log.jsonl", [episode(key, *made) for key, (_, made) in table.items()])
        cases = [expects(key, *wanted) for key, (wanted, _) in table.items()]
        return self.run_cases(cases, "--replay", log, "--restart", *approve, *args, code=code)

    def verdicts(self, table, *args, **more):
        return {key: kinds(row) for key, row in self.replay(table, *args, **more).items()}

    def passing(self, table, *args, **more):
        return [key for key, row in self.replay(table, *args, **more).items() if row["passed"]]
