"""Skills and commands, under the names and descriptions by which Claude Code lists them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from cli import InputError, brief, warn
from tool_lab.core.types import Skill, Tool
from tool_lab.core.wording import listing
from tool_lab.formats.files import Source, read_source, tidy
from tool_lab.formats.front_matter import PROSE, first_paragraph, front_matter
from tool_lab.formats.json_text import json_values
from tool_lab.formats.values import at
from tool_lab.readers.catalogs.tool_lists import LocatedTool

HIDDEN = "disable-model-invocation"
MANIFEST = Path(".claude-plugin", "plugin.json")
MOST_LISTED = 1536  # characters of one skill's description


def is_skill_file(path: Path) -> bool:
    return path.name.lower() == "skill.md"


def folders_above(path: Path) -> Sequence[Path]:
    return Path(os.path.abspath(path)).parents


def is_command_file(path: Path) -> bool:
    return path.suffix == ".md" and any(
        folder.name == "commands"
        and (folder.parent.name == ".claude" or (folder.parent / MANIFEST).is_file())
        for folder in folders_above(path)
    )


def plugin_of(path: Path) -> str:
    """The name of the plugin that a file belongs to, or ""."""
    for folder in folders_above(path):
        if folder.name == ".claude":  # A project's own skills, even in a plugin's repository.
            break
        if (folder / MANIFEST).is_file():
            manifest = [value for _, value in json_values(read_source(folder / MANIFEST))]
            return str(at(manifest, 0, "name") or folder.name)
    return ""


class SkillFile(NamedTuple):
    path: Path
    tool: Tool
    names: set[str]  # all that an answer may call it, case-folded
    is_hidden: bool


def read_skill(source: Source) -> SkillFile:
    path, fields = source.path, front_matter(source, ("name", *PROSE, HIDDEN))
    is_command = is_command_file(path) and not is_skill_file(path)
    folder = path.stem if is_command else folders_above(path)[0].name
    declared, description = tidy(fields.get("name", "")), fields.get("description", "")
    if plugin := plugin_of(path):
        name = f"{plugin}:{declared or folder}"
    else:  # The folder of a file with another name says nothing of it.
        name = folder if is_command or is_skill_file(path) else declared or folder
    parts = [description or first_paragraph(source), fields.get("when_to_use", "")]
    text = " - ".join(filter(None, parts))
    skill = Skill(
        folder,
        declared,
        description,
        kind="command" if is_command else "skill",
        is_cut=len(text) > MOST_LISTED,
    )
    return SkillFile(
        path,
        Tool(name, text[:MOST_LISTED], skill=skill),
        {spelling.casefold() for spelling in (name, declared, folder) if spelling},
        is_hidden=fields.get(HIDDEN, "").lower() in ("true", "yes", "on", "1"),
    )


def listed_skills(descriptions: Iterable[tuple[str, str]]) -> list[Tool]:
    """The skills that a transcript lists."""
    return [
        Tool(name, text, skill=Skill(name.rpartition(":")[2], kind="listed"))
        for name, text in descriptions
    ]


def why_left_out(skill: SkillFile, root: Path, homes: Collection[Path]) -> str:
    if skill.is_hidden:
        return "hidden from the model"
    if "node_modules" in skill.path.relative_to(root).parts:
        return "under node_modules"
    is_inside = any(folder in homes for folder in skill.path.parent.parents)
    return "inside another skill" if is_inside else ""


class SkillFolder(NamedTuple):
    tools: list[LocatedTool]
    digests: dict[Path, str]
    remark: str  # on those that were left out
    hidden: list[str]  # those that are there only because an answer names them


def read_skills(root: Path, paths: Sequence[Path], answers: Collection[str]) -> SkillFolder:
    homes = {path.parent for path in paths if is_skill_file(path)}
    skills, digests = [], {}
    for path in sorted(paths, key=lambda path: not is_skill_file(path)):  # A skill wins its name.
        try:
            source = read_source(path)
            skill = read_skill(source)
        except (InputError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            warn(f"left out {path}: {str(cause).removeprefix(f'{path}: ')}")
            continue
        digests[path] = source.digest
        skills.append((skill, why_left_out(skill, root, homes)))
    ordinary = {skill.tool.name for skill, why in skills if not why}
    kept: dict[str, LocatedTool] = {}
    left_out: dict[str, list[str]] = {}
    hidden = []
    for skill, why in skills:
        name = skill.tool.name
        if why and (name in ordinary or skill.names.isdisjoint(answers)):
            left_out.setdefault(why, []).append(name)
        elif name in kept:
            warn(f"left out {skill.path}: the name {brief(name)} is taken by {kept[name][0]}")
        else:
            kept[name] = str(skill.path), skill.tool
            hidden += [name] if why else []
    remarks = [f"{listing(names, 5)} ({why})" for why, names in left_out.items()]
    if remarks and not kept:
        raise InputError(f"{root}: every skill was left out: {'; '.join(remarks)}")
    remark = f"leaving out {'; '.join(remarks)}" if remarks else ""
    return SkillFolder(list(kept.values()), digests, remark, hidden)
