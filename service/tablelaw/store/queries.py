"""Reading the store for a user: their own SQL, or a whole view."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Boolean, select
from sqlalchemy.exc import DBAPIError

from tablelaw.errors import UsageError, suggestion
from tablelaw.store.connection import Store
from tablelaw.store.types import Json, Timestamp
from tablelaw.store.views import VIEWS, view


class Rows(NamedTuple):
    names: Sequence[str]
    rows: Iterable[Sequence[object]]


@contextmanager
def run_query(store: Store, sql: str) -> Iterator[Rows]:
    """Stream the rows of one SELECT."""
    with store.reading() as connection:
        # On Postgres a cursor also refuses a second statement, which could end READ ONLY.
        options = {"stream_results": True, "no_parameters": True}
        try:
            result = connection.exec_driver_sql(sql, execution_options=options)
            if not result.returns_rows:
                raise UsageError("Give one SELECT statement.")
            names = list(result.keys())
            is_typed = connection.dialect.supports_native_boolean
            yield Rows(names, result if is_typed else _with_types(sql, names, result))
        except DBAPIError as error:
            mistake = store.backend.query_mistake(error.orig or error)
            if mistake is None:
                raise
            raise UsageError(
                f"The query failed: {mistake.rstrip('.')}. It must be one SELECT;"
                " `tablelaw sql` alone lists the views."
            ) from None


@contextmanager
def read_view(store: Store, name: str) -> Iterator[Rows]:
    """Stream a view, with the same Python types from either database."""
    if name not in VIEWS:
        raise UsageError(f"There is no view {name!r}.{suggestion(name, VIEWS)}")
    with store.reading() as connection:
        result = connection.execute(select(view(name)), execution_options={"yield_per": 10_000})
        yield Rows(list(result.keys()), result)


def _with_types(
    sql: str, names: Sequence[str], rows: Iterable[Sequence[object]]
) -> Iterator[Sequence[object]]:
    """SQLite has no JSON, booleans or times, so they are known by the views' column names."""
    types = {column.name: column.type for name in VIEWS for column in view(name).columns}
    # `count(*) AS passed` is no flag.
    for alias in re.findall(r'(?i)(?:\bas\s|\))\s*"?(\w+)', sql):
        types.pop(alias, None)
    readers = {Json: _from_json, Boolean: _from_flag, Timestamp: _from_time}
    typed = [(place, readers.get(type(types.get(name)))) for place, name in enumerate(names)]
    for row in map(list, rows):
        for place, read in typed:
            if read:
                row[place] = read(row[place])
        yield row


def _from_json(value: object) -> object:
    with suppress(ValueError):
        if isinstance(value, str) and value.startswith(("[", "{")):
            return json.loads(value)
    return value


def _from_time(value: object) -> object:
    with suppress(ValueError):
        if isinstance(value, str):
            return datetime.fromisoformat(value).replace(tzinfo=UTC)
    return value


def _from_flag(value: object) -> object:
    return bool(value) if value in (0, 1) else value
