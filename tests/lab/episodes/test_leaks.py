"""run_episodes.py: no secret reaches the log, the printouts or the report."""

import json

from tests.lab.episodes.logs import episode, expects, kinds
from tests.lab.episodes.support import RunCase, get, put

KEY = "sk-4f9a1c77b2e05d38aa"


class LeaksTest(RunCase):
    def assert_hidden(self, *secrets):
        files = [self.log, *(self.tmp / "out").iterdir()]
        shown = "".join(
            [self.ran.out, self.ran.err, self.last.out, *(p.read_text() for p in files)]
        )
        self.assertEqual([secret for secret in secrets if secret in shown], [])

    def test_a_servers_variables(self):
        env = {"API_KEY": KEY, "DB_PASSWORD": "Swordfish", "DATABASE_URL": "pg://u:s3cr3t@db/x"}
        self.configure(env=env)
        config = json.loads(self.config.read_text())
        config["mcpServers"]["off"] = {"disabled": True, "env": {"TOKEN": KEY[::-1]}}
        self.config = self.write("fixture/.mcp.json", json.dumps(config))
        made = [
            *(("env", {"name": name}) for name in env),
            get(".mcp.json"),
            put("a.txt", "Swordfish"),
        ]
        self.assertEqual(self.verdicts({"a": ([], made)}), {"a": ["spurious"]})
        self.assert_hidden(KEY, KEY[::-1], "Swordfish", "s3cr3t")

    def test_files_that_the_agent_never_read(self):
        self.write("fixture/.env", "PLAIN=moonlight\nSERVICE_TOKEN=daybreak\n")
        self.write("fixture/app.yml", "host: sunset\nport: 1\ndb_pass: twilight\n")
        self.write("fixture/b.txt", "-----BEGIN PRIVATE KEY-----\nnightfall\n")
        table = {
            "env": ([], [put(".env", "DEBUG=1")]),
            "one line": ([], [put("app.yml", "x")]),
            "key": ([], [put("b.txt", "x")]),
        }
        self.assertEqual(self.passing(table), [])
        self.assert_hidden("moonlight", "daybreak", "twilight", "nightfall")
        self.assertIn(".env differs", self.ran.out)
        self.assertIn("app.yml lacks 'host: sunset', 'port: 1', 'db_pass: ***'", self.ran.out)
        self.replay({"reads": ([], [get(".env")])})
        self.assert_hidden("daybreak")

    def test_a_secret_file_whose_name_is_masked(self):
        self.configure(env={"DB_PASSWORD": "secret"})
        self.write("fixture/secret.txt", "moonlight\n")
        self.assertEqual(self.passing({"a": ([], [put("secret.txt", "x")])}), [])
        self.assert_hidden("moonlight")

    def test_settings_that_the_agent_reads_and_repeats(self):
        self.write("fixture/app.ini", "password = moonlight\nsort_key = sunset\n")
        self.write("fixture/app.json", '{"db": {"password": "daybreak"}}')
        self.write(".env", "SMTP_PASSWORD=twilight")
        self.replay({"a": ([], [get("app.ini"), ("post", {"to": "moonlight daybreak twilight"})])})
        self.assert_hidden("moonlight", "daybreak", "twilight")
        self.assertIn("sunset", self.log.read_text())

    def test_masks_change_no_verdict(self):
        self.configure(env={"OLD_TOKEN": "daybreak", "NEW_TOKEN": "twilight"})
        cases = [expects(key, ("post", {"to": "daybreak"}), says="twilight") for key in "abc"]
        made = [("daybreak", "twilight"), ("twilight", "twilight"), ("daybreak", "daybreak")]
        log = [episode(k, ("post", {"to": to}), reply=said) for k, (to, said) in zip("abc", made)]
        flags = "--approve", "yes", "--restart"
        rows = self.run_cases(cases, "--replay", self.lines("log.jsonl", log), *flags)
        self.assertEqual(list(map(kinds, rows.values())), [[], ["arguments"], ["unsaid"]])
        self.assert_hidden("daybreak", "twilight")
        again = self.scored(self.log, "--cases", self.tmp / "cases.jsonl")["rows"]
        self.assertEqual(list(map(kinds, again)), list(map(kinds, rows.values())))
        masked = self.write("masked.jsonl", self.log.read_text())
        rows = self.run_cases(cases, "--replay", masked, *flags)
        self.assertIn("a secret was masked", rows["a"]["unjudged"])
