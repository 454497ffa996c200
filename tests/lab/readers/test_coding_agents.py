"""Subagents, commands, rewinds, forks and scripts in the files of Claude Code and Codex."""

import json
from unittest import mock

from tests.lab.episodes.logs import EpisodesCase, expects, kinds, said
from tests.lab.readers.log_writers import (
    Talk,
    Use,
    claude_code,
    codex,
    completed,
    rollout_item,
    rollout_text,
)
from tests.lab.support import CATALOG
from tests.support import jsonl
from tool_lab.core.types import described
from tool_lab.readers.requests.dataset import read_requests
from tool_lab.readers.requests.roles import RequestOptions

CANCEL, PAY = Use("c1", "cancel", {"order": "A"}, "ok"), Use("c2", "pay", {"sum": 5}, "ok")
TALK, ERRAND = Talk("Do it.", [CANCEL], "Done."), Talk("See to it.", [CANCEL], "Seen to.")


class AgentCase(EpisodesCase):
    def faults_in(self, name, **more):
        cases = self.lines("cases.jsonl", [expects("a", CANCEL[1:3], **more)])
        flags = "--cases", cases, "--writes", "cancel,pay,apply_patch"
        return list(map(kinds, self.scored(self.tmp / name, *flags)["rows"]))

    def faults_of(self, lines, **more):
        self.lines("logs/a.jsonl", lines)
        return self.faults_in("logs/a.jsonl", **more)[0]

    def turns(self, name):
        """Each request, with what the user said before it."""
        with mock.patch("sys.stderr"):
            options = RequestOptions(with_answers=False)
            tasks = read_requests(self.tmp / name, options, described(CATALOG)).tasks
        return [(t.request, [m.text for m in t.earlier if m.role == "user"]) for t in tasks]


def after(parent, request, uses=(), name=None):
    lines = claude_code(Talk(request, list(uses), "Done."), name or request)
    lines[0]["parentUuid"] = parent
    return lines


class ClaudeCodeTest(AgentCase):
    def test_a_subagents_calls_count_and_its_words_do_not(self):
        lines = claude_code(TALK._replace(uses=[Use("d", "Agent", {}, "Seen to.")]))
        self.assertEqual(self.faults_of(lines), ["unjudged"])
        work = [{**line, "isSidechain": True} for line in claude_code(ERRAND, "sub")]
        self.lines("logs/a/subagents/agent-7.jsonl", work)
        self.assertEqual(self.faults_of(lines), ["unjudged"])
        lines[2]["toolUseResult"] = {"agentId": "7"}
        self.assertEqual(self.faults_of(lines), [])
        del lines[2]["toolUseResult"]
        self.write("logs/a/subagents/agent-7.meta.json", json.dumps({"toolUseId": "d"}))
        self.assertEqual(self.faults_of(lines, says=["Seen to"]), ["unsaid"])
        self.assertEqual((self.faults_in("logs"), self.turns("logs")), ([[]], [("Do it.", [])]))
        self.write("logs/a/subagents/agent-7.jsonl", jsonl(work)[:-9])
        self.assertEqual(self.faults_of(lines), ["unjudged"])

    def test_a_slash_command_is_a_request_if_the_model_answers_it(self):
        def command(name, more=""):
            text = f"<command-message>x</command-message><command-name>/{name}</command-name>{more}"
            return {"type": "user", "message": said(text, "user")}

        printed = said("<local-command-stdout>ok</local-command-stdout>", "user")
        lines = [command("model"), {"type": "user", "message": printed}]
        lines += [command("undo", "<command-args>order A</command-args>")]
        lines += [{"type": "user", "isMeta": True, "message": said("The skill's text", "user")}]
        self.assertEqual(self.faults_of([*lines, *claude_code(TALK)[1:]]), [])
        self.assertEqual(self.turns("logs"), [("/undo order A", [])])
        typed = "What does <command-name>/undo</command-name> do?"
        self.lines("logs/a.jsonl", claude_code(TALK._replace(request=typed)))
        self.assertEqual(self.turns("logs"), [(typed, [])])

    def test_lines_that_are_written_again_count_once(self):
        lines = claude_code(TALK)
        self.assertEqual(self.faults_of([*lines, *lines, *after("s3", "b")]), [])
        self.assertEqual(self.turns("logs"), [("Do it.", []), ("b", ["Do it."])])

    def test_a_rewound_turn_ran_but_is_no_earlier_turn(self):
        lines = claude_code(TALK) + after("s3", "b", [PAY]) + after("s3", "c") + after("c1", "d")
        self.assertEqual(self.faults_of(lines + after(None, "e")), ["spurious"])
        first = ["Do it."]
        expected = [("Do it.", []), ("b", first), ("c", first), ("d", [*first, "c"]), ("e", [])]
        self.assertEqual(self.turns("logs"), expected)

    def test_a_damaged_file_in_a_folder_is_named_and_left_out(self):
        whole = jsonl(claude_code(TALK))
        self.write("logs/a.jsonl", whole)
        self.write("logs/b.jsonl", jsonl(claude_code(ERRAND, "x")) + "{oops\n" + whole)
        self.assertEqual((self.faults_in("logs"), self.turns("logs")), ([[]], [("Do it.", [])]))
        self.assertIn("b.jsonl, line 5", self.last.out)


class CodexTest(AgentCase):
    def scripted(self, *events):
        opening, request, reply = codex(TALK._replace(uses=[]))
        source = "await tools.mcp__shop__cancel({order: 'A'})"
        script = rollout_item(type="custom_tool_call", name="exec", call_id="s", input=source)
        output = rollout_item(type="custom_tool_call_output", call_id="s", output="Completed")
        return self.faults_of([opening, request, script, *events, output, reply])

    def test_calls_inside_a_script(self):
        made = {"server": "shop", "tool": "cancel", "arguments": CANCEL.arguments}
        item = {"type": "McpToolCall", "id": "exec-1", **made}
        done = completed(**item, status="completed")
        refused = ["missed", "refused"]

        def older(kind, **payload):
            return {"type": "event_msg", "payload": {"type": kind, "call_id": "exec-2", **payload}}

        for events, faults in [
            ([done], []),
            ([completed(**item, status="declined")], refused),
            ([completed(**item, status="completed", result={"isError": True})], refused),
            ([older("mcp_tool_call_end", invocation=made, result={"Ok": {}})], []),
            ([older("mcp_tool_call_end", invocation=made, result={"Err": "no"})], refused),
            ([done, older("patch_apply_end", success=True)], ["spurious"]),
            ([done, older("patch_apply_end", success=False)], ["refused"]),
            ([done, completed(type="Teleport", id="exec-3")], ["unjudged"]),
            ([], ["unjudged"]),
        ]:
            self.assertEqual(self.scripted(*events), faults, events)

    def test_a_failure_with_no_event(self):
        lines = codex(TALK._replace(uses=[CANCEL._replace(result="unsupported call: cancel")]))
        del lines[3]
        self.assertEqual(self.faults_of(lines), ["missed", "refused"])

    def test_a_subagent_and_what_it_inherits(self):
        spawn = Use("d", "spawn_agent", {}, '{"agent_id": "child"}')
        lines = codex(TALK._replace(uses=[spawn]))
        self.lines("alone/a.jsonl", lines)
        self.assertEqual(self.faults_in("alone"), [["unjudged"]])
        meta = {"id": "child", "parent_thread_id": "s", "source": {"subagent": {}}}
        opening, *own = codex(ERRAND, **meta, subagent_history_start_ordinal=6)
        inherited = codex(TALK._replace(uses=[PAY]))[1:]
        work = [{**line, "ordinal": n} for n, line in enumerate([opening, *inherited, *own])]
        self.lines("logs/child.jsonl", work)
        self.assertEqual(self.faults_of(lines), [])
        self.assertEqual((self.faults_in("logs"), self.turns("logs")), ([[]], [("Do it.", [])]))

    def test_a_fork_repeats_no_turn_and_a_rollback_withdraws_one(self):
        parent = codex(TALK)
        opening, *own = codex(Talk("b", [], "No."), id="fork", forked_from_id="s")
        back = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}
        self.lines("logs/b.jsonl", parent)
        self.lines("logs/a.jsonl", [opening, *parent, *own, back, rollout_text("user", "c")])
        expected = [("b", ["Do it."]), ("c", ["Do it."]), ("Do it.", [])]
        self.assertEqual(self.turns("logs"), expected)

    def test_texts_that_nobody_typed(self):
        lines = codex(TALK)
        tagged = rollout_text("user", "Plain words of the client")
        sources = {"content_item_kinds": ["plugins.notice"]}
        tagged["payload"]["internal_chat_message_metadata_passthrough"] = sources
        texts = "<skill>\n<name>x</name>", '<hook_prompt id="1">Go', "<recommended_plugins>\n-"
        lines[2:2] = [tagged, *(rollout_text("user", text) for text in texts)]
        self.assertEqual((self.faults_of(lines), self.turns("logs")), ([], [("Do it.", [])]))
