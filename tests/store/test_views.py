import json
from datetime import UTC, date, datetime, timedelta

import pytest
from sqlalchemy import select

from tablelaw.errors import StoppedError, StoreError
from tablelaw.findings.tables import ColumnProfile
from tablelaw.store import slots
from tablelaw.store.publishing import plan_run, publish
from tablelaw.store.recall import Origin, known_tables
from tablelaw.store.tables import metadata
from tablelaw.store.views import VIEWS, view
from tests.support.results import ZIP_CITY, audit, dependency, full_table, rule, table, unread

CONTRACT = {
    "run_history": "run_id job status scheduled_for started_at finished_at",
    "current_tables": "status reason row_count engine last_success_at",
    "current_columns": "column_name data_type null_count distinct_count skipped_reason",
    "current_dependencies": "finding_id label determinant dependent violating_rows compared_rows"
    " g3 mu_plus pdep gamma r rn nulls",
    "current_keys": "finding_id label key_columns duplicate_rows nullable declared",
    "current_suspects": "finding_id row_key column_name confidence witness_key observed expected",
    "current_rules": "finding_id label passed violating_rows",
    "current_violations": "finding_id row_key",
    "current_audits": "finding_id audit dependent passed close_pairs violating_pairs stored_pairs"
    " flagged_rows rows_not_compared rows_without_neighbours",
    "current_anomaly_pairs": "finding_id audit dependent left_key right_key determinant_distance"
    " dependent_distance",
    "current_anomaly_rows": "finding_id audit dependent row_key neighbours score impact observed"
    " expected first_seen_at triage",
    "current_reducts": "decision criterion reduct label complete",
    "changes": "finding_id label change error_before error_after",
    "dependency_history": "finding_id started_at violating_rows compared_rows",
    "audit_history": "finding_id started_at close_pairs violating_pairs flagged_rows",
}


def everything_stored(store):
    with store.reading() as connection:
        return repr([connection.execute(select(t)).all() for t in metadata.sorted_tables])


def test_the_views_have_the_columns_that_users_rely_on():
    for name, columns in CONTRACT.items():
        assert set(columns.split()) <= set(view(name).columns.keys()), name
    for name in VIEWS.keys() - {"run_history"}:
        assert view(name).columns.keys()[:4] == ["run_id", "job", "source", "table_name"], name


def test_every_kind_of_finding_reaches_its_view(nights):
    nights.publish(full_table(), keep_values=True)

    empty = {name for name in VIEWS if not nights.rows(name)}
    assert empty == {"current_mutes", "current_accepted_rules"}
    (found,) = nights.rows("current_dependencies")
    assert found == {
        "run_id": 1,
        "job": "nightly",
        "source": "shop",
        "table_name": "public.orders",
        "finding_id": ZIP_CITY.finding_id("shop", "public.orders"),
        "label": "zip → city",
        "determinant": ["zip"],
        "dependent": "city",
        "violating_rows": 2,
        "compared_rows": 1000,
        "g3": 0.002,
        "mu_plus": 0.97,
        "pdep": 0.99,
        "gamma": 0.9,
        "r": 0.8,
        "rn": 0.7,
        "nulls": "equal",
        "declared": False,
        "accepted_as_rule": False,
        "muted": False,
    }
    assert nights.rows("current_keys", "key_columns", "declared") == [(["id"], True)]
    assert nights.rows("current_anomaly_pairs", "left_key", "right_key") == [({"id": 5}, {"id": 0})]
    assert nights.rows("current_suspects", "observed", "expected") == [("Ley", "Ely")]
    assert nights.rows("current_reducts", "decision", "reduct") == [("city", ["zip"])]
    assert nights.rows("current_tolerance_dependencies", "determinant", "tolerance") == [
        (["total"], 0.01)
    ]
    (moment,) = nights.rows("current_tables", "last_success_at")
    assert abs(datetime.now(UTC) - moment) < timedelta(hours=1)


def test_no_cell_value_or_plain_fingerprint_is_stored_by_default(nights):
    full = full_table()
    nights.publish(table(suspects=full.suspects, rules=full.rules, audits=full.audits))

    stored = everything_stored(nights.store)
    assert "zip → city" in stored
    for secret in ("'Ley'", "'Ely'", "'59'", "59.0", "38.0", "first"):
        assert secret not in stored


def test_any_character_may_stand_in_a_name_or_a_value(nights):
    odd = "a\"b'c\\u0000 %s :x\t\n€😀"
    nights.publish(full_table(odd, text=f"{odd}\0"), keep_values=True)

    shown = f"{odd}\N{SYMBOL FOR NULL}"
    assert nights.rows("current_suspects", "table_name", "observed") == [(odd, shown)]
    assert nights.rows("current_inconsistent_rows", "possible_values") == [[shown, None]]


def test_a_failed_table_keeps_its_findings_but_passes_no_check(nights):
    nights.publish(table(dependencies=[dependency()], rules=[rule()], audits=[audit(5)]))
    (succeeded_at,) = nights.rows("current_tables", "last_success_at")
    nights.publish(unread())
    published = nights.publish(unread())

    assert [verdict.passed for verdict in published.verdicts] == [None, None]
    assert nights.rows("current_tables", "run_id", "status", "last_success_at") == [
        (3, "failed", succeeded_at)
    ]
    assert nights.rows("current_rules", "run_id", "passed", "reason") == [(3, None, "The reason.")]
    assert nights.rows("current_audits", "run_id", "passed", "flagged_rows") == [(3, None, None)]
    assert nights.rows("current_dependencies", "run_id") == [1]
    assert nights.rows("current_anomaly_rows", "run_id") == [1]


def test_a_backfill_joins_the_history_and_replaces_nothing(nights):
    nights.publish(table(dependencies=[dependency(1)], rules=[rule()]))
    backfill = nights.publish(
        table(dependencies=[dependency(40)], rules=[rule(7)]), day=date(2025, 6, 1)
    )

    assert (backfill.verdicts[0].passed, backfill.changes) == (False, [])
    assert nights.rows("current_dependencies", "violating_rows") == [1]
    assert nights.rows("current_rules", "passed") == [True]
    assert sorted(nights.rows("dependency_history", "violating_rows")) == [1, 40]


def test_a_second_run_on_one_day_replaces_the_first(nights):
    for violating in (1, 2):
        nights.publish(table(dependencies=[dependency(violating)]), day=date(2026, 3, 1))

    assert nights.rows("current_dependencies", "violating_rows") == [2]


def test_jobs_keep_their_own_results(nights):
    nights.publish(table(dependencies=[dependency(1)]), job="all")
    nights.publish(table(dependencies=[dependency(2)]), job="recent")

    rows = nights.rows("current_dependencies", "job", "violating_rows")
    assert sorted(rows) == [("all", 1), ("recent", 2)]


def test_a_result_that_cannot_be_stored_whole_leaves_the_old_one(nights):
    nights.publish(full_table())
    before = nights.rows("current_rules"), nights.rows("current_tables")

    with pytest.raises(StoreError):
        nights.publish(table(rules=[rule()], columns=[ColumnProfile("id", None)]))

    assert (nights.rows("current_rules"), nights.rows("current_tables")) == before


def test_a_run_that_dies_leaves_the_tables_it_did_not_reach_unchecked(nights):
    for name in "abc":
        nights.publish(table(name, rules=[rule()]))
    run_id = nights.start()
    plan_run(nights.store, run_id, Origin("shop"), ["a", "b"])
    publish(nights.store, run_id, table("a", rules=[rule()]), keep_values=False)
    slots.finish(nights.store, run_id, "died", "It died.")

    passed = dict(nights.rows("current_rules", "table_name", "passed"))
    assert passed == {"a": True, "b": None, "c": True}
    with pytest.raises(StoppedError, match="marked died"):
        publish(nights.store, run_id, table("b", rules=[rule()]), keep_values=False)


def test_a_run_that_never_reached_its_source_fails_every_known_table(nights):
    nights.publish(table("kept", rules=[rule()]))
    nights.publish(unread("skipped", "dropped", missing=True))
    slots.finish(nights.store, nights.start(), "failed", "The source is down.")

    assert known_tables(nights.store, "nightly", "shop") == ["kept"]
    statuses = dict(nights.rows("current_tables", "table_name", "status"))
    assert statuses == {"kept": "failed", "dropped": "skipped"}
    assert nights.rows("current_rules", "passed") == [None]


def test_a_death_noticed_late_does_not_hide_a_newer_result(nights):
    dead = nights.start(day=date(2026, 3, 1))
    plan_run(nights.store, dead, Origin("shop"), ["public.orders"])
    nights.publish(table(rules=[rule()]), day=date(2026, 3, 1))
    slots.finish(nights.store, dead, "died", "It died.")

    assert nights.rows("current_rules", "passed") == [True]


def test_json_can_be_taken_apart_in_sql_on_either_store(nights):
    nights.publish(table(audits=[audit(5)]))

    with nights.store.reading() as connection:
        query = "SELECT row_key ->> 'id', CAST(row_key AS text) FROM current_anomaly_rows"
        key, text = connection.exec_driver_sql(query).one()
    assert (int(key), json.loads(text)) == (5, {"id": 5})
