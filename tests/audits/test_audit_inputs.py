"""An audit passes only if it compared something, in the way that was asked for."""

from datetime import date

import pytest
from typer.testing import CliRunner

import tablelaw
from tablelaw.audits.tolerance.audit import run_audit
from tablelaw.audits.tolerance.pair_queries import audit_pairs_query
from tablelaw.cli.app import app
from tablelaw.compute.shard_size import ShardSize
from tablelaw.errors import UsageError
from tests.support.audits import audit, audit_settings, counts, flagged
from tests.support.cli import stored, write_config
from tests.support.tables import open_table

NET = [1000 + row for row in range(40)]
VAT = [net * (2 if row == 7 else 0.2) for row, net in enumerate(NET)]
AS_TEXT = {
    "one placeholder": lambda numbers: ["N/A", *map(str, numbers[1:])],
    "accounting": lambda numbers: [f"{number:.2f}-".replace(".", ",") for number in numbers],
    "currency": lambda numbers: [f"${number:,.2f}" for number in numbers],
    "only placeholders": lambda numbers: ["#REF!"] * len(numbers),
}


def audited(database, columns, determinant="net", dependent="vat", **more):
    rows = len(next(iter(columns.values())))
    with open_table(database, database.load("t", id=range(rows), **columns), key="id") as table:
        results = run_audit(table, audit_settings(determinant, dependent, **more))
    return {result.dependent: result for result in results}


@pytest.mark.parametrize("spelling", AS_TEXT)
@pytest.mark.parametrize("name", ["net", "vat"])
def test_numbers_held_as_text_leave_the_audit_unchecked(duckdb_database, name, spelling):
    columns = {"net": NET, "vat": VAT}
    columns[name] = AS_TEXT[spelling](columns[name])
    result = audited(duckdb_database, columns)["vat"]

    assert f"{name!r} is text" in result.reason
    assert result.flagged_rows is None


def test_a_default_dependent_that_turned_to_text_does_not_vanish(database):
    columns = {"net": NET, "vat": AS_TEXT["one placeholder"](VAT), "tax": VAT, "note": ["a"] * 40}
    results = audited(database, columns, dependent=None)

    assert [*results] == ["vat", "tax"]
    assert "'vat' is text" in results["vat"].reason
    assert (results["tax"].reason, flagged(results["tax"])) == (None, [7])


@pytest.mark.parametrize(
    ("name", "text", "more"),
    [
        ("zip", "10115", {}),
        ("area", "030", {}),
        ("floor", "3", {"tolerances": {"floor": {"absolute": 0}}}),
    ],
)
def test_codes_of_digits_are_compared_as_text(duckdb_database, name, text, more):
    result = audited(duckdb_database, {name: [text] * 40, "vat": VAT}, name, **more)["vat"]

    assert (result.reason, flagged(result)) == (None, [7])


def test_a_tolerance_that_no_column_can_take_is_not_dropped(duckdb_database):
    columns = {"net": ["low", "low"], "vat": ["some", "some"]}

    assert "applies to no column" in audited(duckdb_database, columns, tolerance=0.01)["vat"].reason
    assert audited(duckdb_database, columns)["vat"].reason is None


@pytest.mark.parametrize(
    ("vat", "words"),
    [([None, None], "no row has a value in 'net' and 'vat'"), ([1, 2], "no two rows are close")],
)
def test_an_audit_that_compared_nothing_is_unchecked(database, vat, words):
    assert words in audited(database, {"net": [1, 2], "vat": vat})["vat"].reason


@pytest.mark.parametrize("invoices", [["A100", "A100X"], ["A100", "A100X", "A-100"], [9000, 9001]])
def test_rows_that_agree_with_no_neighbour_are_all_flagged(database, invoices):
    rows = len(invoices)
    days = [date(2026, 3, 1 + row) for row in range(rows)]
    columns = {"vendor": ["v"] * rows, "amount": [9.5] * rows, "day": days, "invoice": invoices}
    asked = {"same": ["vendor", "amount"], "tolerances": {"day": {"within": "3d"}}}

    assert flagged(audited(database, columns, "day", "invoice", **asked)["invoice"]) == [
        *range(rows)
    ]


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        *((name, 2) for name in ("vendor_no", "VendorNum", "CustomerID", "l_suppkey", "vendor")),
        *((name, 6) for name in ("paid", "num_items", "invoice_total", "grid")),
    ],
)
def test_identifiers_are_equal_or_not(duckdb_database, name, pairs):
    columns = {name: [5001, 5001, 5002, 5002], "vat": [1, 1, 9, 9]}

    assert audited(duckdb_database, columns, name)["vat"].close_pairs == pairs


def test_an_identifier_takes_a_tolerance_of_its_own_and_is_no_default_dependent(database):
    columns = {"row_no": [5001, 5002], "shop_id": [1, 7], "vat": [1, 1]}
    results = audited(database, columns, "row_no", None, tolerances={"row_no": {"absolute": 1}})

    assert {name: result.close_pairs for name, result in results.items()} == {"vat": 1}


def test_same_needs_no_determinant(database):
    name = database.load("t", id=range(8), g=[1] * 4 + [2] * 4, y=[5, 5, 5, 50, 9, 9, 9, 9])
    with open_table(database, name, key="id") as table:
        result = audit(table, [], same="g")
        listed = table.snapshot.rows(
            audit_pairs_query(table.snapshot, audit_settings([], same="g"), "y")
        )
        assert audit(table, [], same="g", shard_size=ShardSize(4, 3)) == result

    assert (counts(result), flagged(result), len(listed)) == ((12, 3, 0, 0), [3], 3)
    with pytest.raises(UsageError, match="give determinant or same"):
        audit_settings([])


def test_a_large_amount_comes_before_a_trifle_with_a_higher_score(database):
    vat = [1] * 5 + [30] + [100_000] * 5 + [150_000] + [100_000] * 5 + [104_000]
    result = audited(database, {"net": [1] * 6 + [2] * 6 + [3] * 6, "vat": vat})["vat"]

    assert flagged(result) == [11, 17, 5]
    assert result.rows[2].score > result.rows[0].score


@pytest.mark.parametrize("damaged", [1, 2])
def test_one_bad_cell_in_a_file_leaves_the_other_rows_audited(tmp_path, damaged):
    rows = [[row, net, vat] for row, (net, vat) in enumerate(zip(NET, VAT, strict=True))]
    rows[20][damaged] = "N/A"
    path = tmp_path / "t.csv"
    path.write_text("id,net,vat\n" + "".join("{},{},{}\n".format(*row) for row in rows))
    with open_table(path, "t", key="id") as table:
        result = audit(table, "net", None)

    assert (flagged(result), result.rows_not_compared) == ([7], 1)


def test_an_identifier_that_is_no_number_is_compared_as_the_file_has_it(tmp_path):
    lines = [f"{row},{row // 2},{100 + row // 2}{'X' * (row == 9)}\n" for row in range(200)]
    path = tmp_path / "t.csv"
    path.write_text("id,amount,invoice\n" + "".join(lines))
    with open_table(path, "t", key="id") as table:
        asked = audit_settings([], "invoice", same="amount")
        [result] = run_audit(table, asked)
        assert len(table.snapshot.rows(audit_pairs_query(table.snapshot, asked, "invoice"))) == 1

    assert flagged(result) == [8, 9]


@pytest.mark.parametrize("tolerances", [{}, {"vat": {"absolute": 1}}])
@pytest.mark.parametrize("usual", [0, 412.37])
def test_no_stored_figure_gives_a_cell_back(duckdb_database, tmp_path, usual, tolerances):
    def stored_figures(odd, evidence):
        duckdb_database.load("t", id=range(9), net=[1] * 9, vat=[odd] + [usual] * 8)
        asked = {"name": "vat", "determinant": "net", "dependent": "vat", "tolerances": tolerances}
        folder = tmp_path / f"{odd}-{evidence}"
        folder.mkdir()
        tables = [{"name": "t", "key": "id", "audits": [asked]}]
        path = write_config(folder, duckdb_database.url, tables, discovery=False, evidence=evidence)
        assert (
            CliRunner().invoke(app, ["run", "-c", str(path)], catch_exceptions=False).exit_code == 1
        )
        figures = "DISTINCT rank, impact, score, dependent_distance"
        return stored(folder, f"SELECT {figures} FROM current_anomaly_rows, current_anomaly_pairs")

    [(rank, impact, *_)] = stored_figures(7351.93, "values")

    assert (rank, impact) == (1, pytest.approx(7351.93 - usual))
    assert stored_figures(7351.93, "keys") == stored_figures(7360.11, "keys") != []


def test_an_audit_for_double_payments_passes_where_there_is_no_pair(database):
    days = [date(2026, 3, 1), date(2026, 4, 1)]
    columns = {"vendor": ["v", "v"], "day": days, "invoice": ["A100", "A101"]}
    audit = {"name": "twice", "same": "vendor", "determinant": "day", "dependent": "invoice"}
    audit["tolerances"] = {"day": {"within": "3d"}}

    found = tablelaw.profile(database.url, database.load("t", **columns), audits=[audit])

    assert [(each.passed, each.close_pairs) for each in found.audits] == [(True, 0)]
