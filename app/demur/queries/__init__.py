"""Selecting, counting and listing the runs that pass some filters."""
