"""What every command shares: its help, its version, its hints and the width of its printout."""

import re
import shlex
import shutil

from tests.lab.support import EXAMPLE, ROUTER
from tests.support import (
    EXAMPLES,
    ROOT,
    RUDECIDE,
    TABLE_1,
    TASKS,
    Case,
    call,
    needs_data,
    read_json,
    spawn,
)
from tool_lab import compare, other_readings, score_episodes
from tool_lab.pages.terminal import fitted_table

LAUNCHER = ROOT / "tool_lab" / "launcher.py"
SCRIPTS = [
    path.relative_to(ROOT).as_posix()
    for path in [*ROOT.glob("*.py"), *ROOT.glob("tool_lab/*.py")]
    if re.search(r"def main\(argv", path.read_text("utf-8")) and path.stem != "cli"
]


class HelpTest(Case):
    def test_each_help_opens_with_an_example_and_the_offline_ones_run(self):
        clone, ran = self.bundle(), 0
        for folder in ("tool_lab", "examples"):
            shutil.copytree(ROOT / folder, clone / folder)
        self.stages(TASKS, "bundle/run")
        version = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)[1]
        for script in SCRIPTS:
            text = self.succeeds(spawn(script, "--help", cwd=clone, COLUMNS="100")).out
            self.assertLessEqual(max(map(len, text.splitlines())), 100, script)
            opening, example = text.replace("\\\n", "").splitlines()[:2]
            self.assertEqual([opening, *example.split()[:2]], ["example:", "python3", script])
            if "examples/" in example:
                self.succeeds(spawn(*shlex.split(example)[1:], cwd=clone))
                ran += 1
            self.assertEqual(spawn(script, "--version").out, f"tool-or-none {version}\n")
        self.assertEqual(spawn(LAUNCHER, "--version").out, f"tool-or-none {version}\n")
        self.assertEqual((len(SCRIPTS), ran), (18, 10))

    def test_a_hint_names_the_command_as_it_was_typed(self):
        for start, cwd, hint in [
            (["tool_lab/gate.py"], ROOT, "python3 tool_lab/compare.py"),
            (["gate.py"], ROOT / "tool_lab", "python3 compare.py"),
            ([LAUNCHER, "gate"], self.tmp, "tool-or-none compare"),
        ]:
            self.refuses(spawn(*start, self.tmp, self.tmp, cwd=cwd), f"`{hint}`")

    def test_the_articles_command_from_another_folder(self):
        command = "./2026-11-01", "error-analysis.json"
        installed = LAUNCHER, "analyze-errors", *command
        self.refuses(spawn(*installed, cwd=self.tmp), "`tool-or-none examples`")
        self.refuses(spawn(ROOT / "analyze-errors.py", *command, cwd=self.tmp), str(ROOT))
        mine = self.write("examples/mine.txt", "")
        self.succeeds(spawn(LAUNCHER, "examples", cwd=self.tmp))
        self.assertEqual(list(mine.parent.iterdir()), [mine])
        self.succeeds(spawn(*installed, cwd=self.tmp))
        self.succeeds(spawn(LAUNCHER, "verify", "2026-11-01", cwd=self.tmp))
        self.refuses(spawn(LAUNCHER, "examples", cwd=self.tmp), "here already")


class WidthTest(Case):
    def test_printouts_fit_a_hundred_columns(self):
        prices = "--cost", "spurious=5,wrong=5,ask=0.5", "--limit", "spurious=0.2"
        log = f"{'a_long_name_' * 3}={EXAMPLES / 'episodes/agent.jsonl'}"
        for script, arguments in [
            (compare, [*EXAMPLE, *ROUTER, *prices, "--pair", "router,first"]),
            (score_episodes, [log, "--cases", EXAMPLES / "episodes/cases.jsonl", "--writes", "*"]),
        ]:
            lines = self.succeeds(call(script, *arguments, "--out", self.tmp)).out.splitlines()
            too_long = [line for line in lines if len(line) > 100 and len(line.split()) > 1]
            self.assertEqual(too_long, [])

    def test_a_wide_table_goes_on_below(self):
        header = ["name", "a" * 47, "b" * 45, "c"]
        rows = fitted_table([header, ["x", "1", "2", "3"], ["y", "4", "5", ""]]).split("\n")
        expected = [header[:3], ["x", "1", "2"], ["y", "4", "5"], [], ["name", "c"], ["x", "3"]]
        self.assertEqual([row.split() for row in rows], expected)


class ReadingsTest(Case):
    def figures(self, data):
        return re.findall(r"\d+/\d+/\d+/\d+", self.succeeds(call(other_readings, data)).out)

    @needs_data
    def test_the_table_of_the_method_is_recomputed(self):
        published = ["/".join(map(str, counts)) for counts in list(TABLE_1.values())[2:]]
        others = re.findall(r"\d+/\d+/\d+/\d+", (ROOT / "docs" / "method.md").read_text("utf-8"))
        self.assertEqual(self.figures(RUDECIDE), others)
        self.assertEqual(others[:2], published)

    def test_the_first_reading_is_that_of_the_stages(self):
        methods = read_json(self.stages(TASKS) / "error-analysis.json")["methods"]
        staged = ["/".join(map(str, counts.values())) for counts in methods.values()]
        self.assertEqual(self.figures(TASKS)[:2], staged[2:])
        self.assertIn("are not the ones", call(other_readings, TASKS).out)
