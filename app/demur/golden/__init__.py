"""Golden sets: the questions whose right treatment is known."""
