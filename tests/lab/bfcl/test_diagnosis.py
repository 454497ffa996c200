"""What is said past the official verdict: the argument at fault, and why a call is broken."""

import unittest

from tests.lab.bfcl.test_scoring import BfclCase
from tool_lab.bfcl.diagnosis import argument_faults
from tool_lab.bfcl.report import expected_calls, fault_line
from tool_lab.formats.call_syntax.attempts import is_call_attempt, why_broken
from tool_lab.formats.call_syntax.decoders import decode
from tool_lab.readers.bfcl.files import Question

PROPERTIES = {"x": {"type": "integer"}, "unit": {"type": "string"}, "note": {"type": "string"}}
SCHEMA = {"name": "f", "parameters": {"properties": PROPERTIES, "required": ["x"]}}
UNWRITTEN = "(a value that JSON cannot hold)"
ANSWER = {"x": [1, 2], "unit": ["cm", ""]}


def question(*answers):
    return Question("q", "parallel", "", {}, [{"f": a} for a in answers], [SCHEMA] * len(answers))


def faults(answers, *given):
    listed = argument_faults(
        question(*answers), [("f", arguments) for arguments in given], underscores=False
    )
    return [fault_line(fault, with_tool=False) for fault in listed]


class ArgumentsTest(unittest.TestCase):
    def test_each_kind_of_fault(self):
        for given, expected in [
            ({"x": 3}, ["x is 3; allowed: 1 | 2."]),
            ({"x": "1", "unit": "C M"}, ['x is "1", which has the wrong type; allowed: 1 | 2.']),
            ({"x": (1,)}, ["x is (1,), which has the wrong type; allowed: 1 | 2."]),
            (
                {"unit": "m"},
                ['unit is "m"; allowed: "cm" | (left out).', "x is missing; allowed: 1 | 2."],
            ),
            ({"x": 1, "note": "a"}, ['note is given as "a", and no such argument is expected.']),
            ({"x": 1j}, [f"x is {UNWRITTEN}, which has the wrong type; allowed: 1 | 2."]),
        ]:
            self.assertEqual(faults([ANSWER], given), expected)
        self.assertEqual(
            faults([{"x": ["", 1], "unit": ["m"]}], {}),
            ["x is missing; allowed: 1.", 'unit is missing; allowed: "m".'],
        )

    def test_several_calls_are_set_against_the_nearest_in_any_order(self):
        answers = [{"x": [n], "unit": [unit]} for n, unit in enumerate("abc")]
        given = {"x": 9, "unit": "c"}, {"x": 0, "unit": "a"}, {"x": 1, "unit": "z"}
        self.assertEqual(
            faults(answers, *given), ['unit is "z"; allowed: "b".', "x is 9; allowed: 2."]
        )

    def test_the_notation(self):
        nested = {"at": [[{"x": [1, 2]}], ""]}
        expected = 'f(x=1 | 2, unit="cm" | (left out))\nf(at=[{x: 1 | 2}] | (left out))'
        self.assertEqual(expected_calls(question(ANSWER, nested)), expected)


class BrokenCallsTest(BfclCase):
    def test_each_cause(self):
        call = '{"name": "f", "parameters": {"x": %s}}'
        for style, reply, cause in [
            ("prompt", '[f(x="a)]', "quote is never closed"),
            ("prompt", '[f(x=")]"', "bracket is never closed"),
            ("prompt", "[f(x=[1)]]", "closes where another should"),
            ("prompt", "[f(x=1)]\n[f(x=2)]", "several lists"),
            ("prompt", "[f](http://a)", "Markdown link"),
            ("prompt", "[f(x=lambda y: y)]", "lambda"),
            ("prompt", "[f(from=1)]", "keyword of Python"),
            ("prompt", "[f(x=1, 2, y=3)]", "no name follows"),
            ("prompt", "[f(x=1), y=3]", "other than a call"),
            ("prompt", "[f(x=math.pi)]", "Python code"),
            ("prompt", "[f(x=007)]", "begins with a zero"),
            ("prompt", '[f(x="a" y=2)]', "comma is missing"),
            ("prompt", "[f(x=y=1)]", "two equals signs"),
            ("prompt", '[f(x={"a": 1, "b"})]', "key with no value"),
            ("prompt", "[f\\_g(x=1)]", "underscore"),
            ("prompt", "Sure: [f(x=1)]", "stands among other text"),
            ("prompt", "Sure: [f]", "gives no arguments"),
            ("prompt", "```python\n[f(x=1)]\n```", "does not remove"),
            ("prompt", "<think>Maybe [f(x=1)]", "still thinking"),
            ("prompt", call % 1, "written in the style llama"),
            ("llama", f"{call % 'true'}, {call % 1}", "no true, false or null"),
            ("llama", f"{call % 1},\n{call % 1}", "no line break"),
            ("llama", call % '"a;b"', "semicolon"),
            ("llama", f"{call % 'True'}; {call % 1}", "where JSON is needed"),
            ("llama", f"{call % 1}, [f(x=1)]", "mixes JSON"),
            (
                "tool_call_tags",
                '<tool_call>\n{"name": "f", "arguments": "{}"}\n</tool_call>',
                "are a text",
            ),
            ("llama", '{"name": "f"}', "its syntax or its keys"),
        ]:
            self.assertFalse(decode(reply, style).calls, reply)
            self.assertIn(cause, why_broken(reply, style, ["f"]), reply)

    def test_a_call_in_a_fence_is_no_refusal_and_a_program_is_no_call(self):
        for reply, is_call in {
            "Use this:\n```python\ngeo.area(x=1)\n```": True,
            "```tool\nsize = geo_area(x=1)\n```": True,
            'Here:\n```\n{"geo.area": {"x": 1}}\n```': True,
            "Try:\n```python\nprint(2)\n```\nsince geo.area(x) does not fit.": False,
            "By hand:\n```python\ndef say(x):\n    pass\nsay(1)\n```": False,
        }.items():
            self.assertEqual(is_call_attempt(reply, ["geo.area", "say"]), is_call, reply)

    def test_the_reply_comes_before_its_thinking_and_the_counts_add_up(self):
        replies = [f"<think>{'hm ' * 2000}</think>\n[geo.area(x=2)]", "[geo.area(x="]
        [run] = self.score(self.data, self.run_folder(multiple=replies))["runs"].values()
        self.assertRegex(run["rows"][0]["got"], r"^\[geo.area\(x=2\)\]\s+\(Thought before that: hm")
        self.assertIn(
            "3 in all: the 1 credited as refusals, and 2 where a call was needed", self.last.out
        )
        self.assertIn("ast_decoder:decoder_failed</b>: no call could be read", self.report())
