"""What holds for a snapshot in every database."""

import threading
import time

import pytest
from sqlalchemy import Integer, cast, func, select

from tablelaw.budget import Budget
from tablelaw.errors import SourceError, StoppedError, TimeLimitError, UsageError
from tests.support.databases import quoted
from tests.support.sources import open_snapshot, row_count, row_keys, texts

ODD_NAMES = ['a"b', "100%", "%(x)s", ":bound", "back\\slash", "*", "a.b", "größe", "x\ny", "keys"]
ODD_NAMES += ["random (%)", "{run_date}", "nextval"]


@pytest.fixture
def ledger(database):
    database.execute("""
        CREATE TABLE ledger (id int PRIMARY KEY, code text UNIQUE, day date, cost int, note text);
        INSERT INTO ledger VALUES (1, 'a', '2026-03-30', 10, '50%'), (2, 'b', '2026-01-01', 20, ''),
                                  (3, NULL, '2026-03-31', 20, 'on {run_date}')
    """)
    return database


def endless(snapshot):
    copies = [snapshot.relation.alias() for _ in range(25)]
    joined = copies[0]
    for copy in copies[1:]:
        joined = joined.join(copy, copy.c.id + copies[0].c.id > 0)
    return select(func.sum(sum(copy.c.id for copy in copies))).select_from(joined)


def test_the_catalog_gives_kinds_keys_and_generated_columns(database):
    stored = "STORED" if database.kind == "postgres" else ""
    database.execute(f"""
        CREATE TABLE t (a int, b text, price decimal(8, 2), seen timestamp, u int UNIQUE,
                        gross decimal(8, 2) GENERATED ALWAYS AS (price * 2) {stored},
                        PRIMARY KEY (b, a));
        CREATE UNIQUE INDEX plain ON t (seen, price);
        CREATE UNIQUE INDEX derived ON t (lower(b))
    """)

    with open_snapshot(database) as snapshot:
        info = snapshot.info

    kinds = [column.kind for column in info.columns]
    assert kinds == ["integer", "text", "decimal", "timestamp", "integer", "decimal"]
    assert info.declared_keys == (("a", "b"), ("u",), ("price", "seen"))
    assert [column.derived_from for column in info.columns] == [None] * 5 + [("price",)]


def test_where_sees_the_run_date_and_excluded_columns(ledger):
    where = "day >= {run_date} - 30 AND (note LIKE '5%' OR note = 'on {run_date}') -- last month"

    with open_snapshot(ledger, where=where, exclude=["note", "code"]) as snapshot:
        assert texts(snapshot) == {
            "id": ["1", "3"],
            "day": ["2026-03-30", "2026-03-31"],
            "cost": ["10", "20"],
        }
        assert snapshot.info.declared_keys == (("id",),)
        with pytest.raises(UsageError, match="excluded"):
            snapshot.column("note")


@pytest.mark.parametrize(
    "where",
    [
        "day > {run_date} - 2 AND day < current_date + 36500 AND now() > '2020-01-01'::date",
        "cost % 20 = 10 OR note = ':x %(y)s' OR code IS NULL",
        "id IN (SELECT id FROM ledger WHERE day > '{run_date}'::date - 9)",
        "/* not random(); /* nor this */ it's plain */ ledger.id <> 2 -- nextval('x')",
        "note <> E'it\\'s random()' AND note <> $$'random()$$ AND id <> 2",
        """id <> 2 AND EXISTS (SELECT 1 FROM json_each('{"a": 1}'::json))""",
    ],
)
def test_everyday_filters_are_admitted(ledger, where):
    with open_snapshot(ledger, where=where) as snapshot:
        assert texts(snapshot)["id"] == ["1", "3"]


def test_a_name_in_unicode_escapes_is_refused(ledger):
    with (
        pytest.raises(UsageError, match="U&"),
        open_snapshot(ledger, where=r'U&"r\0061ndom"() < 1'),
    ):
        pass


def test_computed_columns_come_last_and_know_their_origin(ledger):
    computed = {"net": "cost - id", "label": "note || 'id'"}

    with open_snapshot(ledger, computed=computed, exclude=["cost"]) as snapshot:
        net, label = snapshot.info.columns[-2:]
        assert texts(snapshot)["net"] == ["9", "18", "17"]

    assert (net.kind, net.derived_from) == ("integer", ("id", "cost"))
    assert (label.kind, label.derived_from) == ("text", ("note",))


@pytest.mark.parametrize("setting", ["where", "computed"])
def test_a_fragment_is_one_expression_that_only_reads(ledger, setting):
    ledger.execute("CREATE SEQUENCE counter")
    fragments = [
        "true; DELETE FROM ledger",
        "true); DELETE FROM ledger; SELECT (1",
        "true) UNION ALL SELECT 1 WHERE (true",
        "true) OR (true",
        "true LIMIT 1",
        "true /* unclosed",
        "nextval('counter') > 0",
        "random() < 0.5",
        "$$'$$ <> '' AND \"random\" /* ' */ () < 0.5",
        "/* old /* older */ isn't used */ nextval('counter') > 0",
        "true -- a Mac's line end\r AND nextval('counter') > 0",
        "EXISTS (SELECT 1 FROM unnest(ARRAY[0.5::float8]) AS seed WHERE seed.setseed IS NULL)",
        "sum(cost) > 0",
        "",
    ]

    for fragment in fragments:
        value = fragment if setting == "where" else {"extra": fragment}
        with (
            pytest.raises(UsageError, match="one SQL expression"),
            open_snapshot(ledger, **{setting: value}),
        ):
            pass

    assert ledger.execute("SELECT count(*), nextval('counter') FROM ledger") == [(3, 1)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"key": ["cod"]}, "no column 'cod'. Did you mean 'code'"),
        ({"exclude": ["notes"]}, "no column 'notes'"),
        ({"where": "costs > 0"}, "costs"),
        ({"computed": {"Cost": "1"}}, "a name of its own"),
    ],
)
def test_a_wrong_setting_is_named(ledger, settings, message):
    with pytest.raises(UsageError, match=message), open_snapshot(ledger, **settings):
        pass


def test_rows_are_named_by_key_else_by_primary_key(ledger):
    with open_snapshot(ledger, exclude=["id"]) as snapshot:
        assert row_keys(snapshot) == [{"id": 1}, {"id": 2}, {"id": 3}]
    with open_snapshot(ledger, key=["day", "cost"], where="id = 2") as snapshot:
        assert row_keys(snapshot) == [{"day": "2026-01-01", "cost": 20}]


def test_a_key_must_be_unique_among_the_filtered_rows(ledger):
    with pytest.raises(SourceError, match="not unique"), open_snapshot(ledger, key=["cost"]):
        pass
    with open_snapshot(ledger, key=["cost"], where="id < 3") as snapshot:
        assert row_keys(snapshot) == [{"cost": 10}, {"cost": 20}]


def test_without_a_key_a_table_has_places_and_a_view_has_none(database):
    database.load("t", a=[7, 7])
    database.execute("CREATE VIEW v AS SELECT * FROM t")

    with open_snapshot(database, "t") as snapshot:
        first, second = row_keys(snapshot)
    with open_snapshot(database, "v") as snapshot:
        assert (snapshot.row_key, row_count(snapshot)) == ({}, 2)

    assert list(first) == {"postgres": ["tableoid", "ctid"], "duckdb": ["rowid"]}[database.kind]
    assert first != second


def test_any_character_may_stand_in_a_name_or_a_value(database):
    schema, table = quoted('my "schema"'), quoted("50%.:t'")
    database.execute(
        f"CREATE SCHEMA {schema}; CREATE TABLE {schema}.{table} AS SELECT "
        + ", ".join(f"'{name}' AS {quoted(name)}" for name in ODD_NAMES)
    )

    with open_snapshot(database) as snapshot:
        query = select(*map(snapshot.as_text, ODD_NAMES))
        query = query.where(*(snapshot.relation.c[name] == name for name in ODD_NAMES))
        [batch] = snapshot.batches(query)
        assert snapshot.rows(query) == [tuple(ODD_NAMES)]
        printed = snapshot.sql(query)

    assert [column[0].as_py() for column in batch.columns] == ODD_NAMES
    assert database.execute(printed) == [tuple(ODD_NAMES)]


def test_batches_keep_every_text_as_it_is(database):
    values = ["\ufeffmark", None, "", "NULL", "\\.", "\\N", '"', "a,b", "a\r\nb", "\n", " ", "ü"]
    database.load("t", n=range(len(values)), value=values)

    with open_snapshot(database) as snapshot:
        query = select(snapshot.canonical("value")).order_by(snapshot.relation.c.n)
        [batch] = snapshot.batches(query)

    assert batch.column(0).to_pylist() == values


def test_long_values_come_in_batches_of_bounded_size(database):
    database.execute("CREATE TABLE t AS SELECT repeat('x', 2000) v FROM generate_series(1, 50000)")

    with open_snapshot(database) as snapshot:
        sizes = [batch.nbytes for batch in snapshot.batches(select(snapshot.canonical("v")))]

    assert sum(sizes) >= 2000 * 50000
    assert max(sizes) <= 64 * 10**6


def test_a_large_result_streams_and_can_be_left_early(database):
    database.execute(
        "CREATE TABLE t AS SELECT n, repeat('x', 30) AS pad FROM generate_series(1, 300000) s(n)"
    )

    with open_snapshot(database) as snapshot:
        query = select(snapshot.relation.c.n, snapshot.relation.c.pad)
        left = snapshot.batches(query)
        first = next(left)
        left.close()
        numbers = [n for batch in snapshot.batches(query) for n in batch.column(0).to_pylist()]

    assert len(first) < 300_000
    assert sorted(numbers) == list(range(1, 300_001))


@pytest.mark.parametrize("method", ["rows", "batches"])
def test_a_failed_query_hides_its_cell_and_leaves_the_snapshot_usable(ledger, method):
    with open_snapshot(ledger) as snapshot:
        with pytest.raises(SourceError, match="does not suit") as failure:
            list(getattr(snapshot, method)(select(cast(snapshot.relation.c.note, Integer))))
        assert row_count(snapshot) == 3

    assert "50%" not in str(failure.value)


@pytest.mark.parametrize("method", ["rows", "batches"])
def test_a_query_ends_with_its_share_of_the_time(ledger, method):
    budget = Budget(seconds=600)

    with open_snapshot(ledger, budget=budget) as snapshot:
        with pytest.raises(TimeLimitError), budget.running(share=0.0005):
            list(getattr(snapshot, method)(endless(snapshot)))
        assert row_count(snapshot) == 3


def test_a_stop_cancels_the_running_query(ledger):
    budget = Budget()

    with pytest.raises(StoppedError), open_snapshot(ledger, budget=budget) as snapshot:
        threading.Timer(0.3, budget.stop).start()
        snapshot.rows(endless(snapshot))


def test_the_clock_stands_still_for_a_snapshot(ledger):
    with open_snapshot(ledger, computed={"moment": "now()"}) as snapshot:
        before = texts(snapshot)["moment"]
        time.sleep(0.01)
        [batch] = snapshot.batches(select(snapshot.as_text("moment")))

    assert batch.column(0).to_pylist() == before


def test_the_clock_of_a_view_stands_still_after_a_failed_query(database):
    database.execute(
        "CREATE VIEW v AS SELECT 'x' AS word, now() AS a, current_timestamp AS b, "
        "current_date AS c, localtimestamp AS d, current_time AS e, localtime AS f"
    )
    with open_snapshot(database, "v") as snapshot:
        before = texts(snapshot)
        for _ in range(2):
            time.sleep(0.01)
            with pytest.raises(SourceError):
                snapshot.rows(select(cast(snapshot.relation.c.word, Integer)))

            assert texts(snapshot) == before
