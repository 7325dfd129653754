"""The optional LLM judge. Its opinions are suggestions and findings, and never verdicts."""
