"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.569,
    "relevance": 0.364,
    "lead_of_tool": 0.412,
    "calls": 0.051,
    "weakest_value": 0.341,
    "only_plain_text": -0.572,
    "long_text": -0.214,
    "text_is_no_example": -0.366,
    "place_lacks_region": -1.801,
    "values_unannounced": 0.461,
    "calls_share_a_value": -1.235,
    "more_is_asked": -1.238,
    "least_lead_of_value": 0.223,
    "doubt_of_values": -1.198,
    "nearest_further_call": -0.315,
    "any_word_left": -0.237,
    "share_of_words_left": -0.139,
    "words_for_arguments_left_out": -0.534,
    "names_left": -0.526,
    "numbers_and_dates_left": -0.828,
}
