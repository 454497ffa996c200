"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.492,
    "relevance": 0.406,
    "lead_of_tool": 0.204,
    "share_of_tool_named": 0.102,
    "least_lead_of_value": 0.624,
    "weakest_value": 0.189,
    "values_left_out": -0.51,
    "no_value": -0.699,
    "plain_text_value": -0.614,
    "name_value": 0.091,
    "place_lacks_region": -1.886,
    "value_not_in_request": -0.208,
    "share_of_numbers": 0.359,
    "words_left": -0.523,
    "share_of_words_left": -0.587,
    "names_left": -0.46,
    "words_of_other_tools_left": -0.229,
    "calls": -1.034,
    "clauses_for_each_call": -0.557,
    "sentences": 0.539,
}
