"""Words that have the shape of a value, and stand where they are none."""

import unittest

from tests.lab.assembler.test_calls import calls, decide, of, tool
from tests.lab.assembler.test_naming import TEXT, WHOLE, needing

PAY = needing("send_money", "Send money.", recipient=of("string", "Name."), amount=of("number"))
DELETE = needing("delete_file", "Delete a file.", path=TEXT)
CANCEL = needing("cancel_order", "Cancel an order.", order_id=WHOLE)


class PlacementTest(unittest.TestCase):
    def gives(self, tool, expected):
        """For each request, the values of its one call, or None if it must have none."""
        for text, values in expected.items():
            decision = decide(text, [tool])
            made = [list(call.arguments.values()) for call in decision.calls or decision.withheld]
            self.assertEqual(made, [] if values is None else [values], text)

    def test_a_payee_is_the_one_who_gets_it(self):
        named = "Send $5 to Ann", "Send Ann $5", "Send $5 for Ann", "Send $5, recipient: Ann"
        self.gives(PAY, {text: ["Ann", 5] for text in named})
        others = "via Zelle", "with Venmo", "in Bitcoin", "as Ann", "from Ann", "to Ann's"
        self.gives(PAY, dict.fromkeys(f"Send $5 {other}" for other in others))
        spoken_to = "Ann, send me $5", "Hi Ann, send $5", "Send $5. Thanks, Ann", "Send Ann's $5"
        self.gives(PAY, dict.fromkeys(spoken_to))
        self.assertIn("'Zelle' stands after 'via'", decide("Send $5 via Zelle", [PAY]).reason)

    def test_a_sender_or_a_second_address_is_no_copy(self):
        address = of("string", "An email address.")
        mail = tool("send_email", "Send an email.", "to body", to=address, body=TEXT, cc=address)
        opening = "Send an email to a@x.org"
        self.gives(mail, {f"{opening} saying 'hi'": ["a@x.org", "hi"]})
        self.gives(mail, {f"{opening} from b@x.org saying 'hi'": None})
        both = [("send_email", {"to": to, "body": "hi"}) for to in ("a@x.org", "b@x.org")]
        self.assertEqual(calls(f"{opening} and b@x.org saying 'hi'", [mail]), both)

    def test_what_holds_a_thing_is_not_destroyed(self):
        places = "it from a.txt", "this in a.txt", "the file in logs/", "from 'a.txt'"
        self.gives(DELETE, dict.fromkeys(f"Delete {place}" for place in places))
        self.gives(CANCEL, dict.fromkeys(f"Cancel the order {word} 5" for word in ("at", "of")))
        guest = needing("cancel_visit", "Cancel a visit.", guest=of("string", "The name."))
        self.gives(guest, {"Cancel the visit for Ann": ["Ann"], "Cancel the visit by Ann": None})
        day = needing("cancel_visit", "Cancel a visit.", day=of("string", format="date"))
        self.gives(day, {"Cancel the visit on 2026-05-04": ["2026-05-04"]})
        leave = needing("remove_user", "Remove a user.", user=TEXT, team=TEXT)
        self.gives(leave, {"Remove user Ann from Sales": ["Ann", "Sales"]})

    def test_an_amount_or_a_code_is_no_id(self):
        others = "the $5 order", "the 5 kg order", "the 5th order", "one order", "1 order"
        others += "order A5", "order 5A", "order 5k", "50% of the order"
        self.gives(CANCEL, dict.fromkeys(f"Cancel {other}" for other in others))
        self.gives(CANCEL, {"Cancel the 1234 order": [1234], "Cancel order five": [5]})
        page = needing("get_page", "Get a page.", page_number=WHOLE)
        self.gives(page, {"Get the 5th page": [5]})

    def test_the_word_of_an_argument_with_no_value_accounts_for_nothing(self):
        force = of("boolean", "Skip the confirmation.")
        delete = tool("delete_file", "Delete a file.", "path", path=TEXT, force=force)
        self.gives(delete, {"Delete a.txt on confirmation": None})
        self.gives(delete, {"Delete a.txt, skip the confirmation": ["a.txt", True]})

    def test_an_origin_does_not_follow_to(self):
        search = needing("search_buses", "Search buses.", origin=TEXT, destination=TEXT)
        self.gives(search, dict.fromkeys(f"Search buses to Rome {w} Anna" for w in ("with", "for")))
        self.gives(search, {"Search buses to Rome from Oslo": ["Oslo", "Rome"]})
        origin = needing("set_origin", "Set the origin.", origin=TEXT)
        self.gives(origin, {"Set the origin to Rome": ["Rome"]})

    def test_a_description_shows_what_a_preposition_announces(self):
        add = needing("add_member", "Add a user to a team.", team=TEXT, user=TEXT)
        self.gives(add, {"Add Bob to Sales": ["Sales", "Bob"]})
        base, head = of("string", "The branch to merge into."), of("string", "The other branch.")
        merge = needing("join_branches", "Join two branches.", base=base, head=head)
        self.gives(merge, {"Join 'fix' into 'main'": ["main", "fix"]})

    def test_the_word_before_an_option_may_rule_it_out(self):
        level = of("string", enum=["low", "high", "very_high"])
        find = tool("list_alerts", "List alerts.", "", level=level)
        self.gives(find, {"List high alerts": ["high"], "List very high alerts": ["very_high"]})
        others = "alerts that aren't low", "non-high alerts", "all but the low alerts"
        others += "alerts above low", "alerts, skipping the low ones", "alerts besides low ones"
        self.gives(find, dict.fromkeys(f"List {other}" for other in others))
        route = tool("get_route", "Get a route.", "", avoid=of("string", enum=["tolls", "ferries"]))
        self.gives(route, {"Get a route avoiding tolls": ["tolls"]})

    def test_a_flag_that_is_a_denial(self):
        build = tool("run_build", "Run the build.", "", skip_tests=of("boolean"))
        said = {"without tests": True, "and skip tests": True, "with tests skipped": True}
        said |= {"with tests": False, "and don't skip tests": False}
        self.gives(build, {f"Run the build {words}": [truth] for words, truth in said.items()})
        files = tool("list_files", "List files.", "", exclude_hidden=of("boolean"))
        self.gives(files, {"List hidden files": [], "List files including hidden ones": [False]})
        free = tool("find_parks", "Find parks.", "", free_entry=of("boolean", "No entry fee."))
        self.gives(free, {"Find parks with free entry": [True]})

    def test_a_flag_is_not_read_inside_a_name_or_before_no(self):
        make = tool("create_repo", "Create a repo.", "title", title=TEXT, private=of("boolean"))
        self.gives(make, {"Create a repo called 'private notes'": ["private notes"]})
        find = tool("list_repos", "List repos.", "", private=of("boolean"))
        self.gives(find, {f"List repos, private{denial}": [False] for denial in (": no", "=0")})

    def test_a_text_needs_a_word_of_its_own(self):
        play = needing("search_songs", "Search for a song.", query=TEXT)
        self.gives(play, {"Search for the song": None, "Search for my usual song": None})
        run = needing("run_query", "Run a query.", sql=TEXT)
        self.gives(run, {"Run a query for me real quick": None})
        told = "Get the weather for a city such as Paris."
        weather = needing("get_weather", told, city=TEXT)
        self.gives(weather, {"Get the weather in Paris pls": ["Paris"]})
        self.gives(weather, dict.fromkeys(f"Get the weather in {w}" for w in ("July", "Celsius")))

    def test_a_code_is_taken_whole(self):
        pull = needing("pull_image", "Pull an image.", image=TEXT)
        self.gives(pull, {"Pull image oak:16": ["oak:16"], "Pull image:oak": ["oak"]})
        decode = needing("decode_data", "Decode some data.", data=TEXT)
        self.gives(decode, {"Decode the data b3R0ZXI=": ["b3R0ZXI="]})
        reboot = needing("reboot_machine", "Reboot a machine.", machine_id=TEXT)
        self.gives(reboot, {"Reboot i-0a41": ["i-0a41"]})
        site = needing("get_site", "Get a site.", domain=of("string", "A domain, e.g. shop.com"))
        self.gives(site, {"Get the site oak.shop": ["oak.shop"]})

    def test_a_bare_number_may_share_another_unit(self):
        side = of("number", "In meters.")
        area = needing("get_area", "Get an area.", width=side, length=side)
        self.gives(area, {"Get the area for width 10 and length 12 feet": None})
        self.gives(area, {"Get the area for width 10 and length 12 meters": [10, 12]})

    def test_a_day_or_a_sum_is_no_id_in_text(self):
        stop = needing("stop_machine", "Stop a machine.", machine_id=TEXT)
        self.gives(stop, dict.fromkeys(["Stop machine 2026-05-04 10:00", "Stop machine $50"]))

    def test_a_pattern_keeps_its_star(self):
        find = needing("find_files", "Find files that match a pattern.", pattern=TEXT)
        self.gives(find, {"Find files matching *.py": ["*.py"], "Find files **a.py**": ["a.py"]})

    def test_a_tools_verb_is_no_second_option(self):
        method = of("string", enum=["merge", "squash"])
        merge = tool("merge_change", "Merge a change.", "number", number=WHOLE, method=method)
        self.gives(merge, {"Squash and merge change 8": [8, "squash"]})

    def test_a_denial_reaches_past_a_participle(self):
        find = tool("list_issues", "List issues.", "", assignee=of("string", "Assigned to whom."))
        self.gives(find, {"List issues assigned to Ann": ["Ann"]})
        self.gives(find, {"List issues not assigned to Ann": None})

    def test_a_greeted_name_is_no_value_and_a_room_is_whole(self):
        weather = needing("get_weather", "Get the weather.", city=TEXT)
        self.gives(weather, dict.fromkeys(["Hi Ann, get the weather", "Weather? Thanks, Tom"]))
        self.gives(PAY, {"Hi Bob, send $5 to Ann": ["Ann", 5]})
        heat = needing("heat_room", "Heat a room.", room=TEXT)
        self.gives(heat, {"Heat the dining room": ["dining room"]})
