"""The test files of Google's ADK and of DeepEval, rewritten as our cases."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from cli import InputError, brief, warn
from runfiles import Json
from tool_lab.core.wording import listing
from tool_lab.formats.columns import Record, words_of
from tool_lab.formats.json_text import cell_value
from tool_lab.formats.messages import parts_of, texts_in
from tool_lab.formats.values import at, objects

ADK_STEPS = ("tool_uses", "tool_responses", "intermediate_responses", "invocation_events")


def snake_keys(value: object) -> Json:
    """Both programs also write their keys in camelCase."""
    if not isinstance(value, dict):
        return {}
    return {"_".join(words_of(key)): value[key] for key in value}


def is_foreign(value: Json) -> bool:
    """Whether an object is a whole test file, or one test, and no wrapper around our cases."""
    return not snake_keys(value).keys().isdisjoint(["eval_cases", "expected_tools"])


def required(name: object, arguments: object) -> Json:
    """Both programs demand their look-ups too."""
    return {"name": name, "arguments": arguments or {}, "required": True}


def adk_turn(written: Json, where: str) -> Json:
    turn = snake_keys(written)
    if "query" in turn:  # the older form
        uses = map(snake_keys, objects(turn.get("expected_tool_use")))
        request = turn["query"]
        calls = [required(use.get("tool_name"), use.get("tool_input")) for use in uses]
    else:
        steps = snake_keys(turn.get("intermediate_data"))
        if unknown := sorted(steps.keys() - set(ADK_STEPS)):
            raise InputError(
                f"{where}: {brief(unknown[0])} of a turn is none of {listing(ADK_STEPS)}"
            )
        events = objects(steps.get("invocation_events"))
        parts = [part for event in events for part in objects(at(event, "content", "parts"))]
        made = [snake_keys(part).get("function_call") for part in parts]
        request = "\n".join(texts_in(parts_of(at(turn, "user_content", "parts"))))
        calls = [
            required(c.get("name"), c.get("args")) for c in objects(steps.get("tool_uses") or made)
        ]
    return {"request": request, "calls": calls, "ordered": True}


def adk_case(key: object, turns: object, where: str) -> Record:
    if not objects(turns):
        raise InputError(
            f"{where}: the case {brief(key)} has no turns. A simulated user cannot be played here, "
            "so write its conversation out, or take it out of the file"
        )
    first, *later = (adk_turn(turn, where) for turn in objects(turns))
    return Record(f"{where}, case {brief(key)}", {"id": key, **first, "then": later})


def adk_cases(records: Sequence[Record], path: Path) -> Iterator[Record]:
    if "query" in records[0].fields:  # The whole file is one conversation.
        yield adk_case(path.name.partition(".")[0], [dict(r.fields) for r in records], str(path))
        return
    for where, written in records:
        fields = snake_keys(written)
        for case in map(snake_keys, objects(fields.get("eval_cases", [fields]))):
            turns = case.get("conversation", case.get("data"))
            yield adk_case(case.get("eval_id", case.get("name")), turns, where)


def deepeval_case(record: Record) -> Record:
    fields = snake_keys(record.fields)
    expected = cell_value(fields.get("expected_tools"))
    if not isinstance(expected, list):
        raise InputError(f"{record.where}: 'expected_tools' must be a list, and may be []")
    tools = [snake_keys(tool) or {"name": tool} for tool in expected]
    calls = [required(tool.get("name"), tool.get("input_parameters")) for tool in tools]
    named = {"id": key} if (key := fields.get("id") or fields.get("name")) else {}
    return Record(record.where, {**named, "request": fields["input"], "calls": calls})


def in_our_form(records: Sequence[Record], path: Path) -> Sequence[Record]:
    keys = snake_keys(records[0].fields).keys() if records else set()
    if "calls" in keys:
        return records
    if keys >= {"input", "expected_tools"}:
        warn(f"{path}: DeepEval's cases, of which only the expected tools are judged", "note")
        return list(map(deepeval_case, records))
    is_older = any("expected_tool_use" in fields for _, fields in records)
    if is_older or keys >= {"name", "data"} or keys & {"eval_cases", "eval_id"}:
        warn(f"{path}: ADK's cases, whose reference replies and initial state are not used", "note")
        return list(adk_cases(records, path))
    return records
