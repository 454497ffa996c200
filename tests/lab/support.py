import json
import re

from tests.support import DATA, EXAMPLES, Case, call, four, read_json
from tool_lab import compare
from tool_lab.core.types import Catalog, Row, Task

MINILM = DATA / "rudecide" / "minilm_probabilities.jsonl"
METATOOL = (DATA / "metatool" / "awareness.csv", "--catalog", DATA / "metatool" / "plugin_des.json")
EXAMPLE = (EXAMPLES / "requests.csv", "--catalog", EXAMPLES / "catalog.json")
ROUTER = ("--predictions", f"router={EXAMPLES / 'predictions.csv'}")
CATALOG = {"mail": "send letters", "Taxi": "заказать машину", "weather": "rain forecast"}
REQUESTS = (
    "id,request,answer\n"
    "a,send two letters,mail\n"
    'b,"нужно заказать машину, срочно",Taxi\n'
    "c,I like rain,none\n"
    "d,is it cold,weather\n"
)


def pair(result, base, other):
    [found] = [p for p in result["pairs"] if (p["base"], p["other"]) == (base, other)]
    return found


def picks(result, method):
    return [row["predictions"][method] for row in result["rows"]]


class CompareCase(Case):
    def attempt(self, *args):
        self.last = call(compare, *args, "--out", self.tmp / "out")
        return self.last

    def compare(self, *args):
        self.succeeds(self.attempt(*args))
        return read_json(self.tmp / "out" / "comparison.json")

    def report(self):
        return (self.tmp / "out" / "report.html").read_text("utf-8")

    def page_data(self):
        """What the report's list is drawn from."""
        return json.loads(re.search('application/json">(.*?)</script>', self.report())[1])

    def counts(self, method, *args):
        return four(self.compare(*args)["methods"][method])

    def made_up(self, answers, **systems):
        """The arguments for rows with these answers, and for systems with these picks."""
        lines = "".join(f"{n},request {n},{answer}\n" for n, answer in enumerate(answers))
        arguments = [*self.small(f"id,request,answer\n{lines}")]
        for name, names in systems.items():
            text = "id,prediction\n" + "".join(f"{n},{pick}\n" for n, pick in enumerate(names))
            arguments += self.system(text, f"{name}.csv", name)
        return arguments

    def small(self, requests=REQUESTS, name="requests.csv", catalog=CATALOG):
        """The arguments for a few requests and a catalog."""
        tools = self.write("catalog.json", json.dumps(catalog))
        return self.write(name, requests), "--catalog", tools

    def system(self, content, name="picks.csv", system="mine"):
        return "--predictions", f"{system}={self.write(name, content)}"


def row_of(request, answer, catalog=None):
    return Row(Task(request, request, catalog or Catalog()), (answer,))


def rows(*kinds, ids=True):
    """Each kind is a count, the answer, the pick, and perhaps a confidence."""
    listed = [kind[1:] for kind in kinds for _ in range(kind[0])]
    columns = ("answer", "mine", "mine_score")
    return [
        {**({"id": f"r{n}"} if ids else {}), "request": f"request {n}", **dict(zip(columns, row))}
        for n, row in enumerate(listed)
    ]
