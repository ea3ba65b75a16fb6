"""Views of what discovery suggests."""

from typing import Any

from sqlalchemy import ColumnElement, Double, cast, exists, func

from tablelaw.store import muting
from tablelaw.store import tables as t
from tablelaw.store.views.building import (
    Query,
    columns_of,
    defines_view,
    history,
    muted,
    published,
)


def _g3() -> ColumnElement[float]:
    rows = t.discoveries.c
    share = cast(rows.violating_rows, Double).op("/")(func.nullif(rows.compared_rows, 0))
    return func.coalesce(share, 0.0).label("g3")


def _discoveries(kind: str, names: str, *more: ColumnElement[Any]) -> Query:
    is_rule = exists().where(t.acceptances.c.discovery_id == t.discoveries.c.finding_id)
    return published(
        t.discoveries,
        f"finding_id label {names}",
        *more,
        *columns_of(t.discoveries, "nulls declared"),
        is_rule.label("accepted_as_rule"),
        muted(t.discoveries),
    ).where(t.discoveries.c.kind == kind, t.discoveries.c.reported)


@defines_view
def current_dependencies() -> Query:
    """Discovered dependencies."""
    return _discoveries(
        "dependency",
        "determinant=columns dependent violating_rows compared_rows",
        _g3(),
        *columns_of(t.discoveries, "mu_plus pdep gamma r rn"),
    )


@defines_view
def current_keys() -> Query:
    """Discovered keys."""
    names = "key_columns=columns duplicate_rows=violating_rows compared_rows nullable"
    return _discoveries("key", names)


@defines_view
def dependency_history() -> Query:
    """Every measurement of a dependency or a key."""
    names = "finding_id kind label violating_rows compared_rows"
    more = columns_of(t.discoveries, "mu_plus nulls accepted reported")
    query = history(t.discoveries, names, _g3(), *more)
    return query.where(t.discoveries.c.violating_rows.is_not(None))


@defines_view
def current_observations() -> Query:
    """What is said once about columns, in place of the dependencies that it implies."""
    return published(t.observations, "kind column_names=columns message row_count")


@defines_view
def current_suspects() -> Query:
    """Cells that differ from the clear majority of their class."""
    return published(
        t.suspects,
        "finding_id label row_key column_name confidence witness_key observed expected",
        muting.triage(t.suspects.c.finding_id, t.suspects.c.fingerprint).label("triage"),
    )


@defines_view
def current_tolerance_dependencies() -> Query:
    """Discovered tolerance dependencies."""
    counts = "close_pairs violating_pairs violating_rows"
    names = f"finding_id label determinant=columns dependent tolerance {counts} closure"
    query = published(t.tolerance_findings, names)
    return query.where(t.tolerance_findings.c.kind == "tolerance_dependency")


@defines_view
def current_tolerance_keys() -> Query:
    """Columns on which close rows are close on every column."""
    query = published(t.tolerance_findings, "finding_id label key_columns=columns tolerance")
    return query.where(t.tolerance_findings.c.kind == "tolerance_key")
