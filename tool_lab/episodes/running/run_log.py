"""Runs the episodes that a log still lacks, and writes each as a line with no secret in it."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cli import InputError
from runfiles import FORMAT, Json
from tool_lab.clients.program_files import CODE_DIGEST
from tool_lab.core.episodes import EndState, EpisodeCase, spans_for
from tool_lab.core.journal import Journal, journal_path, resume
from tool_lab.core.masking import Numbering, masked, masked_bytes, masked_data, masked_name
from tool_lab.core.outputs import copy_aside, replace_together
from tool_lab.core.reuse import Plan, Records, SavedWork, reusable_records
from tool_lab.core.types import Message
from tool_lab.episodes.running.agents import Player
from tool_lab.episodes.running.desk import Rig
from tool_lab.episodes.running.jobs import Jobs
from tool_lab.episodes.running.play import Played, play
from tool_lab.episodes.running.program import AGENT_CODE
from tool_lab.episodes.running.setup import Setup
from tool_lab.formats.replies import replies_in
from tool_lab.formats.values import at
from tool_lab.readers.episodes.cases import case_json
from tool_lab.readers.episodes.own_logs import STAGE, is_own


def message_json(message: Message, clean: Callable[[object], object]) -> Json:
    """A message in OpenAI's chat form. A result also says whether it is an error."""
    written: Json = {"role": message.role, "content": clean(message.text)}
    if message.role == "tool":
        written.update(tool_call_id=message.call_id, is_error=message.is_error)
    for call in message.calls:
        arguments = clean(call.arguments)
        text = (
            arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        )
        function = {"name": masked_name(call.name), "arguments": text}
        made = {"id": call.id, "type": "function", "function": function}
        written.setdefault("tool_calls", []).append(made)
    return written


def masked_turn(written: Json, clean: Callable[[object], object]) -> Json:
    calls = [
        {**call, **{key: clean(call[key]) for key in ("arguments", "where") if key in call}}
        for call in written["calls"]
    ]
    texts: Json = {
        key: clean(written[key]) for key in ("request", "says", "never_says") if key in written
    }
    then = {"then": [masked_turn(t, clean) for t in written["then"]]} if "then" in written else {}
    return {**written, "calls": calls, **texts, **then}


def masked_case(case: EpisodeCase, clean: Callable[[object], object]) -> Json:
    return masked_turn(case_json(case), clean)


def state_json(state: EndState) -> Json:
    return {**state._asdict(), "differences": [part._asdict() for part in state.differences]}


def cleaner(rig: Rig) -> Callable[[object], object]:
    """What takes the secrets and the copy's path out of one line. Equal secrets get equal masks."""
    mask = partial(masked, numbering=Numbering())
    return lambda value: masked_data(rig.space.emptied(rig.space.filled(value)), mask)


def line_of(played: Played, case: EpisodeCase, rig: Rig, settings: Json) -> Json:
    episode, clean = played.episode, cleaner(rig)
    written_case = masked_case(case, clean)  # First, so that its masks are the same in every trial.
    arguments = rig.space.emptied([c.arguments for m in episode.messages for c in m.calls])
    phrases = [
        turn.phrase_faults(rig.space.emptied(replies_in(episode.messages[span.start : span.stop])))
        for turn, span in zip(case.turns, spans_for(case, episode.messages))
    ]
    states = list(map(state_json, episode.states))
    return {
        "id": episode.id,
        "trial": episode.trial,
        "messages": [message_json(message, clean) for message in episode.messages],
        "format": FORMAT,
        "stage": STAGE,
        "case": written_case,
        "unread_keys": clean(list(case.unread)),
        "unfinished": rig.clean(episode.unfinished),
        "unjudged": rig.clean(episode.unjudged),
        "broken": rig.clean(episode.broken),
        "may_retry": played.may_retry,
        "phrases": [faults._asdict() for faults in phrases],
        "has_connected": played.has_connected,
        "has_masked_calls": json.dumps(clean(arguments)) != json.dumps(arguments),
        "permissions": list(episode.permissions.values()),
        "turn_states": states[:-1],
        "end_state": states[-1] if states else None,
        "offered": [
            {key: getattr(tool, key) for key in ("name", "server", "annotations", "always_asks")}
            for tool in played.tools.values()
        ],
        "settings": settings,
    }


# The settings that an edit or a new release changes. A finished log is then played again.
CODE = {
    CODE_DIGEST: "a server's code",
    "tools": "the list of tools",
    "fixture": "the fixture",
    AGENT_CODE: "the agent's code",
}


class Trial(NamedTuple):
    case: EpisodeCase
    number: int

    @property
    def id(self) -> str:
        return key_of(self.case.id, self.number)


def key_of(case: object, trial: object) -> str:
    return f"{case}, trial {trial}"


def record_of(line: Json) -> Json:
    """A line as the journal keeps it. One with an `error` is run again by the same command."""
    record = {
        "id": key_of(line.get("id"), line.get("trial")),
        "asked": line.get("case"),
        "line": line,
    }
    reason = line.get("unjudged") or line.get("broken")
    return {**record, "error": reason} if reason else record


def finished_lines(out: Path) -> list[Json]:
    """The lines of the log that is there. No other file is ever replaced."""
    if out.exists() and not out.is_file():
        raise InputError(f"{out}: not a regular file; --out names the log to write")
    with contextlib.suppress(ValueError, RecursionError):
        texts = out.read_bytes().split(b"\n") if out.exists() else []
        lines = [json.loads(text) for text in texts if text.strip()]
        if all(isinstance(line, dict) and is_own(line) for line in lines):
            return lines
    raise InputError(
        f"{out}: not a whole log of run_episodes.py, so it stays; choose another --out"
    )


def log_bytes(lines: Sequence[Json]) -> Iterator[bytes]:
    for line in lines:
        yield json.dumps(line, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"


def records_of(lines: Sequence[Json]) -> Records:
    return {record["id"]: record for record in map(record_of, lines)}


def saved_log(lines: Sequence[Json], plan: Plan) -> SavedWork:
    written = (line.get("settings") or {} for line in lines)
    # The lines of a log that was joined by hand may differ. It is then as one with other settings.
    settings = next((other for other in written if other != plan.settings), plan.settings)
    has_gaps = any(line.get("may_retry") for line in lines)
    return SavedWork(settings, records_of(lines), "with gaps" if has_gaps else "complete")


def upgraded_journal(saved: SavedWork) -> SavedWork:
    """An earlier release did not keep a record's case beside its line."""
    records = {key: {"asked": at(r, "line", "case"), **r} for key, r in saved.records.items()}
    return saved._replace(records=records)


def loses_work(finished: Sequence[Json], lines: Sequence[Json], *, restart: bool) -> bool:
    """Whether the earlier log has results that the user did not mean to give up for these."""
    if restart:
        return bool(finished) and any(line["may_retry"] for line in lines)
    old, new = records_of(finished), records_of(lines)
    return any("error" not in record and new.get(key) != record for key, record in old.items())


def run_trials(
    setup: Setup, player: Player, trials: Sequence[Trial], out: Path, *, restart: bool, jobs: int
) -> tuple[list[Json], int]:
    """Each trial's line, and how many were run now."""
    settings, rig = setup.settings, setup.expectations.rig
    pool = Jobs(setup)
    distinct = {trial.case.id: trial.case for trial in trials}
    as_logged = {key: masked_case(case, cleaner(rig)) for key, case in distinct.items()}
    cases = {trial.id: as_logged[trial.case.id] for trial in trials}

    plan = Plan(
        out,
        settings,
        cases,
        code={key: name for key, name in CODE.items() if key in settings},
        knows_code=setup.knows_code,
        allows_edits=True,
        noun="episode",
    )

    def ask(batch: Sequence[Trial]) -> list[Json]:
        [(case, number)] = batch
        with pool.taken() as expectations:
            played = play(expectations, player, case, number)
            return [record_of(line_of(played, case, expectations.rig, settings))]

    finished = finished_lines(out)
    journal = Journal(journal_path(out), plan, restart=restart, upgraded=upgraded_journal)
    # The journal closes first, so that no episode counts which the end of the pool cuts short.
    with contextlib.closing(pool), contextlib.closing(journal):
        kept: Records = {}
        if finished and not journal.is_restart:
            kept = reusable_records(saved_log(finished, plan), plan)
        saved = {**kept, **journal.records}
        threads = jobs if jobs > 1 else 0
        records, played = resume(journal, saved, trials, ask=ask, jobs=threads, noun="episode")
        written = list(masked_bytes(log_bytes([record["line"] for record in records])))
        lines = list(map(json.loads, written))
        spare = copy_aside(out) if loses_work(finished, lines, restart=journal.is_restart) else {}
        replace_together({out: written, **spare})
        journal.close(is_needed=False)
    return lines, played
