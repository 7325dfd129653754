"""The digest: health, what to fix and what fixes did, for people who never open the dashboard."""
