"""What a CI server needs of the scores: JUnit's XML, and a least share of passes."""

from __future__ import annotations

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cli import CheckFailed, InputError
from tool_lab.core.masking import masked
from tool_lab.core.wording import cut
from tool_lab.episodes.results import FAILING, EpisodeScores, Run
from tool_lab.episodes.sentences import agents, difference_lines, fault_text

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
LONGEST_TEXT = 2000


def xml_text(text: str) -> str:
    return NOT_IN_XML.sub(lambda match: ascii(match[0])[1:-1], masked(text))


def add_suite(root: Element, name: str, run: Run) -> None:
    """An episode that is unjudged or never ran is an error, since a skipped test looks green."""
    errors = run["unjudged"] + len(run["not_run"])
    counts = {
        "tests": run["episodes"] + len(run["not_run"]),
        "failures": run["failed"],
        "errors": errors,
    }
    suite = SubElement(
        root, "testsuite", {"name": xml_text(name), **{k: str(n) for k, n in counts.items()}}
    )

    def add_case(title: str, outcome: str = "", *lines: str) -> None:
        case = SubElement(suite, "testcase", classname=xml_text(name), name=xml_text(title))
        if outcome:
            message = xml_text(cut(lines[0], 200))
            SubElement(case, outcome, message=message).text = xml_text(
                cut("\n".join(lines), LONGEST_TEXT)
            )

    for row in run["rows"]:
        title = f"{row['id']}, trial {row['trial']}"
        if "unjudged" in row:
            add_case(title, "error", f"unjudged: {row['unjudged']}")
        elif row["passed"]:
            add_case(title)
        else:
            faults = [fault_text(fault) for fault in row["faults"] if fault["kind"] in FAILING]
            add_case(title, "failure", *faults, *difference_lines(row))
    for key in run["not_run"]:
        add_case(key, "error", "the log has no episode for this case")


def junit_xml(scores: EpisodeScores) -> bytes:
    root = Element("testsuites")
    for name, run in agents(scores).items():
        add_suite(root, name, run)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'.encode()


def remove_junit(path: Path) -> None:
    """However a run ends, an earlier result must not be taken for its own."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(1000)
        if start.strip() and b"<testsuite" not in start:
            raise InputError(f"--junit {path}: it holds something else; name another file")
        path.unlink()


def check_passes(scores: EpisodeScores, least: float) -> None:
    """What was not judged is no pass. If the result hangs on it, there is no verdict."""
    doubts = []
    for name, run in agents(scores).items():
        unseen = run["unjudged"] + len(run["not_run"])
        total = run["passed"] + run["failed"] + unseen
        told = f"{name} passes {run['passed']:,} of {total:,}, which is under --min-pass {least:g}"
        if (run["passed"] + unseen) / total < least:
            raise CheckFailed(told)
        if run["passed"] / total < least:
            doubts.append(f"no verdict: {told}, but {unseen:,} are unjudged or never ran")
    if doubts:
        raise InputError(doubts[0])
