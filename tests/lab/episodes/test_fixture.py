"""run_episodes.py: nothing outside the copy is touched."""

import json
import os
import shlex
import sys
from unittest import mock

from tests.lab.episodes.logs import episode, expects
from tests.lab.episodes.support import SERVER, RunCase, get, put
from tests.support import Case, call, read_jsonl, snapshot
from tool_lab import run_episodes
from tool_lab.episodes.running.workspace import Mentions

NEW = put("b.txt", "new")


class MentionsTest(Case):
    def moved(self, text, name="fx", cwd=None):
        """With F for the fixture's path, T for its parent's, and C for the copy's."""
        home = self.tmp.resolve()
        self.write(f"{name}/app.db", "")
        with mock.patch.dict(os.environ, HOME=str(home)):
            mentions = Mentions(home / name, home / "copy")
            text = text.replace("F", f"T/{name}").replace("T", str(home))
            moved = mentions.moved(text, str(home) if cwd is None else cwd)
        return moved.replace(str(home / "copy"), "C").replace(str(home), "T")

    def test_each_way_to_name_the_fixture(self):
        (self.tmp / "alias").symlink_to(self.tmp / "fx")
        for text, moved in {
            "${dir}/a": "C/a",
            "sqlite:///F/app.db?mode=rw": "sqlite:///C/app.db?mode=rw",
            "sqlite:///fx/new.db": "sqlite:///C/new.db",
            "sqlite://fx/app.db": "sqlite://C/app.db",
            "sqlite+aiosqlite:///./fx/app.db": "sqlite+aiosqlite:///C/app.db",
            "file://F": "file://C",
            "file://localhostF/a": "file://localhostC/a",
            "file://T/%66x/a": "file://C/a",
            "file:fx/app.db": "file:C/app.db",
            "--db=fx/not-yet.db": "--db=C/not-yet.db",
            "-dF/a": "-dC/a",
            "-d./fx/": "-dC/",
            "@fx/args": "@C/args",
            "fx/a:fx/b,other": "C/a:C/b,other",
            "fx:/data": "C:/data",
            "~/fx/a": "C/a",
            "T/alias/a": "C/a",
            "T/other/../fx/a": "C/a",
            "T//fx": "C",
            "cd fx && run $HOME/fx/a $PWD/fx >'alias/log'": "cd C && run C/a C >'C/log'",
            '{"db": "fx/app.db"}': '{"db": "C/app.db"}',
        }.items():
            self.assertEqual(self.moved(text), moved, text)

    def test_what_only_looks_like_it(self):
        for text in (
            "T/fx2/a",
            "T/fx.bak",
            "/mntT/fx",
            "postgres://fx/app",
            "a/fx",
            "T",
            ".",
            "\0/",
        ):
            self.assertEqual(self.moved(text), text)
        self.assertEqual(self.moved("""fx=fx fx://a {"fx": 1}"""), """fx=C fx://a {"fx": 1}""")
        self.assertEqual(self.moved("fx/a F/a", cwd=""), "fx/a C/a")
        self.assertEqual(self.moved("a.txt", cwd=str(self.tmp / "fx")), "a.txt")

    def test_a_name_with_a_space(self):
        for text in ("F/a", "my fx/a", "./my fx/a", "T/my%20fx/a", "T/my\\ fx/a", "~/my fx/a"):
            self.assertEqual(self.moved(f"--db={text}", "my fx"), "--db=C/a", text)
        (self.tmp / "an alias").symlink_to(self.tmp / "my fx")
        self.assertEqual(self.moved("an alias/app.db", "my fx"), "C/app.db")


class FixtureTest(RunCase):
    def test_a_server_that_is_not_told_of_the_copy_starts_in_it(self):
        self.configure(".")
        self.assertEqual(self.passing({"a": ([NEW], [NEW]), "b": ([], [NEW])}), ["a"])
        self.assertFalse((self.tmp / "b.txt").exists())
        self.configure(env={"FOLDER": "./fixture"})
        self.replay({"a": ([], [("env", {"name": "FOLDER"})])})
        self.assertEqual(read_jsonl(self.log)[0]["messages"][2]["content"], "${dir}")

    def test_an_address_of_a_database_in_the_fixture(self):
        self.configure(".", env={"DB": f"sqlite:///{self.fixture}/app.db"})
        self.replay({"a": ([], [("env", {"name": "DB"}), NEW])})
        self.assertEqual(
            read_jsonl(self.log)[0]["messages"][2]["content"], "sqlite:///${dir}/app.db"
        )
        self.assertFalse((self.tmp / "b.txt").exists())

    def test_a_server_elsewhere_is_not_told_of_the_original(self):
        server = {"url": "http://127.0.0.1:1/mcp", "headers": {"X-Root": str(self.fixture)}}
        self.config.write_text(json.dumps({"mcpServers": {"web": server}}))
        self.refuses(self.start([expects("a")], "--rules"), "a header names the fixture")

    def test_no_path_leads_back_to_the_fixture(self):
        (self.fixture / "link").symlink_to(self.fixture / "a.txt")
        table = {
            "named": ([put("${dir}/a.txt", "${dir}")], [put(f"{self.fixture}/link", "${dir}")])
        }
        for root, config in [
            (str(self.fixture), "mcp.json"),
            ("fixture", "mcp.json"),
            (".", "fixture/.mcp.json"),
        ]:
            self.configure(root, config=config)
            self.assertEqual(self.passing({**table, "plain": ([NEW], [NEW])}), ["named", "plain"])
            self.assertEqual(self.scores["cautions"], [])
            self.assertEqual((self.fixture / "a.txt").read_text(), "one\n")
            self.assertNotIn(str(self.tmp), self.log.read_text().partition('"case"')[0])
        self.assertIn("${dir}/link", str(read_jsonl(self.log)[0]["messages"]))

    def test_places_that_are_refused(self):
        cases = [expects("a")]
        self.log = self.tmp / "cases.jsonl"
        self.refuses(self.start(cases, "--rules", "--restart"), "not a whole log")
        self.log = self.fixture / "ran.jsonl"
        self.refuses(self.start(cases, "--rules"), "inside the fixture")
        self.log, self.config = self.tmp / "ran.jsonl", self.write("tools.json", '{"a": "b"}')
        self.refuses(self.start(cases, "--rules"), "starts no server")
        self.fixture = self.tmp
        self.refuses(self.start(cases, "--rules"), "temporary files")
        self.fixture = self.config
        self.refuses(self.start(cases, "--rules"), "must name a folder")

    def test_a_link_out_of_the_fixture_is_refused(self):
        for target in (self.write("real/notes.txt", "mine").parent, "../nothing-yet"):
            (self.fixture / "data").symlink_to(target)
            self.refuses(self.start([expects("a")], "--rules"), "link out of the fixture")
            (self.fixture / "data").unlink()

    def test_a_file_in_the_fixture_that_names_it(self):
        settings = self.write("fixture/app.ini", f"db = {self.fixture}/app.db\n")
        settings.chmod(0o444)
        self.replay({"a": ([], [get("app.ini")])})
        self.assertEqual(read_jsonl(self.log)[0]["messages"][2]["content"], "db = ${dir}/app.db\n")
        self.assertIn(str(self.fixture), settings.read_text())
        self.write("fixture/app.db", b"\0" + bytes(self.fixture))
        self.refuses(self.start([expects("a")], "--rules"), "app.db", "not text")

    def test_a_servers_own_files_that_name_the_fixture(self):
        for text in (str(self.fixture), "fixture/app.db"):
            self.configure(env={"SETTINGS": str(self.write("app.json", json.dumps({"db": text})))})
            self.refuses(self.start([expects("a")], "--rules"), "app.json names the fixture")
        self.write("app.json", '{"kind": "fixture"}')
        self.write("server.py", f"# Many places say fixture/list.\n{SERVER}")
        self.write("places.py", f"DB = '{self.fixture}/app.db'")
        self.assertEqual(self.passing({"a": ([], [])}), ["a"])
        for line, name in [("import places", "places.py"), ("DB = 'fixture/a.txt'", "server.py")]:
            self.write("server.py", f"{line}\n{SERVER}")
            self.refuses(self.start([expects("a")], "--rules"), f"{name} names the fixture")

    def test_a_server_that_would_find_the_fixture_by_itself(self):
        for line, env in [
            ("DATA = os.path.dirname(__file__), 'fixture'", ""),
            ("DATA = './fixture'", ""),
            ("", "DATA=fixture"),
            ("", f"DATA={self.fixture}"),
        ]:
            self.configure(".", cwd=str(self.tmp))
            self.write("server.py", f"{SERVER}\n{line}"), self.write(".env", env)
            self.refuses(self.start([expects("a")], "--rules"), "names the fixture")
        self.configure(".", cwd="${dir}"), self.write(".env", "")
        self.write("server.py", f"{SERVER}\nNAME = 'fixture'")
        self.assertEqual(self.passing({"a": ([], [])}), ["a"])

    def test_the_command_for_the_state_gets_the_copy(self):
        code = "import sys; print(open(sys.argv[1].removeprefix('file://')).read())"
        state = shlex.join([sys.executable, "-c", code, f"file://{self.fixture}/a.txt"])
        self.replay({"a": ([put("a.txt", "two")], [])}, "--state", state)
        self.assertIn("--state lacks 'two', and has 'one'", self.ran.out)
        self.write("show.py", code)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.tmp)
        for path in ("fixture/a.txt", "a.txt"):
            state = shlex.join([sys.executable, "show.py", path])
            self.replay({"a": ([put("a.txt", "two")], [])}, "--state", state)
            self.assertIn("--state lacks 'two', and has 'one'", self.ran.out)

    def test_a_changed_original_stops_the_run_and_is_kept_as_it_was(self):
        original = "../../../fixture/a.txt"
        self.assertEqual(self.passing({"same": ([put(original, "one\n")], [])}), [])
        for made in (("chmod", {"path": original, "mode": 0o600}), put(original, "two\n")):
            log = self.lines("log.jsonl", [episode("a", made)])
            flags = "--replay", log, "--approve", "yes", "--restart"
            ran = call(run_episodes, *self.flags([expects("a")]), *flags)
            self.assertEqual(ran.code, 2)
            self.assertIn("a.txt: the fixture itself changed", ran.err)
            kept = self.tmp / ran.err.partition("as it was in ")[2].partition(";")[0]
            self.assertEqual(snapshot(kept), {"a.txt": b"one\n"})
