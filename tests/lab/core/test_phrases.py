import unittest

from tool_lab.core.episodes import is_said

SAID = [
    ("New York", "NEW\u00a0YORK"),
    ("New York", "New\n  York"),
    ("caf\u00e9", "cafe\u0301"),
    ("strasse", "Straße"),
    ("third floor", "the **third** _floor_"),
    ("run it", "`run` ~~it~~"),
    ("snake_case", "__snake_case__"),
    ("25度", "２５度です"),
    ("apple", "是apple"),
    ("hyphen", "hy\u00adphen"),
    ("5", "**5**"),
    ("5", "3-5 days"),
    ("5", "room A-5"),
    ("5", "- 5 eggs"),
    ("5", "Done.5 remain"),
    ("5", "--5"),
    ("-5", "\u22125 degrees"),
    ("-5", "it is -5."),
    ("1200", "1\u202f200"),
    ("1,200", "1200.00"),
    ("120000", "1,20,000"),
    ("3.5", "3,5 kg"),
    ("2", "1,2,3"),
    ("2.5", "1.5,2.5"),
    ("yes please", "Yes, please"),
    ("***", "a *** b"),
]
NOT_SAID = [
    ("5", "-5"),
    ("5", "It is **-5** degrees"),
    ("5", "(\u22125)"),
    ("5", "-$5"),
    ("$5", "a balance of -$5"),
    ("-5", "5"),
    ("-5", "3-5"),
    ("5", "3,5 kg"),
    ("5", "about .5"),
    ("35", "3,5 kg"),
    ("200", "1,200"),
    ("200", "1\u202f200"),
    ("23", "2*3"),
    ("23", "2**3"),
    ("52", "5²"),
    ("paid", "**un**paid"),
    ("té", "été"),
    ("да", "беда"),
    ("snakecase", "snake_case"),
    ("***", "nothing"),
]


class PhrasesTest(unittest.TestCase):
    def test_what_a_person_would_take_for_the_phrase(self):
        self.assertEqual([pair for pair in SAID if not is_said(*pair)], [])

    def test_what_a_person_would_not(self):
        self.assertEqual([pair for pair in NOT_SAID if is_said(*pair)], [])
