"""Reading the store for a user: their own SQL, or a whole view."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from tablelaw.errors import UsageError, suggestion
from tablelaw.store.connection import Store
from tablelaw.store.views import VIEWS, view


class Rows(NamedTuple):
    names: Sequence[str]
    rows: Iterable[Sequence[object]]


@contextmanager
def run_query(store: Store, sql: str) -> Iterator[Rows]:
    """Stream the rows of one SELECT, as the database gives them."""
    with store.reading() as connection:
        # On Postgres a cursor also refuses a second statement, which could end READ ONLY.
        options = {"stream_results": True, "no_parameters": True}
        try:
            result = connection.exec_driver_sql(sql, execution_options=options)
            if not result.returns_rows:
                raise UsageError("Give one SELECT statement.")
            yield Rows(list(result.keys()), result)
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
