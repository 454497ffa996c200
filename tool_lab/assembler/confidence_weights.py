"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.336,
    "relevance": 0.461,
    "lead_of_tool": 0.46,
    "weakest_value": 0.327,
    "only_plain_text": -0.492,
    "place_lacks_region": -1.881,
    "values_unannounced": 0.513,
    "calls_share_a_value": -1.119,
    "more_is_asked": -1.539,
    "least_lead_of_value": 0.184,
    "doubt_of_values": -0.901,
    "nearest_further_call": -0.386,
    "any_word_left": -0.536,
    "words_for_arguments_left_out": -0.495,
    "names_left": -0.716,
    "numbers_and_dates_left": -1.281,
}
