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
