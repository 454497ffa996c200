"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -1.143,
    "relevance": 0.438,
    "lead_of_tool": 0.383,
    "weakest_value": 0.395,
    "values_could_trade": -0.714,
    "place_lacks_region": -2.048,
    "values_unannounced": 0.513,
    "calls_share_a_value": -0.739,
    "more_is_asked": -1.482,
    "least_lead_of_value": 0.057,
    "doubt_of_values": -1.016,
    "nearest_further_call": -0.308,
    "any_word_left": -0.25,
    "share_of_words_left": -0.887,
    "command_left": -1.157,
    "words_for_arguments_left_out": -0.482,
    "names_left": -0.536,
    "numbers_and_dates_left": -1.102,
}
