"""Writing a project's data out as CSV or JSONL, and restoring it from the JSONL."""
