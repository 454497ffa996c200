"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.666,
    "relevance": 0.372,
    "lead_of_tool": 0.363,
    "weakest_value": 0.384,
    "values_could_trade": -1.149,
    "place_lacks_region": -2.178,
    "values_unannounced": 0.431,
    "calls_share_a_value": -0.625,
    "more_is_asked": -1.512,
    "doubt_of_values": -1.07,
    "nearest_further_call": -0.308,
    "share_of_words_left": -0.318,
    "share_of_subjects_left": -0.596,
    "words_left_at_the_end": -0.997,
    "words_for_arguments_left_out": -0.561,
    "names_left": -0.869,
    "numbers_and_dates_left": -1.105,
}
