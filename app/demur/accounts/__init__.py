"""Accounts, API keys and sign-ins."""
