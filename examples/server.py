"""A stand-in MCP server, so that the guide needs nothing installed. It lists catalog.json."""

from __future__ import annotations

import json
import sys
from pathlib import Path

ONLY_READ = ("search", "get", "convert", "translate", "track")


def main() -> None:
    catalog = json.loads(Path(__file__).with_name("catalog.json").read_text("utf-8"))
    tools = [
        {
            "name": name,
            "description": text,
            "inputSchema": {"type": "object"},
            "annotations": {"readOnlyHint": name.startswith(ONLY_READ)},
        }
        for name, text in catalog.items()
    ]
    hello = {"capabilities": {"tools": {}}, "serverInfo": {"name": "office", "version": "1"}}
    results = {
        "initialize": {"protocolVersion": "2025-11-25", **hello},
        "tools/list": {"tools": tools},
    }
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            result = results.get(message["method"])
            reply = {"result": result} if result else {"error": {"code": -32601, "message": "No"}}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
