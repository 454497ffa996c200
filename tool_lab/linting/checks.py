"""The checks of tools, permission rules and requests, which need no router to have run."""

from __future__ import annotations

import heapq
import json
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

import bm25
from runfiles import FORMAT, sha256
from study import NONE
from tool_lab.clients.forks import side_by_side
from tool_lab.core.masking import masked
from tool_lab.core.permissions import Permissions, Ruling
from tool_lab.core.requests import request_key, request_text
from tool_lab.core.tool_names import has_server, names_a_server
from tool_lab.core.tools import tool_class
from tool_lab.core.types import Catalog, Row, Task, Tool
from tool_lab.formats.schemas import NO_PARAMETERS
from tool_lab.linting.definitions import definition_findings, listing_findings
from tool_lab.linting.findings import ADVICE, KINDS, OF_RULES, OF_TOOLS, Finding, Lint, Prompt
from tool_lab.linting.inputs import Audited
from tool_lab.routers.leaks import leaked_ids
from tool_lab.routers.subword import runs, spelled_words

SIMILAR = 0.5  # the cosine from which a pair is named
STEM = 5  # letters
MOST_SHARERS = 200  # looked at for each tool, so that the time grows no faster than the catalog
MOST_COMPARED = 6
Vector = dict[str, float]


def terms_of(text: str) -> list[str]:
    """Rough stems, or for a script without spaces its characters and their pairs."""
    unspaced = (term for run in runs(text) if run and len(run[0]) == 1 for term in run)
    return [*(word[:STEM] for word in spelled_words(text)), *(() if text.isascii() else unspaced)]


def vectors_of(texts: Sequence[str]) -> list[Vector]:
    """Each text's terms by their rarity, the rarest first, at a length of one."""
    documents = [dict.fromkeys(terms_of(text)) for text in texts]
    uses = Counter(term for document in documents for term in document)
    rarity = {term: bm25.idf(len(texts), count) for term, count in uses.items()}
    vectors = []
    for document in documents:
        length = math.sqrt(math.fsum(rarity[term] ** 2 for term in document))
        vectors.append({t: rarity[t] / length for t in sorted(document, key=uses.__getitem__)})
    return vectors


def cosine(vector: Vector, other: Vector) -> float:
    return round(math.fsum(vector[term] * other[term] for term in vector.keys() & other.keys()), 6)


def alike(texts: Sequence[str]) -> Iterator[tuple[int, int, float]]:
    """Each text against the few earlier ones that have most of its rarest terms."""
    vectors = vectors_of(texts)
    holders: dict[str, list[int]] = {}
    for number, vector in enumerate(vectors):
        sharers: list[int] = []
        for term in vector:
            earlier = holders.setdefault(term, [])
            sharers += earlier[: MOST_SHARERS - len(sharers)]
            earlier.append(number)
        for other, _ in Counter(sharers).most_common(MOST_COMPARED):
            yield other, number, cosine(vectors[other], vector)


def similar_pairs(
    descriptions: Mapping[str, str], least: float = SIMILAR
) -> list[tuple[str, str, float]]:
    """The most alike first.

    >>> similar_pairs({"mail": "Send emails", "taxi": "Book a ride", "post": "Send email."})
    [('mail', 'post', 1.0)]
    """
    names = list(descriptions)
    pairs = (pair for pair in alike(list(descriptions.values())) if pair[2] >= least)
    return [(names[a], names[b], value) for a, b, value in sorted(pairs, key=lambda p: -p[2])]


CHARACTERS_A_TOKEN = 4


def tool_findings(tools: Sequence[Tool], catalogs: Sequence[Catalog]) -> Iterator[Finding]:
    """`tools` are all those of the catalogs. Two count as similar only if one catalog has both."""
    yield from definition_findings(tools)
    yield from listing_findings(tools, catalogs)
    offered: dict[str, set[int]] = {}
    for number, catalog in enumerate(catalogs):
        for name in catalog.tools:
            offered.setdefault(name, set()).add(number)
    for first, other, similarity in similar_pairs({tool.name: tool.description for tool in tools}):
        if not offered[first].isdisjoint(offered[other]):
            yield {
                "kind": "similar_tools",
                "tools": [first, other],
                "similarity": round(similarity, 2),
            }


def prompt_of(catalog: Catalog) -> Prompt:
    listed = [
        {"name": t.name, "description": t.description, "parameters": t.parameters or NO_PARAMETERS}
        for t in catalog.callable_tools()
    ]
    size = len(json.dumps(listed, ensure_ascii=False, separators=(",", ":")))
    return {"tools": len(listed), "characters": size, "tokens": size // CHARACTERS_A_TOKEN}


def can_apply(permissions: Permissions, tools: Sequence[Tool]) -> bool:
    """MCP rules name a server, so they can be tried only on tools whose server is known."""
    has_servers = any(has_server(tool) for tool in tools)
    return has_servers or not any(names_a_server(rule.text) for rule in permissions.rules)


def rule_findings(
    permissions: Permissions, rulings: Mapping[str, Ruling], tools: Sequence[Tool]
) -> Iterator[Finding]:
    """These go by what a client does, which is not protected by a rule that is spelt otherwise."""
    destructive = (tool.name for tool in tools if tool_class(tool) == "destructive")
    if allowed := [name for name in destructive if rulings[name].by_client == {"allowed"}]:
        yield {"kind": "allowed_destructive", "tools": allowed}
    matched = {rule for ruling in rulings.values() for rule in ruling.exact_rules}
    nearly = {rule for ruling in rulings.values() for rule in ruling.loose_rules}
    for rule in permissions.rules:
        # A name with a capital may well be meant for one of the client's own tools.
        is_ours = rule.text.casefold().startswith("mcp_") or (
            rule in nearly and rule.text[:1].islower()
        )
        if is_ours and rule not in matched:
            yield {"kind": "unmatched_rule", "rule": masked(rule.text), "rule_list": rule.list}


def undecided(rulings: Mapping[str, Ruling], tools: Sequence[Tool]) -> list[str]:
    """The destructive tools that a client may or may not run unasked."""
    return [
        tool.name
        for tool in tools
        if tool_class(tool) == "destructive" and rulings[tool.name].by_client > {"allowed"}
    ]


def repeats(rows: Sequence[Row]) -> Iterator[Finding]:
    """Rows that show a router the same things. If their answers differ, they are a conflict."""
    groups: dict[Hashable, list[Row]] = {}
    for row in rows:
        groups.setdefault(request_key(row.task), []).append(row)
    for same in groups.values():
        if len(same) > 1:
            answers = {frozenset(row.answer) for row in same if row.answer}
            kind = "conflicting_answers" if len(answers) > 1 else "repeated_request"
            yield {"kind": kind, "rows": [row.task.id for row in same]}


def gaps(labelled: Sequence[Row], tools: Sequence[Tool]) -> Iterator[Finding]:
    if not any(NONE in row.answer for row in labelled):
        yield {"kind": "no_none_rows", "rows": []}
    needed = {name for row in labelled if NONE not in row.answer for name in row.answer}
    if untested := [tool.name for tool in tools if tool.name not in needed]:
        yield {"kind": "untested_tool", "tools": untested}


def leaks(rows: Sequence[Row], examples: Sequence[Row]) -> Iterator[Finding]:
    seen = {request_text(example.task.request) for example in examples}
    if leaked := [row.task.id for row in rows if request_text(row.task.request) in seen]:
        yield {"kind": "leaked_example", "rows": leaked}


def pasted(rows: Sequence[Row]) -> Iterator[Finding]:
    if leaked := leaked_ids([row.task for row in rows]):
        yield {
            "kind": "leaked_request",
            "rows": [row.task.id for row in rows if row.task.id in leaked],
        }


def fair_sample(tasks: Sequence[Task], size: int, seed: int) -> list[Task]:
    """In a random order, by a hash: so the first rows are a fair sample too, on every Python."""

    def place(task: Task) -> str:
        return sha256(f"{seed} {task.id}".encode(errors="surrogatepass"))

    return heapq.nsmallest(size, tasks, key=place)


def audit(
    data: Audited,
    permissions: Permissions | None,
    examples: Sequence[Row] | None,
    inputs: dict[str, str],
) -> Lint:
    tools = list({t.name: t for c in reversed(data.catalogs) for t in c.callable_tools()}.values())
    labelled = [row for row in data.tool_rows if row.answer]
    has_answers = any(row.answer for row in data.rows)
    both = side_by_side(
        lambda: list(tool_findings(tools, data.catalogs)),
        lambda: (list(repeats(data.rows)), list(pasted(data.tool_rows))),
        pays=min(len(tools), len(data.rows)) >= 2000,
    )
    findings, (repeated, leaked) = both
    findings += repeated
    checked = {*(OF_TOOLS if tools else ()), *(["repeated_request"] if data.rows else [])}
    checked.update(["conflicting_answers"] if has_answers else [])
    doubtful: list[str] = []
    if permissions and tools and can_apply(permissions, tools):
        rulings = {tool.name: permissions.ruling(tool) for tool in tools}
        findings += rule_findings(permissions, rulings, tools)
        doubtful = undecided(rulings, tools)
        checked.update(["unmatched_rule"] if doubtful else OF_RULES)
    if labelled:
        findings += gaps(labelled, tools)
        checked.update(["no_none_rows", "untested_tool"])
    if data.tool_rows:
        findings += leaked
        checked.add("leaked_request")
    if examples is not None:
        findings += leaks(data.rows, examples)
        checked.add("leaked_example")
    prompts = map(prompt_of, data.catalogs if tools else ())
    return {
        "format": FORMAT,
        "stage": "lint",
        "inputs": inputs,
        "rows": len(data.rows),
        "labelled": sum(bool(row.answer) for row in data.rows),
        "by_task": data.by_task,
        "tools": len(tools),
        "prompt": max(prompts, key=lambda prompt: prompt["characters"], default=None),
        "checked": [kind for kind in KINDS if kind in checked],
        "rules_not_applied": permissions.not_applied() if permissions else {},
        "undecided_tools": doubtful,
        "advice": {
            k: ADVICE[k] for k in KINDS if any(finding["kind"] == k for finding in findings)
        },
        "findings": sorted(findings, key=lambda finding: KINDS.index(finding["kind"])),
    }
