"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.429,
    "relevance": 0.477,
    "lead_of_tool": 0.454,
    "weakest_value": 0.342,
    "values_could_trade": -0.612,
    "place_lacks_region": -1.839,
    "values_unannounced": 0.613,
    "calls_share_a_value": -1.005,
    "more_is_asked": -1.435,
    "least_lead_of_value": 0.167,
    "doubt_of_values": -1.059,
    "nearest_further_call": -0.36,
    "any_word_left": -0.237,
    "share_of_words_left": -0.721,
    "command_left": -1.197,
    "words_for_arguments_left_out": -0.552,
    "names_left": -0.709,
    "numbers_and_dates_left": -1.046,
}
