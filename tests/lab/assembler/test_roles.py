"""A noun of a tool is not its verb, and a value that plays one part is not taken for another."""

from tests.lab.assembler.test_calls import calls, decide, of, tool
from tests.lab.assembler.test_everyday import MONDAY
from tests.lab.assembler.test_naming import TEXT, WHOLE, needing
from tests.lab.assembler.test_restrictions import DAY, Case


def by_id(name, description):
    return needing(name, description, id=WHOLE)


class VerbsOfToolsTest(Case):
    def test_a_noun_that_can_be_a_verb_does_not_call_the_tool(self):
        for name, description, own, others in [
            ("refund_order", "Refund an order.", "Refund order", ["Order", "Purchase order"]),
            ("refund_order", "", "Refund order", ["Buy"]),
            ("ship_order", "Ships a packed order.", "Ship order", ["Buy"]),
            ("orders.ship", "Ship order by id.", "Ship order", ["Buy"]),
            ("approve_transfer", "Approve a transfer.", "Approve transfer", ["Pay", "Transfer"]),
            ("renew_book", "Extend the loan of a book.", "Renew book", ["Book", "Reserve"]),
            ("post_hide", "Hides the given post.", "Hide post", ["Post"]),
            ("search_delete", "Deletes the given search.", "Delete search", ["Show search"]),
            ("publish_plot", "Publish a plot.", "Publish plot", ["Where is plot", "Plot"]),
        ]:
            self.gives(one := by_id(name, description), f"{own} 512", id=512)
            self.refuses(one, {f"{other} 512": "" for other in others})

    def test_nor_does_it_where_the_description_has_another_verb_or_none(self):
        for name, description, own, others in [
            ("ship_order", "", "Ship order", ["Buy", "Order"]),
            ("ship_order", "Dispatch an order.", "Ship order", ["Buy", "Order"]),
            ("ship_order", "Start delivery of an order.", "Start order", ["Buy", "Order"]),
            ("order", "Dispatch an order.", "Dispatch order", ["Buy", "Order"]),
            ("orders.ship", "", "Ship order", ["Buy", "Order"]),
            ("order_ship", "Mark an order as shipped.", "Ship order", ["Buy", "Order"]),
            ("void_transfer", "Undo a pending transfer.", "Undo transfer", ["Transfer"]),
            ("confirm_purchase", "", "Confirm purchase", ["Buy", "Purchase"]),
        ]:
            self.gives(one := by_id(name, description), f"{own} 512", id=512)
            self.refuses(one, {f"{other} 512": "" for other in others})

    def test_such_a_word_is_the_act_where_the_tool_shows_it(self):
        for name, description in [
            ("pizza_order", "Buy a pizza."),
            ("pizza_order", "Place an order for a pizza."),
            ("place_order", ""),
            ("order_pizza", ""),
            ("order_pizza", "Have a pizza delivered."),
        ]:
            self.gives(by_id(name, description), "Order 512", "Buy 512", id=512)

    def test_such_a_tool_stays_harmful(self):
        for description in ("Ship an order.", "Dispatch an order.", ""):
            ship = by_id("ship_order", description)
            self.refuses(ship, {"My van is late again. Ship order 512": "may do harm"})

    def test_after_a_light_verb_the_noun_is_the_act(self):
        for name, description in [("place_order", "Place an order."), ("create_order", "")]:
            self.gives(needing(name, description, sku=TEXT), "Order AB-12", sku="AB-12")

    def test_a_description_may_open_with_the_name_of_a_look_up(self):
        search = needing("flight_search", "Flight search by number.", number=TEXT)
        self.gives(search, "Where is flight LH400?", number="LH400")

    def test_a_verb_at_either_end_of_the_name_calls_it(self):
        for name in ("move_pallet", "pallet_move"):
            self.gives(by_id(name, "Relocates a pallet."), "Move pallet 512", id=512)

    def test_the_verb_may_follow_a_tag_or_a_preamble(self):
        for opening in ("[Bins] Empty", "Use this tool to empty", "Use to empty"):
            empty = by_id("empty_bin", f"{opening} a bin.")
            self.gives(empty, "Empty bin 4", id=4)
            self.refuses(empty, {"Use bin 4": "", "Who emptied bin 4?": "does not ask"})

    def test_calc_is_to_calculate(self):
        payment = needing("calc_payment", "Monthly payment on a loan.", amount=WHOLE)
        self.gives(payment, "What is the payment on a loan of 900?", amount=900)

    def test_what_a_description_denies_accounts_for_nothing(self):
        for denial in ("Partial refunds are not possible.", "For partial ones use credit instead."):
            refund = by_id("refund_sale", f"Refund a sale in full. {denial}")
            self.refuses(refund, {"Refund sale 7 partially": "'partially'"})
            self.gives(refund, "Refund sale 7 in full", id=7)

    def test_a_look_up_wins_where_no_verb_asks_for_a_change(self):
        tools = [needing(f"{v}_table", f"{v} a table.", table=TEXT) for v in ("purify", "describe")]
        self.assertEqual(calls("audit_log table please", tools)[0][0], "describe_table")

    def test_a_word_that_announces_an_argument_names_no_other_tool(self):
        calendar = of("string", enum=["work", "family"])
        events = tool(
            "list_events",
            "List a calendar's events for a day.",
            "date",
            date=DAY,
            calendar=calendar,
        )
        tools = [events, tool("list_calendars", "List all calendars.", "")]
        made = calls("Show my work calendar for the day of March 18", tools, today=MONDAY)
        self.assertEqual(made, [("list_events", {"date": "2026-03-18", "calendar": "work"})])

    def test_a_name_alone_is_no_reason_for_a_look_up(self):
        deals = tool("list_deals", "List deals.", "", owner=of("string", "A person's name."))
        self.refuses(deals, {"look up Helen Marsh": "'Helen'"})
        self.gives(deals, "look up the deals of Helen Marsh", owner="Helen Marsh")

    def test_a_verb_that_is_not_at_the_head_of_a_command(self):
        backup = needing("backup_db", "Backup a database.", db=TEXT)
        self.gives(backup, "Please make a quick backup of hr_portal", db="hr_portal")
        trips = needing("get_trips", "Get the trips of a van.", van=TEXT)
        self.refuses(trips, {"The trips are over, so please hold van V-14": "'hold'"})

    def test_a_label_may_follow_a_verb_that_destroys(self):
        self.gives(needing("end_session", "Kill a session.", pid=WHOLE), "Kill pid 48", pid=48)


class ThingsOfToolsTest(Case):
    def test_what_is_to_be_made_is_no_name_for_the_tools_thing(self):
        deal = needing("create_deal", "Create a deal.", name=TEXT, company=TEXT)
        for opening in ("Create a", "Create another"):
            self.refuses(deal, {f"{opening} database called Sales": "'database'"})
        self.gives(deal, "Create a roofing deal with company Ajax", name="roofing", company="Ajax")
        hotel = needing("book_hotel", "Book a hotel.", room_type=TEXT)
        self.gives(hotel, "Book a twin room", room_type="twin")
        fault = needing("create_ticket", "Report a fault.", issue=TEXT)
        self.gives(fault, "Report a leak, that fault", issue="leak")

    def test_values_alone_change_nothing(self):
        scene = needing("activate_scene", "Activate a scene.", name=TEXT)
        self.refuses(scene, {"anything by Octavia Butler?": "does not say 'activate'"})
        self.gives(scene, "scene 'Dusk'", "I want the name 'Dusk'", name="Dusk")

    def test_a_command_to_look_up_makes_nothing(self):
        create = needing("create_pick_list", "Create a pick list.", order_id=TEXT)
        self.refuses(create, {"List order SO-12": "'List'"})
        self.gives(create, "Pick list for order SO-12", order_id="SO-12")

    def test_another_thing_of_the_description_is_not_listed(self):
        databases = tool("list_databases", "List all databases on the server.", "")
        self.refuses(databases, {"List my servers": "'servers'"})
        self.gives(databases, "List the databases on my servers")


class NumbersTest(Case):
    def test_only_a_count_limits_the_results(self):
        orders = tool("list_orders", "List orders.", "", limit=WHOLE)
        self.gives(orders, "List 5 orders", "List the orders, 5 at most", limit=5)
        for part in ("order 10482", "orders #10482", "orders of the last 2 days"):
            self.refuses(orders, {f"List {part}": "leave out"})

    def test_a_count_is_no_sum_rate_or_level(self):
        coupon = needing("add_coupon", "Add a coupon.", code=TEXT, percent=WHOLE)
        self.refuses(coupon, {"Add coupon EGG for 50 customers": "needs percent"})
        self.gives(coupon, "Add coupon EGG for 50%", code="EGG", percent=50)
        volume = needing("set_volume", "Set the volume.", level=WHOLE)
        self.refuses(volume, {"Change the volume, there's 12 of us here": "needs level"})
        table = needing("find_table", "Find a table.", size=of("integer", "How many guests."))
        self.gives(table, "Find a table, there's 12 of us", size=12)

    def test_monthly_is_no_sum(self):
        saved = of("number", "The amount saved so far.")
        goal = tool("get_saving", "Get a monthly saving.", "months", months=WHOLE, saved=saved)
        self.gives(goal, "What should I save monthly for 9 months?", months=9)

    def test_a_value_with_a_label_that_the_tool_lacks(self):
        loan = needing("get_payment", "Get the payment on a loan.", rate=of("number"))
        self.refuses(loan, {"Get my loan payment. My credit score is 740.": "'My credit score'"})
        self.gives(loan, "Get my loan payment. The rate of the offer is 7.", rate=7)
        fines = needing("get_fines", "Get the fines.", card_number=TEXT)
        self.refuses(fines, {"Get my fines. My phone number is 5550142.": "'My phone number'"})
        for label in ("card number", "number"):
            self.gives(fines, f"Get my fines. My {label} is 5550142.", card_number="5550142")

    def test_a_percentage_off_switches_nothing_off(self):
        coupon = needing("add_coupon", "Add a coupon.", code=TEXT, percent_off=WHOLE)
        self.gives(coupon, "Add coupon EGG for 15% off", code="EGG", percent_off=15)

    def test_the_code_after_an_amount_is_its_currency(self):
        sides = {"from_currency": TEXT, "to_currency": TEXT}
        convert = needing("convert", "Convert an amount.", amount=WHOLE, **sides)
        wanted = {"amount": 1300, "from_currency": "CHF", "to_currency": "SEK"}
        self.gives(convert, "Convert to SEK the amount of 1300 CHF", **wanted)


class ChangesTest(Case):
    PRICE = needing("set_price", "Set or change a price.", price=of("number", "In dollars."))

    def test_a_difference_is_no_new_value(self):
        for amount in ("$2", "2", "two dollars"):
            self.refuses(self.PRICE, {f"Change the price by {amount}": "something else"})
        self.gives(self.PRICE, "Change the price to $2", price=2)

    def test_a_new_value_or_a_loss_is_no_difference(self):
        for name, told in ("delta", ""), ("units", "Negative to remove."):
            stock = needing("adjust_stock", "Add or remove stock.", **{name: of("integer", told)})
            self.refuses(stock, {"Adjust stock to 40": "new value", "Remove 5 stock": "minus sign"})
            self.gives(stock, "Add 5 to the stock", **{name: 5})
            self.gives(stock, "Remove stock, -5", **{name: -5})
        self.gives(needing("reduce_stock", "", delta=WHOLE), "Reduce stock by 5", delta=5)

    def test_a_change_from_one_value_to_another_is_no_range(self):
        self.gives(self.PRICE, "Change the price from $15 to $12", price=12)
        away = needing("set_absence", "Set an absence.", date=DAY)
        self.refuses(away, {"Set an absence from Thursday to Friday": "only a part"})
        self.gives(away, "Change the absence from Thursday to Friday", date="2026-03-06")
        find = needing("find_items", "Find items.", price=of("number"))
        self.refuses(find, {"Find lower items with a price from 10 to 20": "only a part"})

    def test_a_part_needs_its_amount(self):
        refund = tool("refund", "Refund a sale in full or in part.", "id", id=WHOLE, amount=WHOLE)
        self.refuses(refund, {"Refund part of sale 7": "'part'", "Refund sale 7 in part": "'part'"})
        self.gives(refund, "Refund sale 7 in full", id=7)
        order = tool("order_part", "Order a part.", "id", id=WHOLE, note=TEXT)
        self.gives(order, "Order part 7", id=7)

    def test_what_describes_a_thing_does_not_name_it(self):
        restart = needing("restart_service", "Restart a service.", service=TEXT)
        for thing in ("all services except nginx", "the service that is slow", "the stuck service"):
            self.refuses(restart, {f"Restart {thing}": "needs service"})
        self.gives(restart, "Restart the billing service", service="billing")


class IdsTest(Case):
    def test_the_number_or_name_of_another_thing_is_no_id(self):
        roster = needing("get_roster", "Get the roster of a class.", class_code=TEXT)
        self.refuses(roster, {"Get the roster of the class in room 114": "some other thing"})
        self.gives(roster, "Get the roster in class 114", class_code="114")
        cancel = needing("cancel_order", "Cancel an order.", order_id=TEXT)
        self.refuses(cancel, {"Cancel my Forno Rosso order": "some other thing"})
        self.gives(cancel, "Cancel my FD-12 order", order_id="FD-12")

    def test_the_id_of_a_container_may_follow_in(self):
        create = needing("create_branch", "Create a branch.", repo_id=TEXT)
        self.gives(create, "Create a branch in AB-12", repo_id="AB-12")

    def test_a_time_is_no_id(self):
        mark = needing("mark_sent", "Mark a parcel as sent.", tracking_id=TEXT)
        self.refuses(mark, {"Mark the parcel as sent at 1530": "stands after 'at'"})
        order = needing("get_order", "Get an order.", order_id=TEXT)
        self.refuses(order, {"Where is my order? I ordered at 7:15": "stands after 'at'"})

    def test_a_title_is_no_key(self):
        create = needing("create_task", "Create a task.", project_key=TEXT, summary=TEXT)
        self.refuses(create, {'Create a task "Mend the old fence" for mgarcia': "project_key"})

    def test_a_prefix_shows_whose_id_it_is(self):
        receive = needing("receive", "Receive goods.", po_number=TEXT, sku=TEXT)
        self.gives(receive, "Receive CAP-118 on PO-773", po_number="PO-773", sku="CAP-118")
        home = needing("get_home", "Get a home.", home_id=of("string", "Like L-204."))
        visit = needing("cancel_visit", "Cancel a visit.", visit_id=of("string", "Like V-310."))
        self.assertIn("needs visit_id", decide("Cancel my visit of L-27", [home, visit]).reason)
        for code in ("V-27", "X-27"):
            made = calls(f"Cancel visit {code}", [home, visit])
            self.assertEqual(made, [("cancel_visit", {"visit_id": code})])

    def test_a_name_will_do_where_the_schema_takes_a_name_or_an_id(self):
        reboot = needing("reboot", "Reboot a server.", server=of("string", "Its name or ID."))
        for server in ("db-primary", "auth-02"):
            self.gives(reboot, f"Reboot {server}", server=server)

    def test_no_date_starts_inside_a_code(self):
        reserve = needing("reserve_car", "Reserve a car.", car_id=TEXT, date=DAY)
        self.gives(reserve, "Reserve CAR-25 March 27", car_id="CAR-25", date="2026-03-27")

    def test_a_code_may_end_a_sentence_with_one_letter(self):
        update = needing("update_stock", "Update the stock.", sku=TEXT)
        self.assertNotIn("mentions", decide("It is CND-L. Update the stock", [update]).reason)


class TextsTest(Case):
    def test_a_word_of_a_reason_or_of_another_sentence_is_no_value(self):
        blinds = needing("open_blinds", "Open the blinds.", room=of("string", "Its name."))
        for rest in ("because of the glare", "before my shift ends", "at the moment"):
            self.refuses(blinds, {f"Open the blinds {rest}": "needs room"})
        self.gives(blinds, "My hands are full of soil. Open the hallway blinds", room="hallway")

    def test_a_companion_is_no_place_and_a_channel_no_user(self):
        flights = needing("find_flights", "Find flights.", origin=TEXT, destination=TEXT)
        self.refuses(
            flights, {f"Find flights to Rome {w} Anna": "needs origin" for w in ("for", "with")}
        )
        invite = needing("invite_user", "Invite a user.", user=TEXT)
        self.refuses(invite, {"Invite #random": "'#random'"})

    def test_a_period_is_no_name(self):
        posts = tool("list_posts", "List posts.", "", from_user=TEXT)
        self.refuses(posts, {f"List posts from last {w}": "leave out" for w in ("May", "week")})

    def test_a_name_before_that_of_another_argument_is_for_that_one(self):
        note = tool("add_note", "Add a note.", "content", content=TEXT, notebook=TEXT)
        self.refuses(note, {"Add a note in my Work notebook": "needs content"})
        self.gives(note, "Add the note 'Hi' in my Work notebook", content="Hi", notebook="Work")

    def test_a_text_that_may_be_cut_or_run_on(self):
        note = needing("add_note", "Add a note.", title=TEXT, body=TEXT)
        self.refuses(note, {"Add a note titled Paint colours with body 'grey'": "go on after"})
        search = needing("search_events", "Search events.", query=TEXT)
        for rest in (" but only the weekly ones", ", I lost my card somewhere"):
            self.refuses(search, {f"Search events for physio visit{rest}": "may end after"})
        self.gives(search, "Search events that mention physio", query="physio")

    def test_a_star_makes_a_pattern(self):
        find = needing("find_files", "Find files.", path=TEXT, pattern=TEXT)
        self.gives(find, "Find *.png files under ~/Work", path="~/Work", pattern="*.png")

    def test_an_option_in_one_word(self):
        ship = needing("ship", "Ship it.", carrier=of("string", enum=["FedEx", "UPS"]))
        self.gives(ship, "Ship it by fedex", carrier="FedEx")

    def test_two_names_for_twin_arguments(self):
        for first, second in ("a", "b"), ("first_user", "second_user"):
            link = needing("link_users", "Link two users.", **{first: TEXT, second: TEXT})
            self.gives(link, "Link users Bob and Ann", **{first: "Bob", second: "Ann"})


class LeftOutTest(Case):
    def test_an_update_needs_something_to_set(self):
        update = tool("update_user", "Update a user.", "id", id=WHOLE, email=TEXT)
        self.refuses(update, {"Update user 7": "should change", "Update user 7's email": ""})
        self.gives(update, "Update user 7 with email a@b.org", id=7, email="a@b.org")
        self.gives(by_id("update_index", "Update an index."), "Update index 7", id=7)

    def test_a_code_or_a_joined_denial_that_no_call_takes(self):
        verify = needing("verify_cover", "Verify the cover of a patient.", id=WHOLE)
        self.leaves_out(verify, "Check in {} and verify the cover of patient 9", "A-7155")
        self.leaves_out(by_id("mark_visit", "Mark a visit."), "Mark visit 7 as a {}", "no-show")

    def test_whose_things_are_listed(self):
        slots = tool("list_slots", "List slots.", "", doctor_id=WHOLE)
        self.leaves_out(slots, "List slots for {}", "lindqvist")
        self.leaves_out(slots, "List slots by the {}", "locum")

    def test_what_follows_only_in_a_long_sentence(self):
        coupon = needing("create_coupon", "Create a coupon.", code=TEXT)
        long = "Could you please create a coupon for us with the code BIG, valid {}"
        self.leaves_out(coupon, long, "only on the gold plan")
        self.leaves_out(coupon, "Create a coupon BIG that {}", "covers mugs")

    def test_a_look_up_is_no_standing_order(self):
        alerts = needing("get_alerts", "Get the alerts for a state.", state=TEXT)
        self.refuses(alerts, {"Tell me whenever there are alerts for Ohio": "whenever"})
        self.gives(alerts, "Tell me if there are alerts for Ohio", state="Ohio")

    def test_a_further_look_up_is_made_or_the_request_refused(self):
        add = needing("add_to_cart", "Add a dish to the cart.", dish=TEXT)
        view = tool("view_cart", "View the cart.", "")
        self.assertIn("another tool", decide("Add Pho and show me the cart", [add, view]).reason)
        tools = [by_id("cancel_visit", "Cancel a visit."), tool("list_slots", "List slots.", "")]
        made = calls("Cancel visit 5 and show me the slots", tools)
        self.assertEqual(made, [("cancel_visit", {"id": 5}), ("list_slots", {})])
        self.assertFalse(calls("List the slots and cancel visit 5 and compare", tools))
