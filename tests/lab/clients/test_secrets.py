"""No secret reaches the screen or a file, and no ordinary word is taken for one."""

import json
import os
import shlex
import sys
from unittest import mock

from tests.lab.servers import ServerCase, completion
from tests.support import call, read_json
from tool_lab import catalog

WORDS, RANDOM = "correct-horse-battery", "7f3a9c1e5b8d2046aa"
TELLS = "import sys; sys.exit(' '.join(sys.argv))"
COMMAND_LINES = [
    ["--api-key", WORDS],
    [f"--password={WORDS}"],
    ["-H", f"X-Team: {WORDS}"],
    [f"DB_TOKEN={WORDS}"],
    [f"run --secret {WORDS} now"],
    [json.dumps({"accessKey": WORDS})],
    [f"postgres://me:{WORDS}@db/x"],
    [f"Authorization: Bearer {WORDS}"],
    [f"https://example.test/{RANDOM}/mcp"],
    ["-k", RANDOM],
    [f"--password=it's, a&b {WORDS}"],
    [f"host=x password=a;{WORDS}"],
    [f"postgres://me:a/{WORDS}@db/x"],
    ["-u", f"admin:{WORDS}"],
    ["--api-key2", WORDS],
    ["--service-key", WORDS],
]


class SecretsTest(ServerCase):
    def assert_kept(self, result, prefix="picks"):
        written = "".join(path.read_text() for path in self.tmp.glob(f"{prefix}*"))
        for secret in (WORDS, RANDOM):
            self.assertNotIn(secret[:8], result.out + result.err + written)
        self.assertIn("***", result.out + result.err + written)

    def test_on_a_command_line_and_among_a_servers_arguments(self):
        for number, words in enumerate(COMMAND_LINES):
            with self.subTest(words):
                argv = [sys.executable, "-c", TELLS, *words]
                flags = "--command", shlex.join(argv)
                self.assert_kept(self.route(*self.requests("a"), *flags, out=f"picks{number}"))
                servers = {"mcpServers": {"s": {"command": argv[0], "args": argv[1:]}}}
                config = self.write("mcp.json", json.dumps(servers))
                self.assert_kept(call(catalog, config, "--out", self.tmp / "listed"), "listed")

    def test_in_extra_an_address_and_a_servers_error(self):
        url = self.serve(lambda body: (400, {"error": "x" * 290 + body["headers"]["X-Team"]}))
        extra = json.dumps({"headers": {"X-Team": WORDS}, "top_k": 3})
        flags = "--chat", f"{url}/{RANDOM}", "--model", "m", "--extra", extra
        self.assert_kept(self.route(*self.requests("a"), *flags))
        settings = read_json(self.tmp / "picks.jsonl.seal.json")["settings"]
        self.assertEqual(settings["extra"], {"headers": {"X-Team": "***"}, "top_k": 3})

    def test_in_an_exception_a_cut_reply_and_a_pick(self):
        source = """import os
def route(request):
    key = os.environ["MY_TOKEN"]
    if request == "raise": raise KeyError(key)
    return key if request == "pick" else ["x" * 62 + key]"""
        with mock.patch.dict(os.environ, MY_TOKEN=WORDS):
            flags = "--python", f"{self.write('mine.py', source)}:route"
            self.assert_kept(self.route(*self.requests("raise", "cut", "pick"), *flags))

    def test_in_a_complaint_about_the_arguments(self):
        self.assert_kept(self.route(*self.requests("a"), "--command", "x", "--api-key", WORDS))

    def test_a_key_may_change_in_a_run_and_a_checkpoint_may_not(self):
        code = "import sys\nfor _ in sys.stdin: print('null', flush=True)"
        arguments = [*self.requests("a"), "--command"]
        start = shlex.join([sys.executable, "-c", code])
        for key in (WORDS, "another-key"):
            self.succeeds(self.route(*arguments, f"{start} {RANDOM} --token {key}"))
        other = self.route(*arguments, f"{start} {RANDOM[::-1]} --token {WORDS}")
        self.refuses(other, "other settings")
        self.succeeds(self.route(*arguments, f"{start} --model-key small-one", "--restart"))
        self.refuses(self.route(*arguments, f"{start} --model-key large-one"), "other settings")

    def test_a_folder_with_a_random_name_is_no_secret(self):
        script = self.write(f"{RANDOM}/r.py", "for _ in open(0): print('null', flush=True)")
        self.routed(*self.requests("a"), "--command", shlex.join([sys.executable, str(script)]))
        settings = read_json(self.tmp / "picks.jsonl.seal.json")["settings"]
        self.assertIn(str(script), settings["files_sha256"])

    def test_a_catalog_keeps_a_name_that_a_setting_shares(self):
        env = {"SORT_KEY": "customer_id", "MAPS_KEY": RANDOM}
        config = self.write(
            "mcp.json", json.dumps({"mcpServers": {"s": {"command": "x", "env": env}}})
        )
        tools = [{"name": "get_customer_id", "description": RANDOM}]
        with mock.patch(
            "tool_lab.readers.catalogs.client_configs.list_tools", lambda *_: (tools, "")
        ):
            self.assert_kept(call(catalog, config, "--out", self.tmp / "listed"), "listed")
        self.assertEqual(read_json(self.tmp / "listed")["tools"][0]["name"], "get_customer_id")

    def test_ordinary_words_stay(self):
        extra = {"max_tokens": 12345678, "stop": "mail", "model_name": "Llama-3.1-8B-Instruct"}
        flags = "--chat", self.serve(lambda _: completion()), "--model", "m"
        with mock.patch.dict(os.environ, OPENAI_API_KEY="none", A_CREDENTIALS=str(self.tmp)):
            self.routed(*self.requests("a"), *flags, "--extra", json.dumps(extra))
        self.assertNotIn("***", self.last.out)
        self.assertEqual(read_json(self.tmp / "picks.jsonl.seal.json")["settings"]["extra"], extra)
