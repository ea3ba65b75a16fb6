"""Views of the ledger tests."""

from tablelaw.store import tables as t
from tablelaw.store.views.building import Query, defines_view, history, muted, published

_GROUP = "test group_id=finding_id rank score row_count reason amount"


@defines_view
def current_ledger_tests() -> Query:
    """Each ledger test, with how many groups it found or why it did not run."""
    return published(t.ledger_tests, "test group_count note")


@defines_view
def current_ledger_groups() -> Query:
    """The groups of rows that the ledger tests suggest for review."""
    return published(t.ledger_groups, _GROUP, muted(t.ledger_groups))


@defines_view
def current_ledger_rows() -> Query:
    """The rows of each ledger group, up to a cap."""
    return published(t.ledger_rows, "test group_id=finding_id row_key", muted(t.ledger_rows))


@defines_view
def current_ledger_digits() -> Query:
    """How the amounts of 10 or more begin, beside Benford's law."""
    return published(t.ledger_digits, "digits row_count observed_share expected_share")


@defines_view
def ledger_group_history() -> Query:
    """The ledger groups of every run."""
    return history(t.ledger_groups, _GROUP)
