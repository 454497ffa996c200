"""The user's own agent: a program that is started in the copy for each turn."""

from __future__ import annotations

import contextlib
import json
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cli import InputError, brief, warn
from tool_lab.clients.child import ChildFailed, command_words, log_end
from tool_lab.clients.mcp_transports import ServerFailed
from tool_lab.clients.process_trees import Tree
from tool_lab.clients.program_files import code_digest, code_files, is_input, named_paths
from tool_lab.core.types import Message
from tool_lab.core.wording import listing
from tool_lab.episodes.running.agents import Scene, Stopped
from tool_lab.episodes.running.desk import Desk, Rig
from tool_lab.episodes.running.servers import in_the_copy
from tool_lab.episodes.running.switchboard import Switchboard
from tool_lab.episodes.running.tracing import Tracer
from tool_lab.episodes.running.workspace import Workspace
from tool_lab.formats.messages import chat_form

AGENT_CODE = "agent_sha256"  # its key among a run's settings
FILE_NAME = re.compile(r"(\$\{(?:mcp|messages|relay)\})")


def moved_word(word: str, space: Workspace) -> str:
    """Only what has a slash is taken for a path. A bare name cannot lead out of the copy."""
    return "".join(
        space.mentions.moved(part, os.getcwd() if os.sep in part else "")
        for part in FILE_NAME.split(word)
    )


class Program:
    def __init__(self, command: str, space: Workspace, timeout: float, key: str | None) -> None:
        words, self.timeout, self.key = command_words(command, "--command"), timeout, key
        space.renew()
        argv = in_the_copy(words, [moved_word(word, space) for word in words], space, "--command")
        self.argv: list[str] = space.emptied(argv)
        here = str(space.copy)
        code = code_files(argv, here, os.environ.get("PYTHONPATH", ""))
        files = {*code, *filter(is_input, named_paths(argv, here))}
        self.code_digest = code_digest(p for p in files if not p.is_relative_to(space.copy))
        self.knows_code, self.has_told = bool(code), False
        if "${mcp}" not in command and "${relay}" not in command:
            warn("--command has no ${mcp}, so the agent cannot reach the servers through us")

    def variables(self, rig: Rig) -> dict[str, str]:
        """Ours, without those that the configuration gives to a server."""
        servers = rig.toolbox.servers.values()
        withheld = {name for server in servers for name in server.entry.variables} - {self.key}
        if withheld and not self.has_told:
            self.has_told = True
            remedy = "if it needs one as its own key, name that with --key-env"
            warn(
                f"the agent does not get the servers' {listing(sorted(withheld))}; {remedy}", "note"
            )
        moved = rig.space.mentions.with_whole_paths_moved
        kept = {name: moved(value) for name, value in os.environ.items() if name not in withheld}
        return {**kept, "PWD": str(rig.space.copy)}

    def words(self, board: Switchboard, messages: Sequence[Message]) -> list[str]:
        files = {**board.files(), "messages": board.folder / "messages.json"}
        files["messages"].write_text(json.dumps(chat_form(messages), indent=1), "utf-8")
        argv = board.desk.rig.space.placed(self.argv)
        return [FILE_NAME.sub(lambda match: str(files[match[0][2:-1]]), word) for word in argv]

    def reply_to(self, board: Switchboard, scene: Scene) -> str:
        space, argv = scene.rig.space, self.words(board, scene.messages)
        try:
            agent = Tree(argv, self.variables(scene.rig), str(space.copy), str(space.copy.parent))
        except ChildFailed as failure:
            raise InputError(f"--command: {brief(self.argv[0])} {failure}") from None
        board.paused = agent.paused
        try:
            output = agent.whole_output(self.timeout, scene.request.encode("utf-8", "replace"))
        except ChildFailed as failure:
            for relay in board.relays if failure.is_late else ():
                if relay.longest_wait() > self.timeout / 2:  # Then the time was not the agent's.
                    relay.failure = ServerFailed(f"no reply to a call within {self.timeout:g} s")
            ending = "was stopped by a " if failure.is_late else ""
            *earlier, last = log_end(failure.log).split(" | ")  # The last line says the most.
            before = f" (after: {' | '.join(earlier)})" if earlier else ""
            told = f"its program {ending}{failure}: {last}{before}"
            raise Stopped(told.removesuffix(": ")) from None
        if not (reply := output.decode("utf-8-sig", "replace").strip()):
            raise Stopped("its program printed no reply")
        return reply

    def play(self, desk: Desk, scene: Scene) -> None:
        toolbox, reply, stop = desk.rig.toolbox, "", None
        toolbox.check_going()
        desk.tracer = Tracer(desk.rig.look, is_alone=False)
        desk.write(Message("user", scene.request))
        private = tempfile.TemporaryDirectory(dir=desk.rig.space.copy.parent)
        with private as folder, contextlib.closing(Switchboard(desk, Path(folder))) as board:
            try:
                reply = self.reply_to(board, scene)
            except Stopped as stopped:
                stop = stopped
        if reply:
            desk.write(Message("assistant", reply))
        board.check_servers()
        # A server may leave files just by starting, and the expected state has those.
        with toolbox.running(toolbox.servers.keys() - {relay.server for relay in board.relays}):
            pass
        if stop:
            raise stop
