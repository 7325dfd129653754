"""Figures: counts, rates and health, in total and over time."""
