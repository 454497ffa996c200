"""Chat and embedding models, against loopback servers."""

import contextlib
import math
import os
import socket
import threading
import time
from unittest import mock

from tests.lab.servers import ServerCase, asked, completion
from tests.support import snapshot

KEY = "sk-test-0123456789abcdef"


class ChatTest(ServerCase):
    def chat(self, answer):
        return "--chat", self.serve(answer), "--model", "m"

    def test_names_are_mapped_there_and_back_and_no_answer_is_sent(self):
        flags = self.chat(lambda body: completion(body["tools"][0]["function"]["name"]))
        arguments = self.small(
            "request,answer,note\nhi,a_b,SECRET\n", catalog={"a.b": "x", "a_b": "y"}
        )
        self.assertEqual(self.routed(*arguments, *flags), ["a.b"])
        body, _ = self.seen[0]
        self.assertEqual([tool["function"]["name"] for tool in body["tools"]], ["a_b_2", "a_b"])
        self.assertEqual(body["messages"], [{"role": "user", "content": "hi"}])
        self.assertEqual(self.records[0]["tokens"], 105)

    def test_a_failure_is_never_a_refusal(self):
        replies = {
            "prose": (completion(text="<think>[mail()]</think>No need."), "^none$"),
            "cut": (completion(finish="length"), "cut short by length"),
            "html": ("<html>hello</html>", "unreadable reply"),
            "empty": ({"choices": []}, "unreadable reply"),
            "raw": (completion(text='<tool_call>{"name": "mail"'), "left in the text"),
            "bad": ((400, {"error": {"message": "too long"}}), "HTTP 400: too long"),
            "down": ((503, "<b>busy</b>"), "HTTP 503: busy"),
            "big": ("x" * 5000, "the reply is over"),
            "slow": (None, "timeout after 0.5 s"),
        }
        flags = self.chat(lambda body: replies[asked(body)][0] or time.sleep(1.5))
        with mock.patch("tool_lab.clients.web.MAX_REPLY", 4000):
            found = self.routed(
                *self.requests(*replies), *flags, "--retries", "0", "--timeout", "0.5"
            )
        for reason, (_, expected) in zip(found, replies.values()):
            self.assertRegex(reason, expected)
        labels = self.write(
            "labels.csv", "id,answer\n" + "".join(f"{n},none\n" for n in range(1, 10))
        )
        result = self.compare(
            *self.requests(*replies), "--labels", labels, "--predictions", self.tmp / "picks.jsonl"
        )
        self.assertEqual(
            [result["methods"]["picks"][key] for key in ("correct", "unanswered")], [1, 8]
        )

    def test_retry_after_is_honoured(self):
        waits, replies = [], [(429, {}, {"Retry-After": 7}), completion("mail")]
        with mock.patch("tool_lab.clients.model_server.time.sleep", waits.append):
            self.assertEqual(
                self.routed(*self.requests("a"), *self.chat(lambda _: replies.pop(0))), ["mail"]
            )
        self.assertAlmostEqual(max(waits), 7, delta=0.9)

    def test_a_wrong_setting_stops_at_once_and_the_key_is_written_nowhere(self):
        elsewhere = self.serve(lambda _: completion())
        reached = self.seen
        for reply, phrase in [
            ((401, {"error": {"message": f"Incorrect key {KEY}"}}), "Incorrect key ***"),
            ((404, {"error": "model 'm' not found"}), "model 'm' not found"),
            ((400, {"error": {"message": "model m does not support tools"}}), "does not support"),
            ((429, {"error": {"code": "insufficient_quota", "message": "pay"}}), "add credit"),
            ((302, "", {"Location": elsewhere}), "redirect"),
        ]:
            with mock.patch.dict(os.environ, MY_KEY=KEY):
                flags = self.chat(lambda _, reply=reply: reply)
                self.refuses(
                    self.route(*self.requests("a", "b"), *flags, "--key-env", "MY_KEY"), phrase
                )
            self.assertEqual(
                [headers["Authorization"] for _, headers in self.seen], [f"Bearer {KEY}"]
            )
            self.assertNotIn(KEY, self.last.err)
            self.assertEqual(sorted(snapshot(self.tmp)), ["catalog.json", "requests.csv"])
        self.assertEqual(reached, [])
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
            self.refuses(
                self.route(*self.requests("a"), "--chat", url, "--model", "m"), "no connection"
            )

    def test_a_choice_with_the_probability_of_its_name(self):
        tokens = [('{"tool": "', -9), ("ma", math.log(0.5)), ("il", math.log(0.8))]
        tokens += [('"', math.log(0.5)), ("}", -9), (' or {"tool": "mail"}', -9)]
        logs = {"content": [{"token": token, "logprob": log} for token, log in tokens]}
        replies = {
            "a": completion(text='{"tool": "mail"} or {"tool": "mail"}', logprobs=logs),
            "b": completion(text='{"tool": "none"}'),
            "c": completion(text='{"tool": "fax"}'),
        }
        found = self.routed(
            *self.requests(*replies),
            *self.chat(lambda body: replies[asked(body)]),
            "--ask",
            "choice",
        )
        self.assertEqual(
            (found[:2], [r.get("confidence") for r in self.records]),
            (["mail", "none"], [0.5 * 0.8 * 0.5, None, None]),
        )
        self.assertIn("names none of the options", found[2])
        schema = self.seen[0][0]["response_format"]["json_schema"]["schema"]
        self.assertEqual(schema["properties"]["tool"]["enum"], ["mail", "Taxi", "weather", "none"])

    def test_a_key_that_the_model_rejects_is_replaced(self):
        refusal = 400, {"error": {"message": "Unsupported parameter: 'max_tokens'"}}
        flags = self.chat(lambda body: refusal if "max_tokens" in body else completion("mail"))
        self.assertEqual(self.routed(*self.requests("a", "b"), *flags), ["mail"] * 2)
        self.assertEqual(
            [body.get("max_completion_tokens") for body, _ in self.seen], [None, 1024, 1024]
        )

    def test_options_that_a_model_rejects_are_left_out(self):
        def answer(body):
            if "temperature" in body:
                return 400, {"error": {"message": "`temperature` is deprecated for this model."}}
            if "logprobs" in body:
                return 403, {"error": {"message": "You are not allowed to request logprobs"}}
            return completion(text='{"tool": "mail"}')

        flags = *self.chat(answer), "--ask", "choice", "--extra", '{"max_completion_tokens": 7}'
        self.assertEqual(self.routed(*self.requests("a", "b"), *flags), ["mail"] * 2)
        self.assertEqual(len(self.seen), 4)
        limits = {(body.get("max_tokens"), body["max_completion_tokens"]) for body, _ in self.seen}
        self.assertEqual(limits, {(None, 7)})

    def test_an_error_inside_a_200(self):
        for error, tries in [({"code": 429}, 2), ({"message": "Rate limit hit"}, 2), ("odd", 1)]:
            replies = [(200, {"error": error}, {"Retry-After": 0}), completion("mail")]
            flags = self.chat(lambda _, replies=replies: replies.pop(0))
            self.route(*self.requests("a"), *flags, out=f"{len(str(error))}.jsonl")
            self.assertEqual((len(self.seen), self.last.code), (tries, 2 - tries))

    def test_a_moderated_request_is_one_row(self):
        error = {"message": "This model does not support that", "metadata": {"flagged_input": "a"}}
        flags = self.chat(lambda b: (403, {"error": error}) if asked(b) == "a" else completion())
        self.assertEqual(
            self.routed(*self.requests("a", "b"), *flags), [f"HTTP 403: {error['message']}", "none"]
        )

    def test_what_every_row_would_get_stops_the_run(self):
        many = {"error": {"message": "Invalid 'tools': array too long. Expected at most 128"}}
        for reply, phrase in [
            ((400, many), "--shortlist"),
            ((400, {"error": {"message": '"m" does not support chat'}}), "check --model"),
            ((429, {}, {"Retry-After": 86400}), "1,440 minutes"),
            ((503, {}, {"Retry-After": "Fri, 31 Dec 99999 23:59:59 GMT"}), "Retry-After"),
            ((302, "", {"Location": "http://[broken"}), "redirect"),
        ]:
            flags = self.chat(lambda _, reply=reply: reply)
            self.refuses(self.route(*self.requests("a", "b"), *flags), phrase)
            self.assertEqual(len(self.seen), 1)
        flags = self.chat(lambda body: (400, many) if len(body["tools"]) > 1 else completion())
        own_tools = self.small("request,tools\na,mail;Taxi\nb,mail\n")
        self.assertRegex(" ".join(self.routed(*own_tools, *flags)), "--shortlist K none$")

    def test_schemas_and_names_that_providers_accept(self):
        schema = {
            "$schema": "x",
            "anyOf": [{"properties": {"a": {"type": ["array", "null"]}}, "required": ["a"]}],
            "allOf": [{"$ref": "#/$defs/b"}],
            "$defs": {"b": {"properties": {"b": {"type": "ARRAY"}}, "required": ["b", "gone"]}},
        }
        rows = self.requests("a", catalog=[{"name": "3d", "inputSchema": schema}])
        self.assertEqual(self.routed(*rows, *self.chat(lambda _: completion("_3d"))), ["3d"])
        sent = self.seen[0][0]["tools"][0]["function"]["parameters"]
        items = {"items": {}}
        a, b = {"type": ["array", "null"], **items}, {"type": "array", **items}
        self.assertEqual(sent.pop("$defs")["b"]["properties"], {"b": b})
        self.assertEqual(
            sent, {"type": "object", "properties": {"a": a, "b": b}, "required": ["b"]}
        )

    def test_dripped_headers_do_not_extend_the_deadline(self):
        def drip(listener):
            with listener.accept()[0] as line, contextlib.suppress(OSError):
                line.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                for _ in range(400):
                    line.send(b"a")
                    time.sleep(0.05)
                finished.append(True)

        finished = []
        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=drip, args=(listener,), daemon=True).start()
            flags = "--chat", f"http://127.0.0.1:{listener.getsockname()[1]}", "--model", "m"
            reasons = self.routed(*self.requests("a"), *flags, "--timeout", "0.3", "--retries", "0")
        self.assertEqual((reasons, finished), (["timeout after 0.3 s"], []))

    def test_a_cut_prompt(self):
        flags = self.chat(lambda _: completion())
        for words, is_cut in [(90, False), (400, True)]:
            self.routed(*self.requests("word " * words), *flags, "--restart")
            self.assertEqual("so it cut the prompt" in self.last.err, is_cut)

    def test_the_shortlist_and_the_usage_reach_the_comparison(self):
        flags = self.chat(lambda body: completion(body["tools"][0]["function"]["name"]))
        self.assertEqual(
            self.routed(*self.small(), *flags, "--shortlist", "1", "--jobs", "3"),
            ["mail", "Taxi", "weather", "mail"],
        )
        # Where the table wraps depends on how wide the measured times print.
        with mock.patch("tool_lab.comparison.printout.duration", return_value="4.25 ms"):
            result = self.compare(*self.small(), "--predictions", self.tmp / "picks.jsonl")
        mine = result["methods"]["picks"]
        self.assertEqual(
            (
                mine["not_shortlisted"]["count"],
                mine["not_shortlisted"]["of"],
                mine["usage"]["tokens"],
            ),
            (1, 3, 420),
        )
        self.assertRegex(self.last.out, "(?s)median +p95.* tokens\npicks [*] +420\n[*] is")


class EmbeddingsTest(ServerCase):
    def test_each_text_once_and_a_bad_one_fails_alone(self):
        vectors = {
            "mail: send letters": [2, 0],
            "Taxi: заказать машину": [0, 1],
            "weather: rain forecast": [-1, -1],
            "a": [4, 3],
            "b": [3, 4],
        }

        def answer(body):
            if "bad" in body["input"]:
                return 400, {"error": "too long"}
            items = [
                {"index": n, "embedding": vectors[text]} for n, text in enumerate(body["input"])
            ]
            return {"data": items[::-1]}

        flags = "--embeddings", self.serve(answer), "--model", "m", "--jobs", "2"
        found = self.routed(*self.requests(*["a", "bad", "b"] * 20), *flags)
        self.assertEqual(found, ["mail", "HTTP 400: too long", "Taxi"] * 20)
        self.assertAlmostEqual(self.records[0]["confidence"], 0.8, places=5)
        embedded = [
            text for body, _ in self.seen if "bad" not in body["input"] for text in body["input"]
        ]
        self.assertEqual(sorted(embedded), sorted(vectors))

    def embedder(self, most_tokens, longest=10**6):
        def answer(body):
            if max(map(len, body["input"])) > longest:
                return 400, {"error": "too long"}
            tokens = sum(min(most_tokens, len(text.split())) for text in body["input"])
            items = [{"embedding": [1, 1]} for _ in body["input"]]
            return {"data": items, "usage": {"prompt_tokens": tokens}}

        return "--embeddings", self.serve(answer), "--model", "m"

    def test_one_text_that_the_server_cuts_among_many(self):
        rows = self.requests(*(f"short text {n}" for n in range(30)), "word " * 140)
        for most_tokens, is_cut in [(128, True), (20, True), (200, False)]:
            self.routed(*rows, *self.embedder(most_tokens), "--restart")
            self.assertEqual("the server cut a text of 699" in self.last.err, is_cut)

    def test_max_chars_asks_only_for_the_rows_that_it_changes(self):
        arguments = *self.requests("short", "a" * 550, "b" * 700), *self.embedder(999, 600)
        self.assertIn("--max-chars", self.routed(*arguments)[2])
        for limit, expected in [(600, {"b" * 600}), (500, {"a" * 500, "b" * 500})]:
            self.seen.clear()
            self.assertEqual(self.routed(*arguments, "--max-chars", limit), ["mail"] * 3)
            sent = {text for body, _ in self.seen for text in body["input"]}
            self.assertEqual({text for text in sent if " " not in text}, expected)
