"""Embeddings: a vector for each question, so that questions can be compared by meaning."""
