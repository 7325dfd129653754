"""Running a golden set against an agent."""
