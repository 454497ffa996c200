"""Each question has one answer, whichever script asks it."""

import unittest

from tests.lab.support import CATALOG, CompareCase
from tests.support import call, jsonl, read_json
from tool_lab import lint
from tool_lab.core.requests import request_text
from tool_lab.core.tool_names import tools_named
from tool_lab.core.tools import tool_class
from tool_lab.core.types import Catalog, Tool


def said(*texts):
    roles = ["user", "assistant"] * len(texts)
    return [{"role": role, "content": text} for role, text in zip(roles, texts)]


FILLER = "a", "b", "c", "d", "e"  # more than a report shows
REQUESTS = {
    "first": {"messages": said("Mail Ann, please")},
    "copy": {"messages": said("mail  ann please!")},
    "wide": {"messages": said("Ｍａｉｌ Ann please")},
    "system": {"messages": [{"role": "system", "content": "Be brief."}, *said("Mail Ann please")]},
    "tools": {"messages": said("Mail Ann, please"), "tools": ["mail"]},
    "one past": {"messages": said("x", *FILLER, "yes")},
    "other past": {"messages": said("y", *FILLER, "yes")},
    "same past": {"messages": said("y", *FILLER, "Yes.")},
    "plus": {"messages": said("2+2")},
    "minus": {"messages": said("2-2")},
    "asks": {"messages": said("?")},
    "shouts": {"messages": said("!")},
}


class SameRequestTest(CompareCase):
    def test_lint_and_compare_see_the_same_repeats(self):
        rows = [{"id": key, "answer": "mail", **row} for key, row in REQUESTS.items()]
        data = self.small(jsonl(rows), "rows.jsonl")
        result = self.compare(*data, "--limit", "wrong=0.5")
        repeats = {row["id"]: row["repeat_of"] for row in result["rows"] if "repeat_of" in row}
        self.assertEqual(repeats, {"copy": "first", "wide": "first", "same past": "other past"})
        counts = result["data"]["requests"], result["groups"]["count"]
        self.assertEqual((*counts, result["limit_sample"]["requests"]), (9, 9, 9))
        self.succeeds(call(lint, *data, "--out", self.tmp / "lint"))
        findings = read_json(self.tmp / "lint" / "lint.json")["findings"]
        self.assertEqual(
            [finding["rows"] for finding in findings if finding["kind"] == "repeated_request"],
            [["first", "copy", "wide"], ["other past", "same past"]],
        )


class ToolNamesTest(CompareCase):
    def test_a_flag_names_a_tool_as_a_log_does(self):
        prices = self.compare(*self.small(), "--tool-cost", "mcp__post__MAIL=7")["tool_prices"]
        self.assertEqual(prices["by_tool"], {"mail": 7})

    def test_a_call_that_is_sent_needs_its_own_server(self):
        tools = Catalog([Tool("rm", server="fs", is_mcp=True)])
        for name, expected in {"RM": ["rm"], "mcp__fs__rm": ["rm"], "mcp__db__rm": []}.items():
            self.assertEqual(tools_named(name, tools, only_known_servers=True), expected)
        self.assertEqual(tools_named("mcp__db__rm", tools), ["rm"])


class ToolClassTest(CompareCase):
    def test_writes_adds_to_the_annotations(self):
        hints = [None, {"title": "T"}, {"readOnlyHint": True}, {"destructiveHint": False}]
        for writes, expected in {
            (): ["destructive", "destructive", "read_only", "writes"],
            ("other",): ["read_only", "read_only", "read_only", "writes"],
            ("to*",): ["destructive", "destructive", "destructive", "writes"],
        }.items():
            tools = [Tool("mcp__s__tool", annotations=annotations) for annotations in hints]
            self.assertEqual([tool_class(tool, writes=writes) for tool in tools], expected)

    def test_a_title_is_no_word_on_what_a_tool_does(self):
        tools = [{"name": name, "annotations": {"title": name}} for name in CATALOG]
        data = self.small(catalog={"tools": tools})
        prices = self.compare(*data, "--tool-cost", "@destructive=7")["tool_prices"]
        self.assertEqual(prices["without_annotations"], 3)


class SpacingTest(unittest.TestCase):
    def test_every_kind_of_space_is_a_space(self):
        for space in filter(str.isspace, map(chr, range(0x3100))):
            self.assertEqual(request_text(f"{space}a{space * 5},b{space}"), "a b", ascii(space))
