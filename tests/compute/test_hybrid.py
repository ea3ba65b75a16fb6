from dataclasses import asdict
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from random import Random

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.hybrid import reading
from tablelaw.compute.hybrid.encoding import Encoder
from tablelaw.errors import MemoryLimitError
from tablelaw.laws.dependency.search.complete import discover_all
from tests.support import oracle
from tests.support.counts import counts_of
from tests.support.tables import open_table


def assert_counts_equal_oracle(counts, table, ignore_nulls, max_size=3):
    """Each dependency is judged at its own count of violations, just under it, and far under."""
    names, width = [*table, oracle.ROW], len(table)
    for size in range(max_size + 1):
        for determinant in combinations(range(width), size):
            named = [names[column] for column in determinant]
            expected = [oracle.class_sums(table, named, y, ignore_nulls) for y in names]
            violating = np.array([sums["rows"] - sums["majority_rows"] for sums in expected])
            sets = column_sets.pack([determinant] * len(names), width)
            asked = column_sets.pack([range(len(names))], width)
            for allowed in (violating // 3, np.maximum(violating - 1, 0), violating):
                verdicts = counts.judge(sets[:1], asked, allowed, ignore_nulls=ignore_nulls)
                [accepted] = column_sets.to_flags(verdicts.accepted, width)
                assert accepted.tolist() == (violating <= allowed).tolist()
            sums = asdict(counts.class_sums(sets, np.arange(len(names)), ignore_nulls=ignore_nulls))
            for field, values in sums.items():
                assert values.tolist() == pytest.approx([float(each[field]) for each in expected])


@given(oracle.tables(4), st.booleans(), st.booleans())
def test_counts_equal_brute_force(table, merged, ignore_nulls):
    assert_counts_equal_oracle(counts_of(table, merged=merged), table, ignore_nulls)


@pytest.mark.parametrize("merged", [False, True])
@pytest.mark.parametrize("ignore_nulls", [False, True])
def test_counts_are_exact_where_the_first_chunks_mislead(merged, ignore_nulls):
    random = Random(0)
    group = [row // random.choice([3, 40]) for row in range(6000)]
    table = {
        "group": [None if random.random() < 0.02 else value for value in group],
        "dirty_at_first": [random.choice([None, 1, 2, 3]) if r < 900 else 0 for r in range(6000)],
        "dirty_at_last": [random.randrange(9) if r > 5000 else None for r in range(6000)],
    }

    assert_counts_equal_oracle(counts_of(table, merged=merged), table, ignore_nulls, 2)


@pytest.mark.parametrize(("merged", "ignore_nulls"), [(False, False), (True, True)])
def test_skewed_dependents_are_judged_exactly_at_their_allowance(merged, ignore_nulls):
    random = Random(0)
    groups = [random.randrange(200) for _ in range(6000)]
    table = {
        "group": groups,
        "part": [random.choice([None, *range(9)]) for _ in groups],
        "nearly_unique": [random.randrange(200) for _ in groups],
    }
    for flag in range(18):
        others = [[1], [1, 2], [None]][flag % 3]
        shares = (0.8 if group % 18 == flag else 0.1 for group in groups)
        table[f"f{flag}"] = [random.choice(others) if random.random() < s else 0 for s in shares]
    table = {name: values + values[:500] for name, values in table.items()}
    counts, names = counts_of(table, merged=merged), list(table)
    determinant = column_sets.pack([[0, 1]], len(names))
    asked = column_sets.pack([range(len(names))], len(names))
    sums = [oracle.class_sums(table, names[:2], name, ignore_nulls) for name in names]
    violating = np.array([each["rows"] - each["majority_rows"] for each in sums] + [0])

    at, under = (
        counts.judge(determinant, asked, allowed, ignore_nulls=ignore_nulls).accepted
        for allowed in (violating, np.maximum(violating - 1, 0))
    )

    assert column_sets.members(at) == column_sets.members(asked)
    assert column_sets.members(under) == [tuple(np.flatnonzero(violating[:-1] == 0))]


@pytest.mark.parametrize(("merged", "ignore_nulls"), [(False, False), (True, True)])
def test_long_determinants_that_share_columns_are_counted_exactly(merged, ignore_nulls):
    """The rows fill over four words, and the longer determinants do not fit into one."""
    random, width = Random(0), 40
    originals = [[random.randrange(1000) for _ in range(width)] for _ in range(300)]
    rows = [
        [random.choice([None, 0, 1]) if random.random() < 0.03 else value for value in row]
        for row in random.choices(originals, k=700)
    ]
    table = {f"c{c}": [row[c] for row in rows + rows[:50]] for c in range(width)}
    counts, names = counts_of(table, merged=merged), [*table, oracle.ROW]
    stems = [random.sample(range(width), size) for size in (1, 3, 8, 12)]
    determinants = [{*stem, extra} for stem in stems for extra in random.sample(range(width), 8)]
    dependents = np.array([random.randrange(width + 1) for _ in determinants])

    sums = counts.class_sums(
        column_sets.pack(determinants, width), dependents, ignore_nulls=ignore_nulls
    )

    expected = [
        oracle.class_sums(table, [names[c] for c in columns], names[dependent], ignore_nulls)
        for columns, dependent in zip(determinants, dependents, strict=True)
    ]
    for field, values in asdict(sums).items():
        assert values.tolist() == pytest.approx([float(each[field]) for each in expected])


@given(oracle.tables(), st.booleans())
def test_each_refusal_comes_with_the_agree_set_of_a_real_pair(table, merged):
    width, rows = len(table), list(zip(*table.values(), strict=True))
    real = {tuple(c for c in range(width) if u[c] == v[c]) for u, v in combinations(rows, 2)}
    asked = column_sets.pack([range(1, width + 1)], width)

    verdicts = counts_of(table, merged=merged).judge(column_sets.pack([[0]], width), asked, 0)

    agree_sets = column_sets.members(verdicts.agree_sets)
    assert set(agree_sets) <= real
    for refused in column_sets.members(asked & ~verdicts.accepted)[0]:
        assert any(0 in agreed and refused not in agreed for agreed in agree_sets)


TEXT = st.text("a\0é", max_size=20)
VALUES = {
    pa.bool_(): st.booleans(),
    pa.int8(): st.integers(-128, 127),
    pa.int64(): st.integers(-(2**63), 2**63 - 1),
    pa.float32(): st.sampled_from([0.0, 1.5, float("inf")]),
    pa.date32(): st.sampled_from([date.min, date.max]),
    pa.decimal128(38, 0): st.sampled_from([1, 1 + 2**64, -1]).map(Decimal),
    pa.string(): TEXT,
    pa.large_string(): TEXT,
    pa.binary(): st.binary(max_size=10),
    pa.null(): st.none(),
}


def encode(column):
    return np.concatenate(list(map(Encoder().encode, column.chunks)))


def first_appearances(values):
    codes = {None: 0}
    return [codes.setdefault(value, len(codes)) for value in values]


@pytest.mark.parametrize("arrow_type", VALUES, ids=str)
@settings(max_examples=15)
@given(data=st.data())
def test_values_are_numbered_across_sliced_batches(arrow_type, data):
    values = 2 * data.draw(st.lists(st.none() | VALUES[arrow_type], max_size=15))
    array, cut = pa.array(values, arrow_type), data.draw(st.integers(0, len(values)))

    assert encode(pa.chunked_array([array[:cut], array[cut:]])).tolist() == first_appearances(
        values
    )


def test_many_values_outgrow_the_table_and_share_hashes():
    random = Random(0)
    values = [f"customer {random.randrange(400_000)}" for _ in range(400_000)]
    batches = pa.chunked_array([values[:100], values[100:70_000], values[70_000:]])

    assert encode(batches).tolist() == first_appearances(values)


@settings(max_examples=8)
@given(table=oracle.tables(), allowed_rows=st.integers(0, 2))
def test_engines_discover_what_brute_force_does(database, engine, table, allowed_rows):
    max_error = Fraction(allowed_rows, oracle.row_count(table))

    with open_table(database, database.load("t", **table), engine) as opened:
        found = discover_all(opened.counts(list(table)), max_error, 0, opened.budget)

    assert {
        (each.determinant, each.dependent): each.violating_rows for each in found.dependencies
    } == oracle.minimal_dependencies(table, max_error)
    assert {key.columns: key.duplicate_rows for key in found.keys} == oracle.minimal_keys(
        table, max_error
    )


@pytest.mark.parametrize(("copies", "grouped"), [(1, False), (3, True)])
def test_the_database_groups_rows_that_repeat(database, copies, grouped):
    table = {"a": [1, 1, 2, None] * copies + [3], "b": ["x", "y", None, None] * copies + ["x"]}
    steps = []

    with open_table(
        database, database.load("t", **table), budget=Budget(progress=steps.append)
    ) as t:
        counts = reading.hybrid_counts(t.snapshot, ["a", "b"], t.budget, probed_rows=4)

    assert (steps[-1], len(steps)) == ("reading, 5 rows", 1 + grouped)
    assert [column.null_count for column in counts.columns] == [copies, 2 * copies]
    assert_counts_equal_oracle(counts, table, ignore_nulls=False)


def test_a_table_that_will_not_fit_is_refused_while_it_is_read(duckdb_database):
    duckdb_database.execute("CREATE VIEW t AS SELECT range AS a FROM range(1000000000)")

    with open_table(duckdb_database, "t") as table, pytest.raises(MemoryLimitError):
        reading.hybrid_counts(table.snapshot, ["a"], Budget(memory_bytes=50 * 10**6))
