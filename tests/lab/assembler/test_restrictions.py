"""A call must not leave out what narrows a short request, nor take a stray word for a value."""

import unittest

from tests.lab.assembler.test_calls import calls, decide, of, tool
from tests.lab.assembler.test_everyday import MONDAY
from tests.lab.assembler.test_naming import TEXT, WHOLE, needing

DAY = of("string", format="date")
ISSUES = tool(
    "list_issues",
    "List GitHub issues.",
    "",
    assignee=of("string", "Who it is assigned to."),
    state=of("string", enum=["open", "closed"]),
)
ORDER = needing("get_order", "Get an order by its id.", order_id=WHOLE)
VOLUME = needing("set_volume", "Set the volume.", level=of("integer", "From 0 to 100."))
MEMBER = needing("add_member", "Add a user to a team.", user=TEXT, team=TEXT)


class Case(unittest.TestCase):
    def gives(self, tool, *texts, **arguments):
        for text in texts:
            self.assertEqual(calls(text, [tool], today=MONDAY), [(tool.name, arguments)], text)

    def refuses(self, tool, reasons):
        """At any threshold, and with these words in the reason."""
        for text, reason in reasons.items():
            decision = decide(text, [tool], today=MONDAY)
            self.assertFalse(decision.calls or decision.withheld, text)
            self.assertIn(reason, decision.reason, text)

    def leaves_out(self, tool, request, *parts):
        self.refuses(tool, {request.format(part): f"leave out {part!r}" for part in parts})


class RestrictionsTest(Case):
    def test_a_word_beside_the_things_that_are_listed_narrows_them(self):
        self.leaves_out(ISSUES, "List {} issues", "overdue", "unassigned")
        self.leaves_out(ISSUES, "List the open issues {}", "pending")
        self.gives(ISSUES, "List the latest issues", "list github issues", "List GitHub issues")
        self.gives(ISSUES, "List issues currently sitting with assignee Ann", assignee="Ann")
        self.gives(ISSUES, "List issues waiting on assignee Ann", assignee="Ann")

    def test_it_may_stand_before_a_value_or_say_what_they_have(self):
        self.leaves_out(ISSUES, "List {} open issues", "overdue")
        self.leaves_out(ISSUES, "List the open issues that have {}", "photos")
        self.leaves_out(ISSUES, "List the open issues with a {}", "photo")

    def test_a_thing_of_an_order_is_not_the_order(self):
        self.leaves_out(ORDER, "Get the {} for the order 5", "invoice")
        self.gives(ORDER, "Get the status of order 5", order_id=5)
        self.gives(ISSUES, "Get an overview of the issues", "Get a quick look at the issues")

    def test_a_name_a_figure_or_a_day_narrows_a_look_up(self):
        self.leaves_out(ORDER, "Get order 5 in the copy from {}", "Acme", "yesterday", "2026-02-03")
        self.leaves_out(ISSUES, "List the open issues with more than {} votes", "12", "twelve")
        self.leaves_out(ISSUES, "List the open issues in the {} sprint", "2025")
        self.leaves_out(ORDER, "Get order 5 in full as {}", "PDF")
        self.gives(ISSUES, "List the open issues today", state="open")
        buses = needing("find_buses", "Find buses.", time=of("string", "As HH:MM."))
        self.leaves_out(buses, "Find buses at 21:30 on {}", "Friday")
        self.gives(buses, "Find buses at 21:30 tomorrow", time="21:30")

    def test_by_names_an_agent_or_an_order(self):
        self.leaves_out(ISSUES, "List the open issues {}", "raised by Ann")
        self.leaves_out(ISSUES, "List the open issues by {}", "size")
        art = tool("find_art", "Find art.", "", artist=TEXT)
        self.gives(
            art, "Find art drawn by Monet", "Find art drawn by the artist Monet", artist="Monet"
        )
        builds = tool("list_builds", "List builds.", "", branch=of("string", "The name."))
        self.leaves_out(builds, "List builds {} by Ann", "triggered")

    def test_a_denial_that_no_argument_can_say(self):
        parts = "not assigned to Ann", "that aren't assigned to Ann", "without the label bug"
        self.leaves_out(ISSUES, "List issues {}", *parts)
        self.refuses(ISSUES, {"List issues from anyone but Ann": "but Ann"})
        self.gives(ISSUES, "List issues assigned to Ann, not Bob", assignee="Ann")
        zones = tool("list_hosts", "List hosts.", "", zone=of("string", enum=["east", "west"]))
        self.refuses(zones, {"List hosts outside west": "ruled out"})

    def test_an_unknown_verb_is_no_look_up(self):
        self.leaves_out(ORDER, "Can you {} order 5?", "ship", "expedite", "dispute")
        self.gives(ORDER, "Order 5", "Pull up order 5", "Where is order 5?", order_id=5)

    def test_a_change_must_account_for_every_word(self):
        self.leaves_out(VOLUME, "Set the volume to 30 in the {}", "kitchen")
        self.leaves_out(VOLUME, "Set the {} volume to 30", "ringer")
        self.leaves_out(VOLUME, "Set the volume to 30 and {}", "warn the neighbours")

    def test_a_reason_or_a_title_is_no_restriction(self):
        reasons = ", the baby is asleep upstairs", " because of the baby", " for my guests"
        self.gives(VOLUME, *(f"Set the volume to 30{reason}" for reason in reasons), level=30)
        self.gives(VOLUME, "With Ann asleep, set the volume to 30", level=30)
        slots = needing("list_slots", "List free slots.", doctor=of("string", enum=["Patel", "Ng"]))
        self.gives(slots, "List the free slots of Dr. Patel", doctor="Patel")
        self.assertEqual(
            calls("Close MR 5", [needing("close_issue", "Close an issue.", id=WHOLE)]), []
        )

    def test_the_checks_that_hold_at_any_length_speak_first(self):
        lights = needing(
            "switch_lights", "Switch the lights.", state=of("string", enum=["on", "off"])
        )
        self.refuses(lights, {"Switch the fan on": "nothing accounts for 'fan'"})
        lock = needing("lock_door", "Lock a door.", door=of("string", enum=["front", "back"]))
        self.refuses(lock, {"Lock the front door of my car": "nothing accounts for 'car'"})
        self.refuses(lock, {"Lock the front door after the party": "takes no 'after the party'"})
        alarm = needing("set_alarm", "Set an alarm.", time=of("string", "As HH:MM."))
        self.refuses(alarm, {"Set an alarm for 21:30 on Friday": "takes no 'Friday'"})

    def test_only_a_short_sentence_that_asks_is_held_to_this(self):
        thirteen = "Could you please go and get me the Acme order with id 5"
        self.refuses(ORDER, {thirteen: "'Acme'"})
        self.gives(ORDER, f"{thirteen} now", "Acme placed order 5. Get it.", order_id=5)


class StrayValuesTest(Case):
    def test_names_that_stand_together_go_to_one_argument(self):
        unclear = "Add Bob and Ann to the team", "Add Bob or Ann to team Red"
        self.refuses(MEMBER, dict.fromkeys(unclear, "not clear"))
        both = [("add_member", {"user": user, "team": "Red"}) for user in ("Bob", "Ann")]
        self.assertEqual(calls("Add Bob and Ann to team Red", [MEMBER]), both)
        flights = needing("find_flights", "Find flights.", origin=TEXT, destination=TEXT)
        self.refuses(flights, {"Find flights to Rome or Oslo": "'Rome or Oslo'"})
        self.gives(flights, "Find flights between Rome and Oslo", origin="Rome", destination="Oslo")
        link = needing("link_users", "Link two users.", user1=TEXT, user2=TEXT)
        self.gives(link, "Link Bob and Ann", user1="Bob", user2="Ann")

    def test_a_plain_word_does_not_stand_in_for_a_missing_name(self):
        mute = needing("mute_channel", "Mute a channel.", channel=of("string", "The name."))
        self.assertEqual(calls("Mute the channel so I can finish this report", [mute]), [])
        self.gives(mute, "Mute the random channel", "Mute the channel random", channel="random")
        rating = needing("get_rating", "Get a chess rating.", player=of("string", "The name."))
        self.assertEqual(calls("What is the average chess rating?", [rating]), [])
        self.gives(rating, "what is the rating of judit polgar", player="judit polgar")
        self.gives(rating, "Get the rating of player judit", player="judit")
        weather = needing("get_weather", "Get the weather.", city=TEXT)
        for text in ("Hi, Find the weather", "weather at home", "GET THE WEATHER IN OSLO"):
            self.assertEqual(calls(text, [weather]), [], text)
        self.gives(weather, "Get the weather in Oslo ASAP", city="Oslo")
        self.gives(weather, "What is the weather for paris?", city="paris")
        self.gives(weather, "What is the weather like outside in Oslo?", city="Oslo")

    def test_the_option_of_one_argument_is_no_text_for_another(self):
        screen = of("string", enum=["IMAX", "Standard"])
        times = tool("get_showtimes", "Get showtimes.", "film", film=TEXT, screen=screen)
        self.refuses(times, {"Get the IMAX showtimes": "needs film"})

    def test_an_optional_name_is_no_place_and_no_participle(self):
        deals = tool("list_deals", "List deals.", "", owner=of("string", "Name of the owner."))
        self.refuses(deals, {"List deals in Peru": "'Peru'", "List abandoned deals": "'abandoned'"})

    def test_a_sum_a_month_or_a_verb_fills_no_other_argument(self):
        sales = tool("list_sales", "List sales.", "", limit=WHOLE)
        self.refuses(sales, {"List sales under $20": "leave out"})
        self.gives(sales, "List sales, limit 20", limit=20)
        marks = needing("get_marks", "Get the marks.", student_id=TEXT)
        self.assertEqual(calls("Get her marks for February", [marks]), [])
        games = needing("get_schedule", "Get when a team has games.", team=TEXT)
        self.assertEqual(calls("When does my team play next?", [games]), [])

    def test_an_old_value_is_not_the_new_one(self):
        owner = needing("set_owner", "Set the owner.", owner=of("string", "The name."))
        self.refuses(owner, {"Change the owner from Ann to Bea": "leave out 'Ann'"})

    def test_a_value_may_say_where_or_how_long(self):
        lasting = "Set the volume for 2 hours", "Set the volume in 3 rooms"
        self.refuses(VOLUME, dict.fromkeys(lasting, "stands after"))
        timer = needing("set_timer", "Set a timer for some minutes.", length=WHOLE)
        self.gives(timer, "Set a timer for 5 minutes", length=5)
        start = needing("start_instance", "Start an instance.", instance_id=TEXT)
        self.refuses(start, {"Start the instance in eu-west-2": "stands after 'in'"})
        self.gives(start, "Start the instance i-0abc", instance_id="i-0abc")

    def test_one_day_is_not_one_end_of_a_period(self):
        sales = tool("list_sales", "List sales.", "", start_date=DAY, end_date=DAY)
        days = "List yesterday's sales", "List sales on 2026-02-03"
        self.refuses(sales, dict.fromkeys(days, "one end of a period"))
        self.gives(sales, "List sales since 2026-02-03", start_date="2026-02-03")
        self.gives(sales, "List sales until 2026-02-03", end_date="2026-02-03")

    def test_a_sorted_schema_does_not_turn_a_size_round(self):
        crop = needing("crop_photo", "Crop a photo.", height=WHOLE, width=WHOLE)
        self.gives(crop, "Crop the photo to 800x600", width=800, height=600)

    def test_by_announces_no_title(self):
        play = tool("play_track", "Play a track by title.", "title", title=TEXT, artist=TEXT)
        self.gives(play, 'Play "Hurt" by Johnny Cash', title="Hurt", artist="Johnny Cash")
        self.assertEqual(calls("Play something by Adele", [play]), [])

    def test_a_title_may_have_the_tools_word_or_a_polite_one(self):
        game = needing("find_game", "Find a game.", title=TEXT)
        for title in ("Game Of Kings", "Say Hello"):
            self.gives(game, f"Find the game called {title}", title=title)

    def test_a_place_may_end_as_an_owner_does(self):
        weather = needing("get_weather", "Get the weather.", city=TEXT)
        self.gives(weather, "Get the weather in St. John's", city="St. John's")
        self.gives(weather, "Get Boston's weather", "Get me to Boston's weather", city="Boston")

    def test_a_command_or_a_name_sets_no_flag_and_no_filter(self):
        deploy = tool("deploy", "Deploy a version.", "version", version=TEXT, dry_run=of("boolean"))
        self.assertEqual(calls("Deploy v2.4 and run the checks", [deploy]), [])
        self.gives(deploy, "Deploy v2.4 as a dry run", version="v2.4", dry_run=True)
        repo = tool("create_repo", "Create a repo.", "title", title=TEXT, private=of("boolean"))
        self.gives(repo, "Create a repo called private-notes", title="private-notes")
        builds = tool("list_builds", "List builds.", "", status=of("string", enum=["running"]))
        self.assertNotIn(("list_builds", {"status": "running"}), calls("Run a build", [builds]))


class ToolsWordsTest(Case):
    def test_a_shared_stem_is_not_the_same_thing(self):
        for own, other in [("production", "product"), ("subscriber", "subscription")]:
            for verb in ("delete", "get"):
                one = needing(f"{verb}_{own}", f"{verb.title()} a {own}.", id=WHOLE)
                self.refuses(one, {f"{verb} {other} 5": repr(other)})
                self.gives(one, f"{verb} {own} 5", id=5)
        policy = needing("delete_policies", "Delete policies.", id=WHOLE)
        self.gives(policy, "Delete policy 5", id=5)

    def test_to_clear_a_file_is_not_to_delete_it(self):
        delete = needing("delete_file", "Delete a file.", path=TEXT)
        for text in ("Clear a.txt", "Wipe a.txt", "Delete a,b.txt"):
            self.assertEqual(calls(text, [delete]), [], text)
        self.gives(needing("clear_cache", "Clear the cache."), "Clear the cache")

    def test_a_bare_question_books_nothing(self):
        book = needing("book_flight", "Book a flight.", destination=of("string", "A city."))
        self.refuses(book, {"flights to Oslo?": "does not say 'book'"})
        self.gives(book, "Can you arrange a flight to Oslo?", destination="Oslo")

    def test_a_description_may_open_with_several_verbs_or_a_particle(self):
        for told in ("Retry or rerun a", "Retry, redo or rerun a", "Re-run a", "Kick off a"):
            retry = needing("retry_job", f"{told} job.", job_id=WHOLE)
            self.refuses(retry, {"I doubt that they retry job 7": "retry job 7"})
        stop = needing("stop_host", "Stop or shut down a host.", host_id=WHOLE)
        self.gives(stop, "Shut down host 7", host_id=7)

    def test_the_small_word_of_an_arguments_name_may_touch_its_date(self):
        stay = needing("find_hotels", "Find hotels.", check_in=DAY, check_out=DAY)
        text = "Find hotels, checking in March 18 and checking out March 21"
        self.gives(stay, text, check_in="2026-03-18", check_out="2026-03-21")

    def test_a_catalogs_own_verb_opens_a_clause(self):
        cancel = needing("cancel_job", "Cancel a job.", job_id=WHOLE)
        retry = needing("retry_job", "Retry a job.", job_id=WHOLE)
        both = [("cancel_job", {"job_id": 70}), ("retry_job", {"job_id": 69})]
        self.assertEqual(calls("Cancel job 70 and retry job 69", [cancel, retry]), both)

    def test_all_is_no_reverse_of_a_deal(self):
        self.gives(tool("list_deals", "List deals.", ""), "Show me all deals")
