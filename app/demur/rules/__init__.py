"""The rules of the domain, as pure functions: no database, no HTTP."""
