"""A line of run_episodes.py's log, which holds its case, its tools and its end state."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from cli import InputError, brief
from runfiles import Json
from tool_lab.core.episodes import Difference, EndState, Episode, EpisodeCase, Log, PhraseFaults
from tool_lab.core.masking import is_masked_copy
from tool_lab.core.outputs import check_format
from tool_lab.core.tool_names import tools_named
from tool_lab.core.tools import tool_class
from tool_lab.core.types import Catalog, Tool
from tool_lab.formats.columns import Record
from tool_lab.formats.values import at
from tool_lab.readers.conversations.reader import messages_of_list
from tool_lab.readers.episodes.cases import case_of
from tool_lab.readers.episodes.messages import with_arguments
from tool_lab.readers.episodes.tau import items_at, trial_of

STAGE = "run_episodes"
OWN_TOOLS = (
    "The agent's built-in tools are outside the rules and the log. Only what they left in the "
    "end state was seen."
)
UNSEEN = "The agent never started a server of ${mcp}, so no call of it was seen."


def program_cautions(lines: Sequence[Json]) -> list[str]:
    played = [n for n in lines if n.get("messages") and at(n, "settings", "agent") == "command"]
    if any(line.get("has_connected") for line in played):
        return [OWN_TOOLS]
    return [UNSEEN, OWN_TOOLS] if played else []


def with_calls_unseen(episode: Episode) -> Episode:
    """An agent that goes past the relays cannot be said to have left a tool alone."""
    if episode.unfinished or not (episode.case and any(t.never for t in episode.case.turns)):
        return episode
    return episode._replace(
        unjudged=episode.unjudged or "no call was seen, so `never` is unchecked"
    )


def is_own(fields: Json) -> bool:
    return fields.get("stage") == STAGE


@contextlib.contextmanager
def read_as_written(where: str) -> Iterator[None]:
    """A line that has not the shape in which we write it is damaged."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{where}: damaged ({brief(error)}); run the episode again") from None


def end_state_of(written: Json) -> EndState:
    differences = [Difference(**difference) for difference in written["differences"]]
    if not all(
        isinstance(text, (str, type(None))) for difference in differences for text in difference
    ):
        raise ValueError("a difference that is not text")
    total = max(int(written["total"]), len(differences))
    return EndState(
        differences,
        total,
        bool(written["needs_change"]),
        untraced=[*map(str, written["untraced"])],
        traced=[*map(str, written["traced"])],
        untraced_calls=[*map(int, written["untraced_calls"])],
        hidden=[*map(str, written["hidden"])],
        hidden_calls=[*map(int, written["hidden_calls"])],
    )


def upgraded_log(records: Sequence[Record], tools: Catalog) -> Iterator[Record]:
    """The lines of an earlier release, with the keys that it did not write yet.

    It looked at the state only after the expected calls. So a call is taken to have left a trace
    if an expected call of its tool did, anywhere in the log.
    """
    traced: set[str] = set()
    for where, fields in records:
        with read_as_written(where):
            if "unjudged" not in fields and (state := fields["end_state"]):
                calls = fields["case"]["calls"]
                expected = {name for call in calls for name in tools_named(call["name"], tools)}
                writing = {
                    name for name in expected if tool_class(tools.tools[name]) != "read_only"
                }
                traced.update(writing.difference(state["untraced"]))
    for where, fields in records:
        unsaid = fields.get("unsaid")
        fields = {
            "phrases": [] if unsaid is None else [{"unsaid": unsaid, "forbidden": []}],
            **fields,
        }
        if "unjudged" in fields:
            yield Record(where, fields)
            continue
        with read_as_written(where):
            added: Json = {"unjudged": "", "has_masked_calls": False}
            reason = fields["unfinished"]
            if fields["may_retry"] or reason.startswith(("the server ", "the replayed log has no")):
                added.update(unfinished="", unjudged=reason)
            if state := fields["end_state"]:
                messages = messages_of_list(fields["messages"], where)
                names = [call.name for message in messages for call in message.calls]
                added["end_state"] = {
                    **state,
                    "traced": sorted(traced),
                    "untraced_calls": [n for n, name in enumerate(names) if name not in traced],
                    "hidden": [],
                    "hidden_calls": [],
                }
        yield Record(where, {**fields, **added})


def logged_phrases(fields: Json, case: EpisodeCase) -> list[PhraseFaults]:
    turns = [PhraseFaults(**faults) for faults in fields["phrases"]]
    for faults, turn in zip(turns, case.turns):
        for numbers, phrases in zip(faults, (turn.says, turn.never_says)):
            if not all(type(number) is int and 0 <= number < len(phrases) for number in numbers):
                raise ValueError("a phrase that its case does not have")
    return turns


def own_episode(record: Record) -> Episode:
    where, fields = record
    with read_as_written(where):
        case = case_of(Record(where, fields["case"]), 0)
        case = case._replace(unread=tuple(map(str, fields.get("unread_keys", ()))))
        states = [
            end_state_of(state)
            for state in [*fields.get("turn_states", ()), fields["end_state"]]
            if state
        ]
        is_loose = any(call.where for call in case.all_calls)  # Then none may be known.
        if not (
            states or is_loose or fields["broken"] or fields["unfinished"] or fields["unjudged"]
        ):
            raise ValueError("no end state")
        return Episode(
            case.id,
            trial_of(fields, where),
            with_arguments(messages_of_list(items_at(fields, "messages", where), where), where),
            str(fields["unfinished"]),
            case,
            unjudged=str(fields["unjudged"]),
            states=states,
            broken=str(fields["broken"]),
            permissions={n: str(given) for n, given in enumerate(fields["permissions"])},
            phrases=logged_phrases(fields, case),
            has_masked_calls=bool(fields["has_masked_calls"]),
        )


def offered_tools(record: Record) -> Iterator[Tool]:
    for tool in items_at(record.fields, "offered", record.where):
        hints = tool.get("annotations") if isinstance(tool.get("annotations"), dict) else None
        yield Tool(
            str(tool.get("name")),
            annotations=hints,
            server=str(tool.get("server") or ""),
            is_mcp=True,
            always_asks=tool.get("always_asks") is True,
        )


def own_log(records: Sequence[Record], digest: str) -> Log:
    for where, fields in records:
        check_format(fields, where)
    tools = {tool.name: tool for record in records for tool in offered_tools(record)}
    episodes = list(map(own_episode, upgraded_log(records, Catalog(tools.values()))))
    cautions = program_cautions([fields for _, fields in records])
    if UNSEEN in cautions:
        episodes = list(map(with_calls_unseen, episodes))
    return Log(
        episodes, digest, "a log of run_episodes.py", [*tools.values()], cautions, has_states=True
    )


def with_edited_case(episode: Episode, case: EpisodeCase, path: Path) -> Episode:
    """An episode under the case of --cases, which may differ from its own in all but the calls."""
    logged_case = episode.case or case

    def is_unchanged(part: Callable[[EpisodeCase], object]) -> bool:
        logged, given = (
            json.dumps(list(map(part, c.turns)), sort_keys=True) for c in (logged_case, case)
        )
        return is_masked_copy(logged, given)

    def sizes(of: EpisodeCase) -> list[tuple[int, int]]:
        return [(len(turn.says), len(turn.never_says)) for turn in of.turns]

    if not is_unchanged(lambda turn: [(*c[:2], c.any_order, c.where) for c in turn.calls]):
        raise InputError(
            f"{path}: the end state of {brief(episode.id)} was held to other calls than "
            "--cases now expects; run it again, or leave out --cases"
        )
    is_same = sizes(logged_case) == sizes(case) and is_unchanged(lambda t: (t.says, t.never_says))
    first, *later = (  # The logged calls are masked as the agent's are.
        turn._replace(
            calls=tuple(
                old._replace(is_required=new.is_required)
                for old, new in zip(logged.calls, turn.calls)
            )
        )
        for logged, turn in zip(logged_case.turns, case.turns)
    )
    edited = first._replace(then=tuple(later))
    return episode._replace(id=case.id, case=edited, phrases=episode.phrases if is_same else ())
