"""The agent of the benchmark: caller.py MCP SECONDS CALLS TOOL RESULT_FILE.

It waits, calls a tool of the first server, and writes down how long the calls took.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def main(config: str, wait: str, calls: str, tool: str, result_file: str) -> None:
    entry = next(iter(json.loads(Path(config).read_bytes())["mcpServers"].values()))
    command, pipe = [entry["command"], *entry["args"]], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as server:

        def send(method: str, **more: object) -> None:
            message = {"jsonrpc": "2.0", "method": method, **more}
            print(json.dumps(message), file=server.stdin, flush=True)

        def ask(key: int, method: str, **params: object) -> None:
            send(method, id=key, params=params)
            reply = next(r for r in map(json.loads, server.stdout or ()) if r.get("id") == key)
            if reply.get("result", {"isError": True}).get("isError"):
                sys.exit(str(reply))

        client = {"name": "benchmark", "version": "1"}
        ask(-1, "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        send("notifications/initialized")
        time.sleep(float(wait))
        start = time.perf_counter()
        for number in range(int(calls)):
            arguments = {"repo_path": os.getcwd(), "branch_name": f"b{number}"}
            ask(number, "tools/call", name=tool, arguments=arguments)
        Path(result_file).write_text(str(time.perf_counter() - start))
    print("Done.")


if __name__ == "__main__":
    main(*sys.argv[1:])
