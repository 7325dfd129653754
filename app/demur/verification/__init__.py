"""The verification gate: a draft goes in, and an answer or a structured refusal comes out."""
