import pandas
import pyarrow
import pytest

import tablelaw

ORDERS = {
    "id": list(range(300)),
    "sku": [f"s{row % 12}" for row in range(300)],
    "brand": ["odd" if row == 7 else f"b{row % 12 // 3}" for row in range(300)],
}


@pytest.mark.parametrize("make", [pyarrow.table, pandas.DataFrame])
def test_data_in_memory_is_profiled_and_nothing_is_stored(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    found = tablelaw.profile(make(ORDERS))

    [dependency] = found.dependencies
    assert (dependency.determinant, dependency.dependent, dependency.g3) == (
        ("sku",),
        "brand",
        1 / 300,
    )
    assert [key.columns for key in found.keys] == [("id",)]
    assert [(s.row_key, s.observed, s.expected) for s in found.suspects] == [
        ({"_row": 8}, "odd", "b2")
    ]
    assert list(tmp_path.iterdir()) == []


def test_settings_of_the_configuration_apply(database):
    database.load("orders", **ORDERS)

    found = tablelaw.profile(
        database.url, "orders", where="id > 7", exclude=["id"], rules=[{"unique": ["sku"]}]
    )

    assert [dependency.violating_rows for dependency in found.dependencies] == [0]
    assert [(rule.passed, rule.violating_rows) for rule in found.rules] == [(False, 280)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"table": "order"}, "Did you mean 'orders'"),
        ({}, "Name one of the 2 tables"),
        ({"table": "orders", "max_error": 1.5}, "max_error: should be less than 1"),
        ({"table": "orders", "exclude": ["bran"]}, "Did you mean 'brand'"),
        ({"table": "orders", "wher": "true"}, "Did you mean 'where'"),
    ],
)
def test_a_mistake_is_raised(duckdb_database, arguments, message):
    duckdb_database.load("orders", **ORDERS)
    duckdb_database.load("other", id=[1])

    with pytest.raises(tablelaw.TablelawError, match=message):
        tablelaw.profile(duckdb_database.url, **arguments)
