import re

from sqlalchemy import make_url

from tablelaw.config.loading import load_config
from tests.support.cli import stored, tablelaw, write_config

ODD = 'a: "b" #c'


def test_a_starting_configuration_runs_with_its_examples_turned_on(database, tmp_path):
    amounts = [float(n) for n in range(20)]
    database.load("or.ders", **{"no": ["x"] * 20, ODD: ["y"] * 20, "net": amounts, "vat": amounts})
    database.load("people", id=[1, 2])
    database.execute("CREATE SCHEMA tablelaw; CREATE TABLE tablelaw.runs (run_id int)")

    assert tablelaw("init", database.url, cwd=tmp_path).returncode == 0

    path = tmp_path / "tablelaw.yml"
    path.write_text(re.sub(r"# (rules:|audits:|  - \{)", r"\1", path.read_text()))
    orders, _ = load_config(path).jobs["nightly"].tables
    assert orders.rules[0].rule.law.column_names == ("no", ODD)
    assert tablelaw("run", cwd=tmp_path).returncode == 1
    assert stored(tmp_path, "SELECT dependent, passed FROM current_audits") == [("vat", 1)]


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
    assert re.search(r"pass .*fine .*2 rows, hybrid", done.stdout)
    assert re.search(r"FAIL +absent .*no table", done.stdout)
    assert re.search(r"FAIL .*ruled .*Did you mean 'city'", done.stdout)
    assert re.search(r"FAIL .*audited .*'city'", done.stdout)
    assert not (tmp_path / "tablelaw.sqlite").exists()
