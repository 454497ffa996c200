"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.721,
    "relevance": 0.377,
    "lead_of_tool": 0.371,
    "weakest_value": 0.384,
    "values_could_trade": -1.147,
    "place_lacks_region": -2.163,
    "values_unannounced": 0.425,
    "calls_share_a_value": -0.629,
    "more_is_asked": -1.529,
    "doubt_of_values": -1.041,
    "nearest_further_call": -0.321,
    "share_of_words_left": -0.328,
    "subject_left": -0.461,
    "words_left_at_the_end": -1.025,
    "words_for_arguments_left_out": -0.569,
    "names_left": -0.743,
    "numbers_and_dates_left": -0.786,
}
