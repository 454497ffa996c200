"""Tests of extras/, which the bundle must also work without."""

import sys
import unittest

from tests.support import ROOT

if not (ROOT / "extras").is_dir() or not (ROOT / "tool_lab").is_dir():
    raise unittest.SkipTest("extras/ has been removed")
sys.path.append(str(ROOT / "extras"))
