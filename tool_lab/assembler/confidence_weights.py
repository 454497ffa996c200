"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.312,
    "relevance": 0.461,
    "lead_of_tool": 0.462,
    "weakest_value": 0.318,
    "only_plain_text": -0.477,
    "place_lacks_region": -1.833,
    "values_unannounced": 0.554,
    "calls_share_a_value": -1.12,
    "more_is_asked": -1.546,
    "least_lead_of_value": 0.19,
    "doubt_of_values": -0.985,
    "nearest_further_call": -0.371,
    "any_word_left": -0.531,
    "words_for_arguments_left_out": -0.46,
    "names_left": -0.741,
    "numbers_and_dates_left": -1.18,
}
