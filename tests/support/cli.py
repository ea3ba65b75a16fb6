"""Runs the command line as a user does, in a process of its own."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import yaml

COMMAND = [str(Path(sys.executable).with_name("tablelaw"))]


def tablelaw(*arguments, cwd, env=None):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "COLUMNS": "100", **(env or {})},
        capture_output=True,
        text=True,
        timeout=240,
        check=False,
    )


def write_config(folder, source_url, tables, *, store=None, top=None, **job):
    """Write a configuration of one job, `nightly`, that reads the source `shop`."""
    document = {
        **({"store": store} if store else {}),
        "sources": {"shop": {"url": str(source_url)}},
        "jobs": {"nightly": {"source": "shop", "tables": tables, **job}},
        **(top or {}),
    }
    path = Path(folder) / "tablelaw.yml"
    path.write_text(yaml.safe_dump(document))
    return path


def stored(folder, query):
    """Query the default store in a folder."""
    with closing(sqlite3.connect(Path(folder) / "tablelaw.sqlite")) as connection:
        return connection.execute(query).fetchall()
