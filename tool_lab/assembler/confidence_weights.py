"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.673,
    "least_lead_of_value": 0.361,
    "doubt_of_values": -0.993,
    "nearest_further_call": -0.412,
    "relevance": 0.5,
    "lead_of_tool": 0.402,
    "values_left_out": -0.262,
    "no_value": -0.643,
    "plain_text_value": -0.768,
    "text_needs_a_form": -0.427,
    "place_lacks_region": -1.786,
    "list_or_object_built": -0.508,
    "words_left": -0.443,
    "symbols_left": -0.735,
    "calls": -0.67,
    "clauses_for_each_call": -0.547,
    "sentences": 0.558,
    "place": 0.411,
}
