"""Cases drafted from a log that the user trusts: each turn expects the writes that it made."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from cli import InputError, warn
from tool_lab.core.episodes import Episode, EpisodeCase, Log, steps_of, turn_spans
from tool_lab.core.masking import MASK, masked_data
from tool_lab.core.types import Call, Catalog
from tool_lab.core.wording import listing, plural
from tool_lab.episodes.matching import Toolset
from tool_lab.episodes.study import toolset_of
from tool_lab.formats.files import tidy
from tool_lab.formats.values import check_numbers
from tool_lab.readers.episodes.cases import case_json
from tool_lab.readers.episodes.logs import first_request, without_beginnings

DRAFT = (
    "The cases were drafted from this very log, so its passes prove nothing. Read them, and loosen "
    "with `where` each value that may vary."
)
HAS_MASK = re.compile(rf"(?<!\*){re.escape(MASK)}(?!\*)")


def as_expected(call: Call) -> Call:
    """An argument with a secret may take any value, since only its mask could be written down."""
    given = masked_data(call.arguments) if isinstance(call.arguments, dict) else {}
    exact = {key: value for key, value in given.items() if not HAS_MASK.search(json.dumps(value))}
    return Call(call.name, exact, where={key: {} for key in given if key not in exact})


def drafted(episode: Episode, key: str, tools: Toolset) -> EpisodeCase:
    steps, _ = steps_of(episode.messages)
    writes = [step for step in steps if step.call.name in tools.writes and not step.is_refused]
    turns = []
    for span in turn_spans(episode.messages):
        said = (episode.messages[position] for position in span)
        request = next((tidy(message.text) for message in said if message.role == "user"), "")
        calls = (as_expected(step.call) for step in writes if step.position in span)
        turns.append(EpisodeCase(key, request, tuple(calls)))
    return turns[0]._replace(then=tuple(turns[1:]))


def draft_cases(
    logs: Sequence[Log], catalog: Catalog, writes: Sequence[str]
) -> dict[str, EpisodeCase]:
    """One case for each id or, with no id, each first request. Its first whole episode gives it."""
    tools, _ = toolset_of(logs, catalog, writes)
    whole: dict[str, Episode] = {}
    broken_off = {}
    for log in logs:
        for episode in without_beginnings(log.episodes, ()) if log.may_repeat else log.episodes:
            name = episode.id or first_request(episode)
            if reason := episode.unjudged or episode.unfinished or episode.broken:
                broken_off[name] = reason
            else:
                whole.setdefault(name, episode)
    left_out = [name for name in broken_off if name not in whole]
    if not whole:
        cause = f"; in the first, {broken_off[left_out[0]]}" if left_out else ""
        raise InputError(f"--write-cases: the log has no whole episode{cause}")
    if left_out:
        warn(
            f"no case for {plural(len(left_out), 'episode')} that broke off: {listing(left_out, 5)}"
        )
    keys = (episode.id or f"case-{number}" for number, episode in enumerate(whole.values(), 1))
    return {key: drafted(episode, key, tools) for key, episode in zip(keys, whole.values())}


def cases_bytes(cases: Sequence[EpisodeCase]) -> Iterator[bytes]:
    for case in cases:
        check_numbers(written := masked_data(case_json(case)), f"the case {case.id}")
        yield json.dumps(written, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"
