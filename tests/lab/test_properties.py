"""Seeded damage to sound inputs: whatever comes in, a result or a clear error comes out."""

import contextlib
import copy
import io
import json
import os
import random
import zipfile
from unittest import mock

from cli import InputError
from tests.lab.formats.test_files import CELLS, workbook
from tests.lab.readers import test_transcripts as transcripts
from tests.lab.readers.test_conversations import turns
from tests.lab.readers.test_logs import ROWS, TOOLS, anthropic, chat, responses
from tests.lab.readers.test_requests import RECORDS
from tests.lab.servers import ServerCase, completion
from tests.lab.support import CATALOG, REQUESTS
from tests.support import call, jsonl, read_json
from tool_lab import catalog, gate
from tool_lab.core.types import described
from tool_lab.formats.columns import Record
from tool_lab.formats.files import ReadOptions
from tool_lab.formats.replies import decision_of
from tool_lab.readers.conversations.logs import REPLY, flattened
from tool_lab.readers.conversations.reader import conversation_of
from tool_lab.readers.requests.dataset import read_requests
from tool_lab.readers.requests.roles import RequestOptions
from tool_lab.routers.chat import messages_for

ROUNDS = int(os.environ.get("TOOL_OR_NONE_ROUNDS", 1))
ODD = [None, True, 0, -1, 0.5, float("inf"), float("nan"), 10**400, -(10**400), "", " ", "x", "[]"]
ODD += ["{", "\ud800", "none", [], [None], [[]], ["x"], [{}], {}, {"": {}}, {"type": []}, 1e299]
KEYS = "role type content name text value tool_calls toolUse function error status id tools".split()
MARKS = [*b"\"',;|\t\n\r#`\\{}[]:<>&0\x00\xff"]


def damaged(value, chance):
    """The value with one to three of its parts replaced, removed or added."""
    box = [copy.deepcopy(value)]
    for _ in range(chance.randint(1, 3)):
        holder, key = box, 0
        while isinstance(holder[key], (dict, list)) and holder[key] and chance.random() < 0.9:
            holder = holder[key]
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if holder is not box and chance.random() < 0.2:
            del holder[key]
        else:
            key = chance.choice(KEYS) if isinstance(holder, dict) and chance.random() < 0.2 else key
            holder[key] = copy.deepcopy(chance.choice(ODD))
    return box[0]


def scratched(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data) + 1)
        data[start : start + chance.choice([0, 1, 1, 9])] = chance.choices(
            MARKS, k=chance.randint(0, 2)
        )
    return bytes(data)


def repacked(data, chance):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(saved := io.BytesIO(), "w") as new,
    ):
        victim = chance.choice(old.namelist())
        for name in old.namelist():
            new.writestr(
                name, scratched(old.read(name), chance) if name == victim else old.read(name)
            )
    return saved.getvalue()


def exchanges():
    pairs = [shape(*row) for shape in (chat, responses, anthropic) for row in ROWS.values()]
    return [{"request": sent, "response": got} for sent, got in pairs]


class PropertiesTest(ServerCase):
    def chances(self, count):
        for seed in range(count * ROUNDS):
            self.seed = seed
            yield random.Random(seed)

    def test_a_reply_is_a_call_a_shown_refusal_or_has_a_reason(self):
        kinds, sound = set(), exchanges()
        for chance in self.chances(3000):
            fields = damaged(chance.choice(sound), chance)
            with contextlib.suppress(InputError):
                record = Record("here", fields if isinstance(fields, dict) else {})
                flat = flattened(conversation_of(record)).fields
                if reply := flat.get(REPLY):
                    decision = decision_of(reply, CATALOG)
                    kinds.add(decision.pick if not decision.calls else "call")
                    self.assertTrue(decision.pick or decision.reason, fields)
                    if decision.calls == ():
                        self.assertTrue(reply.text and not reply.failure, fields)
        self.assertEqual(kinds, {"call", "none", None})

    def test_a_table_gives_rows_or_an_input_error(self):
        markdown = "".join(f"| {' | '.join(row)} |\n" for row in [CELLS[0], "---", *CELLS[1:]])
        texts = {"r.csv": REQUESTS, "r.tsv": REQUESTS.replace(",", "\t"), "r.md": markdown}
        texts.update({"r.json": json.dumps(RECORDS, indent=1), "r.jsonl": jsonl(RECORDS)})
        book, counts = workbook(Rows=CELLS), {"rows": 0, "errors": 0}
        for chance in self.chances(1500):
            name = chance.choice([*texts, "r.xlsx", "r.zip", "r.txt"])
            if name in texts:
                data = scratched(texts[name].encode(), chance)
            elif name == "r.txt":
                data = json.dumps(damaged(RECORDS, chance)).encode()
            else:
                data = (repacked if name == "r.xlsx" else scratched)(book, chance)
            with self.subTest(self.seed), contextlib.redirect_stderr(io.StringIO()):
                try:
                    read = read_requests(
                        self.write(name, data), RequestOptions(), described(CATALOG)
                    )
                    counts["rows"] += bool(read.rows)
                except InputError as error:
                    counts["errors"] += name in str(error)
        self.assertEqual(sum(counts.values()), 1500 * ROUNDS)
        self.assertGreater(min(counts.values()), 100)

    def test_a_damaged_comparison_ends_the_gate_in_a_verdict_or_an_error(self):
        picks = "id,prediction,confidence\na,mail,0.9\nb,mail,0.2\nc,none,\nd,weather,0.7\n"
        sound = self.compare(*self.small(), *self.system(picks), "--tool-cost", "mail=3")
        read = (
            "rows methods ranking prices tool_prices thresholds recommendation tools inputs".split()
        )
        for chance in self.chances(300):
            key = chance.choice([*read, "unreliable", "has_ids"])
            content = {**sound, key: damaged(sound.get(key), chance)}
            folders = [
                self.write("bad/comparison.json", json.dumps(content)).parent,
                self.tmp / "out",
            ]
            with self.subTest(self.seed, key=key):
                result = call(gate, *chance.sample(folders * 2, 2), "--never", "mail")
                self.assertIn(result.code, (0, 1, 2))

    def test_damaged_picks_and_catalogs(self):
        details = {"confidence": 0.5, "seconds": 1, "tokens": 9, "shortlist": ["mail"]}
        picks = [
            {"id": key, "prediction": "mail", "probabilities": {"mail": 1}, **details}
            for key in "abcd"
        ]
        tools = [
            {**tool, "inputSchema": {"maximum": 1}, "annotations": {"title": "x"}} for tool in TOOLS
        ]
        for chance in self.chances(100):
            with self.subTest(self.seed):
                system = self.system(json.dumps(damaged(picks, chance)), "p.json")
                self.assertIn(
                    self.attempt(*self.small(), *system, "--methods", "first").code, (0, 2)
                )
                source = self.write("t.json", json.dumps(damaged({"tools": tools}, chance)))
                if call(catalog, source, "--out", self.tmp / "joined.json").code != 2:
                    self.assertTrue(read_json(self.tmp / "joined.json")["tools"])

    def test_a_servers_damaged_reply_is_a_pick_or_a_reason(self):
        logs = {"content": [{"token": '{"tool": "mail"}', "logprob": -1}]}
        vectors = {"data": [{"index": 0, "embedding": [1, 2]}], "usage": {"prompt_tokens": 2}}
        for sound, flags in [
            (completion("mail"), ["--chat"]),
            (completion(text='{"tool": "mail"}', logprobs=logs), ["--ask", "choice", "--chat"]),
            (vectors, ["--embeddings"]),
        ]:
            chances = self.chances(1000)
            url = self.serve(
                lambda _, sound=sound, each=chances: json.dumps(damaged(sound, next(each)))
            )
            rows = self.requests(*range(100 * ROUNDS), catalog={"mail": "0"})
            with mock.patch("tool_lab.clients.embedder.BATCH", 1):
                self.routed(*rows, *flags, url, "--model", "m", "--retries", "0")
            self.assertEqual(len(self.records), 100 * ROUNDS)
            (self.tmp / "picks.jsonl").unlink()

    def test_a_damaged_conversation_gives_tasks_or_an_input_error(self):
        lines = [transcripts.user([transcripts.text("a")]), transcripts.MAIL, transcripts.RESULT]
        items = [transcripts.says("user", "a"), transcripts.item(type="function_call", name="mail")]
        talk = turns(
            ("system", "<tools>[{}]</tools>"),
            ("human", "a"),
            ("function_call", "{}"),
            ("human", "b"),
        )
        spec = RequestOptions(ReadOptions(every_turn=True), labels=["logged"], skip_unlabelled=True)
        read = 0
        for chance in self.chances(600):
            records = damaged(
                chance.choice([lines * 2, items * 2, [{"conversations": talk}] * 2]), chance
            )
            text = (
                "".join(json.dumps(one) + "\n" for one in records)
                if isinstance(records, list)
                else "{}"
            )
            with contextlib.suppress(InputError), contextlib.redirect_stderr(io.StringIO()):
                for task in read_requests(
                    self.write("r.jsonl", text), spec, described(CATALOG)
                ).tasks:
                    read += bool(messages_for(task, ""))
        self.assertGreater(read, 200)
