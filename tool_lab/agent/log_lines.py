"""One episode as a line of the log, with no secret and no path of the copy in it."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial

from runfiles import FORMAT, Json
from tool_lab.agent.episodes import Played
from tool_lab.agent.expected import Rig
from tool_lab.core.episodes import EpisodeCase
from tool_lab.core.masking import Numbering, masked, masked_data, masked_name
from tool_lab.core.types import Message
from tool_lab.formats.replies import replies_in
from tool_lab.readers.episodes.cases import case_json
from tool_lab.readers.episodes.own_logs import STAGE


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


def masked_case(case: EpisodeCase, clean: Callable[[object], object]) -> Json:
    written = case_json(case)
    calls = [{**call, "arguments": clean(call["arguments"])} for call in written["calls"]]
    return {**written, "calls": calls, "request": clean(case.request), "says": clean([*case.says])}


def cleaner(rig: Rig) -> Callable[[object], object]:
    """What takes the secrets and the copy's path out of one line. Equal secrets get equal masks."""
    mask = partial(masked, numbering=Numbering())
    return lambda value: masked_data(rig.space.emptied(rig.space.filled(value)), mask)


def line_of(played: Played, case: EpisodeCase, rig: Rig, settings: Json) -> Json:
    episode, state, clean = played.episode, played.episode.end_state, cleaner(rig)
    written_case = masked_case(case, clean)  # First, so that its masks are the same in every trial.
    arguments = rig.space.emptied([c.arguments for m in episode.messages for c in m.calls])
    replies = rig.space.emptied(replies_in(episode.messages))
    return {
        "id": episode.id,
        "trial": episode.trial,
        "messages": [message_json(message, clean) for message in episode.messages],
        "format": FORMAT,
        "stage": STAGE,
        "case": written_case,
        "unfinished": rig.clean(episode.unfinished),
        "unjudged": rig.clean(episode.unjudged),
        "broken": rig.clean(episode.broken),
        "may_retry": played.may_retry,
        "unsaid": case.unsaid_in(replies),
        "has_masked_calls": json.dumps(clean(arguments)) != json.dumps(arguments),
        "permissions": list(episode.permissions.values()),
        "end_state": state
        and {**state._asdict(), "differences": [part._asdict() for part in state.differences]},
        "offered": [
            {key: getattr(tool, key) for key in ("name", "server", "annotations", "always_asks")}
            for tool in rig.toolbox.catalog.tools.values()
        ],
        "settings": settings,
    }
