"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": 0.114,
    "relevance": 0.305,
    "lead_of_tool": 0.314,
    "calls": -0.452,
    "weakest_value": 0.241,
    "only_plain_text": -0.72,
    "long_text": -0.669,
    "text_is_no_example": -0.35,
    "place_lacks_region": -1.777,
    "no_capitals": -0.526,
    "least_lead_of_value": 0.199,
    "doubt_of_values": -0.988,
    "nearest_further_call": -0.438,
    "any_word_left": -0.392,
    "share_of_words_left": -0.208,
    "words_for_arguments_left_out": -0.375,
    "names_left": -0.44,
    "numbers_and_dates_left": -0.746,
}
