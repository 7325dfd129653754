"""Invented traffic for an invented outdoor shop, to show what demur does."""
