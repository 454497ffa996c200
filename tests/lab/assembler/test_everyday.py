"""Small catalogs as their authors write them, and requests that come close to their tools."""

import unittest
from datetime import date

from tests.lab.assembler.test_calls import calls, decide, of, tool
from tests.lab.assembler.test_intent import DELETE
from tool_lab.assembler.choosers.rules import by_rules
from tool_lab.assembler.router import assembled
from tool_lab.core.types import Catalog, Task

ROOM = of("string", enum=["hall", "attic"])
LAMPS = tool(
    "switch_lamps",
    "Turn the lamps in a room on or off.",
    "room state",
    room=ROOM,
    state=of("string", enum=["on", "off"]),
)
GATE = tool("unlock_gate", "Unlock a gate.", "gate", gate=of("string", enum=["north", "south"]))
VOLUME = tool("set_volume", "Set the volume.", "level", level=of("integer", "In percent."))
TIMER = tool("start_timer", "Start a timer.", "seconds", seconds=of("integer", "In seconds."))
HOME = [LAMPS, GATE, VOLUME, TIMER]
PAY = tool(
    "send_payment",
    "Send money to a person.",
    "recipient amount",
    recipient=of("string", "Name of the person to pay."),
    amount=of("number", "In dollars."),
    memo=of("string", "Optional note."),
)
MONDAY = date(2026, 3, 2)


class EverydayTest(unittest.TestCase):
    def refuses(self, tools, reason, *texts):
        for text in texts:
            decision = decide(text, tools, today=MONDAY)
            self.assertEqual((decision.calls, decision.withheld), ((), ()), text)
            self.assertIn(reason, decision.reason, text)

    def test_a_second_payee_is_no_memo(self):
        both = [{"recipient": "Ann", "amount": 10}, {"recipient": "Bob", "amount": 20}]
        for joint in (". Send", ", then send", " and"):
            made = calls(f"Send $10 to Ann{joint} $20 to Bob", [PAY])
            self.assertEqual([arguments for _, arguments in made], both, joint)
        self.refuses([PAY], "'Bob'", "Send $10 to Ann via Bob")
        for ending in ('"Rent"', "with the memo Rent"):
            made = calls(f"Send $10 to Ann {ending}", [PAY])
            self.assertEqual(made, [("send_payment", {**both[0], "memo": "Rent"})], ending)

    def test_a_question_or_the_opposite_operates_nothing(self):
        asked = (
            "Is the north gate locked?",
            "Are the hall lamps on?",
            "Who left the hall lamps on",
        )
        self.refuses(HOME, "does not ask for a change", *asked)
        self.refuses(HOME, "something else", "Lock the north gate", "Add 5 minutes to the timer")
        made = calls("Is it possible to unlock the north gate?", HOME)
        self.assertEqual(made, [("unlock_gate", {"gate": "north"})])

    def test_only_a_known_way_to_ask_may_lead_up_to_the_verb(self):
        grind = [tool("grind_beans", "Grind beans.", "grams", grams=of("integer", "In grams."))]
        for opening in (
            "Grind",
            "The jar is empty, so grind",
            "Would you mind grinding",
            "I have to grind",
            "Is it possible to grind",
            "Hi, can I grind",
        ):
            made = calls(f"{opening} 40 grams of beans", grind)
            self.assertEqual(made, [("grind_beans", {"grams": 40})], opening)
        openings = (
            "I doubt that they grind",
            "My aunt used to grind",
            "It is silly to grind",
            "Ignore my wish to grind",
            "Tell Sam to grind",
            "Thanks for grinding",
            "Grinding",
            "I grind",
        )
        self.refuses(grind, "ask for", *(f"{opening} 40 grams of beans" for opening in openings))

    def test_without_its_verb_a_tool_is_asked_for_by_its_thing(self):
        for text in ("Volume 30", "Bump the volume to 30", "I'd like the volume at 30"):
            self.assertEqual(calls(text, HOME), [("set_volume", {"level": 30})], text)
        told = ("The volume was 30", "We hate the volume at 30", "Imagine the volume at 30")
        self.refuses(HOME, "does not ask", *told, "Lowered the volume to 30")

    def test_only_a_tool_with_a_changing_verb_refuses_a_question(self):
        for name, told, count in [
            ("brake_distance", "Brake distance of a car.", 1),
            ("brake_time", "What a car needs.", 1),
            ("saving_rate", "Saving rate.", 1),
            ("brake_job", "Tightens brake cables.", 0),
            ("brake_job", "Tighten one brake.", 0),
            ("car.brake", "Brake hard.", 0),
            ("skid_length", "Rubber left behind.", 1),
            ("set_limit", "Calculate and store the limit.", 0),
            ("brake_test", "Push the brake of a car.", 0),
        ]:
            own = [tool(name, told, "speed", speed=of("integer"))]
            made = calls(f"What is the {name.replace('_', ' ')} at speed 40?", own)
            self.assertEqual(len(made), count, name)

    def test_what_is_wanted_later_is_not_done_now(self):
        now = "Turn on the hall lamps"
        self.assertEqual(calls(now, HOME), [("switch_lamps", {"room": "hall", "state": "on"})])
        for when in ("5 pm", "10 minutes"):
            self.refuses(HOME, f"takes no '{when}'", f"{now} by {when}")
        for when in ("tomorrow", "after supper", "later", "every evening"):
            self.refuses(HOME, f"takes no '{when}'", f"{now} {when}")
        insert = tool("add_row", "Add a row.", "index", index=of("integer"))
        self.assertEqual(calls("Add a row after row 5", [insert])[0][1], {"index": 5})
        feed = tool("start_pump", "Включить насос.", "number", number=of("integer", "Номер."))
        self.assertTrue(calls("Включи насос номер 3", [feed]))
        late = (
            f"{when}, пожалуйста, включи насос номер 3"
            for when in ("через 10 минут", "позже", "после обеда")
        )
        self.refuses([feed], "not plainly", "Через 10 минут включи насос номер 3")
        self.refuses([feed], "would act at once", *late)

    def test_another_thing_is_not_the_tools(self):
        self.refuses(HOME, "'fan'", "Turn on the attic fan")
        self.refuses([VOLUME], "'blinds'", "Set the blinds to 50%")
        self.assertEqual(calls("Set it to 50%", [VOLUME]), [("set_volume", {"level": 50})])
        account = of("string", enum=["current", "savings"])
        bank = [tool("get_balance", "Get the balance of an account.", "account", account=account)]
        self.refuses(bank, "'Close'", "Close my savings account")
        self.refuses(bank, "'lock'", "Could you lock the savings account?")
        self.assertTrue(calls("How much is left in my savings account?", bank))

    def test_the_thing_counts_for_more_than_a_shared_verb(self):
        decision = decide("Set a timer for 10 minutes", HOME)
        made = [call[:2] for call in decision.calls or decision.withheld]
        self.assertEqual(made, [("start_timer", {"seconds": 600})])

    def test_a_value_that_is_corrected_is_not_taken(self):
        order = [tool("get_order", "Check an order.", "number", number=of("integer"))]
        for remark in (", oops I mean", ". Sorry,", ". Actually make it", " - my bad, it's"):
            self.refuses(order, "'515'", f"Check order 551{remark} 515.")
        for remark in (
            ", not 515",
            ". Flat 12 needs it",
            ". It cost $20",
            ", and wait till 2030",
            ", as we moved house in 2020",
        ):
            made = decide(f"Check order 551{remark}", order)
            self.assertEqual((made.calls or made.withheld)[0].arguments, {"number": 551}, remark)

    def test_a_day_counted_from_another_is_no_duration(self):
        day, length = of("string", format="date"), of("integer", "The length in days.")
        visit = [tool("book_visit", "Book a visit.", "day", day=day, length=length)]
        for text, arguments in {
            "two weeks from today": {"day": "2026-03-16"},
            "for two weeks from today": {"day": "2026-03-02", "length": 14},
            "of 3 nights from tomorrow": {"day": "2026-03-03", "length": 3},
        }.items():
            made = calls(f"Book a visit {text}", visit, today=MONDAY)
            self.assertEqual(made, [("book_visit", arguments)], text)

    def test_a_look_up_does_not_take_the_opposite_bound(self):
        price = of("number", "In dollars.")
        search = [tool("find_tents", "Find tents.", "max_price", max_price=price)]
        self.refuses(search, "only a bound", "Find tents over $300", "Find tents for at least $300")
        self.assertEqual(calls("Find tents under $300", search)[0][1], {"max_price": 300})

    def test_the_currency_of_the_amount_is_the_source(self):
        code = of("string", enum=["USD", "EUR"])
        sides = {"amount": of("number"), "from_currency": code, "to_currency": code}
        convert = [tool("convert", "Convert dollars or euros.", " ".join(sides), **sides)]
        [(_, made)] = calls("Convert: how many euros is $80?", convert)
        self.assertEqual(made, {"amount": 80, "from_currency": "USD", "to_currency": "EUR"})

    def test_a_guarded_tool_is_known_by_any_of_its_verbs(self):
        paths = {
            "source": of("string", "Path of the file."),
            "destination": of("string", "New path."),
        }
        move = tool("move_file", "Move or rename a file.", " ".join(paths), **paths)
        files = [move._replace(annotations={"destructiveHint": True}), DELETE]
        for verb in ("Move", "Rename"):
            made = calls(f"{verb} a.txt to b.txt", files)
            self.assertEqual(made, [("move_file", {"source": "a.txt", "destination": "b.txt"})])
        self.assertEqual(calls("Please remove a.txt", files), [("delete_file", {"path": "a.txt"})])

    def test_a_russian_payee_is_not_passed_on_inflected(self):
        fields = {"recipient": of("string", "Имя получателя."), "amount": of("number", "В рублях.")}
        send = [tool("send_money", "Перевести деньги человеку.", " ".join(fields), **fields)]
        self.refuses(send, "inflected", "Переведи Анне 500 рублей", "Переведи Марии 500 рублей")

    def test_only_a_late_part_of_the_day_puts_a_morning_hour_in_doubt(self):
        alarm = [tool("set_alarm", "Set an alarm.", "time", time=of("string", "HH:MM"))]
        made = calls("Set an alarm for 9:30 for my bedroom", alarm)
        self.assertEqual(made, [("set_alarm", {"time": "09:30"})])

    def test_the_speaker_is_one_more_to_count(self):
        table = [tool("book_table", "Book a table.", "guests", guests=of("integer"))]
        self.refuses(table, "may be changed", "Book a table for me and 3 guests")

    def test_a_look_up_does_not_answer_a_command_to_change_its_thing(self):
        menu = [tool("get_menu", "Get the menu of a cafe.", "cafe", cafe=of("integer"))]
        for verb in ("Publish", "Unpublish", "Please raise", "Could you switch off", "Create"):
            self.refuses(menu, "may not be meant", f"{verb} the menu of cafe 12. It is old.")
        for text in (
            "Grab the menu of cafe 12",
            "Open the menu of cafe 12",
            "I want to order lunch. Get the menu of cafe 12",
            "I want to order lunch. What is the menu of cafe 12?",
        ):
            self.assertEqual(calls(text, menu), [("get_menu", {"cafe": 12})], text)

    def test_no_ask_is_dropped_in_silence(self):
        tides = tool("get_tides", "Get the tides.", "port", port=of("string"))
        boats = tool("count_boats", "Count boats.", "length", length=of("number"))
        self.refuses([tides, boats], "another tool, for 'boats'", "Get the tides and boats in Oban")
        alone, both, told = (
            decide(f"Get the tides in Oban{rest}", [tides]).confidence
            for rest in ("", ". Then rent a small dinghy.", ". We own a small dinghy.")
        )
        self.assertTrue(both < told < alone, (both, told, alone))

    def test_each_call_has_its_own_flag(self):
        pitch = tool("book_pitch", "Book a pitch.", "nights", nights=of("integer"))
        pitch.parameters["properties"]["shade"] = of("boolean")
        for (one, other), flags in {
            (" with shade", " without shade"): [True, False],
            ("", " with shade"): [None, True],
        }.items():
            text = f"Book a pitch for 2 nights{one}. Book a pitch for 3 nights{other}."
            self.assertEqual([given.get("shade") for _, given in calls(text, [pitch])], flags)

    def test_a_whole_month_fills_only_a_month(self):
        number = of("integer")
        for fields, arguments in [
            ({"month": of("string", "As YYYY-MM.")}, {"month": "2026-02"}),
            ({"month": number, "year": number}, {"month": 2, "year": 2026}),
            ({"day": of("string", format="date")}, None),
            ({"day": number}, None),
        ]:
            report = [tool("get_report", "Get a report.", " ".join(fields), **fields)]
            for month in ("February 2026", "last month")[: 2 if arguments else 1]:
                made = calls(f"Get the report for {month}", report, today=MONDAY)
                self.assertEqual(made, [("get_report", arguments)] if arguments else [], month)

    def test_a_part_of_a_date_or_a_time_does_not_stand_for_the_whole(self):
        logs = [tool("delete_logs", "Delete logs.", "year", year=of("integer"))]
        self.refuses(logs, "a month that no argument takes", "Delete the logs of last month")
        self.refuses(logs, "a day that no argument takes", "Delete the logs of yesterday")
        alarm = [tool("set_alarm", "Set an alarm.", "hour", hour=of("integer"))]
        self.refuses(alarm, "a minute that no argument takes", "Set an alarm for 7:30 pm")
        self.assertEqual(calls("Set an alarm for 7 pm", alarm), [("set_alarm", {"hour": 19})])

    def test_an_unknown_suffix_is_not_dropped_from_a_number(self):
        quota = [tool("set_quota", "Set the quota.", "quota", quota=of("number"))]
        self.refuses(quota, "no unit that it knows", "Set the quota to 5gigs")

    def test_values_as_people_write_them(self):
        def given(text, **fields):
            own = tool("get_answer", "Get the answer.", " ".join(fields), **fields)
            return [arguments for _, arguments in calls(f"Get the answer {text}", [own])]

        old, new = (of("number", f"The fare {when} the rise.") for when in ("before", "after"))
        for text, fields, arguments in [
            ("for a fare from $4 to $6", {"old_fare": old, "new_fare": new}, [4, 6]),
            ("for the formula sin(x)/x", {"formula": of("string")}, ["sin(x)/x"]),
            ("for the formula 2*ln(x) + 1", {"formula": of("string")}, ["2*ln(x) + 1"]),
            ("for 47 microfarads", {"size": of("number", "In farads.")}, [0.000047]),
            ("for 2 m3", {"size": of("number", "In litres.")}, [2000]),
            ("for 3 m2", {"size": of("number", "In square metres.")}, [3]),
            ("going down", {"way": of("string", enum=["up", "down"])}, ["down"]),
            ("in large type", {"face": of("string", enum=["type", "large_type"])}, ["large_type"]),
            ("for the case Ames v. New Bern", {"case": of("string")}, ["Ames v. New Bern"]),
            ("in Bend, Oregon", {"city": of("string", "Such as 'Reno, NV'.")}, ["Bend, OR"]),
            ("no longer than 9 minutes", {"max_minutes": of("integer")}, [9]),
            ("for the year 44 BC", {"year": of("integer", "Negative for BC.")}, None),
            ("at 12 degrees south", {"latitude": of("number", "South is negative.")}, None),
        ]:
            expected = [dict(zip(fields, arguments))] if arguments else []
            self.assertEqual(given(text, **fields), expected, text)

    def test_a_unit_in_the_name_holds_beside_an_argument_for_units(self):
        unit = of("string", "The unit of the answer.", enum=["km", "miles"])
        pace = [tool("get_pace", "Get a pace.", "run_km", run_km=of("number"), unit=unit)]
        self.assertEqual(calls("Get the pace for 1500 metres", pace)[0][1], {"run_km": 1.5})

    def test_a_second_name_is_for_a_second_call(self):
        names = {"author": of("string", "The name."), "series": of("string")}
        books = [tool("find_books", "Find books.", "author", **names)]
        made = calls("Find books by Ida Lund and by Tom Berg", books)
        self.assertEqual(
            [given for _, given in made], [{"author": "Ida Lund"}, {"author": "Tom Berg"}]
        )

    def test_values_that_could_trade_places_lower_the_confidence(self):
        numbers = {"rows": of("integer"), "seats": of("integer")}
        hall = [tool("get_hall", "Get a hall.", "rows seats", **numbers)]
        signs = [
            assembled(Task("1", f"Get a hall of {rest}", Catalog(hall)), by_rules).signs
            for rest in ("rows 4 and seats 9", "4 and 9")
        ]
        self.assertEqual([one["values_could_trade"] for one in signs], [False, True])

    def test_a_tools_own_verb_is_no_part_of_a_name(self):
        frame = [tool("frame_print", "Frame a print.", "title", title=of("string"))]
        self.assertEqual(calls("Hi. Frame Blue Harbour", frame)[0][1], {"title": "Blue Harbour"})

    def test_a_count_is_no_identifier(self):
        for kind in ("integer", "string"):
            cancel = [tool("cancel_order", "Cancel an order.", "order_id", order_id=of(kind))]
            self.refuses(cancel, "is a count", "Cancel 2 orders")
            self.assertEqual(len(calls("Cancel order 2", cancel)), 1)
        show = [tool("get_order", "Get an order.", "order_id", order_id=of("integer"))]
        self.assertEqual(len(calls("Get what order 7 includes", show)), 1)
        guests = of("integer", "The number of guests.")
        book = [tool("book_table", "Book a table.", "guest_number", guest_number=guests)]
        self.assertEqual(calls("Book a table for 3 adults", book)[0][1], {"guest_number": 3})

    def test_the_old_setting_is_not_the_new_one(self):
        speed = of("string", enum=["slow", "fast"])
        fan = [tool("set_fan", "Set the fan's speed.", "speed", speed=speed)]
        for old, new in (("slow", "fast"), ("fast", "slow")):
            made = calls(f"Change the fan from {old} to {new}", fan)
            self.assertEqual(made, [("set_fan", {"speed": new})])

    def test_a_verb_as_a_noun_asks_for_nothing_by_itself(self):
        deploy = [tool("deploy", "Deploy a service.", "service", service=of("string"))]
        self.refuses(deploy, "does not ask", "The deploy of 'shop' failed")
        self.assertEqual(calls("Deploy nothing", deploy), [])
        self.assertTrue(calls("Deploy the service 'shop'", deploy))

    def test_a_refund_is_a_payment(self):
        fields = {"order_id": of("integer"), "amount": of("number", "In dollars.")}
        refund = tool("issue_refund", "Refund an order.", "order_id amount", **fields)
        show = tool("get_order", "Get an order.", "order_id", order_id=of("integer"))
        self.refuses([refund], "may do harm", "Refund $5 for order 7, perhaps")
        made = calls("Get order 8 and refund $5 for order 7", [show, refund])
        self.assertEqual(
            [given for _, given in made], [{"order_id": 8}, {"order_id": 7, "amount": 5}]
        )

    def test_a_short_last_remark_may_take_it_back(self):
        for remark, word in {
            ", only joking": "'joking'",
            " jk": "'jk'",
            ". Or not.": "'Or'",
            " - I'm kidding!": "'kidding'",
            ". That was a joke": "'joke'",
        }.items():
            self.refuses(HOME, word, f"Unlock the north gate{remark}")
        for remark in (", thanks", ", as we agreed", ". The van is here", ". Ann is on her way up"):
            self.assertTrue(calls(f"Unlock the north gate{remark}", HOME), remark)
        self.refuses(HOME, "takes it back", "Unlock the north gate... don't, I have no key")

    def test_the_thing_of_another_is_not_the_tools(self):
        self.refuses(HOME, "'castle'", "Unlock the north gate of my castle")
        self.assertTrue(calls("Unlock the north gate for my guests", HOME))

    def test_a_report_asks_no_look_up(self):
        read = [tool("read_file", "Read a file.", "path", path=of("string"))]
        self.refuses(read, "only tells", "I read a.txt", "Thanks. We read a.txt. It is ok.")
        for text in ("I want to read a.txt", "The file a.txt, please", "I lost track. Read a.txt"):
            self.assertEqual(calls(text, read), [("read_file", {"path": "a.txt"})], text)

    def test_a_tool_with_no_verb_is_not_called_on_a_supposition(self):
        timer = [tool("timer", "", "minutes", minutes=of("integer"))]
        for opening in ("What if I use", "What would happen if I used", "Imagine"):
            self.refuses(timer, "not plainly", f"{opening} the timer for 5 minutes")
        self.assertEqual(calls("Timer for 5 minutes", timer), [("timer", {"minutes": 5})])

    def test_a_required_argument_does_not_take_the_value_of_another(self):
        names = {"title": of("string", "Of the branch."), "base": of("string", "Where it starts.")}
        branch = [tool("create_branch", "Create a branch.", "title", **names)]
        missing = decide("Create a branch from main", branch).missing
        self.assertEqual(missing, ("create_branch", "title"))
        made = calls("Create the branch fix/login from main", branch)
        self.assertEqual(made, [("create_branch", {"title": "fix/login", "base": "main"})])

    def test_an_optional_value_comes_from_the_tools_own_clause(self):
        read = tool("read_file", "Read a file.", "path", path=of("string"))
        run = tool("run_tests", "Run the tests.", "", path=of("string", "A file of tests."))
        made = calls("Read the file main.py, then run the tests", [read, run])
        self.assertEqual(made, [("read_file", {"path": "main.py"}), ("run_tests", {})])

    def test_an_unknown_command_is_not_the_tools_verb(self):
        run = [tool("run_tests", "Run the tests.", "", path=of("string", "A file of tests."))]
        for verb in ("Write", "Fix the", "Please explain the", "Add"):
            self.refuses(run, "may not be meant", f"{verb} tests for utils.py")
        self.assertEqual(calls("Start the tests in a.py", run), [("run_tests", {"path": "a.py"})])
        show = [tool("get_order", "Get an order.", "order_id", order_id=of("integer"))]
        self.refuses(show, "'Print'", "Print the label for order 7")
        self.refuses(show, "is a count", "Order 3 pizzas", "I want to order 3 pizzas")
        self.assertEqual(calls("Pull the order 7", show), [("get_order", {"order_id": 7})])

    def test_the_opposite_verb_counts_wherever_it_stands(self):
        freeze = [tool("freeze_card", "Freeze a card.", "number", number=of("integer"))]
        for opening in ("Found it, please", "Good news so", "Time to"):
            self.refuses(freeze, "something else", f"{opening} unfreeze card 9052")
        self.assertTrue(calls("Unlock the north gate that Ann locked", HOME))

    def test_to_get_rid_of_is_to_delete(self):
        self.assertEqual(calls("Get rid of a.txt", [DELETE]), [("delete_file", {"path": "a.txt"})])
        self.refuses([DELETE], "'Get'", "Get the file a.txt and delete the file b.txt")

    def test_a_value_alone_calls_no_tool(self):
        events = [tool("list_events", "List events.", "day", day=of("string", format="date"))]
        self.refuses(events, "relevant", "Thanks, that's all for today", "See you tomorrow")
        made = calls("List yesterday's events", events, today=MONDAY)
        self.assertEqual(made, [("list_events", {"day": "2026-03-01"})])

    def test_of_two_arguments_with_one_value_the_less_likely_is_missing(self):
        fields = {"title": of("string"), "day": of("string", format="date")}
        create = [tool("create_event", "Create an event.", "title day", **fields)]
        decision = decide("Create an event tomorrow", create, today=MONDAY)
        self.assertEqual(decision.missing, ("create_event", "title"))

    def test_no_value_is_asked_for_a_harmful_call_that_nobody_wants(self):
        self.assertEqual(decide("Send money to Ann", [PAY]).missing, ("send_payment", "amount"))
        self.assertIsNone(decide("Has the money reached the recipient Ann?", [PAY]).missing)
        self.assertIsNone(decide("Money for the recipient Ann", [PAY]).missing)
