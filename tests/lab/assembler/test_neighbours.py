"""What the words beside a value do to it."""

import unittest

from tests.lab.assembler.test_calls import calls, of, tool
from tests.lab.assembler.test_values import WEDNESDAY


class NeighboursTest(unittest.TestCase):
    def gives(self, own, text, **arguments):
        self.assertEqual(calls(text, [own]), [(own.name, arguments)] * bool(arguments), text)

    def test_an_end_of_a_range_serves_only_a_look_up(self):
        most = of("number", "The maximum price.")
        self.gives(tool("set_cap", "Set the cap.", "cap", cap=most), "Set the cap to 30 to 40")
        find = tool("find_lamps", "Find lamps.", "max_price", max_price=most)
        self.gives(find, "Find lamps with a price between 30 and 40", max_price=40)

    def test_words_that_touch_a_value_and_change_nothing(self):
        km = of("number", "In km.")
        log = tool("log_walk", "Log a walk of each dog.", "distance", distance=km)
        for rest in ("3 km uphill", "3 km per dog", "3 km for the second dog"):
            self.gives(log, f"Log a walk of {rest}", distance=3)
        find = tool("find_walk", "Find a walk.", "distance", distance=km)
        self.gives(find, "Find a walk of 3 km after lunch", distance=3)
        for rest in ("3 km per leg", "3 km over 8"):
            self.gives(log, f"Log a walk of {rest}")
        show = tool("list_rows", "List rows.", "count", count=of("integer"))
        self.gives(show, "List the first 5 rows", count=5)
        day, time = of("string", format="date"), of("string", "As HH:MM.")
        book = tool("book_desk", "Book a desk.", "day", day=day, time=time)
        self.gives(book, "Book a desk for 2026-05-01 T 9:30 am", day="2026-05-01", time="09:30")
        self.gives(book, "Book a desk for 2026-05-01 eve 9:30 am")

    def test_a_verb_or_a_noun_before_an_amount_changes_nothing(self):
        log = tool("log_trip", "Log a trip.", "distance", distance=of("number", "In km."))
        for rest in ("we cover 3 km", "it is a lake 3 km away"):
            self.gives(log, f"Log a trip, {rest}", distance=3)
        for rest in ("a third 3 km", "nearly 3 km"):
            self.gives(log, f"Log a trip, {rest}")

    def test_the_description_gives_the_scale_of_degrees(self):
        oven = tool("heat_oven", "Heat the oven.", "degrees", degrees=of("number", "In Celsius."))
        self.gives(oven, "Heat the oven to 392 degrees Fahrenheit", degrees=200)

    def test_one_date_shows_the_order_of_another(self):
        day = of("string", format="date")
        rent = tool("rent_van", "Rent a van.", "start end", start=day, end=day)
        for first, second, start in [
            ("04/05/2026", "05/20/2026", "2026-04-05"),
            ("04/05/2026", "20/05/2026", "2026-05-04"),
        ]:
            self.gives(rent, f"Rent a van from {first} to {second}", start=start, end="2026-05-20")
        self.gives(rent, "Rent a van from 04/05/2026 to 06/05/2026")

    def test_a_flag_that_is_left_open_or_is_itself_a_denial(self):
        flags = {"sauna": of("boolean"), "free": of("boolean", "Only those with no deposit.")}
        find = tool("find_cabins", "Find cabins.", "town", town=of("string"), **flags)
        self.gives(find, "Find cabins in Oslo. I don't mind if they have a sauna", town="Oslo")
        self.gives(find, "Find cabins in Oslo with a sauna", town="Oslo", sauna=True)
        self.gives(find, "Find free cabins in Oslo", town="Oslo", free=True)

    def test_a_denial_ends_where_a_new_phrase_begins(self):
        cabin = of("string", enum=["economy", "premium"])
        book = tool("book_seat", "Book a seat.", "cabin", cabin=cabin, meal=of("boolean"))
        self.gives(book, "Book a seat without a meal and in premium", cabin="premium", meal=False)
        self.gives(book, "Book a seat, not in economy and in premium neither")

    def test_labels_hosts_and_addresses(self):
        track = tool("track_parcel", "Track a parcel.", "parcel_id", parcel_id=of("string"))
        self.gives(track, "Track the parcel with ID QX41", parcel_id="QX41")
        ping = tool("ping_server", "Ping a MariaDB server.", "host", host=of("string"))
        self.gives(ping, "Ping the MariaDB server at example.org", host="example.org")
        send = tool("send_taxi", "Send a taxi.", "address", address=of("string", "The address."))
        self.gives(send, "Send a taxi to 4 Mill Lane, Leeds", address="4 Mill Lane, Leeds")

    def test_a_sum_whose_scale_or_currency_was_not_read(self):
        cap = tool("set_cap", "Set the cap.", "cap", cap=of("number", "In dollars."))
        for text in "$5 mil|$5 bil|A$5|$5 CAD|5 dollars Canadian|a dollar fifty|ten k".split("|"):
            self.gives(cap, f"Set the cap to {text}")
        for text, amount in {
            "US$5": 5, "$5 USD": 5, "$20 and 43c": 20.43, "$20, 43 cents": 20.43, "50¢": 0.5,
            "a $4500 limit": 4500,
            "$5000 flat": 5000, "3 millionths": 0.000003,
        }.items():  # fmt: skip
            self.gives(cap, f"Set the cap to {text}", cap=amount)

    def test_a_bracket_or_a_comma_hides_no_word(self):
        cap = tool("set_cap", "Set the cap.", "cap", cap=of("number", "In dollars."))
        for text in "$5 (CAD)|5 (million)|$8. 94|6 bucks and a nickel|$7 a week".split("|"):
            self.gives(cap, f"Set the cap to {text}")
        self.gives(cap, "Set the cap to -(4)", cap=-4)
        self.gives(cap, "Set the cap to $4, as we agreed", cap=4)
        alarm = tool("set_alarm", "Set an alarm.", "time", time=of("string", "As HH:MM."))
        for text in ("4pm (AEST)", "4 pm, Lisbon time", "4:5 pm"):
            self.gives(alarm, f"Set an alarm for {text}")
        self.gives(alarm, "Set an alarm for 4 pm, my train leaves soon", time="16:00")

    def test_degrees_leave_their_scale_open(self):
        oven = tool("heat_oven", "Heat the oven.", "degrees", degrees=of("number", "In Celsius."))
        for text in "degrees (F)|in Fahrenheit|degrees Delisle|degrees hotter".split("|"):
            self.gives(oven, f"Heat the oven to 90 {text}")

    def test_two_calls_need_two_values_of_one_sort(self):
        wait = [tool("set_wait", "Set a wait.", "seconds", seconds=of("integer"))]
        for text, count in {
            "4 minutes and 6 minutes": 2, "4 minutes, then 6 minutes": 2,
            "4 minutes and an hour": 0, "4 minutes and 6": 0,
            "4 minutes, scrap that, 6 minutes": 0, "3 days, 1:20:00": 0,
        }.items():  # fmt: skip
            self.assertEqual(len(calls(f"Set a wait of {text}", wait)), count, text)

    def test_over_tells_a_span_of_time_but_after_a_small_word_a_bound(self):
        spread = tool("spread_cost", "Spread the cost.", "months", months=of("integer"))
        self.gives(spread, "Spread the cost over 6 months", months=6)
        self.gives(spread, "Spread the cost out over 6 months", months=6)
        self.gives(spread, "Spread the cost to over 6 months")

    def test_a_count_in_words_is_not_one_of_the_numbers(self):
        first, second = of("integer", "The first number."), of("integer", "The second number.")
        lcm = tool("get_lcm", "Get the lcm of numbers.", "a b", a=first, b=second)
        made = calls("Get the lcm of two numbers: 14 and 21", [lcm])
        self.assertEqual(made, [("get_lcm", {"a": 14, "b": 21})])

    def test_a_capital_m_is_no_milli(self):
        cap = tool("set_cap", "Set the cap.", "cap", cap=of("number", "In watts."))
        for text, watts in {"3 MW": 3e6, "3 mW": 0.003, "3 kW": 3000}.items():
            self.gives(cap, f"Set the cap to {text}", cap=watts)

    def test_a_duration_of_which_only_a_part_was_read(self):
        wait = tool("set_wait", "Set a wait.", "seconds", seconds=of("integer"))
        for text in (
            "an hour less 5 minutes|5 minutes short of an hour|1 hr. 5 min.|1 hour; 5 minutes|"
            "2 half hours|5 minutes doubled|5 minutes halved"
        ).split("|"):
            self.gives(wait, f"Set a wait of {text}")
        self.gives(wait, "Set a wait of 2½ hours", seconds=9000)

    def test_a_date_or_a_time_with_a_part_that_stands_apart(self):
        desk = [tool("book_desk", "Book a desk.", "day", day=of("string", format="date"))]
        for text in (
            "last Christmas|Friday last|today last year|the 15th in April|in April on the 15th|"
            "next week, on Friday|in two weeks on Friday|a week on Friday|4, 6 May|"
            "Friday evening 27th March|May 4 in two years|27-05-14|Friday, week 20"
        ).split("|"):
            self.assertEqual(calls(f"Book a desk for {text}", desk, today=WEDNESDAY), [], text)
        for text in ("this Friday", "on 13 March, in 2026", "2026-03-13 for our April launch"):
            made = calls(f"Book a desk {text}", desk, today=WEDNESDAY)
            self.assertEqual(made, [("book_desk", {"day": "2026-03-13"})], text)
        alarm = tool("set_alarm", "Set an alarm.", "time", time=of("string", "As HH:MM."))
        for text in ("9:30 on Friday night", "three quarters past 7 pm"):
            self.gives(alarm, f"Set an alarm for {text}")
        self.gives(alarm, "Set an alarm for 9:30 am for my evening shift", time="09:30")
        self.gives(alarm, "Set an alarm for 21:30 on Friday night")
        self.gives(alarm, "Set an alarm for 7 am tomorrow", time="07:00")
        buses = tool("find_buses", "Find buses.", "time", time=of("string", "As HH:MM."))
        self.gives(buses, "Find buses at 9:30 on Friday night")
        self.gives(buses, "Find buses at 21:30 tomorrow night", time="21:30")
        alarm = tool("set_alarm", "Set an alarm.", "time", time=of("string"))
        self.gives(alarm, "Set an alarm for half past six", time="half past six")

    def test_plurals_and_words_that_only_start_alike(self):
        count = of("integer")
        book = tool("book_tour", "Book a tour.", "adults children", adults=count, children=count)
        self.gives(book, "Book a tour for one child and 3 adults", adults=3, children=1)
        kind = of("string", enum=["motion", "heat"])
        find = tool("find_sensor", "Find a sensor.", "kind", kind=kind)
        self.gives(find, "Find a sensor for the motor")

    def test_money_and_its_currency(self):
        currency = of("string", enum=["USD", "EUR"])
        pay = tool("pay_bill", "Pay a bill.", "amount", amount=of("number"), currency=currency)
        self.gives(pay, "Pay the bill of 30 EUR", amount=30, currency="EUR")
        self.gives(pay, "Pay the bill of $30", amount=30, currency="USD")
        self.gives(pay, "Pay the bill of 40 cents", amount=0.4)
        self.gives(pay, "Pay the bill of 30 yen")
        made = calls("Pay the bill of $30 and the bill of $45", [pay])
        self.assertEqual([tuple(given.values()) for _, given in made], [(30, "USD"), (45, "USD")])

    def test_amounts_that_are_not_what_they_seem(self):
        km, minutes = of("number", "In km."), of("number", "In minutes.")
        log = tool("log_walk", "Log a walk.", "distance", distance=km, time=minutes)
        self.gives(log, "Log a walk of 2 km 400 m in an hour", distance=2.4, time=60)
        for text in ("a 5k walk", "a walk of 3 km, sorry, 4", "a walk of 3 km, no wait, 4 km"):
            self.gives(log, f"Log {text}")
        book = tool("book_boat", "Book a boat.", "guests", guests=of("integer"))
        self.gives(book, "Book a boat for 4 people", guests=4)
        for text in ("3 adults and 2 toddlers", "me and 3 guests"):
            self.gives(book, f"Book a boat for {text}")
        wait = tool("set_wait", "Set a wait.", "seconds", seconds=of("integer"))
        self.gives(wait, "Set a wait of ten minutes before noon")
        timer = tool("set_timer", "Поставить таймер.", "seconds", seconds=of("integer"))
        self.gives(timer, "Поставь таймер минут на пять", seconds=300)
        self.gives(timer, "Поставь таймер с 5 минут на 7 минут")

    def test_one_value_does_not_serve_two_arguments_or_another_tool(self):
        day = of("string", format="date")
        room = tool("book_room", "Book a room.", "first last", first=day, last=day)
        self.gives(room, "Book a room on 2026-05-01")
        desk = tool("book_desk", "Book a desk.", "floor", floor=of("integer"))
        self.assertEqual(calls("Book a desk from 2026-05-01 to 2026-05-03", [room, desk]), [])

    def test_the_currency_of_an_amount_is_the_source(self):
        money = {f"{side}_currency": of("string") for side in ("to", "from")}
        change = tool(
            "change_money",
            "Change money.",
            " ".join(["amount", *money]),
            amount=of("number"),
            **money,
        )
        self.gives(
            change,
            "Change money: 20 euros to Australian dollars",
            amount=20,
            from_currency="EUR",
            to_currency="AUD",
        )

    def test_brackets_close_a_list(self):
        plot = tool("plot_spot", "Plot a spot.", "spot", spot=of("array", items=of("integer")))
        self.gives(plot, "Plot the spot (8, 9), which is in 2D", spot=[8, 9])

    def test_a_pronoun_or_a_part_of_a_name_is_no_number(self):
        cap = tool("set_cap", "Set the cap.", "cap", cap=of("integer"))
        self.gives(cap, "Set the cap for this one at 40", cap=40)
        self.gives(
            cap._replace(description="Set the COVID cap."), "Set the COVID-19 cap at 40", cap=40
        )
        self.gives(cap, "Set the cap to one in 40")

    def test_a_size_needs_both_its_sides(self):
        side = of("integer")
        crop = tool("crop_photo", "Crop a photo.", "width height", width=side, height=side)
        for size in ("640x480", "640 × 480"):
            self.gives(crop, f"Crop the photo to {size}", width=640, height=480)
        cap = tool("set_cap", "Set the cap.", "cap", cap=side)
        for text in ("3x4", "3 x 4", "3x"):
            self.gives(cap, f"Set the cap to {text}")

    def test_the_time_inside_a_date_has_neighbours_too(self):
        start, minutes = of("string", format="date-time"), of("integer")
        hold = tool("hold_room", "Hold a room.", "start", start=start, minutes=minutes)
        meant = "2026-05-06T14:30:00Z"
        text = "Hold a room on 6 May 2026 at 2:30 pm"
        self.gives(hold, f"{text} for 45 minutes", start=meant, minutes=45)
        self.gives(hold, f"{text}, UTC", start=meant)
        self.gives(hold, f"Hold a room at {meant}", start=meant)
        self.gives(hold, f"{text} PST")
        local = tool("hold_room", "Hold a room.", "start", start=of("string", "YYYY-MM-DD HH:MM"))
        self.gives(local, f"{text} UTC")

    def test_a_bound_that_follows_its_number_serves_only_a_look_up(self):
        stars = of("number", "The stars.")
        for verb, given in {"find": {"stars": 4}, "rate": {}}.items():
            own = tool(f"{verb}_inn", f"{verb} an inn.", "stars", stars=stars)
            self.gives(own, f"{verb} an inn, stars 4 or higher", **given)
