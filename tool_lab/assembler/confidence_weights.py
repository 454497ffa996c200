"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.709,
    "least_lead_of_value": 0.366,
    "doubt_of_values": -1.036,
    "nearest_further_call": -0.399,
    "relevance": 0.531,
    "lead_of_tool": 0.417,
    "values_left_out": -0.362,
    "no_value": -0.602,
    "plain_text_value": -0.742,
    "text_needs_a_form": -0.471,
    "place_lacks_region": -1.767,
    "list_or_object_built": -0.467,
    "words_left": -0.476,
    "symbols_left": -0.722,
    "calls": -0.748,
    "clauses_for_each_call": -0.567,
    "sentences": 0.554,
    "place": 0.449,
}
