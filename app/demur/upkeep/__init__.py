"""Looking after a database: backups, the move to Postgres, and pruning."""
