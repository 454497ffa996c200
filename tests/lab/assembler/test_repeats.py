"""Which values go together in each of several calls."""

import unittest

from tests.lab.assembler.test_calls import decide, of, tool


def made(text, own):
    """The values of each call, whatever its confidence."""
    decision = decide(text, [own])
    return [tuple(call.arguments.values()) for call in decision.calls or decision.withheld]


class RepeatsTest(unittest.TestCase):
    def test_a_pair_that_is_worded_as_the_first_is_a_further_call(self):
        route = tool(
            "get_route",
            "Get a sailor's route.",
            "sailor year",
            sailor=of("string"),
            year=of("integer"),
        )
        text = "Get the route of Ida Lund in 1642 and Per Holm in 1534"
        self.assertEqual(made(text, route), [("Ida Lund", 1642), ("Per Holm", 1534)])
        text = "Get the route of Ida Lund in 1642, since Per Holm wrote of it"
        self.assertEqual(made(text, route), [("Ida Lund", 1642)])

    def test_lists_are_dealt_to_twin_arguments_in_turn(self):
        point = of("array", items=of("integer"))
        gap = tool("get_gap", "Get the gap.", "spotA spotB", spotA=point, spotB=point)
        text = "Get the gap for [1, 2] and [3, 4], [5, 6] and [7, 8]"
        self.assertEqual(made(text, gap), [([1, 2], [3, 4]), ([5, 6], [7, 8])])

    def test_a_word_that_is_no_unit_may_follow_each_value(self):
        area = tool("get_area", "Get a disc's area.", "radius", radius=of("integer"))
        text = "Get the area of a disc of radius 2 units, 4 units, and 6 units"
        self.assertEqual(made(text, area), [(2,), (4,), (6,)])

    def test_a_listed_number_does_not_fall_to_an_optional_argument(self):
        logs = tool("get_logs", "Get logs.", "run_id", run_id=of("integer"), tail=of("integer"))
        self.assertEqual(made("Get the logs for runs 71 and 79", logs), [(71,), (79,)])

    def test_an_amount_is_not_taken_from_the_argument_that_has_its_unit(self):
        water = tool("water_bed", "Water a bed.", "bed", bed=of("integer"), minutes=of("integer"))
        self.assertEqual(made("Water bed 2 for 15 minutes", water), [(2, 15)])
        self.assertEqual(made("Water for 15 minutes", water), [])

    def test_a_preposition_may_stand_before_each_value(self):
        day = of("string", enum=["Monday", "Tuesday", "Wednesday"])
        menu = tool("get_menu", "Get the canteen's menu.", "day", day=day)
        text = "Get the menu on Monday and on Wednesday"
        self.assertEqual(made(text, menu), [("Monday",), ("Wednesday",)])

    def test_listed_codes_are_no_town_and_its_region(self):
        codes = of("array", items=of("string"))
        quotes = tool("get_quotes", "Get share prices.", "symbols", symbols=codes)
        text = "Get the share prices of AB, CD and EF"
        self.assertEqual(made(text, quotes), [(["AB", "CD", "EF"],)])

    def test_an_unknown_verb_with_its_object_asks_for_a_further_tool(self):
        tools = [
            tool("knead_dough", "Knead dough.", "minutes", minutes=of("integer")),
            tool("preheat_oven", "Preheat the oven.", "degrees", degrees=of("integer")),
        ]
        decision = decide(
            "Knead the dough for 8 minutes and preheat the oven to 220 degrees", tools
        )
        self.assertEqual(
            [call[:2] for call in decision.calls],
            [("knead_dough", {"minutes": 8}), ("preheat_oven", {"degrees": 220})],
        )
