"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.714,
    "relevance": 0.38,
    "lead_of_tool": 0.368,
    "weakest_value": 0.37,
    "values_could_trade": -1.148,
    "place_lacks_region": -2.158,
    "values_unannounced": 0.423,
    "calls_share_a_value": -0.621,
    "more_is_asked": -1.532,
    "doubt_of_values": -1.04,
    "nearest_further_call": -0.323,
    "share_of_words_left": -0.296,
    "subject_left": -0.499,
    "words_left_at_the_end": -0.931,
    "words_for_arguments_left_out": -0.596,
    "names_left": -0.731,
    "numbers_and_dates_left": -0.814,
}
