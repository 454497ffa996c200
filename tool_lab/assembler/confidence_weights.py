"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.182,
    "relevance": 0.443,
    "lead_of_tool": 0.384,
    "weakest_value": 0.4,
    "values_could_trade": -0.709,
    "place_lacks_region": -2.048,
    "values_unannounced": 0.52,
    "calls_share_a_value": -0.748,
    "more_is_asked": -1.482,
    "least_lead_of_value": 0.061,
    "doubt_of_values": -1.014,
    "nearest_further_call": -0.307,
    "any_word_left": -0.24,
    "share_of_words_left": -0.885,
    "command_left": -1.177,
    "words_for_arguments_left_out": -0.471,
    "names_left": -0.54,
    "numbers_and_dates_left": -1.103,
}
