"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.751,
    "relevance": 0.355,
    "lead_of_tool": 0.374,
    "weakest_value": 0.393,
    "values_could_trade": -1.075,
    "place_lacks_region": -2.135,
    "values_unannounced": 0.481,
    "calls_share_a_value": -0.574,
    "more_is_asked": -1.476,
    "doubt_of_values": -1.064,
    "nearest_further_call": -0.376,
    "share_of_words_left": -0.302,
    "subject_left": -0.535,
    "words_left_at_the_end": -0.911,
    "words_for_arguments_left_out": -0.635,
    "names_left": -0.523,
    "numbers_and_dates_left": -0.923,
}
