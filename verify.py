"""Check checksums.txt, follow a run's chain of digests, and recompute what can be recomputed."""

from __future__ import annotations

import os
import sys


def stand_ins(root: str = os.path.dirname(os.path.realpath(__file__))) -> list[str]:
    """What Python would import in place of a checked or a standard module."""
    kinds, found = (".py", ".pyw", ".pyc", ".so", ".pyd"), []
    for entry in os.scandir(root):
        if entry.is_dir() and entry.name != "tests" and os.access(entry, os.R_OK):
            package = [n for n in os.listdir(entry) if n.startswith("__init__.")]
            found += [f"{entry.name}/{name}" for name in package if name.endswith(kinds)]
            if entry.name == "org":  # Up to 3.11, `copy` tries org.python.core.
                found.append("org/")
        elif entry.name.endswith(kinds[1:]):
            found.append(entry.name)
    names = [name for name in os.listdir(root) if name.endswith(".py")]
    homes = [path for path in sys.path if path.endswith(("lib-dynload", "DLLs"))]
    homes = [*filter(os.path.isdir, homes), os.path.dirname(os.__file__)]
    standard = {name.partition(".")[0] for home in homes for name in os.listdir(home)}
    found += [name for name in names if name[:-3] in standard]
    if not found:  # Only now is it safe to import more.
        from importlib.machinery import SourceFileLoader

        for name in names:
            file = SourceFileLoader(name, os.path.join(root, name))
            try:
                if file.get_code(name) != file.source_to_code(file.get_data(file.path), file.path):
                    found.append(f"the bytecode of {name} in __pycache__")
            except (SyntaxError, ValueError, EOFError, OSError):
                found.append(f"{name}, or its bytecode, which is unreadable")
    return [f"{name!a}: Python would import this unchecked; remove it" for name in sorted(found)]


if __name__ == "__main__" and stand_ins():  # Before the imports below could run one of them.
    print(*(f"FAILED      {fault}" for fault in stand_ins()), sep="\n")
    sys.exit(f"error: nothing can be verified while there is {stand_ins()[0]}")

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import baselines
import cli
import routing_ablation
import runfiles
import study
from analyze_errors import analyze_errors
from analyze_public import analyze_public
from cli import CheckFailed, InputError, brief
from runfiles import FILES, ROOT, SHIPPED, Json, StageFile

CHECKSUMS = ROOT / "checksums.txt"
OK, FAILED, SKIPPED = "ok", "FAILED", "not checked"
Finding = tuple[str, str]


def current_checksums() -> dict[str, str]:
    paths = [*SHIPPED.rglob("*"), *ROOT.glob("*.py")]
    names = sorted(path.relative_to(ROOT).as_posix() for path in paths if path.is_file())
    return {name: runfiles.sha256((ROOT / name).read_bytes()) for name in names}


def _line_ends(path: Path, digest: str) -> str:
    """A remark, if the file would have this digest with other line ends."""
    unix = path.read_bytes().replace(b"\r\n", b"\n")
    fits = digest in (runfiles.sha256(unix), runfiles.sha256(unix.replace(b"\n", b"\r\n")))
    return "; only the line ends differ (CRLF and LF), so a copy converted them" if fits else ""


def check_checksums() -> Iterator[Finding]:
    if not CHECKSUMS.is_file():
        yield FAILED, "checksums.txt: missing"
        return
    current, listed, faults = current_checksums(), set(), stand_ins()
    for number, line in enumerate(CHECKSUMS.read_text("utf-8", "replace").splitlines(), 1):
        entry = re.fullmatch(r"([0-9a-f]{64}) [ *](.+)", line)
        if not entry:
            faults.append(f"checksums.txt, line {number}: not a digest and a name")
            continue
        listed.add(entry[2])
        if current.get(entry[2]) != entry[1]:
            fault = "differs from its digest" if entry[2] in current else "missing, though listed"
            why = _line_ends(ROOT / entry[2], entry[1]) if entry[2] in current else ""
            faults.append(f"{entry[2]}: {fault} in checksums.txt{why}")
    faults += [f"{name}: not listed in checksums.txt" for name in current if name not in listed]
    yield from ((FAILED, fault) for fault in faults)
    if not faults:
        yield OK, f"checksums.txt: all {len(listed)} files, the shipped run and the top-level code"


def first_difference(found: object, expected: object, place: str = "") -> str | None:
    if isinstance(found, dict) and isinstance(expected, dict):
        parts = [(found.get(k), expected.get(k), f"{place}.{k}") for k in {**expected, **found}]
    elif isinstance(found, list) and isinstance(expected, list):
        pairs = enumerate(zip_longest(found, expected))
        number, (item, other) = next(((n, p) for n, p in pairs if p[0] != p[1]), (0, (None, None)))
        row = other or item
        label = brief(row.get("id")) if isinstance(row, dict) else number
        parts = [(item, other, f"{place}[{label}]")]
    elif type(found) is type(expected) and found == expected:
        return None
    else:
        return f"{place.lstrip('.')} is {brief(found)}, but recomputing gives {brief(expected)}"
    return next(filter(None, (first_difference(*part) for part in parts)), None)


def check_bytes(stage: StageFile, expected: Json) -> None:
    digest = hashlib.sha256()
    for piece in runfiles.json_bytes(expected):
        digest.update(piece)
    if digest.hexdigest() == stage.digest:
        return
    # A changed input changes `inputs` too; the row or count behind that says more.
    difference = first_difference({**stage.content, "inputs": 0}, {**expected, "inputs": 0})
    difference = difference or first_difference(stage.content["inputs"], expected["inputs"])
    if not difference:
        files = (stage.path.read_bytes(), b"".join(runfiles.json_bytes(expected)))
        lines = enumerate(zip_longest(*(data.split(b"\n") for data in files)), 1)
        difference = f"line {next((n for n, (a, b) in lines if a != b), 1)} is laid out differently"
    raise CheckFailed(f"{stage.path}: {difference}{_line_ends(stage.path, digest.hexdigest())}")


def find_dataset(data: Path, first: StageFile) -> study.Dataset:
    """The file as a whole, or else the task's lines in it: whichever the run names."""
    task = study.stored(first, "parameters", "task", str)
    for task_lines_only in (False, True):
        dataset = study.Dataset(data, task, task_lines_only)
        for _ in dataset:
            pass
        if dataset.digest == first.content["inputs"]["dataset"]:
            return dataset
    fault = f"{data}: neither it nor its {task} lines are inputs.dataset of {first.path}"
    raise CheckFailed(fault + _line_ends(data, first.content["inputs"]["dataset"]))


def recompute(stage: StageFile, previous: StageFile | None, data: study.Dataset | None) -> Json:
    """Without data, the picks that need texts are taken as stored, and all else is derived."""
    name = stage.content["stage"]
    if name == "baselines" and data:
        return baselines.baselines(data)
    if name == "baselines":
        rows = [
            baselines.picked(r["id"], r["answer"], picks["first"], picks[study.DESCRIPTION])
            for r in study.stored_rows(stage, study.BASELINES)
            for picks in [r["predictions"]]
        ]
        task = study.stored(stage, "parameters", "task", str)
        facts = [study.stored(stage, "data", k, int) for k in ("rows_in_file", "exact_repeats")]
        return baselines.output(rows, task, stage.content["inputs"]["dataset"], *facts)
    assert previous
    if name == "routing_ablation" and data:
        return routing_ablation.routing_ablation(data, previous)
    if name == "routing_ablation":
        rows = study.stored_rows(stage, study.METHODS)
        picks = {row["id"]: row["predictions"][study.NAMES] for row in rows}
        return routing_ablation.output(previous, picks)
    return analyze_public(previous) if name == "analyze_public" else analyze_errors(previous)


def check_link(stage: StageFile, previous: StageFile) -> Finding:
    for key, digest in runfiles.header("", previous)["inputs"].items():
        if stage.content["inputs"].get(key) != digest:
            cause = f"{previous.path.name} was changed, or the two come from different runs"
            cause += _line_ends(previous.path, str(stage.content["inputs"].get(key)))
            return FAILED, f"{stage.path}: inputs.{key} does not fit; {cause}"
    return OK, f"{stage.path}: names its dataset and {previous.path.name} by the right digests"


def check_run(run: Path, data: Path | None) -> Iterator[Finding]:
    previous, dataset, unknown = None, None, 0
    for name in FILES:
        stage = None
        try:
            stage = runfiles.load(run, name)
            if name == "baselines" and data:
                dataset = find_dataset(data, stage)
                part = "the task's lines are" if dataset.task_lines_only else "the whole file is"
                yield OK, f"{data}: {part} the run's dataset"
            if previous:
                yield check_link(stage, previous)
            if previous or name == "baselines":
                check_bytes(stage, recompute(stage, previous, dataset))
                full = dataset or name in ("analyze_public", "analyze_errors")
                how = "recomputed" if full else "rebuilt around its stored picks"
                yield OK, f"{stage.path}: {how}, the same bytes"
            else:
                yield SKIPPED, f"{stage.path}: the stage before it cannot be read"
        except (CheckFailed, InputError) as error:
            unknown += isinstance(error, runfiles.UnknownFormat)
            if unknown == len(FILES):
                raise  # One such file is a changed file. All four are a run that we cannot judge.
            yield FAILED, str(error)
        previous = stage
    if not dataset:
        unchecked = "the dataset, its answers and row facts, and the picks of stages 1 and 3"
        yield SKIPPED, f"{unchecked}: these need the run's dataset, as --data FILE"


@cli.command
def main(argv: Sequence[str] | None) -> int:
    examples = "", "run --data track_b_applied.jsonl"
    parser = cli.Parser(__doc__, "[RUN] [--data FILE]", *examples)
    parser.add_argument(
        "run", metavar="RUN", type=Path, nargs="?", help="a run's folder (default: the shipped run)"
    )
    parser.add_argument("--data", metavar="FILE", type=Path, help="the dataset, or all of track B")
    parser.add_argument("--write-checksums", action="store_true", help="refresh checksums.txt")
    args = parser.parse_args(argv)
    if args.write_checksums:
        lines = [f"{digest}  {name}\n".encode() for name, digest in current_checksums().items()]
        runfiles.write_files({CHECKSUMS: lines})
        print(f"checksums.txt now lists {len(lines)} files. Nothing was verified.")
        return 0
    if args.run and not args.run.is_dir():
        runfiles.check_shipped_is_here(args.run)
        raise InputError(f"{args.run}: no such folder; name the folder that holds a run")
    for name, script in {"comparison.json": "compare", "bfcl-scores.json": "score_bfcl"}.items():
        if args.run and (args.run / name).exists() and not (args.run / FILES["baselines"]).exists():
            raise CheckFailed(f"{args.run}: the output of {script}.py, and no run of the stages")
    study.check_rereadable(args.data or ROOT)
    if args.data and not args.data.is_file():
        raise InputError(f"{args.data}: no such file; name the dataset that the run read")
    shipped = Path(SHIPPED.name) if Path.cwd() == ROOT else SHIPPED
    findings = [*check_checksums(), *check_run(args.run or shipped, args.data)]
    for status, text in findings:
        print(f"{status:12}{cli.printable(text)}")
    failures = [text for status, text in findings if status == FAILED]
    if failures:
        raise CheckFailed(f"{len(failures)} of the checks failed, first {failures[0]}")
    print("Every check that could be made passed.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
