"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.665,
    "relevance": 0.372,
    "lead_of_tool": 0.363,
    "weakest_value": 0.384,
    "values_could_trade": -1.149,
    "place_lacks_region": -2.178,
    "values_unannounced": 0.431,
    "calls_share_a_value": -0.625,
    "more_is_asked": -1.512,
    "doubt_of_values": -1.069,
    "nearest_further_call": -0.307,
    "share_of_words_left": -0.319,
    "share_of_subjects_left": -0.596,
    "words_left_at_the_end": -0.996,
    "words_for_arguments_left_out": -0.561,
    "names_left": -0.87,
    "numbers_and_dates_left": -1.106,
}
