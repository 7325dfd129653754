"""Every table, the transactions, the job queue, and all that differs by database."""
