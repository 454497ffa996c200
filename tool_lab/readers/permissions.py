"""A file of permission rules: Claude Code's settings, or their `permissions` alone."""

from __future__ import annotations

from pathlib import Path

from cli import InputError, brief
from runfiles import Json
from tool_lab.core.permissions import LISTS, MODES, Permissions, Rule
from tool_lab.formats.files import read_source, tidy
from tool_lab.formats.json_text import json_values
from tool_lab.formats.values import at

SHAPE = 'write {"permissions": {"allow": [...], "ask": [...], "deny": [...]}}'
MODE = "defaultMode"
LIKE_A_LIST = ("den", "ask", "allow", "disallow", "block")


def check_other_keys(permissions: Json, path: Path) -> None:
    """Settings that are no rules are passed over, but a misspelt `deny` must not pass for one."""
    for key in sorted(permissions.keys() - {*LISTS, MODE}):
        value, plain = permissions[key], key.strip().casefold()
        is_list = isinstance(value, list) and not plain.endswith("directories")
        is_rule = isinstance(value, str) and plain.startswith(LIKE_A_LIST)
        if plain.replace("_", "") == MODE.casefold():
            raise InputError(f"{path}: {brief(key)} is not read; name it {MODE!r}")
        if value and (is_list or is_rule):
            raise InputError(f"{path}: {brief(key)} is no list that is known here; {SHAPE}")


def mode_of(permissions: Json, path: Path) -> str:
    mode = permissions.get(MODE) or "default"
    if mode not in MODES:
        raise InputError(f"{path}: its {MODE} is {brief(mode)}; write one of {', '.join(MODES)}")
    is_barred = permissions.get("disableBypassPermissionsMode") in ("disable", True)
    return "default" if is_barred and mode == "bypassPermissions" else str(mode)


def read_permissions(path: Path) -> Permissions:
    source = read_source(path)
    values = [value for _, value in json_values(source)]
    settings = values[0] if len(values) == 1 else None
    is_whole = isinstance(at(settings, "permissions"), dict)
    permissions = at(settings, "permissions") if is_whole else settings
    if not isinstance(permissions, dict) or not (is_whole or permissions.keys() & {*LISTS, MODE}):
        raise InputError(f"{path}: it has no permission rules; {SHAPE}")
    outer_keys = settings if is_whole and settings else ()
    if stray := [key for key in outer_keys if key.casefold() in LISTS or key == MODE]:
        raise InputError(f"{path}: {stray[0]!r} stands outside 'permissions'; move it inside")
    rules = []
    for name in LISTS:
        listed = permissions.get(name) or []
        if not isinstance(listed, list) or not all(isinstance(text, str) for text in listed):
            raise InputError(f"{path}: {name!r} must be a list of rules, not {brief(listed)}")
        rules += [Rule(name, tidy(text)) for text in listed]
    check_other_keys(permissions, path)
    return Permissions(rules, mode_of(permissions, path), source.digest)
