"""An MCP server that uses the protocol's rarer parts: scripted_server.py FOLDER SEEN_FILE."""

import json
import os
import sys
import threading
import time

root, seen = sys.argv[1:3]
names = ["get", "put", "drop", "post", "note", "slow", "hang", "die", "roots", "ask", "confirm"]
names += ["job", "find", "unlock"]
lock, replies = threading.Lock(), {}


def say(**message):
    with lock:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def asked(method):
    say(id=method, method=method)
    while method not in replies:
        time.sleep(0.01)
    return json.dumps(replies.pop(method)).replace(root, "HERE")


def write(path, text="", mode="w"):
    with open(os.path.join(root, path), mode) as file:
        file.write(text)


def result_of(name, params, path="", text="", **_):
    if name == "get":
        with open(os.path.join(root, path)) as file:
            return file.read()
    if name == "confirm":
        if params.get("requestState") != "s":
            requests = {
                "r": {"method": "roots/list"},
                "e": {"method": text or "elicitation/create"},
            }
            return {"resultType": "input_required", "inputRequests": requests, "requestState": "s"}
        return json.dumps(params["inputResponses"]).replace(root, "HERE")
    if name == "find":
        link = {"type": "resource_link", "name": "list", "uri": "note://7"}
        return {"content": [{"type": "text", "text": "One."}, link], "structuredContent": {"n": 42}}
    if name == "job":
        return {"task": {"taskId": "t1"}}
    if name == "unlock":
        names.append("late")
        say(method="notifications/tools/list_changed")
    actions = {
        "put": lambda: write(path, text),
        "late": lambda: write(path, text),
        "note": lambda: write(path, text, "a"),
        "drop": lambda: os.remove(os.path.join(root, path)),
        "post": lambda: path and open(path, "w").close(),
        "slow": lambda: time.sleep(0.5),
        "hang": lambda: time.sleep(60),
        "die": lambda: os._exit(3),
        "roots": lambda: asked("roots/list"),
        "ask": lambda: asked("elicitation/create"),
    }
    return actions.get(name, str)() or "ok"


def call(key, params):
    with open(seen, "a") as file:
        print(json.dumps([params["name"], params.get("arguments")]), file=file)
    try:
        result = result_of(params["name"], params, **params.get("arguments", {}))
    except OSError:
        result = {"content": [{"type": "text", "text": "no such file"}], "isError": True}
    if isinstance(result, str):
        result = {"content": [{"type": "text", "text": result}]}
    say(id=key, result=result)


def tool(name):
    hints = {"readOnlyHint": name in ("get", "roots", "find"), "openWorldHint": name != "note"}
    schema = {"type": "object", "properties": {"path": {}, "text": {}} if name == "put" else {}}
    return {"name": name, "inputSchema": schema, "annotations": hints, "extra": 1}


if "STARTS" in os.environ:
    write("started")
for message in map(json.loads, sys.stdin):
    key, method, params = message.get("id"), message.get("method"), message.get("params", {})
    if not method:
        replies[key] = message.get("result")
    elif method == "initialize":
        hello = {"protocolVersion": "2025-11-25", "instructions": "Paths are relative."}
        say(id=key, result={**hello, "capabilities": {"tools": {"listChanged": True}}})
    elif method == "tools/list" and "cursor" in params:
        say(id=key, result={"tools": list(map(tool, names[2:]))})
    elif method == "tools/list":
        say(id=key, result={"tools": list(map(tool, names[:2])), "nextCursor": "2"})
    elif method == "tools/call":
        threading.Thread(target=call, args=(key, params), daemon=params["name"] == "hang").start()
    elif method == "tasks/result":
        say(id=key, result={"content": [{"type": "text", "text": "it failed"}], "isError": True})
    elif method == "odd/method":
        say(id=key, result={"echo": params})
    elif key is not None:
        say(id=key, error={"code": -32601, "message": "No"})
