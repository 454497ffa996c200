"""Compare two folders of compare.py or of score_episodes.py, and exit 1 if NEW is worse."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import cli
from tool_lab.core.outputs import write_outputs
from tool_lab.core.scripts import comma_list, repeatable, script
from tool_lab.gating import episodes, picks
from tool_lab.gating.printout import (
    episodes_markdown,
    episodes_printout,
    picks_markdown,
    picks_printout,
)
from tool_lab.gating.rules import Rules
from tool_lab.readers.results import FILE, holds_episodes, read_comparison, read_scores

Verdict = tuple[bool, str, bytes]  # whether it fails, the printout, and the Markdown


def rules_of(
    args: argparse.Namespace, figures: Sequence[str], usual: list[str], synonyms: Mapping[str, str]
) -> Rules:
    gated = [synonyms.get(name, name) for name in comma_list(args.fail_if)] or usual
    if unknown := set(gated) - set(figures):
        name = min(unknown)
        raise cli.InputError(f"--fail-if: {cli.brief(name)} is not one of {', '.join(figures)}")
    if args.never and not comma_list(args.never):
        raise cli.InputError("--never: name a tool, @destructive or @writes")
    return Rules(comma_list(args.method), gated, args.strict, comma_list(args.never))


def gate_picks(args: argparse.Namespace) -> Verdict:
    rules = rules_of(args, picks.FIGURES, ["spurious", "cost"], {})
    result = picks.gate(read_comparison(args.old), read_comparison(args.new), rules)
    return result.fails, picks_printout(result), picks_markdown(result)


def gate_episodes(args: argparse.Namespace) -> Verdict:
    for folder in (args.old, args.new):
        if not holds_episodes(folder):
            raise cli.InputError(f"{folder}: no {FILE}; name two folders of score_episodes.py")
    rules = rules_of(args, episodes.FIGURES, ["failed", "spurious"], episodes.SYNONYMS)
    result = episodes.gate(read_scores(args.old), read_scores(args.new), rules)
    return result.fails, episodes_printout(result), episodes_markdown(result)


@script
def main(argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", metavar="OLD", type=Path, help="the folder from before the change")
    parser.add_argument("new", metavar="NEW", type=Path, help="the folder from after it")
    repeatable(parser, "--method", "NAME", "default: your systems, and what OLD recommends")
    usual = "the gated figures (default: spurious,cost; for episodes, failed,spurious)"
    repeatable(parser, "--fail-if", ",".join(picks.FIGURES), usual)
    repeatable(parser, "--never", "TOOL,@destructive", "fail on any new use of these in error")
    parser.add_argument("--strict", action="store_true", help="fail on any rise")
    parser.add_argument("--markdown", metavar="FILE", type=Path, help="write the result there too")
    args = parser.parse_args(argv)
    folders = args.old, args.new
    has_picks = all((folder / "comparison.json").is_file() for folder in folders)
    if has_picks and all(map(holds_episodes, folders)):
        cli.warn(f"these folders have episodes too; to gate those, name each one's {FILE}", "note")
    is_episodes = not has_picks and any(map(holds_episodes, folders))
    fails, printout, markdown = gate_episodes(args) if is_episodes else gate_picks(args)
    if args.markdown:
        read = [p / name for p in folders for name in ("", "comparison.json", "rows.csv", FILE)]
        write_outputs(args.markdown.parent, {args.markdown.name: [markdown]}, read)
    print(printout)
    return int(fails)


if __name__ == "__main__":
    sys.exit(main())
