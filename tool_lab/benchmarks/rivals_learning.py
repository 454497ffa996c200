"""`learned` and scikit-learn on the same features, with a fifth of the requests held out."""

from __future__ import annotations

import gc
import json
import runpy
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tool_lab.benchmarks.timing import read_requests
from tool_lab.comparison.thresholds import fold_number
from tool_lab.core.requests import request_text
from tool_lab.core.types import Catalog, Row, Task, described
from tool_lab.routers.learned import learned_router, train
from tool_lab.routers.linear import features

Predict = Callable[[str], object]


def ours(rows: Sequence[Row], catalog: Catalog) -> Predict:
    router = learned_router(train(rows, [catalog]))
    return lambda request: router([Task("", request, catalog)])[0].pick


def theirs(rows: Sequence[Row], catalog: Catalog) -> Predict:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    texts = [f"{name} {text}" for name, text in catalog.descriptions.items()]
    vectors = TfidfVectorizer(analyzer=lambda text: features(text).elements(), sublinear_tf=True)
    pipeline = make_pipeline(vectors, LinearSVC())
    pipeline.fit(
        texts + [row.task.request for row in rows], [*catalog.tools, *(r.label for r in rows)]
    )
    return lambda request: pipeline.predict([request])[0]


def seconds_for(predict: Predict, rows: Sequence[Row]) -> float:
    predict("The first call may load the model.")
    started = time.perf_counter()
    for row in rows:
        predict(row.task.request)
    return (time.perf_counter() - started) / len(rows)


def main(job: str, requests: str, tools: str, exported: str = "") -> None:
    gc.disable()  # As in every script of ours.
    catalog = described(json.loads(Path(tools).read_bytes()))
    taught: list[Row] = []
    held: list[Row] = []
    for request, tool in read_requests(Path(requests)):
        part = taught if fold_number(request_text(request)) else held
        part.append(Row(Task("", request, catalog), (tool,)))
    learners = {"ours": ours, "theirs": theirs}
    models = {
        name: learn(taught, catalog) for name, learn in learners.items() if job in (name, "both")
    }
    if job == "both":
        for name, predict in models.items():
            right = sum(predict(row.task.request) in row.answer for row in held)
            print(f"    {name}: {right / len(held):.1%} of the {len(held):,} held-out rows")
        mine, rival = (
            seconds_for(p, held[::8]) for p in (runpy.run_path(exported)["route"], models["theirs"])
        )
        print(
            f"    exported, one request at a time: x{mine / rival:.3f} ({mine * 1000:.2f} ms "
            f"against {rival * 1000:.2f} ms)"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
