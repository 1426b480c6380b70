"""Hypothesis, with the same examples on every run. It is slow to import, so only the tests that use it do so."""

from hypothesis import given as given  # noqa: TID251
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")
