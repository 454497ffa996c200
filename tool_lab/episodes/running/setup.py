"""Sets up a run: the copy, the servers, the rules, and the way to read a state."""

from __future__ import annotations

import argparse
import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from cli import InputError, warn
from runfiles import Json
from tool_lab.clients.child import command_words
from tool_lab.clients.mcp_transports import ServerEntry
from tool_lab.clients.program_files import (
    CODE_DIGEST,
    code_digest,
    code_files,
    is_input,
    named_paths,
)
from tool_lab.core.masking import masked
from tool_lab.core.permissions import Permissions
from tool_lab.core.seal import digest_of
from tool_lab.core.tool_names import full_name
from tool_lab.core.types import Catalog, Tool
from tool_lab.episodes.running.approval import Approver, has_terminal
from tool_lab.episodes.running.desk import Rig
from tool_lab.episodes.running.expected import Expectations
from tool_lab.episodes.running.servers import Server, in_the_copy, moved_command, read_servers
from tool_lab.episodes.running.states import (
    check_repositories,
    command_state,
    folder_state,
    learn_from_files,
)
from tool_lab.episodes.running.toolbox import Toolbox
from tool_lab.episodes.running.tracing import Look
from tool_lab.episodes.running.watch import FolderWatch
from tool_lab.episodes.running.workspace import Workspace
from tool_lab.formats.files import ReadOptions
from tool_lab.readers.permissions import read_permissions

MCP_FIELDS = Tool._fields.index("instructions")  # those that come from a list of tools


class Setup(NamedTuple):
    expectations: Expectations
    rig_for: Callable[[Workspace], Rig]  # for a further job
    settings: Json  # all that can change an episode
    knows_code: bool  # whether the code of every server was found, and so is among the settings


def warn_of_rules(permissions: Permissions, catalog: Catalog) -> None:
    """Tells of each rule that a client would not apply as we do, and of a misspelt one."""
    rulings = {full_name(tool): permissions.ruling(tool) for tool in catalog.tools.values()}
    exact = {rule for ruling in rulings.values() for rule in ruling.exact_rules}
    loose = {rule: name for name, ruling in rulings.items() for rule in ruling.loose_rules}
    for rule in permissions.rules:
        if rule in exact and not rule.obstacle:
            continue
        if rule.list == "allow" and rule.why_skipped:
            warn(f"the rule `{rule}` is not applied, since {rule.why_skipped}")
        elif rule.list == "allow" and rule in loose:
            warn(f"the rule `{rule}` allows nothing; write the whole name, {loose[rule]}")
        elif rule in loose:
            warn(
                f"the rule `{rule}` may mean {loose[rule]}, and so holds for it here; a client "
                "needs that exact name"
            )
        elif rule not in exact and not rule.name[:1].isupper():  # A client's own have capitals.
            warn(f"the rule `{rule}` fits no tool of these servers")


def rig_on(
    space: Workspace,
    servers: Mapping[str, Server],
    state: Sequence[str],
    approver: Approver,
    timeout: float,
) -> Rig:
    """The servers' entries and the words of --state have the placeholder for the copy."""
    own = {
        name: Server(listed, ServerEntry(**space.placed(entry._asdict())))
        for name, (listed, entry) in servers.items()
    }
    toolbox = Toolbox(own, space.copy, timeout)
    files = partial(folder_state, space.copy, timeout)
    watch = FolderWatch(space.copy, timeout)
    if not state:
        return Rig(space, toolbox, approver, files, lambda: Look(watch(), {}))
    observe = partial(command_state, space.placed(list(state)), space, timeout)
    return Rig(space, toolbox, approver, observe, lambda: Look(observe(), watch()))


def set_up(args: argparse.Namespace, options: ReadOptions, space: Workspace) -> Setup:
    """Starts the servers once, and finds all that can change an episode."""
    rules = read_permissions(args.permissions) if args.permissions else Permissions()
    words = [] if args.state is None else command_words(args.state, "--state")
    space.renew()
    check_repositories(space, args.timeout)
    files = folder_state(space.copy, args.timeout)
    learn_from_files(files)
    servers, digest = read_servers(args.mcp, options, space)
    argv = in_the_copy(words, moved_command(words, os.getcwd(), space), space, "--state")
    entries = [server.entry for server in servers.values()]
    programs = [code_files(e.argv, e.cwd, e.env.get("PYTHONPATH", "")) for e in entries]
    named = (path for entry in entries for path in named_paths(entry.argv, entry.cwd))
    code = chain(*programs, filter(is_input, named), code_files(argv, str(space.copy)))
    code_sha256 = code_digest(path for path in code if not path.is_relative_to(space.copy))
    approver = Approver(rules, args.approve or (None if has_terminal() else "no"))
    movable = {
        name: Server(listed, ServerEntry(**space.emptied(entry._asdict())))
        for name, (listed, entry) in servers.items()
    }
    rig_for = partial(
        rig_on, servers=movable, state=space.emptied(argv), approver=approver, timeout=args.timeout
    )
    expectations = Expectations(rig_for(space))
    catalog = expectations.rig.toolbox.catalog
    if not catalog.tools:
        raise InputError(f"{args.mcp}: its servers offer no tools")
    warn_of_rules(rules, catalog)
    tools = [list(tool[:MCP_FIELDS]) for _, tool in sorted(catalog.tools.items())]
    settings = {
        "fixture": digest_of(space.emptied(files)),
        "mcp": digest,
        "tools": digest_of(space.emptied(tools)),
        "permissions": rules.digest,
        "approve": approver.answer or "ask",
        "state": shlex.join(map(masked, words)) or None,
        CODE_DIGEST: code_sha256,
    }
    return Setup(expectations, rig_for, settings, knows_code=all(programs))
