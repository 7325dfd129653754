"""What the Overview says: the present, the timeline, and what to fix."""
