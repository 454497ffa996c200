"""Phrases with the values that they mean, worked out by hand. None is a refusal."""

import unittest
from datetime import date
from itertools import product

from tests.lab.assembler.test_calls import decide, of, tool

WEDNESDAY = date(2026, 3, 11)
DAY, CLOCK = of("string", format="date"), of("string", "The time, as HH:MM.")
SECONDS = of("integer", "How long, in seconds.")


class ValuesCase(unittest.TestCase):
    about, opening = "Set the level.", "Set the level to "

    def means(self, schema, expected, today=WEDNESDAY):
        level = [tool("set_level", self.about, "level", level=schema)]
        for phrase, value in expected.items():
            with self.subTest(phrase):
                made = decide(self.opening + phrase, level, today=today).calls
                self.assertEqual(
                    [c.arguments["level"] for c in made], [value] * (value is not None)
                )

    def refuses(self, schema, phrases):
        self.means(schema, dict.fromkeys(phrases.split("|")))


class EnglishTest(ValuesCase):
    def test_numbers(self):
        self.means(
            of("number"),
            {
                "zero": 0, "forty-two": 42, "a hundred and one": 101, "twelve hundred": 1200,
                "nine million eighty thousand and five": 9_080_005, "two dozen": 24,
                "2 million 300 thousand": 2_300_000, "1 234 567": 1_234_567, "1.250,75": 1250.75,
                "12,34,567": 1_234_567, ".25": 0.25, "2.5e3": 2500, "7.5k": 7500, "$3m": 3_000_000,
                "-1.5M": -1_500_000, "negative six": -6, "\u22128": -8, "six point two five": 6.25,
                "3/8": 0.375, "2 1/2": 2.5, "1½": 1.5, "three fifths": 0.6,
                "half a million": 500_000,
                "a million and a half": 1_500_000, "four and a quarter": 4.25, "about 9": 9,
            },
        )  # fmt: skip

    def test_what_is_no_one_number(self):
        self.refuses(
            of("number"), "a few|hundreds|3 or 4|3-4|between 3 and 4|more than 5|5 or less"
        )
        self.refuses(
            of("number"),
            "almost 5|5 and a bit|1,5|2 squared|2 + 3|half of 10|10% of 50|twice 5|5kk",
        )
        self.refuses(of("number"), "nineteen eighty four|5 ft 10 in|5 k")
        self.refuses(of("integer"), "2.5|a half")
        self.refuses(of("number"), "5 over 9|the root of 16|7 thou|6 cubed|twenty-three ninths")
        self.refuses(of("number"), "4 percent less|2 in 5|double 4|3 to the power 2|5 +")
        self.means(of("number"), {"3 hundred and 7": 307, "5 apples": 5, "4, thanks": 4})

    def test_units(self):
        self.means(of("number", "In metres."), {"2 km": 2000, "5 ft 10 in": 1.778, "5m": 5, "7": 7})
        self.means(of("number", "Mass (kg)."), {"500 grams": 0.5, "10 pounds": 4.5359237})
        self.means(of("number", "In m/s."), {"36 km/h": 10, "18 kilometres per hour": 5})
        self.means(of("number", "In square metres."), {"2 hectares": 20_000, "3 m²": 3})
        self.means(
            of("number", "In °C."), {"212 degrees Fahrenheit": 100, "5 degrees below zero": -5}
        )
        self.means(of("integer", "In cents."), {"$2.50": 250, "3 euros": None})
        self.means(of("number", "In percent."), {"7%": 7})
        self.refuses(of("number", "In metres."), "3 furlongs|3 kg|3%|1m75|4 m2|6 in")

    def test_durations(self):
        self.means(
            SECONDS,
            {
                "a minute": 60, "half an hour": 1800, "three quarters of an hour": 2700, "5m": 300,
                "2h15m": 8100, "two and a half hours": 9000, "an hour and a half": 5400,
                "1 day, 2 hours and 3 minutes": 93_780, "a fortnight": 1_209_600, "2'": 120,
            },
        )  # fmt: skip
        self.refuses(SECONDS, "a month|500 ms|5 to 10 minutes|an hour or two|2 hours and 10")
        self.refuses(SECONDS, "an hour minus 5 minutes|10 minutes less than an hour|some minutes")
        self.means(of("string", format="duration"), {"90 minutes": "PT1H30M", "1.5 seconds": None})

    def test_dates(self):
        days = {
            "today": "03-11", "the day before yesterday": "03-09", "Friday": "03-13",
            "last Sunday": "03-08", "next Tuesday": "03-17", "Friday next week": "03-20",
            "in 3 days": "03-14", "two weeks ago": "02-25", "a month from today": "04-11",
            "April the 2nd": "04-02", "the 15th": "03-15", "4/15": "04-15", "15.4.2026": "04-15",
            "Mon, 16 March": "03-16", "the first Tuesday of October": "10-06",
            "2026 May 4": "05-04",
            "the last day of next month": "04-30", "three days before Christmas": "12-22",
            "31-Oct-26": "10-31", "April 5th, '26": "04-05", "Friday the 13th": "03-13",
        }  # fmt: skip
        self.means(DAY, {phrase: f"2026-{day}" for phrase, day in days.items()})
        self.means(of("string", "As MM/DD/YYYY."), {"2 April": "04/02/2026"})

    def test_what_is_no_one_day(self):
        self.refuses(DAY, "31 April|29 February 2027|04/05/2026|10 February|Tuesday, 16 March")
        self.refuses(DAY, "next Friday|Wednesday|next week|May 2027|July 13 to 15|before Friday")
        self.refuses(DAY, "every Monday|Good Friday|tomorrow week|2 business days from today")
        self.refuses(DAY, "the fifth Monday of April|the Friday before Christmas|today or tomorrow")

    def test_a_date_with_a_part_that_was_not_read(self):
        self.refuses(DAY, "many long weeks from 3 June 2026")
        self.refuses(DAY, "3 June of 28|June 3, 28|Monday the ninth|the eve of June 3")

    def test_without_today_no_year_is_guessed(self):
        told = of("string", "As YYYY-MM-DD, such as 2023-01-31.")
        phrases = {"2 April": None, "2 April, in 2027": "2027-04-02"}
        phrases["next Saturday, which is 7 March 2026"] = "2026-03-07"
        phrases["tomorrow. Today is Monday, 2 March 2026."] = "2026-03-03"
        self.means(told, phrases, today=None)

    def test_times(self):
        self.means(
            CLOCK,
            {
                "3pm": "15:00", "12 am": "00:00", "noon": "12:00", "21:05": "21:05",
                "330 p.m.": "15:30",
                "a quarter to noon": "11:45", "five to midnight": "23:55", "20 past 3pm": "15:20",
                "nine oh five am": "09:05", "eight tonight": "20:00", "1 at night": "01:00",
                "tomorrow morning at 6": "06:00", "half past two in the afternoon": "14:30",
            },
        )  # fmt: skip
        self.refuses(
            CLOCK, "7|7 o'clock|25:00|7:75|15 am|9-11am|before 5pm|5 pm EST|5 pm Oslo time"
        )
        moment = {"tomorrow at 5 pm": "2026-03-12T17:00:00Z", "tomorrow": None, "5 pm": None}
        self.means(of("string", format="date-time"), moment)

    def test_a_small_hour_needs_its_half_of_the_day(self):
        self.means(CLOCK, {"ten to twelve in the morning": "11:50", "12 in the morning": "00:00"})
        self.refuses(CLOCK, "1:15|3:30|5:45")
        self.means(CLOCK, {"03:30": "03:30", "3:30 pm": "15:30", "6:30": "06:30", "3h30": "03:30"})

    def test_a_time_may_follow_its_date_at_once(self):
        self.means(
            of("string", "As YYYY-MM-DD HH:MM."),
            {
                "tomorrow 5pm": "2026-03-12 17:00", "Friday 09:15": "2026-03-13 09:15",
                "1 May 9am": "2026-05-01 09:00", "3 June 10 pm": "2026-06-03 22:00",
                "7 May 11:00": "2026-05-07 11:00", "May, 7th 2027 8 am sharp": "2027-05-07 08:00",
                "8/May 2 am": "2026-05-08 02:00", "Friday night at 11": "2026-03-13 23:00",
            },
        )  # fmt: skip

    def test_a_period_with_times_is_not_two_moments(self):
        book = [tool("book_call", "Book a call.", "start", start=of("string", format="date-time"))]
        for joint, count in {"to": 0, "-": 0, "and": 2}.items():
            text = f"Book a call for 2026-05-01, 09:15 AM {joint} 2026-05-04, 09:15 AM"
            decision = decide(text, book)
            self.assertEqual(len(decision.calls or decision.withheld), count, joint)

    def test_a_date_and_a_time_in_any_order(self):
        days = ("5 May", "May 5", "the 5th of May", "May 5, 2026", "2026-05-05")
        times = {"9am": "09:00", "10 pm": "22:00", "9:30": "09:30", "ten to 4 pm": "15:50"}
        orders = ("{0} {1}", "{0} at {1}", "{1} {0}", "{1} on {0}")
        schema = of("string", "As YYYY-MM-DD HH:MM.")
        for day, said, order in product(days, times, orders):
            self.means(schema, {order.format(day, said): f"2026-05-05 {times[said]}"})
        self.refuses(schema, "May 5 at 9am to 5pm|May 5 at 9am or 10am")

    def test_a_date_is_refused_for_the_fault_of_its_time(self):
        book = [tool("book_call", "Book a call.", "start", start=of("string", format="date-time"))]
        for said, reason in {"3:30": "before or after noon", "9am or 10am": "two times"}.items():
            self.assertIn(reason, decide(f"Book a call on 2026-05-01 at {said}", book).reason)

    def test_today_is_left_to_a_tool_whose_default_it_is(self):
        day = of("string", "Defaults to today.", format="date")
        tides = [tool("get_tides", "Get the tides.", "", day=day)]
        for today, given in {None: {}, WEDNESDAY: {"day": "2026-03-11"}}.items():
            [call] = decide("Get the tides today", tides, today=today).calls
            self.assertEqual(call.arguments, given)

    def test_a_night_has_two_dates(self):
        self.refuses(
            of("string", format="date-time"),
            "tonight at midnight|midnight on Friday|Friday night at 1|24:00 on May 3",
        )

    def test_only_a_search_starts_at_midnight(self):
        start = of("string", "As YYYY-MM-DD HH:MM.")
        for verb, made in {"List": [{"start": "2026-03-12 00:00"}], "Book": []}.items():
            calls = [tool(f"{verb}_calls", f"{verb} calls.", "start", start=start)]
            decision = decide(f"{verb} calls from tomorrow", calls, today=WEDNESDAY)
            self.assertEqual([call.arguments for call in decision.calls], made)

    def test_an_amount_that_another_multiplies_or_counts_from(self):
        self.refuses(of("number", "In litres."), "2 bottles of 500 ml|5 l times 2|20% of 5 l")
        self.refuses(of("number", "In km."), "2 km short of 10 km")
        self.refuses(of("integer"), "4th last")
        self.refuses(DAY, "the first Monday")
        self.means(of("integer"), {"a hundred and 1st": 101, "two hundred 3rd": 203})

    def test_signs_and_letters_beside_a_number(self):
        self.means(SECONDS, {"2h30": 9000, "1:02:03": 3723, "1:30": None})
        self.means(of("number"), {"minus-5": -5, "1.5MM": 1.5e6, "$2T": 2e12, "EUR 40": 40})
        self.means(of("number", "In metres."), {"15MM": 0.015})
        self.refuses(of("number"), "a baker's dozen|50 basis points")

    def test_quoted_text_stands_as_it_is(self):
        texts = ["^x+", "x^2 + 1", "Do not go.", "cities", "TX"]
        self.means(of("string", "Such as 'Cities'."), {f'"{text}"': text for text in texts})
        self.means(of("string", maxLength=5), {"'far too long'": None})


class RussianTest(ValuesCase):
    about, opening = "Установить уровень.", "Установи уровень на "

    def test_numbers(self):
        self.means(
            of("number", "Уровень."),
            {
                "один": 1, "пятьсот двадцать пять": 525, "1,5": 1.5, "полтора": 1.5,
                "100к": 100_000,
                "две с половиной тысячи": 2500, "три целых пять десятых": 3.5, "минус сорок": -40,
                "полмиллиона": 500_000, "пять с лишним": None, "от 5 до 10": None,
            },
        )  # fmt: skip

    def test_durations(self):
        self.means(
            of("integer", "Длительность в секундах."),
            {
                "минуту": 60, "полчаса": 1800, "час с четвертью": 4500, "двое суток": 172_800,
                "2 часа 15 минут": 8100, "минут пять": 300, "несколько минут": None,
                "час двадцать": None,
            },
        )  # fmt: skip

    def test_dates_and_times(self):
        self.means(
            of("string", "Дата, ДД.ММ.ГГГГ."),
            {
                "послезавтра": "13.03.2026", "двадцать первое июня": "21.06.2026",
                "04.05.2027": "04.05.2027", "неделю назад": "04.03.2026", "15 числа": "15.03.2026",
                "среду на следующей неделе": "18.03.2026", "30 февраля": None,
                "позапрошлую пятницу": None,
            },
        )  # fmt: skip
        self.means(
            of("string", "Время, ЧЧ:ММ."),
            {
                "семь вечера": "19:00", "полседьмого утра": "06:30", "час дня": "13:00",
                "без четверти 8 вечера": "19:45", "18 часов 30 минут": "18:30", "7": None,
            },
        )  # fmt: skip

    def test_an_inflected_name_needs_an_option(self):
        cities = of("string", "Город.", enum=["Уфа", "Орёл", "Нижний Новгород", "Великий Новгород"])
        self.opening = "Установи уровень в "
        self.means(cities, {"Уфе": "Уфа", "Орле": "Орёл", "Нижнем Новгороде": "Нижний Новгород"})
        self.means(of("string", "Город."), {"Казани": None, "«Казани»": "Казани"})


class SeveralArgumentsTest(unittest.TestCase):
    def made(self, text, **properties):
        stay = tool("book_stay", "Book a stay.", " ".join(properties), **properties)
        return [tuple(c.arguments.values()) for c in decide(text, [stay], today=WEDNESDAY).calls]

    def test_a_range_serves_two_arguments_and_a_bound_its_own(self):
        text, price = "Book a stay for a price between 300 and 400", of("integer")
        self.assertEqual(self.made(text, min_price=price, max_price=price), [(300, 400)])
        self.assertEqual(self.made(text, max_price=price), [])
        self.assertEqual(self.made("Book a stay under 400", max_price=price), [(400,)])
        self.assertEqual(self.made("Book a stay over 400", max_price=price), [])

    def test_the_terms_of_one_phrase_go_to_their_own_arguments(self):
        count = of("integer")
        self.assertEqual(
            self.made("Book a stay of 1 h 30 min", hours=count, minutes=count), [(1, 30)]
        )
        self.assertEqual(self.made("Book a stay at 5:30 pm", hour=count, minute=count), [(17, 30)])
        made = self.made("Book a stay for 3 nights from May 1", day=DAY, nights=count)
        self.assertEqual(made, [("2026-05-01", 3)])

    def test_an_amount_is_not_converted_where_its_unit_is_passed_too(self):
        size, unit = of("number", "In metres unless said."), of("string", enum=["metres", "feet"])
        self.assertEqual(
            self.made("Book a stay of size 9 feet", size=size, unit=unit), [(9, "feet")]
        )
