"""The seal beside a file of picks: digests of what was asked, how, and what came back."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cli import CheckFailed, InputError, typed
from runfiles import FORMAT, Json, json_bytes, parse_json, sha256, utf8
from tool_lab.core.outputs import check_format
from tool_lab.core.requests import history_digest
from tool_lab.core.types import Catalog, Task, Tool

EARLIER, SYSTEM = "earlier_turns", "system_sha256"  # two of the settings


def digest_of(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode("ascii"))


@lru_cache(maxsize=2**16)
def catalog_digest(catalog: Catalog) -> str:
    return digest_of(
        [*(tool[:4] for tool in catalog.tools.values()), *catalog.instructions().items()]
    )


def task_digests(tasks: Iterable[Task]) -> dict[str, str]:
    """Digests of the requests and their tools, by id, so that sorting a sheet breaks nothing."""
    ordered = sorted(tasks, key=lambda task: task.id)
    return {
        "requests": digest_of([(task.id, task.request) for task in ordered]),
        "tools": digest_of([catalog_digest(task.catalog) for task in ordered]),
        EARLIER: digest_of([context_digest(task) for task in ordered]),
    }


def context_digest(task: Task) -> str:
    """A digest of what goes with a request, beside its tools, or "" if nothing does."""
    if not (task.earlier or task.instructions):
        return ""
    return digest_of([history_digest(task.earlier), task.instructions])


def task_key(task: Task) -> str:
    """A short digest that tells whether a saved row answers this very task."""
    text = catalog_digest(task.catalog) + task.request + context_digest(task)
    return sha256(text.encode("utf-8", "surrogatepass"))[:12]


def seal_path(picks: Path) -> Path:
    return picks.with_name(f"{picks.name}.seal.json")


def seal_bytes(
    tasks: Sequence[Task], settings: Json, picks_digest: str, leaked: Sequence[str] = ()
) -> bytes:
    """The seal's file, whose SHA-256 is the one digest to publish."""
    inputs = {**task_digests(tasks), "settings": digest_of(settings), "picks": picks_digest}
    content = {"format": FORMAT, "stage": "route", "inputs": inputs, "rows": len(tasks)}
    content["settings"] = settings
    if leaked:
        content["leaked"] = list(leaked)
    return b"".join(json_bytes(content))


def read_seal(picks: Path) -> tuple[Json, str] | None:
    """The seal beside these picks and its digest, if there is one."""
    path = seal_path(picks)
    if not path.is_file():
        return None
    data = path.read_bytes()
    try:
        seal = parse_json(utf8(data, str(path)), str(path))
    except InputError as error:
        raise CheckFailed(f"the seal was edited: {error}") from None
    if not (isinstance(seal, dict) and isinstance(seal.get("inputs"), dict)):
        raise CheckFailed(f"{path}: the seal was edited, and has no 'inputs'")
    check_format(seal, path)
    return seal, sha256(data)


class Sealed(NamedTuple):
    """What a seal tells of how its picks were made."""

    settings: Mapping[str, object] = {}
    leaked: Sequence[str] = ()  # the ids of the requests that stand in the system message


def sealed_facts(picks: Path) -> Sealed:
    seal, _ = read_seal(picks) or ({}, "")
    settings, leaked = seal.get("settings"), seal.get("leaked")
    return Sealed(
        settings if isinstance(settings, dict) else {},
        list(map(str, leaked)) if isinstance(leaked, list) else (),
    )


def upgraded_digests(sealed: Json, now: Mapping[str, str]) -> Json:
    """The first seals have no digest of the earlier turns, which their routers were not sent."""
    return {EARLIER: now[EARLIER], **sealed}


def upgraded_tasks(seal: Json, tasks: Sequence[Task]) -> Sequence[Task]:
    """An earlier release made no row of a transcript's slash commands, and so sealed none."""
    typed = [task for task in tasks if not task.request.startswith("/")]
    return typed if seal.get("rows") == len(typed) else tasks


@lru_cache(maxsize=64)
def upgraded_skills(catalog: Catalog) -> Catalog:
    """An earlier release knew a skill by its front matter alone, and read no command."""
    tools: dict[str, Tool] = {}
    for tool in catalog.tools.values():
        if tool.skill:
            name = tool.skill.name or tool.skill.folder
            tool = tool._replace(name=name, description=tool.skill.description)
        if not tool.skill or tool.skill.kind == "skill":
            tools.setdefault(tool.name, tool)
    return Catalog(tools.values(), literal=catalog.literal)


def check_seal(picks: Path, tasks: Sequence[Task], unlabelled: Sequence[Task] = ()) -> str:
    """The seal's digest, or "" if these picks have none.

    `unlabelled` are the tasks as they were before an answer added a tool to them.
    """
    if not (sealed := read_seal(picks)):
        return ""
    seal, data = sealed[0], picks.read_bytes()
    tasks, unlabelled = (upgraded_tasks(seal, listed) for listed in (tasks, unlabelled))
    now = {**task_digests(tasks), "settings": digest_of(seal.get("settings"))}
    now["picks"] = sha256(data)
    if now["tools"] != seal["inputs"].get("tools"):
        readings = [tasks, unlabelled]
        readings += [[t._replace(catalog=upgraded_skills(t.catalog)) for t in r] for r in readings]
        if any(task_digests(r)["tools"] == seal["inputs"].get("tools") for r in readings):
            now["tools"] = seal["inputs"]["tools"]
    sealed_parts = upgraded_digests(seal["inputs"], now)
    changed = [part for part, digest in now.items() if sealed_parts.get(part) != digest]
    remark = "put back what route.py read and wrote, or delete the seal to compare without it"
    if seal.get("rows") != len(tasks):  # Then the rows' tools differ as a matter of course.
        changed = [part for part in changed if part not in ("tools", EARLIER)]
        remark = f"{seal.get('rows')} rows were sealed and {len(tasks)} are here; {remark}"
    elif EARLIER in changed or ("requests" in changed and sealed_parts != seal["inputs"]):
        remark += (
            "; if nothing was edited, an earlier release misread it, "
            f"so run `{typed('tool_lab/route')}` again"
        )
    if sha256(data.replace(b"\r\n", b"\n")) == seal["inputs"].get("picks") != now["picks"]:
        remark = "only the line ends of the picks differ; convert them back to LF"
    if changed:
        parts = " and the ".join(changed).replace("_", " ")
        raise CheckFailed(f"{picks}: the {parts} changed after sealing; {remark}")
    return sealed[1]
