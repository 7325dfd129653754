"""Projects: each owns its runs, golden sets, labels and settings."""
