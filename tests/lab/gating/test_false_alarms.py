"""How often the whole gate fails two equal runs. docs/statistics.md quotes these shares.

`python3 -m tests.lab.gating.test_false_alarms DRAWS` prints them.
"""

import random
import sys
import unittest

from tests.support import long_simulation
from tool_lab.comparison.methods import Method, Settings
from tool_lab.comparison.prices import prices_of
from tool_lab.comparison.study import compare
from tool_lab.core.types import Decision, Row, Task, calls_to, described
from tool_lab.gating.episodes import episodes_suite
from tool_lab.gating.picks import picks_suite
from tool_lab.gating.units import Rules
from tool_lab.gating.verdict import gate
from tool_lab.readers.episodes.scores import SavedEpisode, SavedRun, SavedScores
from tool_lab.readers.results import saved, upgraded_comparison

# The chance of an error, from a draw for the tool and one for the request or the task.
NOISES = {
    "5% everywhere": lambda tool, unit: 0.05,
    "25% everywhere": lambda tool, unit: 0.25,
    "a fifth of the requests are coin tosses": lambda tool, unit: 0.5 if unit < 0.2 else 0.01,
    "a fifth of the tools are coin tosses": lambda tool, unit: 0.5 if tool < 0.2 else 0.01,
}
KINDS = {
    "routers": None,
    "1 trial": (1, 1),
    "4 trials": (4, 4),
    "1 and 8": (1, 8),
    "8 and 2": (8, 2),
}


def units_of(rng, tools, noise):
    """Three to five for each tool, and a fifth as many that need none, with their chances."""
    needed = [(f"t{n}", rng.random()) for n in range(tools)]
    units = [tool for tool in needed for _ in range(rng.randint(3, 5))]
    units += [("none", rng.random()) for _ in range(len(units) // 5)]
    return [(name, noise(draw, rng.random())) for name, draw in units]


def comparison(rng, units, tools):
    """Two systems, of which the better has confidences, as compare.py would save them."""
    catalog = described({f"t{n}": "" for n in range(tools)})
    rows = [Row(Task(f"r{n}", f"r{n}", catalog), (unit[0],)) for n, unit in enumerate(units)]

    def decide(answer, chance):
        if rng.random() >= chance:
            return Decision(calls_to(answer), rng.gauss(0.7, 0.12))
        others = [name for name in ("none", "t0", "t1") if name != answer]
        return Decision(calls_to(rng.choice(others)), rng.gauss(0.45, 0.12))

    systems = {
        "sure": Method([decide(*unit) for unit in units]),
        "plain": Method([Decision(decide(a, min(0.5, 2 * p)).calls) for a, p in units]),
    }
    prices = prices_of({"spurious": 5, "wrong": 3}, {})
    content = compare(rows, None, systems, {"dataset": "same"}, Settings({}, prices))
    return saved(upgraded_comparison(content, None), None, "")


def scores(rng, units, trials):
    def trial(number, tool, chance):
        kinds = ["spurious"] if tool == "none" else ["missed", "arguments", "spurious"]
        faults = [(rng.choice(kinds), tool)] if rng.random() < chance else []
        tools = [] if tool == "none" else [tool]
        return SavedEpisode(str(number), "", not faults, faults, [], "", tools)

    episodes = [trial(n, *unit) for n, unit in enumerate(units) for _ in range(trials)]
    return SavedScores("", {"agent": SavedRun(episodes, [], 1, 0)}, {}, [], [])


def alarms(draws, tools, noise, kind):
    """The share of draws that do not pass. Each draw is a new suite, and two new runs of it."""
    rng, count = random.Random(f"{tools} {noise} {kind}"), 0  # No two cells share their draws.
    for _ in range(draws):
        units = units_of(rng, tools, NOISES[noise])
        if trials := KINDS[kind]:
            suite = episodes_suite(*(scores(rng, units, each) for each in trials), Rules())
        else:
            suite = picks_suite(*(comparison(rng, units, tools) for _ in "ab"), Rules())
        count += gate(suite, Rules(), {})["verdict"] != "passed"
    return count / draws


@long_simulation
class FalseAlarmsTest(unittest.TestCase):
    def test_at_most_seven_in_a_hundred(self):
        for tools, draws in ((12, 30), (117, 15)):
            shares = [alarms(draws, tools, noise, kind) for noise in NOISES for kind in KINDS]
            self.assertLessEqual(sum(shares) / len(shares), 0.07, shares)


if __name__ == "__main__":
    for tools in (12, 117):
        for noise in NOISES:
            cells = (f"{k} {alarms(int(sys.argv[1]), tools, noise, k):.1%}" for k in KINDS)
            print(f"{tools} tools, {noise}: {', '.join(cells)}", flush=True)
