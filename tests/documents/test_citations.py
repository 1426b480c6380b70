"""What is checked in any Markdown plan."""

from pathlib import Path

import pytest
from hypothesis import strategies as st

from gatewright import api
from gatewright.documents.citations import Lines
from gatewright.documents.relocation import relocate
from support.documents import change, found
from support.files import git, write
from support.seeded import given

STORE = "notes/store.py"


def errors(notes, text):
    write(notes, {"plan.md": f"# A plan\n\n{text}\n"})
    return [finding.rule for finding in api.check("plan.md").findings if finding.severity == "error"]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("See `notes/gone.py`.", "cited-path-missing"),
        ("See `notes/page.py`.", "cited-path-missing"),
        ("See `notes/my_account.py`.", "cited-path-missing"),
        ("- Modify: `notes/gone.py`", "cited-path-missing"),
        ("The bug is at notes/gone.py:12.", "cited-path-missing"),
        ("`notes/store.py` (lines 11-40)", "cited-lines-missing"),
        ("[load](notes/store.py#L14-L11)", "cited-lines-missing"),
        ("It is in `src/nope.py:99999`.", "cited-path-missing"),
        ("lines 30-40 of `notes/store.py`", "cited-lines-missing"),
        ("`notes/store.py`:99", "cited-lines-missing"),
        ("**`load`** (`notes/store.py:19-22`)", "cited-symbol-elsewhere"),
        ("`load` is defined in `notes/store.py:19-22`", "cited-symbol-elsewhere"),
        ("- `notes/store.py:19-22` - `load` reads it", "cited-symbol-elsewhere"),
        ("| a | b |\n| - | - |\n| `load` | `notes/store.py:19-22` |", "cited-symbol-elsewhere"),
        ("`load` ([store](notes/store.py#L19-L22))", "cited-symbol-elsewhere"),
        ("load() (notes/store.py:19-22)", "cited-symbol-elsewhere"),
        ("Create `notes/a.py` and update `notes/nope.py`.", "cited-path-missing"),
        ("Create `notes/a.py` based on `notes/nope.py`.", "cited-path-missing"),
        ("Add it as [here](notes/nope.py).", "cited-path-missing"),
        ("```python\n# notes/store.py:19-20\nif title not in notes:\n```", "excerpt-differs"),
        ("`store.py:0`", "cited-lines-missing"),
        ("`add` (`notes/store.py:11-14`)", "cited-symbol-elsewhere"),
        ("`load()` in `notes/store.py:20`", "cited-symbol-elsewhere"),
        ("It reads (`notes/store.py:12-13`):\n\n```py\nif path.exists():\n```", "excerpt-differs"),
        ("`/etc/passwd.txt:1`", "citation-outside-repository"),
        ("`notes/../../secret.py:1`", "citation-outside-repository"),
        ("## [FEATURE NAME]", "placeholder-left"),
        ("- Storage: [NEEDS CLARIFICATION: which?]", "placeholder-left"),
        ("<Describe the change here>", "placeholder-left"),
    ],
)
def test_fault(notes, text, rule):
    assert errors(notes, text) == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "- Create: `notes/a.py`\n- Test: `tests/test_a.py`\n\nThen import `notes/a.py`.",
        "The library does it in `engine/sleep.rs:4` and `solver.rs:9`.",
        "- `notes/store.py:19-22`: `DuplicateError` will be raised here",
        "Replace it with:\n\n```python\n# notes/store.py:19-20\nif title not in notes:\n```",
        "### Files to create\n\n- `notes/a.py`\n- `notes/b.py`",
        "Rename `notes/cli.py` to `notes/main.py`. Implement the parser in `notes/parse.py`.",
        "`json.loads`, `Node.js`, `example.com/a.html`, `localhost:80`, `~/.notes.toml`, `a/b`, `notes/*.py`",
        "`store.add` (`notes/store.py:20`) and `StoreTest` (`tests/test_store.py:11`)",
        "As in `notes/store.py:11-22`:\n\n```py\ndef load(path: Path) -> dict[str, str]:\n  # ...\n  "
        "notes[title] = text\n```",
        "Change `notes/store.py:12-13`:\n\n```py\nif path.is_dir():\n```",
        "```\n`notes/gone.py:1` TBD\n```\n\n<!-- TBD -->",
    ],
)
def test_no_false_error(notes, text):
    assert errors(notes, text) == []


def test_a_doc_comment_belongs_to_what_follows_it(notes):
    write(notes, {"lib.rs": "/// Parses.\n#[inline]\npub fn parse() {}\npub fn other() {}\n"})
    assert errors(notes, "`parse` (`lib.rs:1`)") == []
    assert errors(notes, "`other` (`lib.rs:1`)") == ["cited-symbol-elsewhere"]


def test_a_link_out_of_the_repository_is_not_read(notes, tmp_path):
    (notes / "notes/link.py").symlink_to(write(tmp_path, {"secret.py": "KEY = 1\n"}) / "secret.py")
    assert errors(notes, "`KEY` (`notes/link.py:1`)") == ["citation-outside-repository"]


def test_a_misplaced_excerpt_is_located(notes, cli):
    change("plans/export-notes.md", "19-20", "18-19")
    shown = cli("check", "plans/export-notes.md").out
    assert "It is at 19-20." in shown and "Looked up 5 citations of lines." in shown


def test_check_runs_nothing(notes):
    change("plans/export-notes.md", "python3 -m unittest tests.test_export", "touch ran")
    assert found("plans/export-notes.md", fix=True) == [] and not (notes / "ran").exists()


@pytest.fixture
def plan(notes):
    base = git(notes, "rev-parse", "HEAD")
    text = f"Base commit: {base}\r\n\r\n`{STORE}:11-14` (`load`), [add]({STORE}#L17-L18), `{STORE}` (line 1).\r\n"
    return write(notes, {"plan.md": text}) / "plan.md"


def test_fix_moves_citations_again_and_again_and_nothing_else(notes, plan):
    base = git(notes, "rev-parse", "HEAD")[:12]
    for first in (12, 13):
        change(STORE, "import json", "import json\nimport os")
        assert found(plan) == [("citation-moved", 3)] * 2
        assert found(plan, fix=True) == []
        repaired = plan.read_bytes()
        assert repaired.decode().endswith(
            f"\r\n`{STORE}:{first}-{first + 3}`<!-- cited v1 {first}-{first + 3} = {base}:11-14 --> (`load`), "
            f"[add]({STORE}#L{first + 6}-L{first + 7})<!-- cited v1 {first + 6}-{first + 7} = {base}:17-18 -->, "
            f"`{STORE}` (line 1).\r\n"
        )
        assert api.check(plan, fix=True).fixed == 0 and plan.read_bytes() == repaired


@pytest.mark.parametrize("fate", ["gone", "doubled"])
def test_fix_reports_what_it_cannot_be_sure_of(notes, plan, fate):
    text = Path(STORE).read_text()
    load = "".join(text.splitlines(keepends=True)[10:14])
    write(notes, {STORE: text.replace("{}", "dict()") if fate == "gone" else text.replace(load, "\n" * 4) + load * 2})
    before = plan.read_bytes()
    assert found(plan, fix=True) == [("citation-stale", 3)] and plan.read_bytes() == before


def test_a_person_can_vouch_for_new_numbers(notes, plan):
    change(STORE, "{}", "dict()")
    change(plan, ":11-14`", ":11-14`<!-- cited v1 now -->")
    assert found(plan) == []


def test_a_citation_of_uncommitted_work_is_left_alone(notes, plan):
    change(STORE, "import json", "import json" + "\n" * 9)
    write(notes, {"plan.md": plan.read_text().partition("\n")[0] + f"\n\n`load` (`{STORE}:20-23`)\n"})
    assert api.check(plan, fix=True).fixed == 0 and found(plan) == []


@given(st.data())
def test_insertions_never_send_a_citation_to_other_lines(data):
    texts = st.sampled_from(["", "}", "    return x", "def a():", "def b():", "x = 1"])
    old = data.draw(st.lists(texts, min_size=1, max_size=12))
    first = data.draw(st.integers(1, len(old)))
    cited = Lines(first, data.draw(st.integers(first, len(old))))
    inserted = [f"new {number}" for number in range(data.draw(st.integers(1, 3)))]
    at = data.draw(st.integers(0, first - 1))
    answer = relocate(cited, old, old[:at] + inserted + old[at:])
    assert answer in ("ambiguous", Lines(cited.first + len(inserted), cited.last + len(inserted)))
