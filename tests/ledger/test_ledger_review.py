"""Ledger groups from night to night, on the terminal and in the workbook."""

import json
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tablelaw.errors import UsageError
from tests.support.cli import stored, write_config

LEDGER = {"amount": "paid", "date": "day", "party": "vendor", "document": "bill", "limits": [9000]}
OPTIONS = ["--amount", "paid", "--date", "day", "--party", "vendor", "--document", "bill"]
TWICE = [("Zorblat", "=QX+77", 8123.45)] * 2
NEARLY = [("Quimby", "662917", 555.17), ("Quimby", "INV-662917", 555.17)]
SECRETS = ("Zorblat", "Quimby", "QX+77", "662917", "8123.4", "8,123", "555.17")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(database, rows):
    vendor, bill, paid = zip(*rows, strict=True)
    database.load(
        "payments", vendor=vendor, bill=bill, paid=paid, day=[date(2026, 3, 2)] * len(rows)
    )


def invoke(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return " ".join(done.stdout.split())


def test_groups_keep_their_ids_and_only_a_new_one_is_news(database, store_url, tmp_path):
    def night(rows, **ledger):
        load(database, rows)
        tables = [{"name": "payments", "ledger": LEDGER | ledger}]
        write_config(tmp_path, database.url, tables, store=store_url, discovery=False)
        return invoke("run")

    def query(sql):
        rows = json.loads(invoke("sql", sql, "--store", store_url, "--format", "json"))
        return [tuple(row.values()) for row in rows]

    groups = "SELECT test, group_id FROM current_ledger_groups"
    news = "SELECT finding_id FROM changes WHERE latest AND kind = 'ledger_group'"
    night(TWICE)
    first = dict(query(groups))
    invoke("mute", first["duplicate"][:8], "--author", "ann", "--store", store_url)
    assert "did not run" in night(TWICE, party="nobody")
    printed = night(NEARLY + TWICE)
    later = dict(query(groups))

    assert later.keys() - first.keys() == {"near_duplicate"}
    assert first.items() < later.items()
    assert query(news) == [(later["near_duplicate"],)]
    assert "Duplicate payments: none, besides 1 muted." in printed
    assert f"{later['near_duplicate'][:8]} new Two documents" in printed
    assert query("SELECT count(*) FROM current_ledger_rows WHERE muted") == [(2,)]
    assert query("SELECT count(*) FROM ledger_group_history WHERE test = 'split'") == [(2,)]
    assert "INV-662917 555.17" in invoke("explain", later["near_duplicate"], "-c", "tablelaw.yml")
    assert invoke("export", later["split"], "-c", "tablelaw.yml").count("Zorblat") == 2
    assert "new 3 payments have the same" in night(TWICE + TWICE[:1])


@pytest.mark.parametrize("evidence", ["keys", "values"])
def test_values_are_stored_and_logged_only_on_request(duckdb_database, tmp_path, evidence):
    load(duckdb_database, TWICE + NEARLY)
    tables = [{"name": "payments", "ledger": LEDGER}]
    write_config(tmp_path, duckdb_database.url, tables, discovery=False, evidence=evidence)

    printed = invoke("run") + invoke("run", "--format", "json")

    names = stored(tmp_path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    kept = str([stored(tmp_path, f'SELECT * FROM "{name}"') for (name,) in names])
    for text in (printed, kept):
        assert [s for s in SECRETS if s in text] == (list(SECRETS) if evidence == "values" else [])


def test_an_id_cannot_be_guessed_from_the_values(duckdb_database):
    load(duckdb_database, TWICE)

    def group_id(store):
        printed = invoke(
            "audit", duckdb_database.url, *OPTIONS, "--store", store, "--format", "json"
        )
        [table] = json.loads(printed)["tables"]
        return table["ledger"]["tests"]["duplicate"]["groups"][0]["finding_id"]

    assert group_id("sqlite:///a") == group_id("sqlite:///a") != group_id("sqlite:///b")


def test_the_workbook_has_whole_rows_totals_and_a_chart(database):
    others = [(f"v{n}", f"b{7 * n}", round(10 ** (1 + n / 100), 2)) for n in range(400)]
    load(database, TWICE + others)

    printed = invoke("audit", database.url, "payments", *OPTIONS, "-o", "review.xlsx")

    assert "party 'Zorblat', document '=QX+77', 8,123.45 each" in printed
    book = openpyxl.load_workbook("review.xlsx")
    summary = {row[0]: row[1] for row in book["summary"].values}
    assert summary["control total"] == pytest.approx(sum(row[2] for row in TWICE + others))
    assert (summary["rows"], summary["party"]) == (402, "vendor")
    assert summary["Split purchases: groups"] == "not run"
    names, *cells = book["duplicate"].values
    rows = [dict(zip(names, row, strict=True)) for row in cells]
    assert [(r["rank"], r["vendor"], r["bill"], r["paid"], r["day"]) for r in rows] == [
        (1, *TWICE[0], datetime(2026, 3, 2))
    ] * 2
    assert [(r["group total"], r["at stake"]) for r in rows] == [(16246.9, 8123.45), (None, None)]
    assert "f" not in {cell.data_type for row in book["duplicate"] for cell in row}
    assert book["benford"].max_row == 91
    with zipfile.ZipFile("review.xlsx") as archive:
        assert b"<c:lineChart>" in archive.read("xl/charts/chart1.xml")


@pytest.mark.parametrize(
    ("wrong", "remedy"),
    [
        (["-o", "x.csv"], "xlsx"),
        (["--limit", "-5"], "limits"),
        (["--account", "card"], "no column"),
    ],
)
def test_a_wrong_option_is_refused(duckdb_database, wrong, remedy):
    load(duckdb_database, TWICE)

    with pytest.raises(UsageError, match=remedy):
        invoke("audit", duckdb_database.url, *OPTIONS, *wrong)


@pytest.mark.parametrize("fault", ["ALTER TABLE {} DROP COLUMN bill", "UPDATE {} SET bill = ''"])
def test_a_ledger_that_cannot_be_tested_alerts_once(duckdb_database, tmp_path, fault):
    load(duckdb_database, TWICE)
    tables = [{"name": "payments", "ledger": LEDGER}]
    write_config(tmp_path, duckdb_database.url, tables, discovery=False, watch=False)
    invoke("run")
    duckdb_database.execute(fault.format("payments"))

    assert all("did not run" in invoke("run") for _ in range(2))
    query = "SELECT run_id, severity, detail FROM changes WHERE kind = 'table'"
    [(run_id, severity, detail)] = stored(tmp_path, query)
    assert (run_id, severity, "'bill'" in detail) == (2, "alert", True)
    if "DROP" in fault:
        assert CliRunner().invoke(app, ["check"]).exit_code == 2


def test_an_audit_names_its_store_and_the_rows_that_it_leaves_out(duckdb_database):
    load(duckdb_database, [*TWICE, (None, "7", 5.0)])

    done = CliRunner().invoke(app, ["audit", duckdb_database.url, *OPTIONS])

    assert "Rows with no party, which the tests that need it leave out: 1." in done.stdout
    assert "tablelaw.sqlite" in done.stderr
