import random

from tests import support
from tool_lab.bfcl.checker import row_error
from tool_lab.bfcl.detection import detect_style
from tool_lab.formats.call_syntax.decoders import FAILED, STYLES, decode, decode_all
from tool_lab.readers.bfcl import files as bfcl_files

CALL = [("f", {"x": 1})]
REPLIES = {
    "prompt": "[f(x=1)]",
    "fc_json": [{"f": '{"x": 1}'}],
    "fc_dict": [{"f": {"x": 1}}],
    "tool_call_tags": '<tool_call>\n{"name": "f", "arguments": {"x": 1}}\n</tool_call>',
    "llama": '<|python_tag|>{"name": "f", "parameters": {"x": 1}}',
    "json_text": '[{"name": "f", "arguments": {"x": 1}}]',
    "cohere": [{"tool_name": "f", "parameters": {"x": 1}}],
    "gemini_prompt": "```tool_code\n[f(x=1)]\n```",
    "phi": "```python\n[f(x=1)]\n```",
    "hammer": '```\n[{"name": "f", "arguments": {"x": 1}}]\n```',
}


def edge_cases():
    for case in support.read_jsonl(support.DATA / "bfcl" / "edge_cases.jsonl"):
        answers = {(case["category"], case["id"]): case["ground_truth"]}
        yield case, bfcl_files.question(case, case["category"], answers)


class DecodingTest(support.Case):
    def test_each_style_is_detected_among_prose(self):
        for style, reply in REPLIES.items():
            found, rows = detect_style([reply, "No (sorry)", reply, "See the parameters.", None])
            self.assertEqual((found, rows[0].calls), (style, CALL))

    def test_gemini_differs_only_on_prose(self):
        self.assertEqual(decode("prose", "fc_dict").error, FAILED)
        self.assertEqual(decode("prose", "gemini").error, "ast_decoder:decoder_wrong_output_format")

    def test_llama_is_python_unless_it_has_a_semicolon(self):
        def reply(value):
            return f'{{"name": "f", "parameters": {{"x": {value}}}}}'

        for text, calls in [
            (reply("True"), CALL),
            (reply("true"), ()),
            (reply("3 - 2"), CALL),
            (reply('"a\\/b"'), [("f", {"x": "a\\/b"})]),
            (reply('"a;b"'), ()),
            (f"{reply(1)}, {reply(1)}", CALL * 2),
            (f"{reply('true')}; {reply(1)}", CALL * 2),
        ]:
            self.assertEqual(decode_all([text], "llama")[0].calls, calls, text)

    def test_arithmetic(self):
        for text, value in {"5 * 12 + 11": 71, "2**-1": 0.5, "[0] * 2": [0, 0], "7 % 4": 3}.items():
            self.assertEqual(decode(f"f(x={text})", "prompt").calls, [("f", {"x": value})])

    def test_hostile_text_fails_its_row_and_does_nothing(self):
        marker = self.tmp / "touched"
        for value in [
            f"open({str(marker)!r}, 'w').write('x') + 1",
            "9**9**9",
            "1 << 10**12",
            "'a' * 10**12",
            "[[[0] * 9999] * 9999] * 9999",
            "'%999999999d' % 1",
            "1 / 0",
            "[" * 150 + "]" * 150,
            "(" * 100_000,
            "-" * 9000 + "1",
            "1" + "+1" * 9000,
            "1" + "+1" * 400_000,
            "not " * 100_000 + "1",
            "'\0'",
        ]:
            llama = f'{{"name": "f", "parameters": {{"x": {value}}}}}'
            with self.subTest(value[:30]):
                self.assertEqual(decode(f"[f(x={value})]", "prompt").error, FAILED)
                self.assertEqual(decode(llama, "llama").error, FAILED)
        self.assertFalse(marker.exists())


@support.needs_data
class EdgeCasesTest(support.Case):
    def test_all_but_the_two_in_the_docs_get_the_official_verdict(self):
        differing = {}
        for case, question in edge_cases():
            [decoded] = decode_all([case["result"]], case["style"])
            # The official checker ran the fc_json cases as a model that writes underscores.
            error = row_error(question, decoded, underscores=case["style"] == "fc_json")
            if (not error, error) != (case["valid"], case["error_type"]):
                differing[case["id"]] = error
        expected = {"edge_7": FAILED, "edge_95": "value_error:list_dict_count"}
        self.assertEqual(differing, expected)

    def test_any_reply_to_any_question_gets_a_verdict(self):
        rng, cases = random.Random(9), list(edge_cases())
        replies = [case["result"] for case, _ in cases]
        replies += [f"f(x={v})" for v in ("9" * 400, "{(1,): [{}]}", "[{1: b'a'}, None]", "1j")]
        for style in STYLES:
            for decoded in decode_all([*replies, 5, {"f": {}}, [[]], True], style):
                for _, question in cases if style == "prompt" else rng.sample(cases, 5):
                    error = row_error(question, decoded, underscores=False)
                    self.assertRegex(error or "passed:", r"^\w+:")
