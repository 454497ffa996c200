import http.server
import os
import threading
from unittest import mock

import cli
import reproduce
from tests import support
from tests.support import RUDECIDE, SHIPPED, TASKS, Case, call, jsonl, snapshot, spawn
from tests.test_stages import OTHER_TASKS


class ReproduceTest(Case):
    def test_a_recount_says_what_it_is(self):
        out = self.succeeds(spawn(support.ROOT / "reproduce.py", cwd=self.tmp)).out
        for phrase in ("20 of 20", "111 = 111", "186 = 186", "not recomputed", "--download"):
            self.assertIn(phrase, out)
        self.assertEqual(snapshot(self.tmp), {})

    def test_a_recount_reads_the_picks_and_not_the_stored_counts(self):
        path = self.bundle() / "2026-11-01" / "routing-ablation.json"
        path.write_bytes(
            path.read_bytes().replace(b'"first": "picking-route-generation"', b'"first": "none"', 1)
        )
        result = spawn("reproduce.py", cwd=path.parent.parent)
        self.assertEqual(result.code, 1)
        self.assertIn("29 != 28", result.out)

    @support.needs_data
    def test_the_skill_lines_of_a_larger_file_give_the_shipped_bytes(self):
        full = jsonl(OTHER_TASKS).encode() + RUDECIDE.read_bytes()
        for content in (RUDECIDE.read_bytes(), full, full.replace(b"\n", b"\r\n")):
            data = self.write("data.jsonl", content)
            self.succeeds(call(reproduce, "--data", data, "--out", self.tmp / "run"))
            self.assertEqual(snapshot(self.tmp / "run"), snapshot(SHIPPED))

    @support.needs_data
    def test_data_picks_and_tables_are_reported_apart(self):
        data = self.write("data.jsonl", RUDECIDE.read_bytes().replace(b'"track":', b'"trace":', 1))
        result = call(reproduce, "--data", data, "--out", self.tmp / "run")
        self.assertEqual(result.code, 1)
        self.assertRegex(result.out, r"data: +DIFFER.*\n +picks: +match\n +tables: +match")

    def test_other_data_runs_and_differs(self):
        result = call(reproduce, "--data", TASKS, "--out", self.tmp)
        self.assertEqual((result.code, result.out.count("DIFFER")), (1, 3))
        self.assertEqual(sorted(snapshot(self.tmp)), sorted(support.STAGE_FILES))


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = TASKS.read_bytes()
        if self.path == "/slow":
            self.server.release.wait(10)
        elif self.path == "/gone":
            self.send_error(404)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:100] if self.path == "/cut" else body)

    def log_message(self, *args):
        pass


class DownloadTest(Case):
    def setUp(self):
        super().setUp()
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.release = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        direct = mock.patch.dict(os.environ, no_proxy="*")
        direct.start()
        for cleanup in (direct.stop, server.server_close, server.shutdown, server.release.set):
            self.addCleanup(cleanup)
        self.url = f"http://127.0.0.1:{server.server_port}"

    def download(self, path, digest):
        with mock.patch.multiple(reproduce, DATA_URL=self.url + path, DATA_SHA256=digest):
            return call(reproduce, "--download", "--out", self.tmp)

    def test_the_file_is_kept_and_the_stages_read_it(self):
        digest = support.digest(TASKS)
        self.download("/", digest)
        self.assertEqual(support.digest(self.tmp / "track_b_applied.jsonl"), digest)
        inputs = support.read_json(self.tmp / "error-analysis.json")["inputs"]
        self.assertEqual(inputs["dataset"], digest)

    def test_nothing_is_kept_of_a_bad_download(self):
        good = support.digest(TASKS)
        for path, digest, code in [("/", "0" * 64, 1), ("/cut", good, 1), ("/gone", good, 2)]:
            self.assertEqual(self.download(path, digest).code, code)
            self.assertEqual(snapshot(self.tmp), {})

    def test_a_silent_server_times_out(self):
        with self.assertRaisesRegex(cli.InputError, "timed out"):
            reproduce.download(self.url + "/slow", "", self.tmp / "data", timeout=0.05)
