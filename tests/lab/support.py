import json

from tests.support import DATA, Case, call, read_json
from tool_lab import compare

MINILM = DATA / "rudecide" / "minilm_probabilities.jsonl"
METATOOL = (DATA / "metatool" / "awareness.csv", "--catalog", DATA / "metatool" / "plugin_des.json")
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

    def small(self, requests=REQUESTS, name="requests.csv", catalog=CATALOG):
        """The arguments for a few requests and a catalog."""
        tools = self.write("catalog.json", json.dumps(catalog))
        return self.write(name, requests), "--catalog", tools

    def system(self, content, name="picks.csv", system="mine"):
        return "--predictions", f"{system}={self.write(name, content)}"
