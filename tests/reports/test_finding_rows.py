"""`tablelaw export ID`: the whole rows behind a finding."""

import csv
import io
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow.parquet as pq
import pytest

from tablelaw.errors import UsageError
from tests.reports.test_exports import command, run
from tests.support.cli import stored

ORDERS = {
    "id": [1, 2, 3, 4],
    "zip": ["01", "01", "01", "02"],
    "city": ["Ely", "Ely", "=Rye", "Hull"],
    "amount": [Decimal("1.25"), Decimal(2), Decimal("-3.5"), None],
    "day": [date(2026, 1, n) for n in range(1, 5)],
    "paid": [True, True, False, None],
}


def ids_by_name(folder):
    return dict(stored(folder, "SELECT name, finding_id FROM current_rules"))


def exported(folder, finding_id):
    command("export", finding_id[:8], "-o", folder / "rows.parquet", "-c", folder / "tablelaw.yml")
    return pq.read_table(folder / "rows.parquet").to_pylist()


def order(number, prefix=""):
    return {prefix + name: values[number - 1] for name, values in ORDERS.items()}


@pytest.mark.parametrize("key", [["id"], ["zip", "day"], []])
def test_each_row_comes_whole_and_typed_with_its_witness(database, tmp_path, key):
    database.load("orders", **ORDERS)
    rules = [
        {"name": "cities", "determinant": ["zip"], "dependent": "city"},
        {"name": "zips", "unique": ["zip"], "where": "id > 1"},
        {"name": "amounts", "column": "amount", "min": 2},
        {"name": "holds", "unique": ["id"]},
    ]
    run(tmp_path, database, [{"name": "orders", "key": key, "rules": rules}], discovery=False)

    found = {name: exported(tmp_path, id_) for name, id_ in ids_by_name(tmp_path).items()}

    expected = {
        "cities": [order(3) | {"expected city": "Ely"} | order(1, "witness ")],
        "zips": [order(3) | order(2, "witness ")],
        "amounts": [order(1), order(3)],
        "holds": [],
    }
    for name, rows in expected.items():
        pairs = zip(found[name], rows, strict=True)
        assert [{column: row[column] for column in own} for row, own in pairs] == rows


def test_rows_go_to_a_workbook_or_csv_even_from_a_view_with_no_key(database, tmp_path):
    database.load("orders", **ORDERS)
    database.execute("CREATE VIEW seen AS SELECT *, 'infinity'::date AS due FROM orders")
    rules = [{"name": "rows", "check": "amount > 0"}, {"name": "count", "row_count": {"min": 9}}]
    config = run(tmp_path, database, [{"name": "seen", "rules": rules}], discovery=False)
    ids = ids_by_name(tmp_path)

    command("export", ids["rows"], "-o", tmp_path / "rows.xlsx", "-c", config)
    [as_csv] = csv.DictReader(io.StringIO(command("export", ids["rows"], "-c", config)))

    assert list(openpyxl.load_workbook(tmp_path / "rows.xlsx").active.values) == [
        (*ORDERS, "due"),
        (3, "01", "=Rye", -3.5, datetime(2026, 1, 3), False, "infinity"),
    ]
    assert (as_csv["city"], Decimal(as_csv["amount"])) == ("'=Rye", Decimal("-3.5"))
    with pytest.raises(UsageError, match="table as a whole"):
        command("export", ids["count"], "-c", config)


def test_an_audit_and_a_discovered_law_give_their_rows(duckdb_database, tmp_path):
    net = [100.0 + n / 10 for n in range(400)]
    vat = [value / 5 * (10 if n == 70 else 1) for n, value in enumerate(net)]
    city = ["Rye" if n == 9 else f"city {n % 10}" for n in range(400)]
    duckdb_database.load(
        "ledger", id=range(400), net=net, vat=vat, zip=[n % 20 for n in range(400)], city=city
    )
    audit = {"name": "vat", "determinant": ["net"], "dependent": ["vat"]}
    run(tmp_path, duckdb_database, [{"name": "ledger", "key": ["id"], "audits": [audit]}])
    [(audited,)] = stored(tmp_path, "SELECT finding_id FROM current_audits")
    [(found,)] = stored(
        tmp_path, "SELECT finding_id FROM current_findings WHERE label = 'zip → city'"
    )

    [flagged], [odd] = exported(tmp_path, audited), exported(tmp_path, found)

    assert (flagged["id"], flagged["vat"], flagged["city"]) == (70, vat[70], "city 0")
    assert flagged["witness vat"] == vat[flagged["witness id"]] == pytest.approx(21.4, rel=0.01)
    assert flagged["expected vat"] == pytest.approx(21.4, rel=0.01)
    assert (odd["id"], odd["witness zip"], odd["witness city"]) == (9, 9, "city 9")
    with pytest.raises(UsageError, match="is the source"):
        command("export", found, "-o", duckdb_database.url, "-c", tmp_path / "tablelaw.yml")
