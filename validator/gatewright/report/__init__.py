"""Findings, the rules that make them, and the formats that show them."""
