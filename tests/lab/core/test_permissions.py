"""The one function that says what becomes of a call, by Claude Code's reference."""

import unittest

from tool_lab.core.permissions import Permissions, Rule
from tool_lab.core.types import Tool

DELETE = Tool("delete_file", server="my-fs", is_mcp=True)


def ruling(tool, mode="default", **lists):
    rules = [Rule(name, text) for name, texts in lists.items() for text in texts]
    return Permissions(rules, mode).ruling(tool)


class PermissionsTest(unittest.TestCase):
    def test_each_mode(self):
        tools = DELETE, Tool("Read"), Tool("Edit"), Tool("Read", server="s", is_mcp=True)
        for mode, permissions in {
            "default": "asked allowed asked asked",
            "manual": "asked allowed asked asked",
            "acceptEdits": "asked allowed allowed asked",
            "plan": "asked allowed denied asked",
            "dontAsk": "denied allowed denied denied",
            "bypassPermissions": "allowed allowed allowed allowed",
        }.items():
            self.assertEqual([ruling(t, mode).permission for t in tools], permissions.split(), mode)
        self.assertFalse(ruling(DELETE, "auto").is_sure)
        self.assertTrue(ruling(DELETE, "auto", allow=["mcp__my-fs"]).is_sure)

    def test_what_holds_in_every_mode(self):
        asking = DELETE._replace(always_asks=True)
        for mode in ("default", "bypassPermissions", "auto"):
            self.assertEqual(ruling(DELETE, mode, deny=["mcp__*"]).permission, "denied")
            self.assertEqual(ruling(DELETE, mode, ask=["*"]).permission, "asked")
            self.assertEqual(ruling(asking, mode, allow=["mcp__my-fs"])[:2], ("asked", {"asked"}))

    def test_a_loose_rule_protects_and_never_allows(self):
        for text in (
            "delete_file",
            "delete_file(*)",
            "DeleteFile",
            "delete-*",
            "my-fs",
            "my-fs__delete_file",
            "mcp__MY_FS",
            "mcp_my-fs_delete_file",
            "mcp__my-fs__delete_file(a.txt)",
        ):
            denied = ruling(DELETE, allow=["mcp__my-fs"], deny=[text])
            self.assertEqual(denied[:2], ("denied", {"allowed"}), text)
            self.assertEqual(ruling(DELETE, allow=[text]).permission, "asked", text)

    def test_a_rule_for_another_tool_does_not_hold(self):
        for text in ("delete", "mcp__my", "mcp__other__delete_file", "mcp__my-fs__delete", "Bash"):
            self.assertEqual(ruling(DELETE, deny=[text]).permission, "asked", text)

    def test_a_tools_own_name_does_not_speak_for_another_server(self):
        tool = Tool("mcp__fs__delete", server="hub", is_mcp=True)
        self.assertEqual(ruling(tool, allow=["mcp__fs"]).permission, "asked")
        self.assertEqual(ruling(tool, allow=["mcp__fs"], deny=["mcp__hub"]).permission, "denied")

    def test_a_clients_own_tool(self):
        self.assertEqual(ruling(Tool("Bash"), allow=["Bash(*)"])[:2], ("allowed", {"allowed"}))
        scoped = ruling(Tool("Bash"), allow=["Bash"], deny=["Bash(rm:*)"])
        self.assertEqual(scoped[:2], ("allowed", {"allowed", "denied"}))
