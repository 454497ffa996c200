"""What is said past the official verdict: the argument at fault, and why a call is broken."""

import unittest

from tests.lab.bfcl.test_scoring import BfclCase
from tool_lab.bfcl.diagnosis import argument_faults
from tool_lab.bfcl.reasons import Notation
from tool_lab.formats.call_syntax.attempts import is_call_attempt, why_broken
from tool_lab.formats.call_syntax.decoders import decode
from tool_lab.readers.bfcl.files import Question

PROPERTIES = {"x": {"type": "integer"}, "unit": {"type": "string"}, "note": {"type": "string"}}
PROPERTIES["on"] = {"type": "boolean"}
PROPERTIES["room"] = {"type": "dict"}
PROPERTIES["rooms"] = {"type": "array", "items": {"type": "dict"}}
PROPERTIES["sizes"] = {"type": "array", "items": {"type": "float"}}
SCHEMA = {"name": "f", "parameters": {"properties": PROPERTIES, "required": ["x"]}}
UNWRITTEN = "(a value that JSON cannot hold)"
ANSWER = {"x": [1, 2], "unit": ["cm", ""]}


def question(*answers):
    return Question("q", "parallel", "", {}, [{"f": a} for a in answers], [SCHEMA] * len(answers))


def faults(answers, *given, is_python=False):
    listed = argument_faults(
        question(*answers), [("f", arguments) for arguments in given], underscores=False
    )
    return list(Notation(is_python=is_python).fault_lines(listed, with_tool=False))


class ArgumentsTest(unittest.TestCase):
    def test_a_style_that_is_read_as_python_needs_pythons_words(self):
        answers, given = [{"x": [1], "on": [True, ""]}], {"x": 1, "on": "true"}
        line = 'on is read as the text "true", where the type must be boolean; '
        line += "allowed: {} | (left out)."
        self.assertEqual(faults(answers, given), [line.format("true")])
        hint = " This style is read as Python, so it needs the bare word True."
        self.assertEqual(faults(answers, given, is_python=True), [line.format("True") + hint])
        self.assertEqual(
            faults([{"x": [1], "unit": ["cm"]}], {"x": False, "unit": "true"}, is_python=True),
            [
                "x is False, where the type must be integer; allowed: 1.",
                'unit is "true"; allowed: "cm".',
            ],
        )

    def test_the_key_at_fault_inside_an_object(self):
        far, near = {"beds": [9], "view": ["wall"]}, {"beds": [2], "view": ["sea"], "cot": ["", 1]}
        for given, lines in [
            ({"beds": 3, "view": "Sea"}, ["room.beds is 3; allowed: 2."]),
            ({"view": "sea", "cot": 1}, ["room.beds is missing; allowed: 2."]),
            ({"beds": 2, "view": "sea", "a": 0}, ["room.a is given as 0, and is not expected."]),
        ]:
            self.assertEqual(
                faults([{"x": [1], "room": [far, near]}], {"x": 1, "room": given}), lines
            )
        answers, wall = [{"x": [1], "rooms": [[far, near]]}], {"beds": 9, "view": "wall"}
        self.assertEqual(
            faults(answers, {"x": 1, "rooms": [wall, {"beds": 1, "view": "sea"}]}),
            ["rooms[1].beds is 1; allowed: 2."],
        )
        self.assertRegex(faults(answers, {"x": 1, "rooms": [wall]})[0], r"^rooms is \[\{")
        self.assertEqual(
            faults([{"x": [1], "sizes": [[1.0]]}], {"x": 1, "sizes": [1]}),
            ["sizes is [1], where the type must be array of float; allowed: [1.0]."],
        )

    def test_each_kind_of_fault(self):
        for given, expected in [
            ({"x": 3}, ["x is 3; allowed: 1 | 2."]),
            (
                {"x": "1", "unit": "C M"},
                ['x is read as the text "1", where the type must be integer; allowed: 1 | 2.'],
            ),
            ({"x": (1,)}, ["x is (1,), where the type must be integer; allowed: 1 | 2."]),
            (
                {"unit": "m"},
                ['unit is "m"; allowed: "cm" | (left out).', "x is missing; allowed: 1 | 2."],
            ),
            ({"x": 1, "note": "a"}, ['note is given as "a", and is not expected.']),
            ({"x": 1j}, [f"x is {UNWRITTEN}, where the type must be integer; allowed: 1 | 2."]),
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
        self.assertEqual(
            Notation(is_python=False).expected_calls(question(ANSWER, nested)), expected
        )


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
            "3 in all: the 1 credited as refusals, and 2 where a call was needed", self.last.said
        )
        self.assertIn("ast_decoder:decoder_failed</b>: no call could be read", self.report())
