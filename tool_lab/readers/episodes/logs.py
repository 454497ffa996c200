"""Any log of episodes: a benchmark's results, run_episodes.py's own, or conversations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from cli import InputError, brief, progress
from runfiles import Json, sha256
from tool_lab.core.episodes import Episode, EpisodeCase, Log
from tool_lab.core.types import Message, Tool
from tool_lab.core.wording import listing, plural
from tool_lab.formats.columns import Record, column_key
from tool_lab.formats.files import ReadOptions, Source, folder_digest, scalar, suffix, tidy
from tool_lab.formats.replies import (
    ending_fault,
    exchange_items,
    failure,
    is_exchange,
    request_of,
    response_of,
)
from tool_lab.formats.tables import Workbook, naming_the_format, open_file, table_of
from tool_lab.formats.values import objects
from tool_lab.readers.catalogs.tool_lists import json_tools
from tool_lab.readers.conversations import agents
from tool_lab.readers.conversations.logs import message_column, with_messages
from tool_lab.readers.conversations.transcripts import (
    FAULTS,
    Adapter,
    adapter_of,
    candidates,
    holds_transcripts,
    lines_of,
    opened,
    value_of,
)
from tool_lab.readers.episodes import tau
from tool_lab.readers.episodes.messages import marked, marked_messages, unfolded, with_ending
from tool_lab.readers.episodes.own_logs import is_own, own_log, with_edited_case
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
                    message._replace(text=message.text[:KEPT_RESULT])
                    if message.role == "tool"
                    else message
                    for message in marked(item, where)
                    if message.role != "assistant"
                    or message.text
                    or message.calls
                    or message.unread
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


ID_KEYS = ("case_id", "task_id", "custom_id", "id")
MESSAGE_KEYS = ("messages", "traj", "conversations")
SHAPE = 'write each episode as {"id": ..., "trial": 0, "messages": [...]}'


def is_whole(value: Json) -> bool:
    """Whether a file's only value is one record, and no wrapper around a list of them."""
    return is_own(value) or tau.is_tau(value) or tau.is_tau2(value)


def logged_episode(record: Record) -> Episode:
    where, fields = record
    if not is_exchange(fields) and fields.get("messages") != []:
        raise InputError(f"{where}: it has no messages; {SHAPE}")
    named = {column_key(key): fields[key] for key in fields}
    response = response_of(fields) or {}
    items = exchange_items(request_of(fields) or {}, response)
    messages = marked_messages(unfolded(items), where)
    key = next((named[key] for key in ID_KEYS if named.get(key) is not None), "")
    episode = Episode(
        scalar(key, where, "the id"),
        tau.trial_of(named, where),
        messages,
        logged_pass=tau.is_full_reward(named.get("reward")),
    )
    return with_ending(episode, failure(fields, response))


def annotated_tools(records: Sequence[Record]) -> Iterator[Tool]:
    for where, fields in records:
        if any("annotations" in tool for tool in objects(fields.get("tools"))):
            yield from (tool for _, tool in json_tools(fields["tools"], where))


def file_log(file: Source | Workbook, options: ReadOptions) -> Log:
    has_lines = suffix(file.path) in (".jsonl", ".ndjson")
    records = table_of(
        file, options, [MESSAGE_KEYS], is_whole=lambda value: has_lines or is_whole(value)
    ).records
    if not records:
        raise InputError(f"{file.path}: it has no episodes; {SHAPE}")
    first = records[0].fields
    if tau.is_tau2(first):
        episodes = [
            episode for _, run in records for episode in tau.tau2_episodes(run, str(file.path))
        ]
        return Log(episodes, file.digest, "tau2-bench results")
    if tau.is_tau(first):
        return Log(tau.tau_episodes(records), file.digest, "tau-bench results")
    if any(is_own(fields) for _, fields in records):
        return own_log(records, file.digest)
    if column := message_column([dict(fields) for _, fields in records[:50]], None, (), ()):
        records = [with_messages(record, column) for record in records]
    episodes = list(map(logged_episode, progress(records, "reading episodes")))
    tools = {tool.name: tool for tool in annotated_tools(records)}
    return Log(episodes, file.digest, "conversations", list(tools.values()))


def first_request(episode: Episode) -> str:
    return next((tidy(m.text) for m in episode.messages if m.role == "user"), "")


def with_cases(log: Log, cases: Mapping[str, EpisodeCase], path: Path) -> list[Episode]:
    """Gives each episode its case: by id or, if no id is a case's, by its first request."""
    by_text: dict[str, list[EpisodeCase]] = {}
    for case in cases.values():
        by_text.setdefault(case.request, []).append(case)
    has_ids = any(episode.id in cases for episode in log.episodes)
    episodes = []
    for episode in log.episodes:
        fits = [cases[episode.id]] if episode.id in cases else []
        same = by_text.get(request, []) if (request := first_request(episode)) else []
        if fits and fits[0].request and same and fits[0].request != request:
            raise InputError(
                f"{path}: the episode {brief(episode.id)} has the request of the case "
                f"{brief(same[0].id)}; correct its id, or leave the ids out"
            )
        fits = fits if has_ids else same
        if len(fits) > 1:
            raise InputError(
                f"{path}: the request {brief(request)} is that of the cases "
                f"{listing([case.id for case in fits])}; give each episode its case's id"
            )
        if not fits:
            episodes.append(episode._replace(case=None))
        elif episode.end_state:
            episodes.append(with_edited_case(episode, fits[0], path))
        else:
            episodes.append(episode._replace(id=fits[0].id, case=fits[0], unsaid=None))
    return episodes


def numbered(episodes: Sequence[Episode], path: Path) -> list[Episode]:
    """An episode with no trial takes the lowest number that its case has free."""
    uses = Counter(
        (episode.id, episode.trial) for episode in episodes if episode.trial != tau.NO_TRIAL
    )
    if repeated := [pair for pair in uses if uses[pair] > 1]:
        key, trial = repeated[0]
        raise InputError(
            f"{path}: trial {trial} of {brief(key)} stands twice; give each its own number"
        )
    numbers = {episode.id: count() for episode in episodes}
    return [
        episode._replace(trial=next(n for n in numbers[episode.id] if (episode.id, n) not in uses))
        if episode.trial == tau.NO_TRIAL
        else episode
        for episode in episodes
    ]


def read_log(
    path: Path,
    options: ReadOptions,
    cases: Mapping[str, EpisodeCase] | None,
    *,
    keeps_states: bool = True,
) -> Log:
    """The episodes that have a case, be it from `cases` or from the log itself."""
    if holds_transcripts(path):
        log = transcript_log(path)
    else:
        with naming_the_format(file := open_file(path, options)):
            log = file_log(file, options)
    if not keeps_states:
        log = log._replace(episodes=[episode._replace(end_state=None) for episode in log.episodes])
    episodes = log.episodes if cases is None else with_cases(log, cases, path)
    if not (kept := [episode for episode in episodes if episode.case]):
        raise InputError(
            f"{path}: it has no episodes"
            if not episodes
            else f"{path}: it does not say what was expected; add --cases FILE"
            if cases is None
            else f"{path}: no episode has a case's id ({listing(cases, 3)}) or its request"
        )
    cautions = list(log.cautions)
    if others := [episode.id or first_request(episode) for episode in episodes if not episode.case]:
        count_of = plural(len(others), "episode")
        cautions.append(f"{path} has {count_of} with no case, left out: {listing(others, 5)}.")
    played = {episode.id for episode in kept}
    if unplayed := [key for key in cases or () if key not in played]:
        count_of = plural(len(unplayed), "case")
        cautions.append(f"{path} has no episode for {count_of}: {listing(unplayed, 5)}.")
    summary = f"{path}: {log.summary}, {plural(len(kept), 'episode')}."
    return log._replace(
        episodes=numbered(kept, path), summary=summary, cautions=cautions, not_run=unplayed
    )
