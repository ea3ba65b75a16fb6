"""Which store a command reads when it is given neither `--store` nor `-c`."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from tablelaw.cli.options import DEFAULT_CONFIG
from tablelaw.errors import TablelawError, UsageError, escaped


def implied_config(
    store: str | None, config: Path | None, finding: str | None = None, *, upkeep: bool = False
) -> Path | None:
    """Return `-c`, or else the folder's `tablelaw.yml` if its store is the one that is meant.

    `profile` writes to `./tablelaw.sqlite` wherever it runs, so a folder may have two stores. Then
    the one with the latest run is meant, unless only the other has the `finding`. Commands for
    `upkeep` change a store for good, so they leave that choice to the user's `-c`.
    """
    if store is not None or config is not None or not DEFAULT_CONFIG.is_file():
        return config
    from tablelaw.config.jobs import DEFAULT_STORE
    from tablelaw.config.loading import load_config

    local = _name(DEFAULT_STORE)
    has_local = Path(local).exists()
    try:
        configured = load_config(DEFAULT_CONFIG).store
        name = _name(configured)
    except UsageError:
        if not has_local:
            raise
        _say(f"Using the store {local}, as {DEFAULT_CONFIG} has an error.")
        return None
    if has_local and name != local:
        by_age = [DEFAULT_STORE] if upkeep else sorted([configured, DEFAULT_STORE], key=_last_run)
        having = (url for url in reversed(by_age) if finding is None or _has(url, finding))
        if next(having, by_age[-1]) == DEFAULT_STORE:
            _say(f"Using the store {local}. For the store {name}, give -c {DEFAULT_CONFIG}.")
            return None
    _say(f"Using the store {name}, from {DEFAULT_CONFIG}.")
    return DEFAULT_CONFIG


def _name(url: str) -> str:
    from tablelaw.store.connection import connect

    with connect(url) as store:
        name = store.backend.name
    return os.path.relpath(name) if Path(name).is_absolute() else name


def _last_run(url: str) -> float:
    from sqlalchemy import func, select

    from tablelaw.store.connection import connect
    from tablelaw.store.tables import runs

    with suppress(TablelawError), connect(url, create=False) as store, store.reading() as reading:
        started_at = reading.scalar(select(func.max(runs.c.started_at)))
        return float(started_at.timestamp()) if started_at else 0.0
    return 0.0


def _has(url: str, finding: str) -> bool:
    from tablelaw.store.connection import open_store
    from tablelaw.store.lookup import find_finding

    with suppress(TablelawError), open_store(url, create=False) as store:
        return bool(find_finding(store, finding))
    return False


def _say(text: str) -> None:
    print(escaped(text), file=sys.stderr)
