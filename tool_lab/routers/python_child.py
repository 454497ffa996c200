"""Runs in the user's interpreter: `python_child.py FILE FUNCTION` answers a JSON line with one.

It imports nothing of ours, and it must parse on interpreters older than the project needs.
"""

from __future__ import annotations

import os
import sys

del sys.path[: sys.path[:1] == [os.path.dirname(os.path.realpath(__file__))]]

import importlib.util
import inspect
import json
from collections.abc import Callable
from typing import Any


def load(path: str, name: str) -> Any:
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    sys.argv = [path]
    stem = os.path.splitext(os.path.basename(path))[0]
    spec = importlib.util.spec_from_file_location(stem, path)
    if spec is None or spec.loader is None:
        raise ImportError("not a .py file")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(stem, module)
    spec.loader.exec_module(module)
    return getattr(module, name)


def caller(function: Any) -> tuple[Callable[[str, Any, Any], Any], bool]:
    """Calls a function with what it asks for, and says whether that includes the messages."""
    parameters = list(inspect.signature(function).parameters.values())
    named = {p.name for p in parameters[1:] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    by_name = named & {"tools", "messages"}
    # In `route(request, threshold=0.5)`, the second parameter is not for the tools.
    second = [p for p in parameters[1:2] if p.kind < p.KEYWORD_ONLY and p.name != "messages"]
    second += [p for p in parameters[:2] if p.kind == p.VAR_POSITIONAL]
    by_place = any(p.default in (p.empty, None) or p.name == "tools" for p in second)
    by_place &= not any(p.name == "tools" and p.kind == p.KEYWORD_ONLY for p in parameters)

    def call(request: str, tools: Any, messages: Any) -> Any:
        given = {"messages": messages} if by_place else {"tools": tools, "messages": messages}
        places = [request, tools] if by_place else [request]
        return function(*places, **{key: given[key] for key in by_name & given.keys()})

    return call, "messages" in by_name


def plain(value: Any) -> Any:
    """Turns NumPy's and PyTorch's numbers into plain ones."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"the function returned a {type(value).__name__}")
    return value.tolist()


def own_modules() -> list[str]:
    """The files of all that is imported, but for Python's own library and installed packages."""
    library = os.path.dirname(os.__file__) + os.sep
    modules = [module for name, module in list(sys.modules.items()) if name != "__main__"]
    files = [inspect.getattr_static(module, "__file__", None) for module in modules]
    paths = [os.path.abspath(file) for file in files if isinstance(file, str)]
    installed = {"site-packages", "dist-packages"}
    return [p for p in paths if not p.startswith(library) and installed.isdisjoint(p.split(os.sep))]


def main(path: str, name: str) -> None:
    # The lines go through private copies, so that nothing the function prints or reads meets them.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    (function, takes_messages), loop = caller(load(path, name)), None
    tools: dict[str, str] = {}
    outgoing.write(b'"ready for messages"\n' if takes_messages else b'"ready"\n')
    outgoing.write(json.dumps(own_modules()).encode() + b"\n")
    outgoing.flush()
    for line in incoming:
        task = json.loads(line)
        tools = task.get("tools", tools)  # They are sent only when they change.
        try:
            result = function(task["request"], dict(tools), task.get("messages", []))
            if inspect.isawaitable(result):
                import asyncio

                loop = loop or asyncio.new_event_loop()
                result = loop.run_until_complete(result)
            reply = json.dumps({"result": result}, default=plain)
        except Exception as error:
            reply = json.dumps({"error": f"{type(error).__name__}: {error}"})
        outgoing.write(reply.encode() + b"\n")
        outgoing.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
