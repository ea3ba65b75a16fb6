"""The tables beneath the views.

A *target* is a table as one job sees it, and an *attempt* is one run's work on it. Findings hang
from their attempt and are never rewritten; the target points at the attempts that are current.
A column named like a field of a finding is filled from that field. All kinds of law share
`discoveries`, `checks` and `violations`, so a new kind needs no migration.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.types import TypeEngine

from tablelaw.store.types import CellText, Id, Json, Timestamp

ColumnType = type[TypeEngine[Any]] | TypeEngine[Any]

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
        "uq": "%(table_name)s_%(column_0_N_name)s_uq",
        "ix": "%(table_name)s_%(column_0_N_name)s_ix",
    }
)


def required(**types: ColumnType) -> list[Column[Any]]:
    return [Column(name, type_, nullable=False) for name, type_ in types.items()]


def optional(**types: ColumnType) -> list[Column[Any]]:
    return [Column(name, type_) for name, type_ in types.items()]


def owned_by(parent: Table) -> Column[int]:
    """A reference to the parent's key; deleting the parent deletes the row."""
    (key,) = parent.primary_key
    return Column(key.name, Id, ForeignKey(key, ondelete="CASCADE"), nullable=False, index=True)


def _part(parent: Table, name: str, *columns: Column[Any] | Index) -> Table:
    return Table(name, metadata, owned_by(parent), *columns)


runs = Table(
    "runs",
    metadata,
    Column("run_id", Id, primary_key=True),
    *required(job=Text, status=Text, run_date=Date),
    *optional(reason=Text, scheduled_for=Timestamp, started_at=Timestamp, finished_at=Timestamp),
    Column("attempt", Integer, nullable=False, default=1),
    Column("transient", Boolean, nullable=False, default=False),
    Column("alerted", Boolean, nullable=False, default=True),
    Column("lock", Text, unique=True),
    *optional(host=Text, pid=Integer, heartbeat=Double),
    # What the run set out to read, so that its death leaves no table looking checked.
    *optional(source=Text, planned=Json),
    # The source's URL without its password, and the configuration's path, which is empty for a
    # job typed on the command line. They tell a renamed source or job from another.
    *optional(source_url=Text, config_path=Text),
    UniqueConstraint("job", "scheduled_for", "attempt"),
    Index(None, "job", "run_id"),
    sqlite_autoincrement=True,
)

# Since when each job has had its schedule: it owes no slot before then.
schedules = Table(
    "schedules",
    metadata,
    Column("job", Text, primary_key=True),
    *required(schedule=Text, since=Timestamp),
)

targets = Table(
    "targets",
    metadata,
    Column("target_id", Id, primary_key=True),
    *required(table_name=Text, source=Text, job=Text),
    *optional(latest_id=Id, published_id=Id, last_success_at=Timestamp),
    UniqueConstraint("table_name", "source", "job"),
)

attempts = Table(
    "attempts",
    metadata,
    Column("attempt_id", Id, primary_key=True),
    owned_by(runs),
    owned_by(targets),
    *required(status=Text, finished_at=Timestamp, seconds=Double, recipe=Json),
    *required(missing=Boolean, filtered=Boolean, first_result=Boolean),
    *optional(reason=Text, row_count=BigInteger, engine=Text, complete_level=Integer),
)

column_profiles = _part(
    attempts,
    "column_profiles",
    *required(position=Integer, name=Text, data_type=Text),
    *optional(null_count=BigInteger, distinct_count=BigInteger, skipped_reason=Text),
)

# Discovered laws. Those not `reported` are only tracked: they are broken, follow from others, or
# were not reached, and then they have no counts.
discoveries = _part(
    attempts,
    "discoveries",
    *required(finding_id=Text, kind=Text, label=Text, columns=Json, nulls=Text, reported=Boolean),
    *optional(law=Json, dependent=Text, violating_rows=BigInteger, compared_rows=BigInteger),
    *optional(rank=BigInteger, accepted=Boolean, declared=Boolean, alert_state=Json),
    # Dependencies come by the million and are sorted by these, so they are not kept in `measures`.
    *optional(mu_plus=Double, pdep=Double, gamma=Double, r=Double, rn=Double, nullable=Boolean),
    *optional(measures=Json),
    Index(None, "finding_id"),
)

observations = _part(
    attempts,
    "observations",
    *required(kind=Text, columns=Json, message=Text),
    *optional(row_count=BigInteger),
)

suspects = _part(
    attempts,
    "suspects",
    *required(finding_id=Text, label=Text, row_key=Json, fingerprint=Text, column_name=Text),
    *required(confidence=Double),
    *optional(witness_key=Json, observed=CellText, expected=CellText, reason=Text),
)

# Rules and audits.
checks = Table(
    "checks",
    metadata,
    Column("check_id", Id, primary_key=True),
    owned_by(attempts),
    *required(finding_id=Text, kind=Text, label=Text, columns=Json),
    *optional(dependent=Text, max_error=Double, nulls=Text, audit=Text, same=Json, strict=Boolean),
    *optional(law_kind=Text, law=Json, name=Text, row_filter=Text, discovery_id=Text),
    *optional(signature=Text, severity=Text, detail=Text),
    # `passed` is before mutes. Muting `excess_rows` of the `violating_rows` makes the check pass.
    *optional(passed=Boolean, violating_rows=BigInteger, excess_rows=BigInteger, reason=Text),
    *optional(compared_rows=BigInteger, rows_not_compared=BigInteger),
    *optional(rows_without_neighbours=BigInteger, sample=Json),
    *optional(close_pairs=BigInteger, violating_pairs=BigInteger, stored_pairs=BigInteger),
    # Under the mutes of its day.
    *optional(verdict=Boolean, open_rows=BigInteger),
    # For a check that could not be made, the last one that was.
    *optional(evidence_id=Id),
)

# The rows that break a rule or are flagged by an audit.
violations = _part(
    checks,
    "violations",
    *required(row_key=Json, fingerprint=Text, first_seen_at=Timestamp),
    *optional(witness_key=Json, observed=CellText, expected=CellText),
    *optional(neighbours=BigInteger, score=Double, impact=Double, point=Json, rank=BigInteger),
)

anomaly_pairs = _part(
    checks,
    "anomaly_pairs",
    *required(left_key=Json, right_key=Json),
    *required(determinant_distance=Double, dependent_distance=Double),
)

decisions = Table(
    "decisions",
    metadata,
    Column("decision_id", Id, primary_key=True),
    owned_by(attempts),
    *required(position=Integer, criterion=Text, missing=Text, conditions=Json, core=Json),
    *required(row_count=BigInteger, complete=Boolean, rules_complete=Boolean),
    *optional(decision=Text, reason=Text, positive_rows=BigInteger, case_sql=CellText),
    *optional(gamma=Double, r=Double, rn=Double, jaccard=Double, liang=Double),
)

decision_classes = _part(
    decisions,
    "decision_classes",
    *optional(value=CellText),
    *required(row_count=BigInteger, lower_rows=BigInteger, upper_rows=BigInteger),
    *required(boundary_rows=BigInteger, quality=Double),
)
attributes = _part(
    decisions,
    "attributes",
    *required(column_name=Text, role=Text),
    *optional(significance=Double, cuts=Json),
)
reducts = _part(decisions, "reducts", *required(columns=Json, label=Text, greedy=Boolean))
inconsistent_rows = _part(
    decisions,
    "inconsistent_rows",
    *required(row_key=Json, possible_values=Json),
    *optional(value=CellText),
)
decision_rules = _part(
    decisions,
    "decision_rules",
    *required(kind=Text, label=CellText, columns=Json, premise=CellText, premise_sql=CellText),
    *required(column_name=Text, support=BigInteger, certainty=Double, coverage=Double),
    *optional(value=CellText),
)
distances = _part(
    decisions,
    "distances",
    *required(left_columns=Json, right_columns=Json, jaccard=Double, liang=Double),
    *required(left_entropy=Double, right_entropy=Double),
)
trees = _part(
    decisions,
    "trees",
    *required(key_columns=Json, pruned_columns=Json, held_out_rows=BigInteger),
    *optional(accuracy=Double, unpruned_accuracy=Double),
)
tree_nodes = _part(
    decisions,
    "tree_nodes",
    *required(node=Integer, depth=Integer, entropy=Double),
    *required(row_count=BigInteger, correct_rows=BigInteger),
    *optional(parent=Integer, branch=CellText, split_column=Text, gain=Double, prediction=CellText),
)

normal_forms = _part(
    attempts, "normal_forms", *required(normal_form=Text, basis=Text, lossless=Boolean, ddl=Text)
)
schema_dependencies = _part(
    attempts,
    "schema_dependencies",
    *required(role=Text, label=Text, determinant=Json, dependent=Text, implied=Boolean),
    *optional(violating_rows=BigInteger),
)
candidate_keys = _part(
    attempts,
    "candidate_keys",
    *required(columns=Json, label=Text),
    *optional(duplicate_rows=BigInteger),
)
schema_parts = _part(attempts, "schema_parts", *required(name=Text, columns=Json, key_columns=Json))

metrics = _part(
    attempts,
    "metrics",
    *required(finding_id=Text, label=Text, metric=Text, scope=Text, period=Date, value=Double),
    *required(unusual=Boolean, is_current=Boolean),
    *optional(column_name=Text, expected_low=Double, expected_high=Double, detail=Text),
    Index(None, "finding_id"),
)
# What the next run's watch compares with. It is replaced by each run, and outlives pruning.
watch_states = _part(targets, "watch_states", *required(state=Json))

ledger_tests = _part(
    attempts, "ledger_tests", *required(test=Text), *optional(group_count=BigInteger, note=Text)
)
ledger_groups = _part(
    attempts,
    "ledger_groups",
    *required(finding_id=Text, test=Text, label=Text, reason=CellText),
    *required(rank=BigInteger, score=Double, row_count=BigInteger),
    *optional(amount=Double),
    Index(None, "finding_id"),
)
ledger_rows = _part(attempts, "ledger_rows", *required(finding_id=Text, test=Text, row_key=Json))
ledger_digits = _part(
    attempts,
    "ledger_digits",
    *required(digits=Integer, row_count=BigInteger, observed_share=Double, expected_share=Double),
)

change_log = _part(
    attempts,
    "change_log",
    *required(finding_id=Text, kind=Text, label=Text, change=Text),
    *optional(error_before=Double, error_after=Double, detail=Text),
    *optional(severity=Text, priority=Integer),
)


def _triage() -> list[Column[Any]]:
    """Who decided what, looking at which run. The decision outlives the run."""
    return [
        *required(run_id=Id, job=Text, source=Text, table_name=Text, label=Text),
        *required(author=Text, created_at=Timestamp),
        *optional(reason=Text),
    ]


WHOLE_FINDING = ""
mutes = Table(
    "mutes",
    metadata,
    Column("finding_id", Text, primary_key=True),
    # A row's fingerprint, or WHOLE_FINDING.
    Column("fingerprint", Text, primary_key=True),
    *optional(row_key=Json, expires_at=Timestamp),
    *_triage(),
)

acceptances = Table(
    "acceptances",
    metadata,
    Column("finding_id", Text, primary_key=True),
    # The threshold is text, so that it stays the decimal that was written.
    *required(discovery_id=Text, columns=Json, max_error=Text),
    *optional(law_kind=Text, law=Json, dependent=Text, nulls=Text),
    *optional(source_url=Text, config_path=Text),
    *_triage(),
    Index(None, "discovery_id"),
)

# One row: the key under which fingerprints and cell values are digested.
secrets = Table("secrets", metadata, Column("name", Text, primary_key=True), *required(secret=Text))
