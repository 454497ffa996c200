"""Requests written for these tests, with the calls that a reader of each would make."""

import json
import random
import unittest
from datetime import date

from tool_lab.assembler.candidates import offers
from tool_lab.assembler.choosers.rules import by_rules
from tool_lab.assembler.context import Context
from tool_lab.assembler.router import assembler
from tool_lab.assembler.types import FAMILIES
from tool_lab.core.types import Catalog, Message, Task, Tool
from tool_lab.formats.validation import fits


def of(kind, description="", **more):
    return {"type": kind, "description": description, **more}


def tool(name, description, required, **properties):
    return Tool(name, description, of("object", properties=properties, required=required.split()))


TRAIN = tool(
    "book_train",
    "Book train tickets between two cities.",
    "origin destination",
    origin=of("string", "The city to leave from."),
    destination=of("string", "The city to go to."),
    day=of("string", "The travel date, as DD.MM.YYYY."),
    tickets=of("integer", "How many tickets.", maximum=9),
    fare=of("string", enum=["economy", "business"]),
    bicycle=of("boolean", "Whether to bring a bicycle."),
)
TIMER = tool(
    "start_timer",
    "Start a countdown timer.",
    "seconds",
    seconds=of("integer", "The length in seconds."),
    label=of("string", "A label."),
)
TIP = tool(
    "add_tip",
    "Add a tip to a bill.",
    "bill rate",
    bill=of("number", "The bill in dollars."),
    rate=of("number", "The tip, as a fraction."),
)
ITEM = of(
    "object",
    properties={"sku": of("string", "The product code."), "quantity": of("integer")},
    required=["sku", "quantity"],
)
ORDER = tool("place_order", "Place an order for products.", "items", items=of("array", items=ITEM))
TOOLS = [TRAIN, TIMER, TIP, ORDER]


def decide(text, tools=TOOLS, without=(), today=None):
    return assembler(by_rules, frozenset(without), today)([Task("", text, Catalog(tools))])[0]


def calls(*args, **more):
    return [call[:2] for call in decide(*args, **more).calls]


def values(text, schema, system="", today=None):
    one = tool("f", "", "x", x=schema)
    task = Task("", text, Catalog([one]), (Message("system", system),))
    [argument] = offers(Context(task, frozenset(), today))(one)
    return [candidate.value for candidate in argument.candidates]


class CandidatesTest(unittest.TestCase):
    def test_each_family(self):
        for text, schema, expected in [
            ("about two hundred and five", of("integer"), 205),
            ("some 1,250.5 of them", of("number"), 1250.5),
            ("a budget of $1.5 million", of("integer"), 1_500_000),
            ("down to -4 degrees", of("integer"), -4),
            ("a rate of 7%", of("number", "As a decimal."), 0.07),
            ("for 3 km", of("integer", "In meters."), 3000),
            ("call it “Plan B: go”", of("string"), "Plan B: go"),
            ("write to ann@example.org.", of("string", "An email address."), "ann@example.org"),
            ("the fastest please", of("string", enum=["CHEAPEST", "FASTEST"]), "FASTEST"),
            ("nothing here", of("integer", default=30), 30),
            ("on the 3rd of May 2027", of("string", format="date"), "2027-05-03"),
            (
                "at 4:30 pm on May 3, 2027",
                of("string", "YYYY-MM-DD HH:MM:SS"),
                "2027-05-03 16:30:00",
            ),
            ("for Oslo, Rome and Bern", of("array", items=of("string")), ["Oslo", "Rome", "Bern"]),
            (
                "of [[1, 2], [3, 4]]",
                of("array", items=of("array", items=of("number"))),
                [[1.0, 2.0], [3.0, 4.0]],
            ),
            (
                "width 3, height 4",
                of("object", properties={"height": of("integer"), "width": of("integer")}),
                {"width": 3, "height": 4},
            ),
            (
                "use 5",
                {
                    "anyOf": [of("null"), {"$ref": "#/properties/x/$defs/n"}],
                    "$defs": {"n": of("integer")},
                },
                5,
            ),
        ]:
            self.assertEqual(json.dumps(values(text, schema)[0]), json.dumps(expected), text)

    def test_a_relative_date_needs_a_stated_today(self):
        schema, friday = of("string", format="date"), date(2027, 1, 1)
        self.assertEqual(values("tomorrow", schema, today=friday)[0], "2027-01-02")
        self.assertEqual(values("next Friday", schema, today=friday)[0], "2027-01-08")
        self.assertEqual(
            values("yesterday", schema, system="Today is 2027-01-01.")[0], "2026-12-31"
        )
        self.assertFalse([value for value in values("tomorrow", schema) if value[0].isdigit()])

    def test_at_most_twenty(self):
        self.assertEqual(len(values(" and ".join(map(str, range(100))), of("integer"))), 20)

    def test_weekdays_go_the_right_way(self):
        schema, wednesday = of("string", format="date"), date(2027, 1, 13)
        for text, day in {
            "last Friday": 8,
            "on Friday": 15,
            "last Wednesday": 6,
            "3 days ago": 10,
        }.items():
            self.assertEqual(values(text, schema, today=wednesday)[0], f"2027-01-{day:02}", text)

    def test_each_unit_of_time(self):
        schema = of("integer", "The length in seconds.")
        for unit, seconds in {"minutes": 60, "hours": 60 * 60, "days": 24 * 60 * 60}.items():
            self.assertEqual(values(f"for 2 {unit}", schema)[0], 2 * seconds)


class RulesTest(unittest.TestCase):
    def test_one_call_with_the_words_behind_it(self):
        text = (
            "Book two business train tickets to Bern from Basel on 3 May 2027, without a bicycle."
        )
        [call] = decide(text).calls
        expected = {
            "origin": "Basel",
            "destination": "Bern",
            "day": "03.05.2027",
            "tickets": 2,
            "fare": "business",
            "bicycle": False,
        }
        self.assertEqual((call.name, call.arguments), ("book_train", expected))
        self.assertEqual((call.words["tickets"], call.words["day"]), ("two", "3 May 2027"))

    def test_both_reasons_to_refuse(self):
        for text, reason in [
            ("Who painted the Mona Lisa?", "no function is relevant"),
            ("Please start the timer.", "needs seconds"),
        ]:
            found = decide(text)
            self.assertEqual(found.calls, ())
            self.assertIn(reason, found.reason)
        self.assertTrue(calls("Who painted the Mona Lisa?", without=["refusal"]))

    def test_several_calls(self):
        text = "Start timers for 2 minutes and 5 minutes. Also add a 15% tip to the $80 bill."
        timers = [("start_timer", {"seconds": 120}), ("start_timer", {"seconds": 300})]
        self.assertEqual(calls(text), [*timers, ("add_tip", {"bill": 80.0, "rate": 0.15})])
        # What is then left over keeps it from the part that it has.
        single = decide(text, without=["several-calls"])
        self.assertEqual(single.calls, ())
        self.assertIn("minutes", single.reason)
        made = calls(text, without=["several-functions", "refusal"])
        self.assertEqual(len({name for name, _ in made}), 1)

    def test_two_arguments_do_not_take_the_same_words(self):
        gcd = [tool("gcd", "Greatest common divisor.", "n1 n2", n1=of("integer"), n2=of("integer"))]
        self.assertEqual(calls("gcd of 12 and 18", gcd), [("gcd", {"n1": 12, "n2": 18})])
        self.assertEqual(
            calls("gcd of 12 and 18", gcd, ["joint-choice", "several-calls", "refusal"]),
            [("gcd", {"n1": 12, "n2": 12})],
        )
        self.assertEqual(
            [tuple(a.values()) for _, a in calls("gcd of (12, 18) and (7, 21)", gcd)],
            [(12, 18), (7, 21)],
        )

    def test_a_list_of_several_objects(self):
        found = calls("Place an order: sku AB12 with quantity 3, and sku CD34 with quantity 5.")
        self.assertEqual(
            found,
            [
                (
                    "place_order",
                    {"items": [{"sku": "AB12", "quantity": 3}, {"sku": "CD34", "quantity": 5}]},
                )
            ],
        )

    def test_a_value_outside_the_schema_is_never_used(self):
        decision = decide("Book 40 train tickets from Basel to Bern")
        self.assertEqual((decision.calls, decision.missing), ((), ("book_train", "tickets")))
        self.assertEqual(calls("Start a timer for 30 seconds", without=["numbers", "units"]), [])

    def test_any_text_and_any_schema_give_calls_that_fit(self):
        rng = random.Random(1)
        pieces = [
            *"[](){}'\"`,.:%$&-\n",
            "book",
            "train",
            "from",
            "to",
            "and",
            "Bern",
            "3",
            "1e99",
            "9" * 400,
            "May 31st",
            "99:99",
            "tomorrow",
            "in 999 weeks",
            "東京",
            "tip",
            "order",
            "timer",
            "\u0130",
            "1/2",
            "2nd",
            *"not don't deleted half past pm million per hours не пол часа на - ½ ²".split(),
        ]
        loop = {
            "type": "object",
            "properties": {key: {"$ref": "#"} for key in "abcdefgh"},
            "required": ["a"],
        }
        odd = {
            "properties": {
                "": True,
                "a": {"type": ["null"], "enum": 3},
                "b": {"items": [1], "pattern": "("},
                "c": of("string", enum=[None, 1, []]),
                "d": of("array"),
            },
            "required": 7,
        }
        tools = [*TOOLS, Tool("loop", "book", loop), Tool("odd", "order", odd), Tool("bare")]
        for size in [*range(40)] * 5 + [5000]:
            text = " ".join(rng.choices(pieces, k=size))
            offered = {one.name: one for one in rng.sample(tools, 3)}
            for name, arguments in calls(
                text,
                list(offered.values()),
                ["refusal", rng.choice(FAMILIES)],
                today=date(2027, 1, 1),
            ):
                self.assertTrue(fits(arguments, offered[name].parameters, offered[name].parameters))
                json.dumps(arguments, allow_nan=False)

    def test_a_call_that_breaks_a_rule_of_the_whole_schema_is_not_made(self):
        both = TIMER._replace(parameters={**TIMER.parameters, "not": {"required": ["seconds"]}})
        decision = decide("Start a timer for 30 seconds", [both])
        self.assertEqual((decision.pick, decision.calls), ("none", ()))
        self.assertIn("fit the schema of start_timer", decision.reason)
