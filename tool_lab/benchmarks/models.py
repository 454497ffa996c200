"""route.py with a function or an embedding model, `learned`, and the assembler."""

from __future__ import annotations

import csv
import http.server
import json
import random
import statistics
import sys
import threading
import time
import urllib.request
from collections.abc import Sequence

from cli import warn
from tool_lab.benchmarks.timing import (
    ASSEMBLE,
    CHECK,
    ROUTE,
    Bench,
    Command,
    measure,
    output_of,
    race,
    read_requests,
    write_csv,
)
from tool_lab.clients.embedder import BATCH, FILE_NAME
from tool_lab.formats.files import ReadOptions
from tool_lab.readers.catalogs.sources import read_tool_source

LEARNING = ("-m", "tool_lab.benchmarks.rivals_learning")
WAIT, JOBS = 0.1, 16
REPLY = json.dumps({"choices": [{"message": {"content": "No."}, "finish_reason": "stop"}]}).encode()


class Slow(http.server.BaseHTTPRequestHandler):
    wait = WAIT

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(self.wait)
        self.send_response(200)
        self.send_header("Content-Length", str(len(REPLY)))
        self.end_headers()
        self.wfile.write(REPLY)

    def log_message(self, *_: object) -> None:
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 4 * JOBS


def route(bench: Bench) -> None:
    requests, catalog = bench.metatool
    common = ["--catalog", catalog, "--out", bench.work / "picks.jsonl", "--restart"]
    function = bench.work / "trivial.py"
    function.write_text("def route(request, tools):\n    return None\n")
    compare = bench.compare(requests, catalog, "--methods", "bm25_description")
    ours = [ROUTE, requests, *common, "--python", f"{function}:route"]
    race("route.py, a trivial function", ours, {"compare.py": compare}, bench.runs)
    with Server(("127.0.0.1", 0), Slow) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        chat = ["--chat", url, "--model", "m", "--jobs", JOBS]
        command = [ROUTE, requests.with_name("awareness.csv"), *common, *chat]
        seconds = statistics.median(measure(command)[0] for _ in range(bench.runs))
        server.shutdown()
    rows = (bench.work / "picks.jsonl").read_bytes().count(b"\n")
    print(
        f"route.py --jobs {JOBS}: {rows * WAIT / JOBS / seconds:.0%} of the ideal rate", flush=True
    )


class Quick(Slow):
    wait = 0.0


def check(bench: Bench) -> None:
    """With every answer saved, so that no model is asked."""
    catalog, work = bench.data / "catalogs" / "mcp_tools_github.json", bench.work
    names = ["none", *(tool.name for _, tool in read_tool_source(catalog, "", ReadOptions()).tools)]
    texts = random.Random(0).sample(read_requests(bench.metatool[0]), 500)
    rows = ([text, names[n % len(names)]] for n, (text, _) in enumerate(texts))
    requests = write_csv(work / "requests.csv", ["request", "answer"], rows)
    with Server(("127.0.0.1", 0), Quick) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = ["--chat", f"http://127.0.0.1:{server.server_port}/v1", "--model", "m"]
        command = [CHECK, requests, "--catalog", catalog, *model]
        measure([*command, "--out", work / "old"])
        server.shutdown()
    ours = [*command, "--baseline", work / "old", "--out", work / "new"]
    compare = bench.compare(requests, catalog, "--predictions", work / "old" / "picks.jsonl")
    race("check.py, 117 tools and 500 requests", ours, {"compare.py": compare}, 3 * bench.runs)


def learned(bench: Bench) -> None:
    requests, catalog = bench.metatool
    rival: dict[str, Command] = {"scikit-learn": [*LEARNING, "theirs", *bench.metatool]}
    race(
        "learned, training on four fifths", [*LEARNING, "ours", *bench.metatool], rival, bench.runs
    )
    judged, exported = requests.with_name("awareness.csv"), bench.work / "learned.py"
    flags = ["--examples", requests, "--methods", "learned", "--export", f"learned={exported}"]
    measure(bench.compare(judged, catalog, *flags))
    print(output_of([*LEARNING, "both", *bench.metatool, exported]), flush=True)


def assembler(bench: Bench) -> None:
    seconds, peak = measure([ASSEMBLE, bench.data / "bfcl" / "data", "--out", bench.work])
    lines = (line for path in bench.work.rglob("BFCL*") for line in path.read_bytes().splitlines())
    times = [json.loads(line)["latency"] * 1000 for line in lines]
    each = f"median {statistics.median(times):.1f} ms a request, longest {max(times):.0f} ms"
    print(f"assemble.py, {len(times):,} rows: {seconds:.1f} s, {peak:.0f} MB, {each}", flush=True)


REQUESTS, EXAMPLES = 5000, 1500
LENGTHS = {"whole requests": sys.maxsize, "their first ten words": 10}
MOST_CHARS = 600


def server_seconds(url: str, model: str, texts: Sequence[str]) -> float:
    start = time.perf_counter()
    for first in range(0, len(texts), BATCH):
        body = json.dumps({"model": model, "input": texts[first : first + BATCH]}).encode()
        request = urllib.request.Request(f"{url}/embeddings", body)
        request.add_header("Content-Type", "application/json")
        with urllib.request.urlopen(request) as reply:
            reply.read()
    return time.perf_counter() - start


def embeddings(bench: Bench) -> None:
    if not bench.server:
        return warn("the part embeddings is left out, as it needs --embeddings URL MODEL", "note")
    (url, model), (source, catalog) = bench.server, bench.metatool
    tools = [f"{n}: {text}"[:MOST_CHARS] for n, text in json.loads(catalog.read_bytes()).items()]
    requests, examples = bench.work / "requests.csv", bench.work / "examples.csv"
    command = [ROUTE, requests, "--catalog", catalog, "--examples", examples, "--restart"]
    command += ["--embeddings", url, "--model", model, "--max-chars", MOST_CHARS]
    command += ["--out", bench.work / "picks.jsonl"]
    for title, words in LENGTHS.items():
        cut = {" ".join(t.split()[:words])[:MOST_CHARS]: tool for t, tool in read_requests(source)}
        rows = random.Random(0).sample(list(cut.items()), REQUESTS + EXAMPLES)
        for path, part in (requests, rows[:REQUESTS]), (examples, rows[REQUESTS:]):
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("request", "answer"), *part])
        rounds = []
        for _ in range(bench.runs):
            (bench.work / FILE_NAME).unlink(missing_ok=True)
            alone = server_seconds(url, model, [*tools, *(text for text, _ in rows)])
            rounds.append((alone, *measure(command), measure(command)[0]))
        alone, first, peak, again = map(statistics.median, zip(*rounds))
        print(
            f"route.py --examples, {title}: {first:.1f} s, {peak:.0f} MB\n"
            f"    time x{first / alone:.2f} of the server's own ({alone:.1f} s), "
            f"and x{again / alone:.2f} with the vectors kept",
            flush=True,
        )
