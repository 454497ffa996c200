"""The README and the docs, tried as a reader would."""

import re
import shlex
import shutil
import subprocess

from tests.lab.test_commands import SCRIPTS
from tests.support import ROOT, SHIPPED, Case, call, read_json, spawn
from tool_lab import compare
from tool_lab.readers.catalogs.tool_lists import DESCRIPTION_COLUMNS, NAME_COLUMNS
from tool_lab.readers.pick_columns import CONFIDENCE_COLUMNS, EITHER, PICK_COLUMNS
from tool_lab.readers.requests.roles import COLUMNS, SECOND_CHOICES

README = (ROOT / "README.md").read_text("utf-8")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# How each printout begins.
PRINTOUTS = (
    r"Ship|Do not decide|Passed:|agent passes|\d+ episodes?:|No findings|Wrote|ours =|\w+ is right"
)


def commands(text):
    """Each command of the `sh` blocks, and of the README's table, as a list of words."""
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.S)).replace("\\\n", " ")
    lines = blocks.splitlines() + re.findall(r"\| `(python3 [^`]*)` \|", text)
    return [shlex.split(line, comments=True) for line in lines]


def timeless(text):
    """A printout without what differs from one run to the next: times, and the seal over them."""
    return " ".join(re.sub(r"[\d.]+ m?s\b|\b[0-9a-f]{64}\b", "", text).split())


class ManualTest(Case):
    def clone(self):
        clone = self.bundle()
        for folder in ("tool_lab", "examples"):
            shutil.copytree(ROOT / folder, clone / folder)
        return clone

    def test_every_offline_command_runs(self):
        clone, ran = self.clone(), 0
        for page in PAGES:
            printed = ""
            for program, *arguments in commands(page.read_text("utf-8")):
                if arguments == ["-m", "unittest"]:
                    continue  # It is running now.
                with self.subTest(page=page.name, arguments=arguments):
                    if program == "python3":
                        printed += self.succeeds(spawn(*arguments, cwd=clone)).out
                    elif not shutil.which(program):
                        continue  # macOS has no sha256sum.
                    else:
                        subprocess.run(
                            [program, *arguments], cwd=clone, check=True, capture_output=True
                        )
                    ran += 1
            for shown in re.findall(
                rf"```text\n((?:{PRINTOUTS}) .*?)```",
                page.read_text("utf-8"),
                re.S,
            ):
                self.assertIn(timeless(shown), timeless(printed), page.name)
        self.assertGreater(ran, 20)
        self.assertTrue((clone / "out" / "report.html").exists())

    def test_every_accepted_column_is_listed(self):
        text = (ROOT / "docs" / "inputs.md").read_text("utf-8")
        text += call(compare, "--help").out
        lists = [*COLUMNS.values(), *SECOND_CHOICES.values(), NAME_COLUMNS, DESCRIPTION_COLUMNS]
        lists += [PICK_COLUMNS, EITHER, CONFIDENCE_COLUMNS]
        words = set(re.findall(r"\w+", text))
        self.assertEqual({name for names in lists for name in names} - words, set())

    def test_every_flag_is_in_the_manual(self):
        told = set(re.findall(r"--[a-z-]+", "".join(page.read_text("utf-8") for page in PAGES)))
        for script in SCRIPTS:
            flags = re.findall(r"^  (--[a-z-]+)", spawn(script, "--help").out, re.M)
            self.assertEqual(set(flags) - told, set(), script)

    def test_the_figures_in_the_readme_are_the_runs(self):
        result = read_json(SHIPPED / "error-analysis.json")
        for method, counts in result["methods"].items():
            cells = [f"`{method}`", *map(str, counts.values()), f"{counts['correct'] / 300:.1%}"]
            self.assertIn(f"| {' | '.join(cells)} |", README)
        sentence = "fixes {fixed} rows and breaks {broken}; {both_correct} are correct both ways "
        sentence += "and {both_wrong} neither"
        self.assertIn(sentence.format(**result["paired"]), " ".join(README.split()))

    def test_every_link_within_the_project_leads_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(
                r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")
            ):
                target = page.parent / path
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                    self.assertIn(
                        anchor,
                        [re.sub("[.?,]", "", heading).replace(" ", "-") for heading in headings],
                    )
