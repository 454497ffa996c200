"""Values side by side, of which only the last has the unit, the scale or the month."""

import unittest

from tests.lab.assembler.test_calls import calls, of, tool
from tests.lab.assembler.test_values import CLOCK, DAY, SECONDS, WEDNESDAY


class EndingsTest(unittest.TestCase):
    def gives(self, names, schema, expected):
        """Each phrase has the values of all its calls, in a row."""
        own = [tool("find_slots", "Find slots.", names, **dict.fromkeys(names.split(), schema))]
        for phrase, values in expected.items():
            made = calls(f"Find slots {phrase}", own, today=WEDNESDAY)
            self.assertEqual([one for _, given in made for one in given.values()], values, phrase)

    def test_a_unit_holds_for_the_numbers_before_it(self):
        self.gives(
            "start end",
            of("number", "In metres."),
            {
                "between 3 and 5 km": [3000, 5000],
                "of 10 by 20 feet": [3.048, 6.096],
                "from 500 m to 2 km": [500, 2000],
                "from 500 to 2 km": [500, 2000],
                "from 5 to 1500 m": [5, 1500],
                "from 5 to 1500 mm": [0.005, 1.5],
            },
        )
        self.gives("length", SECONDS, {"of 5, 10 and 15 minutes": [300, 600, 900]})

    def test_so_do_a_percent_sign_and_a_scale_of_degrees(self):
        self.gives("min_rate max_rate", of("number", "As a decimal."), {"at 3-5%": [0.03, 0.05]})
        self.gives(
            "start end",
            of("number", "In Celsius."),
            {
                "between 50 and 68 degrees Fahrenheit": [10, 20],
                "between 50° and 68°F": [],
                "between 5° and 8°C": [5, 8],
                "between 5 and 10 degrees below zero": [],
            },
        )

    def test_a_comma_alone_shares_no_unit(self):
        fields = {"parcel": of("integer"), "weight": of("number", "In grams.")}
        weigh = [tool("log_parcel", "Log a parcel.", "parcel weight", **fields)]
        made = calls("Log parcel 12, 3 kg", weigh)
        self.assertEqual(made, [("log_parcel", {"parcel": 12, "weight": 3000})])

    def test_a_scale_may_or_may_not_be_shared(self):
        self.gives(
            "min_price max_price",
            of("number", "In dollars."),
            {
                "between 200 and 300 thousand dollars": [],
                "between two and three hundred": [],
                "for $200-300k": [],
                "for $2-3M": [],
                "from $2 to $3m": [],
                "from $2m to $3m": [2_000_000, 3_000_000],
                "between $200k and $300k": [200_000, 300_000],
                "from 500 to 2k": [500, 2000],
                "from 0 to 2k": [0, 2000],
                "from 5 to 2000": [5, 2000],
            },
        )

    def test_a_time_may_be_in_the_half_of_the_other(self):
        self.gives(
            "start end",
            CLOCK,
            {
                "from 7:30 to 9 pm": [],
                "from 10 am to 6:30": [],
                "from 07:30 to 9 pm": ["07:30", "21:00"],
                "from 9:30 to 5 pm": ["09:30", "17:00"],
                "from 10 pm to 2 am": ["22:00", "02:00"],
                "from 7 am to 9 pm": ["07:00", "21:00"],
            },
        )

    def test_no_period_runs_backwards_by_a_guess(self):
        self.gives(
            "start end",
            DAY,
            {
                "from 28 December to 3 January 2027": [],
                "from 28 December 2026 to 3 January": [],
                "from 28 May to the 3rd": [],
                "from Monday to Friday": [],
                "from Friday to Monday": ["2026-03-13", "2026-03-16"],
                "from 4 May 2026 to 1 May 2026": ["2026-05-04", "2026-05-01"],
            },
        )

    def test_a_day_may_be_in_the_week_or_the_month_of_the_next(self):
        self.gives(
            "day",
            DAY,
            {
                "on the 15th and 16th of May": [],
                "on Thursday and Friday next week": [],
                "on 1 May and 2 May next year": [],
                "in May, on the 15th": [],
                "on Friday in May": [],
                "on Friday. Today is 2 April 2026": ["2026-04-03"],
                "on Friday, if we may": ["2026-03-13"],
                "on the 28th and 3 April": ["2026-03-28", "2026-04-03"],
                "on the 15th and the 20th": ["2026-03-15", "2026-03-20"],
                "on Thursday and next Monday": ["2026-03-12", "2026-03-16"],
                "for tomorrow and Friday next week": ["2026-03-12", "2026-03-20"],
            },
        )
