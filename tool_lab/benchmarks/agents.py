"""run_episodes.py --command: what the relay costs, and what --jobs gains."""

from __future__ import annotations

import importlib.util
import json
import shlex
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from cli import warn
from runfiles import ROOT
from tool_lab.benchmarks.timing import Bench, Command, measure, race

CALLER = Path(__file__).with_name("caller.py")
CALLS, EPISODES, WAIT = 200, 16, 1.0


def run_command(work: Path, server: list[str], episodes: int, *words: object) -> Command:
    entry = {"command": sys.executable, "args": server}
    (work / "mcp.json").write_text(json.dumps({"mcpServers": {"server": entry}}))
    cases = (json.dumps({"id": n, "request": "Go.", "calls": []}) + "\n" for n in range(episodes))
    (work / "cases.jsonl").write_text("".join(cases))
    agent = shlex.join(map(str, [sys.executable, CALLER, "${mcp}", *words, work / "seconds.log"]))
    places = "--mcp", work / "mcp.json", "--fixture", work / "fixture", "--out", work / "log.jsonl"
    script = ROOT / "tool_lab" / "run_episodes.py"
    return [
        script,
        work / "cases.jsonl",
        *places,
        "--command",
        agent,
        "--approve",
        "yes",
        "--restart",
    ]


def relay(bench: Bench) -> None:
    """The time of the calls as the agent takes it, on a repository with the examples in it."""
    if not importlib.util.find_spec("mcp_server_git"):
        return warn("the part relay is left out, as it needs mcp-server-git", "note")
    work, server = bench.work, ["-m", "mcp_server_git"]
    shutil.copytree(ROOT / "examples", fixture := work / "fixture")
    for words in ("init -q", "add .", "-c user.name=B -c user.email=b@example.org commit -qm A"):
        subprocess.run(["git", *words.split()], cwd=fixture, check=True)
    result = work / "seconds.log"
    for tool in ("git_status", "git_create_branch"):
        ours, rounds = run_command(work, server, 1, 0, CALLS, tool), []
        straight = [sys.executable, CALLER, work / "mcp.json", 0, CALLS, tool, result]
        for _ in range(bench.runs):
            shutil.copytree(fixture, copy := work / "copy")
            subprocess.run(list(map(str, straight)), cwd=copy, check=True, capture_output=True)
            shutil.rmtree(copy)
            alone = float(result.read_text())
            result.unlink()
            measure(ours)
            rounds.append((float(result.read_text()), alone))
        relayed, alone = map(statistics.median, zip(*rounds))
        print(f"{CALLS} calls of {tool} through the relay: {relayed:.3f} s")
        print(
            f"    time x{relayed / alone:.2f} of straight to the server ({alone:.3f} s)", flush=True
        )


def jobs(bench: Bench) -> None:
    shutil.copytree(ROOT / "examples" / "episodes" / "notes", bench.work / "fixture")
    server = [str(ROOT / "examples" / "server.py"), "${dir}"]
    command = run_command(bench.work, server, EPISODES, WAIT, 1, "list_notes")
    title = f"--jobs 4 on {EPISODES} episodes that wait {WAIT:g} s"
    race(title, [*command, "--jobs", 4], {"--jobs 1": command}, bench.runs)
