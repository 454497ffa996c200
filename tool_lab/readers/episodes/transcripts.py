"""Transcripts of Claude Code or Codex, with each conversation as one episode."""

from __future__ import annotations

from pathlib import Path

from cli import InputError, progress
from runfiles import sha256
from tool_lab.core.episodes import Episode, Log
from tool_lab.core.types import Message
from tool_lab.core.wording import plural
from tool_lab.formats.folders import folder_digest
from tool_lab.formats.replies import ending_fault
from tool_lab.readers.conversations import agents
from tool_lab.readers.conversations.transcript_files import (
    Adapter,
    adapter_of,
    lines_of,
    opened,
    value_of,
)
from tool_lab.readers.conversations.transcript_turns import FAULTS
from tool_lab.readers.conversations.transcripts import candidates
from tool_lab.readers.episodes.messages import marked, with_ending
from tool_lab.readers.episodes.tau import NO_TRIAL

DELEGATIONS = ("Task", "Agent", "spawn_agent")  # A subagent may have a file of its own.
KEPT_RESULT = 2000  # Results are most of a transcript, and only their beginning is ever shown.


def conversation_in(path: Path, adapter: Adapter) -> Episode:
    """A file's episode, named after the file."""
    messages: list[Message] = []
    failure, damaged = "", 0
    has_subagents = is_side_chain = False
    with opened(path) as file:
        for number, line in enumerate(map(value_of, lines_of(file)), 1):
            if damaged and line != {}:
                raise InputError(f"{path}, line {damaged}: not a JSON object; mend or delete it")
            damaged = number if line is None else damaged
            if not line:
                continue
            is_side_chain |= line.get("type") == "session_meta" and agents.is_subagents(line)
            kind, item = agents.Event(agents.SIDE_CHAIN) if is_side_chain else adapter(line)
            has_subagents |= kind == agents.SIDE_CHAIN
            if kind == agents.REPLY and item:
                failure = ending_fault(item.get("stop_reason") or "stop")
            failure = FAULTS.get(kind, failure)
            if item and kind != agents.SUMMARY:
                where = f"{path}, line {number}"
                messages += [
                    one._replace(text=one.text[:KEPT_RESULT]) if one.role == "tool" else one
                    for one in marked(item, where)
                    if one.role != "assistant" or one.text or one.calls or one.unread
                ]
    failure = "the transcript is cut off" if damaged else failure
    key = path.name.removesuffix(".gz").rpartition(".")[0] or path.name
    episode = with_ending(Episode(key, NO_TRIAL, messages), failure)
    if has_subagents or any(call.name in DELEGATIONS for m in messages for call in m.calls):
        return episode._replace(unjudged="it has a subagent, whose calls are not read")
    return episode


def transcript_log(path: Path) -> Log:
    episodes, digests, others = [], {}, 0
    for file in progress(candidates(path), "reading transcripts"):
        if not (adapter := adapter_of(file)):
            others += 1
            continue
        digests[file.relative_to(path)] = sha256(file.read_bytes())
        episode = conversation_in(file, adapter)
        if any(message.role == "user" for message in episode.messages):
            episodes.append(episode)
    cautions = [f"{path} has {plural(others, 'file')} of another kind, left out."] if others else []
    digest = folder_digest(digests) if path.is_dir() else digests[Path()]
    return Log(episodes, digest, "transcripts", cautions=cautions)
