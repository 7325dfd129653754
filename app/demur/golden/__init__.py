"""Golden sets: questions for which it is known whether to answer or refuse."""
