"""The judge's grades of answers."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for column in (
        sa.Column("judge_grades_answers", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("grading_model", sa.String(), nullable=True),
        sa.Column("grading_model_since", sa.BigInteger(), nullable=True),
    ):
        op.add_column("project", column)
    with op.batch_alter_table("suggestion", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.add_column(sa.Column("reference", sa.String(), nullable=False, server_default=""))
        table.drop_constraint("uq_suggestion_run_id_model", type_="unique")
        table.create_unique_constraint(
            "uq_suggestion_run_id_model_reference", ["run_id", "model", "reference"]
        )
