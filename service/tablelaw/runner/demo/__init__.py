"""A generated shop and ledger with planted errors, and the job that finds them."""

from datetime import date
from importlib.resources import files
from pathlib import Path

import duckdb
from sqlalchemy import select

from tablelaw.config.jobs import Config
from tablelaw.config.loading import load_config
from tablelaw.errors import UsageError
from tablelaw.store.connection import open_store
from tablelaw.store.retention import forget_job
from tablelaw.store.tables import targets

JOB = "demo"
_SOURCE = "demo"


def create_demo(folder: Path, store: str, today: date) -> Config:
    """Write the data afresh. A configuration that is there already is kept, as it may be edited."""
    resources = files(__name__)
    config, database = folder / "tablelaw.yml", folder / "shop.duckdb"
    try:
        folder.mkdir(exist_ok=True)
        if not config.exists():
            config.write_bytes(resources.joinpath(config.name).read_bytes())
        with duckdb.connect(database) as connection:
            connection.execute(f"CREATE TEMP MACRO run_day() AS DATE '{today.isoformat()}'")
            connection.execute(resources.joinpath("shop.sql").read_text(encoding="utf-8"))
    except (OSError, duckdb.IOException):
        raise UsageError(
            f"The demo cannot write {database}. Run it in a folder that you can write to, "
            "and close any program that has that file open."
        ) from None
    _forget_earlier_demo(store)
    return load_config(config).model_copy(update={"store": store})


def _forget_earlier_demo(url: str) -> None:
    """Its errors would be old news. A job of this name that reads another source is left alone."""
    with open_store(url) as store:
        with store.reading() as connection:
            sources = set(connection.scalars(select(targets.c.source).filter_by(job=JOB)))
        if sources == {_SOURCE}:
            forget_job(store, JOB)
