"""Tools that are close to one another. A request for one must never call its sibling."""

import unittest

from tests.lab.assembler.test_calls import calls, decide, of
from tool_lab.assembler.profiles import Profile
from tool_lab.core.types import Tool

TEXT, WHOLE = of("string"), of("integer")


def needing(name, description, /, **arguments):
    return Tool(name, description, of("object", properties=arguments, required=list(arguments)))


class NamingTest(unittest.TestCase):
    def refuses(self, tools, reason, *texts):
        for text in texts:
            decision = decide(text, tools)
            self.assertEqual((decision.calls, decision.withheld), ((), ()), text)
            self.assertIn(reason, decision.reason, text)

    def tells_apart(self, arguments, *siblings):
        """Each sibling is a name, a description and a request for it."""
        tools = [needing(name, told, **arguments) for name, told, _ in siblings]
        for name, _, text in siblings:
            for offered in (tools, tools[::-1]):
                self.assertEqual([called for called, _ in calls(text, offered)], [name], text)
            self.refuses([tool for tool in tools if tool.name != name], "", text)

    def test_small_words_tell_tools_apart(self):
        self.tells_apart(
            {},
            ("fan_up", "Turn the fan up.", "Turn the fan up"),
            ("fan_down", "Turn the fan down.", "Turn down the fan"),
        )
        self.tells_apart(
            {"worker": of("string", "The name.")},
            ("clock_in", "Clock a worker in.", "Clock Ann in"),
            ("clock_out", "Clock a worker out of the depot.", "Clock Ann out in the depot"),
        )
        self.tells_apart(
            {},
            ("next_track", "Skip to the next track.", "Next track"),
            ("previous_track", "Go back to the previous track.", "Previous track please"),
        )
        self.tells_apart(
            {"lamp": WHOLE},
            ("turn_on_lamp", "Turn a lamp on.", "Turn on lamp 4"),
            ("turn_off_lamp", "Turn a lamp off.", "Turn off lamp 4"),
        )

    def test_each_verb_has_its_own_small_word(self):
        clock = [needing("clock_in", "Clock a worker in.", worker=of("string", "The name."))]
        self.refuses(clock, "leave out 'Bob'", "Clock Ann in and clock Bob out")
        self.assertEqual(calls("In that case clock Ann in", clock), [])
        self.assertEqual(calls("Clock Ann in", clock), [("clock_in", {"worker": "Ann"})])

    def test_a_direction_tells_tools_apart(self):
        self.tells_apart(
            {"path": TEXT},
            ("csv_to_json", "Convert a CSV file to JSON.", "Convert a.txt from CSV to JSON"),
            ("json_to_csv", "Convert a JSON file to CSV.", "Convert the JSON file a.txt to CSV"),
        )
        self.tells_apart(
            {"path": TEXT},
            ("move_to_attic", "Move a file to the attic.", "Move a.txt to the attic"),
            ("move_from_attic", "Move a file from the attic.", "Move a.txt from the attic"),
        )

    def test_a_kind_or_a_number_tells_tools_apart(self):
        self.tells_apart(
            {"road": WHOLE},
            ("get_max_speed", "Get the maximum speed.", "What is the maximum speed on road 5?"),
            ("get_min_speed", "Get the minimum speed.", "What is the minimum speed on road 5?"),
        )
        self.tells_apart(
            {"text": TEXT},
            ("hash_sha256", "Compute a hash.", "Compute the SHA-256 hash of 'oak'"),
            ("hash_sha512", "Compute a hash.", "Compute the sha512 hash of 'oak'"),
        )
        self.tells_apart(
            {"id": WHOLE},
            ("mark_seen", "Mark a letter as seen.", "Mark letter 5 as seen"),
            ("mark_unseen", "Mark a letter as unseen.", "Mark letter 5 as unseen"),
        )
        self.tells_apart(
            {},
            ("depot_list_vans", "List the vans.", "List the depot vans"),
            ("depot_list_drivers", "List the drivers.", "List my depot drivers"),
        )

    def test_a_particular_verb_must_be_said(self):
        self.tells_apart(
            {},
            ("increase_heat", "Increase the heat.", "Increase the heat"),
            ("decrease_heat", "Decrease the heat.", "Decrease the heat"),
        )
        self.tells_apart(
            {"remote": TEXT},
            ("git_push", "Push commits to a remote.", "git push to 'origin'"),
            ("git_pull", "Pull commits from a remote.", "git pull from 'origin'"),
        )
        approve = [needing("approve_claim", "Approve a claim.", id=WHOLE)]
        self.refuses(approve, "does not say 'approve'", "Claim 4", "I need claim 4")
        self.refuses(approve, "'Deny'", "Deny claim 4")
        archive = [needing("archive_page", "Archive a page.", id=WHOLE)]
        self.refuses(archive, "may not be meant", "Bring the archived page 4")
        self.assertEqual(len(calls("I want page 4 archived", archive)), 1)
        clip = [needing("clip.trim", "Shorten a clip.", id=WHOLE)]  # Neither is surely its verb.
        self.assertEqual(len(calls("I need clip 4", clip)), 1)
        renew = [needing("library_renew_loan", "Extend a loan.", id=WHOLE)]
        self.assertEqual(calls("Renew loan 4", renew), [("library_renew_loan", {"id": 4})])

    def test_only_some_verbs_stand_for_a_general_one(self):
        book = [needing("book_ferry", "Book a ferry.", destination=of("string", "The port."))]
        for opening in ("I need", "Get me", "Order", "Please arrange"):
            made = calls(f"{opening} a ferry to Oban", book)
            self.assertEqual(made, [("book_ferry", {"destination": "Oban"})], opening)
        others = "Find a", "Show me a", "Search for a", "Change my", "I want to stop the"
        self.refuses(book, "may not be meant", *(f"{verb} ferry to Oban" for verb in others))
        self.assertEqual(len(calls("Dad loves a ferry. Get me a ferry to Oban", book)), 1)
        add = [needing("add_chore", "Add a chore.", title=TEXT)]
        self.assertEqual(len(calls("Put in a chore 'Milk'", add)), 1)
        others = "Complete", "Start the", "Get the", "Take a"
        self.refuses(add, "may not be meant", *(f"{verb} chore 'Milk'" for verb in others))
        plan = [needing("change_tier", "Change the tier.", tier=of("string", enum=["gold", "tin"]))]
        self.refuses(plan, "may not be meant", "Is it gold?", "Show me gold")

    def test_off_is_not_on(self):
        timer = [needing("start_timer", "Start a timer.")]
        self.refuses(timer, "something else", "Timer off", "Switch the timer off for me")
        self.refuses(timer, "something else", "Turn off the timer")
        for text in ("Kick off the timer", "Turn on the timer", "Activate the timer"):
            self.assertEqual(calls(text, timer), [("start_timer", {})], text)

    def test_a_tie_is_refused(self):
        tools = [needing(f"get_{thing}", "Get a record.", id=WHOLE) for thing in ("van", "bus")]
        self.refuses(tools, "fits get_van no better than get_bus", "Get record 4")
        self.assertEqual(len(calls("Get record 4", tools, without=["refusal"])), 1)
        tools = [needing(f"get_{thing}", "", id=WHOLE) for thing in ("product", "production")]
        for tool in tools:  # The two have one stem.
            self.assertEqual(calls(f"Get {tool.name[4:]} 4", tools), [(tool.name, {"id": 4})])

    def test_a_tool_destroys_only_its_own_thing(self):
        self.tells_apart(
            {"id": WHOLE},
            ("delete_reply", "Delete a reply on a topic.", "Delete reply 5"),
            ("delete_topic", "Delete a topic with each reply.", "Delete topic 5"),
        )
        team = [needing("delete_team", "Delete a team.", name=TEXT)]
        self.refuses(team, "'team'", "Remove Bob from the team")
        cart = [needing("remove_from_cart", "Remove an item.", sku=TEXT)]
        self.assertEqual(len(calls("Remove AB-12 from the cart", cart)), 1)
        file = [needing("delete_file", "Delete a file.", path=TEXT)]
        self.refuses(file, "'files'", "Delete the files build/")
        self.assertEqual(len(calls("Delete the files a.txt and b.txt", file)), 2)

    def test_with_no_value_a_tool_that_destroys_needs_its_whole_name(self):
        everyone = [needing("delete_all_users", "Delete all users.")]
        self.refuses(everyone, "does not say 'all', 'users'", "Delete the user", "Delete")
        self.refuses(everyone, "does not say 'all'", "Delete the users")
        self.assertEqual(calls("Delete all users", everyone), [("delete_all_users", {})])

    def test_a_harmful_call_must_be_asked_for(self):
        buy = [needing("buy_shares", "Buy shares.", ticker=TEXT, count=WHOLE)]
        self.refuses(buy, "does not say 'buy'", "5 shares of ACME")
        wire = [needing("wire", "Send money.", recipient=TEXT, amount=WHOLE)]
        self.refuses(wire, "does not say 'send'", "Money: $5 to Ann")
        self.assertEqual(len(calls("I want 5 shares of ACME", buy)), 1)

    def test_a_further_command_is_not_dropped(self):
        get = [needing("get_parcel", "Get a parcel.", id=WHOLE)]
        self.refuses(get, "another tool, for 'cancel'", "Find parcel 5 and cancel it")
        self.refuses(get, "'cancel'", "I want to cancel parcel 5", "Can I cancel parcel 5?")
        self.assertEqual(len(calls("I want to travel. Get parcel 5", get)), 1)

    def test_a_verb_that_undoes_counts_wherever_it_stands(self):
        get = [needing("get_parcel", "Get a parcel.", id=WHOLE)]
        openings = "How do I cancel", "Is it possible to update", "You should delete", "Now remove"
        self.refuses(get, "may not be meant", *(f"{opening} parcel 5" for opening in openings))
        self.assertEqual(len(calls("Get the update on parcel 5", get)), 1)
        timer = [needing("start_timer", "Start a timer.")]
        self.refuses(timer, "may not be meant", "Just stop the timer", "Get rid of the timer")
        add = [needing("add_chore", "Add a chore.", title=TEXT)]
        self.refuses(add, "may not be meant", "Now finish the chore 'Milk'")

    def test_an_or_in_the_name_accounts_for_no_choice(self):
        delete = [needing("delete_file_or_folder", "Delete a path.", path=TEXT)]
        self.refuses(delete, "'or'", "Delete a.txt or b.txt")

    def test_a_part_of_the_thing_or_a_place_in_it_is_not_the_whole(self):
        reboot = [needing("restart_server", "Restart a server.", id=WHOLE)]
        self.refuses(reboot, "'nginx'", "Restart nginx on server 5")
        self.refuses(reboot, "'Cancel'", "Cancel the restart of server 5")
        clean = [needing("start_vacuum", "Start the vacuum.")]
        self.refuses(clean, "'attic'", "Start the vacuum in the attic")
        self.assertEqual(len(calls("Start the vacuum, because guests are coming", clean)), 1)
        lamp = [needing("turn_on_lamp", "Turn a lamp on.", id=WHOLE)]
        self.refuses(lamp, "something else", "Turn lamp 1 on and the lamp 2 off")
        self.refuses(lamp, "takes no 'sunset'", "Turn on lamp 1 at sunset")

    def test_a_step_is_no_setting(self):
        scale = [needing("scale_fleet", "Scale the fleet.", vans=WHOLE)]
        self.refuses(scale, "something else", "Scale the fleet up by 2 vans")
        self.assertEqual(calls("Scale the fleet to 2 vans", scale), [("scale_fleet", {"vans": 2})])
        dim = [needing("set_light", "Set or dim the light.", level=WHOLE)]
        self.refuses(dim, "something else", "Dim the light by 20")

    def test_to_pay_is_to_send_only_money(self):
        self.refuses([needing("send_bill", "Send a bill.", id=WHOLE)], "", "Pay bill 5")
        self.refuses([needing("pay_bill", "Pay a bill.", id=WHOLE)], "", "Send bill 5")
        money = [needing("send_money", "Send money.", recipient=TEXT, amount=WHOLE)]
        self.assertEqual(len(calls("Pay $5 to Ann", money)), 1)

    def test_the_command_counts_for_more_than_a_name_in_full(self):
        get = needing("get_event", "Get an event.", event=WHOLE)
        add = needing("add_guest", "Add or invite a guest to an event.", event=WHOLE, email=TEXT)
        made = calls("Invite a@x.org to event 5", [get, add])
        self.assertEqual(made, [("add_guest", {"event": 5, "email": "a@x.org"})])
        self.refuses([get], "'Uninvite'", "Uninvite a@x.org from event 5")
        self.refuses([get], "only tells", "Event 5 ended early. Great job!")
        answer = of("string", enum=["accept", "decline"])
        respond = [needing("respond_to_event", "Respond to an event.", event=WHOLE, answer=answer)]
        self.assertEqual(len(calls("Accept event 5", respond)), 1)
        self.refuses(respond, "", "Should I accept event 5?")

    def test_a_description_in_russian_stands_for_the_name(self):
        self.tells_apart(
            {},
            ("open_door", "Открыть дверь.", "Открой дверь"),
            ("close_door", "Закрыть дверь.", "Закрой дверь, пожалуйста"),
        )
        history = [needing("delete_history", "Удалить историю.")]
        self.assertEqual(calls("Удали историю", history), [("delete_history", {})])
        self.refuses(history, "does not say", "Удали")
        balance = [needing("get_balance", "Узнать баланс.")]
        self.assertEqual(len(calls("Какой баланс сегодня?", balance)), 1)

    def test_a_look_ups_word_in_a_name_makes_no_look_up(self):
        for name, description, kind in [
            ("tracker_delete_issue", "Permanently removes an issue.", "harmful"),
            ("mailing_list_unsubscribe", "Remove a subscriber.", "harmful"),
            ("compute.restart_instance", "Reboot a machine.", "changes"),
            ("tracker_add_comment", "Adds a comment.", "changes"),
            ("freeze_view", "Freeze a view.", "changes"),
            ("rename_list", "", "changes"),
            ("check_in_guest", "Check a guest in.", "changes"),
            ("return_item", "Return an item.", "changes"),
            ("check_stock", "Check the stock.", "look-up"),
            ("packing_list", "Make a packing list.", "look-up"),
            ("run_query", "Run a query.", "look-up"),
            ("find_films", "Discover the best films.", "look-up"),
            ("open_jobs", "List the open jobs.", "look-up"),
        ]:
            own = Profile(Tool(name, description))
            kinds = {"harmful": own.is_guarded, "changes": own.changes, "look-up": own.is_look_up}
            self.assertEqual(next(filter(kinds.get, kinds), None), kind, name)
