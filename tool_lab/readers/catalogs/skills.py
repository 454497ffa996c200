"""A folder of SKILL.md files, as the tools that a model would be offered."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

from cli import InputError, brief, warn
from tool_lab.core.types import Tool
from tool_lab.core.wording import listing
from tool_lab.formats.files import ReadOptions, Source, read_source, tidy
from tool_lab.formats.front_matter import front_matter
from tool_lab.readers.catalogs.tool_lists import LocatedTool

HIDDEN = "disable-model-invocation"


def is_skill_file(path: Path) -> bool:
    return path.name.lower() == "skill.md"


def skill_fields(source: Source) -> dict[str, str]:
    """A skill's front matter. One with no name takes its folder's."""
    fields = front_matter(source, ("name", "description", HIDDEN))
    name = tidy(fields.get("name", "")) or source.path.absolute().parent.name
    return {"description": "", **fields, "name": name}


def read_skill(source: Source) -> tuple[str, str]:
    fields = skill_fields(source)
    return fields["name"], fields["description"]


def why_left_out(path: Path, root: Path, fields: dict[str, str], homes: Collection[Path]) -> str:
    if fields.get(HIDDEN, "").lower() in ("true", "yes", "on"):
        return "hidden from the model"
    if "node_modules" in path.relative_to(root).parts:
        return "under node_modules"
    return "inside another skill" if any(home in homes for home in path.parent.parents) else ""


def read_skills(
    root: Path, paths: Sequence[Path], options: ReadOptions, answers: Collection[str]
) -> tuple[list[LocatedTool], dict[Path, str], str, list[str]]:
    """The skills, each file's digest, a remark on those that were left out, and those that are
    there only because an answer names them."""
    homes, digests = {path.parent for path in paths}, {}
    skills = []
    for path in paths:
        try:
            source = read_source(path)
            fields = skill_fields(source)
        except (InputError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            warn(f"left out {path}: {str(cause).removeprefix(f'{path}: ')}")
            continue
        digests[path] = source.digest
        skills.append((path, fields, why_left_out(path, root, fields, homes)))
    ordinary = {fields["name"] for _, fields, why in skills if not why}
    kept: dict[str, LocatedTool] = {}
    left_out: dict[str, list[str]] = {}
    hidden = []
    for path, fields, why in skills:
        name = fields["name"]
        if why and (name in ordinary or name.casefold() not in answers):
            left_out.setdefault(why, []).append(name)
        elif name in kept:
            warn(f"left out {path}: the name {brief(name)} is taken by {kept[name][0]}")
        else:
            kept[name] = str(path), Tool(name, fields["description"])
            hidden += [name] if why else []
    remarks = [f"{listing(names, 5)} ({why})" for why, names in left_out.items()]
    if remarks and not kept:
        raise InputError(f"{root}: every skill was left out: {'; '.join(remarks)}")
    remark = f"leaving out {'; '.join(remarks)}" if remarks else ""
    return list(kept.values()), digests, remark, hidden
