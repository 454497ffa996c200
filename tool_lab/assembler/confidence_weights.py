"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.498,
    "relevance": 0.337,
    "lead_of_tool": 0.372,
    "calls": 0.091,
    "weakest_value": 0.304,
    "only_plain_text": -0.515,
    "long_text": -0.174,
    "text_is_no_example": -0.277,
    "place_lacks_region": -2.051,
    "values_unannounced": 0.466,
    "calls_share_a_value": -1.312,
    "more_is_asked": -1.228,
    "least_lead_of_value": 0.237,
    "doubt_of_values": -1.038,
    "nearest_further_call": -0.373,
    "any_word_left": -0.243,
    "share_of_words_left": -0.035,
    "words_for_arguments_left_out": -0.613,
    "names_left": -0.45,
    "numbers_and_dates_left": -0.77,
}
