"""`tablelaw migrate` and `tablelaw prune`."""

from typing import Annotated

import typer

from tablelaw.cli.options import OptionalConfig, StoreOption, store_url
from tablelaw.errors import UsageError


def migrate(store: StoreOption = None, config: OptionalConfig = None) -> None:
    """Create the store, or bring its schema up to date. A run does this by itself too."""
    from tablelaw.store import schema
    from tablelaw.store.connection import connect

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
    store: StoreOption = None,
    config: OptionalConfig = None,
) -> None:
    """Delete old history. Current results, accepted rules and mutes stay."""
    from tablelaw.cli.console import counted
    from tablelaw.config.base import parse_duration
    from tablelaw.config.loading import load_config
    from tablelaw.store import retention
    from tablelaw.store.connection import open_store

    url = store_url(store, config)
    if older_than is None:
        age = load_config(config).retention if config else None
    else:
        try:
            age = parse_duration(older_than)
        except ValueError as error:
            raise UsageError(f"--older-than: {error}.") from None
    if age is None:
        raise UsageError("Say how much to keep: give --older-than 90d, or set `retention`.")
    with open_store(url, create=False) as opened:
        runs, results = retention.prune(opened, age)
    print(f"Deleted {counted(runs, 'run')} and {counted(results, 'table result')}.")
