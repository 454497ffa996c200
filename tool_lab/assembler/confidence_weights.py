"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.321,
    "relevance": 0.48,
    "lead_of_tool": 0.429,
    "weakest_value": 0.317,
    "values_could_trade": -0.706,
    "place_lacks_region": -2.052,
    "values_unannounced": 0.496,
    "calls_share_a_value": -0.765,
    "more_is_asked": -1.418,
    "least_lead_of_value": 0.074,
    "doubt_of_values": -1.007,
    "nearest_further_call": -0.373,
    "any_word_left": -0.277,
    "share_of_words_left": -0.75,
    "command_left": -1.178,
    "words_for_arguments_left_out": -0.523,
    "names_left": -0.666,
    "numbers_and_dates_left": -1.039,
}
