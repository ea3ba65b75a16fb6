"""`tablelaw migrate` and `tablelaw prune`."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from tablelaw.cli.options import OptionalConfig, StoreOption, store_url
from tablelaw.cli.stores import implied_config
from tablelaw.errors import UsageError


def migrate(store: StoreOption = None, config: OptionalConfig = None) -> None:
    """Create the store, or bring its schema up to date. A run does this by itself too."""
    from tablelaw.store import schema
    from tablelaw.store.connection import connect

    config = implied_config(store, config, upkeep=True)
    with connect(store_url(store, config)) as opened:
        before = opened.upgrade(replay=True)
    name, head = opened.backend.name, schema.REVISIONS[-1]
    if before == head:
        print(f"The store {name} is up to date, at revision {head}.")
    else:
        print(f"{'Upgraded' if before else 'Created'} the store {name}, now at revision {head}.")


def prune(
    older_than: Annotated[
        str | None,
        typer.Option(
            metavar="AGE", help="Such as 90d.", show_default="the configuration's retention"
        ),
    ] = None,
    forget: Annotated[
        str | None,
        typer.Option(
            metavar="JOB", help="Instead, delete all of a removed job's results, current ones too."
        ),
    ] = None,
    store: StoreOption = None,
    config: OptionalConfig = None,
) -> None:
    """Delete old history. Current results, accepted rules and mutes stay."""
    from tablelaw.store import retention
    from tablelaw.store.connection import open_store
    from tablelaw.words import counted

    if forget is not None and older_than is not None:
        raise UsageError("Give --older-than or --forget, not both.")
    config = implied_config(store, config, upkeep=True)
    with open_store(store_url(store, config), create=False) as opened:
        if forget is None:
            runs, results = retention.prune(opened, _age_to_keep(older_than, config))
        else:
            runs, results = retention.forget_job(opened, forget)
    print(f"Deleted {counted(runs, 'run')} and {counted(results, 'table result')}.")


def _age_to_keep(older_than: str | None, config: Path | None) -> timedelta:
    from tablelaw.config.loading import load_config
    from tablelaw.settings import parse_duration

    if older_than is not None:
        try:
            return parse_duration(older_than)
        except ValueError as error:
            raise UsageError(f"--older-than: {error}.") from None
    if config and (retention := load_config(config).retention):
        return retention
    raise UsageError("Say how much to keep: give --older-than 90d, or set `retention`.")
