"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.569,
    "relevance": 0.348,
    "lead_of_tool": 0.312,
    "weakest_value": 0.398,
    "values_could_trade": -1.076,
    "place_lacks_region": -2.157,
    "values_unannounced": 0.47,
    "calls_share_a_value": -0.566,
    "more_is_asked": -1.457,
    "doubt_of_values": -1.03,
    "nearest_further_call": -0.39,
    "share_of_words_left": -0.346,
    "subject_left": -0.552,
    "words_left_at_the_end": -0.902,
    "words_for_arguments_left_out": -0.652,
    "names_left": -0.512,
    "numbers_and_dates_left": -0.917,
}
