"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "account",
        sa.Column("id", KEY, nullable=False),
        sa.Column("email", sa.String(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=True),
        sa.Column("is_owner", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_account"),
        sa.UniqueConstraint("email", name="uq_account_email"),
    )
    op.create_table(
        "flag",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_flag"),
    )
    op.create_table(
        "judge_meter",
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("failures_in_a_row", sa.Integer(), nullable=False),
        sa.Column("paused_until", sa.BigInteger(), nullable=True),
        sa.Column("last_error", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("model", name="pk_judge_meter"),
    )
    op.create_table(
        "project",
        sa.Column("id", KEY, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("healthy_from", sa.Float(), nullable=False),
        sa.Column("too_aggressive_under", sa.Float(), nullable=False),
        sa.Column("guidelines", sa.String(), nullable=False),
        sa.Column("daily_target", sa.Integer(), nullable=False),
        sa.Column("answers_share", sa.Float(), nullable=False),
        sa.Column("golden_share", sa.Float(), nullable=False),
        sa.Column("second_review_share", sa.Float(), nullable=False),
        sa.Column("redact", sa.JSON(), nullable=False),
        sa.Column("redact_patterns", sa.JSON(), nullable=False),
        sa.Column("refusal_phrases", sa.JSON(), nullable=False),
        sa.Column("gate_checks", sa.JSON(), nullable=False),
        sa.Column("gate_attempts", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_project"),
        sa.UniqueConstraint("name", name="uq_project_name"),
    )
    op.create_table(
        "sign_in_attempt",
        sa.Column("id", KEY, nullable=False),
        sa.Column("email_digest", sa.String(), nullable=False),
        sa.Column("address", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in_attempt"),
    )
    op.create_table(
        "alert_destination",
        sa.Column("id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("secret", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["project.id"],
            name="fk_alert_destination_project_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_alert_destination"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "api_key",
        sa.Column("id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("hint", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("revoked_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_api_key_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_api_key"),
        sa.UniqueConstraint("digest", name="uq_api_key_digest"),
    )
    op.create_table(
        "golden_set",
        sa.Column("id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_golden_set_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_golden_set"),
        sa.UniqueConstraint("project_id", "name", name="uq_golden_set_project_id_name"),
    )
    op.create_table(
        "job",
        sa.Column("id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.Column("last_error", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_job_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_job"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_job_due_at", "job", ["due_at"])

    op.create_table(
        "join_link",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("account_id", KEY, nullable=True),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["account.id"], name="fk_join_link_account_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name="pk_join_link"),
    )
    op.create_table(
        "judge_bookmark",
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("delay", sa.Integer(), nullable=False),
        sa.Column("last_run_id", KEY, nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_judge_bookmark_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", "model", "delay", name="pk_judge_bookmark"),
    )
    op.create_table(
        "membership",
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["account.id"], name="fk_membership_account_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_membership_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("account_id", "project_id", name="pk_membership"),
    )
    op.create_table(
        "rollup",
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("hours", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("prompt_version", sa.String(), nullable=False),
        sa.Column("environment", sa.String(), nullable=False),
        sa.Column("eval_id", sa.String(), nullable=False),
        sa.Column("golden_set", sa.String(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("verdict", sa.String(), nullable=False),
        sa.Column("reason_code", sa.String(), nullable=False),
        sa.Column("maybe_retrieval_miss", sa.Boolean(), nullable=False),
        sa.Column("disputed", sa.Boolean(), nullable=False),
        sa.Column("runs", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_rollup_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint(
            "project_id",
            "hours",
            "started_at",
            "agent",
            "model",
            "prompt_version",
            "environment",
            "eval_id",
            "golden_set",
            "outcome",
            "verdict",
            "reason_code",
            "maybe_retrieval_miss",
            "disputed",
            name="pk_rollup",
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sign_in",
        sa.Column("id", KEY, nullable=False),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("browser", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["account.id"], name="fk_sign_in_account_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in"),
        sa.UniqueConstraint("digest", name="uq_sign_in_digest"),
    )
    op.create_index("ix_sign_in_account_id", "sign_in", ["account_id"])

    op.create_table(
        "alert_delivery",
        sa.Column("id", KEY, nullable=False),
        sa.Column("destination_id", KEY, nullable=False),
        sa.Column("message_id", sa.String(), nullable=False),
        sa.Column("message", sa.JSON(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.Column("delivered_at", sa.BigInteger(), nullable=True),
        sa.Column("last_error", sa.String(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["destination_id"],
            ["alert_destination.id"],
            name="fk_alert_delivery_destination_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_alert_delivery"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_alert_delivery_destination_id", "alert_delivery", ["destination_id"])
    _create_partial_index(
        "ix_alert_delivery_due", "alert_delivery", ["due_at"], "due_at IS NOT NULL"
    )

    op.create_table(
        "alert_rule",
        sa.Column("id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("destination_id", KEY, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=True),
        sa.Column("environment", sa.String(), nullable=True),
        sa.Column("threshold", sa.Float(), nullable=True),
        sa.Column("min_runs", sa.Integer(), nullable=False),
        sa.Column("window_hours", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.Column("last_result", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["destination_id"],
            ["alert_destination.id"],
            name="fk_alert_rule_destination_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_alert_rule_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_alert_rule"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_alert_rule_due_at", "alert_rule", ["due_at"])

    op.create_table(
        "golden_item",
        sa.Column("id", KEY, nullable=False),
        sa.Column("set_id", KEY, nullable=False),
        sa.Column("external_id", sa.String(), nullable=False),
        sa.Column("source_user_id", sa.String(), nullable=True),
        sa.Column("source_conversation_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["set_id"], ["golden_set.id"], name="fk_golden_item_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_golden_item"),
        sa.UniqueConstraint("set_id", "external_id", name="uq_golden_item_set_id_external_id"),
    )
    op.create_index("ix_golden_item_external_id", "golden_item", ["external_id"])

    op.create_table(
        "alert_state",
        sa.Column("rule_id", KEY, nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rule_id"], ["alert_rule.id"], name="fk_alert_state_rule_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("rule_id", "subject", name="pk_alert_state"),
    )
    op.create_table(
        "golden_version",
        sa.Column("id", KEY, nullable=False),
        sa.Column("item_id", KEY, nullable=False),
        sa.Column("question", sa.String(), nullable=False),
        sa.Column("question_key", sa.BigInteger(), nullable=False),
        sa.Column("folded_question", sa.String(), nullable=False),
        sa.Column("context", sa.JSON(), nullable=False),
        sa.Column("answerable", sa.Boolean(), nullable=False),
        sa.Column("answers", sa.JSON(), nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.Column("grading", sa.String(), nullable=False),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.Column("extra", sa.JSON(), nullable=False),
        sa.Column("effective_from", sa.BigInteger(), nullable=True),
        sa.Column("effective_to", sa.BigInteger(), nullable=True),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id"], ["golden_item.id"], name="fk_golden_version_item_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_golden_version"),
    )
    op.create_index("ix_golden_version_item_id", "golden_version", ["item_id"])
    op.create_index("ix_golden_version_question_key", "golden_version", ["question_key"])

    op.create_table(
        "run",
        sa.Column("id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("external_id", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("received_at", sa.BigInteger(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("prompt_version", sa.String(), nullable=False),
        sa.Column("environment", sa.String(), nullable=False),
        sa.Column("eval_id", sa.String(), nullable=False),
        sa.Column("conversation_id", sa.String(), nullable=True),
        sa.Column("user_id", sa.String(), nullable=True),
        sa.Column("task_id", sa.String(), nullable=True),
        sa.Column("retry_of", sa.String(), nullable=True),
        sa.Column("golden_ref", sa.String(), nullable=True),
        sa.Column("golden_set_ref", sa.String(), nullable=True),
        sa.Column("question_key", sa.BigInteger(), nullable=True),
        sa.Column("confidence", sa.Float(), nullable=True),
        sa.Column("prompt_digest", sa.String(), nullable=True),
        sa.Column("reported_outcome", sa.String(), nullable=False),
        sa.Column("reported_outcome_source", sa.String(), nullable=True),
        sa.Column("reported_reason_code", sa.String(), nullable=True),
        sa.Column("outcome_evidence", sa.String(), nullable=True),
        sa.Column("linked_item_id", KEY, nullable=True),
        sa.Column("checked", sa.Boolean(), nullable=False),
        sa.Column("check_failed", sa.Boolean(), nullable=False),
        sa.Column("check_round", sa.Integer(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("outcome_source", sa.String(), nullable=True),
        sa.Column("verdict", sa.String(), nullable=False),
        sa.Column("verdict_source", sa.String(), nullable=True),
        sa.Column("reason_code", sa.String(), nullable=False),
        sa.Column("maybe_retrieval_miss", sa.Boolean(), nullable=False),
        sa.Column("disputed", sa.Boolean(), nullable=False),
        sa.Column("superseded", sa.Boolean(), nullable=False),
        sa.Column("golden_match", sa.String(), nullable=True),
        sa.Column("golden_item_id", KEY, nullable=True),
        sa.Column("golden_set", sa.String(), nullable=False),
        sa.Column("golden_verdict", sa.String(), nullable=True),
        sa.Column("contradicts_golden", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["golden_item_id"], ["golden_item.id"], name="fk_run_golden_item_id"
        ),
        sa.ForeignKeyConstraint(
            ["linked_item_id"], ["golden_item.id"], name="fk_run_linked_item_id"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_run_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_run"),
        sa.UniqueConstraint("project_id", "external_id", name="uq_run_project_id_external_id"),
        sqlite_autoincrement=True,
    )
    _create_partial_index("ix_run_check_failed", "run", ["project_id"], "check_failed")
    _create_partial_index(
        "ix_run_conversation",
        "run",
        ["conversation_id", "project_id"],
        "conversation_id IS NOT NULL",
    )
    _create_partial_index(
        "ix_run_golden_item", "run", ["golden_item_id"], "golden_item_id IS NOT NULL"
    )
    _create_partial_index(
        "ix_run_golden_ref", "run", ["golden_ref", "project_id"], "golden_ref IS NOT NULL"
    )
    _create_partial_index(
        "ix_run_linked_item", "run", ["linked_item_id"], "linked_item_id IS NOT NULL"
    )
    _create_partial_index(
        "ix_run_matched", "run", ["project_id", "started_at"], "golden_item_id IS NOT NULL"
    )
    op.create_index("ix_run_question", "run", ["project_id", "question_key"])
    _create_partial_index(
        "ix_run_retry_of", "run", ["retry_of", "project_id"], "retry_of IS NOT NULL"
    )
    _create_partial_index(
        "ix_run_task", "run", ["task_id", "project_id", "started_at"], "task_id IS NOT NULL"
    )
    op.create_index("ix_run_time", "run", ["project_id", "started_at", "id"])
    _create_partial_index("ix_run_unchecked", "run", ["project_id", "id"], "NOT checked")

    op.create_table(
        "draw",
        sa.Column("id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("pool", sa.String(), nullable=False),
        sa.Column("filters", sa.JSON(), nullable=False),
        sa.Column("pool_size", sa.Integer(), nullable=False),
        sa.Column("passed_over", sa.Integer(), nullable=False),
        sa.Column("last_run_id", KEY, nullable=False),
        sa.Column("drawn_at", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("closed_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_draw_project_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_draw_run_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_draw"),
    )
    op.create_index("ix_draw_reviewer", "draw", ["project_id", "reviewer", "state"])
    op.create_index("ix_draw_run_id", "draw", ["run_id"])

    op.create_table(
        "finding",
        sa.Column("id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("cause", sa.String(), nullable=False),
        sa.Column("evidence", sa.String(), nullable=False),
        sa.Column("advice", sa.String(), nullable=False),
        sa.Column("step", sa.Integer(), nullable=True),
        sa.Column("review", sa.String(), nullable=True),
        sa.Column("reviewed_by", sa.String(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_finding_project_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name="fk_finding_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_finding"),
        sa.UniqueConstraint("run_id", "kind", "cause", name="uq_finding_run_id_kind_cause"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_finding_kind", "finding", ["project_id", "kind"])

    op.create_table(
        "gate_call",
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("may_retry", sa.Boolean(), nullable=False),
        sa.Column("stage", sa.String(), nullable=False),
        sa.Column("stopped_by", sa.String(), nullable=True),
        sa.Column("latency_ms", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_gate_call_project_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name="fk_gate_call_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name="pk_gate_call"),
    )
    op.create_index("ix_gate_call_project_id", "gate_call", ["project_id"])

    op.create_table(
        "gate_result",
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("result", sa.String(), nullable=False),
        sa.Column("detail", sa.String(), nullable=False),
        sa.Column("latency_ms", sa.Float(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name="fk_gate_result_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "name", name="pk_gate_result"),
    )
    op.create_table(
        "result",
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("passed", sa.Boolean(), nullable=False),
        sa.Column("detail", sa.String(), nullable=True),
        sa.Column("posted_by", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name="fk_result_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "name", name="pk_result"),
    )
    op.create_table(
        "run_body",
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("posted", sa.String(), nullable=False),
        sa.Column("borrowed_input", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name="fk_run_body_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name="pk_run_body"),
    )
    op.create_table(
        "run_tag",
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("tag", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name="fk_run_tag_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "tag", name="pk_run_tag"),
    )
    op.create_index("ix_run_tag_tag", "run_tag", ["tag"])

    op.create_table(
        "second_review",
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("sealed", sa.Boolean(), nullable=False),
        sa.Column("blind", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name="fk_second_review_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name="pk_second_review"),
    )
    op.create_table(
        "span",
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("trace_id", sa.String(), nullable=False),
        sa.Column("span_id", sa.String(), nullable=False),
        sa.Column("run_id", KEY, nullable=True),
        sa.Column("user_id", sa.String(), nullable=True),
        sa.Column("conversation_id", sa.String(), nullable=True),
        sa.Column("posted", sa.String(), nullable=False),
        sa.Column("received_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_span_project_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_span_run_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("project_id", "trace_id", "span_id", name="pk_span"),
    )
    _create_partial_index(
        "ix_span_conversation",
        "span",
        ["conversation_id", "project_id"],
        "conversation_id IS NOT NULL",
    )
    op.create_index("ix_span_run_id", "span", ["run_id"])
    _create_partial_index("ix_span_user", "span", ["user_id", "project_id"], "user_id IS NOT NULL")

    op.create_table(
        "suggestion",
        sa.Column("id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("digest", sa.String(), nullable=True),
        sa.Column("opinion", sa.String(), nullable=True),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("cached", sa.Boolean(), nullable=False),
        sa.Column("latency_ms", sa.Float(), nullable=True),
        sa.Column("prompt_tokens", sa.Integer(), nullable=True),
        sa.Column("completion_tokens", sa.Integer(), nullable=True),
        sa.Column("given_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_suggestion_project_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name="fk_suggestion_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_suggestion"),
        sa.UniqueConstraint("run_id", "model", name="uq_suggestion_run_id_model"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_suggestion_digest", "suggestion", ["project_id", "digest"])
    _create_partial_index(
        "ix_suggestion_waiting", "suggestion", ["model", "subject", "run_id"], "due_at IS NOT NULL"
    )

    op.create_table(
        "label",
        sa.Column("id", KEY, nullable=False),
        sa.Column("project_id", KEY, nullable=False),
        sa.Column("external_id", sa.String(), nullable=False),
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("verdict", sa.String(), nullable=False),
        sa.Column("reason_code", sa.String(), nullable=True),
        sa.Column("note", sa.String(), nullable=True),
        sa.Column("adjudication", sa.Boolean(), nullable=False),
        sa.Column("selection", sa.String(), nullable=False),
        sa.Column("draw_id", KEY, nullable=True),
        sa.Column("batch", sa.String(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["draw_id"], ["draw.id"], name="fk_label_draw_id"),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_label_project_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_label_run_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_label"),
        sa.UniqueConstraint("project_id", "external_id", name="uq_label_project_id_external_id"),
    )
    op.create_index("ix_label_batch", "label", ["batch"])
    op.create_index("ix_label_draw_id", "label", ["draw_id"])
    op.create_index("ix_label_run_id", "label", ["run_id"])

    op.create_table(
        "retraction",
        sa.Column("label_id", KEY, nullable=False),
        sa.Column("retracted_by", sa.String(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["label_id"], ["label.id"], name="fk_retraction_label_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("label_id", name="pk_retraction"),
    )

    _create_search_index()


def _create_search_index() -> None:
    if op.get_bind().dialect.name == "sqlite":
        # Terms arrive already split and folded, so the index keeps no text and no positions.
        op.execute(
            "CREATE VIRTUAL TABLE run_search USING fts5("
            "terms, content='', detail=none, columnsize=0, tokenize='ascii')"
        )
    else:
        op.execute("CREATE TABLE run_search (run_id bigint PRIMARY KEY, terms tsvector NOT NULL)")
        op.execute("CREATE INDEX ix_run_search_terms ON run_search USING gin (terms)")


def _create_partial_index(name: str, table: str, columns: list[str], where: str) -> None:
    op.create_index(
        name, table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where)
    )
