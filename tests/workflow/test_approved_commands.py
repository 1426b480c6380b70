"""Which of an agent's test commands an approved check covers."""

import pytest

from gatewright.workflow.evidence.approved_commands import is_covered_by


@pytest.mark.parametrize(
    ("check", "command", "is_covered"),
    [
        ("cargo test --offline", "cargo test --offline --test review", True),
        ("cargo test", "cargo test --offline --test review", False),
        ("npx tap --no-coverage", "npx tap --no-coverage test/review.js", True),
        ("go vet . && go test -race ./...", "go test -race -run TestOne .", True),
        ("go test -count=1 ./...", "go test -count=1 ./one", True),
        ("pytest -c ci.ini", "pytest -c ci.ini tests/test_a.py", True),
        ("pytest -c ci.ini", "pytest -c other.ini tests/test_a.py", False),
        ("go test -exec sudo ./...", "go test -exec evil ./...", False),
        ("pytest && ruff check --fix", "pytest --fix", False),
        ("java -jar tests.jar", "ava one", False),
        ("pytest", "pytest tests; touch ran", False),
    ],
)
def test_a_command_may_select_tests_and_repeat_the_checks_own_options(check, command, is_covered):
    assert is_covered_by([check], command) == is_covered
