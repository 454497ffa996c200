import random
import shutil

import analyze_errors
import analyze_public
import routing_ablation
import runfiles
import verify
from tests import support
from tests.support import (
    ROOT,
    STAGE_FILES,
    TASKS,
    Case,
    call,
    jsonl,
    long_simulation,
    read_json,
    row,
    spawn,
)
from tests.test_stages import OTHER_TASKS


class ChecksumsTest(Case):
    def test_checksums_are_fresh(self):
        names = [f"2026-11-01/{name}" for name in STAGE_FILES] + [p.name for p in ROOT.glob("*.py")]
        expected = "".join(f"{support.digest(ROOT / name)}  {name}\n" for name in sorted(names))
        found = (ROOT / "checksums.txt").read_bytes().decode()
        self.assertEqual(found, expected, "run: python3 verify.py --write-checksums")

    def test_the_shipped_run_verifies_and_says_what_was_left(self):
        out = self.succeeds(spawn("verify.py", cwd=self.bundle())).out
        self.assertRegex(out, "not checked.*--data")

    @support.needs_data
    def test_with_data_nothing_is_left(self):
        full = self.write("b.jsonl", jsonl(OTHER_TASKS).encode() + support.RUDECIDE.read_bytes())
        for data in (support.RUDECIDE, full):
            self.assertNotIn("not checked", self.succeeds(call(verify, "--data", data)).out)

    def test_changed_missing_and_added_code(self):
        bundle = self.bundle()
        (bundle / "reproduce.py").write_text("# changed\n")
        (bundle / "analyze-errors.py").unlink()
        (bundle / "added.py").touch()
        result = spawn("verify.py", cwd=bundle)
        self.assertEqual(result.code, 1)
        for phrase in ("reproduce.py: differs", "errors.py: missing", "added.py: not listed"):
            self.assertIn(phrase, result.out)
        self.succeeds(spawn("verify.py", "--write-checksums", cwd=bundle))
        self.succeeds(spawn("verify.py", cwd=bundle))


class TamperingTest(Case):
    def setUp(self):
        super().setUp()
        self.folder = self.stages(TASKS)

    def fails(self, *phrases, data=None):
        result = call(verify, self.folder, *(["--data", data] if data else []))
        self.assertEqual(result.code, 1, result.out)
        failures = "\n".join(line for line in result.out.splitlines() if line.startswith("FAILED"))
        for phrase in phrases:
            self.assertIn(phrase, failures)

    def forge(self, name, edit):
        """Edit a file, then make every later digest fit."""
        content = read_json(self.folder / name)
        edit(content)
        runfiles.save(self.folder, content)
        for earlier, later in zip(STAGE_FILES, STAGE_FILES[1:]):
            content = read_json(self.folder / later)
            content["inputs"][earlier] = support.digest(self.folder / earlier)
            runfiles.save(self.folder, content)

    @long_simulation
    def test_any_changed_byte(self):
        rng = random.Random(3)
        for name in STAGE_FILES:
            path = self.folder / name
            good = path.read_bytes()
            for position in [*range(0, 60, 2), *rng.sample(range(len(good)), 40), len(good) - 1]:
                changed = bytes([good[position] ^ rng.choice([1, 2, 42, 128])])
                path.write_bytes(good[:position] + changed + good[position + 1 :])
                with self.subTest(name=name, position=position):
                    self.fails(name)
            path.write_bytes(good + b"\n")
            self.fails(name, "laid out differently")
            path.write_bytes(good)

    def test_a_missing_file(self):
        for name in STAGE_FILES:
            (self.stages(TASKS) / name).unlink()
            self.fails(f"{name}: missing")

    def test_stages_from_different_runs(self):
        other = self.stages(self.write("other.jsonl", jsonl([row()])), "other")
        for name in STAGE_FILES:
            shutil.copy(other / name, self.stages(TASKS))
            self.fails(name, "different runs")

    def test_an_edited_count_with_fitted_digests(self):
        for name in STAGE_FILES[1:]:
            self.stages(TASKS)
            self.forge(name, lambda content: content["methods"]["first"].update(wrong=999))
            self.fails(f"{name}: methods.first.wrong is 999")
        self.stages(TASKS)
        self.forge("baselines.json", lambda content: content["data"].update(none_rows=999))
        self.fails("baselines.json: data.none_rows is 999")

    def test_an_edited_pick_shows_only_with_data(self):
        self.forge("baselines.json", lambda c: c["rows"][4]["predictions"].update(first="none!"))
        self.succeeds(call(analyze_public, self.folder))
        self.succeeds(call(routing_ablation, TASKS, self.folder))
        self.succeeds(call(analyze_errors, self.folder))
        self.succeeds(call(verify, self.folder))
        self.fails("baselines.json: rows['example-05'].predictions.first", data=TASKS)

    def test_the_wrong_dataset(self):
        data = self.write("changed.jsonl", TASKS.read_bytes().replace(b"rye", b"oat"))
        self.fails("changed.jsonl", data=data)

    def test_a_run_of_a_later_format_is_not_called_forged(self):
        for name in STAGE_FILES:
            self.forge(name, lambda content: content.update(format=2))
        self.refuses(call(verify, self.folder), "unknown format 2")
