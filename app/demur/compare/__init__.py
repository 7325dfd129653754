"""Comparing two versions, and the CI gate."""
