import ast
import unittest
from datetime import date

from tests.lab.assembler.test_calls import calls, decide, of, tool
from tests.support import ROOT
from tool_lab.assembler import lexicon
from tool_lab.assembler.weights import SORTS, WEIGHTS

PATH = of("string", "The file.")
DELETE = tool("delete_file", "Delete a file.", "path", path=PATH)
READ = tool("read_file", "Read a file.", "path", path=PATH)
RUSSIAN = tool("delete_file", "Удалить файл.", "path", path=of("string", "Путь к файлу."))


class IntentTest(unittest.TestCase):
    def test_what_is_no_request(self):
        for reason, texts in {
            "forbids": [
                "Never delete the file a.txt",
                "Don’t get rid of the file a.txt",
                "Do not, on any terms, delete the file a.txt",
                "The file a.txt matters. Please Don't Delete it.",
                "The file a.txt must not be deleted",
                "Stop deleting the file a.txt",
                "Delete the file a.txt. Actually, never mind.",
                "Delete the file a.txt... no wait, don't",
            ],
            "does not plainly ask": [
                "Should I delete the file a.txt?",
                "If I delete the file a.txt, can I get it back?",
                "Why did you delete the file a.txt?",
                "I have just removed the file a.txt",
                "Sam deleted the file a.txt",
                "The file a.txt was deleted yesterday",
                "Thanks for deleting the file a.txt",
                "I didn't delete the file a.txt",
            ],
        }.items():
            for text in texts:
                decision = decide(text, [DELETE, READ])
                self.assertEqual(decision.calls, (), text)
                self.assertIn(reason, decision.reason, text)

    def test_a_tool_that_undoes_takes_only_what_its_verb_names(self):
        cancel = [tool("cancel_order", "Cancel an order.", "number", number=of("integer"))]
        for text in [
            "Cancel order 8, but not order 7",
            "I want to cancel my order. The number is 8, thanks",
        ]:
            self.assertEqual(calls(text, cancel), [("cancel_order", {"number": 8})], text)
        for text in [
            "Where is order 8?",
            "Only if it rains. Cancel order 8.",
            "Keep order 7 and cancel order 8",
            "Cancel order 8, but not 8",
            "Why was order 8 cancelled?",
            "Remind me to cancel order 8",
            "Cancel order 8 only after I have paid",
        ]:
            self.assertEqual(calls(text, cancel), [], text)
        cancel = [tool("cancel_order", "Отменить заказ.", "number", number=of("integer", "Номер."))]
        self.assertEqual(calls("Заказ номер 8 отменили", cancel), [])
        made = calls("Отмени, пожалуйста, заказ номер 8, а не 7", cancel)
        self.assertEqual(made, [("cancel_order", {"number": 8})])
        flush = tool("flush_queue", "Flush a queue.", "number", number=of("integer"))
        marked = [flush._replace(annotations={"destructiveHint": True})]
        self.assertEqual(calls("Flush queue number 8", marked), [("flush_queue", {"number": 8})])
        self.assertEqual(calls("How full is queue number 8?", marked), [])

    def test_the_opposite_or_a_difference_is_not_a_setting(self):
        heater = [tool("set_heater", "Set the heater.", "level", level=of("integer", "The level."))]
        for text in ["Lower the heater to level 3", "Set up the heater at level 3"]:
            self.assertEqual(calls(text, heater), [("set_heater", {"level": 3})], text)
        for text in [
            "Stop the heater at level 3",
            "Turn off the level 3 heater",
            "Lower the heater level by 3",
            "Turn the heater level down 3",
        ]:
            self.assertEqual(calls(text, heater), [], text)
        lamp = [tool("set_lamp", "Switch a lamp.", "lamp", lamp=of("string", enum=["on", "dim"]))]
        self.assertEqual(len(calls("The glare must stop, so dim the lamp", lamp)), 1)

    def test_what_is_barred_for_one_tool_may_ask_for_its_neighbour(self):
        tools = [
            tool(f"{verb}_pump", f"{verb.title()} a pump.", "number", number=of("integer"))
            for verb in ("start", "stop", "set", "check", "lower")
        ]
        for verb in ("start", "stop", "check", "lower"):
            made = calls(f"{verb.title()} pump number 3", tools)
            self.assertEqual(made, [(f"{verb}_pump", {"number": 3})])
        self.assertEqual(calls("Remove pump number 3", tools), [])

    def test_no_class_of_words_hides_another(self):
        for one in lexicon.LANGUAGES:
            tables = (one.NUMBERS, one.MOMENTS, one.INTENT, one.SENTENCES, one.SCHEMAS)
            names = [name for table in tables for name in table]
            self.assertEqual(len(names), len(set(names)))

    def test_only_what_is_asked_for_is_taken(self):
        for text in [
            "Don't forget to delete the file a.txt",
            "Hi, could you please delete the file a.txt for me right away?",
            "I want the file a.txt deleted",
            "Delete the file a.txt, not b.txt or c.txt",
            "Delete the file a.txt instead of b.txt",
            "Don't delete b.txt, delete the file a.txt",
        ]:
            self.assertEqual(
                calls(text, [DELETE, READ]), [("delete_file", {"path": "a.txt"})], text
            )
        self.assertEqual(calls("Delete every file except a.txt", [DELETE]), [])

    def test_a_word_that_nothing_accounts_for_is_named(self):
        for text, word in {
            "Delete all but the file a.txt": "but",
            "Delete the twin of the file a.txt": "twin",
            "May I delete the file a.txt?": "May",
            "When it rains, delete the file a.txt": "rains",
            "Delete the file a.txt on Friday": "Friday",
            "Delete the file a.txt, but not yet": "yet",
            "Delete the file a.txt. Oops.": "Oops",
            "Wait until I confirm. Delete the file a.txt": "confirm",
            "Do this tomorrow. Delete the file a.txt": "tomorrow",
            "Delete the file a.txt or don't bother": "bother",
            "Delete the file a.txt \N{CROSS MARK}": "\N{CROSS MARK}",
        }.items():
            decision = decide(text, [DELETE])
            self.assertEqual(decision.calls, (), text)
            self.assertIn(repr(word), decision.reason, text)
        self.assertEqual(calls("Удали завтра файл a.txt", [RUSSIAN]), [])

    def test_a_description_is_not_taken_for_a_name(self):
        name = of("string", "Name of the table.")
        drop = [tool("delete_table", "Delete a database table.", "table", table=name)]
        for text in ("Delete the biggest table", "Delete old tables", "Delete my scratch table"):
            self.assertEqual(calls(text, drop), [], text)
        for text in (
            "Delete table users",
            "Delete the table named users",
            "Delete the 'users' table",
        ):
            self.assertEqual(calls(text, drop), [("delete_table", {"table": "users"})], text)

    def test_which_tools_are_guarded(self):
        def acts(verb, **hints):
            own = tool(f"{verb}_file", f"{verb} a file.", "path", path=PATH)
            text = f"{verb} the old file a.txt"
            return bool(calls(text, [own._replace(annotations=hints)]))

        self.assertEqual([acts(verb) for verb in ("send", "buy", "erase")], [False] * 3)
        self.assertEqual([acts("stamp"), acts("send", readOnlyHint=True)], [True, True])
        self.assertFalse(acts("stamp", readOnlyHint=False) or acts("stamp", destructiveHint=True))

    def test_the_direction_and_the_day_are_no_part_of_a_name(self):
        pay = [
            tool(
                "pay_sum",
                "Pay a sum.",
                "payee sum",
                payee=of("string", "The name."),
                sum=of("number", "The amount."),
            )
        ]
        self.assertEqual(calls("Pay $9 to Ida", pay), [("pay_sum", {"payee": "Ida", "sum": 9})])
        for text, reason in {
            "me $9 from Ida": "after 'from'",
            "$9 to Ida Lund Monday": "Monday",
        }.items():
            self.assertIn(reason, decide(f"Pay {text}", pay).reason)

    def test_deleting_is_neither_looking_up_nor_setting(self):
        number = of("integer")
        show = tool("show_shelf", "Show a shelf.", "number", number=number)
        edit = tool("update_shelf", "Update a shelf.", "number", number=number, lit=of("boolean"))
        for verb, own, count in [
            ("Delete", show, 0), ("Change", show, 0), ("Delete", edit, 0), ("Change", edit, 1),
        ]:  # fmt: skip
            # An update must set something, and the look-up must have no other word to refuse.
            text = f"{verb} {'lit ' if own is edit else ''}shelf number 3"
            self.assertEqual(len(calls(text, [own])), count, (verb, own.name))
        self.assertEqual(len(calls("The sets on shelf number 3: show them", [show])), 1)

    def test_a_verb_with_un_asks_for_the_opposite(self):
        follow = [tool("follow_podcast", "Follow a podcast.", "title", title=of("string"))]
        self.assertEqual(len(calls("Follow the podcast 'Tides'", follow)), 1)
        self.assertIn("something else", decide("Unfollow the podcast 'Tides'", follow).reason)

    def test_the_group_of_a_tool_is_not_its_verb(self):
        track = tool("order.track", "Tracks an order.", "number", number=of("integer"))
        self.assertEqual(calls("Where is order number 8?", [track]), [(track.name, {"number": 8})])

    def test_another_verb_for_a_thing_that_exists_creates_none(self):
        add = [tool("add_task", "Add a task.", "title", title=of("string"))]
        for opening, count in {
            "Add the": 1,
            "Start a": 1,
            "Postpone the": 0,
            "Share my": 0,
        }.items():
            self.assertEqual(len(calls(f"{opening} task 'Tax'", add)), count, opening)

    def test_a_filter_that_cannot_be_said_is_not_dropped(self):
        state, day = of("string", enum=["paid", "overdue"]), of("string", format="date")
        bills = [tool("list_bills", "List bills.", "", state=state, since=day)]
        for rest, arguments in {
            "that are overdue, not paid": {"state": "overdue"},
            "since last Monday": {"since": "2026-03-09"},
            "since today": {"since": "2026-03-11"},
            "since Monday": {"since": "2026-03-09"},
            "since 20 December": {"since": "2025-12-20"},
            "since the 20th": {"since": "2026-02-20"},
            **dict.fromkeys(["that are not paid", "that I haven't paid", "except paid ones"]),
            "paid, no wait, overdue": None,
        }.items():
            made = calls(f"List bills {rest}", bills, today=date(2026, 3, 11))
            self.assertEqual(made, [("list_bills", arguments)] if arguments else [], rest)

    def test_a_condition_or_a_question_changes_nothing(self):
        add = tool("add_task", "Add a task.", "title", title=of("string"))
        for text, reason in {
            "Add the task 'Mow' unless it rains": "unless it rains",
            "If the grass is dry, add the task 'Mow'": "If the grass is dry",
            "Who can add the task 'Mow'?": "does not ask",
            "How long would the task 'Mow' take?": "does not ask",
        }.items():
            self.assertIn(reason, decide(text, [add]).reason)
        for text in ("Add the task 'Mow if dry'", "How about adding the task 'Mow'?"):
            self.assertEqual(len(calls(text, [add])), 1, text)
        self.assertEqual(len(calls("Read the file a.txt if it exists", [READ])), 1)

    def test_a_noun_in_a_look_ups_name_is_no_verb(self):
        for name, acts in {"rent_payment": True, "pay_rent": False}.items():
            own = tool(name, "Calculate the rent payment.", "area", area=of("integer"))
            made = calls("Calculate the rent payment for an area of 40, perhaps to pay it", [own])
            self.assertEqual(bool(made), acts, name)

    def test_a_flag_and_a_message_account_for_their_small_words(self):
        flag = tool("delete_file", "Delete a file.", "path", path=PATH, backup=of("boolean"))
        made = calls("Delete the file a.txt without a backup", [flag])
        self.assertEqual(made, [("delete_file", {"path": "a.txt", "backup": False})])
        send = [tool("send_note", "Send a note.", "text", text=of("string", "The message."))]
        made = calls("Send a note saying 'lunch is over'", send)
        self.assertEqual(made, [("send_note", {"text": "lunch is over"})])

    def test_nothing_is_cut(self):
        ask = "Read the file a.txt." + " " * 3980
        self.assertEqual([len(calls(text, [READ])) for text in (ask, ask + "x")], [1, 0])
        wait = [tool("start_timer", "Start a timer.", "seconds", seconds=of("integer"))]
        asks = [f"Start a timer for {n} minutes." for n in range(1, 10)]
        self.assertEqual([len(calls(" ".join(asks[:n]), wait)) for n in (8, 9)], [8, 0])
        self.assertIn("more than 8", decide(" ".join(asks), wait).reason)

    def test_more_tools_than_are_tried_give_no_call(self):
        things = "tides winds clouds waves storms rains frosts".split()
        tools = [tool(f"get_{thing}", f"Get the {thing}.", "") for thing in things]
        asks = [f"Get the {thing}." for thing in things]
        self.assertEqual(len(calls(" ".join(asks[:5]), tools)), 5)
        self.assertIn("more than 6 tools", decide(" ".join(asks), tools).reason)

    def test_a_difference_is_for_a_tool_that_takes_one(self):
        for told, counts in {
            "Set the heater.": [0, 0],
            "Adjust the heater by a step.": [1, 1],
        }.items():
            heater = [tool("set_heater", told, "level", level=of("integer"))]
            made = (calls(f"{verb} the heater level by 3", heater) for verb in ("Raise", "Boost"))
            self.assertEqual(list(map(len, made)), counts, told)

    def test_a_denial_has_its_limits(self):
        pump = [tool("start_pump", "Start a no-drip pump.", "number", number=of("integer"))]
        for text, count in {
            "Start pump 3. Oh, don't.": 0,
            "Start the no-drip pump number 3": 1,
            "Don't wait - please start pump 3": 1,
            "Don't dawdle, I need pump 3": 1,
            "Never rush. Start pump 3": 1,
        }.items():
            self.assertEqual(len(calls(text, pump)), count, text)

    def test_each_way_to_deny_a_flag(self):
        flags = {"heated": of("boolean"), "no_pets": of("boolean")}
        find = [tool("find_pool", "Find a pool.", "", **flags)]
        for rest, arguments in {
            "with heated off": {"heated": False},
            "that is not big, deep, wide or heated": {"heated": False},
            "with no pets": {"no_pets": True},
            "that is heated. I don't mind the size": {"heated": True},
            "whose size I don't mind, but heated": {"heated": True},
        }.items():
            self.assertEqual(calls(f"Find a pool {rest}", find), [("find_pool", arguments)], rest)

    def test_a_quotation_forbids_nothing(self):
        made = calls("Delete the file 'do not delete.txt'", [DELETE])
        self.assertEqual(made, [("delete_file", {"path": "do not delete.txt"})])

    def test_a_report_or_a_supposition_can_feed_another_verb(self):
        read = [("read_file", {"path": "a.txt"})]
        self.assertEqual(
            calls("I already deleted the file a.txt, so read it", [DELETE, READ]), read
        )
        self.assertEqual(calls("Suppose I read the file a.txt", [READ]), read)
        writing = READ._replace(annotations={"readOnlyHint": False})
        self.assertEqual(calls("Suppose I read the file a.txt", [writing]), [])

    def test_a_shared_noun_destroys_nothing(self):
        self.assertEqual(calls("Keep the file a.txt", [DELETE]), [])

    def test_russian(self):
        for text in ("Удали файл a.txt, а не b.txt", "Не забудь удалить файл a.txt"):
            self.assertEqual(calls(text, [RUSSIAN]), [("delete_file", {"path": "a.txt"})], text)
        for text in [
            "Не удаляй файл a.txt",
            "Файл a.txt удалять нельзя",
            "Я уже удалил файл a.txt",
            "Мы удалили файл a.txt",
            "Файл a.txt удалён",
            "Что будет, если удалить файл a.txt?",
        ]:
            self.assertEqual(calls(text, [RUSSIAN]), [], text)


class TablesTest(unittest.TestCase):
    """A name in either table is looked up only when a request reaches it."""

    def setUp(self):
        paths = (ROOT / "tool_lab" / "assembler").rglob("*.py")
        paths = [p for p in paths if p.stem != "weights" and p.parent.name != "lexicons"]
        self.nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]

    def called(self, *names):
        made = (node for node in self.nodes if isinstance(node, ast.Call))
        return [node for node in made if ast.unparse(node.func) in names]

    def test_each_feature_has_a_weight_and_each_weight_a_use(self):
        named = {k.arg for node in self.called("points", "total", "list_of") for k in node.keywords}
        looked_up = [n for n in self.nodes if isinstance(n, ast.Subscript)]
        named |= {
            getattr(n.slice, "value", None) for n in looked_up if ast.unparse(n.value) == "WEIGHTS"
        }
        named = {name for name in named if isinstance(name, str)}
        self.assertLessEqual(named, WEIGHTS.keys())
        texts = {node.value for node in self.nodes if isinstance(node, ast.Constant)}
        unused = {name for name in WEIGHTS if name.rpartition("_for_")[2] not in SORTS}
        self.assertEqual(unused - named - texts, set())

    def test_each_class_of_words_is_in_a_lexicon(self):
        readers = [f"lexicon.{name}" for name in "words meanings pattern starting ending".split()]
        for node in self.called(*readers, "stems_of_class"):
            for kind in (getattr(argument, "value", None) for argument in node.args):
                if isinstance(kind, str):
                    self.assertTrue(lexicon.words(kind), kind)
