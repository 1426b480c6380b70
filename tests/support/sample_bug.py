"""What an agent writes for the sample project's bug."""

from pathlib import Path

from support.files import write

START, DOCUMENT = "/bugfix empty file crashes", "specs/bugs/empty-file-crashes/bug.md"
COMMAND = "python3 -m unittest tests.test_empty"
REPORT = f"# Bug: An empty file\n\n## Symptom\n\nIt crashes.\n\n## Reproduction\n\n- TEST: `{COMMAND}`\n"
ERROR = "- ERROR: `JSONDecodeError`\n"
ENDING = "\n## Cause\n\nEmpty text is not JSON.\n\n## Fix\n\nIt counts as no notes.\n"
TEST = """import tempfile
import unittest
from pathlib import Path

from notes import store


class EmptyTest(unittest.TestCase):
    def test_empty(self):
        with tempfile.NamedTemporaryFile() as file:
            self.assertEqual(store.load(Path(file.name)), {})
"""
FIX = """sed -i 's/encoding="utf-8"))/encoding="utf-8") or "{}")/' notes/store.py"""
REPRODUCE = "gatewright bugfix reproduce"
RECORD = "specs/bugs/empty-file-crashes/record.json"


def reproduce(hook):
    hook.type(START)
    write(Path.cwd(), {DOCUMENT: REPORT + ERROR, "tests/test_empty.py": TEST})
    assert "has passed on its evidence" in hook.run(REPRODUCE)


def fix(hook):
    assert hook.run(FIX) == ""
    write(Path.cwd(), {DOCUMENT: REPORT + ERROR + ENDING})
