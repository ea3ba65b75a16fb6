"""The pieces that views are built from."""

from collections.abc import Callable
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, FromClause, Select, Table, select

from tablelaw.store import muting
from tablelaw.store import tables as t
from tablelaw.store.types import Appended

Query = Select[*tuple[Any, ...]]

# Built on demand: a run that finds its store ready needs none of them.
VIEWS: dict[str, Callable[[], Query]] = {}


def defines_view(build: Callable[[], Query]) -> Callable[[], Query]:
    """Register a view under the function's name. The docstring is the view's comment."""
    VIEWS[build.__name__] = cache(build)
    return build


def columns_of(source: FromClause, names: str) -> list[ColumnElement[Any]]:
    """Pick columns by a list of names, in which `new=old` renames one."""
    picks = (name.partition("=") for name in names.split())
    return [source.c[old].label(new) if old else source.c[new] for new, _, old in picks]


def placed(*columns: ColumnElement[Any]) -> Query:
    return select(t.attempts.c.run_id, *columns_of(t.targets, "job source table_name"), *columns)


def attempt_at(pointer: ColumnElement[int], *columns: ColumnElement[Any]) -> Query:
    return placed(*columns).join_from(t.targets, t.attempts, t.attempts.c.attempt_id == pointer)


def published(findings: Table, names: str, *more: ColumnElement[Any]) -> Query:
    """The rows of the newest published result."""
    return attempt_at(t.targets.c.published_id, *columns_of(findings, names), *more).join(findings)


def history(findings: Table, names: str, *more: ColumnElement[Any]) -> Query:
    return (
        placed(*columns_of(t.runs, "run_date started_at"), *columns_of(findings, names), *more)
        .join_from(t.targets, t.attempts)
        .join(t.runs)
        .join(findings, findings.c.attempt_id == t.attempts.c.attempt_id)
    )


def muted(findings: Table) -> ColumnElement[bool]:
    return muting.is_muted(findings.c.finding_id).label("muted")


def column_names(findings: Table) -> ColumnElement[Any]:
    return Appended(findings.c["columns"], findings.c.dependent).label("column_names")
