"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.48,
    "relevance": 0.392,
    "lead_of_tool": 0.207,
    "share_of_tool_named": 0.122,
    "least_lead_of_value": 0.625,
    "weakest_value": 0.191,
    "values_left_out": -0.497,
    "no_value": -0.708,
    "plain_text_value": -0.609,
    "name_value": 0.083,
    "place_lacks_region": -1.876,
    "value_not_in_request": -0.219,
    "share_of_numbers": 0.362,
    "words_left": -0.519,
    "share_of_words_left": -0.608,
    "names_left": -0.455,
    "words_of_other_tools_left": -0.237,
    "calls": -1.021,
    "clauses_for_each_call": -0.551,
    "sentences": 0.535,
}
