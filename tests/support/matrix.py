"""For a matrix of tests that repeats one mechanism, of which CI has time for only some cases."""

import pytest


def slow_except(values, *in_ci):
    """The values for `parametrize`, each marked `slow` unless it is in `in_ci`."""
    assert set(in_ci) <= set(values)
    return [pytest.param(value, marks=[] if value in in_ci else [pytest.mark.slow]) for value in values]
