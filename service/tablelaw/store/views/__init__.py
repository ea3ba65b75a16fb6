"""The SQL interface. Changing a view takes a new migration, which makes stores rebuild them."""

from functools import cache

from sqlalchemy import TableClause, column, table

from tablelaw.store.views import advice, checks, discoveries, ledger, metrics, runs  # noqa: F401
from tablelaw.store.views.building import VIEWS

__all__ = ["VIEWS", "view"]


@cache
def view(name: str) -> TableClause:
    """A view to select from, with its columns' types."""
    columns = VIEWS[name]().selected_columns
    return table(name, *(column(key, value.type) for key, value in columns.items()))
