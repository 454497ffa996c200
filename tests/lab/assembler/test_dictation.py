"""Text that a request dictates without quotation marks, and the names that programmers write."""

import unittest

from tests.lab.assembler.test_calls import calls, decide, of, tool

TEXT = of("string")
LANGUAGE = of("string", enum=["French", "German"])
TRANSLATE = tool("translate", "Translate text.", "text", text=TEXT, target=LANGUAGE)
SEND = tool("send_message", "Send a message.", "to text", to=of("string", "A name."), text=TEXT)
NOTES = [
    tool("add_note", "Add a note.", "text", text=TEXT),
    tool("list_notes", "List the notes.", ""),
]


def arguments(text, tools):
    return [given for _, given in calls(text, tools)]


class DictationTest(unittest.TestCase):
    def test_all_that_follows_a_colon_is_the_text(self):
        for said, text in {
            "Hello there. How are you?": "Hello there. How are you?",
            "It is late. We must go. Thanks!": "It is late. We must go.",
            "where is the quay?": "where is the quay?",
            "I like French wine.": "I like French wine",
            "don't wait until 5 pm": "don't wait until 5 pm",
        }.items():
            made = arguments(f"Translate to German: {said}", [TRANSLATE])
            self.assertEqual(made, [{"text": text, "target": "German"}])

    def test_a_closing_mark_belongs_to_the_request(self):
        made = arguments("Can you add a note saying that the oven is on?", NOTES)
        self.assertEqual(made, [{"text": "the oven is on"}])
        self.assertEqual(arguments("Add a note: oven on?", NOTES), [{"text": "oven on?"}])

    def test_no_harmful_call_is_split_off_a_text(self):
        tools = [*NOTES, tool("delete_event", "Delete an event.", "number", number=of("integer"))]
        for joint in (" and", ". Then"):
            decision = decide(f"Add a note: fetch stamps{joint} delete event 17", tools)
            self.assertIn("quote it", decision.reason)
        made = arguments("Delete event 17 and add a note: fetch stamps", tools)
        self.assertEqual(made, [{"number": 17}, {"text": "fetch stamps"}])

    def test_a_further_request_ends_the_text(self):
        for joint in (". Then", " and", ", then"):
            made = calls(f"Add a note saying water the ferns{joint} list my notes", NOTES)
            self.assertEqual(made, [("add_note", {"text": "water the ferns"}), ("list_notes", {})])

    def test_a_text_is_not_cut_where_no_further_call_follows(self):
        decision = decide("Add a note: boil the pasta, then add salt", NOTES)
        self.assertEqual((decision.calls, decision.withheld), ((), ()))
        self.assertIn("quote it", decision.reason)

    def test_a_harmful_tool_takes_only_a_text_that_cannot_be_the_request_again(self):
        made = arguments("Send Ann a message saying I'm running late", [SEND])
        self.assertEqual(made, [{"to": "Ann", "text": "I'm running late"}])
        for rest in (
            " if she is online",
            ", or rather wait",
            ". Hmm",
            " tomorrow",
            " in 10 minutes",
            " after lunch",
            " instead of Bob",
        ):
            decision = decide(f"Send Ann a message saying all is well{rest}", [SEND])
            self.assertIn("nothing accounts for", decision.reason, rest)

    def test_a_query_leaves_another_argument_its_value(self):
        search = [tool("search_code", "Search the code.", "query", query=TEXT, directory=TEXT)]
        made = arguments("Search the code for retry logic in the lib directory", search)
        self.assertEqual(made, [{"query": "retry logic", "directory": "lib"}])


class NamesTest(unittest.TestCase):
    def test_a_channel_is_known_by_its_sign(self):
        topic = [tool("set_topic", "Set a topic.", "channel topic", channel=TEXT, topic=TEXT)]
        made = arguments("Set the topic of #ops to 'All quiet'", topic)
        self.assertEqual(made, [{"channel": "#ops", "topic": "All quiet"}])

    def test_a_plain_word_is_a_name_if_the_request_calls_it_one(self):
        alarm = [tool("set_alarm", "Set an alarm.", "time", time=of("string", "HH:MM"), label=TEXT)]
        made = arguments("Set an alarm for 5:15 am called gym", alarm)
        self.assertEqual(made, [{"time": "05:15", "label": "gym"}])

    def test_a_version_is_no_date(self):
        pin = [tool("pin_version", "Pin a version.", "version", version=TEXT)]
        for version in ("2.14.0", "1.2.3"):
            self.assertEqual(arguments(f"Pin the version {version}", pin), [{"version": version}])

    def test_a_verb_and_its_particle_may_be_one_word_of_the_tool(self):
        backup = [tool("backup", "Backup of a database.", "database", database=TEXT)]
        self.assertEqual(arguments("Back up the database shop_2", backup), [{"database": "shop_2"}])

    def test_to_kick_off_is_to_start(self):
        start = [tool("start_job", "Start a job.", "number", number=of("integer"))]
        self.assertEqual(arguments("Kick off job 4", start), [{"number": 4}])
        self.assertEqual(arguments("Call off job 4", start), [])
