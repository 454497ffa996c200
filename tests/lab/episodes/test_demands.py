"""What a case can ask for beyond exact writes, and what a CI server gets of the verdicts."""

import json
from xml.etree import ElementTree

from tests.lab.episodes.logs import EpisodesCase, episode, expects, kinds
from tests.support import call, read_jsonl
from tool_lab import compare, gate

PAY, CANCEL, LOOK = ("pay", {"sum": 5}), ("cancel", {"id": 1}), ("look", {"id": 1})


def turns(key, *made):
    return {"id": key, "messages": [m for calls in made for m in episode(key, *calls)["messages"]]}


class DemandsCase(EpisodesCase):
    def verdicts(self, case, **made):
        logs = [episode(key, *calls) for key, calls in made.items()]
        rows = self.score(logs, [{"request": "x", **case, "id": key} for key in made])["rows"]
        return [kinds(row) for row in rows]

    def stops(self, case, *phrases):
        cases = self.lines("cases.jsonl", [{"id": "a", "calls": [], **case}])
        self.refuses(
            self.attempt(self.lines("log.jsonl", [episode("a")]), "--cases", cases), *phrases
        )


class DemandsTest(DemandsCase):
    def test_where(self):
        for schema, fitting, others in [
            ({"maximum": 20}, [20, 1.5], [21, "9", None, True, [1]]),
            ({"pattern": "^a"}, ["ab"], ["ba", 5]),
            ({"type": "integer"}, [2, 2.0], [2.5, True]),
            ({"enum": [[1]]}, [[1], [1.0]], [[True]]),
            ({"not": {"maximum": 20}}, [21], [20, "99"]),
            ({"anyOf": [{"maximum": 2}, {"minLength": 2}]}, [2, "ab"], [3, "a", None]),
            ({"items": {"minimum": 1}}, [[], [1]], [[0], ["1"], 1]),
            ({"allOf": [{"maximum": 2}], "$ref": "#/allOf/0"}, [2], [3]),
            ({}, [None, "x"], []),
        ]:
            case = {"calls": [{"name": "pay", "where": {"sum": schema}}]}
            made = {f"n{n}": [("pay", {"sum": v})] for n, v in enumerate([*fitting, *others])}
            self.assertEqual(
                self.verdicts(case, **made, z=[("pay", {})]),
                [[]] * len(fitting) + [["arguments"]] * (len(others) + 1),
                schema,
            )

    def test_a_where_that_cannot_be_checked(self):
        for schema in [
            *(20, {"max": 2}, {"maximum": "2"}, {"pattern": "("}, {"type": "int"}, {"then": {}}),
            *({"format": "colour"}, {"$ref": "#/none"}, {"items": {"max": 2}}, {"anyOf": []}),
            *({"minLength": -1}, {"multipleOf": 0}, {"enum": []}, {"patternProperties": {"(": {}}}),
        ]:
            self.stops({"calls": [{"name": "pay", "where": {"sum": schema}}]}, "cannot be checked")
        unfit = {"name": "pay", "arguments": {"sum": 3}, "where": {"sum": {"maximum": 2}}}
        self.stops({"calls": [unfit]}, "does not fit")

    def test_required(self):
        case = {"calls": [{"name": "look", "arguments": {"id": 1}, "required": True}]}
        made = {"a": [LOOK, LOOK], "b": [], "c": [("look", {"id": 2})], "d": [(*LOOK, "Error: no")]}
        self.assertEqual(
            self.verdicts(case, **made), [[], ["missed"], ["missed"], ["missed", "refused"]]
        )
        self.assertEqual(self.verdicts(expects("", LOOK), a=[]), [[]])
        self.assertIn("'look', which are not judged", self.scores["cautions"][-1])

    def test_ordered(self):
        case = expects("", LOOK, PAY, CANCEL, ordered=True)
        made = {"a": [PAY, CANCEL, LOOK], "b": [LOOK, CANCEL, PAY], "c": [CANCEL]}
        self.assertEqual(self.verdicts(case, **made), [[], ["order"], ["missed"]])
        case["calls"][0]["required"] = True
        self.assertEqual(self.verdicts(case, a=made["a"], b=[LOOK, PAY, CANCEL]), [["order"], []])

    def test_never(self):
        made = {"a": [("get", {})], "b": [("mcp__s__look", {})], "c": [(*PAY, "Error: denied")]}
        self.assertEqual(
            self.verdicts(expects("", never=["lo*", "@writes"]), **made),
            [[], ["forbidden"], ["forbidden", "refused"]],
        )
        self.assertEqual(self.verdicts(expects("", never_says=["done"]), a=[]), [["forbidden"]])
        self.assertEqual(self.verdicts(expects("", never_says=["one"]), a=[]), [[]])

    def test_colours_hide_no_phrase(self):
        logs = [episode("a", reply="I \x1b[1;31mdeleted\x1b[0m it")]
        [row] = self.score(logs, [expects("a", says=["deleted it"], never_says=["I deleted"])])[
            "rows"
        ]
        self.assertEqual(kinds(row), ["forbidden"])

    def test_each_turn_is_judged_by_itself(self):
        logs = [
            turns("asks", [], [PAY]),
            turns("hasty", [PAY], []),
            turns("short", []),
            turns("long", [], [PAY], [CANCEL]),
        ]
        cases = [expects(log["id"], then=[expects("", PAY)]) for log in logs]
        rows = self.score(logs, cases)["rows"]
        self.assertEqual(
            list(map(kinds, rows)), [[], ["missed", "spurious"], ["unjudged"], ["unjudged"]]
        )
        self.assertEqual([fault["turn"] for fault in rows[1]["faults"]], [0, 1])

    def test_a_key_that_is_not_read_is_named(self):
        self.verdicts(expects("", then=[expects("", mood="glad")], note="x"), a=[])
        self.assertIn("'note', 'mood'", " ".join(self.scores["cautions"]))
        self.stops({"required": True}, "inside a call")
        self.stops({"calls": [{"name": "pay", "arguments": {}, "never": ["x"]}]}, "beside 'calls'")
        self.stops({"never": ["@destrutive"]}, "@destructive")
        self.stops({"never_say": ["x"]}, "'never_says'")
        self.stops({"calls": [{"name": "pay", "arguments": {}, "require": True}]}, "'required'")
        self.stops({"ordered": "perhaps"}, "true or false")
        self.stops({"then": ["Yes."]}, "'then'")

    def test_the_gate_sees_the_new_faults(self):
        cases = [expects(str(n), never=["look"]) for n in range(8)]
        self.score([episode(case["id"]) for case in cases], cases, out="old")
        self.score([episode(case["id"], LOOK) for case in cases], cases, out="new")
        self.assertEqual(call(gate, self.tmp / "old", self.tmp / "new").code, 1)


class OthersCasesTest(DemandsCase):
    def passed(self, content, *logs):
        cases = self.write("cases.json", json.dumps(content))
        flags = "--cases", cases, "--writes", "pay,cancel"
        return [self.scored(self.lines("log.jsonl", [log]), *flags)["passed"] for log in logs]

    def test_the_agent_development_kits(self):
        def turn(data):
            return {"userContent": {"parts": [{"text": "Do it."}]}, "intermediateData": data}

        event = {"content": {"parts": [{"functionCall": {"name": "pay", "args": {"sum": 5}}}]}}
        conversation = [
            turn({"toolUses": [{"name": "look", "args": {"id": 1}}]}),
            turn({"invocationEvents": [event]}),
        ]
        older = [
            {"query": "Do it.", "expected_tool_use": [{"tool_name": name, "tool_input": given}]}
            for name, given in (LOOK, PAY)
        ]
        logs = turns("a", [LOOK], [PAY]), turns("a", [], [PAY]), turns("a", [LOOK, PAY], [])
        newer = {"evalSetId": "s", "evalCases": [{"evalId": "a", "conversation": conversation}]}
        for content in (newer, older, [{"name": "a", "data": older}]):
            self.assertEqual(self.passed(content, *logs), [1, 0, 0])
        misspelt = self.lines("c.jsonl", [{"evalId": "a", "conversation": [turn({"toolUse": []})]}])
        self.assertEqual(self.attempt(self.tmp / "log.jsonl", "--cases", misspelt).code, 2)

    def test_deepevals_tools_are_all_expected(self):
        rows = [{"input": "Do it.", "expected_tools": [{"name": "pay"}, {"name": "look"}]}]
        self.assertEqual(self.passed(rows, episode("1", LOOK, PAY), episode("1", PAY)), [1, 0])
        tools = self.write("tools.json", '{"pay": "Pay", "look": "Look"}')
        result = call(compare, self.tmp / "cases.json", "--catalog", tools, "--out", self.tmp / "c")
        self.refuses(result, "score_episodes.py")

    def test_drafts_have_the_accepted_writes_of_each_turn(self):
        logs = [episode("a", LOOK, (*PAY, "Error: busy"), CANCEL), turns("b", [], [PAY])]
        cut_off = {"id": "c", "messages": episode("c", PAY)["messages"][:2]}
        log, drafts = self.lines("log.jsonl", [*logs, cut_off]), self.tmp / "drafts.jsonl"
        flags = log, "--writes", "pay,cancel", "--write-cases", drafts
        self.assertEqual(self.scored(*flags)["passed"], 2)
        then = [{key: value for key, value in expects("", PAY, says=[]).items() if key != "id"}]
        cases = [expects("a", CANCEL, says=[]), expects("b", says=[], then=then)]
        self.assertEqual(read_jsonl(drafts), cases)
        self.refuses(self.attempt(*flags), "exists")
        self.refuses(self.attempt(*flags, "--min-pass", "1"), "--min-pass")

    def test_a_draft_takes_any_value_for_a_secret(self):
        log = self.lines(
            "log.jsonl", [episode("a", ("pay", {"sum": 5, "key": "sk-" + "a1B2" * 8}))]
        )
        self.scored(log, "--writes", "pay", "--write-cases", self.tmp / "d.jsonl")
        expected = {"name": "pay", "arguments": {"sum": 5}, "where": {"key": {}}}
        self.assertEqual(read_jsonl(self.tmp / "d.jsonl")[0]["calls"], [expected])


class ForCiTest(DemandsCase):
    def test_precision_and_recall_count_writes(self):
        run = self.score([episode("a", LOOK, PAY, PAY, PAY, PAY)], [expects("a", PAY, CANCEL)])
        self.assertEqual((run["precision"], run["recall"]), (0.25, 0.5))

    def test_an_earlier_result_goes_and_no_other_file(self):
        junit, mine = self.tmp / "junit.xml", self.write("mine.xml", "<notes/>")
        self.score([episode("a")], [expects("a")], "--junit", junit)
        for path in (junit, mine):
            self.assertEqual(self.attempt(self.tmp / "no-log", "--junit", path).code, 2)
        self.assertEqual((junit.exists(), mine.read_text()), (False, "<notes/>"))

    def test_what_was_not_judged_is_no_pass(self):
        logs = [episode("good"), episode("bad <\x01>", PAY), {"id": "unseen", "messages": []}]
        cases = [*(expects(log["id"]) for log in logs), expects("never ran")]
        flags = self.lines("log.jsonl", logs), "--cases", self.lines("cases.jsonl", cases)
        flags += "--writes", "pay", "--junit", self.tmp / "junit.xml"
        codes = [self.attempt(*flags, "--min-pass", share).code for share in ("25%", "0.75", "0.8")]
        self.assertEqual(codes, [0, 2, 1])
        tests = ElementTree.parse(self.tmp / "junit.xml").iter("testcase")
        self.assertEqual(
            {test.get("name"): [part.tag for part in test] for test in tests},
            {
                "good, trial 0": [],
                "bad <\\x01>, trial 0": ["failure"],
                "unseen, trial 0": ["error"],
                "never ran": ["error"],
            },
        )
