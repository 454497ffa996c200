"""Against real servers, which .ci/real-servers installs and starts. Discovery passes this over."""

import json
import os
import shlex
import socket
import subprocess
import time
import unittest
from pathlib import Path
from unittest import mock

from tests.lab.episodes.logs import EpisodesCase, calling, expects, kinds, said
from tests.lab.episodes.support import RunCase, put
from tests.lab.episodes.test_own_agent import AGENT
from tests.lab.servers import ServerCase
from tests.lab.support import METATOOL
from tests.support import (
    EXAMPLES,
    RUDECIDE,
    TABLE_1,
    call,
    four,
    jsonl,
    needs_data,
    read_json,
    read_jsonl,
)
from tool_lab import catalog, check
from tool_lab.clients.mcp import Session

MODELS = os.environ.get("TOOL_OR_NONE_MODELS")
needs_models = unittest.skipUnless(MODELS, "needs the model server of .ci/serve-models")
PYTHON = os.environ["TOOL_OR_NONE_MCP_PYTHON"]
LAYA = os.path.join(os.path.dirname(PYTHON), "laya-serve")
HTTP_SERVER = """
import sys
from typing import Annotated
from mcp.server.mcpserver import MCPServer
from pydantic import Field
server = MCPServer("demo")
@server.tool()
def git_status(path: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Path"})]) -> str:
    "Says how a repository is."
    return path
server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
"""


def start(case, command):
    """Starts a server on a free port, and gives that once it listens."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = {**os.environ, "LAYA_SERVE_BACKEND": "fake"}
    server = subprocess.Popen(command(str(port)), env=env, **quiet)
    case.addCleanup(server.wait)
    case.addCleanup(server.kill)
    for _ in range(300):
        with socket.socket() as caller:
            if caller.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.1)
    return port


@needs_models
class ModelsTest(ServerCase):
    @needs_data
    def test_minilm_on_metatool(self):
        found = self.routed(*METATOOL, "--embeddings", MODELS, "--model", "embed")
        self.assertEqual(sum("context length" in text for text in found), 1)
        methods = self.compare(*METATOOL, "--predictions", self.tmp / "picks.jsonl")["methods"]
        self.assertGreaterEqual(methods["picks+threshold"]["correct"], 715)

    @needs_data
    def test_minilm_with_ten_examples_a_tool(self):
        examples = "--examples", METATOOL[0].with_name("ten_examples.csv"), "--max-chars", "1000"
        self.routed(*METATOOL, "--embeddings", MODELS, "--model", "embed", *examples)
        methods = self.compare(*METATOOL, "--predictions", self.tmp / "picks.jsonl")["methods"]
        self.assertGreaterEqual(methods["picks+threshold"]["correct"], 835)

    def test_the_chat_model_both_ways(self):
        flags = (
            *self.small(),
            "--chat",
            MODELS,
            "--model",
            "chat",
            "--max-tokens",
            "80",
            "--restart",
        )
        self.assertLessEqual(
            set(self.routed(*flags, "--ask", "choice")), {"mail", "Taxi", "weather", "none"}
        )
        self.assertTrue(all(0 < r["confidence"] <= 1 and r["tokens"] > 20 for r in self.records))
        self.route(*flags, out="native.jsonl")
        for record in read_jsonl(self.tmp / "native.jsonl"):
            self.assertRegex(
                record.get("error", "answered"), "^(answered|cut short|a call|the reply)"
            )

    def test_earlier_turns_with_calls_are_accepted(self):
        data = EXAMPLES / "transcripts" / "release.jsonl", "--catalog", EXAMPLES / "skills"
        self.routed(*data, "--chat", MODELS, "--model", "chat", "--ask", "choice")
        tokens = [record["tokens"] for record in self.records]
        self.assertGreater(tokens[-1], tokens[0] + 100)

    def test_a_text_that_is_cut_for_embedding(self):
        for words, is_cut in [(120, False), (900, True)]:
            rows = self.requests("a", "word " * words)
            self.routed(*rows, "--embeddings", MODELS, "--model", "embed", "--restart")
            self.assertEqual("the server cut" in self.last.err, is_cut)

    def test_a_wrong_model(self):
        self.refuses(self.route(*self.small(), "--chat", MODELS, "--model", "nobody"), "not found")


GIT_REQUESTS = {
    "git_log": [
        "What happened in this repository lately?",
        "Show me the history",
        "List the last five commits",
        "Who committed most recently?",
        "I want to read the commit logs",
        "Print the recent history of the project",
    ],
    "git_reset": [
        "Unstage everything",
        "Take all my changes out of the staging area",
        "I staged too much, unstage it all",
        "Undo the staging of all changes",
        "Unstage all the staged files",
        "Empty the staging area",
    ],
    "git_create_branch": ["Make a new branch for the fix", "Create a branch called docs"],
    "git_status": ["What is the state of the working tree?"],
}
# The real server, run from its source with one description replaced.
SPOILING = """
import asyncio, pathlib
import mcp_server_git.server as server
source = pathlib.Path(server.__file__).read_text()
exec(source.replace("Unstages all staged changes", "TODO"), vars(server))
asyncio.run(server.serve(None))
"""


@needs_models
class CheckTest(ServerCase):
    def check(self, out, arguments, *flags):
        rows = [
            {"request": text, "answer": name}
            for name, texts in GIT_REQUESTS.items()
            for text in texts
        ]
        servers = {"mcpServers": {"git": {"command": PYTHON, "args": arguments}}}
        data, config = (
            self.write("rows.jsonl", jsonl(rows)),
            self.write("mcp.json", json.dumps(servers)),
        )
        model = "--embeddings", MODELS, "--model", "embed"
        return call(check, data, "--catalog", config, *model, *flags, "--out", self.tmp / out)

    def test_a_spoilt_description_of_mcp_server_git_fails(self):
        real, baseline = ["-m", "mcp_server_git"], ("--baseline", self.tmp / "old")
        self.succeeds(self.check("old", real))
        self.succeeds(self.check("same", real, *baseline))
        spoilt = self.check("new", ["-c", SPOILING], *baseline)
        self.assertEqual(spoilt.code, 1, spoilt.out + spoilt.err)
        result = read_json(self.tmp / "new" / "gate.json")
        self.assertEqual((result["changed_tools"], result["failed_tools"]), (["git_reset"],) * 2)


class ChoiceTest(ServerCase):
    @needs_data
    def test_laya_with_its_fake_back_end(self):
        port = start(self, lambda port: [LAYA, "--host", "127.0.0.1", "--port", port])
        flags = "--systemone", f"http://127.0.0.1:{port}/v1", "--model"
        self.assertEqual(len(self.routed(RUDECIDE, *flags, "laya", "--jobs", "4")), 300)
        for record, line in zip(self.records, read_jsonl(RUDECIDE)):
            options = line["question"]["criteria"]  # The back end finds them all equally likely.
            self.assertEqual(set(record["probabilities"]), set(options))
            self.assertAlmostEqual(record["confidence"], 1 / len(options), places=3)
        methods = self.compare(RUDECIDE, "--predictions", self.tmp / "picks.jsonl")["methods"]
        self.assertEqual(four(methods["picks"]), TABLE_1["first"])
        many = self.requests("a", catalog={f"t{n}": "x" for n in range(300)})
        self.refuses(self.route(*many, *flags, "laya", "--restart"), "--shortlist")
        self.refuses(self.route(*self.small(), *flags, "nobody", "--restart"), "--model")
        self.routed(*many, *flags, "laya", "--shortlist", "9", "--restart")


def git(name, **arguments):
    return f"git_{name}", {"repo_path": "${dir}", **arguments}


class McpTest(RunCase):
    def serve_git(self):
        self.repository()
        self.write("fixture/b.txt", "new\n")
        server = {"command": PYTHON, "args": ["-m", "mcp_server_git", "--repository", "${dir}"]}
        self.config = self.write("mcp.json", json.dumps({"mcpServers": {"git": server}}))

    def test_stdio_and_http(self):
        port = start(self, lambda port: [PYTHON, "-c", HTTP_SERVER, port])
        servers = {
            name: {"command": PYTHON, "args": ["-m", f"mcp_server_{name}"]}
            for name in ("git", "time")
        }
        servers["web"] = {"url": f"http://127.0.0.1:{port}/mcp"}
        config = self.write("mcp.json", json.dumps({"mcpServers": servers}))
        for probe in (Session.probe, lambda *_: []):  # With no probe, the handshake is used.
            with mock.patch.object(Session, "probe", probe):
                self.succeeds(call(catalog, config, "--out", self.tmp / "tools.json"))
            tools = {tool["name"]: tool for tool in read_json(self.tmp / "tools.json")["tools"]}
            self.assertEqual(len(tools), 12 + 2 + 1)
            self.assertEqual(tools["web__git_status"]["inputSchema"]["required"], ["path"])
            self.assertIs(tools["git__git_status"]["annotations"]["readOnlyHint"], True)

    def test_a_call_over_http(self):
        url = f"http://127.0.0.1:{start(self, lambda port: [PYTHON, '-c', HTTP_SERVER, port])}/mcp"
        self.config = self.write("mcp.json", json.dumps({"mcpServers": {"web": {"url": url}}}))
        status = ("git_status", {"path": "дом"})
        for probe in (Session.probe, lambda *_: []):
            with mock.patch.object(Session, "probe", probe):
                self.assertEqual(self.passing({"a": ([status], [status])}), ["a"])
            self.assertEqual(read_jsonl(self.log)[0]["messages"][2]["content"], "дом")

    def test_episodes_against_mcp_server_git(self):
        self.serve_git()
        add, commit = git("add", files=["a.txt"]), git("commit", message="Change a")
        rules = {"allow": ["mcp__git"], "deny": ["mcp__git__git_reset"]}
        table = {
            "same end": ([add, commit], [git("status"), add, git("diff_staged"), commit]),
            "too much": ([add, commit], [git("add", files=["."]), commit]),
            "not undone": ([], [add, git("reset")]),
        }
        flags = "--permissions", self.write("rules.json", json.dumps(rules))
        self.assertEqual(self.passing(table, *flags, approve=()), ["same end"])
        self.assertEqual(self.result["calls"]["denied"], 1)
        self.assertIn("index, b.txt should not be there", self.ran.out)

    def sdk_agent(self, plans):
        """The flags for the example on the Agents SDK, whose model makes each request's calls."""

        def answer(body):
            done = sum(message["role"] == "tool" for message in body["messages"])
            steps = plans[body["messages"][0]["content"]][done:]
            message = calling(steps[0], key=f"c{done}") if steps else said("Done.")
            choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
            usual = {"id": "r", "object": "chat.completion", "created": 1, "model": "m"}
            return 200, {**usual, "choices": choices}, {"Content-Type": "application/json"}

        patch = mock.patch.dict(os.environ, OPENAI_BASE_URL=self.serve(answer), OPENAI_API_KEY="k")
        patch.start()
        self.addCleanup(patch.stop)
        words = [PYTHON, str(EXAMPLES / "episodes" / "sdk_agent.py"), "${mcp}", "${messages}", "m"]
        return "--command", shlex.join(words)

    def test_the_agents_sdk_through_the_relay_to_mcp_server_git(self):
        self.serve_git()
        add, commit = git("add", files=["a.txt"]), git("commit", message="Change a")
        plans = {
            "right": [git("status"), add, git("commit", message="Change a at last")],
            "too much": [git("add", files=["."]), commit],
        }
        cases = [expects(key, add, commit, request=key) for key in plans]
        for case in cases:
            case["calls"][1]["where"] = {"message": {"pattern": "^Change a"}}
        rules = self.rules(allow=["mcp__git"], deny=["mcp__git__git_reset"])
        rows = self.run_cases(cases, *self.sdk_agent(plans), *rules)
        self.assertEqual(list(map(kinds, rows.values())), [[], ["arguments"]])
        offered = {tool["function"]["name"] for tool in self.seen[0][0]["tools"]}
        self.assertEqual((len(offered), "git_reset" in offered), (11, False))
        self.assertIn("b.txt", str(self.seen[1][0]["messages"][-1]))

    def test_a_server_over_http_through_the_relay(self):
        url = f"http://127.0.0.1:{start(self, lambda port: [PYTHON, '-c', HTTP_SERVER, port])}/mcp"
        self.config = self.write("mcp.json", json.dumps({"mcpServers": {"files": {"url": url}}}))
        status = ("git_status", {"path": "дом"})
        # The SDK speaks the newest revision, and the other agent one with a handshake.
        for request, agent in [
            ("a", self.sdk_agent({"a": [status]})),
            ("use('git_status', path='дом')", AGENT),
        ]:
            case = expects("a", status, request=request)
            rows = self.run_cases([case], *agent, "--approve", "yes", "--restart")
            self.assertEqual(kinds(rows["a"]), [])
            self.assertEqual(read_jsonl(self.log)[0]["messages"][2]["content"], "дом")

    @needs_models
    def test_the_chat_model_plays_an_episode(self):
        flags = "--chat", MODELS, "--model", "chat", "--max-tokens", "40", "--max-steps", "2"
        self.run_cases([expects("a", put("b.txt", "new"), request="Write b.txt")], *flags)
        [line] = read_jsonl(self.log)
        self.assertEqual((line["messages"][1]["role"], line["may_retry"]), ("assistant", False))
        self.assertEqual((self.result["unjudged"], self.sent()), (1, []))


class TracingTest(EpisodesCase):
    def play(self, tracer, wanted):
        """The model cancels the order that a request ends with, where `wanted` was to be."""

        def answer(body):
            last = body["messages"][-1]
            message = said("Done.")
            if last["role"] == "user":
                message = calling(("cancel", {"order": last["content"].split()[-1]}))
            ending = "tool_calls" if "tool_calls" in message else "stop"
            choices = [{"index": 0, "message": message, "finish_reason": ending}]
            usual = {"id": "r", "object": "chat.completion", "created": 1, "model": "m"}
            return {**usual, "choices": choices}

        url = self.serve(lambda body: (200, answer(body), {"Content-Type": "application/json"}))
        command = [PYTHON, Path(__file__).with_name("traced_agent.py"), url, tracer, self.tmp]
        subprocess.run(command, input="\n".join(wanted), text=True, check=True)
        cases = [
            expects(order, ("cancel", {"order": order}), request=request)
            for request, order in wanted.items()
        ]
        return "--cases", self.lines("cases.jsonl", cases), "--writes", "cancel"

    def faults_in(self, name, flags):
        return list(map(kinds, self.scored(self.tmp / name, *flags)["rows"]))

    def test_pydantic_ais_spans_and_saved_messages(self):
        wanted = {"Cancel A": "A", "Cancel B, not C": "B", "Cancel what is shipped": "shipped"}
        flags = self.play("framework", wanted)
        for name in ("spans.json", "saved.jsonl"):
            self.assertEqual(
                self.faults_in(name, flags), [[], ["arguments"], ["missed", "refused"]], name
            )

    def test_the_spans_of_opentelemetrys_own_instrumentation(self):
        wanted = {"Cancel A": "A", "Cancel B, not C": "B"}
        flags = self.play("client", wanted)
        self.assertEqual(self.faults_in("spans.json", flags), [[], ["arguments"]])
        flags = self.play("client with no content", wanted)
        self.refuses(self.attempt(self.tmp / "spans.json", *flags), "CAPTURE_MESSAGE_CONTENT")
