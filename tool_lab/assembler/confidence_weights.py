"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.262,
    "relevance": 0.462,
    "lead_of_tool": 0.385,
    "weakest_value": 0.397,
    "values_could_trade": -0.755,
    "place_lacks_region": -2.048,
    "values_unannounced": 0.542,
    "calls_share_a_value": -0.805,
    "more_is_asked": -1.474,
    "least_lead_of_value": 0.092,
    "doubt_of_values": -0.987,
    "nearest_further_call": -0.297,
    "any_word_left": -0.249,
    "share_of_words_left": -0.801,
    "command_left": -1.199,
    "words_for_arguments_left_out": -0.518,
    "names_left": -0.626,
    "numbers_and_dates_left": -1.098,
}
