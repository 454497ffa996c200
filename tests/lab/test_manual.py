"""The README and the docs, tried as a reader would."""

import re
import shlex
import shutil
import subprocess

from tests import support
from tests.support import ROOT, SHIPPED, Case, read_json, spawn

README = (ROOT / "README.md").read_text("utf-8")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(text):
    """Each command of the `sh` blocks, and of the README's table, as a list of words."""
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.S)).replace("\\\n", " ")
    lines = blocks.splitlines() + re.findall(r"\| `(python3 [^`]*)` \|", text)
    return [shlex.split(line, comments=True) for line in lines]


class ManualTest(Case):
    def clone(self):
        clone = self.bundle()
        for folder in ("tool_lab", "extras", "examples"):
            shutil.copytree(ROOT / folder, clone / folder)
        return clone

    def test_every_offline_command_runs(self):
        clone, ran = self.clone(), 0
        for page in PAGES:
            for program, *arguments in commands(page.read_text("utf-8")):
                if arguments == ["-m", "unittest"] or "BFCL" in arguments:
                    continue  # The first is running now, and the second has its own test.
                with self.subTest(page=page.name, arguments=arguments):
                    if program == "python3":
                        self.succeeds(spawn(*arguments, cwd=clone))
                    elif not shutil.which(program):
                        continue  # macOS has no sha256sum.
                    else:
                        subprocess.run(
                            [program, *arguments], cwd=clone, check=True, capture_output=True
                        )
                    ran += 1
        self.assertGreater(ran, 10)
        self.assertTrue((clone / "out" / "report.html").exists())

    @support.needs_data
    def test_the_bfcl_command(self):
        [command] = [words[1:] for words in commands(README) if "BFCL" in words]
        bfcl = support.DATA / "bfcl"
        paths = {"BFCL": bfcl / "data", "RESULTS": bfcl / "results" / "glyphh-ada-1.1"}
        self.succeeds(spawn(*(paths.get(word, word) for word in command), cwd=self.clone()))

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
                    self.assertIn(anchor, [heading.replace(" ", "-") for heading in headings])
