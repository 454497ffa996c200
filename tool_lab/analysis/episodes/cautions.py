"""What a reader must know before trusting the verdicts on some episodes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from tool_lab.analysis.episodes.faults import Judged
from tool_lab.analysis.episodes.toolset import Toolset
from tool_lab.core.permissions import NOT_APPROVED
from tool_lab.core.wording import listing, plural


def tool_cautions(tools: Toolset) -> Iterator[str]:
    if not tools.writes and tools.patterns:
        yield "--writes names no tool that was called or expected, so no call was judged."
    elif idle := tools.idle_patterns():
        yield f"No tool here fits {listing(idle)} of --writes; check the spelling."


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


def all_cautions(episodes: Mapping[str, Sequence[Judged]], tools: Toolset) -> Iterator[str]:
    yield from tool_cautions(tools)
    for name, own in episodes.items():
        yield from run_cautions(name, own, tools)
