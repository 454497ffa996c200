"""Skills as an agent lists, names and loads them."""

import csv
import json

from tests.lab.readers.test_transcripts import DONE, RESULT, claude, item, reply, says, use, user
from tests.lab.servers import ServerCase
from tests.lab.support import picks
from tests.support import DATA, call, jsonl, needs_data, read_json
from tool_lab import catalog
from tool_lab.readers.requests.dataset import read_requests
from tool_lab.readers.requests.roles import RequestOptions

STOP = user("[Request interrupted by user]")


def fire(name):
    return reply(use("Skill", skill=name))


class SkillCase(ServerCase):
    def skill(self, folder, front="description: Does it", body="Steps."):
        return self.write(f"{folder}/SKILL.md", f"---\n{front}\n---\n{body}\n")

    def listed(self, source):
        self.succeeds(call(catalog, self.tmp / source, "--out", self.tmp / "tools.json"))
        return {t["name"]: t["description"] for t in read_json(self.tmp / "tools.json")["tools"]}


class ListingTest(SkillCase):
    def test_names_and_descriptions(self):
        self.skill("r/.claude/skills/ship", "name: release\ndescription: A\nwhen_to_use: B")
        self.skill("r/.claude/skills/bare", "name: bare", "# First\nlines\n\nMore")
        self.skill("r/.claude/skills/long", f"description: {'a' * 1000}\nwhen_to_use: {'b' * 1000}")
        self.skill("r/.claude/skills/off", "description: A\ndisable-model-invocation: 1")
        self.skill("r/.claude/skills/quiet", "description: A\nuser-invocable: false")
        self.write("r/.claude/commands/fix.md", "Fix the build.\n")
        self.write("r/.claude/commands/ship.md", "Another.\n")
        self.write("r/docs/commands/no.md", "A page.\n")
        self.write("r/.claude-plugin/plugin.json", '{"name": "kit"}')
        self.skill("r/skills/one", "name: first\ndescription: A")
        self.skill("r/skills/ship")
        self.write("r/commands/go.md", "---\ndescription: Go\n---\n")
        expected = {
            "ship": "A - B",
            "bare": "First lines",
            "long": "a" * 1000 + " - " + "b" * 533,
            "quiet": "A",
            "fix": "Fix the build.",
            "kit:first": "A",
            "kit:ship": "Does it",
            "kit:go": "Go",
        }
        self.assertEqual(self.listed("r"), expected)
        self.assertEqual(list(self.listed("r/skills/one/SKILL.md")), ["kit:first"])

    def test_an_answer_may_use_the_front_matter_or_the_folder(self):
        self.skill("s/ship", "name: release\ndescription: A")
        self.write("s/p/.claude-plugin/plugin.json", '{"name": "kit"}')
        self.skill("s/p/skills/one", "name: first\ndescription: B")
        data = self.write("r.csv", "request,answer\na,release\nb,ship\nc,one\nd,first\n")
        self.listed("s")
        for source in ("s", "tools.json"):
            rows = self.compare(data, "--catalog", self.tmp / source)["rows"]
            self.assertEqual([r["answer"] for r in rows], ["ship"] * 2 + ["kit:first"] * 2)

    def test_picks_that_were_sealed_over_the_front_matter_still_verify(self):
        self.skill("s/ship", "name: release\ndescription: Send it\nwhen_to_use: At the end")
        data = self.write("r.csv", "request,answer\na,release\n")
        router = self.write("r.py", "def route(request, tools):\n    return next(iter(tools))\n")
        as_it_was = self.write("old.json", '{"release": "Send it"}')
        self.routed(data, "--catalog", as_it_was, "--python", f"{router}:route")
        flags = data, "--catalog", self.tmp / "s", "--predictions", self.tmp / "picks.jsonl"
        self.assertEqual(self.compare(*flags)["methods"]["picks"]["correct"], 1)
        self.skill("s/ship", "name: release\ndescription: Another")
        self.assertEqual(self.attempt(*flags).code, 1)


class LoadingTest(SkillCase):
    def picked(self, log, *answers, name=""):
        self.skill("s/commit"), self.skill("s/migrate")
        flags = "--catalog", f"{name}{self.tmp / 's'}", "--ignore-calls", "unlisted"
        data = self.write("log.jsonl", log)
        self.compare(data, *flags, "--labels", "logged")
        with (self.tmp / "out/rows.csv").open(encoding="utf-8-sig") as file:
            requests = [row["request"] for row in csv.DictReader(file)]
        labels = [{"request": text, "answer": answer} for text, answer in zip(requests, answers)]
        flags += "--labels", self.write("labels.jsonl", jsonl(labels)), "--skip-unlabelled"
        return picks(self.compare(data, *flags), "logged")

    def test_a_loaded_skill_serves_later_turns(self):
        lines = [user("a"), DONE, user("b"), fire("migrate"), RESULT, DONE]
        lines += [line for text in "cde" for line in (user(text), DONE)]
        lines += [user("f"), fire("commit"), RESULT, DONE]
        answers = "migrate", "migrate", "migrate", "commit", "none", "migrate"
        expected = ["none", "migrate", "migrate", "none", "none", "commit"]
        self.assertEqual(self.picked(claude(*lines), *answers), expected)

    def test_a_slash_command_loads_its_skill(self):
        typed = user("<command-name>/migrate</command-name><command-args>x</command-args>")
        log = claude(typed, DONE, user("b"), DONE)
        self.assertEqual(self.picked(log, "migrate", "migrate"), ["migrate", "migrate"])

    def test_what_a_subagent_or_a_rewound_turn_loaded_is_gone(self):
        side = {**fire("commit"), "isSidechain": True}
        lines = [user("a"), side, DONE, user("b", parentUuid="u2"), fire("migrate"), DONE]
        lines += [user("c", parentUuid="u2"), DONE, user("d", parentUuid="u7"), DONE]
        found = self.picked(claude(*lines), "none", "none", "migrate", "commit")
        self.assertEqual(found[2:], ["none", "none"])

    def test_a_plugins_prefix_must_be_ours(self):
        log = claude(user("a"), fire("kit:commit"), DONE, user("b"), fire("other:migrate"), DONE)
        self.assertEqual(self.picked(log, "commit", "migrate"), ["none", "none"])
        self.assertEqual(self.picked(log, "commit", "migrate", name="kit="), ["commit", "none"])

    def test_an_agent_that_was_stopped_has_missed_a_skill_only_if_it_had_set_off(self):
        log = self.write("log.jsonl", claude(user("a"), reply(use("Edit")), STOP, user("b"), STOP))
        labels = self.write("labels.csv", "request,answer\na,migrate\nb,migrate\n")
        self.skill("s/migrate"), self.write("t.json", '{"migrate": "An MCP tool"}')
        for source, expected in ("s", ["none", None]), ("t.json", [None, None]):
            flags = "--catalog", self.tmp / source, "--ignore-calls", "unlisted", "--labels", labels
            self.assertEqual(picks(self.compare(log, *flags), "logged"), expected)

    def test_codex_reads_a_skill_or_is_handed_it(self):
        commands = {
            "sed -n '1,200p' ~/.codex/skills/migrate/SKILL.md 2>/dev/null": "migrate",
            "cd x && cat 'skills/commit/SKILL.md'": "commit",
            r"Get-Content C:\skills\commit\SKILL.md": "commit",
            "cat skills/other/SKILL.md": "none",
            "sed -i s/a/b/ skills/commit/SKILL.md": "none",
            "cat > skills/commit/SKILL.md": "none",
            "git add skills/commit/SKILL.md": "none",
        }
        lines = [{"type": "session_meta", "payload": {"id": "s"}}]
        for number, command in enumerate(commands):
            arguments = json.dumps({"cmd": command})
            made = item(type="function_call", name="exec_command", arguments=arguments, call_id="c")
            lines += [says("user", f"r{number}"), made, says("assistant", "Done.")]
        self.assertEqual(self.picked(jsonl(lines), *["none"] * 7), list(commands.values()))
        handed = says("user", "<skill>\n<name>commit</name>\n<path>x</path>\n</skill>")
        lines[1:] = says("user", "$commit it"), handed, says("assistant", "Done.")
        self.assertEqual(self.picked(jsonl(lines), "commit"), ["commit"])

    def test_a_transcripts_listing_is_its_catalog(self):
        def listing(content, **more):
            return {
                "type": "attachment",
                "attachment": {"type": "skill_listing", "content": content, **more},
            }

        first = listing("- a: One\n- step: two\n- k:b", names=["a", "k:b"], isInitial=True)
        lines = [
            user("x"),
            first,
            fire("a"),
            DONE,
            user("y"),
            listing("- c: Three", isInitial=False),
        ]
        lines += [{**listing("- z: Not ours"), "isSidechain": True}, fire("c"), DONE]
        tasks = read_requests(
            self.write("log.jsonl", claude(*lines)), RequestOptions(with_answers=False)
        ).tasks
        both = {"a": "One\n- step: two", "k:b": ""}
        self.assertEqual([t.catalog.descriptions for t in tasks], [both, {**both, "c": "Three"}])

    @needs_data
    def test_a_real_listing(self):
        flags = "--labels", "logged", "--ignore-calls", "unlisted"
        result = self.compare(DATA / "logs/claude/Q1.jsonl", *flags)
        self.assertEqual(list(result["tools"]), ["deploy-app", "nodesc"])

    def test_a_trigger_set_asks_only_whether_its_skill_fired(self):
        self.skill("s/commit"), self.skill("s/migrate")
        fired = [["commit", "migrate"], ["commit"], ["foreign"], ["foreign", "migrate"]]
        lines = [
            line
            for n, names in enumerate(fired)
            for line in (user(f"q{n}"), *map(fire, names), DONE)
        ]
        rows = [{"query": f"q{n}", "should_trigger": False} for n in range(4)]
        flags = "--skill", "migrate", "--catalog", self.tmp / "s"
        system = self.system(claude(*lines), "log.jsonl")
        result = self.compare(self.write("set.json", json.dumps(rows)), *flags, *system)
        self.assertEqual(picks(result, "mine"), ["migrate", "commit", "none", "migrate"])
        self.assertTrue(self.last.out.startswith("mine is right on 2 of 4 requests"))
        self.assertNotIn("Ship", self.last.out + self.report())
