"""Estimating rates for all traffic from the labels of random samples."""
