import json

import duckdb
import pytest

from tests.support.cli import stored, tablelaw, write_config
from tests.support.decision_examples import BUYERS, CARS


def write_csv(path, table):
    rows = [table, *zip(*table.values(), strict=True)]
    path.write_text("".join(",".join(str(cell or "?") for cell in row) + "\n" for row in rows))
    return path


def test_reduce_reads_at_a_glance_and_can_store(tmp_path):
    cars = write_csv(tmp_path / "cars.csv", CARS)
    options = "-d rating --null ? --missing wildcard --tree --associations --distance price"
    store = "--distance size --store sqlite:///tablelaw.sqlite"
    done = tablelaw("reduce", cars, *options.split(), *store.split(), cwd=tmp_path)
    lines = {" ".join(line.split()) for line in done.stdout.splitlines()}

    assert done.returncode == 0, done.stderr
    assert lines >= {
        "The conditions decide rating in 3 of 6 rows: γ 0.500.",
        "2 columns size, max_speed",
        "row 5 is excellent rows like it are excellent and good",
        "1 row covers 100% size = 'compact' → rating = 'poor'",
        "Association rules (first 10 of 19)",
        "Tree (rows predicted rightly)",
    }
    [(reduct, complete)] = stored(tmp_path, "SELECT reduct, complete FROM current_reducts")
    assert (json.loads(reduct), complete) == (["size", "max_speed"], True)


def test_reduce_prints_json_and_sql(tmp_path):
    buyers = write_csv(tmp_path / "buyers.csv", BUYERS)
    command = ["reduce", buyers, "-d", "buys", "--cut", "income=4000,5500", "--format"]
    document = json.loads(tablelaw(*command, "json", cwd=tmp_path).stdout)
    case = tablelaw(*command, "sql", cwd=tmp_path).stdout

    assert (document["gamma"], document["attributes"][-1]["cuts"]) == (1, ["4000", "5500"])
    table = f"read_csv('{buyers}', types = {{'buys': 'text'}})"
    assert duckdb.sql(f"SELECT count(*) FROM {table} WHERE buys = {case}").fetchall() == [(14,)]
    assert not (tmp_path / "tablelaw.sqlite").exists()


def test_reduce_names_the_columns_that_it_left_out(tmp_path):
    rows = "".join(f"n{row},{row % 3},{row % 3 == 1}\n" for row in range(60))
    (tmp_path / "t.csv").write_text(f"name,kind,d\n{rows}")
    done = tablelaw("reduce", "t.csv", "-d", "d", cwd=tmp_path)

    assert "Left out as names of rows, unless --conditions lists them: name." in done.stdout


def test_normalize_needs_no_source(tmp_path):
    command = ["normalize", "-d", "id -> zip", "-d", "zip -> city", "--implies", "city -> zip"]
    words = " ".join(tablelaw(*command, cwd=tmp_path).stdout.split())
    document = json.loads(tablelaw(*command, "--format", "json", cwd=tmp_path).stdout)

    assert "It is in 2NF" in words
    assert "In the way of 3NF zip → city Does not follow city → zip" in words
    assert [part["columns"] for part in document["parts"]] == [["zip", "city"], ["id", "zip"]]


def test_a_job_stores_decisions_and_advice(tmp_path):
    buyers = write_csv(tmp_path / "buyers.csv", BUYERS)
    entry = {"name": "buyers", "decisions": [{"decision": "buys", "tree": True}], "normalize": True}
    done = tablelaw("run", "-c", write_config(tmp_path, buyers, [entry]), cwd=tmp_path)

    assert done.returncode == 0, done.stderr
    assert stored(tmp_path, "SELECT split_column FROM current_tree_nodes WHERE node = 0") == [
        ("job_allowance",)
    ]
    assert stored(tmp_path, "SELECT basis, lossless FROM current_normal_forms") == [("exact", True)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-d ratin", "Did you mean 'rating'?"),
        ("-d rating --missing wildcard --criterion jaccard", "use liang"),
        ("--cut price", "COLUMN=CUTS"),
    ],
)
def test_bad_usage_gets_one_message(tmp_path, options, message):
    done = tablelaw(
        "reduce", write_csv(tmp_path / "cars.csv", CARS), *options.split(), cwd=tmp_path
    )

    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
