"""One conversation, as each program would write it. A new format adds its writer here."""

import json
from typing import NamedTuple


class Use(NamedTuple):
    id: str
    name: str
    arguments: dict
    result: str
    has_failed: bool = False


class Talk(NamedTuple):
    request: str
    uses: list
    reply: str

    def listed(self, user, call, result, reply):
        steps = [item for use in self.uses for item in (call(use), result(use))]
        return [user(self.request), *steps, reply(self.reply)]


def saying(role):
    return lambda text: {"role": role, "content": text}


def chat(talk):
    def call(use):
        function = {"name": use.name, "arguments": json.dumps(use.arguments)}
        return {"role": "assistant", "tool_calls": [{"id": use.id, "function": function}]}

    def result(use):
        return {"role": "tool", "tool_call_id": use.id, "content": use.result}

    return talk.listed(saying("user"), call, result, saying("assistant"))


def anthropic(talk):
    def call(use):
        part = {"type": "tool_use", "id": use.id, "name": use.name, "input": use.arguments}
        return saying("assistant")([part])

    def result(use):
        part = {"type": "tool_result", "tool_use_id": use.id, "content": use.result}
        return saying("user")([{**part, "is_error": use.has_failed}])

    return talk.listed(saying("user"), call, result, saying("assistant"))


def bedrock(talk):
    def call(use):
        made = {"toolUseId": use.id, "name": use.name, "input": use.arguments}
        return saying("assistant")([{"toolUse": made}])

    def result(use):
        status = "error" if use.has_failed else "success"
        outcome = {"toolUseId": use.id, "content": [{"text": use.result}], "status": status}
        return saying("user")([{"toolResult": outcome}])

    def says(role):
        return lambda text: saying(role)([{"text": text}])

    return talk.listed(says("user"), call, result, says("assistant"))


def gemini(talk):
    def call(use):
        made = {"id": use.id, "name": use.name, "args": use.arguments}
        return {"role": "model", "parts": [{"functionCall": made}]}

    def result(use):
        response = {"error" if use.has_failed else "output": use.result}
        outcome = {"id": use.id, "name": use.name, "response": response}
        return {"role": "user", "parts": [{"functionResponse": outcome}]}

    def says(role):
        return lambda text: {"role": role, "parts": [{"text": text}]}

    return talk.listed(says("user"), call, result, says("model"))


def adk(talk):
    events = [{"author": "agent", "content": content} for content in gemini(talk)]
    events[0]["author"] = "user"
    piece = {"author": "agent", "partial": True, "content": {"parts": [{"text": talk.reply[:2]}]}}
    return {"id": "a", "events": [*events[:-1], piece, events[-1]]}


def vercel(talk):
    def part(kind, use):
        return {"type": kind, "toolCallId": use.id, "toolName": use.name}

    def call(use):
        return saying("assistant")([{**part("tool-call", use), "input": use.arguments}])

    def result(use):
        output = {"type": "error-text" if use.has_failed else "text", "value": use.result}
        return saying("tool")([{**part("tool-result", use), "output": output}])

    return talk.listed(saying("user"), call, result, saying("assistant"))


def langchain(talk, wrap):
    def call(use):
        made = {"name": use.name, "args": use.arguments, "id": use.id, "type": "tool_call"}
        return wrap("AI", content="", tool_calls=[made], invalid_tool_calls=[])

    def result(use):
        status = "error" if use.has_failed else "success"
        return wrap("Tool", content=use.result, tool_call_id=use.id, status=status)

    def says(kind):
        return lambda text: wrap(kind, content=text)

    return talk.listed(says("Human"), call, result, says("AI"))


def as_dict(kind, **fields):
    return {"type": kind.lower(), "data": fields}


def as_dumpd(kind, **fields):
    return {"lc": 1, "type": "constructor", "id": ["langchain", f"{kind}Message"], "kwargs": fields}


def pydantic_ai(talk):
    def message(kind, part_kind, **part):
        return {"kind": kind, "parts": [{"part_kind": part_kind, **part}]}

    def call(use):
        given = json.dumps(use.arguments)
        return message("response", "tool-call", tool_name=use.name, args=given, tool_call_id=use.id)

    def result(use):
        part = {"tool_name": use.name, "content": use.result, "tool_call_id": use.id}
        outcome = "failed" if use.has_failed else "success"
        return message("request", "tool-return", **part, outcome=outcome)

    return talk.listed(
        lambda text: message("request", "user-prompt", content=text),
        call,
        result,
        lambda text: message("response", "text", content=text),
    )


def claude_code(talk, name="s"):
    lines = []
    for number, message in enumerate(anthropic(talk)):
        for part in message["content"]:
            if isinstance(part, dict) and part.get("is_error") is False:
                del part["is_error"]
        parent = f"{name}{number - 1}" if number else None
        ids = {"uuid": f"{name}{number}", "parentUuid": parent, "sessionId": "s"}
        lines.append({"type": message["role"], "message": message, **ids})
    return lines


def rollout_item(**payload):
    return {"type": "response_item", "payload": payload}


def rollout_text(role, text):
    return rollout_item(type="message", role=role, content=[{"type": "input_text", "text": text}])


def completed(**item):
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}


def codex(talk, **meta):
    lines = [{"type": "session_meta", "payload": {"id": "s", **meta}}]
    lines.append(rollout_text("user", talk.request))
    for use in talk.uses:
        given, status = json.dumps(use.arguments), "failed" if use.has_failed else "completed"
        lines += [
            rollout_item(type="function_call", name=use.name, arguments=given, call_id=use.id),
            completed(type="McpToolCall", id=use.id, status=status),
            rollout_item(type="function_call_output", call_id=use.id, output=use.result),
        ]
    return [*lines, rollout_text("assistant", talk.reply)]


def genai_span(sent, received):
    def parts(message):
        if message["role"] == "tool":
            key, text = message["tool_call_id"], message["content"]
            return [{"type": "tool_call_response", "id": key, "response": text}]
        calls = message.get("tool_calls", [])
        made = [{"type": "tool_call", "id": call["id"], **call["function"]} for call in calls]
        return made or [{"type": "text", "content": message["content"]}]

    def listed(messages):
        return json.dumps([{"role": m["role"], "parts": parts(m)} for m in messages])

    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": listed(sent),
        "gen_ai.output.messages": listed([received]),
    }


def dotted(value, key):
    if not isinstance(value, (dict, list)):
        return {key: value}
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for name, inner in pairs for k, v in dotted(inner, f"{key}.{name}").items()}


def openllmetry_span(sent, received):
    def flat(message):
        calls = [{"id": call["id"], **call["function"]} for call in message.get("tool_calls", [])]
        return {**message, "tool_calls": calls}

    prompt = dotted(list(map(flat, sent)), "gen_ai.prompt")
    return {"llm.request.type": "chat", **prompt, **dotted(flat(received), "gen_ai.completion.0")}


def openinference_span(sent, received):
    def flat(message):
        calls = [{"tool_call": call} for call in message.get("tool_calls", [])]
        return {"message": {**message, "tool_calls": calls}}

    sides = {"input_messages": list(map(flat, sent)), "output_messages": [flat(received)]}
    return {"openinference.span.kind": "LLM", **dotted(sides, "llm")}


def langfuse_span(sent, received):
    fields = {"type": "generation", "input": json.dumps(sent), "output": json.dumps(received)}
    return dotted(fields, "langfuse.observation")


def exchanges(talk):
    """What a model was sent each time, and what it answered."""
    messages = chat(talk)
    return [(messages[:n], messages[n]) for n in range(1, len(messages), 2)]


def span(attributes, start, trace="t1", **more):
    listed = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    return {"traceId": trace, "startTimeUnixNano": str(start), "attributes": listed, **more}


def spans(talk, write=genai_span, start=8, trace="t1"):
    """Their times pass from one digit to two, which sorts wrongly as text."""
    return [span(write(*pair), start + n, trace) for n, pair in enumerate(exchanges(talk))]


def otlp(listed):
    return {"resourceSpans": [{"scopeSpans": [{"spans": listed}]}]}


def langfuse_rows(talk):
    row = {"traceId": "t1", "type": "GENERATION"}
    return [
        {**row, "startTime": f"2026-01-01T00:00:{n:02}Z", "input": sent, "output": received}
        for n, (sent, received) in enumerate(exchanges(talk))
    ]


def in_a_record(write, *more):
    return lambda talk: [{"id": "a", "messages": write(talk, *more)}]


def traced(write):
    return lambda talk: [otlp([one]) for one in reversed(spans(talk, write))]


# Each gives the lines of a file. These formats say themselves whether a call failed.
WITH_FLAGS = {
    "Anthropic": in_a_record(anthropic),
    "Bedrock": in_a_record(bedrock),
    "Gemini": lambda talk: [{"id": "a", "contents": gemini(talk)}],
    "ADK": lambda talk: [adk(talk)],
    "Vercel": in_a_record(vercel),
    "LangChain's dicts": in_a_record(langchain, as_dict),
    "LangChain's dumpd": in_a_record(langchain, as_dumpd),
    "Pydantic AI": in_a_record(pydantic_ai),
    "Pydantic AI, with no record around it": lambda talk: [pydantic_ai(talk)],
    "Claude Code": claude_code,
    "Codex": codex,
}
WITHOUT_FLAGS = {
    "OpenAI": in_a_record(chat),
    "a message on each line": chat,
    "a line for each step": lambda talk: [{"messages": [*s, r]} for s, r in exchanges(talk)],
    "Azure": lambda talk: [{"query": talk.request, "response": chat(talk)[1:]}],
    "GenAI": traced(genai_span),
    "OpenLLMetry": traced(openllmetry_span),
    "OpenInference": traced(openinference_span),
    "Langfuse's spans": traced(langfuse_span),
    "Langfuse's rows": langfuse_rows,
}
