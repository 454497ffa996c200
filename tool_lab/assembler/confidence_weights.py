"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.683,
    "relevance": 0.365,
    "lead_of_tool": 0.397,
    "weakest_value": 0.378,
    "values_could_trade": -1.09,
    "place_lacks_region": -2.198,
    "values_unannounced": 0.438,
    "calls_share_a_value": -0.651,
    "more_is_asked": -1.528,
    "doubt_of_values": -1.13,
    "nearest_further_call": -0.293,
    "share_of_words_left": -0.307,
    "share_of_subjects_left": -0.554,
    "words_left_at_the_end": -0.986,
    "words_for_arguments_left_out": -0.565,
    "names_left": -0.889,
    "numbers_and_dates_left": -1.142,
}
