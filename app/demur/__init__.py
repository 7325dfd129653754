"""demur audits whether an AI agent refuses the right things."""
