"""A generated shop and ledger with planted errors, and the job that finds them."""

from datetime import date
from importlib.resources import files
from pathlib import Path

import duckdb

from tablelaw.config.jobs import Config
from tablelaw.config.loading import load_config
from tablelaw.errors import UsageError

JOB = "demo"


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
    return load_config(config).model_copy(update={"store": store})
