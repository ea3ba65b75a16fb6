"""Views of what discovery suggests."""

from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Double, Text, cast, exists, func
from sqlalchemy.types import TypeEngine

from tablelaw.store import muting
from tablelaw.store import tables as t
from tablelaw.store.types import Json, json_part
from tablelaw.store.views.building import (
    Query,
    column_names,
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


def reported(kind: str | None, names: str, *more: ColumnElement[Any]) -> Query:
    """The current discoveries of one kind, or of all. Each kind's own view is made from this."""
    is_rule = exists(t.acceptances.c.finding_id).where(
        t.acceptances.c.discovery_id == t.discoveries.c.finding_id
    )
    triage = is_rule.label("accepted_as_rule"), muted(t.discoveries)
    query = published(t.discoveries, f"finding_id label {names}", *more, *triage)
    query = query.where(t.discoveries.c.reported)
    return query if kind is None else query.where(t.discoveries.c.kind == kind)


def setting(name: str, type_: TypeEngine[Any]) -> ColumnElement[Any]:
    """A field of a discovered law."""
    return json_part(t.discoveries.c.law, name, type_).label(name)


def measure(name: str, type_: TypeEngine[Any]) -> ColumnElement[Any]:
    return json_part(t.discoveries.c.measures, name, type_).label(name)


@defines_view
def current_findings() -> Query:
    """Every discovered law, of any kind."""
    rest = columns_of(t.discoveries, "violating_rows compared_rows rank declared law")
    return reported(None, "kind", column_names(t.discoveries), *rest)


@defines_view
def finding_history() -> Query:
    """Every measurement of a discovered law, of any kind."""
    names = "finding_id kind label violating_rows compared_rows accepted reported"
    return history(t.discoveries, names).where(t.discoveries.c.violating_rows.is_not(None))


@defines_view
def current_dependencies() -> Query:
    """Discovered dependencies."""
    return reported(
        "dependency",
        "determinant=columns dependent violating_rows compared_rows",
        _g3(),
        *columns_of(t.discoveries, "mu_plus pdep gamma r rn nulls declared"),
    )


@defines_view
def current_keys() -> Query:
    """Discovered keys."""
    names = "key_columns=columns duplicate_rows=violating_rows compared_rows nullable"
    return reported("key", f"{names} nulls declared")


@defines_view
def current_references() -> Query:
    """Discovered references. `table_name` is the child."""
    return reported(
        "reference",
        "key_columns=columns",
        setting("references", Text()).label("referenced_table"),
        setting("referenced", Json()).label("referenced_columns"),
        *columns_of(t.discoveries, "orphan_rows=violating_rows compared_rows declared"),
        measure("missing_keys", BigInteger()),
    )


@defines_view
def dependency_history() -> Query:
    """Every measurement of a dependency or a key."""
    names = "finding_id kind label violating_rows compared_rows"
    more = columns_of(t.discoveries, "mu_plus nulls accepted reported")
    query = history(t.discoveries, names, _g3(), *more)
    query = query.where(t.discoveries.c.kind.in_(("dependency", "key")))
    return query.where(t.discoveries.c.violating_rows.is_not(None))


@defines_view
def current_observations() -> Query:
    """What is said once about columns, in place of the dependencies that it implies."""
    return published(t.observations, "kind column_names=columns message row_count")


@defines_view
def current_suspects() -> Query:
    """Cells that are probably wrong."""
    return published(
        t.suspects,
        "finding_id label row_key column_name confidence witness_key observed expected",
        muting.triage(t.suspects.c.finding_id, t.suspects.c.fingerprint).label("triage"),
        t.suspects.c.reason,
    )


@defines_view
def current_tolerance_dependencies() -> Query:
    """Discovered tolerance dependencies."""
    return reported(
        "tolerance_dependency",
        "determinant=columns dependent",
        setting("tolerance", Double()),
        *(measure(name, BigInteger()) for name in ("close_pairs", "violating_pairs")),
        t.discoveries.c.violating_rows,
        measure("closure", Json()),
    )


@defines_view
def current_tolerance_keys() -> Query:
    """Columns on which close rows are close on every column."""
    return reported("tolerance_key", "key_columns=columns", setting("tolerance", Double()))
