"""Topics of refusals and causes of findings: what to fix, and whether the fix worked."""
