"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": 0.033,
    "relevance": 0.31,
    "lead_of_tool": 0.299,
    "calls": -0.464,
    "weakest_value": 0.281,
    "only_plain_text": -0.705,
    "long_text": -0.678,
    "text_is_no_example": -0.412,
    "place_lacks_region": -1.795,
    "no_capitals": -0.48,
    "least_lead_of_value": 0.184,
    "doubt_of_values": -0.933,
    "nearest_further_call": -0.419,
    "any_word_left": -0.43,
    "share_of_words_left": -0.224,
    "words_for_arguments_left_out": -0.356,
    "names_left": -0.37,
    "numbers_and_dates_left": -0.819,
}
