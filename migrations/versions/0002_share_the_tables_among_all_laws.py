"""Keep laws of every kind in the same tables, and give each check an id of its own."""

import hashlib
import json

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
JSON = sa.Text().with_variant(JSONB(), "postgresql")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _add_columns()
    _rename_violations()
    _describe_laws()
    _merge_tolerance_findings()
    _describe_checks()
    _separate_checks()
    _grade_changes()
    _note_origins()
    _create_metrics()
    _create_ledgers()


def _on_postgres() -> bool:
    return op.get_bind().dialect.name == "postgresql"


def _object(**members: str) -> str:
    """SQL for a JSON object. A member written as `json(...)` holds JSON already."""
    listed = ", ".join(f"'{name}', {value}" for name, value in members.items())
    if _on_postgres():
        return f"jsonb_build_object({listed.replace('json(', '(')})"
    return f"json_object({listed})"


def _parsed(value):
    return json.loads(value) if isinstance(value, str) else value


def _add(table: str, **types) -> None:
    for name, type_ in types.items():
        op.add_column(table, sa.Column(name, type_))


def _add_columns() -> None:
    _add("runs", source_url=sa.Text, config_path=sa.Text)
    _add("discoveries", law=JSON, measures=JSON, rank=sa.BigInteger)
    _add("suspects", reason=sa.Text)
    _add("checks", law_kind=sa.Text, law=JSON, name=sa.Text, row_filter=sa.Text)
    _add("checks", discovery_id=sa.Text, signature=sa.Text, severity=sa.Text, detail=sa.Text)
    _add("change_log", severity=sa.Text, priority=sa.Integer)
    _add("acceptances", law_kind=sa.Text, law=JSON, source_url=sa.Text, config_path=sa.Text)
    with op.batch_alter_table("acceptances") as acceptances:
        acceptances.alter_column("nulls", nullable=True)
    op.alter_column("discoveries", "standing", new_column_name="alert_state")
    op.alter_column("checks", "offending_rows", new_column_name="violating_rows")


def _rename_violations() -> None:
    """The table is made anew, since SQLite cannot rename its constraints."""
    table = op.create_table(
        "violations",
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
            ["check_id"], ["checks.check_id"], name="violations_check_id_fk", ondelete="CASCADE"
        ),
    )
    names = ", ".join(table.columns.keys())
    op.execute(f"INSERT INTO violations ({names}) SELECT {names} FROM offenders")
    op.create_index("violations_check_id_ix", "violations", ["check_id"])
    op.drop_table("offenders")
    _add("violations", rank=sa.BigInteger)


def _describe_laws() -> None:
    """Until now, a finding without a dependent was a key."""
    key = _object(unique="json(columns)", nulls="nulls")
    dependency = _object(determinant="json(columns)", dependent="dependent", nulls="nulls")
    law = f"law = CASE WHEN dependent IS NULL THEN {key} ELSE {dependency} END"
    kind = "law_kind = CASE WHEN dependent IS NULL THEN 'key' ELSE 'dependency' END"
    op.execute(f"UPDATE discoveries SET {law}")
    op.execute(f"UPDATE checks SET {law}, {kind} WHERE kind = 'rule'")
    op.execute(f"UPDATE acceptances SET {law}, {kind}")


def _merge_tolerance_findings() -> None:
    key = _object(tolerance_key="json(columns)", tolerance="tolerance")
    dependency = _object(determinant="json(columns)", dependent="dependent", tolerance="tolerance")
    measures = _object(
        close_pairs="close_pairs", violating_pairs="violating_pairs", closure="json(closure)"
    )
    op.execute(
        "INSERT INTO discoveries (attempt_id, finding_id, kind, label, columns, dependent, nulls,"
        " reported, accepted, declared, violating_rows, compared_rows, law, measures)"
        " SELECT attempt_id, finding_id, kind, label, columns, dependent, 'equal',"
        " true, true, false, coalesce(violating_rows, 0), row_count,"
        f" CASE WHEN dependent IS NULL THEN {key} ELSE {dependency} END, {measures}"
        " FROM tolerance_findings JOIN attempts USING (attempt_id)"
    )
    op.drop_table("tolerance_findings")


def _describe_checks() -> None:
    rows = "violating_rows || CASE WHEN violating_rows = 1 THEN ' row' ELSE ' rows' END"
    op.execute(
        "UPDATE checks SET severity = 'error', detail = CASE"
        " WHEN passed IS NULL THEN 'not checked: ' || reason"
        f" WHEN kind = 'audit' THEN {rows} || ' flagged'"
        f" WHEN violating_rows = 0 THEN 'holds' ELSE 'broken by ' || {rows} END,"
        " discovery_id = (SELECT discovery_id FROM acceptances"
        " WHERE acceptances.finding_id = checks.finding_id AND acceptances.nulls = checks.nulls"
        " AND CAST(acceptances.max_error AS DOUBLE PRECISION) = checks.max_error)"
    )


def _separate_checks() -> None:
    """Checks on the same columns shared an id. The first keeps it, and all keep its mutes."""
    connection = op.get_bind()
    current = sa.text(
        "SELECT check_id, finding_id, kind, columns, same, dependent, audit, max_error, nulls"
        " FROM targets JOIN checks ON attempt_id = latest_id ORDER BY target_id, check_id"
    )
    ids: dict[str, dict[str, str]] = {}
    for row in connection.execute(current).all():
        columns = sorted(_parsed(row.columns) + (_parsed(row.same) or []))
        settings = [row.audit] if row.kind == "audit" else [row.max_error, row.nulls]
        signature = json.dumps([row.kind, columns, row.dependent, *settings])
        signed = sa.text("UPDATE checks SET signature = :signature WHERE check_id = :check_id")
        connection.execute(signed, {"signature": signature, "check_id": row.check_id})
        sharing = ids.setdefault(row.finding_id, {signature: row.finding_id})
        if signature not in sharing:
            digest = hashlib.blake2b((row.finding_id + signature).encode(), digest_size=8)
            sharing[signature] = digest.hexdigest()
            _give_own_id(row, sharing[signature])


def _give_own_id(check, new_id: str) -> None:
    names = ("finding_id", "audit", "max_error", "nulls")
    checks = sa.table("checks", *map(sa.column, names))
    alike = (checks.c[name] == getattr(check, name) for name in names)
    op.execute(sa.update(checks).where(*alike).values(finding_id=new_id))
    rest = "fingerprint, row_key, expires_at, run_id, job, source, table_name, label, author"
    rest += ", created_at, reason"
    copy = f"INSERT INTO mutes (finding_id, {rest}) SELECT :new, {rest} FROM mutes"
    op.execute(
        sa.text(f"{copy} WHERE finding_id = :old").bindparams(new=new_id, old=check.finding_id)
    )


def _grade_changes() -> None:
    alert = "kind IN ('table', 'rule', 'audit', 'column') AND change NOT IN ('new', 'better')"
    op.execute(
        f"UPDATE change_log SET severity = CASE WHEN {alert} THEN 'alert' ELSE 'info' END,"
        f" priority = CASE WHEN {alert} THEN 0 ELSE 10 END"
        " + CASE WHEN kind IN ('table', 'rule', 'audit') THEN 0 ELSE 5 END"
        " + CASE change WHEN 'broken' THEN 0 WHEN 'worse' THEN 1 WHEN 'gone' THEN 2"
        " WHEN 'new' THEN 3 ELSE 4 END"
    )


def _note_origins() -> None:
    url = "recipe #>> '{source,url}'" if _on_postgres() else "json_extract(recipe, '$.source.url')"
    op.execute(
        f"UPDATE runs SET source_url = (SELECT max({url}) FROM attempts"
        " WHERE attempts.run_id = runs.run_id),"
        " config_path = CASE WHEN job IN ('profile', 'reduce', 'normalize') THEN '' END"
    )
    # The run in which a rule was accepted may have been pruned.
    op.execute(
        "UPDATE acceptances SET source_url = (SELECT source_url FROM runs"
        " WHERE runs.source = acceptances.source AND runs.job = acceptances.job"
        " AND source_url IS NOT NULL ORDER BY run_id DESC LIMIT 1)"
    )


def _owner(table: str, parent: str, key: str) -> sa.Column:
    named = sa.ForeignKey(f"{parent}.{key}", name=f"{table}_{key}_fk", ondelete="CASCADE")
    return sa.Column(key, ID, named, nullable=False)


def _create_ledgers() -> None:
    def create(table: str, optional: dict, **required) -> None:
        op.create_table(
            table,
            _owner(table, "attempts", "attempt_id"),
            *(sa.Column(name, type_, nullable=False) for name, type_ in required.items()),
            *(sa.Column(name, type_) for name, type_ in optional.items()),
        )
        op.create_index(f"{table}_attempt_id_ix", table, ["attempt_id"])

    text, count, real = sa.Text, sa.BigInteger, sa.Double
    create("ledger_tests", {"group_count": count, "note": text}, test=text)
    words = dict.fromkeys(("finding_id", "test", "label", "reason"), text)
    create("ledger_groups", {"amount": real}, **words, rank=count, score=real, row_count=count)
    op.create_index("ledger_groups_finding_id_ix", "ledger_groups", ["finding_id"])
    create("ledger_rows", {}, finding_id=text, test=text, row_key=JSON)
    shares = {"observed_share": real, "expected_share": real}
    create("ledger_digits", {}, digits=sa.Integer, row_count=count, **shares)


def _create_metrics() -> None:
    texts = ("finding_id", "label", "metric", "scope")
    op.create_table(
        "metrics",
        _owner("metrics", "attempts", "attempt_id"),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        sa.Column("period", sa.Date, nullable=False),
        sa.Column("value", sa.Double, nullable=False),
        sa.Column("unusual", sa.Boolean, nullable=False),
        sa.Column("is_current", sa.Boolean, nullable=False),
        sa.Column("column_name", sa.Text),
        sa.Column("expected_low", sa.Double),
        sa.Column("expected_high", sa.Double),
        sa.Column("detail", sa.Text),
    )
    op.create_index("metrics_attempt_id_ix", "metrics", ["attempt_id"])
    op.create_index("metrics_finding_id_ix", "metrics", ["finding_id"])
    state = sa.Column("state", JSON, nullable=False)
    op.create_table("watch_states", _owner("watch_states", "targets", "target_id"), state)
    op.create_index("watch_states_target_id_ix", "watch_states", ["target_id"])
