"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.751,
    "relevance": 0.355,
    "lead_of_tool": 0.374,
    "weakest_value": 0.393,
    "values_could_trade": -1.076,
    "place_lacks_region": -2.135,
    "values_unannounced": 0.481,
    "calls_share_a_value": -0.577,
    "more_is_asked": -1.477,
    "doubt_of_values": -1.06,
    "nearest_further_call": -0.374,
    "share_of_words_left": -0.3,
    "subject_left": -0.536,
    "words_left_at_the_end": -0.907,
    "words_for_arguments_left_out": -0.637,
    "names_left": -0.525,
    "numbers_and_dates_left": -0.926,
}
