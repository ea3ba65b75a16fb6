"""Each feature through the command line, Python and `serve`, on a small and a large source."""

import json
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.measure import TABLELAW, print_table, process

SIZES = (1_000, 2_000_000)
LEDGER = {"amount": "total", "date": "billed_on", "party": "clinic_id", "document": "claim_no"}
RULES = [{"not_null": ["clinic_id"]}, {"check": "net > 0"}, {"column": "plan", "pattern": "[a-z]+"}]
CLAIMS = """
    CREATE TABLE clinics AS
    SELECT n AS clinic_id, 'Z' || n % 90 AS zip, 'town ' || n % 30 AS town
    FROM range({rows} // 20) AS t(n);
    CREATE TABLE claims AS
    SELECT n AS claim_id, 'C' || 100000 + n AS claim_no,
        (hash(n) % ({rows} // 20))::int + (n % 997 = 0)::int * {rows} AS clinic_id,
        DATE '2025-01-01' + (365 * n // {rows})::int AS billed_on,
        billed_on + (hash(n, 1) % 30)::int AS paid_on,
        ['basic', 'plus', 'family'][1 + (hash(n, 2) % 3)::int] AS plan,
        (5 + hash(n, 3) % 90000 / 100)::decimal(9, 2) AS net,
        (CASE WHEN plan = 'plus' THEN 0 ELSE hash(n, 4) % 40 END)::decimal(9, 2) AS fee,
        net + fee + (n % 499 = 0)::int AS total
    FROM range({rows}) AS t(n)
"""


def prepare(folder: Path, rows: int) -> None:
    with duckdb.connect(folder / "claims.duckdb") as database:
        database.execute(CLAIMS.format(rows=rows))
    listed = ["clinics", {"name": "claims", "rules": RULES, "ledger": LEDGER}]
    job = {"source": "data", "schedule": "* * * * *", "tables": listed}
    config = {"sources": {"data": {"url": "claims.duckdb"}}, "jobs": {"nightly": job}}
    (folder / "tablelaw.yml").write_text(json.dumps(config))


def stored(folder: Path, query: str) -> list[tuple[object, ...]]:
    with closing(sqlite3.connect(folder / "tablelaw.sqlite")) as store:
        return store.execute(query).fetchall()


def served(folder: Path) -> float:
    """The seconds from a slot until its run has finished."""
    query = (
        "SELECT 86400 * (julianday(finished_at) - julianday(scheduled_for)) FROM run_history "
        "WHERE scheduled_for IS NOT NULL AND finished_at IS NOT NULL"
    )
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([TABLELAW, "serve"], cwd=folder, **quiet) as service:
        try:
            while service.poll() is None:
                time.sleep(1)
                with suppress(IndexError):
                    return stored(folder, query)[0][0]
        finally:
            service.terminate()
    sys.exit("`serve` ended before it ran the job.")


def timings(folder: Path) -> Iterator[tuple[str, float]]:
    def command(*words: object) -> float:
        return process(TABLELAW, *words, cwd=folder, statuses=(0, 1)).seconds

    def python(call: str) -> float:
        return process(
            sys.executable, "-c", f"import tablelaw; tablelaw.{call}", cwd=folder
        ).seconds

    yield "`check`", command("check")
    yield "`run`, the first night", command("run")
    yield "`run`, the next night", command("run")
    yield "the same by `serve`, from its slot", served(folder)
    for kind in ("formula", "reference"):
        [(law,), *_] = stored(
            folder, f"SELECT finding_id FROM current_findings WHERE kind = '{kind}'"
        )
        yield f"`explain` a {kind}", command("explain", law)
    yield "`export` its rows to a workbook", command("export", law, "-o", "rows.xlsx")
    yield "`export dbt`", command("export", "dbt", "-o", "dbt")
    yield "`export mermaid`", command("export", "mermaid", "-o", "schema.mmd")
    yield "`report`", command("report", "-o", "report.html")
    yield "`sql` on `current_findings`", command("sql", "SELECT * FROM current_findings")
    yield "`profile`", command("profile", "claims.duckdb")
    yield "`tablelaw.profile` of the claims", python("profile('claims.duckdb', 'claims')")
    options = [word for role, name in LEDGER.items() for word in (f"--{role}", name)]
    yield "`audit`", command("audit", "claims.duckdb", "claims", *options)
    yield "`tablelaw.audit`", python(f"audit('claims.duckdb', 'claims', **{LEDGER})")


def main() -> None:
    columns = []
    for rows in SIZES:
        with TemporaryDirectory() as folder:
            prepare(Path(folder), rows)
            columns.append(dict(timings(Path(folder))))
    print_table(
        ["whole process", *(f"{rows:,} rows" for rows in SIZES)],
        ([name, *(f"{each[name]:.1f} s" for each in columns)] for name in columns[0]),
    )
