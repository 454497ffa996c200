"""Where a text value ends, and which of its forms an argument gets."""

import unittest

from tests.lab.assembler.test_calls import calls, decide, of, tool


class TextsTest(unittest.TestCase):
    def gives(self, own, text, *arguments):
        self.assertEqual(calls(text, [own]), [(own.name, given) for given in arguments], text)

    def test_a_name_does_not_run_into_the_next_sentence(self):
        club = tool("find_club", "Find a club.", "club", club=of("string"))
        self.gives(club, "Find the club Harbour A. Then tell me", {"club": "Harbour A"})
        self.gives(club, "Find the club Harbour J. Smith", {"club": "Harbour J. Smith"})
        self.gives(club, "Find the club Dr. Who", {"club": "Dr. Who"})
        self.gives(club, "Find the club Lund v. Holm", {"club": "Lund v. Holm"})
        self.gives(club, "Find the club Harbour 9", {"club": "Harbour 9"})
        place = of("string", "The name of the city, as City, State.")
        tides = tool("get_tides", "Get the tides.", "where", where=place)
        self.gives(tides, "I am in Bergen, Norway, Can you get tides?", {"where": "Bergen, Norway"})
        self.gives(tides, "Get the tides in Astoria, OR", {"where": "Astoria, OR"})

    def test_a_list_of_places_and_a_list_of_pairs(self):
        place = of("string", "The place, as City, Country.")
        tides = tool("get_tides", "Get the tides.", "where", where=place)
        for text, places in {
            "Cork, Brest, Vigo and Porto": "Cork|Brest|Vigo|Porto",
            "Cork, Ireland and Vigo, Spain": "Cork, Ireland|Vigo, Spain",
        }.items():
            made = decide(f"Get the tides in {text}", [tides])
            given = [call.arguments["where"] for call in made.calls or made.withheld]
            self.assertEqual(given, places.split("|"))

    def test_a_query_is_all_that_follows_the_tools_words(self):
        find = tool("search_wiki", "Search the wiki.", "query", query=of("string"))
        for query in ("ferries from Oban to Mull", "Debian 12 upgrade notes"):
            self.gives(find, f"Search the wiki for {query}", {"query": query})

    def test_the_only_new_words_fill_an_optional_text_unless_they_are_a_verb(self):
        sizes = {"width": of("integer"), "stone": of("string", "What it is cut from.")}
        slab = tool("price_slab", "Price a slab.", "width", **sizes)
        self.gives(slab, "Price a slab of granite, width 40", {"width": 40, "stone": "granite"})
        self.gives(slab, "Price a slab that spans a width of 40", {"width": 40})
        cook = tool(
            "get_oven_time",
            "Get the oven time.",
            "dish",
            dish=of("string"),
            mass=of("number", "In kg."),
        )
        self.gives(
            cook, "Get the oven time for duck legs weighing 2 kg", {"dish": "duck legs", "mass": 2}
        )

    def test_a_full_name_at_the_start_or_in_two_arguments(self):
        badge = tool("print_badge", "Print a badge.", "guest", guest=of("string", "Their name."))
        self.gives(badge, "Ada Byron is the guest. Print a badge", {"guest": "Ada Byron"})
        names = {"last_name": of("string"), "first_name": of("string")}
        badge = tool("print_badge", "Print a badge.", "first_name last_name", **names)
        self.gives(
            badge, "Print a badge for Ada Byron", {"last_name": "Byron", "first_name": "Ada"}
        )

    def test_no_piece_of_a_quotation_beats_it(self):
        for name, text in {"expression": "a+b*", "path": "old notes.txt", "url": "a.org b"}.items():
            check = tool("check_entry", "Check an entry.", name, **{name: of("string")})
            made = decide(f"Check the entry '{text}'", [check], ["refusal"])
            self.assertEqual(made.calls[0].arguments, {name: text})

    def test_a_word_is_no_code_where_the_examples_are_capitals(self):
        quote = tool("get_quote", "Get a quote.", "ticker", ticker=of("string", "Such as 'XYZ'."))
        self.gives(quote, "Get a quote for ACME", {"ticker": "ACME"})
        self.gives(quote, "Get a quote for Acme")

    def test_one_enumeration_serves_one_argument(self):
        tides = tool("get_tides", "Get the tides.", "port", port=of("string"), coast=of("string"))
        self.gives(tides, "Get the tides in Cork and Vigo", {"port": "Cork"}, {"port": "Vigo"})

    def test_options_that_spell_a_number_or_a_flag(self):
        beds, sauna = of("string", enum=["1", "2", "any"]), of("string", enum=["True", "False"])
        find = tool("find_cabins", "Find cabins.", "beds", beds=beds, sauna=sauna)
        self.gives(find, "Find cabins with two beds and no sauna", {"beds": "2", "sauna": "False"})

    def test_between_joins_the_items_of_a_list(self):
        game = tool("find_game", "Find a game.", "teams", teams=of("array", items=of("string")))
        self.gives(game, "Find the game between Red Star and Ajax", {"teams": ["Red Star", "Ajax"]})

    def test_options_that_are_small_words_or_the_letter_of_a_unit(self):
        mode, scale = (
            of("string", enum=["at_most", "exactly"]),
            of("string", enum=["celsius", "kelvin"]),
        )
        days = tool("list_days", "List days.", "heat", heat=of("number"), mode=mode, scale=scale)
        self.gives(
            days,
            "List days with heat at most 9C",
            {"heat": 9, "mode": "at_most", "scale": "celsius"},
        )
        self.gives(days, "List days with heat 9 in zone c", {"heat": 9})

    def test_a_date_as_written_leaves_the_full_stop(self):
        desk = tool("book_desk", "Book a desk.", "date", date=of("string"))
        self.gives(desk, "Book a desk for 20 June.", {"date": "20 June"})

    def test_the_unit_of_the_amounts_replaces_the_default(self):
        unit = of("string", "Default is 'cm'.")
        sizes = {"width": of("number"), "weight": of("number")}
        cut = tool("cut_board", "Cut a board.", "width", **sizes, unit=unit)
        self.gives(cut, "Cut a board with a width of 4 inches", {"width": 4, "unit": "inches"})
        both = "Cut a board with a width of 4 mm and a weight of 2 kg"
        self.gives(cut, both, {"width": 4, "weight": 2})

    def test_a_year_and_a_month_as_text(self):
        parts = {"year": of("string"), "month": of("string"), "farm": of("string")}
        crop = tool("get_harvest", "Get a harvest.", "farm year", **parts)
        self.gives(crop, "Get the harvest of Elmwood in 2021", {"year": "2021", "farm": "Elmwood"})
        own = tool("get_harvest", "Get a harvest.", "", month=of("string"))
        self.gives(own, "Get the harvest in August", {"month": "August"})

    def test_a_code_where_the_examples_are_codes(self):
        for told, state in [("Such as 'CA' or 'NY'.", "TX"), ("Such as 'Ohio'.", "Texas")]:
            parks = tool("list_parks", "List parks.", "state", state=of("string", told))
            self.gives(parks, "List parks in Texas", {"state": state})

    def test_options_by_their_longer_names(self):
        order = of("string", "Ascending or descending.", enum=["asc", "desc"])
        language = of("string", enum=["en-GB", "de-DE"])
        books = tool("list_books", "List books.", "", order=order, language=language)
        self.gives(books, "List German books, descending", {"order": "desc", "language": "de-DE"})
        self.gives(books, "List books, with a description", {})

    def test_the_tools_own_word_sets_no_flag(self):
        fee = tool("get_fee", "Get a fee.", "city", city=of("string"), fee_waived=of("boolean"))
        self.gives(fee, "Get the fee in Oslo", {"city": "Oslo"})
        self.gives(fee, "Get the waived fee in Oslo", {"city": "Oslo", "fee_waived": True})

    def test_each_call_gets_its_own_part_of_a_list(self):
        has = of("array", items=of("string", enum=["sauna", "pool", "garden", "garage"]))
        find = tool("find_cabins", "Find cabins.", "town has", town=of("string"), has=has)
        self.gives(
            find,
            "Find cabins in Oslo with a sauna and a pool, and also cabins in Bergen with a garden "
            "and a garage",
            {"town": "Oslo", "has": ["sauna", "pool"]},
            {"town": "Bergen", "has": ["garden", "garage"]},
        )

    def test_a_switch_goes_by_its_verb(self):
        for state, (on, off) in [
            (of("boolean"), (True, False)),
            (of("string", enum=["ON", "OFF"]), ("ON", "OFF")),
        ]:
            fan = tool("switch_fan", "Switch the fan.", "state", state=state)
            self.gives(fan, "Switch on the fan", {"state": on})
            self.gives(fan, "Switch the fan off", {"state": off})
            self.gives(fan, "Switch the fan on the desk")

    def test_out_of_denies_a_flag(self):
        parts = tool("list_parts", "List parts.", "", in_stock=of("boolean"))
        self.gives(parts, "List parts that are in stock", {"in_stock": True})
        self.gives(parts, "List parts that are out of stock", {"in_stock": False})

    def test_a_name_after_by_is_no_song(self):
        play = tool("play_song", "Play a song.", "song", song=of("string"))
        self.gives(play, "Play a song by Ida Lund")

    def test_plain_words_in_an_enumeration(self):
        melt = tool("get_density", "Get the density of a metal.", "metal", metal=of("string"))
        metals = [{"metal": metal} for metal in ("tin", "white gold", "lead")]
        self.gives(melt, "Get the density of tin, white gold and lead", *metals)

    def test_two_words_announce_what_the_tool_writes_as_one(self):
        own = tool("get_by_postcode", "Get by postcode.", "postcode", postcode=of("string"))
        self.gives(own, "Get post code 0150", {"postcode": "0150"})

    def test_examples_in_brackets_lose_them(self):
        tide = of("string", "The options are [ebb, flood].")
        own = tool("get_tides", "Get the tides.", "tide", tide=tide)
        self.gives(own, "Get the flood tides", {"tide": "flood"})
