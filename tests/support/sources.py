"""Short ways to look at what a source delivers."""

from contextlib import contextmanager

from sqlalchemy import func, select

from tablelaw.budget import Budget
from tablelaw.config.tables import TableSettings
from tablelaw.sources.opening import open_source
from tablelaw.sources.patterns import matching_tables
from tablelaw.sources.row_keys import row_key_columns, to_row_key
from tablelaw.sources.settings import SourceSettings
from tests.support.tables import RUN_DATE


@contextmanager
def open_snapshot(place, name="*", *, budget=None, reading=None, **table_settings):
    """`place` is a fixture's database, a URL or a path; `reading` holds the source's settings."""
    url = str(getattr(place, "url", place))
    source = open_source(SourceSettings.checked({"url": url, **(reading or {})}))
    [table] = matching_tables(name, source.tables())
    settings = TableSettings.checked({"name": name, **table_settings})
    budget = budget or Budget()
    with budget.running(), source.snapshot(table, settings, RUN_DATE, budget) as snapshot:
        yield snapshot


def row_count(snapshot):
    return snapshot.rows(select(func.count()).select_from(snapshot.relation))[0][0]


def row_keys(snapshot):
    query = select(*row_key_columns(snapshot)).order_by(*snapshot.row_key.values())
    return [to_row_key(snapshot, parts) for parts in snapshot.rows(query)]


def texts(snapshot):
    """Each usable column's values as text, in the order of the row key."""
    names = [column.name for column in snapshot.info.columns if column.skipped_reason is None]
    query = select(*map(snapshot.as_text, names)).order_by(*snapshot.row_key.values())
    rows = snapshot.rows(query)
    return {name: [row[position] for row in rows] for position, name in enumerate(names)}
