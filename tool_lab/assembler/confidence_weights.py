"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.191,
    "relevance": 0.445,
    "lead_of_tool": 0.383,
    "weakest_value": 0.4,
    "values_could_trade": -0.713,
    "place_lacks_region": -2.049,
    "values_unannounced": 0.523,
    "calls_share_a_value": -0.743,
    "more_is_asked": -1.486,
    "least_lead_of_value": 0.061,
    "doubt_of_values": -1.015,
    "nearest_further_call": -0.31,
    "any_word_left": -0.236,
    "share_of_words_left": -0.889,
    "command_left": -1.178,
    "words_for_arguments_left_out": -0.473,
    "names_left": -0.537,
    "numbers_and_dates_left": -1.104,
}
