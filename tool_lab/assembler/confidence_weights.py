"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": 0.02,
    "relevance": 0.306,
    "lead_of_tool": 0.302,
    "calls": -0.456,
    "weakest_value": 0.286,
    "only_plain_text": -0.71,
    "long_text": -0.68,
    "text_is_no_example": -0.414,
    "place_lacks_region": -1.803,
    "no_capitals": -0.486,
    "least_lead_of_value": 0.183,
    "doubt_of_values": -0.914,
    "nearest_further_call": -0.425,
    "any_word_left": -0.431,
    "share_of_words_left": -0.208,
    "words_for_arguments_left_out": -0.353,
    "names_left": -0.378,
    "numbers_and_dates_left": -0.825,
}
