"""Each client's configuration: its servers, its variables, and the tools that it hides."""

import io
import json
import os
import sys
from pathlib import Path
from unittest import mock

from cli import InputError
from tests.support import Case, call, read_json
from tool_lab import catalog
from tool_lab.readers.catalogs.client_configs import entry_of, server_entries

RUN = {"command": "run", "args": ["-v"], "env": {"A": "given"}}


class ConfigsTest(Case):
    def entry(self, raw, **config):
        path = self.tmp / ".vscode" / "mcp.json"
        return entry_of(server_entries({"mcpServers": {"s": raw}, **config}, path)[0]["s"], path)

    def listed(self, config, name="config.json"):
        """The tools' names, where every server has a, b and c. `self.asked` gets the servers."""
        self.asked = []
        tools = [{"name": name} for name in "abc"]
        path = self.write(name, config if isinstance(config, str) else json.dumps(config))
        lister = "tool_lab.readers.catalogs.client_configs.list_tools"
        with (
            mock.patch(lister, lambda entry, *_: self.asked.append(entry) or (tools, "")),
            mock.patch.dict(os.environ, OUTSIDE="given"),
        ):
            self.last = call(catalog, path, "--out", self.tmp / "tools.json")
        if self.last.code == 0:
            return "".join(tool["name"] for tool in read_json(self.tmp / "tools.json")["tools"])

    def test_every_dialect_gives_the_same_server(self):
        opencode = {"command": ["run", "-v"], "environment": {"A": "{env:OUTSIDE}"}}
        old_zed = {"command": {"path": "run", "args": ["-v"], "env": {"A": "given"}}}
        for name, config in [
            (".mcp.json", {"mcpServers": {"s": {**RUN, "env": {"A": "${OUTSIDE}"}}}}),
            (".claude.json", {"projects": {"/elsewhere": {"mcpServers": {"s": RUN}}}}),
            (".gemini/settings.json", {"mcpServers": {"s": {**RUN, "env": {"A": "$OUTSIDE"}}}}),
            ("mcp.json", {"servers": {"s": RUN}}),
            ("settings.json", {"mcp": {"servers": {"s": RUN}}}),
            ("settings.json", {"context_servers": {"s": RUN}}),
            ("settings.json", {"context_servers": {"s": old_zed}}),
            ("opencode.json", {"mcp": {"s": opencode, "off": {"enabled": False}}}),
            ("codex.json", {"mcp_servers": {"s": RUN}}),
        ]:
            self.assertEqual(self.listed(config, name), "abc", self.last.err)
            self.assertEqual([(e.argv, e.env["A"]) for e in self.asked], [(["run", "-v"], "given")])

    def test_codex_in_toml(self):
        names = self.listed(
            '[mcp_servers.s]\nurl = "http://a/${X}"\nbearer_token_env_var = "OUTSIDE"\n'
            'env_http_headers = {B = "OUTSIDE"}\n'
            'enabled_tools = ["a", "b"]\ndisabled_tools = ["a"]\n',
            "config.toml",
        )
        if sys.version_info < (3, 11):
            return self.refuses(self.last, "Python 3.11")
        headers = {"B": "given", "Authorization": "Bearer given"}
        self.assertEqual((names, *self.asked[0][3:5]), ("b", "http://a/${X}", headers))
        self.listed("[broken", "config.toml")
        self.refuses(self.last, "not valid TOML")

    def test_a_hidden_tool_or_server_is_not_offered(self):
        both = {"s": RUN, "t": RUN}
        for config, expected in [
            (
                {
                    "mcpServers": {
                        "s": {**RUN, "includeTools": ["a(x)", "b"], "excludeTools": ["b"]}
                    }
                },
                "a",
            ),
            ({"mcpServers": {"s": {**RUN, "disabledTools": ["c"]}}}, "ab"),
            ({"mcpServers": {"s": RUN}, "tools": {"exclude": ["s__a"]}}, "bc"),
            ({"mcpServers": both, "mcp": {"excluded": ["t"]}}, "abc"),
            ({"mcpServers": both, "mcp": {"allowed": ["t"]}}, "abc"),
            ({"mcp": {"s": {"command": ["run"]}}, "tools": {"s_*": False, "s_b": True}}, "b"),
        ]:
            self.assertEqual(self.listed(config, "settings.json"), expected, config)
        self.assertIn("2 that the configuration hides", self.last.out)

    def test_only_the_project_that_we_are_in(self):
        here = {"mcpServers": {"own": {"command": "here"}}, "disabledMcpServers": ["off"]}
        projects = {str(Path.cwd()): here, "/other": {"mcpServers": {"own": {"command": "there"}}}}
        self.listed({"mcpServers": {"all": RUN, "off": RUN}, "projects": projects})
        self.assertEqual([entry.argv[0] for entry in self.asked], ["run", "here"])
        self.assertIn("'/other' are left out", self.last.err)
        self.listed({"projects": {"/one": here, "/other": projects["/other"], "/same": here}})
        self.assertEqual([entry.argv[0] for entry in self.asked], ["here", "there"])

    def test_variables_and_inputs(self):
        raw = {
            "command": "${workspaceFolder}",
            "args": ["${input:my-key}", "${input:mode}", "$HOME"],
        }
        inputs = [{"id": "mode", "default": "quick"}]
        with mock.patch.dict(os.environ, MY_KEY="given"):
            argv = self.entry(raw, inputs=inputs).argv
        self.assertEqual(argv, [str(self.tmp), "given", "quick", "$HOME"])
        with mock.patch("sys.stdin", io.StringIO()), self.assertRaisesRegex(InputError, "MY_KEY"):
            self.entry(raw, inputs=inputs)

    def test_a_file_of_variables(self):
        self.write(".env", "# c\nexport A = 'x #y' # z\nB=x # z\nC=x#y\n")
        env = self.entry({"command": "x", "envFile": ".env"}).env
        self.assertEqual([env[name] for name in "ABC"], ["x #y", "x", "x#y"])

    def test_what_is_no_server(self):
        for raw in ({}, "x", {"command": "x", "args": "-v"}):
            self.assertRaisesRegex(InputError, "needs a 'command'", self.entry, raw)
        with self.assertRaisesRegex(InputError, "must be an object"):
            server_entries({"mcpServers": ["x"]}, self.tmp / "mcp.json")
