from datetime import date, datetime, time

import numpy as np
import pytest

from tablelaw.compute.rounding import decimal_places
from tablelaw.compute.sample import as_floats
from tests.support.tables import open_table


def sample_of(database, name="t"):
    with open_table(database, name) as table:
        return table.sample()


def test_a_small_table_is_read_whole_in_common_types(database):
    era = "(BC)" if database.kind == "duckdb" else "BC"
    database.execute(f"""
        CREATE TABLE t (n smallint, price numeric(9, 2), weight real, born date, seen timestamptz,
                        opens time, paid boolean, note text);
        INSERT INTO t VALUES
        (1, 1.10, 0.1, '2020-02-29', '2020-01-01 12:00:00.5+02', '09:30', true, repeat('é', 999)),
        (2, NULL, 'NaN', 'infinity', '0044-03-15 {era}', '24:00', NULL, '')
    """)

    sample = sample_of(database).sort_by("n")

    first, second = sample.to_pylist()
    seen, opens = datetime(2020, 1, 1, 10, 0, 0, 500_000), time(9, 30)
    assert [*first.values()] == [1, 1.1, 0.1, date(2020, 2, 29), seen, opens, "true", "é" * 256]
    assert np.isnan(second.pop("weight"))
    assert [*second.values()] == [2, None, None, None, None, None, ""]
    np.testing.assert_equal(as_floats(sample["opens"]), [34_200, np.nan])
    np.testing.assert_equal(as_floats(sample["born"]), [18_321 * 86_400, np.nan])


@pytest.mark.parametrize("place", [0, 1])
def test_a_large_table_gives_the_same_even_sample_in_any_row_order(database, place):
    cells = [f"i % 2 AS flag_{at}" for at in range(20)]
    cells[place] = "i"
    rows = f"SELECT {', '.join(cells)} FROM generate_series(1, 30000) AS s(i)"
    database.execute(f"CREATE TABLE t AS {rows}; CREATE TABLE u AS {rows} ORDER BY i DESC")

    sample = sample_of(database)

    assert len(sample) == 10_000
    assert sample.sort_by("i") == sample_of(database, "u").sort_by("i")
    assert as_floats(sample["i"])[:1000].mean() == pytest.approx(15_000, rel=0.1)


def test_a_table_of_one_repeated_row_has_a_sample(database):
    database.execute("CREATE TABLE t AS SELECT 7 AS n FROM generate_series(1, 100000)")

    assert sample_of(database)["n"].to_pylist() == [7] * 10_000


@pytest.mark.parametrize(
    ("values", "places"),
    [([1, 20, np.nan], 0), ([0.1 + 0.2, 5], 1), ([1234567.89, np.inf], 2), ([1 / 3], None)],
)
def test_decimal_places_are_read_from_the_values(values, places):
    assert decimal_places(np.array(values, float)) == places
