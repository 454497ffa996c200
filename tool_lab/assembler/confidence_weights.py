"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.544,
    "relevance": 0.427,
    "lead_of_tool": 0.285,
    "calls": -0.291,
    "no_value": -0.684,
    "values_left_out": -0.3,
    "weakest_value": 0.208,
    "text_is_no_example": -0.426,
    "place_lacks_region": -1.663,
    "least_lead_of_value": 0.18,
    "doubt_of_values": -1.152,
    "nearest_further_call": -0.41,
    "any_word_left": -0.368,
    "share_of_words_left": -0.253,
    "other_tools_names_left": -0.469,
    "opening_verb_left": -0.341,
    "numbers_and_dates_left": -0.849,
    "symbols_left": -0.441,
}
