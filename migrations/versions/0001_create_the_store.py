"""Create the store's tables. Views are rebuilt after every migration."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
JSON = sa.Text().with_variant(JSONB(), "postgresql")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "acceptances",
        sa.Column("finding_id", sa.Text, nullable=False),
        sa.Column("discovery_id", sa.Text, nullable=False),
        sa.Column("columns", JSON, nullable=False),
        sa.Column("max_error", sa.Text, nullable=False),
        sa.Column("nulls", sa.Text, nullable=False),
        sa.Column("dependent", sa.Text),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("table_name", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("reason", sa.Text),
        sa.PrimaryKeyConstraint("finding_id", name="acceptances_pk"),
    )
    op.create_index("acceptances_discovery_id_ix", "acceptances", ["discovery_id"])
    op.create_table(
        "mutes",
        sa.Column("finding_id", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("row_key", JSON),
        sa.Column("expires_at", MOMENT),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("table_name", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("reason", sa.Text),
        sa.PrimaryKeyConstraint("finding_id", "fingerprint", name="mutes_pk"),
    )
    op.create_table(
        "runs",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("run_date", sa.Date, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("scheduled_for", MOMENT),
        sa.Column("started_at", MOMENT),
        sa.Column("finished_at", MOMENT),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("transient", sa.Boolean, nullable=False),
        sa.Column("alerted", sa.Boolean, nullable=False),
        sa.Column("lock", sa.Text),
        sa.Column("host", sa.Text),
        sa.Column("pid", sa.Integer),
        sa.Column("heartbeat", sa.Double),
        sa.Column("source", sa.Text),
        sa.Column("planned", JSON),
        sa.PrimaryKeyConstraint("run_id", name="runs_pk"),
        sa.UniqueConstraint(
            "job", "scheduled_for", "attempt", name="runs_job_scheduled_for_attempt_uq"
        ),
        sa.UniqueConstraint("lock", name="runs_lock_uq"),
        sqlite_autoincrement=True,
    )
    op.create_index("runs_job_run_id_ix", "runs", ["job", "run_id"])
    op.create_table(
        "schedules",
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("schedule", sa.Text, nullable=False),
        sa.Column("since", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("job", name="schedules_pk"),
    )
    op.create_table(
        "secrets",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("secret", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("name", name="secrets_pk"),
    )
    op.create_table(
        "targets",
        sa.Column("target_id", ID, nullable=False),
        sa.Column("table_name", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("latest_id", ID),
        sa.Column("published_id", ID),
        sa.Column("last_success_at", MOMENT),
        sa.PrimaryKeyConstraint("target_id", name="targets_pk"),
        sa.UniqueConstraint("table_name", "source", "job", name="targets_table_name_source_job_uq"),
    )
    op.create_table(
        "attempts",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("target_id", ID, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("finished_at", MOMENT, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("recipe", JSON, nullable=False),
        sa.Column("missing", sa.Boolean, nullable=False),
        sa.Column("filtered", sa.Boolean, nullable=False),
        sa.Column("first_result", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("row_count", sa.BigInteger),
        sa.Column("engine", sa.Text),
        sa.Column("complete_level", sa.Integer),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.run_id"], name="attempts_run_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["target_id"], ["targets.target_id"], name="attempts_target_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("attempt_id", name="attempts_pk"),
    )
    op.create_index("attempts_run_id_ix", "attempts", ["run_id"])
    op.create_index("attempts_target_id_ix", "attempts", ["target_id"])
    op.create_table(
        "candidate_keys",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("columns", JSON, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("duplicate_rows", sa.BigInteger),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="candidate_keys_attempt_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("candidate_keys_attempt_id_ix", "candidate_keys", ["attempt_id"])
    op.create_table(
        "change_log",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("finding_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("change", sa.Text, nullable=False),
        sa.Column("error_before", sa.Double),
        sa.Column("error_after", sa.Double),
        sa.Column("detail", sa.Text),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="change_log_attempt_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("change_log_attempt_id_ix", "change_log", ["attempt_id"])
    op.create_table(
        "checks",
        sa.Column("check_id", ID, nullable=False),
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("finding_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("columns", JSON, nullable=False),
        sa.Column("dependent", sa.Text),
        sa.Column("max_error", sa.Double),
        sa.Column("nulls", sa.Text),
        sa.Column("audit", sa.Text),
        sa.Column("same", JSON),
        sa.Column("strict", sa.Boolean),
        sa.Column("passed", sa.Boolean),
        sa.Column("offending_rows", sa.BigInteger),
        sa.Column("excess_rows", sa.BigInteger),
        sa.Column("reason", sa.Text),
        sa.Column("compared_rows", sa.BigInteger),
        sa.Column("rows_not_compared", sa.BigInteger),
        sa.Column("rows_without_neighbours", sa.BigInteger),
        sa.Column("sample", JSON),
        sa.Column("close_pairs", sa.BigInteger),
        sa.Column("violating_pairs", sa.BigInteger),
        sa.Column("stored_pairs", sa.BigInteger),
        sa.Column("verdict", sa.Boolean),
        sa.Column("open_rows", sa.BigInteger),
        sa.Column("evidence_id", ID),
        sa.ForeignKeyConstraint(
            ["attempt_id"], ["attempts.attempt_id"], name="checks_attempt_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("check_id", name="checks_pk"),
    )
    op.create_index("checks_attempt_id_ix", "checks", ["attempt_id"])
    op.create_table(
        "column_profiles",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("data_type", sa.Text, nullable=False),
        sa.Column("null_count", sa.BigInteger),
        sa.Column("distinct_count", sa.BigInteger),
        sa.Column("skipped_reason", sa.Text),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="column_profiles_attempt_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("column_profiles_attempt_id_ix", "column_profiles", ["attempt_id"])
    op.create_table(
        "decisions",
        sa.Column("decision_id", ID, nullable=False),
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("criterion", sa.Text, nullable=False),
        sa.Column("missing", sa.Text, nullable=False),
        sa.Column("conditions", JSON, nullable=False),
        sa.Column("core", JSON, nullable=False),
        sa.Column("row_count", sa.BigInteger, nullable=False),
        sa.Column("complete", sa.Boolean, nullable=False),
        sa.Column("rules_complete", sa.Boolean, nullable=False),
        sa.Column("decision", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("positive_rows", sa.BigInteger),
        sa.Column("case_sql", sa.Text),
        sa.Column("gamma", sa.Double),
        sa.Column("r", sa.Double),
        sa.Column("rn", sa.Double),
        sa.Column("jaccard", sa.Double),
        sa.Column("liang", sa.Double),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="decisions_attempt_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("decision_id", name="decisions_pk"),
    )
    op.create_index("decisions_attempt_id_ix", "decisions", ["attempt_id"])
    op.create_table(
        "discoveries",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("finding_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("columns", JSON, nullable=False),
        sa.Column("nulls", sa.Text, nullable=False),
        sa.Column("reported", sa.Boolean, nullable=False),
        sa.Column("dependent", sa.Text),
        sa.Column("violating_rows", sa.BigInteger),
        sa.Column("compared_rows", sa.BigInteger),
        sa.Column("mu_plus", sa.Double),
        sa.Column("pdep", sa.Double),
        sa.Column("gamma", sa.Double),
        sa.Column("r", sa.Double),
        sa.Column("rn", sa.Double),
        sa.Column("accepted", sa.Boolean),
        sa.Column("nullable", sa.Boolean),
        sa.Column("declared", sa.Boolean),
        sa.Column("standing", JSON),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="discoveries_attempt_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("discoveries_attempt_id_ix", "discoveries", ["attempt_id"])
    op.create_index("discoveries_finding_id_ix", "discoveries", ["finding_id"])
    op.create_table(
        "normal_forms",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("normal_form", sa.Text, nullable=False),
        sa.Column("basis", sa.Text, nullable=False),
        sa.Column("lossless", sa.Boolean, nullable=False),
        sa.Column("ddl", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="normal_forms_attempt_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("normal_forms_attempt_id_ix", "normal_forms", ["attempt_id"])
    op.create_table(
        "observations",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("columns", JSON, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("row_count", sa.BigInteger),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="observations_attempt_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("observations_attempt_id_ix", "observations", ["attempt_id"])
    op.create_table(
        "schema_dependencies",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("determinant", JSON, nullable=False),
        sa.Column("dependent", sa.Text, nullable=False),
        sa.Column("implied", sa.Boolean, nullable=False),
        sa.Column("violating_rows", sa.BigInteger),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="schema_dependencies_attempt_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("schema_dependencies_attempt_id_ix", "schema_dependencies", ["attempt_id"])
    op.create_table(
        "schema_parts",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("columns", JSON, nullable=False),
        sa.Column("key_columns", JSON, nullable=False),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="schema_parts_attempt_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("schema_parts_attempt_id_ix", "schema_parts", ["attempt_id"])
    op.create_table(
        "suspects",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("finding_id", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("row_key", JSON, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("column_name", sa.Text, nullable=False),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("witness_key", JSON),
        sa.Column("observed", sa.Text),
        sa.Column("expected", sa.Text),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="suspects_attempt_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("suspects_attempt_id_ix", "suspects", ["attempt_id"])
    op.create_table(
        "tolerance_findings",
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("finding_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("columns", JSON, nullable=False),
        sa.Column("tolerance", sa.Double, nullable=False),
        sa.Column("dependent", sa.Text),
        sa.Column("closure", JSON),
        sa.Column("violating_rows", sa.BigInteger),
        sa.Column("close_pairs", sa.BigInteger),
        sa.Column("violating_pairs", sa.BigInteger),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.attempt_id"],
            name="tolerance_findings_attempt_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("tolerance_findings_attempt_id_ix", "tolerance_findings", ["attempt_id"])
    op.create_table(
        "anomaly_pairs",
        sa.Column("check_id", ID, nullable=False),
        sa.Column("left_key", JSON, nullable=False),
        sa.Column("right_key", JSON, nullable=False),
        sa.Column("determinant_distance", sa.Double, nullable=False),
        sa.Column("dependent_distance", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(
            ["check_id"], ["checks.check_id"], name="anomaly_pairs_check_id_fk", ondelete="CASCADE"
        ),
    )
    op.create_index("anomaly_pairs_check_id_ix", "anomaly_pairs", ["check_id"])
    op.create_table(
        "attributes",
        sa.Column("decision_id", ID, nullable=False),
        sa.Column("column_name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("significance", sa.Double),
        sa.Column("cuts", JSON),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.decision_id"],
            name="attributes_decision_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("attributes_decision_id_ix", "attributes", ["decision_id"])
    op.create_table(
        "decision_classes",
        sa.Column("decision_id", ID, nullable=False),
        sa.Column("value", sa.Text),
        sa.Column("row_count", sa.BigInteger, nullable=False),
        sa.Column("lower_rows", sa.BigInteger, nullable=False),
        sa.Column("upper_rows", sa.BigInteger, nullable=False),
        sa.Column("boundary_rows", sa.BigInteger, nullable=False),
        sa.Column("quality", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.decision_id"],
            name="decision_classes_decision_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("decision_classes_decision_id_ix", "decision_classes", ["decision_id"])
    op.create_table(
        "decision_rules",
        sa.Column("decision_id", ID, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("columns", JSON, nullable=False),
        sa.Column("premise", sa.Text, nullable=False),
        sa.Column("premise_sql", sa.Text, nullable=False),
        sa.Column("column_name", sa.Text, nullable=False),
        sa.Column("support", sa.BigInteger, nullable=False),
        sa.Column("certainty", sa.Double, nullable=False),
        sa.Column("coverage", sa.Double, nullable=False),
        sa.Column("value", sa.Text),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.decision_id"],
            name="decision_rules_decision_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("decision_rules_decision_id_ix", "decision_rules", ["decision_id"])
    op.create_table(
        "distances",
        sa.Column("decision_id", ID, nullable=False),
        sa.Column("left_columns", JSON, nullable=False),
        sa.Column("right_columns", JSON, nullable=False),
        sa.Column("jaccard", sa.Double, nullable=False),
        sa.Column("liang", sa.Double, nullable=False),
        sa.Column("left_entropy", sa.Double, nullable=False),
        sa.Column("right_entropy", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.decision_id"],
            name="distances_decision_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("distances_decision_id_ix", "distances", ["decision_id"])
    op.create_table(
        "inconsistent_rows",
        sa.Column("decision_id", ID, nullable=False),
        sa.Column("row_key", JSON, nullable=False),
        sa.Column("possible_values", JSON, nullable=False),
        sa.Column("value", sa.Text),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.decision_id"],
            name="inconsistent_rows_decision_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("inconsistent_rows_decision_id_ix", "inconsistent_rows", ["decision_id"])
    op.create_table(
        "offenders",
        sa.Column("check_id", ID, nullable=False),
        sa.Column("row_key", JSON, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("first_seen_at", MOMENT, nullable=False),
        sa.Column("witness_key", JSON),
        sa.Column("observed", sa.Text),
        sa.Column("expected", sa.Text),
        sa.Column("neighbours", sa.BigInteger),
        sa.Column("score", sa.Double),
        sa.Column("impact", sa.Double),
        sa.Column("point", JSON),
        sa.ForeignKeyConstraint(
            ["check_id"], ["checks.check_id"], name="offenders_check_id_fk", ondelete="CASCADE"
        ),
    )
    op.create_index("offenders_check_id_ix", "offenders", ["check_id"])
    op.create_table(
        "reducts",
        sa.Column("decision_id", ID, nullable=False),
        sa.Column("columns", JSON, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("greedy", sa.Boolean, nullable=False),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.decision_id"],
            name="reducts_decision_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("reducts_decision_id_ix", "reducts", ["decision_id"])
    op.create_table(
        "tree_nodes",
        sa.Column("decision_id", ID, nullable=False),
        sa.Column("node", sa.Integer, nullable=False),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.Column("entropy", sa.Double, nullable=False),
        sa.Column("row_count", sa.BigInteger, nullable=False),
        sa.Column("correct_rows", sa.BigInteger, nullable=False),
        sa.Column("parent", sa.Integer),
        sa.Column("branch", sa.Text),
        sa.Column("split_column", sa.Text),
        sa.Column("gain", sa.Double),
        sa.Column("prediction", sa.Text),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.decision_id"],
            name="tree_nodes_decision_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("tree_nodes_decision_id_ix", "tree_nodes", ["decision_id"])
    op.create_table(
        "trees",
        sa.Column("decision_id", ID, nullable=False),
        sa.Column("key_columns", JSON, nullable=False),
        sa.Column("pruned_columns", JSON, nullable=False),
        sa.Column("held_out_rows", sa.BigInteger, nullable=False),
        sa.Column("accuracy", sa.Double),
        sa.Column("unpruned_accuracy", sa.Double),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.decision_id"],
            name="trees_decision_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index("trees_decision_id_ix", "trees", ["decision_id"])
