"""Checksummed files: strict JSON in, the same bytes out, and never half a file."""

from __future__ import annotations

import contextlib
import gc
import hashlib
import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cli import INSTALLED, InputError, Parser, brief, is_installed_command, progress, typed

Json = dict[str, Any]

FORMAT = 1
MAX_DEPTH = 100
ROOT = Path(__file__).resolve().parent
SHIPPED = ROOT / "2026-11-01"
FILES = {  # Each stage, in order, and the file that it writes.
    "baselines": "baselines.json",
    "analyze_public": "public-analysis.json",
    "routing_ablation": "routing-ablation.json",
    "analyze_errors": "error-analysis.json",
}


class UnknownFormat(InputError):
    """Perhaps the work of a later release."""


class StageFile(NamedTuple):
    path: Path
    content: Json
    digest: str


def sha256(data: bytes | bytearray) -> str:
    return hashlib.sha256(data).hexdigest()


def _unique_keys(pairs: list[tuple[str, Any]]) -> Json:
    """By itself, json keeps the last of two equal keys and says nothing."""
    found = dict(pairs)
    if len(found) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the option or key {brief(key)} is repeated; keep one")
    return found


def _shared_strings(pairs: list[tuple[str, Any]]) -> Json:
    """A run repeats a few names on every row: one copy of each halves the memory."""
    return _unique_keys([(k, sys.intern(v) if type(v) is str else v) for k, v in pairs])


STRICT = json.JSONDecoder(object_pairs_hook=_unique_keys)
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode


def too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = gc.get_referents(*level)  # All that these lists and objects hold, found quickly.
        if not level:
            return False
    return any(isinstance(node, (dict, list)) for node in level)


def parse_json(text: str, where: str, decoder: json.JSONDecoder = STRICT) -> Any:
    try:
        value = decoder.decode(text)
        if not too_deep(value):
            return value
    except RecursionError:
        pass  # Python's own limit is far above ours, and differs between versions.
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.rstrip() else ""
        cause = f"{error.msg}: {line}column {error.colno}"
        raise InputError(f"{where}: not valid JSON ({cause}); mend it there") from None
    except (InputError, ValueError) as error:
        raise InputError(f"{where}: {error}") from None
    raise InputError(f"{where}: nested too deep; the limit is {MAX_DEPTH} levels")


def utf8(data: bytes, where: str) -> str:
    try:
        return data.decode("utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise InputError(f"{where}: not UTF-8 text; save the file as UTF-8") from None


def check_shipped_is_here(run: Path) -> None:
    """The article's command names the shipped run, which is not in every folder."""
    if run.name == SHIPPED.name and not run.exists():
        remedy = f"the shipped run is {SHIPPED}"
        if is_installed_command():
            remedy = f"run `{INSTALLED} examples`, which copies the shipped run to where you are"
        raise InputError(f"{run}: no such folder; {remedy}")


def load(run: Path, stage: str) -> StageFile:
    """A stage's output, with the digest of the very bytes that were parsed."""
    path = run / FILES[stage]
    if not path.is_file():
        check_shipped_is_here(run)
        raise InputError(f"{path}: missing; run `{typed(stage)}` first, which writes it")
    data = path.read_bytes()
    digest, text = sha256(data), utf8(data, str(path))
    del data
    content = parse_json(text, str(path), json.JSONDecoder(object_pairs_hook=_shared_strings))
    if not isinstance(content, dict):
        raise InputError(f"{path}: not a JSON object; run `{typed(stage)}` again")
    if type(content.get("format")) is not int or content["format"] != FORMAT:
        found = brief(content.get("format"))
        raise UnknownFormat(f"{path}: unknown format {found}; this release reads format {FORMAT}")
    inputs = content.get("inputs")
    if content.get("stage") != stage:
        raise InputError(f"{path}: its 'stage' is not {stage!r}; run `{typed(stage)}` again")
    if not isinstance(inputs, dict) or not isinstance(inputs.get("dataset"), str):
        raise InputError(f"{path}: its 'inputs' name no dataset; run `{typed(stage)}` again")
    return StageFile(path, content, digest)


def header(stage: str, previous: StageFile) -> Json:
    """The keys that tie a stage to its dataset and to the stage before it."""
    dataset = previous.content["inputs"]["dataset"]
    inputs = {"dataset": dataset, previous.path.name: previous.digest}
    return {"format": FORMAT, "stage": stage, "inputs": inputs}


def _layout(value: Any, indent: str) -> Iterator[str]:
    inner = indent + "  "
    if isinstance(value, list) and value and isinstance(value[0], (dict, str)):
        for number, item in enumerate(progress(value, "writing rows")):
            yield f"{',' if number else '['}\n{inner}{_encode(item)}"
        yield f"\n{indent}]"
    elif isinstance(value, dict) and any(isinstance(v, (dict, list)) for v in value.values()):
        for number, (key, item) in enumerate(value.items()):
            yield f"{',' if number else '{'}\n{inner}{_encode(key)}: "
            yield from _layout(item, inner)
        yield f"\n{indent}}}"
    else:
        yield _encode(value)


def json_bytes(content: Json) -> Iterator[bytes]:
    """UTF-8, LF and one row a line. A lone surrogate is written as its JSON escape."""
    for piece in _layout(content, ""):
        yield piece.encode("utf-8", "backslashreplace")
    yield b"\n"


def write_files(files: Mapping[Path, Iterable[bytes]], force: bool = False) -> None:
    """Write each file under a temporary name, and rename them only once all are whole."""
    drafts: dict[Path, Path] = {}
    try:
        for path, pieces in files.items():
            if path.exists() and not path.is_file():
                raise InputError(f"{path}: not a regular file; name another output")
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.tmp")
            with draft.open("wb") as file:
                file.writelines(pieces)
            if not force and _is_shipped(path) and path.read_bytes() != draft.read_bytes():
                raise InputError(
                    f"{path}: this would change the shipped run; write elsewhere, or add --force"
                )
        with _locked(next(iter(drafts), ROOT).parent):
            for path, draft in drafts.items():
                os.replace(draft, path)
    except OSError as error:
        raise InputError(f"{path}: cannot write it ({error.strerror}); try elsewhere") from None
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two runs into one folder take turns to rename, wherever the system can lock a folder."""
    with contextlib.ExitStack() as held:
        with contextlib.suppress(ImportError, OSError):
            import fcntl

            held.callback(os.close, handle := os.open(folder, os.O_RDONLY))
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield


def _is_shipped(path: Path) -> bool:
    return path.exists() and SHIPPED.exists() and path.parent.samefile(SHIPPED)


def save(run: Path, content: Json, force: bool = False) -> None:
    write_files({run / FILES[content["stage"]]: json_bytes(content)}, force)


def writer_parser(description: str | None, *usage_and_examples: str) -> Parser:
    """The start of the command line of every script that can write a stage's file."""
    parser = Parser(description, *usage_and_examples)
    parser.add_argument("--force", action="store_true", help="allow changing the shipped run")
    return parser
