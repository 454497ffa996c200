"""Sets up a run: the copy, the servers, the rules, and the way to read a state."""

from __future__ import annotations

import argparse
import os
import shlex
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from cli import InputError, warn
from runfiles import Json
from tool_lab.clients.child import command_words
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
from tool_lab.core.types import Catalog
from tool_lab.episodes.running.approval import Approver, has_terminal
from tool_lab.episodes.running.play import Expectations, Rig
from tool_lab.episodes.running.servers import Toolbox, check_own_files, moved_command, read_servers
from tool_lab.episodes.running.states import (
    check_repositories,
    command_state,
    folder_state,
    learn_from_files,
)
from tool_lab.episodes.running.workspace import Workspace
from tool_lab.formats.files import ReadOptions
from tool_lab.readers.permissions import read_permissions


class Setup(NamedTuple):
    expectations: Expectations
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


def state_command(words: Sequence[str], space: Workspace) -> list[str]:
    """The words of --state, which runs in the copy. A file that only we have is found here."""
    here = os.getcwd()
    argv = []
    for word, moved in zip(words, moved_command(words, here, space)):
        if os.path.lexists(space.fixture / word) and not os.path.isabs(word):
            argv.append(word)
        else:
            argv.append(os.path.abspath(word) if moved == word and os.path.isfile(word) else moved)
    try:
        check_own_files([*argv, str(space.copy)], str(space.copy), space)
    except InputError as error:
        raise InputError(f"--state: {error}") from None
    return argv


def set_up(args: argparse.Namespace, options: ReadOptions, space: Workspace) -> Setup:
    """Starts the servers once, and finds all that can change an episode."""
    rules = read_permissions(args.permissions) if args.permissions else Permissions()
    words = [] if args.state is None else command_words(args.state, "--state")
    space.renew()
    check_repositories(space, args.timeout)
    files = folder_state(space.copy, args.timeout)
    learn_from_files(files)
    servers, digest = read_servers(args.mcp, options, space)
    argv = state_command(words, space)
    entries = [server.entry for server in servers.values()]
    programs = [code_files(e.argv, e.cwd, e.env.get("PYTHONPATH", "")) for e in entries]
    named = (path for entry in entries for path in named_paths(entry.argv, entry.cwd))
    code = chain(*programs, filter(is_input, named), code_files(argv, str(space.copy)))
    code_sha256 = code_digest(path for path in code if not path.is_relative_to(space.copy))
    observe_files = partial(folder_state, space.copy, args.timeout)
    observe = partial(command_state, argv, space, args.timeout) if argv else observe_files
    approver = Approver(rules, args.approve or (None if has_terminal() else "no"))
    toolbox = Toolbox(servers, args.timeout)
    expectations = Expectations(
        Rig(space, toolbox, approver, observe, observe_files if argv else dict)
    )
    if not (tools := toolbox.catalog.tools):
        raise InputError(f"{args.mcp}: its servers offer no tools")
    warn_of_rules(rules, toolbox.catalog)
    settings = {
        "fixture": digest_of(space.emptied(files)),
        "mcp": digest,
        "tools": digest_of(space.emptied([list(tool) for _, tool in sorted(tools.items())])),
        "permissions": rules.digest,
        "approve": approver.answer or "ask",
        "state": shlex.join(map(masked, words)) or None,
        CODE_DIGEST: code_sha256,
    }
    return Setup(expectations, settings, knows_code=all(programs))
