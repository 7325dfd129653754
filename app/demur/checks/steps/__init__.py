"""Reading an agent's steps: what it ran, how strong a check that is, and what stopped it."""
