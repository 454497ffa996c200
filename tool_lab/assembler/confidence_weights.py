"""Written by fitting.py, from the tuning side of BFCL. Do not edit it."""

FITTED = {
    "constant": -0.744,
    "relevance": 0.423,
    "lead_of_tool": 0.239,
    "share_of_tool_named": 0.112,
    "least_lead_of_value": 0.568,
    "weakest_value": 0.27,
    "values_left_out": -0.432,
    "no_value": -0.856,
    "plain_text_value": -0.557,
    "name_value": 0.12,
    "place_lacks_region": -1.817,
    "value_not_in_request": -0.184,
    "share_of_numbers": 0.434,
    "words_left": -0.465,
    "share_of_words_left": -0.763,
    "names_left": -0.408,
    "words_of_other_tools_left": -0.259,
    "calls": -0.905,
    "clauses_for_each_call": -0.462,
    "sentences": 0.338,
}
