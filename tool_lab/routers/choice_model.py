"""A choice model as a router, asked over /v1/systemone in the shape of RuDecide's questions."""

from __future__ import annotations

import contextlib
from functools import partial

from cli import InputError, brief
from study import NONE
from tool_lab.clients.model_server import Failed, Server
from tool_lab.core.requests import is_spoken
from tool_lab.core.types import Decision, Router, Task, calls_to
from tool_lab.formats.picks import read_decision
from tool_lab.formats.values import at
from tool_lab.routers.chat import NO_TOOL, one_by_one
from tool_lab.routers.programs import as_is

# A seal records this number. Raise it with any change to what the model is sent.
QUESTION_VERSION = 1
KEY_VARIABLE = "TYPESAFE_API_KEY"
INSTRUCTIONS = (
    "Which tool should the assistant use for the user's last message? "
    "If no tool is needed, choose none."
)
MANY_OPTIONS = 100  # the lowest limit that a server is known to have


def options_of(task: Task) -> dict[str, str | None]:
    """The tools and `none`. A dataset's own options go as they are."""
    options = {name: text or None for name, text in task.catalog.descriptions.items()}
    return options if task.catalog.literal else {**options, NONE: options.get(NONE) or NO_TOOL}


def state_of(task: Task) -> str:
    """The request, after all that was said before it. Such models have no room for results."""
    said = [m for m in task.earlier if m.text and (is_spoken(m) or m.role == "system")]
    lines = [f"{message.role}: {message.text}" for message in said]
    return "\n".join([*lines, f"user: {task.request}"]) if lines else task.request


def by_choice_model(server: Server, task: Task) -> Decision:
    if not task.catalog.callable_tools():
        return Decision(())
    options, state = options_of(task), state_of(task)
    question = {"type": "choice", "instructions": task.instructions or INSTRUCTIONS}
    body = {"state": state, "questions": {"tool": {**question, "criteria": options}}}
    try:
        response = server.ask("/systemone", body, state)
    except Failed as failure:
        if (
            failure.is_about_input
            and len(options) > MANY_OPTIONS
            and "--shortlist" not in str(failure)
        ):
            raise Failed(f"{failure}; offer fewer tools with --shortlist K") from None
        raise
    answer = at(response.body, "answers", "tool")
    choice, shares = at(answer, "choice"), at(answer, "probabilities")
    is_offered = isinstance(choice, str) and choice in options
    if is_offered and (shares is None or (isinstance(shares, dict) and choice in shares)):
        with contextlib.suppress(InputError):
            # The reply's own `confidence` is about the whole spread, and is no probability.
            if decision := read_decision(
                calls_to(str(choice)), None, shares, where="", number=as_is
            ):
                return decision._replace(usage=response.usage)
    raise Failed(f"unreadable reply: {brief(answer or response.body)}")


def choice_router(server: Server) -> Router:
    return one_by_one(partial(by_choice_model, server))
