"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.484,
    "relevance": 0.421,
    "lead_of_tool": 0.282,
    "calls": -0.303,
    "no_value": -0.664,
    "values_left_out": -0.286,
    "weakest_value": 0.195,
    "text_is_no_example": -0.437,
    "place_lacks_region": -1.671,
    "least_lead_of_value": 0.171,
    "doubt_of_values": -1.182,
    "nearest_further_call": -0.415,
    "any_word_left": -0.324,
    "share_of_words_left": -0.296,
    "other_tools_names_left": -0.48,
    "opening_verb_left": -0.339,
    "numbers_and_dates_left": -0.867,
    "symbols_left": -0.401,
}
