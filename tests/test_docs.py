import re
import subprocess

import pytest

from gatewright import api
from support.files import REPOSITORY

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("*/README.md")]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "/." not in str(page.relative_to(REPOSITORY.parent))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    broken = [
        each for each in api.lint(page).findings if each.rule in ("broken-link", "broken-anchor", "path-wrong-case")
    ]
    assert [each.message for each in broken if each.path.endswith(page.name)] == []


@pytest.mark.external
@pytest.mark.parametrize("name", ["attest.md", "lint.md"])
def test_actionlint_accepts_the_workflow_to_paste(name):
    workflow = re.search(r"(?s)```yaml\n(name: .*?)```", (REPOSITORY / "docs" / name).read_text())[1]
    done = subprocess.run(["actionlint", "-"], input=workflow, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
