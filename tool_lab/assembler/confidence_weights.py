"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.69,
    "relevance": 0.441,
    "lead_of_tool": 0.237,
    "share_of_tool_named": 0.088,
    "least_lead_of_value": 0.597,
    "weakest_value": 0.21,
    "values_left_out": -0.452,
    "no_value": -0.986,
    "plain_text_value": -0.588,
    "name_value": 0.074,
    "place_lacks_region": -1.806,
    "value_not_in_request": -0.178,
    "share_of_numbers": 0.409,
    "words_left": -0.459,
    "share_of_words_left": -0.71,
    "names_left": -0.393,
    "words_of_other_tools_left": -0.262,
    "calls": -0.993,
    "clauses_for_each_call": -0.505,
    "sentences": 0.381,
}
