"""An agent on the OpenAI Agents SDK, for run_episodes.py: sdk_agent.py MCP MESSAGES MODEL.

It needs `pip install openai-agents`, and reads OPENAI_API_KEY and OPENAI_BASE_URL.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import sys
from pathlib import Path

from agents import Agent, Runner, set_default_openai_api, set_tracing_disabled
from agents.mcp import MCPServerStdio


async def main() -> None:
    config, messages = (json.loads(Path(name).read_bytes()) for name in sys.argv[1:3])
    spoken = [
        {"role": message["role"], "content": message["content"]}
        for message in messages
        if message["role"] != "tool" and message["content"]
    ]
    set_default_openai_api("chat_completions")  # which local servers speak too
    set_tracing_disabled(True)
    async with contextlib.AsyncExitStack() as stack:
        servers = [
            # The usual five seconds are too few for a person to approve a call.
            await stack.enter_async_context(
                MCPServerStdio(entry, name=name, client_session_timeout_seconds=600)
            )
            for name, entry in config["mcpServers"].items()
        ]
        agent = Agent(name="example", model=sys.argv[3], mcp_servers=servers)
        print((await Runner.run(agent, spoken)).final_output)


if __name__ == "__main__":
    asyncio.run(main())
