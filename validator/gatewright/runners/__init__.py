"""Runs a test command, and reads what each test did from the runner's own report."""

from gatewright.runners.results import TestResult, TestRun
from gatewright.runners.run import run_tests

__all__ = ["TestResult", "TestRun", "run_tests"]
