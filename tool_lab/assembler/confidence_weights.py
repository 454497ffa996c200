"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.27,
    "relevance": 0.462,
    "lead_of_tool": 0.389,
    "weakest_value": 0.396,
    "values_could_trade": -0.752,
    "place_lacks_region": -2.052,
    "values_unannounced": 0.531,
    "calls_share_a_value": -0.764,
    "more_is_asked": -1.517,
    "least_lead_of_value": 0.092,
    "doubt_of_values": -0.999,
    "nearest_further_call": -0.299,
    "any_word_left": -0.235,
    "share_of_words_left": -0.809,
    "command_left": -1.195,
    "words_for_arguments_left_out": -0.491,
    "names_left": -0.619,
    "numbers_and_dates_left": -1.135,
}
