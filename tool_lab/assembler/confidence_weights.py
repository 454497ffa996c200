"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.195,
    "relevance": 0.442,
    "lead_of_tool": 0.385,
    "weakest_value": 0.404,
    "values_could_trade": -0.707,
    "place_lacks_region": -2.048,
    "values_unannounced": 0.527,
    "calls_share_a_value": -0.745,
    "more_is_asked": -1.485,
    "least_lead_of_value": 0.065,
    "doubt_of_values": -1.01,
    "nearest_further_call": -0.306,
    "any_word_left": -0.239,
    "share_of_words_left": -0.887,
    "command_left": -1.178,
    "words_for_arguments_left_out": -0.484,
    "names_left": -0.538,
    "numbers_and_dates_left": -1.104,
}
