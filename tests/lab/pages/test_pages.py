from html.parser import HTMLParser

from tests.lab.bfcl.test_scoring import BfclCase
from tests.lab.support import EXAMPLE
from tool_lab.pages.filtered_list import fair_sample

HOSTILE = '</script><img src=x onerror="document.title=1">&amp;'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href", "onerror")]

    def handle_data(self, data):
        self.text += data


class ReportsTest(BfclCase):
    def page(self):
        page = Page(self.report())
        self.assertEqual(page.tags.count("script"), 2)  # the errors as data, and the code
        outside = {link for link in page.links if not link.startswith("#")}
        self.assertLessEqual(outside, {"data:,", "rows.csv", "bfcl-scores.json"})
        return page

    def test_the_comparison_opens_with_the_answer_and_ends_with_its_inputs(self):
        # BM25 makes one spurious pick and one miss here, and doing nothing three misses.
        result = self.compare(
            *self.small(), "--methods", "always_none,bm25_description", "--cost", "spurious=1.5"
        )
        page = self.page()
        headline = self.last.out.replace("\n  ", " ").partition("\n")[0]
        self.assertIn(f'class="answer">{headline}<', self.report())
        for expected in (result["signature"], *result["inputs"].values()):
            self.assertIn(expected, page.text)
        self.assertLessEqual({"rows.csv", "#the-errors"}, set(page.links))
        winners = [tuple(found.values()) for found in result["cheapest_by_spurious_price"]]
        self.assertEqual(winners, [(0, "bm25_description"), (2, "always_none")])
        self.assertIn("until a spurious pick costs 2; then always_none", page.text)

    def test_a_chart_is_drawn_only_if_it_says_something(self):
        for flags, charts in [
            (["--methods", "first"], 0),
            (["--cost", "spurious=0,missed=0,wrong=0"], 1),
            (["--methods", "subword"], 1),
            (["--cost", "spurious=1e12,missed=1e-300,wrong=0.3333333"], 1),
            (["--cost", "spurious=1e12,wrong=0.3333333"], 2),
        ]:
            self.compare(*EXAMPLE, *flags)
            self.assertEqual(self.page().tags.count("figure"), charts, flags)

    def test_users_text_stays_text(self):
        self.score(
            self.data, "<img>=" + str(self.run_folder(multiple=[HOSTILE])), self.run_folder("b")
        )
        self.assertNotIn("img", self.page().tags)

    def test_rare_kinds_stay_whole(self):
        kept = fair_sample({"many": range(9000), "few": range(10), "more": range(20_000)}, 5000)
        self.assertEqual([len(rows) for rows in kept.values()], [2495, 10, 2495])
