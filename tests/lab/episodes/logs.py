"""Small logs and cases of episodes, for the tests that score and run them."""

import json

from tests.lab.servers import ServerCase
from tests.support import call, jsonl, read_json
from tool_lab import score_episodes


def expects(key, *calls, request="Do it.", **more):
    listed = [{"name": name, "arguments": arguments} for name, arguments in calls]
    return {"id": key, "request": request, "calls": listed, **more}


def as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def calling(*calls, key="c", text=None):
    made = [
        {"id": key, "type": "function", "function": {"name": name, "arguments": as_text(given)}}
        for name, given in calls
    ]
    return {"role": "assistant", "content": text, "tool_calls": made}


def result(text="ok", key="c", **more):
    return {"role": "tool", "tool_call_id": key, "content": text, **more}


def said(text, role="assistant"):
    return {"role": role, "content": text}


def episode(key, *calls, reply="Done.", **more):
    """Each call is a name, its arguments, and perhaps its result."""
    steps = [one for made in calls for one in (calling(made[:2]), result(*made[2:]))]
    return {"id": key, "messages": [said("Do it.", "user"), *steps, said(reply)], **more}


def kinds(row):
    if "unjudged" in row:
        assert (row["passed"], row["faults"]) == (False, [])
        return ["unjudged"]
    return sorted(fault["kind"] for fault in row["faults"])


class EpisodesCase(ServerCase):
    def lines(self, name, records):
        return self.write(name, jsonl(records))

    def attempt(self, *args, out="out"):
        self.last = call(score_episodes, *args, "--out", self.tmp / out)
        return self.last

    def scored(self, *args, out="out"):
        """The first run."""
        self.succeeds(self.attempt(*args, out=out))
        self.scores = read_json(self.tmp / out / "episodes.json")
        return next(iter(self.scores["runs"].values()))

    def score(self, episodes, cases, *args, writes="pay,cancel", out="out"):
        log, expected = self.lines("log.jsonl", episodes), self.lines("cases.jsonl", cases)
        flags = ("--writes", writes) if writes else ()
        return self.scored(f"agent={log}", "--cases", expected, *flags, *args, out=out)

    def faults(self, made, wanted, **more):
        """The faults of one episode with these calls, where those were expected."""
        [row] = self.score([episode("a", *made)], [expects("a", *wanted)], **more)["rows"]
        self.assertEqual(row["passed"], set(kinds(row)) <= {"refused"})
        return row["faults"]
