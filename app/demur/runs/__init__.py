"""Runs: taking them in, finding them, and removing them."""
