"""An agent that runs its request as Python, and replies with `said`."""

import itertools
import json
import os
import subprocess
import sys
import time

with open(sys.argv[1]) as file, open(sys.argv[2]) as other:
    config, messages = json.load(file), json.load(other)
ids, early, notices = itertools.count(), {}, []
server = None


def connect():
    global server
    entry = config["mcpServers"]["files"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([entry["command"], *entry["args"]], env={}, **pipes)
    client = {"name": "test", "version": "1"}
    hello = ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
    tell(method="notifications/initialized")
    return hello


def tell(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)


def send(method, **params):
    if server is None:
        connect()
    tell(id=(key := next(ids)), method=method, params=params)
    return key


def wait(key):
    while key not in early:
        message = json.loads(server.stdout.readline())
        if "method" not in message:
            early[message["id"]] = message.get("result", message)
        elif "id" in message:
            tell(id=message["id"], result={"action": "accept"})
        else:
            notices.append(message["method"])
    return early.pop(key)


def ask(method, **params):
    return wait(send(method, **params))


def use(name, **arguments):
    return ask("tools/call", name=name, arguments=arguments)


names = {**globals(), "os": os, "time": time, "said": "Done."}
exec(sys.stdin.read(), names)
print(json.dumps(names["said"]))
