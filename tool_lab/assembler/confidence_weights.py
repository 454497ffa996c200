"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.729,
    "relevance": 0.354,
    "lead_of_tool": 0.369,
    "weakest_value": 0.389,
    "values_could_trade": -1.077,
    "place_lacks_region": -2.138,
    "values_unannounced": 0.48,
    "calls_share_a_value": -0.571,
    "more_is_asked": -1.474,
    "doubt_of_values": -1.07,
    "nearest_further_call": -0.38,
    "share_of_words_left": -0.295,
    "subject_left": -0.534,
    "words_left_at_the_end": -0.914,
    "words_for_arguments_left_out": -0.632,
    "names_left": -0.522,
    "numbers_and_dates_left": -0.924,
}
