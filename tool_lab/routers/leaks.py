"""Which requests stand in what a router is told, so that a right pick for them proves nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, filterfalse, islice

from tool_lab.core.requests import request_text
from tool_lab.core.types import Catalog, Task, by_catalog
from tool_lab.routers.subword import UNSPACED

RUN = 4  # So many words in a row are no coincidence.
RUN_UNSPACED = 8  # or so many characters, in a script without spaces
UNSPACED_RUN = f"[{UNSPACED}]{{2}}"  # Slow to compile, and most texts never need it.
QUOTED = (
    re.compile(r"""["“«„`]([^"“”«»„`]+)["”»“`]"""),
    re.compile(r"['‘](?<!\w.)([^'‘’]+)['’](?!\w)"),
)
MARKUP = re.compile(r"[*_\[\]<>{}|/]")


def descriptions_in(schema: object) -> Iterator[str]:
    if isinstance(schema, list):
        for item in schema:
            yield from descriptions_in(item)
    elif isinstance(schema, dict):
        for key, value in schema.items():
            if key == "description" and isinstance(value, str):
                yield value
            else:
                yield from descriptions_in(value)


def prose_of(catalog: Catalog) -> list[str]:
    """All that a model is told in words of these tools."""
    tools = catalog.callable_tools()
    of_arguments = descriptions_in([tool.parameters for tool in tools if tool.parameters])
    return [*(tool.description for tool in tools), *of_arguments, *catalog.instructions().values()]


def words_in(text: str) -> list[str]:
    plain = request_text(text)
    return (MARKUP.sub(" ", plain) if MARKUP.search(plain) else plain).split()


def standing_in(requests: Iterable[str], prose: Sequence[str]) -> set[str]:
    """The requests that stand in these texts. One of two or three words must be in quotes.

    >>> requests = ["Go live!", "send mail", "Is it sent yet?"]
    >>> sorted(standing_in(requests, ['Send mail, as in "go live" or is it sent yet']))
    ['Go live!', 'Is it sent yet?']
    """
    requests, whole = dict.fromkeys(requests), "\n".join(prose)
    # All at once, since that is quicker. No request has a NUL, so none runs across two texts.
    words = words_in(" \0 ".join(filter(str.isascii, prose)))
    others = [words_in(text) for text in prose if not text.isascii()]
    words += [word for text in others for word in ("\0", *text)]
    found = set(standing_spaced(requests, words))
    quotes = (words_in(quote) for pattern in QUOTED for quote in pattern.findall(whole))
    if short := {tuple(quote) for quote in quotes if 1 < len(quote) < RUN}:
        few = (request for request in requests if request_text(request).count(" ") < RUN)
        found.update(request for request in few if tuple(words_in(request)) in short)
    joined = map("".join, others)
    if unspaced := "\0".join(text for text in joined if re.search(UNSPACED_RUN, text)):
        found.update(standing_unspaced(requests, unspaced))
    return found


def standing_spaced(requests: Iterable[str], words: Sequence[str]) -> Iterator[str]:
    """Only a request whose last words stand there is looked at in full."""
    by_ending: dict[tuple[str, ...], list[str]] = {}
    known = set(words)
    for request in requests:
        plain = request_text(request)
        last = words_in(request) if MARKUP.search(plain) else plain.rsplit(" ", RUN)
        if known.issuperset(last[-RUN:]):
            by_ending.setdefault(tuple(last[-RUN:]), []).append(request)
    runs = zip(*(islice(words, start, None) for start in range(RUN)))
    ends: dict[tuple[str, ...], list[int]] = {}
    for end in compress(count(RUN), map(by_ending.__contains__, runs)):
        ends.setdefault(tuple(words[end - RUN : end]), []).append(end)
    for ending, places in ends.items():
        wanted = {request: tuple(words_in(request)) for request in by_ending[ending]}
        sizes = set(map(len, wanted.values()))
        there = {tuple(words[max(0, end - size) : end]) for end in places for size in sizes}
        yield from (request for request, its_words in wanted.items() if its_words in there)


def standing_unspaced(requests: Iterable[str], prose: str) -> Iterator[str]:
    runs = {prose[start : start + RUN_UNSPACED] for start in range(len(prose) - RUN_UNSPACED + 1)}
    for request in filterfalse(str.isascii, requests):
        text = "".join(words_in(request))
        if text[-RUN_UNSPACED:] in runs and re.search(UNSPACED_RUN, text) and text in prose:
            yield request


def leaked_ids(tasks: Sequence[Task]) -> set[str]:
    """The tasks whose request stands in what a model is told of their tools."""
    leaked: set[str] = set()
    for catalog, positions in by_catalog(tasks).items():
        found = standing_in([tasks[n].request for n in positions], prose_of(catalog))
        leaked.update(tasks[n].id for n in positions if tasks[n].request in found)
    return leaked


def ids_in(text: str, tasks: Sequence[Task]) -> list[str]:
    """The tasks whose request stands in a text that goes with all of them."""
    found = standing_in([task.request for task in tasks], [text]) if text else ()
    return sorted(task.id for task in tasks if task.request in found)
