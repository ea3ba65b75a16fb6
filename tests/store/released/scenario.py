"""A shop with two nights of history, mutes and an accepted rule, as a released version stored it.

The files beside this one were written by running it against the released commit:

    PYTHONPATH=CHECKOUT/service:. python -m tests.store.released.scenario 0001

For each kind of store they hold a dump, and every row of every view as that version showed it.
"""

import json
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tablelaw.store.connection import open_store
from tablelaw.store.queries import read_view
from tablelaw.store.views import VIEWS
from tests.support import postgres
from tests.support.cli import write_config

HERE = Path(__file__).parent
FOLDER = "<folder>"
ZIP_CITY = {"determinant": ["zip"], "dependent": "city"}
VAT = {"determinant": ["net"], "dependent": ["vat"]}
TABLE = {
    "name": "orders",
    "key": ["id"],
    "rules": [ZIP_CITY, {**ZIP_CITY, "max_error": 0.05}, {"unique": ["email"]}],
    "audits": [
        {"name": "vat", **VAT, "max_pairs": 3},
        {"name": "loose", **VAT, "tolerance": 0.05, "max_pairs": 3},
    ],
    "discovery": {"tolerance": 0.01, "max_lhs": 1},
    "decisions": [{"decision": "state", "conditions": ["city"]}],
}


def fill(folder, wrong_cities):
    with duckdb.connect(folder / "shop.duckdb") as connection:
        connection.sql(
            f"""CREATE OR REPLACE TABLE orders AS SELECT i AS id, i % 20 AS zip,
            CASE WHEN i IN {wrong_cities} THEN 'X' || i ELSE 'c' || i % 10 END AS city,
            's' || i % 5 AS state, 'e' || i AS email, (1000 + i)::DOUBLE AS net,
            (1000 + i) * CASE i WHEN 70 THEN 2 ELSE 0.2 END::DOUBLE AS vat FROM range(400) t(i)"""
        )


def command(folder, *words):
    arguments = [*words, "-c", str(folder / "tablelaw.yml")]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def views(store_url, names=VIEWS):
    """Each view's rows as JSON."""
    shown = {}
    with open_store(store_url) as store:
        for name in names:
            with read_view(store, name) as (columns, rows):
                shown[name] = [dict(zip(columns, row, strict=True)) for row in rows]
    return json.loads(json.dumps(shown, default=str))


def play(folder, store_url):
    def id_of(view, label):
        return next(r["finding_id"] for r in views(store_url)[view] if r["label"] == label)

    write_config(folder, "shop.duckdb", [TABLE], store=store_url)
    fill(folder, (7,))
    command(folder, "run")
    command(folder, "accept", id_of("current_dependencies", "zip → state"), "--author", "desk")
    fill(folder, (7, 8))
    command(folder, "run")
    command(folder, "mute", id_of("current_rules", "zip → city"), "--baseline", "--author", "desk")
    command(
        folder, "mute", id_of("current_audits", "net ~> vat"), "--row", "70", "--author", "desk"
    )
    command(folder, "mute", id_of("current_keys", "unique (email)"), "--author", "desk")


def save(revision, kind, folder, store_url, dump):
    dump = dump.replace(str(folder), FOLDER)
    dump = re.sub(re.escape(socket.gethostname()) + r" pid:\[\d+\]", "host", dump)
    (HERE / f"{revision}_{kind}.sql").write_text(dump)
    lines = (f"{json.dumps(name)}: {json.dumps(rows)}" for name, rows in views(store_url).items())
    (HERE / f"{revision}_{kind}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main(revision):
    with tempfile.TemporaryDirectory() as name, postgres.local_cluster() as cluster:
        folder = Path(name)
        play(folder, url := f"sqlite:///{folder / 'store.sqlite'}")
        with closing(sqlite3.connect(folder / "store.sqlite")) as connection:
            save(revision, "sqlite", folder, url, "\n".join(connection.iterdump()) + "\n")
        play(folder, cluster.url)
        options = ["--inserts", "--no-owner", "--no-comments", "-n", "tablelaw", cluster.url]
        dump = subprocess.check_output([cluster.binaries / "pg_dump", *options], text=True)
        save(revision, "postgres", folder, cluster.url, re.sub(r"(?m)^(--.*|\\.*|)\n", "", dump))


if __name__ == "__main__":
    main(sys.argv[1])
