"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.564,
    "relevance": 0.354,
    "lead_of_tool": 0.311,
    "weakest_value": 0.386,
    "values_could_trade": -0.985,
    "place_lacks_region": -2.168,
    "values_unannounced": 0.447,
    "calls_share_a_value": -0.588,
    "more_is_asked": -1.453,
    "doubt_of_values": -1.014,
    "nearest_further_call": -0.391,
    "share_of_words_left": -0.364,
    "subject_left": -0.548,
    "words_left_at_the_end": -0.894,
    "words_for_arguments_left_out": -0.663,
    "names_left": -0.512,
    "numbers_and_dates_left": -0.907,
}
