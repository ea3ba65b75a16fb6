import re

from sqlalchemy import make_url

from tablelaw.config.loading import load_config
from tests.support.cli import stored, tablelaw, write_config

ODD = 'a: "b" #c'


def test_a_starting_configuration_runs_with_its_discovered_rules_turned_on(database, tmp_path):
    net = [n * 37 % 1009 for n in range(200)]
    vat = [n * n % 89 for n in range(200)]
    gross = [a + b + 500 * (a == 37) for a, b in zip(net, vat, strict=True)]
    states = ["no", "it's: #1\n"] * 100
    columns = {"year": [2026] * 200, "id": [*range(200)], "no": states, "net": net, ODD: vat}
    database.load("or.ders", **columns, gross=gross, path=["${HOME}", "/"] * 100)
    database.load("people", id=[1, 2])
    database.execute("CREATE SCHEMA tablelaw; CREATE TABLE tablelaw.runs (run_id int)")

    assert "name cell values" in tablelaw("init", database.url, cwd=tmp_path).stdout

    path = tmp_path / "tablelaw.yml"
    path.write_text(re.sub(r"# (rules:|key:|  - \{)", r"\1", path.read_text()))
    orders, _ = load_config(path).jobs["nightly"].tables
    rules = {(each.rule.law.kind, each.rule.law.column_names): each.rule for each in orders.rules}
    assert orders.key == ("id",)
    assert float(rules["formula", ("gross", "net", ODD)].max_error) == 1 / 200
    assert set(rules["values", ("no",)].law.values) == set(states)
    assert tablelaw("run", cwd=tmp_path).returncode == 0
    database.execute('UPDATE "or.ders" SET net = 1 WHERE id = 9')
    assert tablelaw("run", cwd=tmp_path).returncode == 1
    assert ("formula",) in stored(tmp_path, "SELECT kind FROM current_rules WHERE NOT passed")


def test_init_does_not_search_a_very_large_table(duckdb_database, tmp_path):
    duckdb_database.execute("CREATE TABLE events AS SELECT 1 AS n FROM range(3000000)")

    written = tablelaw("init", duckdb_database.url, "-o", "-", cwd=tmp_path).stdout

    assert "It was not searched" in written
    assert "rules:" not in written
    assert "name cell values" not in written


def test_init_writes_no_password_and_overwrites_nothing(postgres_database, tmp_path):
    postgres_database.load("people", id=[1, 2])
    url = make_url(postgres_database.url)
    password = url.password or "CANARY"
    url = url.set(password=password).render_as_string(hide_password=False)

    assert "set SOURCE_PASSWORD" in tablelaw("init", url, cwd=tmp_path).stdout
    again = tablelaw("init", url, cwd=tmp_path)

    assert f":{password}@" not in (tmp_path / "tablelaw.yml").read_text()
    assert (again.returncode, "File exists" in again.stderr) == (2, True)
    assert tablelaw("check", cwd=tmp_path, env={"SOURCE_PASSWORD": password}).returncode == 0


def test_check_names_every_problem_and_creates_nothing(database, tmp_path):
    for name in ("fine", "ruled", "audited"):
        database.load(name, id=[1, 2], city=["a", "b"])
    audit = {
        "name": "a",
        "determinant": ["id"],
        "dependent": ["city"],
        "tolerances": {"city": {"absolute": 1}},
    }
    tables = [
        "fine",
        "absent",
        {"name": "ruled", "rules": [{"unique": ["cty"]}]},
        {"name": "audited", "audits": [audit]},
    ]
    write_config(tmp_path, database.url, tables)

    done = tablelaw("check", cwd=tmp_path, env={"COLUMNS": "300"})

    assert done.returncode == 2
    assert re.search(r"pass .*fine .*2 rows, counted in memory", done.stdout)
    assert re.search(r"FAIL +absent .*no table", done.stdout)
    assert re.search(r"FAIL .*ruled .*Did you mean 'city'", done.stdout)
    assert re.search(r"FAIL .*audited .*'city'", done.stdout)
    assert not (tmp_path / "tablelaw.sqlite").exists()
