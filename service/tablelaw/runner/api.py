"""`tablelaw.profile()` and `tablelaw.run()`."""

import os
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, Literal, overload

from tablelaw.findings.tables import TableResult
from tablelaw.runner.ad_hoc import analyse_one, analyse_several, are_frames, read_one
from tablelaw.runner.notebook import Profile
from tablelaw.sources.patterns import parse_table_name


@overload
def profile(
    source: Mapping[str, Any], table: None = None, **settings: Any
) -> dict[str, Profile]: ...
@overload
def profile(source: object, table: str | None = None, **settings: Any) -> Profile: ...
@overload
def profile(source: object, table: list[str], **settings: Any) -> dict[str, Profile]: ...
def profile(
    source: object,
    table: str | list[str] | None = None,
    *,
    max_error: float | Decimal | str = 0.05,
    max_lhs: int = 3,
    keep: Literal["useful", "all"] = "useful",
    engine: Literal["auto", "hybrid", "pushdown"] = "auto",
    tolerance: float | Decimal | str | None = None,
    kinds: Sequence[str] | None = None,
    **settings: object,
) -> Profile | dict[str, Profile]:
    """Find one table's laws and suspect cells. Nothing is stored.

    `source` is a Postgres or Spark URL, the path of a DuckDB, Parquet or CSV file, an Arrow table
    or a data frame. `table` may be left out where there is only one. Further `settings` are
    those of the configuration: a table's (`where`, `key`, `rules`, `audits`, ...), a source's
    (`delimiter`, `header`, ...) and `limits`. Raises TablelawError if the table cannot be read.

    Given a list of names or patterns, or a dictionary of data frames, it returns each table's
    result under its name, with the laws between the tables.
    """
    discovery = {"max_error": max_error, "max_lhs": max_lhs, "keep": keep, "tolerance": tolerance}
    options: dict[str, Any] = {
        "discovery": {**discovery, "kinds": kinds},
        "engine": engine,
        **settings,
    }

    def with_source(result: TableResult) -> Profile:
        name, frame_name = result.table_name, table if isinstance(table, str) else "data"
        frame = source
        if are_frames(source):
            frame = source[parse_table_name(name).name]
        return Profile.of(result, frame, partial(read_one, source, frame_name, name, **options))

    if not isinstance(table, str) and (table is not None or are_frames(source)):
        results = analyse_several(source, ["*"] if table is None else table, **options)
        return {name: with_source(result) for name, result in results.items()}
    return with_source(analyse_one(source, table, control=None, **options))


def run(config: str | os.PathLike[str], *jobs: str, run_date: date | None = None) -> int:
    """Run a configuration's jobs once, by default all, and return `tablelaw run`'s exit status."""
    from tablelaw.config.loading import load_config
    from tablelaw.runner.run import run_job

    loaded = load_config(Path(config))
    names = loaded.job_names(jobs)
    return max(run_job(loaded, name, run_date=run_date).exit_status for name in names)
