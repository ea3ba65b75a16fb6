"""Spark, on one real cluster with two executors. Other sources' tests are run here again."""

import threading
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from random import Random

import pyarrow as pa
import pytest
from pyarrow import parquet
from sqlalchemy import select

import tablelaw
from tablelaw.audits.tolerance.audit import run_audit
from tablelaw.budget import Budget
from tablelaw.compute.shard_size import ShardSize
from tablelaw.errors import MemoryLimitError, SourceError, UsageError
from tablelaw.sources.partitioning import map_parts
from tests.advice import test_decisions as decisions
from tests.audits import test_audits as audits
from tests.laws.dependency import test_evidence as evidence
from tests.laws.reference import test_reference as references
from tests.laws.rollup import test_rollups as rollups
from tests.runner import test_rules as rules
from tests.sources import test_joins as joins
from tests.sources import test_snapshot as shared
from tests.sources.test_types import FLOATS, assert_classes_are_the_databases
from tests.support import spark
from tests.support.audits import audit_settings
from tests.support.postgres import free_port
from tests.support.pushdown import assert_counts_equal_the_oracle, counts_in_shards, findings, shop
from tests.support.sources import open_snapshot, row_count, row_keys, texts
from tests.support.tables import open_table
from tests.suspects import test_laws as suspect_laws
from tests.suspects import test_suspects as suspects

pytestmark = spark.NEEDS_CLUSTER
LEDGER = {
    "id": [1, 2, 3],
    "code": ["a", "b", None],
    "day": [date(2026, 3, 30), date(2026, 1, 1), date(2026, 3, 31)],
    "cost": [10, 20, 20],
    "note": ["50%", "", "{run_date}"],
}


@pytest.fixture
def database(spark_database):
    return spark_database


@pytest.fixture
def engine():
    return "pushdown"


@pytest.fixture
def ledger(database):
    database.load("ledger", **LEDGER)
    return database


def write(folder, part, table):
    folder.mkdir(exist_ok=True)
    parquet.write_table(pa.table(table), folder / f"{part}.parquet")
    return {"parquet": {"t": str(folder)}}


class TestLikeAnySource:
    test_join = staticmethod(joins.test_a_table_joins_itself_and_another_without_its_filter)
    test_total = staticmethod(rollups.test_a_total_and_a_count_are_found_in_spite_of_wrong_rows)
    test_orphans = staticmethod(references.test_a_filter_on_a_table_leaves_its_own_parents_whole)
    test_computed = staticmethod(shared.test_computed_columns_come_last_and_know_their_origin)
    test_key = staticmethod(shared.test_a_key_must_be_unique_among_the_filtered_rows)
    test_failure = staticmethod(
        shared.test_a_failed_query_hides_its_cell_and_leaves_the_snapshot_usable
    )


def test_any_character_may_stand_in_a_name_or_a_value(database, tmp_path):
    names = [*shared.ODD_NAMES, "Zip Code", "`", "it's", "${env:HOME}"]
    reading = write(tmp_path / "t", 0, {name: [name] for name in names})

    with open_snapshot(database, reading=reading) as snapshot:
        query = select(*map(snapshot.as_text, names))
        query = query.where(*(snapshot.relation.c[name] == name for name in names))
        assert snapshot.rows(query) == [tuple(names)]


def test_files_that_come_later_are_not_seen_and_rows_are_named_by_place(database, tmp_path):
    reading = write(tmp_path / "t", 0, {"a": [7, 7]})

    with open_snapshot(spark.MASTER, reading=reading) as snapshot:
        write(tmp_path / "t", 1, {"a": [8]})
        file = (tmp_path / "t" / "0.parquet").as_uri().replace("///", "/")
        assert row_keys(snapshot) == [{"_file": file, "_row": 1}, {"_file": file, "_row": 2}]


def test_a_whole_job_gives_what_duckdb_gives_and_fetches_only_a_sample(
    database, tmp_path, monkeypatch
):
    table = {name: shop(600)[name] for name in ("invoice", "line", "zip", "city", "price")}
    reading = write(tmp_path / "t", 0, table)
    audit = {"name": "prices", "determinant": "zip", "dependent": "price", "tolerance": 0.01}
    rule = {"determinant": "zip", "dependent": "city"}
    job = {"key": ["invoice", "line"], "max_lhs": 2, "audits": [audit], "rules": [rule]}
    expected = tablelaw.profile(tmp_path / "t" / "0.parquet", **job)
    from tablelaw.sources.spark.session import SparkTableSession

    streamed, stream = [], SparkTableSession.batches

    def noted(session, sql):
        streamed.append(sql)
        return stream(session, sql)

    monkeypatch.setattr(SparkTableSession, "batches", noted)

    found = tablelaw.profile(database.url, **reading, **job)

    assert (found.engine, found.status) == ("pushdown", "ok")
    # One is the sample, and the other the rows in which suspects are sought. Both are bounded.
    assert len(streamed) == 2
    assert findings(found)[len(table) :] == findings(expected)[len(table) :]
    assert found.suspects and found.audits[0].violating_pairs and found.rules[0].violating_rows
    assert (found.audits, found.rules) == (expected.audits, expected.rules)


def test_a_server_that_is_not_there_is_a_passing_fault():
    url = f"sc://127.0.0.1:{free_port()}/;x-secret=CANARY"
    with pytest.raises(SourceError, match="cannot be reached") as failure, open_snapshot(url):
        pass

    assert failure.value.transient
    assert "CANARY" not in str(failure.value)


@pytest.mark.slow
class TestAtLength:
    test_wrong_setting = staticmethod(shared.test_a_wrong_setting_is_named)
    test_time_limit = staticmethod(shared.test_a_query_ends_with_its_share_of_the_time)
    test_stop = staticmethod(shared.test_a_stop_cancels_the_running_query)
    test_tie = staticmethod(evidence.test_a_tie_goes_to_the_smallest_value_and_never_to_null)
    test_view = staticmethod(evidence.test_a_view_with_no_key_still_lists_and_shows_its_rows)
    test_listing = staticmethod(
        evidence.test_the_listing_obeys_the_filter_and_sees_computed_columns
    )
    test_rule = staticmethod(rules.test_a_broken_rule_names_its_rows_and_their_witnesses)
    test_suspect = staticmethod(suspects.test_a_typo_is_found_with_its_witness)
    test_tallies = staticmethod(suspect_laws.test_the_source_counts_and_selects_as_memory_does)
    test_audit = staticmethod(audits.test_month_five_alone_is_flagged_in_the_cost_table)
    test_category = staticmethod(audits.test_a_category_is_flagged_against_a_clear_majority)
    test_cuts = staticmethod(decisions.test_numbers_with_many_values_get_supervised_cuts)
    test_wildcards = staticmethod(
        decisions.test_a_null_decision_is_a_value_but_is_set_aside_with_wildcards
    )

    def test_a_fragment_is_one_repeatable_expression(self, ledger):
        for where in ("true; DROP TABLE ledger", "true) OR (true", "rand() < 0.5", "sum(id) > 0"):
            with (
                pytest.raises(UsageError, match="one SQL expression"),
                open_snapshot(ledger, where=where),
            ):
                pass
        with open_snapshot(ledger, where="day >= {run_date} - 30") as snapshot:
            assert texts(snapshot)["id"] == ["1", "3"]

    def test_every_type_has_the_classes_of_group_by(self, database):
        values = {
            "double": [value.replace("-NaN", "NaN") for value in FLOATS],
            "float": ["0", "-0", "NaN", "0.1"],
            "decimal(38, 2)": ["1", "1.0", "-0.00", "0"],
            "timestamp": ["2026-01-01 01:00:00+01", "2026-01-01 00:00:00+00", "0001-01-01"],
            "binary": ["", "a"],
            "interval day": ["1", "-1"],
        }
        cells = [f"get(array({str(v)[1:-1]}), int(id) % 10)::{t} `{t}`" for t, v in values.items()]
        database.create("t", f"SELECT id n, {', '.join(cells)} FROM range(20)")
        word = "get(array('a', 'A', 'b', 'B '), int(n) % 5) COLLATE UTF8_LCASE_RTRIM"
        computed = {
            "word": word,
            "list": "array(`double`)",
            # Spark hashes all of these alike.
            "gaps": "if(n > 0, array_repeat(int(NULL), int(n) % 3), NULL)",
            "pair": "struct(`float`, `binary`)",
        }

        with open_snapshot(database, computed=computed) as snapshot:
            query = select(*map(snapshot.canonical, computed))
            [(plan,)] = database.execute(f"EXPLAIN {snapshot.sql(query)}")
            assert "Window" in plan and "SinglePartition" not in plan
        with open_snapshot(database, computed={**computed, "words": f"array({word})"}) as snapshot:
            assert_classes_are_the_databases(snapshot)
        with open_snapshot(database, computed={"pairs": "map(n, n)"}) as snapshot:
            assert "cannot be grouped" in snapshot.info.columns[-1].skipped_reason

    def test_audits_in_shards_equal_those_of_duckdb(self, database, duckdb_database):
        random = Random(0)
        steps = [random.randrange(40) for _ in range(300)]
        table = {
            "id": list(range(300)),
            "x": [step * 0.05 for step in steps],
            "amount": [Decimal(random.randrange(90, 110)) / 4 for _ in steps],
            "day": [date(2026, 1, 1) + timedelta(step) for step in steps],
            "at": [datetime(2026, 3, 29) + timedelta(minutes=7 * step) for step in steps],
            "shop": [random.choice(["a", "b", None]) for _ in steps],
        }
        within = {"day": {"within": "2d"}, "at": {"within": "14m"}}
        asked = [
            audit_settings("x", ["amount", "day", "at"], tolerances=within, same="shop"),
            audit_settings(["at", "day"], ["x", "shop"], tolerances=within),
        ]
        found, sizes = [], [ShardSize(100, 300), ShardSize(150, 100)]
        for place in (database, duckdb_database):
            with open_table(place, place.load("t", **table), "pushdown", key="id") as opened:
                found.append(list(map(partial(run_audit, opened), asked, sizes)))

        assert found[0] == found[1]

    def test_a_task_reports_a_limit_from_its_executor(self, ledger):
        def greedy(_batches, budget):
            budget.require_memory(10**15)

        with open_snapshot(ledger) as snapshot, pytest.raises(MemoryLimitError):
            map_parts(snapshot, select(snapshot.relation.c.id), greedy, Budget(), parts=1, by=None)

    def test_a_table_that_changes_meanwhile_fails(self, database):
        clock = "bigint(reflect('java.lang.System', 'currentTimeMillis'))"
        database.execute(f"CREATE VIEW v AS SELECT explode(sequence(1, {clock} % 1000000)) AS n")

        with pytest.raises(SourceError, match="changed"), open_snapshot(database) as snapshot:
            assert row_count(snapshot)

    def test_counts_are_exact_though_an_executor_is_lost(self, database, tmp_path):
        table = {name: shop(300)[name] for name in ("invoice", "zip", "note")}
        reading = write(tmp_path / "t", 0, table)
        victim, _ = database.executors()
        killer = threading.Timer(0.5, victim.kill)

        with open_snapshot(database, reading=reading) as snapshot:
            counts = counts_in_shards(snapshot, 30, with_sample=False)
            killer.start()
            assert_counts_equal_the_oracle(counts, table, Random(0), ignore_nulls=True)

        assert victim not in database.executors()
