import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from hours.cli import main


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log = self.folder / "hours.csv"

    def hours(self, *arguments):
        """The exit status, and all that was printed."""
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            status = main(["--log", str(self.log), *arguments])
        return status, printed.getvalue()


class ReportTest(Case):
    def test_totals_each_project(self):
        self.hours("add", "2025-03-03", "website", "90")
        self.hours("add", "2025-03-04", "website", "35")
        self.assertEqual(self.hours("report"), (0, "website 2:05\n"))

    def test_no_log(self):
        self.assertEqual(self.hours("report"), (0, ""))


class ImportTest(Case):
    def receive(self, data):
        (self.folder / "theirs.csv").write_bytes(data)
        return self.hours("import", str(self.folder / "theirs.csv"))

    def test_adds_to_the_log(self):
        self.hours("add", "2025-03-03", "website", "90")
        self.assertEqual(self.receive(b"2025-03-04,logo,30\r\n"), (0, "Entries imported: 1\n"))
        self.assertEqual(self.log.read_text(), "2025-03-03,website,90\n2025-03-04,logo,30\n")

    def test_missing_file(self):
        self.assertEqual(self.hours("import", str(self.folder / "absent.csv"))[0], 1)

    def test_hostile_text_is_neither_stored_nor_shown(self):
        for row in (b"2025-03-04,\x1b[2Jlogo,30", b"2025-03-04,=logo(),30", b"\x1b[2Jlogo,web,30"):
            status, printed = self.receive(row)
            self.assertEqual(status, 1)
            self.assertNotIn("logo", printed)
            self.assertFalse(self.log.exists())

    def test_a_bad_row_imports_nothing(self):
        outcome = self.receive(b"2025-03-04,logo,30\n2025-03-05,logo,1441\n")
        self.assertEqual(outcome, (1, "hours: row 2: minutes run from 1 to 1440\n"))
        self.assertFalse(self.log.exists())

    def test_size_limit(self):
        full = b"2025-03-04,logo,300\n" * 50_000
        self.assertEqual(self.receive(full + b"x"), (1, "hours: the file is larger than 1 MB\n"))
        self.assertEqual(self.receive(full), (0, "Entries imported: 50000\n"))
