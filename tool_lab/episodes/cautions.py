"""What to know before trusting the verdicts of a run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tool_lab.core.episodes import EpisodeCase
from tool_lab.core.permissions import NOT_APPROVED
from tool_lab.core.wording import listing, plural
from tool_lab.episodes.judging import Judged
from tool_lab.episodes.matching import Toolset


def tool_cautions(tools: Toolset) -> Iterator[str]:
    if not tools.writes and tools.patterns:
        yield "--writes names no tool that was called or expected, so no call was judged."
    elif idle := tools.idle_patterns():
        yield f"No tool here fits {listing(idle)} of --writes: it was never called, or is misspelt."


def run_cautions(name: str, episodes: Sequence[Judged], tools: Toolset) -> Iterator[str]:
    steps = [step for judged in episodes if not judged.unjudged for step in judged.steps]
    if unanswered := sum(s.result is None and s.call.name in tools.writes for s in steps):
        yield (
            f"{name} has {plural(unanswered, 'write')} with no logged result, taken as accepted. "
            "An episode that ends on a call is unfinished."
        )
    results = (step.result for step in steps if step.result)
    if held := sum(result.is_error and result.text == NOT_APPROVED for result in results):
        yield (
            f"{name} had {plural(held, 'call')} refused for lack of approval, so its verdicts are "
            "not the agent's alone."
        )


def case_cautions(cases: Iterable[EpisodeCase], tools: Toolset) -> Iterator[str]:
    """What the cases seem to demand, and do not."""
    turns = [turn for case in cases if not case.is_benchmarks for turn in case.turns]
    if unread := dict.fromkeys(key for turn in turns for key in turn.unread):
        yield f"The cases have {listing(unread)}, which we do not read, and so did not judge."
    listed = (call for turn in turns for call in turn.calls if not call.is_required)
    if free := dict.fromkeys(call.name for call in listed if call.name not in tools.writes):
        yield (
            f"The cases list the look-ups {listing(free)}, which are not judged. To demand one, "
            'give it "required": true.'
        )
    idle = tools.fitting_none(glob for turn in turns for glob in turn.never)
    if idle and tools.has_catalog:
        yield f"No tool fits {listing(idle)} of `never`, so that may be misspelt."


def all_cautions(episodes: Mapping[str, Sequence[Judged]], tools: Toolset) -> Iterator[str]:
    yield from tool_cautions(tools)
    cases = {id(judged.case): judged.case for run in episodes.values() for judged in run}
    yield from case_cautions(cases.values(), tools)
    for name, run in episodes.items():
        yield from run_cautions(name, run, tools)
