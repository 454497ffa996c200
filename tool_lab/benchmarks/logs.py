"""Episodes, traces and a gigabyte of transcripts, beside parsing their JSON."""

from __future__ import annotations

import csv
import json
import random
import shutil
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

from runfiles import ROOT, Json
from tool_lab.benchmarks.timing import Bench, Command, race

SCORE_EPISODES = ROOT / "tool_lab" / "score_episodes.py"
WRITES = "book_*,cancel_*,send_certificate,update_*"
PARSE = "import json, sys; json.load(open(sys.argv[1], encoding='utf-8'))"


def more_tasks(source: Path, target: Path, times: int) -> Path:
    """tau-bench's episodes again, as other tasks."""
    records = json.loads(source.read_bytes())
    with target.open("w", encoding="utf-8") as file:
        for number in range(times * len(records)):
            copy, position = divmod(number, len(records))
            record = {**records[position], "task_id": f"{records[position]['task_id']}-{copy}"}
            file.write(("," if number else "[") + json.dumps(record))
        file.write("]")
    return target


def episodes(bench: Bench) -> None:
    source = bench.data / "tau" / "gpt-4o-airline.json"
    small, large = (more_tasks(source, bench.work / f"{n}.json", n) for n in (10, 100))

    def scoring(log: Path) -> Command:
        return [SCORE_EPISODES, log, "--writes", WRITES, "--out", bench.work / "out"]

    parsing: Command = ["-c", PARSE, small]
    race("score_episodes.py, 2,000 episodes", scoring(small), {"parsing": parsing}, bench.runs)
    tenth = {"a tenth of them": scoring(small)}
    race("score_episodes.py, 20,000 episodes", scoring(large), tenth, bench.runs)


SIZE, TURNS = 2**30, 40
PARSE_LINES = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    for line in path.open(encoding="utf-8"):
        json.loads(line)
"""


def conversation(
    rows: Sequence[Sequence[str]], source: str, chance: random.Random, result_size: int
) -> Iterator[Json]:
    """Claude Code's lines. A turn has up to eight housekeeping calls, and every other a skill."""
    name = str(uuid.UUID(int=chance.getrandbits(128)))

    def line(role: str, content: object) -> Json:
        message: Json = {"role": role, "content": content}
        if role == "assistant":
            message.update(
                model="m", stop_reason=None, usage={"input_tokens": 9, "output_tokens": 9}
            )
        line_id = str(uuid.UUID(int=chance.getrandbits(128)))
        common = {"sessionId": name, "isSidechain": False, "timestamp": "2026-01-01T00:00:00Z"}
        return {**common, "type": role, "uuid": line_id, "parentUuid": line_id, "message": message}

    def text(mean: int) -> str:
        start = chance.randrange(len(source))
        return source[start : start + 1 + int(chance.expovariate(1 / mean))]

    for request, tool in chance.sample(list(rows), TURNS):
        yield line("user", request)
        calls = [("Read", {"file_path": "a.py"})] * chance.randint(0, 8)
        for called, arguments in calls + [("Skill", {"skill": tool})] * chance.randint(0, 1):
            yield line(
                "assistant", [{"type": "tool_use", "id": "t", "name": called, "input": arguments}]
            )
            result = {"type": "tool_result", "tool_use_id": "t", "content": text(result_size)}
            yield line("user", [result])
        yield line("assistant", [{"type": "text", "text": chance.choice(rows)[0]}])


def transcripts(bench: Bench) -> None:
    requests, catalog = bench.metatool
    skills = bench.data / "catalogs" / "skills"
    names = sorted(path.parent.name for path in skills.rglob("SKILL.md"))
    labelled = list(csv.reader(requests.read_text("utf-8").splitlines(True)))[1:]
    rows = [(row[0], names[number % len(names)]) for number, row in enumerate(labelled)]
    source = "".join(
        path.read_text("utf-8") for path in sorted(Path(__file__).parents[1].rglob("*.py"))
    )
    for result_size in (20_000, 4_000):
        folder, chance, written, turns = bench.work / "logs", random.Random(0), 0, 0
        folder.mkdir()
        while written < SIZE:
            text = "".join(
                json.dumps(line) + "\n" for line in conversation(rows, source, chance, result_size)
            )
            written += (folder / f"{(turns := turns + TURNS)}.jsonl").write_text(text)
        for tools, what in ((skills, "12 skills"), (catalog, "199 tools")):
            ours = bench.compare(folder, tools, "--labels", "logged", "--ignore-calls", "unlisted")
            title = f"compare.py, 1 GiB of transcripts with {turns:,} turns, {what}"
            race(title, ours, {"parsing the JSON": ["-c", PARSE_LINES, folder]}, bench.runs)
        shutil.rmtree(folder)


def model_spans(messages: Sequence[Json], trace: str) -> Iterator[Json]:
    """A line of OTLP for each reply in a chat, with all that came before it."""
    written = []
    for number, message in enumerate(messages):
        text, calls = message.get("content"), message.get("tool_calls") or []
        parts = [{"type": "tool_call", "id": call["id"], **call["function"]} for call in calls]
        if message["role"] == "tool":
            parts = [
                {"type": "tool_call_response", "id": message["tool_call_id"], "response": text}
            ]
        parts = parts or [{"type": "text", "content": text}]
        written.append({"role": message["role"], "parts": parts})
        if message["role"] == "assistant":
            attributes = {
                "gen_ai.operation.name": "chat",
                "gen_ai.input.messages": json.dumps(written[:-1]),
                "gen_ai.output.messages": json.dumps(written[-1:]),
            }
            pairs = [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()]
            span = {"traceId": trace, "startTimeUnixNano": str(number), "attributes": pairs}
            yield {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}


def traces(bench: Bench) -> None:
    """tau-bench's conversations ten times over, as a tracer would write them."""
    records = json.loads((bench.data / "tau" / "gpt-4o-airline.json").read_bytes()) * 10
    (folder := bench.work / "traces").mkdir()
    log, cases = folder / "spans.jsonl", bench.work / "cases.jsonl"
    with log.open("w") as spans, cases.open("w") as expected:
        for number, record in enumerate(records):
            lines = model_spans(record["traj"], str(number))
            spans.writelines(json.dumps(line) + "\n" for line in lines)
            calls = record["info"]["task"]["actions"]
            expected.write(json.dumps({"id": str(number), "calls": calls}) + "\n")
    flags = "--cases", cases, "--writes", WRITES, "--out", bench.work / "out"
    title = f"score_episodes.py, {len(records):,} traces in {log.stat().st_size >> 20} MiB"
    race(title, [SCORE_EPISODES, log, *flags], {"parsing": ["-c", PARSE_LINES, folder]}, bench.runs)
