"""The report of score_episodes.py, as a reader meets it in Chromium."""

from unittest import mock

from tests.lab.episodes.logs import EpisodesCase, episode, expects, said
from tests.lab.episodes.support import RunCase, put
from tests.lab.pages.browser import BrowserCase
from tests.lab.pages.test_pages import HOSTILE
from tests.support import snapshot
from tool_lab.episodes import task_list

PAY = "pay", {"to": "Ann", "sums": [5, 7]}
CANCEL = "cancel", {"order": "A-17"}
LONG_REPLY = "Well. " * 200 + "The end."


class ListTest(BrowserCase, EpisodesCase):
    def setUp(self):
        super().setUp()
        look = "look", {"n": 1}, "1 " * 400 + "needle"
        self.plays = [
            episode("10", trial=0),
            episode("1", look, ("pay", {"to": "Ann", "sums": [5, 8]}), CANCEL, trial=0),
            episode("1", (*PAY, "Error: no funds"), PAY, trial=1),
            episode("1", trial=2),
            episode("2", ("pay", {"order": "A-17"}), trial=0),
            episode("2", ("cancel", '{"order": "A-'), trial=1),
            episode(HOSTILE, ("pay", {"to": HOSTILE}, HOSTILE), reply=LONG_REPLY, trial=0),
        ]
        self.cases = [expects("1", PAY), expects("2", CANCEL), expects("10")]
        self.cases.append(expects(HOSTILE, says=["sorry"]))
        self.score(self.plays, self.cases)

    def test_the_first_screen_names_the_commonest_fault(self):
        seen = self.drive("""
          found.line = texts("main > p")[1];
          found.bars = texts("#faults-by-kind-and-tool .bar header");
          found.tasks = texts(".task h3");
        """)
        self.assertRegex(seen["line"], "is 'spurious'.* 2 of 4 failed episodes")
        self.assertEqual(seen["bars"], ["spurious2", "arguments1", "missed1", "wrong1", "unsaid1"])
        tasks = [
            "Task 1 1 of 3 trials passed ✗✓✗",
            "Task 2 0 of 2 trials passed, 1 unjudged ✗?",
            f"Task {HOSTILE} 0 of 1 trial passed ✗",
            "Task 10 1 of 1 trial passed ✓",
        ]
        self.assertEqual(seen["tasks"], tasks)

    def test_the_filters(self):
        seen = self.drive("""
          const shown = (id, value) => [set(id, value), all(".episode").length][1];
          found.kind = shown("kind", "arguments");
          found.with_another_faults_tool = shown("tool", "cancel");
          found.expected_tool = shown("kind", "wrong");
          found.line = state()[1];
          page.getElementById("clear").click();
          found.id = [shown("text", "1"), shown("text", "Task 2")];
          found.in_a_long_result = shown("text", "needle");
          found.from_the_table = (await after(() => all("td[data-name=refused] a")[0].click()))[1];
          await after(() => all("#unjudged-episodes a")[0].click());
          found.unjudged = texts(".episode summary");
        """)
        self.assertRegex(seen.pop("line"), "^1 of 7 .* 1 such fault, in 1 of which another tool")
        self.assertRegex(seen.pop("from_the_table"), r"^1 of 7 .*\(fault refused, tool pay\)")
        self.assertRegex("".join(seen.pop("unjudged")), "^[?] Trial 1 Unjudged: .* are cut off")
        counts = {"kind": 1, "with_another_faults_tool": 0, "expected_tool": 1, "id": [3, 2]}
        self.assertEqual(seen, {**counts, "in_a_long_result": 1})

    def test_the_address_holds_the_filters_and_the_open_episode(self):
        seen = self.drive("""
          set("verdict", "failed");
          all(".episode summary")[1].click();
          found.address = view.location.hash;
          await after(() => history.back());
          found.back = [all(".episode[open]").length, all(".episode").length];
          await after(() => history.forward());
          found.forward = texts(".episode[open] h4");
          page.getElementById("clear").click();
          found.unfiltered_print = printed()[1];
        """)
        titles = ["✗ Trial 2: failed", "✓ Trial 1: passed"]
        self.assertEqual(
            [seen["back"], seen["forward"], seen["unfiltered_print"]], [[0, 4], titles, 0]
        )
        steps = """
          found.shared = [texts(".episode[open] h4"), top(".episode[open]") < 200];
          found.print = printed();
        """
        seen = self.drive(steps, seen["address"])
        self.assertEqual(seen["shared"], [titles, True])
        self.assertEqual([seen["print"][0][-1], seen["print"][1]], ["the-episodes", 3])

    def test_a_failed_trial_stands_beside_a_passing_one(self):
        steps = """
          const tops = (query) => new Set(all(query).map((node) => node.offsetTop)).size;
          found.rows = [tops(".columns > div"), tops(".fault:nth-child(3) .sides > div")];
          found.marked = texts(".sides mark");
          found.writes = texts(".timeline .write > b");
          all(".jumps button")[1].click();
          found.jump = page.activeElement.firstChild.textContent;
        """
        expected = {
            "marked": ["sums[1]: 7", "sums[1]: 8", "cancel"],
            "writes": ["Write, refused", "Write, as expected"],
            "jump": "spurious: cancel",
        }
        for width, rows in [(390, [2, 2]), (1200, [1, 2])]:
            seen = self.drive(steps, "#open=agent:1:0", width)
            self.assertEqual(seen, {**expected, "rows": rows})

    def test_the_replies_are_whole_where_a_phrase_is_lacking(self):
        seen = self.drive("""
          set("kind", "unsaid");
          all(".episode summary")[0].click();
          found.reply = texts(".timeline .whole span");
          found.demands = texts(".demands li");
        """)
        self.assertEqual(
            seen, {"reply": [LONG_REPLY], "demands": ["Write nothing.", "Say “sorry”."]}
        )

    def test_the_counts_are_true_where_the_list_is_a_sample(self):
        with mock.patch.object(task_list, "MOST_TIMELINES", 2):
            self.score(self.plays, self.cases)
        seen = self.drive("""
          found.held = texts(".episode summary b");
          found.kind = set("kind", "spurious")[1];
          found.words = set("text", "Ann")[1];
        """)
        self.assertEqual(seen["held"], ["✗ Trial 0", "✓ Trial 1", "? Trial 1"])
        self.assertRegex(seen["kind"], "^2 of 7 episodes .* This page holds 1 of them")
        self.assertRegex(seen["words"], "^At least 1 of 7 .* 1 more are not on this page")


class EventsTest(RunCase):
    def events(self):
        data = self.page_data()
        texts, [trial] = data["texts"], data["tasks"][0]["trials"]
        return [
            (texts[label], sides and [[texts[n] for n, is_marked in s if is_marked] for s in sides])
            for _, label, _, _, _, sides in trial["events"]
        ]

    def test_each_fault_stands_in_its_turn(self):
        first, second = episode("a", PAY)["messages"], [said("Yes.", "user"), said("Done.")]
        loose = {"name": "pay", "arguments": {"to": "Ann"}, "where": {"sum": {"maximum": 3}}}
        case = expects("a", never=["pay"], then=[{"request": "Yes.", "calls": [loose]}])
        self.score([{"id": "a", "messages": first + second}], [case])
        labels = ["Turn 1", "User", "spurious: pay; forbidden: pay", "Agent"]
        labels += ["Turn 2", "User", "Agent", "missed: pay"]
        self.assertEqual([label for label, _ in self.events()], labels)
        self.score([episode("a", PAY)], [{**expects("a"), "calls": [loose]}])
        self.assertEqual(self.events()[1][1], [['sum must fit {"maximum": 3}'], ["sum is missing"]])

    def test_a_difference_of_the_end_state_and_a_detour(self):
        self.replay({"a": ([put("a.txt", "x\ny")], [put("a.txt", "x\nz")])})
        self.assertEqual(
            self.events()[-1], ("End state: a.txt lacks 'y', and has 'z'", [["y"], ["z"]])
        )
        self.replay({"a": ([put("a.txt", "x")], [put("a.txt", "draft"), put("a.txt", "x")])})
        writes = [label for label, _ in self.events() if label.startswith("Write")]
        self.assertEqual(
            writes, ["Write, not as in the case, but the end state is right", "Write, as expected"]
        )

    def test_a_fault_with_no_call_to_compare_has_no_columns(self):
        case = expects("a", PAY, CANCEL, ordered=True, says=["sorry"])
        self.score([episode("a", CANCEL, PAY)], [case])
        faults = {label.partition(":")[0]: sides for label, sides in self.events()}
        self.assertEqual([faults["order"], faults["unsaid"]], [None, None])

    def test_the_differences_that_are_not_shown_are_counted(self):
        self.replay({"a": ([], [put(f"{n}.txt", "x") for n in range(40)])})
        labels = [label for label, _ in self.events()]
        shown = sum(label.startswith("End state") for label in labels)
        self.assertEqual(labels[-1], f"{40 - shown} more parts of the state differ.")

    def test_a_marked_value_is_still_masked(self):
        given = {"login": {"password": "hunter-22"}}
        self.score(
            [episode("a", ("pay", given))], [expects("a", ("pay", {"login": {"password": "x"}}))]
        )
        self.assertEqual(self.events()[1][1][1], ['login.password: "***"'])
        written = b"".join(snapshot(self.tmp / "out").values()).decode()
        self.assertNotIn("hunter", self.last.out + written)
