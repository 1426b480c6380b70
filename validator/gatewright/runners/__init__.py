"""Runs a test command, and reads what each test did from the runner's own report."""

from gatewright.runners.results import BY_STATUS_ALONE, TestResult, TestRun
from gatewright.runners.run import run_tests

__all__ = ["BY_STATUS_ALONE", "TestResult", "TestRun", "run_tests"]
