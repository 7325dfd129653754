"""Importing runs from files: all of it is checked before any of it is stored."""
