"""The database's plans for the statements that a test causes."""

from contextlib import contextmanager

import sqlalchemy as sa


@contextmanager
def query_plans(engine):
    """Yields a list that fills with (step of the plan, statement)."""
    prefix = "EXPLAIN QUERY PLAN" if engine.dialect.name == "sqlite" else "EXPLAIN"
    steps = []

    def explain(_connection, cursor, statement, parameters, _context, many):
        if not many and statement.lstrip().startswith(("SELECT", "UPDATE", "DELETE", "WITH")):
            plan = cursor.connection.execute(f"{prefix} {statement}", parameters)
            steps.extend((step, statement) for *_, step in plan)

    sa.event.listen(engine, "before_cursor_execute", explain)
    try:
        yield steps
    finally:
        sa.event.remove(engine, "before_cursor_execute", explain)
