"""The flags that say how to read files, requests, catalogs and examples."""

from __future__ import annotations

import argparse
from pathlib import Path

from cli import InputError, brief
from tool_lab.core.scripts import comma_list, named_paths, repeatable
from tool_lab.core.types import Catalog
from tool_lab.formats.columns import column_key, columns_of
from tool_lab.formats.files import ReadOptions, none_labels
from tool_lab.readers.bfcl.files import is_bfcl
from tool_lab.readers.conversations.files import read_records
from tool_lab.readers.conversations.logs import LOG, LOGGED, TRANSCRIPTS, as_log
from tool_lab.readers.conversations.transcripts import holds_transcripts
from tool_lab.readers.requests.dataset import Requests, log_layout, read_requests, requests_in
from tool_lab.readers.requests.roles import COLUMNS, SECOND_CHOICES, RequestOptions, usual_names


def add_file_flags(parser: argparse._ActionsContainer) -> None:
    repeatable(
        parser,
        "--none-label",
        "LABEL",
        "another answer that means no tool; give '' if an empty cell means that",
    )
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        help="the encoding of tables that are not UTF-8, such as cp1251",
    )
    parser.add_argument(
        "--sheet", metavar="NAME", help="the sheet to read, where several could be meant"
    )


def read_options(args: argparse.Namespace) -> ReadOptions:
    try:
        "a".encode(args.encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding: {brief(args.encoding)} is unknown; try cp1251") from None
    every_turn, ignored = getattr(args, "every_turn", False), getattr(args, "ignore_calls", ())
    labels = none_labels(args.none_label)
    return ReadOptions(args.encoding, labels, args.sheet, every_turn, tuple(comma_list(ignored)))


def add_catalog_flag(parser: argparse._ActionsContainer) -> None:
    purpose = "your tools, as JSON, a table or a folder of skills; repeat it to join several"
    repeatable(parser, "--catalog", "[NAME=]PATH", purpose)


def add_request_flags(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = add_reading_flags(parser)
    group.add_argument(
        "--prefer-catalog",
        action="store_true",
        help="use the descriptions of --catalog even where a row has its own",
    )
    return group


def add_reading_flags(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("how the files are read")
    group.add_argument(
        "--skill", metavar="NAME", help="the skill that a column should_trigger is about"
    )
    repeatable(group, "--task", "NAMES", "read only these tasks of RuDecide or categories of BFCL")
    group.add_argument(
        "--every-turn", action="store_true", help="make a row of each turn in a chat log"
    )
    repeatable(
        group,
        "--ignore-calls",
        "GLOBS|unlisted",
        "pass over logged calls to these tools, or to any that the catalog lacks",
    )
    add_file_flags(group)
    for role, usual in COLUMNS.items():
        choices = filter(None, [usual, SECOND_CHOICES.get(role)])
        names = "; failing those, ".join(map(", ".join, choices))
        purpose = f"the column with each row's {role}"
        group.add_argument(f"--{role}-column", metavar="NAME", help=f"{purpose} (default: {names})")
    return group


def request_options(args: argparse.Namespace) -> RequestOptions:
    return RequestOptions(
        read_options(args),
        named_paths(args.catalog),
        {role: name for role in COLUMNS if (name := getattr(args, f"{role}_column"))},
        comma_list(args.task),
        skill=args.skill,
        prefer_catalog=args.prefer_catalog,
    )


def is_bfcl_data(path: Path) -> bool:
    return is_bfcl(path) and not holds_transcripts(path)


def read_data(path: Path, spec: RequestOptions) -> Requests:
    if not is_bfcl_data(path):
        return read_requests(path, spec)
    from tool_lab.readers.bfcl.rows import bfcl_requests  # Few runs need BFCL's decoders.

    if spec.catalogs or spec.columns or spec.labels:
        raise InputError(
            f"{path}: read as BFCL, which takes no --catalog, --labels or column flags"
        )
    return bfcl_requests(path, spec.tasks)


def all_tools(requests: Requests) -> Catalog:
    """Every tool that a row is offered, each as it is first described."""
    catalogs = list(dict.fromkeys(row.task.catalog for row in requests.rows))
    first = {name: tool for catalog in reversed(catalogs) for name, tool in catalog.tools.items()}
    names = dict.fromkeys(name for catalog in catalogs for name in catalog.tools)
    return catalogs[0] if len(catalogs) == 1 else Catalog(map(first.__getitem__, names))


def read_examples(path: Path, spec: RequestOptions, requests: Requests) -> Requests:
    """A flag about the requests' columns or labels applies only where this file bears it out."""
    if is_bfcl_data(path):
        return read_data(path, RequestOptions(tasks=spec.tasks))
    expected = [[*usual_names(role), spec.columns.get(role, "")] for role in ("request", "answer")]
    table = read_records(path, spec.options, [list(filter(None, names)) for names in expected])
    present = columns_of(table.records)
    columns = {
        role: name
        for role, name in spec.columns.items()
        if present.keys() & {column_key(name), column_key(name.partition(".")[0])}
    }
    examples_spec = spec._replace(
        catalogs=(), columns=columns, tasks=spec.tasks if "state" in present else (), labels=()
    )
    has_answers = any(column_key(name) in present for name in expected[1] if name)
    if table.records and not has_answers:
        sample = as_log(table._replace(records=table.records[:50]), log_layout(examples_spec))
        if sample.kind in (LOG, TRANSCRIPTS):  # Then what the agent did is the example.
            examples_spec = examples_spec._replace(labels=[LOGGED], skip_unlabelled=True)
    return requests_in(table, examples_spec, requests.catalog or all_tools(requests))


def labelled_examples(path: Path, spec: RequestOptions, requests: Requests) -> Requests:
    examples = read_examples(path, spec, requests)
    if not (labelled := [row for row in examples.rows if row.answer]):
        raise InputError(f"{path}: no example has an answer")
    return examples._replace(rows=labelled)
