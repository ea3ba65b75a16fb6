"""Opens a test's table as a job's steps receive it."""

from contextlib import contextmanager
from datetime import date

from tablelaw.budget import Budget
from tablelaw.compute.table import OpenTable
from tablelaw.config.tables import TableSettings
from tablelaw.sources.opening import open_source
from tablelaw.sources.patterns import matching_tables
from tablelaw.sources.settings import SourceSettings

RUN_DATE = date(2026, 3, 31)


@contextmanager
def open_table(
    database, name, engine="hybrid", *, budget=None, run_date=RUN_DATE, **table_settings
):
    """`database` is a fixture's database, a URL or a path."""
    budget = budget or Budget()
    source = open_source(SourceSettings(url=str(getattr(database, "url", database))))
    [table] = matching_tables(name, source.tables())
    settings = TableSettings.checked({"name": name, **table_settings})
    with budget.running(), source.snapshot(table, settings, run_date, budget) as snapshot:
        yield OpenTable.of(snapshot, budget, engine)
