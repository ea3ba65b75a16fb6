import json
from datetime import date
from decimal import Decimal

import pytest

import tablelaw
from tablelaw.config.loading import load_config
from tablelaw.errors import StoppedError
from tablelaw.runner.control import RunControl
from tablelaw.runner.run import run_job
from tablelaw.store import triage
from tablelaw.store.connection import open_store
from tablelaw.store.lookup import find_finding
from tests.support.cli import stored, write_config

ZIP_RULE = {"determinant": ["zip"], "dependent": "city"}


def load_places(database, wrong=0, name="places"):
    zips = [f"z{row % 10}" for row in range(200)]
    cities = ["typo" if row < wrong else f"c{row % 10 // 2}" for row in range(200)]
    return database.load(name, id=list(range(200)), zip=zips, city=cities)


def statuses(folder):
    return dict(stored(folder, "SELECT table_name, status FROM current_tables"))


def test_a_job_stores_dependencies_keys_and_suspects(database, engine, tmp_path):
    name = load_places(database, wrong=1)
    config = write_config(tmp_path, database.url, [{"name": name, "key": ["id"]}], engine=engine)

    assert tablelaw.run(config) == 0

    assert stored(tmp_path, "SELECT status, engine, row_count FROM current_tables") == [
        ("ok", engine, 200)
    ]
    assert stored(tmp_path, "SELECT label, violating_rows FROM current_dependencies") == [
        ("zip → city", 1)
    ]
    assert stored(tmp_path, "SELECT label FROM current_keys") == [("unique (id)",)]
    [(row_key, observed)] = stored(tmp_path, "SELECT row_key, observed FROM current_suspects")
    assert (json.loads(row_key), observed) == ({"id": 0}, None)


def test_the_cost_table_stores_the_pairs_of_its_fifth_month(database, engine, tmp_path):
    name = database.load(
        "costs",
        month=[1, 2, 3, 4, 5],
        total_cost=[1450267320, 1465890000, 1500540000, 1510567000, 1515680000],
        material_cost=[580271928, 586521000, 600381000, 604391800, 680437000],
        wages=[507823562, 513291500, 525419000, 528928450, 530718000],
        vat=[41019035, 41456470, 42426670, 42707426, 48030590],
    )
    audit = {"name": "costs", "determinant": ["total_cost"], "tolerance": 0.01}
    table = {"name": name, "key": ["month"], "audits": [audit]}

    assert tablelaw.run(write_config(tmp_path, database.url, [table], engine=engine)) == 1

    pairs = stored(tmp_path, "SELECT dependent, left_key, right_key FROM current_anomaly_pairs")
    assert {(d, *sorted(json.loads(k)["month"] for k in keys)) for d, *keys in pairs} == {
        (dependent, month, 5) for dependent in ("material_cost", "vat") for month in (3, 4)
    }
    flagged = stored(tmp_path, "SELECT DISTINCT row_key FROM current_anomaly_rows")
    assert [json.loads(key) for (key,) in flagged] == [{"month": 5}]


def test_a_rule_that_held_yesterday_is_reported_broken(duckdb_database, tmp_path):
    name = load_places(duckdb_database)
    config = write_config(tmp_path, duckdb_database.url, [{"name": name, "rules": [ZIP_RULE]}])
    assert tablelaw.run(config) == 0

    load_places(duckdb_database, wrong=14)

    assert tablelaw.run(config) == 1
    assert stored(tmp_path, "SELECT passed, violating_rows FROM current_rules") == [(0, 14)]
    assert stored(tmp_path, "SELECT count(*) FROM current_violations") == [(14,)]
    news = "SELECT kind, change FROM changes WHERE run_id = 2 AND label = 'zip → city'"
    assert set(stored(tmp_path, news)) == {("rule", "broken"), ("dependency", "broken")}


def test_a_failing_table_stops_no_other_and_outranks_a_failed_rule(database, tmp_path):
    good, bad = load_places(database, wrong=3), load_places(database, name="other")
    tables = [
        {"name": bad, "where": "no_such_column > 0", "rules": [ZIP_RULE]},
        {"name": f"{database.schema}.absent"},
        {"name": good, "rules": [ZIP_RULE]},
    ]

    assert tablelaw.run(write_config(tmp_path, database.url, tables)) == 3

    assert statuses(tmp_path) == {good: "ok", bad: "failed", f"{database.schema}.absent": "failed"}
    rules = stored(tmp_path, "SELECT table_name, passed FROM current_rules")
    assert dict(rules) == {good: 0, bad: None}


def test_a_source_that_is_gone_leaves_the_findings_but_no_passed_check(duckdb_database, tmp_path):
    name = load_places(duckdb_database)
    config = write_config(tmp_path, duckdb_database.url, [{"name": "*", "rules": [ZIP_RULE]}])
    assert tablelaw.run(config) == 0

    (tmp_path / "source.duckdb").unlink()

    assert tablelaw.run(config) == 3
    assert statuses(tmp_path) == {name: "failed"}
    assert stored(tmp_path, "SELECT passed FROM current_rules") == [(None,)]
    assert stored(tmp_path, "SELECT label FROM current_dependencies") == [("zip → city",)]


def test_an_empty_table_passes_no_check_and_loses_no_finding(duckdb_database, tmp_path):
    name = load_places(duckdb_database)
    config = write_config(tmp_path, duckdb_database.url, [{"name": name, "rules": [ZIP_RULE]}])
    tablelaw.run(config)

    duckdb_database.execute("DELETE FROM places")

    assert tablelaw.run(config) == 3
    assert statuses(tmp_path) == {name: "empty"}
    assert stored(tmp_path, "SELECT passed FROM current_rules") == [(None,)]
    assert stored(tmp_path, "SELECT label FROM changes WHERE change = 'gone'") == []


@pytest.mark.parametrize("keep", ["useful", "all"])
def test_a_limit_before_the_search_loses_no_finding(duckdb_database, tmp_path, keep):
    tables = [{"name": (name := load_places(duckdb_database)), "rules": [ZIP_RULE]}]
    duckdb_database.execute(
        "INSERT INTO places SELECT id + n, zip, city FROM places, range(200, 40000, 200) s(n)"
    )
    job = {"discovery": {"keep": keep}, "engine": "hybrid"}
    tablelaw.run(write_config(tmp_path, duckdb_database.url, tables, **job))
    query = "SELECT run_id, label FROM current_dependencies ORDER BY label"
    before = stored(tmp_path, query)

    config = write_config(tmp_path, duckdb_database.url, tables, limits={"memory": "1MB"}, **job)

    assert tablelaw.run(config) == 0
    assert statuses(tmp_path) == {name: "partial"}
    assert (1, "zip → city") in before
    assert stored(tmp_path, query) == before
    assert stored(tmp_path, "SELECT run_id, passed FROM current_rules") == [(2, 1)]
    assert stored(tmp_path, "SELECT label FROM changes WHERE run_id = 2") == []


def test_the_findings_of_a_dropped_table_are_gone(duckdb_database, tmp_path):
    load_places(duckdb_database, name="kept")
    dropped = load_places(duckdb_database, name="dropped")
    config = write_config(tmp_path, duckdb_database.url, ["*"])
    tablelaw.run(config)

    duckdb_database.execute("DROP TABLE dropped")

    assert tablelaw.run(config) == 0
    gone = stored(tmp_path, "SELECT table_name, label FROM changes WHERE change = 'gone'")
    assert (dropped, "zip → city") in gone
    assert {name for name, _ in gone} == {dropped}


def test_an_accepted_rule_of_a_dropped_table_is_unchecked_until_it_is_withdrawn(
    duckdb_database, tmp_path
):
    kept, dropped = (load_places(duckdb_database, name=name) for name in ("kept", "dropped"))
    config = write_config(tmp_path, duckdb_database.url, ["*"])
    tablelaw.run(config)
    query = f"SELECT finding_id FROM current_dependencies WHERE table_name = '{dropped}'"
    [(finding_id,)] = stored(tmp_path, query)
    with open_store(load_config(config).store) as store:
        triage.accept(store, find_finding(store, finding_id), Decimal(0), triage.Signature("me"))
        duckdb_database.execute("DROP TABLE dropped")

        assert [tablelaw.run(config) for _ in range(2)] == [3, 3]
        assert stored(tmp_path, "SELECT passed FROM current_rules") == [(None,)]

        triage.unaccept(store, finding_id)

    assert tablelaw.run(config) == 0
    assert statuses(tmp_path) == {kept: "ok", dropped: "skipped"}


def test_a_misspelt_table_stops_failing_once_the_job_no_longer_names_it(duckdb_database, tmp_path):
    name = load_places(duckdb_database)
    misspelt = {"name": "main.palces", "rules": [ZIP_RULE]}
    assert tablelaw.run(write_config(tmp_path, duckdb_database.url, [misspelt])) == 3

    assert tablelaw.run(write_config(tmp_path, duckdb_database.url, [name])) == 0

    assert statuses(tmp_path) == {name: "ok", "main.palces": "skipped"}
    assert stored(tmp_path, "SELECT passed FROM current_rules") == []


def test_a_run_dated_far_ahead_does_not_hide_the_nights_before_it(duckdb_database, tmp_path):
    name = load_places(duckdb_database)
    config = write_config(tmp_path, duckdb_database.url, [{"name": name, "rules": [ZIP_RULE]}])
    run_job(load_config(config), "nightly", run_date=date(2972, 1, 2))
    load_places(duckdb_database, wrong=3)

    tablelaw.run(config)
    assert stored(tmp_path, "SELECT passed FROM current_rules") == [(0,)]


def test_a_pattern_that_matches_nothing_is_a_mistake(duckdb_database, tmp_path):
    name = load_places(duckdb_database)

    assert tablelaw.run(write_config(tmp_path, duckdb_database.url, [name, "sales.*"])) == 2

    assert statuses(tmp_path) == {name: "ok"}
    [(status, reason)] = stored(tmp_path, "SELECT status, reason FROM run_history")
    assert status == "failed"
    assert "'sales.*' matches no table" in reason


def test_a_backfill_reads_its_day_and_replaces_nothing(database, tmp_path):
    name = database.load("days", day=[date(2026, 1, day) for day in range(1, 11)])
    config = write_config(tmp_path, database.url, [{"name": name, "where": "day <= {run_date}"}])
    counts = []
    control = RunControl(finished=lambda table: counts.append(table.result.row_count))

    for day in (8, 3):
        run_job(load_config(config), "nightly", run_date=date(2026, 1, day), control=control)

    assert counts == [8, 3]
    assert stored(tmp_path, "SELECT row_count FROM current_tables") == [(8,)]


def test_a_stopped_run_leaves_its_other_tables_unchecked(duckdb_database, tmp_path):
    first, second = (load_places(duckdb_database, name=name) for name in "ab")
    config = load_config(write_config(tmp_path, duckdb_database.url, ["*"]))
    control = RunControl(finished=lambda _table: control.stop())

    with pytest.raises(StoppedError):
        run_job(config, "nightly", control=control)

    assert statuses(tmp_path) == {first: "ok", second: "failed"}
    assert stored(tmp_path, "SELECT status FROM run_history") == [("stopped",)]
