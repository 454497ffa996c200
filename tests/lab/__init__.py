"""Tests of tool_lab/, which the bundle must also work without. The folders mirror its own."""

import unittest

from tests.support import ROOT

if not (ROOT / "tool_lab").is_dir():
    raise unittest.SkipTest("tool_lab/ has been removed")
