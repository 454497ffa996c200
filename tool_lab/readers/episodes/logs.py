"""Any log of episodes: a benchmark's results, run_episodes.py's own, or conversations."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from cli import InputError, brief, progress
from runfiles import Json
from tool_lab.core.episodes import Episode, EpisodeCase, Log
from tool_lab.core.types import Tool
from tool_lab.core.wording import listing, plural
from tool_lab.formats.columns import column_key
from tool_lab.formats.files import ReadOptions, scalar, suffix, tidy
from tool_lab.formats.replies import (
    REQUESTS,
    TURNS,
    is_exchange,
)
from tool_lab.formats.tables import naming_the_format
from tool_lab.formats.values import objects
from tool_lab.readers.catalogs.tool_lists import json_tools
from tool_lab.readers.conversations.files import read_file
from tool_lab.readers.conversations.logs import (
    TRACES,
    conversation_in,
    message_column,
    with_messages,
)
from tool_lab.readers.conversations.reader import Conversation, continuations, gathered
from tool_lab.readers.conversations.transcripts import (
    digest_of,
    each_file,
    holds_transcripts,
    transcripts_and_others,
    whole_transcript,
    without_copies,
)
from tool_lab.readers.episodes import tau, tau2
from tool_lab.readers.episodes.messages import with_arguments, with_ending
from tool_lab.readers.episodes.own_logs import is_own, own_log, with_edited_case
from tool_lab.readers.episodes.tau import NO_TRIAL

ID_KEYS = ("case_id", "task_id", "custom_id", "id")
MESSAGE_KEYS = ("messages", "traj", "conversations")
SHAPE = 'write each episode as {"id": ..., "trial": 0, "messages": [...]}'
# The fields that say nothing of what the agent did.
ABOUT_THE_RUN = re.compile(
    r"tools|functions|tool_choice|\w*(meta(data)?|usage|config|settings|params|parameters|tags|info)"
    r"|system|instructions|response_format|stop|(expected|gold|reference|ground|target)\w*"
)
WHAT_IT_DID = re.compile(r"(\w+_)?(calls?|called|steps|actions|trajectory)|toolcalls")
WHAT_IT_SAID = re.compile(r"(\w+_)?(response|output|result|reply|completion|answer)s?")


def transcript_log(path: Path) -> Log:
    files, other_files = transcripts_and_others(path)
    transcripts, faults = each_file(whole_transcript, files, is_folder=path.is_dir())
    cautions = [f"{fault}. That file is left out." for fault in faults]
    if others := [file.name for file in other_files]:
        count_of = plural(len(others), "file")
        cautions.append(f"{path} has {count_of} of another kind, left out: {listing(others, 5)}.")
    episodes = []
    for whole in without_copies(transcripts):
        key = whole.path.name.removesuffix(".gz").rpartition(".")[0] or whole.path.name
        messages = with_arguments(whole.messages, str(whole.path))
        episodes.append(with_ending(Episode(key, NO_TRIAL, messages), whole.failure))
    digests = {file: digest for whole in transcripts for file, digest in whole.digests.items()}
    return Log(episodes, digest_of(path, digests), "transcripts", cautions=cautions)


def check_nothing_unread(conversation: Conversation) -> None:
    """Stops where what the agent did may stand in a field that is not read."""
    messages = conversation.messages
    if conversation.has_response or conversation.failure:
        return
    is_unanswered = not messages or messages[-1].role == "user"
    has_calls = any(message.calls for message in messages)
    for name, value in conversation.fields.items():
        key, is_structure = column_key(name), isinstance(value, (dict, list))
        if not value or name in (*TURNS, *REQUESTS) or ABOUT_THE_RUN.fullmatch(key):
            continue
        may_be_reply = is_unanswered and (is_structure or WHAT_IT_SAID.fullmatch(key))
        if may_be_reply or (is_structure and not has_calls and WHAT_IT_DID.fullmatch(key)):
            raise InputError(
                f"{conversation.where}: what the agent did may be in {brief(name)}, which is not "
                "read; put its replies and calls among the messages, or take that field out"
            )


def logged_episode(conversation: Conversation) -> Episode:
    where, fields = conversation.where, conversation.fields
    if not (conversation.has_request or is_exchange(fields) or fields.get("messages") == []):
        raise InputError(f"{where}: it has no messages in a form that is read here; {SHAPE}")
    check_nothing_unread(conversation)
    named = {column_key(key): fields[key] for key in fields}
    key = next((named[key] for key in ID_KEYS if named.get(key) is not None), "")
    episode = Episode(
        scalar(key, where, "the id"),
        tau.trial_of(named, where),
        with_arguments(conversation.messages, where),
        logged_pass=tau.is_full_reward(named.get("reward")),
        trace=conversation.trace,
    )
    return with_ending(episode, conversation.failure)


def annotated_tools(conversations: Sequence[Conversation]) -> Iterator[Tool]:
    for conversation in conversations:
        if any("annotations" in tool for tool in objects(conversation.tools)):
            yield from (tool for _, tool in json_tools(conversation.tools, conversation.where))


def file_log(path: Path, options: ReadOptions) -> Log:
    def is_whole(value: Json) -> bool:
        """Whether a file's only value is one record, and no wrapper around a list of them."""
        is_a_line = suffix(path) in (".jsonl", ".ndjson")
        return is_a_line or is_own(value) or tau.is_tau(value) or tau2.is_tau2(value)

    table = read_file(path, options, [MESSAGE_KEYS], is_whole)
    if not (records := gathered(table.records)):
        raise InputError(f"{path}: it has no episodes; {SHAPE}")
    first = records[0].fields
    if tau2.is_tau2(first):
        episodes = [episode for _, run in records for episode in tau2.episodes_of(run, str(path))]
        return Log(episodes, table.digest, "tau2-bench results")
    if tau.is_tau(first):
        return Log(tau.tau_episodes(records), table.digest, "tau-bench results")
    if any(is_own(fields) for _, fields in records):
        return own_log(records, table.digest)
    with naming_the_format(table.opening):
        if column := message_column([dict(fields) for _, fields in records[:50]], None, (), ()):
            records = [with_messages(record, column) for record in records]
        conversations = list(map(conversation_in, progress(records, "reading episodes")))
        episodes = list(map(logged_episode, conversations))
    tools = {tool.name: tool for tool in annotated_tools(conversations)}
    kind = TRACES if table.kind == TRACES else "conversations"
    return Log(episodes, table.digest, kind, list(tools.values()), may_repeat=True)


def without_beginnings(episodes: Sequence[Episode], cases: Collection[str]) -> list[Episode]:
    """Each conversation once, where the log repeats it as it grows. A trial is never a repeat."""
    families = [
        number if episode.trial != NO_TRIAL else episode.id if episode.id in cases else ""
        for number, episode in enumerate(episodes)
    ]
    following = continuations([episode.messages for episode in episodes], families)
    return [episode for number, episode in enumerate(episodes) if number not in following]


def with_strays_told(episodes: Sequence[Episode]) -> list[Episode]:
    """An episode is not whole if its trace has calls in a conversation that is no case's."""
    strays = (episode for episode in episodes if episode.trace and not episode.case)
    traces = {stray.trace for stray in strays if any(message.calls for message in stray.messages)}
    reason = "its trace has calls in another conversation, which has no case"
    return [e._replace(unjudged=e.unjudged or reason) if e.trace in traces else e for e in episodes]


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
        elif episode.states:
            episodes.append(with_edited_case(episode, fits[0], path))
        else:
            episodes.append(episode._replace(id=fits[0].id, case=fits[0], phrases=()))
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


def whole_log(path: Path, options: ReadOptions) -> Log:
    return transcript_log(path) if holds_transcripts(path) else file_log(path, options)


def read_log(
    path: Path,
    options: ReadOptions,
    cases: Mapping[str, EpisodeCase] | None,
    *,
    keeps_states: bool = True,
) -> Log:
    """The episodes that have a case, be it from `cases` or from the log itself."""
    log = whole_log(path, options)
    if log.may_repeat:
        log = log._replace(episodes=without_beginnings(log.episodes, cases or ()))
    if not keeps_states:
        log = log._replace(episodes=[episode._replace(states=()) for episode in log.episodes])
    episodes = log.episodes if cases is None else with_strays_told(with_cases(log, cases, path))
    if not (kept := [episode for episode in episodes if episode.case]):
        raise InputError(
            f"{path}: it has no episodes"
            if not episodes
            else f"{path}: it does not say what was expected; add --cases or --write-cases FILE"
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
