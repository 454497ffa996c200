"""Claude Code's and Codex's transcripts: which lines are requests, and what each one got."""

import csv
import gzip
import hashlib
import json
import uuid
from unittest import mock

from tests.lab.servers import ServerCase
from tests.lab.support import CATALOG, picks
from tests.support import call, jsonl
from tool_lab import gate
from tool_lab.core.types import Call, Message, described
from tool_lab.readers.requests.dataset import read_requests
from tool_lab.readers.requests.roles import RequestOptions


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def reply(*parts, ending=None, **more):
    message = {"role": "assistant", "content": list(parts), "stop_reason": ending}
    return {"type": "assistant", "message": message, **more}


def text(words, kind="text"):
    return {"type": kind, "text": words}


def use(name, **arguments):
    return {"type": "tool_use", "id": "t", "name": name, "input": arguments}


def claude(*lines):
    return jsonl({"uuid": f"u{n}", "sessionId": "s", **line} for n, line in enumerate(lines))


def item(**payload):
    return {"type": "response_item", "payload": payload}


def says(role, words):
    return item(type="message", role=role, content=[text(words, "input_text")])


RESULT = user([{"type": "tool_result", "tool_use_id": "t", "content": "ok"}])
DONE, MAIL = reply(text("Done.")), reply(use("mail", to="Ann"), ending="tool_use")
REMINDER = "<system-reminder>Hush.</system-reminder>"


class TranscriptsTest(ServerCase):
    def read(self, content, *flags, name="t.jsonl"):
        """Each request with its logged pick, where nothing is right."""
        data, *catalog = self.small(content, name)
        ids = [task.id for task in self.tasks(data)]
        labels = self.write("l.csv", "id,answer\n" + "".join(f"{key},none\n" for key in ids))
        self.result = self.compare(data, *catalog, "--labels", labels, *flags)
        return list(zip((task.request for task in self.tasks(data)), picks(self.result, "logged")))

    def tasks(self, path):
        with mock.patch("sys.stderr"):
            return read_requests(path, RequestOptions(with_answers=False), described(CATALOG)).tasks

    def test_what_is_no_request_and_what_ends_a_reply(self):
        lines = [{"type": "summary"}, user("Caveat", isMeta=True)]
        lines += [user([text(REMINDER), text("a")]), reply({"type": "thinking"}), DONE]
        lines += [user("side", isSidechain=True), {**reply(text("Aside.")), "isSidechain": True}]
        lines += [user(REMINDER), user("So far...", isCompactSummary=True), MAIL, RESULT]
        for request, event in [
            ("b", user("<bash-input>ls</bash-input>")),
            ("c", user("<task-notification>done</task-notification>")),
            ("d", user([{"type": "image"}])),
            ("e", user([text("[Request interrupted by user]")])),
        ]:
            lines += [user(request), DONE, event, MAIL]
        failed = reply(text("API Error"), isApiErrorMessage=True)
        lines += [user("f"), DONE, failed, user("g"), failed, DONE, user("h")]
        lines += [user("i"), reply(text("Let me"), ending="max_tokens")]
        lines += [user("j"), DONE, reply({"type": "action_v9"}), user("<b>k</b>"), DONE]
        expected = ["mail", "none", "none", "none", None, None, "none", None, None, None, "none"]
        self.assertEqual(
            self.read(claude(*lines)), list(zip([*"abcdefghij", "<b>k</b>"], expected))
        )
        for count in (
            "subagents' lines (1)",
            "commands (1)",
            "replies to no request (4)",
            "API errors (2)",
        ):
            self.assertIn(count, self.last.said)

    def test_a_reply_that_is_broken_off(self):
        read, typed = (
            reply(text("Let me look."), use("Read"), ending="tool_use"),
            {"type": "queued_command", "prompt": "b"},
        )
        declined = {
            "type": "tool_result",
            "is_error": True,
            "content": "The user doesn't want to proceed with this tool use.",
        }
        lines = [user("a"), read, RESULT, {"type": "attachment", "attachment": typed}, MAIL]
        notices = [
            {**typed, "commandMode": "task-notification"},
            {**typed, "origin": {"kind": "peer"}},
        ]
        lines += [{"type": "attachment", "attachment": one} for one in notices]
        lines += [user("from an agent", origin={"kind": "peer"})]
        lines += [
            user("c"),
            read,
            user([declined]),
            MAIL,
            user("d"),
            read,
            RESULT,
            DONE,
            user("e"),
            read,
            RESULT,
        ]
        expected = list(zip("abcde", [None, "mail", None, "none", None]))
        self.assertEqual(self.read(claude(*lines), "--ignore-calls", "Read"), expected)
        lines = [
            says("user", "a"),
            says("assistant", "Let me."),
            item(type="function_call", name="sh", call_id="c"),
        ]
        self.assertEqual(self.read(jsonl(lines), "--ignore-calls", "sh"), [("a", None)])

    def test_labels_outlive_a_transcript_and_repeats_in_other_conversations_count(self):
        for n in range(9):
            self.write(
                f"logs/{n}.jsonl", claude(user(f"a{n}"), DONE, user("Yes", uuid=f"y{n}"), MAIL)
            )
        data = self.tmp / "logs", *self.small()[1:]
        self.compare(*data, "--labels", "logged")
        labels = self.write("l.csv", (self.tmp / "out" / "rows.csv").read_bytes())
        (self.tmp / "logs" / "0.jsonl").unlink()
        self.compare(*data, "--labels", labels)
        self.assertIn("left out 2 rows", self.last.err)
        old = (self.tmp / "out").rename(self.tmp / "old")
        self.compare(*data, "--labels", labels, "--ignore-calls", "mail")
        self.assertEqual(call(gate, old, self.tmp / "out", "--method", "logged").code, 1)
        rows = self.small("request,answer\nYes,mail\n")
        self.assertEqual(self.counts("logs", *rows, "--predictions", data[0]), (1, 0, 0, 0))
        self.write("logs/z.jsonl", claude(user("Yes"), DONE))
        self.refuses(self.attempt(*rows, "--predictions", data[0]), "either could be meant")

    def test_codex(self):
        lines = [{"type": "session_meta", "payload": {"id": "s"}}, says("developer", "Be brief.")]
        lines += [
            says("user", "# AGENTS.md instructions for /x"),
            says("user", "<environment_context>/</environment_context>"),
        ]
        lines += [says("user", "# Context from my IDE\n## My request for Codex:\na")]
        lines += [{"type": "event_msg", "payload": {"type": "user_message", "message": "a"}}]
        lines += [
            item(type="reasoning"),
            item(type="function_call", name="mail", arguments="{}", call_id="c"),
        ]
        lines += [item(type="function_call_output", call_id="c", output="ok")]
        lines += [says("user", "b"), item(type="ghost_snapshot"), says("assistant", "No.")]
        lines += [
            says("user", "c"),
            says("assistant", "Hm"),
            {"type": "event_msg", "payload": {"type": "turn_aborted"}},
        ]
        self.assertEqual(self.read(jsonl(lines)), [("a", "mail"), ("b", "none"), ("c", None)])
        called = Message("assistant", "", (Call("mail", {}, "c"),))
        earlier = [
            Message("system", "Be brief."),
            Message("user", "a"),
            called,
            Message("tool", "ok", call_id="c"),
        ]
        self.assertEqual(list(self.tasks(self.tmp / "t.jsonl")[1].earlier), earlier)
        lines[0]["payload"]["source"] = {"subagent": "review"}
        self.refuses(
            self.attempt(*self.small(jsonl(lines), "t.jsonl")), "no turn of a user", "subagents"
        )

    def test_skills_and_ignored_calls(self):
        turns = [
            [use("Read"), use("Skill", skill="/mail")],
            [use("TodoWrite"), text("Done.")],
            [use("Skill", skill="other"), use("weather")],
            [use("Read")],
        ]
        content = claude(
            *(line for n, parts in enumerate(turns) for line in [user(str(n)), *map(reply, parts)])
        )
        for flags, expected in [
            ([], ["Read", "TodoWrite", "other", "Read"]),
            (["--ignore-calls", "Read,Todo*"], ["mail", "none", "other", None]),
            (["--ignore-calls", "unlisted"], ["mail", "none", "weather", None]),
        ]:
            self.assertEqual([pick for _, pick in self.read(content, *flags)], expected)
        self.assertIn("4 calls ignored, to 'Read'", self.last.said)
        logged = *self.small(content, "t.jsonl"), "--labels", "logged"
        self.refuses(self.attempt(*logged), "'Read'", "--ignore-calls unlisted")
        rows = self.compare(*logged, "--ignore-calls", "unlisted")["rows"]
        self.assertEqual([row["answer"] for row in rows], ["mail", "none", "weather"])

    def test_a_growing_transcript_keeps_its_ids_and_may_end_in_half_a_line(self):
        whole = claude(user("a"), MAIL, user("a"), DONE, MAIL, user("b"), DONE)
        ids = [task.id for task in self.tasks(self.write("later.jsonl", whole))]
        cut = whole[: whole.rindex("tool_use")]
        self.assertEqual(self.read(cut), [("a", "mail"), ("a", None)])
        self.assertEqual(([row["id"] for row in self.result["rows"]], len(set(ids))), (ids[:2], 3))
        self.assertIn("line 5: cut off", self.last.err)
        self.refuses(self.attempt(*self.small(f"{cut}\n{whole}", "t.jsonl")), "line 5", "mend")

    def test_a_folder_with_copies_and_other_files(self):
        first = user("a", uuid=str(uuid.UUID(int=1)))
        packed = gzip.compress(
            ("\ufeff" + claude(user("c"), MAIL)).replace("\n", "\r\n\r\n").encode()
        )
        self.write("logs/x/1.jsonl", claude(first, MAIL))
        self.write("logs/x/2.jsonl", claude(first, MAIL, user("b"), DONE))
        self.write("logs/y/1.jsonl.gz", packed)
        self.write("logs/history.jsonl", '{"text": "a"}\n')
        arguments = self.tmp / "logs", *self.small()[1:], "--labels", "logged"
        result = self.compare(*arguments)
        expected = [("x/1.jsonl", "mail"), ("x/2.jsonl", "none"), ("y/1.jsonl.gz", "mail")]
        self.assertEqual([(row["group"], row["answer"]) for row in result["rows"]], expected)
        self.assertEqual(result["rows"][0]["id"], first["uuid"])
        self.assertRegex(
            self.last.out + self.last.err, r"(?s)copies of a turn \(1\).*history\.jsonl"
        )
        with mock.patch("tool_lab.readers.conversations.turns.WORTH_A_FORK", 0):
            self.assertEqual(self.compare(*arguments), result)
        for path in self.tmp.glob("logs/*/1*"):
            digest = self.compare(path, *arguments[1:])["inputs"]["dataset"]
            self.assertEqual(digest, hashlib.sha256(path.read_bytes()).hexdigest())

    def test_as_predictions_and_as_examples(self):
        lines = [
            user("is it cold"),
            reply(use("weather")),
            user("other"),
            DONE,
            user("send two letters"),
            DONE,
        ]
        folder = self.write("logs/t.jsonl", claude(*lines)).parent
        result = self.compare(*self.small(), "--predictions", f"mine={folder}", "--allow-missing")
        self.assertEqual(picks(result, "mine"), ["none", None, None, "weather"])
        self.assertIn("1 other turn left out", self.last.out)
        result = self.compare(
            folder, *self.small()[1:], "--labels", "logged", "--predictions", f"mine={folder}"
        )
        self.assertEqual(result["methods"]["mine"]["correct"], 3)
        rows = self.small("request,answer\nso cold,weather\nhi,none\n")
        result = self.compare(*rows, "--examples", folder, "--threshold", "learned=0")
        self.assertEqual(picks(result, "learned")[0], "weather")

    def test_earlier_turns_stay_within_a_window_and_begin_anew_at_a_summary(self):
        lines = [
            user("a"),
            DONE,
            user("b"),
            DONE,
            user("c"),
            DONE,
            user("S", isCompactSummary=True),
            DONE,
            user("d"),
        ]
        path = self.write("t.jsonl", claude(*lines))
        for window, third in [(10**6, ["a", "Done.", "b", "Done."]), (1, ["b", "Done."])]:
            with mock.patch("tool_lab.readers.conversations.turns.WINDOW", window):
                texts = [[message.text for message in task.earlier] for task in self.tasks(path)]
            self.assertEqual(texts, [[], ["a", "Done."], third, ["S", "Done."]])

    def test_the_seal_covers_earlier_turns_and_a_run_grows_with_the_transcript(self):
        lines = [user("a"), reply(text("Shall I?")), user("Yes"), DONE]
        function = "--python", f"{self.write('r.py', 'def route(request): pass')}:route"
        for content in (claude(*lines[:3]), claude(*lines, user("b"), DONE)):
            self.routed(*self.small(content, "t.jsonl"), *function)
        self.assertIn("Wrote 3 rows", self.last.out)
        flags = "--labels", "logged", "--predictions", self.tmp / "picks.jsonl"
        self.compare(*self.small(content, "t.jsonl"), *flags)
        self.assertIn(json.dumps("user: a\nassistant: Shall I?"), self.report())
        with open(self.tmp / "out" / "rows.csv", encoding="utf-8-sig") as sheet:
            self.assertEqual(
                [row["earlier turns"] for row in csv.DictReader(sheet)][:2],
                ["", "user: a\nassistant: Shall I?"],
            )
        edited = self.small(content.replace("Shall", "May"), "t.jsonl")
        self.assertEqual(self.attempt(*edited, *flags).code, 1)
        self.assertIn("the earlier turns changed", self.last.err)
        self.refuses(self.route(*edited, *function), "other turns")
