import doctest
import importlib
import unittest

from tests.support import ROOT


class DocstringsTest(unittest.TestCase):
    def test_every_example(self):
        paths = [path for path in ROOT.glob("tool_lab/**/*.py") if b">>> " in path.read_bytes()]
        self.assertGreater(len(paths), 4)
        for path in paths:
            module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            failed, attempted = doctest.testmod(module)
            self.assertEqual((failed, attempted > 0), (0, True), path)
