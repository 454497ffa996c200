"""The one mask, and that every script's output passes through it."""

import json
import os
import unittest
from unittest import mock

from tests.lab.episodes.logs import EpisodesCase, episode, expects
from tests.support import call
from tool_lab import assemble, catalog, compare, gate, lint
from tool_lab.core.masking import masked
from tool_lab.core.scripts import secrets_forgotten_after
from tool_lab.core.secrets import learn_variables

KEY, WORDS = "sk-test-Zx81kQ92mVb73Lp04Tt65Yh", "correct horse <&> battery"


class MaskTest(unittest.TestCase):
    def test_shapes(self):
        for text, hidden in {
            f"use {KEY}.": "use ***.",
            "id AKIA" + "A1" * 8: "id ***",
            "Bearer abcdef123456xyz": "Bearer ***",
            "eyJabcdefgh.ijklmnop.qrstuvwx": "***",
            "mysql://root:fish@db/x": "mysql://root:***@db/x",
            '{"password": "fish"}': '{"password": "***"}',
            "export API_KEY=fish; ls": "export API_KEY=***; ls",
            "a -----BEGIN RSA PRIVATE KEY-----\nxyz\n-----END RSA PRIVATE KEY----- b": "a *** b",
        }.items():
            self.assertEqual(masked(text), hidden)

    def test_ordinary_texts_stay(self):
        for text in (
            "Reset my password: it has expired",
            "task-1234567890-abcdefghijklmnop",
            "API_KEY=$MY_KEY",
            "http://localhost:8000/me@x",
            "max_tokens=100000",
        ):
            self.assertEqual(masked(text), text)

    def test_a_variables_value_whatever_it_looks_like(self):
        variables = {"PGPASSWORD": "admin", "API_KEY_STAGING": "two words", "DB_PASS": "1234"}
        variables.update(TOKEN_LIMIT="4096", SORT_KEY="name", USE_AUTH="true", API_KEY="x")
        with secrets_forgotten_after():
            learn_variables(variables.items())
            hidden = masked(", ".join([*variables.values(), "administer 12345 two%20words"]))
        self.assertRegex(
            hidden, r"^\*\*\*, \*\*\*, \*\*\*, 4096, name, true, x, administer 12345 \*\*\*$"
        )

    def test_a_value_as_it_is_escaped(self):
        secret = 'pass"é<word'
        with secrets_forgotten_after():
            learn_variables([("MY_TOKEN", secret)])
            for text in (json.dumps(secret), json.dumps(secret, ensure_ascii=False), repr(secret)):
                self.assertEqual(masked(text)[1:-1], "***")


class EveryScriptTest(EpisodesCase):
    def test_no_script_prints_or_writes_a_secret(self):
        texts = [f"send letters with {KEY}", f"rain {WORDS}", "x " * 193 + KEY]
        answers = "Taxi", "none", "mail"
        rows = [{"request": text, "answer": answer} for text, answer in zip(texts, answers)]
        tools = {"mail": "send letters", "Taxi": f"rain {WORDS}"}
        data = (
            self.lines("rows.jsonl", rows * 2),
            "--catalog",
            self.write("t.json", json.dumps(tools)),
        )
        unlabelled = self.lines("new.jsonl", [{"request": text} for text in texts])
        out = self.tmp / "written"
        log = [
            episode("a", ("pay", {"to": texts[0]}), ("pay", {}, f"Error: {WORDS}"), reply=texts[2])
        ]
        with mock.patch.dict(os.environ, MY_PASSWORD=WORDS):
            self.score(
                log, [expects("a", ("pay", {"to": WORDS}), says=WORDS)], out="written/scores"
            )
            results = [
                self.last,
                call(compare, *data, "--export", f"subword={out}/r.py", "--out", out / "compare"),
                call(gate, out / "compare", out / "compare", "--markdown", out / "gate.md"),
                call(lint, *data, "--out", out / "lint"),
                call(lint, unlabelled, *data[1:], "--sample", "3", "--out", out / "sample"),
                call(catalog, data[2], "--out", out / "tools.json"),
                call(assemble, *data[1:], "--request", texts[1]),
            ]
        self.assertEqual([result.code for result in results], [0] * 7)
        shown = {path: path.read_text() for path in out.rglob("*.*")}
        shown.update(enumerate(result.out + result.err for result in results))
        self.assertGreater(len(shown), 15)
        self.assertEqual(
            [name for name, text in shown.items() if KEY[:12] in text or "horse" in text], []
        )


class OpeningsTest(unittest.TestCase):
    def test_a_key_is_found_by_its_opening_alone(self):
        for opening in ("sk-", "rk-", "pk-", "glpat-", "xoxb-", "xai-", "hf_", "AIza", "ya29."):
            key = f"{opening}{'a1' * 12}"
            self.assertEqual([masked(key), masked(f"use {key} now")], ["***", "use *** now"])
        self.assertEqual(masked("-----BEGIN PRIVATE KEY"), "***")
