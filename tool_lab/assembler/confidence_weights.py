"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.739,
    "relevance": 0.42,
    "lead_of_tool": 0.239,
    "share_of_tool_named": 0.1,
    "least_lead_of_value": 0.575,
    "weakest_value": 0.273,
    "values_left_out": -0.434,
    "no_value": -0.866,
    "plain_text_value": -0.545,
    "name_value": 0.127,
    "place_lacks_region": -1.819,
    "value_not_in_request": -0.175,
    "share_of_numbers": 0.403,
    "words_left": -0.471,
    "share_of_words_left": -0.759,
    "names_left": -0.414,
    "words_of_other_tools_left": -0.239,
    "calls": -0.903,
    "clauses_for_each_call": -0.445,
    "sentences": 0.314,
}
