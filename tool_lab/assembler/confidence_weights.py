"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.262,
    "relevance": 0.462,
    "lead_of_tool": 0.39,
    "weakest_value": 0.394,
    "values_could_trade": -0.766,
    "place_lacks_region": -2.052,
    "values_unannounced": 0.539,
    "calls_share_a_value": -0.772,
    "more_is_asked": -1.487,
    "least_lead_of_value": 0.085,
    "doubt_of_values": -1.009,
    "nearest_further_call": -0.295,
    "any_word_left": -0.238,
    "share_of_words_left": -0.821,
    "command_left": -1.204,
    "words_for_arguments_left_out": -0.476,
    "names_left": -0.624,
    "numbers_and_dates_left": -1.099,
}
