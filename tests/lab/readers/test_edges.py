"""Files at the edge of what the readers take: each is read rightly, warned of, or refused."""

import json

from tests.lab.bfcl.test_scoring import BfclCase
from tests.lab.support import CATALOG, REQUESTS, CompareCase, picks
from tests.support import TASKS, jsonl

ROW = {"request": "send letters", "answer": "mail"}
PICKS = "id,pick\na,mail\nb,mail\nc,none\nd,none\n"


class RequestsTest(CompareCase):
    def ids(self, *arguments):
        return [row["id"] for row in self.compare(*arguments)["rows"]]

    def test_an_ordinary_file_gives_no_warning(self):
        records = [{"id": key, **ROW, "request": key, "group": "g"} for key in "ab"]
        records[1]["answer"] = "none"
        given = jsonl({"id": key, "probabilities": {"mail": 0.5, "none": 0.49}} for key in "ab")
        self.compare(*self.small(jsonl(records), "r.jsonl"), *self.system(given, "p.jsonl"))
        self.assertEqual(self.last.err, "")
        self.assertIn(
            "in JSON; request from 'request', answer from 'answer', id from 'id',", self.last.said
        )
        self.assertNotIn("share became", self.last.said)

    def test_each_warning(self):
        for text, phrase in [
            ("request,answer\n,none\nhi,mail\n", "the request is empty in 1 of 2 rows"),
            ("request,answer,group\na,none,\nb,mail,x\n", "1 rows have an empty 'group'"),
            ("request,answer\n# a note,none\n", "starts like a comment"),
        ]:
            self.compare(*self.small(text))
            self.assertIn(phrase, self.last.err)

    def test_headers_comments_and_numbers(self):
        joined = REQUESTS + "id,Request,ANSWER\nid,hello,none\n"
        self.assertEqual(self.ids(*self.small(joined)), [*"abcd", "id"])
        numbered = "#,request,answer\n1,hi,none\n#\n2,yo,none\n"
        self.assertEqual(len(self.ids(*self.small(numbered))), 2)
        bracket = '["x"],request,answer\n1,hi,none\n'
        self.assertEqual(len(self.ids(*self.small(bracket))), 1)

    def test_wrappers(self):
        log = {"messages": [{"role": "user", "content": "hi"}], "answer": "none"}
        for content, count in [
            ({"notes": [{"answer": "x"}], "logs": [log] * 2}, 2),
            ({**ROW, "history": [{"text": "earlier"}] * 3}, 1),
            ({"request": [{"id": 1}], "answer": [{"id": 2}], "cases": [ROW] * 2}, 2),
        ]:
            self.assertEqual(len(self.ids(*self.small(json.dumps(content), "r.json"))), count)

    def test_each_refusal(self):
        uneven = {"request": {"0": "a", "1": "b"}, "answer": {"0": "none"}}
        for name, content, flags, phrase in [
            ("r.json", json.dumps([ROW, "text"]), [], "a JSON object is needed here"),
            ("r.json", json.dumps(uneven), [], "the request must be text"),
            ("r.jsonl", jsonl([ROW, {"answer": "none"}]), [], "no 'request' here"),
            ("r.csv", REQUESTS, ["--labels", "logged"], "needs a log"),
            ("r.csv", "id,request\n1,hi\n", [], "or give --labels FILE"),
            ("r.csv", REQUESTS, ["--predictions", "a,b=answer"], "a plain NAME"),
            ("r.csv", REQUESTS, ["--predictions", "a+threshold=answer"], "a plain NAME"),
        ]:
            self.refuses(self.attempt(*self.small(content, name), *flags), phrase)

    def test_labels_in_a_named_column_of_either_file(self):
        labels = self.write("l.csv", "id,verdict,tool\na,none,Taxi\nb,Taxi,Taxi\n")
        result = self.compare(*self.small(), "--labels", labels, "--answer-column", "verdict")
        self.assertEqual([row["answer"] for row in result["rows"]][:3], ["none", "Taxi", "none"])
        self.assertIn("2 answers in 'verdict', joined by 'id'; 1 replace another", self.last.out)
        own = self.small(REQUESTS.replace("answer", "mine"))
        flags = "--labels", self.write("l.csv", "id,tool\na,Taxi\n"), "--answer-column", "mine"
        self.assertEqual(
            [row["answer"] for row in self.compare(*own, *flags)["rows"]][::3], ["Taxi", "weather"]
        )

    def test_the_summary_of_a_log(self):
        turns = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "Hello."}]
        log = jsonl([{"id": "batch_1", "custom_id": "a", "body": {"messages": turns}}])
        self.assertEqual(self.ids(*self.small(log, "r.jsonl"), "--labels", "logged"), ["a"])
        self.assertRegex(
            self.last.said, "request from the last user text, .*answer from the logged call"
        )

    def test_examples_use_the_whole_catalog_and_rudecides_task(self):
        own = jsonl([{**ROW, "tools": ["mail"]}])
        examples = self.write("e.csv", "request,answer\nis it cold,weather\n")
        self.compare(*self.small(own, "r.jsonl"), "--examples", examples)
        self.assertNotIn("not used", self.last.err)
        lines = TASKS.read_text("utf-8").replace("skills_unseen_catalogs", "mine")
        other = lines.replace('"state": "', '"state": "so ')
        mixed = other + other.replace('"mine"', '"theirs"').replace('"id": "', '"id": "x')
        self.compare(
            self.write("r.jsonl", lines),
            "--task",
            "mine",
            "--examples",
            self.write("e.jsonl", mixed),
        )
        self.assertIn("e.jsonl: 40 rows", self.last.out)


class PicksTest(CompareCase):
    def test_each_refusal(self):
        for fields, phrase in [
            ({"probabilities": {}}, "must be an object"),
            ({"probabilities": [0.5]}, "must be an object"),
            ({"prediction": ["mail", "Taxi"]}, "must be one tool"),
        ]:
            text = jsonl({"id": key, **fields} for key in "abcd")
            self.refuses(self.attempt(*self.small(), *self.system(text, "p.jsonl")), phrase)

    def test_warnings_and_details(self):
        labels = "id,tool\na,mail\nb,Taxi\nc,none\nd,weather\n"
        self.compare(*self.small(), *self.system(labels))
        self.assertIn("are these picks, or labels?", self.last.err)
        fields = {
            "probabilities": {"functions.mail": 0.5},
            "seconds": 2,
            "tokens": 3,
            "run_outcome": "ok",
        }
        result = self.compare(
            *self.small(), *self.system(jsonl({"id": k, **fields} for k in "abcd"), "p.jsonl")
        )
        self.assertIn("4 rows do not sum to 1", self.last.err)
        self.assertIn("4 picks matched by prefix", self.last.out)
        self.assertEqual(list(result["methods"]["mine"]["usage"].values()), [2, 2, 12])

    def test_a_bare_confidence_column_is_a_lone_systems(self):
        text = "request,answer,a,b,confidence,sure\nhi,none,mail,mail,0.5,0.25\n"

        def confidences(*flags):
            result = self.compare(
                *self.small(text), "--methods", "first", "--predictions", "a=a", *flags
            )
            return result["rows"][0].get("confidence", {}).get("a")

        self.assertEqual(confidences(), 0.5)
        self.assertIsNone(confidences("--predictions", "b=b"))
        self.assertEqual(confidences("--confidence-column", "sure"), 0.25)
        self.compare(*self.small(text.replace("confidence", "prob_top")), "--predictions", "a=a")
        self.assertIn("'prob_top' looks like a confidence", self.last.err)

    def test_only_a_clients_prefix_may_name_an_unknown_server(self):
        for name, pick in [
            ("mcp__office__mail", "mail"),
            ("mcp_office_mail", "mail"),
            ("office__mail", "mail"),
            ("read_mail", "read_mail"),
        ]:
            system = self.system(PICKS.replace("a,mail", f"a,{name}"))
            self.assertEqual(picks(self.compare(*self.small(), *system), "mine")[0], pick)

    def test_a_namespace_tells_two_tools_of_one_name_apart(self):
        catalog = [{"type": "namespace", "name": n, "tools": [{"name": "find"}]} for n in "ab"]
        made = jsonl({"id": n, "prediction": {"name": "find", "namespace": n}} for n in "ab")
        arguments = self.small("id,request,answer\na,x,none\nb,y,none\n", catalog=catalog)
        self.assertEqual(
            picks(self.compare(*arguments, *self.system(made, "p.jsonl")), "mine"),
            ["a__find", "b__find"],
        )
        self.assertIn("became 'a__find', 'b__find'.", self.last.out)


class CatalogsTest(CompareCase):
    def test_shapes(self):
        for catalog in [
            {"name": "mail"},
            {"function": {"name": "mail"}},
            {"type": "namespace", "name": "office", "tools": [{"name": "mail"}]},
            {"body": {"model": "m", "tools": [{"name": "mail"}], "messages": [{"role": "user"}]}},
        ]:
            self.assertEqual(
                list(
                    self.compare(*self.small("request,answer\nhi,none\n", catalog=catalog))["tools"]
                ),
                ["mail"],
            )

    def test_refusals(self):
        for catalog, phrase in [
            ({"mail": {"x": 1}, "post": {"y": 1}}, "an object with no 'description'"),
            ([{"name": "mail", "description": 7}], "must be text"),
            (7, "tools must be a list or an object"),
        ]:
            self.refuses(self.attempt(*self.small(catalog=catalog)), phrase)
        self.refuses(
            self.attempt(self.small()[0], "--catalog", self.write("e/a.txt", "x").parent),
            "holds no SKILL.md",
        )

    def test_each_named_source_may_list_none(self):
        source = self.write("c.json", json.dumps({"none": "small talk", "fax": "x"}))
        first = f"a={self.write('d.json', json.dumps({**CATALOG, 'none': 'chat'}))}"
        result = self.compare(self.small()[0], "--catalog", first, "--catalog", f"b={source}")
        self.assertEqual(list(result["tools"]), [*CATALOG, "fax"])


class BfclTest(BfclCase):
    def test_its_tools_keep_their_descriptions_and_take_no_other_flags(self):
        self.assertEqual(set(picks(self.compare(self.data), "bm25_description")), {"say"})
        for flags in (self.small()[1:], ["--id-column", "x"], ["--labels", "logged"]):
            self.refuses(self.attempt(self.data, *flags), "read as BFCL")

    def test_a_call_to_a_tool_named_none_is_a_call(self):
        run = self.run_folder(irrelevance=["[none()]", "[fax()]", "No.", "No."])
        self.assertEqual(
            picks(self.compare(self.data, "--predictions", run), "run")[7:],
            ["none()", "fax", "none", "none"],
        )
