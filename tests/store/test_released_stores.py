import json
import sqlite3
from contextlib import closing

import pytest

from tests.store.released import scenario
from tests.support import postgres
from tests.support.cli import write_config


@pytest.fixture
def released_views(store_url, tmp_path):
    """Restores the store that revision 0001's version wrote, and gives what its views showed."""
    kind = "sqlite" if store_url.startswith("sqlite") else "postgres"
    dump = (scenario.HERE / f"0001_{kind}.sql").read_text().replace(scenario.FOLDER, str(tmp_path))
    if kind == "sqlite":
        with closing(sqlite3.connect(store_url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(dump)
    else:
        postgres.execute(store_url, dump)
    write_config(tmp_path, "shop.duckdb", [scenario.TABLE], store=store_url)
    return json.loads((scenario.HERE / f"0001_{kind}.json").read_text())


def shared_its_id(row):
    return row.get("audit") == "loose" or row.get("max_error") == 0.05


def comparable(rows, columns):
    """Only the second check on the same columns has a new id."""
    kept = (
        {name: row[name] for name in columns if name != "finding_id" or not shared_its_id(row)}
        for row in rows
    )
    return sorted(json.dumps(row, sort_keys=True) for row in kept)


def test_every_view_shows_what_it_showed_before_the_upgrade(released_views, store_url):
    upgraded = scenario.views(store_url, released_views)

    mutes, mutes_before = upgraded.pop("current_mutes"), released_views.pop("current_mutes")
    assert all(mute in mutes for mute in mutes_before)
    for view in ("changes", "current_accepted_rules", "current_tolerance_dependencies"):
        assert released_views[view]
    for view, rows in released_views.items():
        columns = rows[0] if rows else ()
        assert comparable(upgraded[view], columns) == comparable(rows, columns), view


def test_the_next_night_keeps_the_ids_the_mutes_and_the_accepted_rule(
    released_views, store_url, tmp_path
):
    def checks():
        shown = scenario.views(store_url, ["current_rules", "current_audits"])
        rows = (row for view in shown.values() for row in view)
        return {row["finding_id"]: (row["label"], row["passed"], row["muted_rows"]) for row in rows}

    scenario.fill(tmp_path, (7, 8))
    before = checks()
    assert len(before) == 6
    assert "against id=" in scenario.command(tmp_path, "explain", next(iter(before))).stdout

    assert scenario.command(tmp_path, "run").exit_code == 0

    assert checks() == before
    changes = scenario.views(store_url, ["changes"])["changes"]
    assert [c for c in changes if c["latest"] and c["severity"] == "alert"] == []
    scenario.fill(tmp_path, (7, 8, 9))
    assert scenario.command(tmp_path, "run").exit_code == 1
