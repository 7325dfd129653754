"""Whether a draft's claims appear in its sources."""
