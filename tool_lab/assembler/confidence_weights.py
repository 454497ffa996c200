"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.582,
    "relevance": 0.356,
    "lead_of_tool": 0.311,
    "weakest_value": 0.39,
    "values_could_trade": -1.015,
    "place_lacks_region": -2.164,
    "values_unannounced": 0.463,
    "calls_share_a_value": -0.571,
    "more_is_asked": -1.449,
    "doubt_of_values": -1.026,
    "nearest_further_call": -0.396,
    "share_of_words_left": -0.331,
    "subject_left": -0.555,
    "words_left_at_the_end": -0.903,
    "words_for_arguments_left_out": -0.657,
    "names_left": -0.515,
    "numbers_and_dates_left": -0.916,
}
