"""Every number behind a choice, by the name of its feature. `--request` shows those that counted.

A value's score is the sum of its features, each times its weight. About 0 is a fair guess, and 2 a
well announced value.
"""

from __future__ import annotations

from math import fsum

Evidence = dict[str, float]  # the points that each feature gave

CUES = {  # How strongly a word of the request announces an argument.
    "cue_in_name": 1.0,
    "cue_in_no_other_name": 0.8,  # This and the next are shared by the arguments with that word.
    "cue_in_description": 0.9,
    "cue_usual": 0.9,  # as "from" is for an origin
    "most_announced": 3.0,
    "faintest_cue": 0.08,
    # What share of that strength is left by each of these.
    "cue_inside_name": 0.3,
    "past_link": 0.9,
    "past_small_word": 0.65,
    "past_word": 0.6,
    "past_number_or_comma": 0.3,
    "past_sentence_end": 0.1,
    "cue_after_value": 0.8,
    "back_past_quote": 0.9,
    "back_past_word": 0.68,
    "back_past_small_word": 0.65,
    "back_past_comma": 0.1,
}
ANY_VALUE = {
    "announced": 1.15,
    "in_system_message": -1.3,
    "inside_quotation": -1.0,
    "breaks_schema": -0.5,
    "same_bound": 0.7,
    "other_bound": -1.0,
    "left_out": 0.6,  # So a value for an optional argument has to beat this.
    "ruled_out": 0.65,
    "default_of_optional": -0.3,
    "crowded": -0.1,  # for each better reading of the same words, and only to make the short list
}
NUMBERS = {
    "number": 0.3,
    "in_words": -0.4,
    "count_for_count": 0.4,
    "only_number": 0.6,
    "counts_other_things": -1.5,
    "lone_one": -0.6,  # It is often a pronoun.
    "implied_one": -1.2,
    "one_after_preposition": 1.0,  # as in "for an hour"
    "implied_count": -2.0,
    "times_a_year": -1.2,
    "ordinal": -0.3,
    "ordinal_in_words": -2.0,
    "inside_code": -1.6,
    "inside_date": -2.0,
    "same_unit": 1.55,
    "converted_unit": 0.85,
    "other_unit": -1.2,
    "unit_not_asked_for": 0.0,  # It only marks the values that can repeat a call.
    "money_for_money": 0.7,
    "money_not_asked_for": -0.9,
    "percent_for_rate": 0.8,
    "percent_for_other": -1.0,
    "other_way_to_write_percent": -1.2,
    "year_for_year": 1.1,
    "other_for_year": -1.0,
    "year_for_other": -0.6,
    "part_of_moment": 1.0,
    "number_of_schema": -2.5,
}
MOMENTS = {
    "moment_wanted": 1.6,
    "moment_not_wanted": -1.5,
    "form_not_given": -0.4,
    "moment_as_written": -0.2,
}
TEXTS = {
    "announced_text": 0.9,
    "quoted": 0.5,
    "name": 0.05,
    "place": -0.6,
    "phrase": -0.85,
    "code": 0.1,
    "figure": -0.8,
    "amount": -0.95,
    "url": -0.9,
    "email": -0.8,
    "path": -0.35,
    "formula": -0.7,
    "tail": -3.1,
    "whole": -2.9,
    "dictated": -0.6,
    "phrase_as_object": 0.35,
    "tail_as_object": 1.6,
    "ends_as_another_value": -2.5,  # as "retry logic in the lib directory" does
    "ends_politely": -2.5,
    "share_of_new_words": 0.9,
    "shape_unlike_examples": -0.7,
    "joined_by_of": -0.4,
    "name_and_its_sort": 1.5,
    "in_scenery": -1.1,
    "listed_phrase": 0.4,
    "only_described_words": -0.45,
    "described_for_another": -0.6,
    "verb_at_edge": -1.5,
    "part_of_full_name": 3.0,
    "cut_from_longer": -1.75,
    "word_left_beside": -0.25,
    "word_left_after_name": -0.4,
    "other_tools_word": -1.0,
    "before_arguments_name": 0.2,
    "figure_after_arguments_name": 1.0,
    "starts_with_amount": -0.85,
    "after_in_for_no_place": -0.4,
    "small_words": -1.3,
    "tools_words": -1.0,
    "loosely_joined": -1.35,
    "overlaps_date": -1.7,
    "holds_arguments_name": 0.7,
    "code_with_arguments_name": 1.5,  # as "PO-7" is for `po_number`
    "sign_of_argument": 2.5,  # as the # of a channel
    "small_letters_for_proper_name": -1.0,
    "far_from_unnamed_thing": -0.8,
    "word_given_as_name": 0.8,
    "hyphened_word": 0.8,
    "capitals_for_code": 1.0,
    "word_for_code": -1.8,
    "joins_listed_names": -2.0,
    "month_or_unit_for_name": -3.0,
    "prefix_of_examples": 0.8,
    "prefix_of_another": -3.5,  # as "cus_7" has for the id of an invoice
    "before_other_arguments_name": -1.2,
    "words_for_code": -2.0,
    "only_region": -2.3,
    "region_left_out": -1.0,
    "further_part_of_address": 0.35,
    "after_preposition": 0.4,
    "not_an_example": -0.5,
    "region_not_asked_for": -1.7,
    "region_may_be_wanted": -0.5,
    "wildcard_for_pattern": 3.0,
    "named_room": 4.0,  # "Dining" is no name without its "room".
    "named_month": 1.5,
    "unit_for_unit": 0.3,
    "unit_after_into": 0.6,
    "unit_of_amounts": 0.4,  # Left out, it would be the default unit, and the amount another one.
    "short_form": -1.65,
    "code_wanted": 0.5,
    "region_from_example": 1.55,
}
SORTS = {  # What an argument of each sort adds to each kind of text, as in `url_for_path`.
    "email": {"email": 3.5, "other": -2.0},
    "url": {"url": 3.5, "path": 1.0, "quoted": -1.0, "other": -2.2},
    "path": {"path": 2.5, "url": 1.0, "quoted": 0.0, "code": 0.0, "other": -0.9},
    "code": {"code": 0.7, "figure": 1.5, "url": 0.5, "path": 0.5, "quoted": 0.0, "name": -0.6}
    | {"other": -1.6},
    "handle": {"code": 0.7, "figure": 1.5, "name": 0.3, "quoted": 0.5, "other": -0.4},
    "host": {"url": 2.9, "path": 2.0, "figure": 1.7, "code": 0.0, "quoted": 0.0, "other": -1.2},
    "formula": {"formula": 3.0, "quoted": 1.5, "other": -0.5},
    "place": {"place": 1.6, "name": 0.3, "quoted": -0.6, "other": -1.25},
    "name": {"name": 0.75, "dictated": 0.9, "quoted": 0.5, "code": -0.15, "other": -0.4},
    "kind": {"phrase": 0.45, "name": -0.2, "quoted": 0.0, "other": -0.55},
    "unit": {"quoted": -0.5, "other": -0.65},
    "free": {"quoted": 0.5, "dictated": 2.4, "tail": 2.3, "whole": 1.8, "other": 0.0},
    "date": {"figure": 0.0, "quoted": -1.0, "other": -1.5},
    "year": {"figure": 2.2, "quoted": 0.0, "other": -1.2},
    "month": {"figure": 0.0, "quoted": 0.0, "name": 0.0, "other": -1.2},
}
OPTIONS = {
    "announced_option": 0.5,
    "option_named": 1.9,
    "option_words_missing": -3.0,  # times their share
    "example_named": 1.6,
    "example_words_missing": -5.0,
    "share_of_small_word": 0.2,
    "further_words_named": 0.5,
    "example_cut": -1.9,
    "only_arguments_name": -1.2,
    "example_of_place": -1.2,
    "only_short_stem_alike": -2.6,
    "unit_given_for_source": 0.8,  # as the euros are in "100 euros in dollars"
    "spelt_alike": 0.4,
    "option_by_synonym": 1.95,
    "option_not_named": -1.0,
    "example_not_named": -1.85,
    "flags_name_mentioned": 2.4,  # times the share of its words
    "flags_description_mentioned": 0.6,
    "flag_not_mentioned": -0.6,
}
COLLECTIONS = {
    "in_brackets": 2.6,
    "its_parts": 1.0,
    "empty_object": -1.0,
    "repeated_objects": 0.2,
    "empty_list": -1.1,
    "single_item": -0.7,
    "single_number": -1.4,
    "better_items": -0.2,
    "enumerated_items": 0.35,  # for each of the first four
    "other_ends": -1.65,
    "scattered_options": 0.6,
    "scattered_items": -0.4,
    "weakest_enumerated": -1.4,  # These two are against the best item.
    "weakest_scattered": -1.5,
}
TOGETHER = {  # All of a call's values at once.
    "in_schemas_order": 0.25,
    "next_in_order": 0.4,
    "splits_enumeration": -1.0,
    "shares_words": -6.0,
    "outside_own_clause": -2.0,
    "later_in_request": -0.001,
    "better_for_another": 0.6,
    "good_value": -0.5,  # A required argument needs this much.
}
REPEATS = {  # Whether a further value asks for a further call.
    "listed_together": 2.0,
    "same_plain_kind": 0.8,
    "same_named_kind": 0.7,
    "same_unit_given": 0.9,
    "same_word_beside": 0.9,
    "same_small_word_before": 0.4,
    "same_small_word_after": 0.15,
    "echoes_first_call": 1.4,
    "is_only_phrase": -0.5,
    "own_score": 0.4,
    "far_below_first": -0.3,
    "far_below": 1.5,
    "weakest_repeat": -0.8,
    "alike": 1.6,
    "alike_enough": 0.9,  # once there are several calls
    "says_again": 0.8,
    "is_required": 0.4,
    "lone_difference": 1.7,  # The evidence needed where only one argument differs.
}
TOOLS = {
    "word_of_name": 1.0,
    "word_of_description": 0.6,
    "word_of_arguments": 0.3,
    "other_act": -2.5,
    "best_value": 2.5,  # No value counts for more.
    # Which tool is best.
    "rare_shared_words": 1.0,
    "its_name_share": 2.0,
    "its_name_as_spelt": 0.4,
    "its_act": 0.5,
    "its_values": 0.25,
    "most_of_its_values": 8.0,
    "its_verb_unsaid": -0.2,  # of a tool that changes something
    "lacks_value": -1.0,
    # Whether that one is good enough.
    "least_lead": 0.1,
    "shared_words": 0.4,
    "most_shared_words": 4.0,
    "name_share": 0.8,
    "request_explained": 0.8,
    "values_found": 0.25,
    "most_values_found": 5.0,
    "sure_value": 1.0,
    "weakest_value_short": -0.3,
    "relevant": 1.2,
    # Whether a clause asks for another tool.
    "own_clause": 1.0,
    "further_tool_lead": 0.55,
}
WEIGHTS = CUES | ANY_VALUE | NUMBERS | MOMENTS | TEXTS | OPTIONS | COLLECTIONS
WEIGHTS |= TOGETHER | REPEATS | TOOLS
WEIGHTS |= {f"{kind}_for_{sort}": w for sort, kinds in SORTS.items() for kind, w in kinds.items()}


def points(**features: float) -> Evidence:
    """
    >>> points(its_parts=2, in_words=True, inside_code=False)
    {'its_parts': 2.0, 'in_words': -0.4}
    """
    return {name: WEIGHTS[name] * amount for name, amount in features.items() if amount}


def total(**features: float) -> float:
    return fsum(WEIGHTS[name] * amount for name, amount in features.items())
