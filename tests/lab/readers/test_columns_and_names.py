"""Which column, which row and which tool a predictions file means."""

import json

from tests.lab.support import REQUESTS, CompareCase, picks
from tests.support import jsonl, row

ANSWERS = ["mail", "Taxi", "none", "weather"]
PICKS = ["mail", "mail", "none", "none"]


def table(header, *columns, ids="abcd"):
    return header + "\n" + "".join(",".join(map(str, cells)) + "\n" for cells in zip(ids, *columns))


class PickColumnTest(CompareCase):
    def mine(self, text, *flags, requests=REQUESTS, name="picks.csv"):
        return picks(self.compare(*self.small(requests), *self.system(text, name), *flags), "mine")

    def test_the_pick_is_found_beside_the_truth(self):
        for header in (
            "label,predicted_label",
            "expected,tool",
            "answer,prediction",
            "gold,output",
            "trueTool,chosenTool",
        ):
            self.assertEqual(self.mine(table(f"id,{header}", ANSWERS, PICKS)), PICKS, header)
        self.assertEqual(self.mine(table("id,label", PICKS)), PICKS)
        self.assertIn("4 picks in 'label'; joined by 'id'", self.last.out)

    def test_two_readings_stop_until_one_is_named(self):
        for one, other in [
            ("label", "gpt"),
            ("tool", "label"),
            ("prediction", "pred_v2"),
            ("label", "output"),
        ]:
            text = table(f"id,{one},{other}", ANSWERS, PICKS)
            self.refuses(
                self.attempt(*self.small(), *self.system(text)), one, other, "--pick-column"
            )
            self.assertEqual(self.mine(text, "--pick-column", f"mine={other}"), PICKS)

    def test_the_truth_is_no_system(self):
        for text in (REQUESTS, REQUESTS + "\n", table("id,expected", ANSWERS)):
            self.refuses(self.attempt(*self.small(), *self.system(text)), "--pick-column")
        self.compare(*self.small())
        earlier = (self.tmp / "out" / "rows.csv").read_bytes()
        self.refuses(self.attempt(*self.small(), *self.system(earlier)), "rows.csv", "'subword'")
        self.assertEqual(self.mine(earlier, "--pick-column", "first"), ["mail"] * 4)

    def test_ids_under_other_names_are_never_positions(self):
        for header in ("request_id", "", "Unnamed: 0", "caseId"):
            requests = table(f"{header},request,answer", "wxyz", ANSWERS[::-1], ids="4321")
            self.assertEqual(
                self.mine(table("id,pick", PICKS, ids="1234"), requests=requests), PICKS[::-1]
            )
        requests = table("ticket_id,request,answer", "wxyz", ANSWERS[::-1], ids="4321")
        text = table("ticket_id,pick", PICKS, ids="1234")
        self.refuses(
            self.attempt(*self.small(requests), *self.system(text.replace("ticket_", ""))),
            "'ticket_id'",
            "--id-column",
        )
        self.assertEqual(
            self.mine(text, "--id-column", "ticket_id", requests=requests), PICKS[::-1]
        )

    def test_ids_in_another_form(self):
        requests = table("id,request,answer", "wxyz", ANSWERS, ids=["001", "002", "003", "004"])
        self.assertEqual(
            self.mine(table("id,pick", PICKS, ids=["1.0", "2", "03", "004"]), requests=requests),
            PICKS,
        )
        self.assertIn("3 ids in another form ('1.0' is '001')", self.last.said)
        self.refuses(
            self.attempt(*self.small(requests), *self.system(table("id,pick", PICKS))),
            "'a'",
            "'001'",
        )

    def test_the_requests_texts_join_rows_and_catch_shifted_ids(self):
        requests = table("request,answer", ANSWERS, ids="wxyz")
        self.assertEqual(
            self.mine(table("query,pick", PICKS, ids="zyxw"), requests=requests), PICKS[::-1]
        )
        shifted = table("id,request,pick", "xyzw", PICKS, ids="1234")
        self.refuses(
            self.attempt(*self.small(requests), *self.system(shifted)),
            "number rows differently",
        )

    def test_nulls_zeros_and_failures(self):
        lines = [
            {"id": "a", "prediction": None, "probabilities": {"mail": 1}},
            {"id": "b", "probabilities": {"mail": 0, "Taxi": 0}},
            {"id": "c", "prediction": None, "error": "timeout"},
            {"id": "d", "prediction": [{"function": {"name": "weather"}}, {"name": "mail"}]},
        ]
        self.assertEqual(self.mine(jsonl(lines), name="p.jsonl"), ["none", "none", None, "weather"])
        self.assertIn("1 null pick read as none; 1 unanswered, most for 'timeout'", self.last.said)

    def test_a_confidence_under_another_name(self):
        arguments = [*self.small(), *self.system(table("id,pick,top_similarity", PICKS, [0.5] * 4))]
        self.assertNotIn("mine+threshold", self.compare(*arguments)["methods"])
        self.assertIn("'top_similarity' looks like a confidence", self.last.err)
        self.assertIn(
            "mine+threshold",
            self.compare(*arguments, "--confidence-column", "top_similarity")["methods"],
        )

    def test_clients_prefixes(self):
        names = ["mcp__my_app__mail", "functions.taxi", "N/A", "mcp__a__b__weather"]
        self.assertEqual(self.mine(table("id,pick", names)), ["mail", "Taxi", "N/A", "weather"])
        self.assertIn("3 picks matched by prefix", self.last.out)
        self.assertIn("add --none-label 'N/A'", self.last.err)
        self.mine(table("id,pick", ["fax"] * 4))
        self.assertIn("'fax' (4)", self.last.err)
        self.assertNotIn("--none-label", self.last.err)

    def test_one_name_on_two_servers(self):
        flags = [
            self.write("r.csv", "id,request,answer\n1,x,a__find\n2,y,mcp__b__find\n3,z,b__own\n")
        ]
        for name, tools in {"a": {"find": "mail"}, "b": {"find": "files", "own": "x"}}.items():
            flags += ["--catalog", f"{name}={self.write(f'{name}.json', json.dumps(tools))}"]
        result = self.compare(
            *flags, *self.system("id,pick\n1,mcp__a__find\n2,mcp__c__find\n3,mcp__a__own\n")
        )
        self.assertEqual([r["answer"] for r in result["rows"]], ["a__find", "b__find", "own"])
        self.assertEqual(picks(result, "mine"), ["a__find", "mcp__c__find", "mcp__a__own"])
        self.refuses(
            self.attempt(*flags, *self.system("id,pick\n1,find\n")), "'a__find', 'b__find'"
        )


class AnswersTest(CompareCase):
    def test_several_right_answers(self):
        answers = [
            "Taxi|mail",
            "mail | weather",
            "none|mail",
            '"[""mail"", ""Taxi""]"',
            "\"['none', 'mail']\"",
        ]
        result = self.compare(
            *self.made_up(answers, mine=["mail", "none", "Taxi", "weather", "none"])
        )
        self.assertEqual(
            [result["methods"]["mine"][k] for k in ("correct", "spurious", "missed", "wrong")],
            [2, 1, 1, 1],
        )
        self.assertEqual(result["rows"][1]["answer"], "mail|weather")

    def test_calls_and_nulls_as_answers(self):
        answers = [{"name": "mail", "arguments": {}}, [{"function": {"name": "Taxi"}}], None, []]
        text = jsonl({"request": str(n), "answer": answer} for n, answer in enumerate(answers))
        result = self.compare(*self.small(text, "r.jsonl"))
        self.assertEqual([r["answer"] for r in result["rows"]], ["mail", "Taxi", "none", "none"])
        self.assertIn("2 null answers read as none", self.last.out)

    def test_the_advice_for_an_unknown_answer_would_not_corrupt_the_labels(self):
        for answer, remedy in [
            ("fax", "add that tool"),
            ("out_of_scope", "--none-label"),
            ("mail;taxi", "mail|taxi"),
        ]:
            self.refuses(self.attempt(*self.made_up([answer])), remedy)
            self.assertEqual("--none-label" in self.last.err, remedy == "--none-label")

    def test_unlabelled_rows_and_their_picks_are_left_out(self):
        arguments = self.made_up(["mail", "", "none", ""], mine=["mail", "Taxi", "mail"])
        self.refuses(self.attempt(*arguments), "--skip-unlabelled")
        self.assertEqual(self.counts("mine", *arguments, "--skip-unlabelled"), (1, 1, 0, 0))
        self.assertIn("2 unlabelled rows left out", self.last.out)

    def test_one_request_with_two_answers(self):
        self.compare(*self.small(REQUESTS + "e,I like rain,weather\n"))
        self.assertRegex(self.last.err, "'I like rain' .* 'c' .* 'e'")

    def test_a_trigger_set(self):
        cases = [("letters", True), ("forecast", False), ("letters?", "false"), ("hello", "TRUE")]
        text = json.dumps([{"query": query, "should_trigger": flag} for query, flag in cases])
        self.refuses(self.attempt(*self.small(text, "e.json")), "--skill")
        self.assertEqual(
            self.counts("bm25_description", *self.small(text, "e.json"), "--skill", "mail"),
            (2, 1, 1, 0),
        )
        self.assertEqual(
            self.counts("first", *self.small(text, "e.json", {"mail": "x"})), (2, 2, 0, 0)
        )


class RowToolsTest(CompareCase):
    def test_letter_case_in_a_tools_cell(self):
        result = self.compare(*self.small("request,answer,tools\nforecast,weather,MAIL; Weather\n"))
        self.assertEqual(
            (picks(result, "bm25_description"), result["rows"][0]["answer"]),
            (["weather"], "weather"),
        )

    def test_the_catalog_wins_only_when_asked(self):
        text = jsonl([{"request": "letters", "answer": "mail", "tools": {"mail": "old words"}}])
        self.assertEqual(
            picks(self.compare(*self.small(text, "r.jsonl")), "bm25_description"), ["none"]
        )
        self.assertRegex(self.last.err, r"catalog\.json.*--prefer-catalog")
        self.assertEqual(
            picks(
                self.compare(*self.small(text, "r.jsonl"), "--prefer-catalog"), "bm25_description"
            ),
            ["mail"],
        )

    def test_a_described_tool_called_none(self):
        self.compare(
            *self.small("request,answer\nhi,none\n", catalog={"None": "Clears a field", "a": "b"})
        )
        self.assertIn("the tool 'None' has a description", self.last.err)

    def test_rudecides_none_is_scored_as_the_stages_score_it(self):
        data = self.write(
            "r.jsonl",
            jsonl([row("a", "none of these", {"long": "of a b c d e f", "none": None}, "none")]),
        )
        self.assertEqual(picks(self.compare(data), "bm25_name_description"), ["none"])
