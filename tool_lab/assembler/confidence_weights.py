"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.275,
    "relevance": 0.479,
    "lead_of_tool": 0.436,
    "weakest_value": 0.31,
    "values_could_trade": -0.618,
    "place_lacks_region": -1.876,
    "values_unannounced": 0.498,
    "calls_share_a_value": -0.922,
    "more_is_asked": -1.453,
    "least_lead_of_value": 0.113,
    "doubt_of_values": -1.108,
    "nearest_further_call": -0.35,
    "any_word_left": -0.246,
    "share_of_words_left": -0.759,
    "command_left": -1.141,
    "words_for_arguments_left_out": -0.536,
    "names_left": -0.698,
    "numbers_and_dates_left": -1.021,
}
