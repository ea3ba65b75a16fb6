import math
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.audits.tolerance.audit import check_audit, run_audit, unchecked_audit
from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.oversized.shard import OversizedShard, read_shard, sorted_on_disk
from tablelaw.audits.tolerance.oversized.sorted_ranges import RangeSize
from tablelaw.audits.tolerance.pair_queries import audit_pairs_query
from tablelaw.budget import Budget
from tablelaw.compute.halo_shards import ShardSize
from tablelaw.errors import UsageError
from tablelaw.sources.protocols import Column
from tests.support import audit_oracle as oracle
from tests.support.audits import MONTHS, audit, audit_settings, counts, flagged, stored_pairs
from tests.support.tables import open_table
from tests.support.watched import Watched

SHARE, AMOUNT = {"relative": "0.05"}, {"absolute": "0.05"}
MOMENTS = [datetime(2026, 3, 29, 1, 30) + timedelta(microseconds=n * 900_000_001) for n in range(5)]
# Values that lie on one another's boundaries, and the tolerances that put them there.
KINDS = [
    ([0.95, 1.0, 0.9025, 1.05, 1.1, 0.0, -0.95, -1.0, math.nan, math.inf], [SHARE, AMOUNT]),
    ([Decimal(n) for n in ("0.95", "1", "0.9499999999", "1.05", "-0.05", "0")], [SHARE, AMOUNT]),
    ([19, 20, 21, 0, -20, -19, 400, 2**63 - 1], [SHARE, {"absolute": 1}, {"relative": 0}]),
    (MOMENTS, [{"within": "15m"}, {"within": "1800.000002s"}, None]),
    ([date(2026, 3, day) for day in (27, 28, 30, 31)], [{"within": "2d"}, {"within": "36h"}]),
    (["a", "b", "", "A"], [None]),
]


@st.composite
def audited_tables(draw):
    rows = draw(st.integers(8, 30))
    columns, tolerances = {"id": draw(st.permutations(range(rows)))}, {}
    determinant = ["x", "x2", "x3"][: draw(st.sampled_from([1, 1, 2, 3]))]
    for name in (*determinant, "y"):
        values, choices = draw(st.sampled_from(KINDS))
        cells = st.lists(st.sampled_from([*values, None]), min_size=rows - 1, max_size=rows - 1)
        columns[name] = [values[0], *draw(cells)]
        if tolerance := draw(st.sampled_from(choices)):
            tolerances[name] = tolerance
    columns["g"] = draw(st.lists(st.sampled_from(["p", None]), min_size=rows, max_size=rows))
    same = draw(st.sampled_from([[], ["g"]]))
    return columns, audit_settings(determinant, tolerances=tolerances, same=same, min_score=1)


@settings(max_examples=40)
@given(audited_tables())
def test_an_audit_and_its_sql_equal_a_comparison_of_all_pairs(database, case):
    columns, asked = case
    expected = oracle.Audit(columns, asked, "y")
    ids = columns["id"]
    violating = sorted(tuple(sorted((ids[a], ids[b]))) for a, b in expected.violating_pairs)

    with open_table(database, database.load("t", **columns), key=["id"]) as table:
        [result] = run_audit(table, asked)
        # Once the rows are fetched, an oversized shard is the same work for every database.
        sizes = [ShardSize(8, 100), ShardSize(8, 7), ShardSize(100, 7)]
        cut = [run_audit(table, asked, s) for s in sizes[: 3 if database.kind == "duckdb" else 1]]
        listed = audit_pairs_query(table.snapshot, asked, "y")
        listed = listed.with_only_columns(*listed.selected_columns["left_id", "right_id"])
        sql = table.snapshot.sql(listed)

    assert counts(result) == expected.counts()
    assert sorted(stored_pairs(result)) == sorted(database.execute(sql)) == violating
    assert cut == [[result]] * len(cut)
    if not isinstance(columns["y"][0], str):
        found = {row.row_key["id"]: (row.score, row.impact) for row in result.rows}
        for row, (score, impact) in expected.scores().items():
            if score != pytest.approx(1):
                scored = pytest.approx((score, impact)) if score > 1 else None
                assert found.get(ids[row]) == scored


def test_month_five_alone_is_flagged_in_the_cost_table(database, engine):
    with open_table(database, database.load("t", **MONTHS), engine, key=["month"]) as table:
        material, wages, vat = run_audit(table, audit_settings("total_cost", None))

    assert [r.dependent for r in (material, wages, vat)] == ["material_cost", "wages", "vat"]
    assert stored_pairs(material) == stored_pairs(vat) == [(3, 5), (4, 5)]
    assert flagged(material) == flagged(vat) == [5]
    assert (counts(wages), wages.pairs, wages.rows) == ((3, 0, 0, 2), (), ())
    [row] = material.rows
    assert (row.neighbours, row.impact, row.witness_key) == (2, 78_050_600, {"month": 3})
    assert (row.observed, row.expected) == ("680437000", "602386400")


def test_a_pair_has_the_distance_of_its_farthest_determinant(database):
    name = database.load("t", a=[2.5, 2.51], b=[18, 18], y=[25, 15])
    with open_table(database, name) as table:
        [pair] = audit(table, ["b", "a"], tolerance="0.05").pairs

    assert (pair.determinant_distance, pair.dependent_distance) == pytest.approx((1 / 251, 0.4))


def test_rows_that_are_not_finite_are_not_compared(database):
    nan = "'NaN'" if database.kind == "postgres" else "NULL"
    database.execute(
        "CREATE TABLE t(id int, x numeric(8,2), y float8); INSERT INTO t VALUES "
        f"(1,{nan},1),(2,0,50),(3,0,'NaN'),(4,0,'Infinity'),(5,0,52),(6,NULL,7)"
    )
    with open_table(database, "t") as table:
        assert counts(audit(table, tolerance="0.1")) == (1, 0, 4, 0)


def test_columns_without_a_known_value_compare_nothing(database):
    with open_table(database, database.load("t", x=[1, 1], y=[None, None])) as table:
        assert counts(audit(table)) == counts(audit(table, "y", "x")) == (0, 0, 2, 0)
        assert counts(audit(table, "y", "x", shard_size=ShardSize(1, 1))) == (0, 0, 2, 0)


BIG = 2**127 - 1
BOTH, POSTGRES, DUCKDB = ("postgres", "duckdb"), ("postgres",), ("duckdb",)
# The middle value is on the boundary of the first, and the last just past the middle one's.
EDGES = [
    (BOTH, "float4", SHARE, ["1", "0.95", "0.9024999"]),
    (BOTH, "float8", SHARE, ["1e308", "9.5e307", "9.024999999999998e307"]),
    (BOTH, "float8", {"relative": "0.5"}, ["2e-323", "1e-323", "0"]),
    (BOTH, "float8", {"absolute": "0.5"}, ["0.5", "1e-300", "-0.5"]),
    (BOTH, "int2", {"absolute": 32000}, [-32768, -768, 32767]),
    (BOTH, "int8", {"absolute": 1}, [2**63 - 1, 2**63 - 2, 2**63 - 4]),
    (BOTH, "decimal(38,0)", {"relative": "0.5"}, [8 * 10**37, 4 * 10**37, 2 * 10**37 - 1]),
    (BOTH, "decimal(4,4)", SHARE, ["-0.04", "-0.038", "-0.036"]),
    (BOTH, "date", {"within": "1d"}, ["5874897-12-31", "5874897-12-30", "0044-03-15"]),
    (BOTH, "time", {"within": "1s"}, ["24:00:00", "23:59:59", "23:59:57.999999"]),
    (BOTH, "interval", {"within": "1d"}, ["1 year", "359 days", "11 months 27 days 23:59:59"]),
    (BOTH, "interval", {"within": "1d"}, ["178000000 years 1 day", "178000000 years", "-1 day"]),
    (
        BOTH,
        "timestamptz",
        {"within": "1h"},
        ["2026-10-25 02:30+02", "2026-10-25 02:30+01", "2026-10-25 02:30:00.000001+00"],
    ),
    (
        BOTH,
        "timestamp",
        {"within": "1s"},
        ["200000-01-01 00:00:00", "200000-01-01 00:00:01", "200000-01-01 00:00:02.000001"],
    ),
    (POSTGRES, "numeric", SHARE, ["1e400", "9.5e399", "1e-400"]),
    (DUCKDB, "hugeint", {"absolute": 1}, [BIG, BIG - 1, BIG - 3]),
    (DUCKDB, "ubigint", {"absolute": 1}, [2**64 - 1, 2**64 - 2, 2**64 - 4]),
    (DUCKDB, "timestamp_s", {"within": "1s"}, [f"2026-01-01 00:00:0{s}" for s in (0, 1, 3)]),
    (
        DUCKDB,
        "timestamp_ns",
        {"within": "1s"},
        [f"2026-01-01 00:00:0{s}" for s in ("0.000000001", "1.000000001", "2.000000002")],
    ),
]


def test_every_type_is_exact_on_the_boundary(database):
    cases = [case[1:] for case in EDGES if database.kind in case[0]]
    for number, (data_type, _, values) in enumerate(cases):
        rows = ", ".join(f"({i}, '{v}', '{v}', 0)" for i, v in enumerate(values))
        database.execute(
            f"CREATE TABLE t{number}(id int, x {data_type}, y {data_type}, zero int); "
            f"INSERT INTO t{number} VALUES {rows}"
        )
    for number, (data_type, tolerance, _) in enumerate(cases):
        by_it = audit_settings("x", "id", tolerances={"x": tolerance})
        of_it = audit_settings("zero", "y", tolerances={"y": tolerance})
        with open_table(database, f"t{number}", key=["id"]) as table:
            for asked, pairs in ((by_it, [(0, 1)]), (of_it, [(0, 2), (1, 2)])):
                [result] = run_audit(table, asked, ShardSize(1, 3))
                assert run_audit(table, asked, ShardSize(3, 1)) == [result], data_type
                query = audit_pairs_query(table.snapshot, asked, result.dependent).subquery()
                listed = table.snapshot.rows(query.select().with_only_columns(query.c.left_id))
                assert sorted(stored_pairs(result)) == pairs, data_type
                assert len(listed) == len(pairs), data_type
                assert all(math.isfinite(row.score + row.impact) for row in result.rows)


def test_infinite_dates_are_not_compared(database):
    database.execute(
        "CREATE TABLE t(x date, y timestamp); INSERT INTO t VALUES ('infinity', '2026-01-01'), "
        "('9999-12-31', '-infinity'), ('9999-12-31', '2026-01-01'), ('9999-12-31', '2026-01-01')"
    )
    with open_table(database, "t") as table:
        assert counts(audit(table)) == (1, 0, 2, 0)


def test_same_uses_the_equality_of_the_source(database):
    database.execute(
        "CREATE TABLE t(g interval, h float8, x int, y int); INSERT INTO t VALUES "
        "('1 month', 0, 1, 1), ('30 days', '-0', 1, 2), (NULL, 'NaN', 1, 1), (NULL, 'NaN', 1, 1)"
    )
    with open_table(database, "t") as table:
        assert counts(audit(table, same=["g", "h"], shard_size=ShardSize(1, 1))) == (2, 1, 0, 0)


def test_shards_keep_together_what_a_collation_makes_equal(duckdb_database):
    duckdb_database.execute(
        "CREATE TABLE t(g text COLLATE nocase, x int, y int); INSERT INTO t "
        "SELECT chr((65 + range % 26 + 32 * (range // 26))::int), 1, range FROM range(52)"
    )
    with open_table(duckdb_database, "t") as table:
        assert counts(audit(table, same="g", shard_size=ShardSize(10, 10))) == (26, 26, 0, 0)


def test_a_category_is_flagged_against_a_clear_majority(database):
    cities = ["Ely"] * 5 + ["Eli", "Rye", "Rye"]
    name = database.load("t", id=range(8), x=[1] * 6 + [2] * 2, y=cities)
    with open_table(database, name, key=["id"]) as table:
        [row] = audit(table).rows

    assert (row.row_key, row.observed, row.expected) == ({"id": 5}, "Eli", "Ely")


def ledger(rows, seed=1):
    """Amounts with 5% noise; every 200th is tripled."""
    chance = random.Random(seed)
    x = [round(chance.lognormvariate(3, 1), 1) for _ in range(rows)]
    y = [round(v * chance.gauss(1, 0.05) * (1 if i % 200 else 3), 2) for i, v in enumerate(x)]
    ids = [f"é{n}" if n % 2 else f"Z{n}" for n in range(rows)]
    return {"id": ids, "x": x, "y": y, "g": [chance.choice("ab") for _ in x], "z": [0] * rows}


def test_planted_errors_stand_out_from_noise(database):
    with open_table(database, database.load("t", **ledger(4000)), key=["id"]) as table:
        result = audit(table)

    planted = {f"Z{n}" for n in range(0, 4000, 200)}
    assert len(planted & set(flagged(result)[:20])) >= 18
    assert result.flagged_rows <= 25
    assert result.violating_pairs > result.close_pairs / 2


@pytest.mark.parametrize(
    "layout", [{"determinant": "x"}, {"determinant": ["z", "x"], "same": "g", "max_rows": 5}]
)
def test_shards_change_nothing_and_cost_no_scans(database, layout):
    asked, steps = audit_settings(**layout, max_pairs=50, min_score=2), []
    name, budget = database.load("t", **ledger(6000)), Budget(progress=steps.append)
    with open_table(database, name, budget=budget, key=["id"]) as table:
        [whole] = run_audit(table, asked)
        table.snapshot = watched = Watched(table.snapshot)
        [cut] = run_audit(table, asked, ShardSize(700, 2000))

    assert has_step(steps, "part 9 of")
    assert watched.sent.count("batches") == 2
    assert cut == whole
    assert len(whole.pairs) == 50
    assert len(whole.rows) == min(asked.max_rows, whole.flagged_rows)


@pytest.mark.parametrize(
    "layout",
    [
        {"determinant": "z", "dependent": ["y", "g"], "min_score": 0.5},
        {"determinant": "x", "tolerances": {"x": {"relative": 0.5}}, "same": "g"},
        {"determinant": "x", "min_score": 2},
        {"determinant": ["x", "y"], "dependent": ["g", "z"], "tolerance": 0.3, "min_score": 1},
    ],
)
def test_an_oversized_shard_changes_nothing_in_the_result(database, layout):
    asked, steps = audit_settings(**layout, max_pairs=300, max_rows=200), []
    name, budget = database.load("t", **ledger(5000)), Budget(progress=steps.append)
    with open_table(database, name, budget=budget, key=["id"]) as table:
        whole = run_audit(table, asked)
        in_ranges = run_audit(table, asked, ShardSize(5000, 3000))

    assert sum("oversized" in step for step in steps) >= 8
    assert in_ranges == whole
    assert whole[0].rows and whole[0].pairs


def has_step(steps, words):
    return any(words in step for step in steps)


def test_each_flagged_row_gets_a_pair_before_any_gets_two(database):
    y = [100] * 20 + [101.5, 500, 900]
    with open_table(database, database.load("t", id=range(23), x=[1] * 23, y=y), key="id") as table:
        result = audit(table, max_pairs=4)

    assert flagged(result) == [22, 21]
    assert [right for _, right in stored_pairs(result)] == [22, 21, 22, 21]


def test_a_fingerprint_changes_only_with_the_audited_values(database):
    def fingerprint(wrong, note):
        name = database.load("t", x=[1] * 4, y=[5, 5, 5, wrong], note=[note] * 4)
        with open_table(database, name) as table:
            return audit(table).rows[0].fingerprint

    assert fingerprint(9, "a") == fingerprint(9, "b") != fingerprint(8, "a")


def test_a_view_without_a_key_gets_counts_alone(database):
    database.load("t", **MONTHS)
    database.execute("CREATE VIEW v AS SELECT * FROM t")
    asked = audit_settings("total_cost", "net")
    with open_table(database, "v", computed={"net": "material_cost - vat"}) as table:
        [result] = run_audit(table, asked)
        assert run_audit(table, asked, ShardSize(5, 2)) == [result]
        listed = table.snapshot.rows(audit_pairs_query(table.snapshot, asked, "net"))

    assert (result.violating_pairs, result.flagged_rows, len(listed)) == (2, 1, 2)
    assert result.rows == result.pairs == ()


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"dependent": "yy"}, "no column 'yy'"),
        ({"dependent": "level", "tolerances": {"level": SHARE}}, "cannot take that tolerance"),
        ({"dependent": "day", "tolerances": {"day": AMOUNT}}, "cannot take that tolerance"),
        ({"tolerances": {"y": {"within": "1d"}}}, "cannot take that tolerance"),
        ({"tolerances": {"day": {"within": "1d"}}}, "neither a determinant nor a dependent"),
        ({"dependent": None, "same": "y"}, "nothing to check"),
        ({"dependent": "x"}, "only one of"),
    ],
)
def test_settings_that_do_not_suit_the_table_are_refused(database, wrong, message):
    database.execute(
        "CREATE TYPE lvl AS ENUM ('low', 'high'); CREATE TABLE t(x int, y int, level lvl, day date)"
    )
    with open_table(database, "t") as table, pytest.raises(UsageError, match=message):
        check_audit(table.snapshot, audit_settings(**wrong))


def test_an_audit_that_was_not_made_has_a_reason_and_no_counts():
    [result] = unchecked_audit(audit_settings(dependent=None), "The source is down.")

    assert (result.dependent, result.reason) == ("*", "The source is down.")
    assert result.flagged_rows is None


@pytest.mark.slow
def test_rows_wider_than_planned_go_to_disk(duckdb_database):
    duckdb_database.execute(
        "CREATE VIEW v AS SELECT repeat('g', 3000) || range // 2 AS g, 1 AS x, range % 2 AS y "
        "FROM range(160000)"
    )
    with open_table(duckdb_database, "v", budget=Budget(memory_bytes=450 * 10**6)) as table:
        assert counts(audit(table, same="g")) == (80_000, 80_000, 0, 0)


def test_ties_that_outgrow_the_memory_are_audited(duckdb_database):
    rows = 1_500_000
    duckdb_database.execute(
        f"CREATE VIEW v AS SELECT range AS id, 1 AS x, 1 + (range = 7)::int AS y FROM range({rows})"
    )
    budget = Budget(memory_bytes=300 * 10**6)
    with open_table(duckdb_database, "v", "hybrid", budget=budget, key=["id"]) as table:
        result = audit(table)

    assert counts(result) == (rows * (rows - 1) // 2, rows - 1, 0, 0)
    assert flagged(result) == [7]


def test_long_keys_make_shards_smaller(database):
    database.execute(
        "CREATE TABLE t AS SELECT i AS short, repeat('k', 1000) || i AS long, i AS x, 1 AS y "
        "FROM generate_series(1, 30000) AS series(i)"
    )
    steps = []

    def audited(key):
        budget = Budget(memory_bytes=100 * 10**6, progress=steps.append)
        with open_table(database, "t", budget=budget, key=[key]) as table:
            return audit(table)

    whole = audited("short")
    assert not has_step(steps, "part 2 of")
    assert audited("long") == whole
    assert has_step(steps, "part 2 of") and not has_step(steps, "oversized")


@pytest.mark.parametrize(("letters", "is_oversized"), [(10, False), (2000, True)])
def test_a_shard_is_held_only_if_its_texts_can_be_copied(letters, is_oversized):
    batches = iter([pa.record_batch({"text": ["t" * letters] * 1000})] * 10)

    with read_shard(batches, {}, 10_000, 200, Budget(memory_bytes=30 * 10**6)) as rows:
        assert isinstance(rows, OversizedShard) == is_oversized


def test_a_few_long_texts_are_spread_over_many_ranges():
    notes = [None if row % 20 else f"{row:01000}" for row in range(20_000)]
    batches = iter([pa.record_batch({"note": notes})])
    encoding = ColumnEncoding(Column("note", "text", "text"), None)

    with (
        sorted_on_disk(batches, {}, RangeSize(5000, 100_000), Budget()) as oversized,
        oversized.by("note", encoding) as sorted_shard,
    ):
        known = [
            len(range_number["note"].drop_null()) for range_number in sorted_shard.ranges.tables()
        ]

    assert sum(known) == 1000
    assert max(known) < 200
