"""Codex's rollouts, with the calls that its scripts make and the files of its subagents.

A result has no flag. An event tells how the call went, and may come before or after the result.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from runfiles import Json
from tool_lab.core.tool_names import mcp_name, names_a_server
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import parts_of, result_text, texts_in
from tool_lab.formats.values import at, first_of
from tool_lab.readers.conversations import kinds
from tool_lab.readers.conversations.kinds import Event, Transcript, TranscriptFormat
from tool_lab.readers.conversations.lines import first_line
from tool_lab.readers.conversations.typed import (
    request_event,
    request_in,
    subagents_work,
    user_event,
)

REQUEST_HEADING = "## My request for Codex:"
FAILURES = ("apply_patch verification failed", "unsupported call", "aborted by user")
INJECTED_SKILL = re.compile(r"\s*<skill>\s*<name>([^<]+)</name>")
SCRIPT_CALL = re.compile(r"\btools\b")
ENDINGS = {"turn_aborted": kinds.INTERRUPTED, "error": kinds.FAILED}
NO_CALLS = ("UserMessage", "AgentMessage", "Reasoning", "Plan", "SubAgentActivity")


def claims(line: Json) -> bool:
    is_ours = line.get("type") in ("session_meta", "response_item")
    return is_ours and isinstance(line.get("payload"), dict)


def typed_event(item: Json) -> Event:
    parts = parts_of(item.get("content"))
    if skill := INJECTED_SKILL.match("".join(texts_in(parts))):
        return Event(kinds.LOADED, detail=skill[1].strip())
    sources = at(item, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    event = user_event(parts)
    if isinstance(sources, list) and len(sources) == len(parts) and event.kind == kinds.REQUEST:
        is_users = [str(source).startswith(("user.", "unknown")) for source in sources]
        event = user_event([part for part, is_kept in zip(parts, is_users) if is_kept])
    if event.kind != kinds.REQUEST:
        return event
    text = request_in(event)
    return request_event(text.partition(REQUEST_HEADING)[2].strip() or text, [])


def finished_call(payload: Json) -> Json | None:
    """What an event tells of a call that has ended, as one item in the newer form."""
    kind = payload.get("type")
    if kind == "item_completed":
        item = payload.get("item")
        return item if isinstance(item, dict) and item.get("type") not in NO_CALLS else None
    item = {**payload, "id": payload.get("call_id")}
    if kind == "mcp_tool_call_end" and isinstance(payload.get("invocation"), dict):
        result = at(payload, "result", "Ok")
        status = "failed" if result is None else "completed"
        return {
            **item,
            **payload["invocation"],
            "type": "McpToolCall",
            "result": result,
            "status": status,
        }
    if kind == "patch_apply_end":
        return {
            **item,
            "type": "FileChange",
            "status": "completed" if item.get("success") else "failed",
        }
    if kind == "exec_command_end":
        return {
            **item,
            "type": "CommandExecution",
            "status": "failed" if item.get("exit_code") else "completed",
        }
    return None


def scripts_call(item: Json) -> Json:
    """A call that a script made, under the name that a direct one has."""
    kind, command = item.get("type"), item.get("command")
    if kind == "McpToolCall":
        name, arguments = (
            mcp_name(str(item.get("server")), str(item.get("tool"))),
            item.get("arguments"),
        )
    elif kind == "CommandExecution":
        words = command if isinstance(command, list) and command else [command]
        name, arguments = "exec_command", {"cmd": words[-1]}
    elif kind == "FileChange":
        name, arguments = "apply_patch", {"changes": item.get("changes")}
    else:
        return {"role": "assistant", "content": [{"type": kind}]}
    return {
        "type": "function_call",
        "call_id": item.get("id"),
        "name": name,
        "arguments": arguments,
    }


@lru_cache(maxsize=8)
def subagent_files(folder: Path) -> dict[str, dict[str, Path]]:
    """By the id of the thread that started each, and by its own. Rollouts are kept by day."""
    is_a_day = folder.name.isdecimal() and folder.parent.name.isdecimal()
    files: dict[str, dict[str, Path]] = {}
    for file in sorted(
        folder.parent.parent.glob("*/*/*.jsonl*") if is_a_day else folder.glob("*.jsonl*")
    ):
        meta = at(first_line(file), "payload")
        spawn = at(meta, "source", "subagent", "thread_spawn")
        if parent := at(meta, "parent_thread_id") or at(spawn, "parent_thread_id"):
            files.setdefault(str(parent), {})[str(at(meta, "id"))] = file
    return files


class Thread:
    """Holds back the events of a turn, until it is known how each of its calls went."""

    def __init__(self, transcript: Transcript, inherited: Iterable[str] = ()) -> None:
        self.transcript, self.id = transcript, ""
        self.inherited = set(inherited)  # the calls of the thread that started this one
        self.calls: set[str] = set()
        self.live_turns: list[int] = []
        self.turns = 0
        self.children: dict[str, Path] | None = None
        self.begin_turn()

    def begin_turn(self) -> None:
        self.held: list[Event] = []
        self.scripts: set[str] = set()  # the calls that only run a script, or wait for one
        self.failed: dict[str, bool] = {}
        self.spawns: dict[str, str] = {}  # for each such call, the thread's id once it is known
        self.script_may_call = self.script_has_called = False

    def take_call(self, item: Json) -> None:
        call_id, name = str(item.get("call_id")), item.get("name")
        if not names_a_server(str(item.get("namespace"))):
            item.pop("namespace", None)  # Codex's own tools have one too.
        is_script = item.get("type") == "custom_tool_call" and name == "exec"
        is_waiting = name == "wait" and "cell_id" in str(item.get("arguments"))
        if call_id in self.inherited:
            self.scripts.add(call_id)
            return
        self.calls.add(call_id)
        if "namespace" not in item and (is_script or is_waiting):
            self.scripts.add(call_id)
            self.script_may_call |= is_script and bool(SCRIPT_CALL.search(str(item.get("input"))))
            self.held.append(Event(kinds.REPLY, {"type": "reasoning", "call_id": call_id}))
            return
        if name == "spawn_agent":
            self.spawns[call_id] = ""
        self.held.append(Event(kinds.REPLY, item))

    def take_item(self, item: Json) -> None:
        kind = str(item.get("type"))
        if kind in ("agent_message", "additional_tools"):
            self.held.append(Event(kinds.CONTEXT))
        elif item.get("role") in ("system", "developer"):
            self.held.append(Event(kinds.SYSTEM, item))
        elif kind.endswith("_output"):
            is_scripts = str(item.get("call_id")) in self.scripts
            self.held.append(Event(kinds.RESULT, None if is_scripts else item))
        elif "call_id" in item:
            self.take_call(item)
        else:
            self.held.append(Event(kinds.REPLY, item))

    def take_event(self, payload: Json) -> None:
        kind, activity = payload.get("type"), payload.get("item")
        if kind == "thread_rolled_back" and type(count := payload.get("num_turns")) is int:
            del self.live_turns[max(0, len(self.live_turns) - count) :]
        elif (
            at(activity, "agent_thread_id") and (call_id := str(at(activity, "id"))) in self.spawns
        ):
            self.spawns[call_id] = str(at(activity, "agent_thread_id"))
        elif (item := finished_call(payload)) and (
            call_id := str(item.get("id"))
        ) not in self.inherited:
            if "status" in item:
                is_error = at(item, "result", "isError") is True
                self.failed[call_id] = is_error or item["status"] in ("failed", "declined")
            is_scripts = call_id.startswith("exec-") or (self.scripts and "status" in item)
            if call_id not in self.calls and is_scripts and item.get("source") != "user_shell":
                self.calls.add(call_id)
                self.script_has_called = True
                output = at(item, "result", "content") or first_of(
                    item, "aggregated_output", "error"
                )
                result = {"type": "function_call_output", "call_id": call_id, "output": output}
                self.held += [Event(kinds.REPLY, scripts_call(item)), Event(kinds.RESULT, result)]
                return
        self.held.append(Event(ENDINGS.get(str(kind), "event_msg lines")))

    def subagents_work(self, thread: str) -> Iterator[Event]:
        if not (read := self.transcript.read):
            return
        if self.children is None:
            self.children = dict(
                subagent_files(self.transcript.path.absolute().parent).get(self.id, {})
            )
        if file := self.children.pop(thread or next(iter(self.children), ""), None):
            child = Thread(Transcript(file, read), {*self.inherited, *self.calls})
            yield from subagents_work(child.events(read(file), is_wanted=True))
        else:
            yield Event(kinds.UNSEEN, detail=kinds.NO_FILE)

    def end_turn(self) -> Iterator[Event]:
        for event in self.held:
            if event.kind == kinds.RESULT and event.item:
                call_id, text = (
                    str(event.item.get("call_id")),
                    result_text(event.item.get("output")),
                )
                if call_id in self.failed or text.startswith(FAILURES):
                    event.item["is_error"] = self.failed.get(call_id, True)
                if call_id in self.spawns and not event.item.get("is_error"):
                    thread = self.spawns.pop(call_id) or at(cell_value(text), "agent_id") or ""
                    yield from self.subagents_work(str(thread))
            yield event
        if self.script_may_call and not self.script_has_called:
            yield Event(kinds.UNSEEN, detail="the log does not show which calls its script made")
        self.begin_turn()

    def events(self, lines: Iterable[Json], *, is_wanted: bool = False) -> Iterator[Event]:
        """A subagent's file gives nothing, unless it `is_wanted` by the thread that started it."""
        transcript, first_own = self.transcript, 0
        for line in lines:
            kind, payload = line.get("type"), line.get("payload")
            if kind == "session_meta" and isinstance(payload, dict):
                transcript.family = str(payload.get("forked_from_id") or payload.get("id") or "")
                if not self.id:
                    self.id = transcript.session = str(payload.get("id") or "")
                    transcript.is_fork = bool(payload.get("forked_from_id"))
                    start = payload.get("subagent_history_start_ordinal")
                    first_own = start if type(start) is int else 0
                    if "subagent" in str(payload.get("source")) and not is_wanted:
                        yield from (Event(kinds.SUBAGENT) for _ in lines)
                        return
            elif first_own and type(ordinal := line.get("ordinal")) is int and ordinal < first_own:
                continue
            elif kind == "event_msg" and isinstance(payload, dict):
                self.take_event(payload)
            elif kind != "response_item" or not isinstance(payload, dict):
                self.held.append(Event(f"{kind!s:.40} lines"))
            elif payload.get("role") != "user":
                self.take_item(payload)
            elif (event := typed_event(payload)).kind != kinds.REQUEST:
                self.held.append(event)
            else:
                yield from self.end_turn()
                follows = self.live_turns[-1] if self.live_turns else -1
                self.live_turns.append(self.turns)
                self.turns += 1
                yield event._replace(follows=follows)
        yield from self.end_turn()


FORMAT = TranscriptFormat(claims, lambda lines, transcript: Thread(transcript).events(iter(lines)))
