"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.17,
    "relevance": 0.449,
    "lead_of_tool": 0.385,
    "weakest_value": 0.399,
    "values_could_trade": -0.735,
    "place_lacks_region": -2.057,
    "values_unannounced": 0.543,
    "calls_share_a_value": -0.758,
    "more_is_asked": -1.482,
    "least_lead_of_value": 0.042,
    "doubt_of_values": -1.042,
    "nearest_further_call": -0.313,
    "any_word_left": -0.262,
    "share_of_words_left": -0.87,
    "command_left": -1.181,
    "words_for_arguments_left_out": -0.472,
    "names_left": -0.538,
    "numbers_and_dates_left": -1.1,
}
