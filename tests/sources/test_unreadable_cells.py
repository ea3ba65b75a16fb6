"""A few bad cells do not change what a column is, and distinct values are never merged."""

import csv
from datetime import date
from decimal import Decimal

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

import tablelaw
from tablelaw.sources.unreadable import unreadable_cells
from tests.support.sources import open_snapshot, row_keys

PLACEHOLDERS = ["N/A", "n/a", "NULL", "-", "?", "#DIV/0!", "#REF!", "#N/A", "Err:502", "0000-00-00"]


def german(text):
    return text.translate(str.maketrans(",.", ".,"))


# Each takes the digits of an amount, such as 1,200.00, and whether it is negative.
AMOUNTS = [
    lambda digits, minus: "-" * minus + digits.replace(",", ""),
    lambda digits, minus: german(digits) + "-" * minus,
    lambda digits, minus: f"({digits})" if minus else f"{digits} ",
    lambda digits, minus: f"{'-' * minus}${german(digits)}",
    lambda digits, minus: f"$ ({digits})" if minus else f"$ {digits}",
    lambda digits, minus: "\u2212" * minus + german(digits).replace(".", " ") + "\xa0€",
    lambda digits, minus: f"CHF {digits} {'CR' if minus else 'DR'}".replace(",", "'"),
    lambda digits, minus: ("-" if minus else "+") + digits,
]
DAYS = ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"]


@st.composite
def columns(draw):
    """The values of a column, and its cells."""
    kind = draw(st.sampled_from(["integer", "decimal", "date"]))
    if kind == "date":
        days = st.dates(date(1990, 1, 1), date(2040, 1, 1))
        values = [*draw(st.lists(days, min_size=10, max_size=20)), date(2026, 1, 31)]
        form = draw(st.sampled_from(DAYS))
        return kind, values, [value.strftime(form) for value in values]
    numbers = draw(st.lists(st.integers(-(10**9), 10**9), min_size=10, max_size=20))
    if kind == "integer":
        return kind, numbers, list(map(str, numbers))
    values, form = [Decimal(n) / 100 for n in numbers], draw(st.sampled_from(AMOUNTS))
    return kind, values, [form(f"{abs(value):,.2f}", value < 0) for value in values]


def saved(folder, cells, name="value"):
    with (folder / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("n", name), *enumerate(cells)])
    return folder / "t.csv"


def values_of(snapshot, name="value"):
    query = select(snapshot.relation.c[name]).order_by(snapshot.relation.c.n)
    assert duckdb.sql(snapshot.sql(query)).fetchall() == snapshot.rows(query)
    return [value for (value,) in snapshot.rows(query)]


def distinct(snapshot, name="value"):
    exact = snapshot.as_written()
    return len(exact.rows(select(exact.relation.c[name]).distinct()))


@settings(max_examples=30)
@given(columns(), st.lists(st.sampled_from([*PLACEHOLDERS, ""]), max_size=5), st.data())
def test_bad_cells_leave_the_type_and_are_named_and_told_apart(tmp_path, column, bad, data):
    kind, values, cells = column
    for text in bad + data.draw(st.sampled_from([[], ["about 12"]])):
        place = data.draw(st.integers(0, len(cells)))
        values.insert(place, None)
        cells.insert(place, text)
    pairs = list(zip(values, cells, strict=True))
    expected = [({"_row": n}, c) for n, (v, c) in enumerate(pairs, 1) if v is None and c]

    with open_snapshot(saved(tmp_path, cells)) as snapshot:
        found = snapshot.column("value")
        assert (found.kind, values_of(snapshot)) == (kind, values)
        assert unreadable_cells(snapshot, "value", 100) == expected
        assert found.unreadable_cells == len(expected)
        assert found.unreadable_rows == tuple(key["_row"] for key, _ in expected[:5])
        assert distinct(snapshot) == len(set(cells))


@pytest.mark.parametrize("bad", ["N/A", "see note"])
@pytest.mark.parametrize("place", [0, 4000])
def test_it_does_not_matter_where_the_bad_cells_are(tmp_path, bad, place):
    cells = [str(n) for n in range(5000)]
    cells[place : place + 400] = [bad] * 400

    with open_snapshot(saved(tmp_path, [*cells, "0.5", "pending"])) as snapshot:
        assert snapshot.column("value").unreadable_cells == 401
        assert values_of(snapshot)[-3:] == [4999, Decimal("0.5"), None]


@pytest.mark.parametrize(
    "odd",
    [["007"], ["A17"], ["+49"], ["red"] * 20, ["$5.00"] * 20 + ["€5.00"] * 20],
    ids=["leading zeros", "code", "plus", "many words", "two currencies"],
)
def test_codes_and_mixtures_stay_text(tmp_path, odd):
    cells = [*odd, *map(str, range(100))]

    with open_snapshot(saved(tmp_path, cells)) as snapshot:
        assert values_of(snapshot) == cells


@pytest.mark.parametrize(
    ("name", "cells", "count"),
    [
        ("section", ["1.0", "1.00", "1.1", "1.10", "2"], 5),
        ("section", [f"{n}.10" for n in range(3000)] + ["1.1"], 3001),
        ("part_no", ["1.1", "1.10", "1.1", "N/A"], 3),
        ("price", ["7.5", "7.50", "7.5", "N/A"], 2),
    ],
)
def test_two_spellings_of_a_number_differ_only_in_an_identifier(tmp_path, name, cells, count):
    with open_snapshot(saved(tmp_path, cells, name)) as snapshot:
        assert (snapshot.column(name).kind, distinct(snapshot, name)) == ("decimal", count)


def test_placeholders_in_a_key_name_their_rows(tmp_path):
    with open_snapshot(saved(tmp_path, ["1", "?", "N/A"]), key=["value"]) as snapshot:
        assert row_keys(snapshot) == [{"value": "1"}, {"value": "?"}, {"value": "N/A"}]
        assert row_keys(snapshot.as_written()) == row_keys(snapshot)


def test_a_filter_applies_to_the_cells_that_are_listed(tmp_path):
    with open_snapshot(saved(tmp_path, ["?", "1", "-"]), where="n > 0") as snapshot:
        assert unreadable_cells(snapshot, "value", 9) == [({"_row": 3}, "-")]


@pytest.mark.parametrize("engine", ["hybrid", "pushdown"])
def test_keys_and_dependencies_tell_placeholders_apart(tmp_path, engine):
    path = tmp_path / "t.csv"
    path.write_text("id,sku,price\n1,a,N/A\n?,a,N/A\nN/A,a,#REF!\n,b,7\n")
    rules = [{"unique": ["id"]}, {"determinant": ["sku"], "dependent": "price"}]

    result = tablelaw.profile(path, rules=rules, engine=engine, keep="all", max_error=0)

    assert [rule.violating_rows for rule in result.rules] == [0, 1]
    assert result.rules[1].violations[0].observed == "#REF!"
    assert [column.distinct_count for column in result.columns] == [3, 2, 3]


@pytest.mark.parametrize("form", [0, 1, 2, 3])
@pytest.mark.parametrize("bad", ["net", "vat"])
def test_an_audit_finds_the_wrong_amount_beside_a_bad_cell(tmp_path, form, bad):
    rows = [{"id": n, "net": 1000 + n % 20 * 250, "vat": 200 + n % 20 * 50} for n in range(1, 201)]
    rows[69]["vat"] *= 10
    for row in rows:
        row |= {name: AMOUNTS[form](f"{row[name]:,.2f}", True) for name in ("net", "vat")}
    rows[9][bad] = "#DIV/0!"
    with (tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows), ["End of report"]])
    audit = {"name": "vat", "determinant": ["net"], "dependent": ["vat"], "tolerance": 0.01}

    result = tablelaw.profile(tmp_path / "t.csv", audits=[audit], kinds=["key"])

    assert result.audits[0].passed is False
    assert {"_row": 70} in [row.row_key for row in result.audits[0].rows]
    assert [(each.kind, each.message) for each in result.observations] == [
        ("file_notice", "A footer of 1 line was left out."),
        ("unreadable_cells", f"{bad} has 1 cell with no number, in the file's data row 10."),
    ]


def test_every_search_works_on_columns_with_bad_cells(tmp_path):
    rows = [
        [str(n), f"({n * 7 % 90}.50)", f"{n % 28 + 1}.02.2026", f"{n % 24}:30", f"{n}.5e-03"]
        for n in range(300)
    ]
    for place in range(5):
        rows[place * 50 + 9][place] = "#N/A"
    (tmp_path / "t.csv").write_text("\n".join(map(",".join, [list("abcde"), *rows])))

    result = tablelaw.profile(tmp_path / "t.csv", tolerance=0.01)

    assert result.status == "ok"
    assert result.observations[0].row_count == 5
