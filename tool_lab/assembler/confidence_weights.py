"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.535,
    "relevance": 0.358,
    "lead_of_tool": 0.38,
    "calls": 0.035,
    "weakest_value": 0.24,
    "only_plain_text": -0.515,
    "long_text": -0.201,
    "text_is_no_example": -0.298,
    "place_lacks_region": -2.075,
    "values_unannounced": 0.417,
    "calls_share_a_value": -1.227,
    "more_is_asked": -1.273,
    "least_lead_of_value": 0.287,
    "doubt_of_values": -0.977,
    "nearest_further_call": -0.369,
    "any_word_left": -0.235,
    "share_of_words_left": -0.041,
    "words_for_arguments_left_out": -0.566,
    "names_left": -0.528,
    "numbers_and_dates_left": -0.751,
}
