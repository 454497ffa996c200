"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.68,
    "relevance": 0.364,
    "lead_of_tool": 0.398,
    "weakest_value": 0.378,
    "values_could_trade": -1.089,
    "place_lacks_region": -2.198,
    "values_unannounced": 0.437,
    "calls_share_a_value": -0.651,
    "more_is_asked": -1.529,
    "doubt_of_values": -1.131,
    "nearest_further_call": -0.291,
    "share_of_words_left": -0.307,
    "share_of_subjects_left": -0.546,
    "words_left_at_the_end": -0.988,
    "words_for_arguments_left_out": -0.565,
    "names_left": -0.89,
    "numbers_and_dates_left": -1.143,
}
