"""--examples: labelled requests in any shape that the requests may have."""

from __future__ import annotations

from pathlib import Path

from tool_lab.bfcl.files import is_bfcl
from tool_lab.core.model import Catalog
from tool_lab.readers.columns import column_key, columns_of
from tool_lab.readers.flags import read_data
from tool_lab.readers.logs import LOGGED
from tool_lab.readers.records import read_table
from tool_lab.readers.request_columns import Spec, usual_names
from tool_lab.readers.requests import Requests, read_requests


def all_tools(requests: Requests) -> Catalog:
    """Every tool that a row is offered, each as it is first described."""
    catalogs = list(dict.fromkeys(row.catalog for row in requests.rows))
    first = {name: tool for catalog in reversed(catalogs) for name, tool in catalog.tools.items()}
    names = dict.fromkeys(name for catalog in catalogs for name in catalog.tools)
    return catalogs[0] if len(catalogs) == 1 else Catalog(map(first.__getitem__, names))


def read_examples(path: Path, spec: Spec, requests: Requests) -> Requests:
    """A flag about the requests' columns or labels applies only where this file bears it out."""
    if is_bfcl(path):
        return read_data(path, Spec(tasks=spec.tasks))
    expected = [[*usual_names(role), spec.columns.get(role, "")] for role in ("request", "answer")]
    records = read_table(
        path, spec.options, [list(filter(None, names)) for names in expected]
    ).records
    present = columns_of(records)
    own = spec._replace(
        catalogs=(),
        columns={role: name for role, name in spec.columns.items() if column_key(name) in present},
        tasks=spec.tasks if "state" in present else (),
        labels=[LOGGED] * (LOGGED in spec.labels and present.keys().isdisjoint(expected[1])),
    )
    del records
    return read_requests(path, own, requests.catalog or all_tools(requests))
