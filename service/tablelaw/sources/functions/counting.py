"""Counts the rows that meet each of many conditions, in the way that is cheapest for a database."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import BigInteger, and_, case, cast, false, func, not_, null, or_, select, true

from tablelaw.sources.protocols import DialectName, Expression, Query, Snapshot

_MORE_THAN_ANY_COUNT = 2**48
_LONGEST_UNHASHED_LIST, _PARTING = 8, "\x1d"
# Compiled and optimised, a scan takes a fifth less time, which repays the compiling from here on.
_COMPILED_FROM_ROWS = 2_000_000
# Compiling cannot be cancelled. It takes 0.2 s for this much SQL, and minutes for 50 times as much.
_MOST_COMPILED_CHARACTERS = 12_000
# A scan lists each of these once, however many laws ask for it.
_CONSTANT_COUNTS = {id(true()): func.count(), id(false()): func.count(null())}


def is_among(dialect: DialectName, cell: Expression, texts: Sequence[str]) -> Expression:
    """Mean the same as IN. Postgres hashes a long list, but is faster with OR over a short one."""
    if dialect == "postgres" and len(texts) <= _LONGEST_UNHASHED_LIST:
        return or_(*(cell == text for text in texts))
    return cell.in_(texts)


def is_among_many(dialect: DialectName, cell: Expression, values: Sequence[Any]) -> Expression:
    """Mean the same as IN. Under OR, DuckDB 2.0 hashes a subquery but goes through a list."""
    # One long literal is built and parsed much faster than many short ones.
    joined = _PARTING.join(map(str, values))
    if dialect == "duckdb" and _LONGEST_UNHASHED_LIST < len(values) == joined.count(_PARTING) + 1:
        each = func.unnest(func.string_split(joined, _PARTING))
        return cell.in_(select(cast(each, BigInteger) if isinstance(values[0], int) else each))
    return cell.in_(values)


def count_where(dialect: DialectName, condition: Expression) -> Expression:
    if id(condition) in _CONSTANT_COUNTS:
        return _CONSTANT_COUNTS[id(condition)]
    # Postgres is faster with FILTER, but DuckDB 2.0 takes twice as long over many of them.
    if dialect == "postgres":
        return func.count().filter(condition)
    return func.count(case((condition, 1)))


def count_false_and_null(
    dialect: DialectName, selected: Expression, condition: Expression
) -> list[Expression]:
    """Return aggregates for `false_and_null`, which evaluate a true condition only once."""
    if dialect != "postgres":
        tests = not_(condition), condition.is_(None)
        return [count_where(dialect, and_(selected, test)) for test in tests]
    # Postgres shares no work between aggregates, so one sum holds both counts.
    weight = case((condition.is_(None), _MORE_THAN_ANY_COUNT), else_=1)
    return [func.sum(weight).filter(and_(selected, condition.is_not(true())))]


def false_and_null(totals: Sequence[Any]) -> Sequence[int]:
    if len(totals) > 1:
        return totals
    return divmod(int(totals[0] or 0), _MORE_THAN_ANY_COUNT)[::-1]


def long_scan(snapshot: Snapshot, aggregates: Query) -> Sequence[Any]:
    """Return a query's one row. Postgres may compile it, unless the server has `jit` off."""
    info = snapshot.info
    if (
        snapshot.dialect != "postgres"
        or (info.estimated_rows or 0) < _COMPILED_FROM_ROWS
        # Each partition would be compiled by itself.
        or info.form != "table"
        or len(snapshot.sql(aggregates)) > _MOST_COMPILED_CHARACTERS
    ):
        return snapshot.rows(aggregates)[0]
    # NULL stands for the server's own setting. Code that is not optimised is no faster.
    cost = func.current_setting("jit_above_cost")
    _set_local(snapshot, jit=null(), jit_optimize_above_cost=cost, jit_inline_above_cost="-1")
    # A query that fails takes the settings back with it.
    [totals] = snapshot.rows(aggregates)
    _set_local(snapshot, jit="off")
    return totals


def _set_local(snapshot: Snapshot, **settings: object) -> None:
    snapshot.rows(select(*(func.set_config(*setting, True) for setting in settings.items())))
