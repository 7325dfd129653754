"""Review: drawing runs for people to judge, and recording what they decide."""
