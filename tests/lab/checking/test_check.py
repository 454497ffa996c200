"""check.py, against a live MCP server whose descriptions change and a mock model."""

import json
import re
import shutil
import sys
import time
from unittest import mock

from tests.lab.servers import ServerCase, asked, completion
from tests.support import ROOT, call, jsonl, read_json, read_jsonl, spawn
from tool_lab import check, compare, gate

SERVER = """
import json, sys
source = json.load(open(sys.argv[1]))
schema = {"type": "object"}
tools = [{"name": n, "description": d, "inputSchema": schema} for n, d in source[0].items()]
hello = {"protocolVersion": "2025-06-18", "instructions": source[1]}
for request in map(json.loads, sys.stdin):
    result = {"initialize": hello, "tools/list": {"tools": tools}}.get(request["method"])
    reply = {"result": result} if result else {"error": {"code": -32601}}
    if "id" in request:
        print(json.dumps({"id": request["id"], **reply}), flush=True)
"""
TOOLS = {"mail": "Send a letter", "taxi": "Book a ride", "weather": "Give the forecast"}
SPOILT = {**TOOLS, "taxi": "TODO"}
WORDS = {"mail": "letter", "taxi": "ride", "weather": "forecast", "none": "hello"}


def requests(each):
    return [
        {"request": f"{word} n{number}x", "answer": name}
        for name, word in WORDS.items()
        for number in range(each)
    ]


def by_first_word(body):
    word = asked(body).split()[0]
    for tool in (entry["function"] for entry in body["tools"]):
        if word in tool["description"]:
            return completion(tool["name"], None, arguments='{"to": "<b>Ann"}')
    return completion(text="Which one?")


class CheckCase(ServerCase):
    def setUp(self):
        super().setUp()
        self.model = by_first_word
        self.url = self.serve(lambda body: self.model(body))

    def check(self, out, *flags, tools=TOOLS, rows=None, baseline=None, hello="", code=0):
        source = self.write("source.json", json.dumps([tools, hello]))
        entry = {"command": sys.executable, "args": [str(self.write("s.py", SERVER)), str(source)]}
        config = self.write("mcp.json", json.dumps({"mcpServers": {"mine": entry}}))
        data = self.write("rows.jsonl", jsonl(rows or requests(10)))
        flags += ("--baseline", self.tmp / baseline) if baseline else ()
        self.seen.clear()
        model = "--chat", self.url, "--model", "m", "--retries", "0"
        self.last = call(check, data, "--catalog", config, *model, *flags, "--out", self.tmp / out)
        self.assertEqual(self.last.code, code, self.last.out + self.last.err)
        return read_json(self.tmp / out / "gate.json")

    def text(self, path):
        return (self.tmp / path).read_text("utf-8")


class CheckTest(CheckCase):
    def test_a_spoilt_description_fails(self):
        self.assertEqual(self.check("old")["verdict"], "none")
        result = self.check("new", tools=SPOILT, baseline="old", code=1)
        self.assertEqual((result["failed_tools"], result["changed_tools"]), (["taxi"], ["taxi"]))
        self.assertRegex(self.last.out, r"\ntaxi +10 +0 -> 10 +0 +no tool 10\n")
        self.assertIn("placeholder_description ('taxi')", self.last.out)
        card = self.text("new/report.html").split('<article class="card">')[1]
        for part in ("Book a ride", "TODO", "10 of 10", "0 of 10", "ride n3x", "Which one?"):
            self.assertIn(part, card)

    def test_a_wrong_pick_shows_its_arguments_as_text(self):
        self.check("out", tools={**TOOLS, "mail": "Send a letter or a ride"})
        triggers = read_json(self.tmp / "out/comparison.json")["methods"]["model"]["triggers"]
        self.assertEqual(
            {t["tool"]: (t["needed"], t["missed"], t["needless"], t["instead"]) for t in triggers},
            {"mail": (10, 0, 10, {}), "taxi": (10, 10, 0, {"mail": 10}), "weather": (10, 0, 0, {})},
        )
        self.assertIn("&lt;b&gt;Ann", self.text("out/report.html"))
        self.assertNotIn("<b>Ann", self.text("out/report.html"))

    def test_the_other_scripts_agree_with_its_files(self):
        self.check("old", hello="Be careful.")
        ours = self.check("new", tools=SPOILT, baseline="old", hello="Be careful.", code=1)
        old, new = self.tmp / "old", self.tmp / "new"
        self.assertEqual(call(gate, old, new, "--json", self.tmp / "g.json").code, 1)
        self.assertEqual(read_json(self.tmp / "g.json"), ours)
        flags = "--catalog", new / "tools.json", "--predictions", f"model={new / 'picks.jsonl'}"
        self.succeeds(call(compare, self.tmp / "rows.jsonl", *flags, "--out", self.tmp / "c"))
        theirs, ours = (
            read_json(folder / "comparison.json")["methods"]["model"]
            for folder in (self.tmp / "c", new)
        )
        self.assertEqual({**theirs, "is_agent": True}, ours)

    def test_an_answer_is_reused_only_for_the_same_question(self):
        self.check("old")
        added = [{"request": "ride home", "answer": "taxi"}, *requests(10)[1:]]
        for how, count in [
            ({}, 0),
            ({"baseline": "old"}, 0),
            ({"rows": added}, 1),
            ({"tools": SPOILT}, 40),
            ({"baseline": "old"}, 0),
            ({"hello": "Be careful."}, 40),
        ]:
            self.check("new" if how else "old", **how)
            self.assertEqual(len(self.seen), count, how)
        self.check("old", "--system", "Be brief.")
        self.assertEqual(len(self.seen), 40)
        self.check("old", "--system", "Be brief.", "--restart")
        self.assertEqual(len(self.seen), 40)
        self.assertEqual(list(self.tmp.glob("*/picks-old*")), [])

    def test_an_outage_loses_no_answer_and_is_no_pass(self):
        self.check("old")
        self.check("new", baseline="old")
        picks = self.text("new/picks.jsonl")
        self.model = lambda body: (500, {}) if "n3x" in asked(body) else by_first_word(body)
        result = self.check("new", "--system", "New.", baseline="old", code=2)
        self.assertEqual(result["gaps"][0]["kind"], "unanswered")
        self.assertEqual(self.text("new/picks-old1.jsonl"), picks)
        self.model = by_first_word
        self.check("new", "--system", "New.", baseline="old")
        self.assertEqual(len(self.seen), 4)

    def test_a_run_that_stops_leaves_no_pass(self):
        self.check("old")
        gone = {"mail": TOOLS["mail"]}
        for how in [{"tools": gone}, {"tools": None}, {"baseline": "nowhere"}]:
            self.assertEqual(self.check("new", baseline="old")["verdict"], "passed")
            self.assertEqual(
                self.check("new", **{"baseline": "old", **how}, code=2)["verdict"], "none"
            )
            self.assertIn("NO VERDICT", self.text("new/gate.md"))

    def test_mistakes_are_found_before_the_model_is_asked(self):
        for flags in (["--never", "taxy"], ["--fail-if", "x"], ["--cost", "x=1"]):
            self.check("out", *flags, code=2)
            self.assertEqual(self.seen, [])

    def test_a_new_name_hides_no_loss_and_is_no_gain(self):
        self.check("old")
        rows = [{**row, "answer": row["answer"].replace("taxi", "cab")} for row in requests(10)]
        tools = {name.replace("taxi", "cab"): text for name, text in TOOLS.items()}
        [method] = self.check("new", tools=tools, rows=rows, baseline="old")["methods"]
        self.assertEqual((method["fixed"], method["broken"]), ([], []))
        tools["cab"] = "TODO"
        result = self.check("new", tools=tools, rows=rows, baseline="old", code=1)
        self.assertEqual(result["failed_tools"], ["cab"])

    def test_another_model_is_named(self):
        self.check("old")
        self.assertEqual(self.check("new", baseline="old")["changed_settings"], [])
        result = self.check("new", "--model", "other", baseline="old")
        self.assertEqual(result["changed_settings"], ["the --model of model"])
        self.assertIn("the --model of model", self.last.out)

    def test_only_its_own_files_are_replaced(self):
        self.check("edited")
        for name in ("edited/tools.json", "a/tools.json", "b/rows.csv"):
            path = self.write(name, "mine")
            self.write(f"{path.parent.name}/gate.json", "{}")
            self.check(path.parent.name, code=2)
            self.assertEqual((self.text(name), self.seen), ("mine", []))

    def test_a_first_run_with_a_long_outage_is_no_baseline(self):
        self.model = lambda body: (500, {}) if "ride" in asked(body) else by_first_word(body)
        self.check("out", code=2)
        self.model = lambda body: (500, {}) if "n3x" in asked(body) else by_first_word(body)
        self.check("out")
        self.assertEqual(len(self.seen), 10)
        self.assertNotIn("--baseline", self.last.out)

    def test_the_baseline_is_never_the_output(self):
        self.check("old")
        files = {path: path.read_bytes() for path in (self.tmp / "old").iterdir()}
        self.check("old", tools=SPOILT, baseline="old", code=2)
        self.assertEqual({path: path.read_bytes() for path in files}, files)

    def test_a_model_that_answers_nothing_is_no_baseline(self):
        self.model = lambda _: completion(text="", finish="length")
        self.check("out", code=2)

    def test_the_job_in_the_manual(self):
        job = (ROOT / "docs/checking.md").read_text("utf-8").replace("\\\n", "")
        self.check("evals/baseline")
        shutil.copy(self.tmp / "rows.jsonl", self.tmp / "evals/requests.jsonl")
        shutil.copy(self.tmp / "mcp.json", self.tmp / ".mcp.json")
        job = job.replace("https://api.openai.com/v1", self.url).replace("YOUR_MODEL", "m")
        steps = re.findall(r"python3 vendor/tool-or-none/(.*)", job.replace(".csv", ".jsonl"))
        for tools, codes in (TOOLS, [0, 0]), (SPOILT, [1, 1]):
            self.write("source.json", json.dumps([tools, ""]))
            commands = [(ROOT / name, *flags) for name, *flags in map(str.split, steps)]
            self.assertEqual([spawn(*words, cwd=self.tmp).code for words in commands], codes)

    def test_the_printout_fits_a_screen(self):
        tools = {f"tool_{'long' * 14}_{n}": f"w{n}x" for n in range(40)}
        rows = [{"request": f"w{n}x {k}", "answer": t} for n, t in enumerate(tools) for k in "abc"]
        self.check("old", "--hold-back", "0.3", tools=tools, rows=rows)
        mixed = dict(zip(tools, reversed(tools.values())))
        self.check("new", tools=mixed, rows=rows, baseline="old", code=1)
        lines = self.last.out.splitlines()
        self.assertLessEqual(len(lines), 24, self.last.out)
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertIn("FAILED", self.last.out)


class HoldBackTest(CheckCase):
    def improved(self, old_flags, new_flags, *, tools=TOOLS, rows=None):
        rows = rows or requests(40)
        for name in ("old", "new"):
            shutil.rmtree(self.tmp / name, ignore_errors=True)
        self.check("old", *old_flags, tools=SPOILT, rows=rows)
        return self.check("new", *new_flags, tools=tools, rows=rows, baseline="old")["improved"]

    def held_back(self, folder):
        rows = read_json(self.tmp / folder / "comparison.json")["rows"]
        return [row["request"] for row, r in zip(requests(40), rows) if "held_back" in r]

    def test_a_gain_needs_rows_that_both_runs_held_back(self):
        held = "--hold-back", "40%"
        self.assertTrue(self.improved(held, held))
        self.assertTrue(self.improved(held, ()))  # The baseline's share holds.
        self.assertFalse(self.improved((), ()))
        self.assertIn("No gain is claimed", self.last.out)
        self.assertNotIn("better", self.last.out)
        self.assertFalse(self.improved((), held))

    def test_what_was_held_back_stays_so(self):
        self.check("old", "--hold-back", "0.4", rows=requests(40))
        held = self.held_back("old")
        self.check("old", rows=requests(40))
        self.check("new", "--hold-back", "0.1", rows=requests(40), baseline="old", code=2)
        self.assertEqual((self.held_back("old"), self.seen), (held, []))
        flags = self.tmp / "rows.jsonl", "--catalog", self.tmp / "old/tools.json"
        for more in (["--hold-back", "0.4"], []):
            self.succeeds(call(compare, *flags, *more, "--out", self.tmp / "compared"))
            self.assertEqual(self.held_back("compared"), held)

    def test_what_was_shown_shows_no_gain_however_late_it_is_held_back(self):
        self.check("old", tools=SPOILT, rows=requests(20))
        for _ in range(2):
            self.check("old", "--hold-back", "0.4", tools=SPOILT, rows=requests(40))
        fresh = [text for text in self.held_back("old") if int(text.split()[1][1:-1]) >= 20]
        [method] = self.check("new", rows=requests(40), baseline="old")["methods"]
        self.assertEqual(method["unread"]["units"], len(fresh))

    def test_a_later_turn_does_not_show_one(self):
        def row(text):
            turns = [("user", text), ("assistant", f"I did {text}"), ("user", f"and {text[::-1]}")]
            return {"messages": [{"role": r, "content": c} for r, c in turns], "answer": "mail"}

        firsts = [
            {"messages": [{"role": "user", "content": r["request"]}], "answer": r["answer"]}
            for r in requests(40)
        ]
        later = [row(first["request"]) for first in requests(40)]
        self.check("out", "--hold-back", "0.4", rows=[*firsts, *later])
        shown = self.text("out/rows.csv") + self.text("out/report.html")
        self.assertIn("user: (held back)", shown)
        self.assertIn("assistant: I did", shown)  # of a turn that is in view
        self.assertEqual([text for text in self.held_back("out") if text in shown], [])

    def test_a_request_pasted_into_the_system_message_is_not_unread(self):
        rows = [{**row, "request": f"{row['request']} right now please"} for row in requests(40)]
        pasted = ". ".join(row["request"] for row in rows if row["answer"] == "taxi")
        self.assertFalse(self.improved(["--hold-back", "0.4"], ["--system", pasted], rows=rows))
        new = self.tmp / "new"
        flags = "--catalog", new / "tools.json", "--predictions", new / "picks.jsonl"
        self.succeeds(call(compare, self.tmp / "rows.jsonl", *flags, "--out", self.tmp / "c"))
        for folder in (new, self.tmp / "c"):
            self.assertEqual(read_json(folder / "comparison.json")["leaked_rows"], 40)

    def test_a_gain_on_the_rows_in_view_alone_is_none(self):
        self.check("old", "--hold-back", "0.4", tools=SPOILT, rows=requests(40))
        held = self.held_back("old")
        self.model = lambda body: (
            completion() if asked(body) in held and "ride" in asked(body) else by_first_word(body)
        )
        result = self.check("new", rows=requests(40), baseline="old")
        count = sum("ride" in request for request in held)
        unread = {"units": len(held), "old": count, "new": count, "fell": False}
        self.assertEqual((result["improved"], result["methods"][0]["unread"]), (False, unread))

    def test_a_pasted_request_is_not_unread(self):
        rows = [{**row, "request": f"{row['request']} right now please"} for row in requests(40)]
        pasted = {**TOOLS, "taxi": ". ".join(r["request"] for r in rows if r["answer"] == "taxi")}
        self.assertFalse(self.improved(["--hold-back", "0.4"], [], tools=pasted, rows=rows))
        self.assertIn("contain 40 of the requests", self.last.out)

    def test_other_words_to_the_model_count_as_an_edit(self):
        self.model = lambda body: by_first_word(body) if body["messages"][1:] else completion()
        self.check("old")
        result = self.check("new", "--system", "Use the tools.", baseline="old")
        self.assertEqual(result["changed_instructions"], ["the --system of model"])
        self.assertFalse(result["improved"])
        result = self.check("new", baseline="old", hello="Use my tools.")
        self.assertEqual(result["changed_instructions"], ["the instructions of mine"])
        self.assertFalse(result["improved"])

    def test_no_list_shows_them(self):
        self.check("old", "--hold-back", "0.4", rows=requests(40))
        held, flags = self.held_back("old"), ("--never", "mail")
        self.assertTrue(48 <= len(held) <= 80)  # 64 are expected, give or take 6.2
        tools = {**SPOILT, "mail": "hello letter"}
        result = self.check("new", *flags, tools=tools, rows=requests(40), baseline="old", code=1)
        shown = self.last.out + "".join(p.read_text("utf-8") for p in self.tmp.glob("new/*"))
        texts = [row["request"] for row in requests(40)]
        self.assertEqual([text for text in texts if text not in shown], held)
        [method] = result["methods"]
        self.assertEqual(len(method["broken"]) + method["hidden_changes"], 80)
        self.assertEqual((method["units"], len(method["forbidden"])), (160, 40))

    def test_they_stay_the_same_as_the_file_and_the_share_grow(self):
        self.check("old", "--hold-back", "0.2", rows=requests(40))
        self.check("more", "--hold-back", "0.4", rows=requests(40), baseline="old")
        self.assertLess(set(self.held_back("old")), set(self.held_back("more")))
        rows = [{"request": "ride home", "answer": "taxi"}, *reversed(requests(40))]
        [method] = self.check("new", rows=rows, baseline="old")["methods"]
        self.assertEqual(method["unread"]["units"], len(self.held_back("old")))

    def test_an_edited_or_lost_one_is_noticed(self):
        rows = [{**row, "id": str(number)} for number, row in enumerate(requests(40))]
        self.check("old", "--hold-back", "1", rows=rows)
        edited = [{**rows[0], "request": "letter to Bob"}, *rows[1:]]
        for changed, kind in (edited, "edited"), (rows[1:], "lost"):
            result = self.check("new", rows=changed, baseline="old", code=2)
            self.assertEqual(result["gaps"][0], {"kind": kind, "items": ["0"]})


class FaithfulRunTest(CheckCase):
    def route_rows(self, rows, *flags, out="picks.jsonl"):
        self.seen.clear()
        data = self.small(jsonl(rows), "rows.jsonl", TOOLS)
        return self.route(*data, "--chat", self.url, "--model", "m", *flags, out=out)

    def test_the_system_message_comes_before_the_servers_instructions(self):
        self.check("out", "--system", "Be brief.", hello="Paths are relative.", rows=requests(1))
        first = {"role": "system", "content": "Be brief.\n\nPaths are relative."}
        self.assertEqual(self.seen[0][0]["messages"][:-1], [first])

    def test_extra_cannot_replace_the_question(self):
        for extra, flags in [
            *(({key: []}, []) for key in ("messages", "tools", "functions", "model")),
            ({"response_format": {}}, ["--ask", "choice"]),
        ]:
            result = self.route_rows(requests(1), "--extra", json.dumps(extra), *flags)
            self.refuses(result, "--extra", *extra)
            self.assertEqual(self.seen, [])

    def test_replies_and_arguments_are_kept_and_read_back(self):
        replies = [
            completion(
                "mail", "On it,\n=now\0.", arguments='{"n": NaN, "api_key": "sk-' + "a1" * 12 + '"}'
            ),
            completion(text="Half a sen", finish="length"),
            completion("taxi", None, arguments="{broken"),
            completion(text="No need."),
        ]
        self.model = lambda _: replies[len(self.seen) - 1]
        for out in ("picks.csv", "picks.jsonl"):
            self.assertEqual(self.route_rows(requests(1), out=out).code, 1)
            self.compare(
                *self.small(jsonl(requests(1)), "rows.jsonl", TOOLS),
                "--predictions",
                self.tmp / out,
            )
            self.assertIn("Half a sen", self.report())
            self.assertIn("taxi {broken", self.report())
        self.assertEqual(
            [(r.get("reply"), r.get("arguments")) for r in read_jsonl(self.tmp / "picks.jsonl")],
            [
                ("On it,\n=now\ufffd.", ['{"n": NaN, "api_key": "***"}']),
                ("Half a sen", None),
                (None, ["{broken"]),
                ("No need.", None),
            ],
        )

    def test_rows_may_be_inserted_and_sorted_but_not_dropped(self):
        self.succeeds(self.route_rows(requests(2)))
        rows = [{"request": "ride home"}, *reversed(requests(2))]
        self.succeeds(self.route_rows(rows))
        self.assertEqual([asked(body) for body, _ in self.seen], ["ride home"])
        self.assertEqual(
            [record["prediction"] for record in read_jsonl(self.tmp / "picks.jsonl")],
            ["taxi", *(row["answer"] for row in rows[1:])],
        )
        self.assertEqual(list(self.tmp.glob("picks-old*")), [])
        self.refuses(self.route_rows(rows[1:]), "--restart")

    def test_a_list_of_anything_stays_one(self):
        kinds = {"a": {"type": "array"}, "b": {"type": "array", "items": {"type": "any"}}}
        tools = [{"name": "t", "description": "d", "parameters": {"properties": kinds}}]
        self.routed(*self.requests("x", catalog=tools), "--chat", self.url, "--model", "m")
        sent = self.seen[0][0]["tools"][0]["function"]["parameters"]["properties"]
        self.assertEqual(sent, {name: {"type": "array", "items": {}} for name in "ab"})

    def test_answers_to_the_earlier_prompt_stay_unless_it_offered_another_type(self):
        for kind, count in ("string", 0), ("array", 1):
            tools = [{"name": "t", "parameters": {"properties": {"a": {"type": kind}}}}]
            flags = *self.requests("x", catalog=tools), "--chat", self.url, "--model", "m"
            with mock.patch("tool_lab.routers.chat.PROMPT_VERSION", 2):
                self.routed(*flags, "--restart")
            self.seen.clear()
            self.routed(*flags)
            self.assertEqual(len(self.seen), count)

    def test_a_log_gets_progress_and_the_first_failure_at_once(self):
        told = []

        def model(body):
            told.append(sys.stderr.stream.getvalue())
            return completion(text="", finish="length") if len(told) < 3 else by_first_word(body)

        self.model = model
        self.route_rows(requests(1))
        self.assertEqual([text.count("the row '1' failed") for text in told], [0, 1, 1, 1])
        self.assertNotIn("progress", self.last.err)
        self.model = lambda body: time.sleep(0.3) or by_first_word(body)
        with mock.patch("tool_lab.core.meter.PAUSE", 0):
            self.route_rows(requests(1), "--restart")
        self.assertRegex(self.last.err, r"progress: \d of 4 rows")
