"""What the terminal says first, and what it leaves out."""

import re
import shlex
from datetime import date, timedelta

import duckdb
import pytest
from typer.main import get_command
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tablelaw.cli.running import Terminal
from tablelaw.runner.demo import JOB, create_demo
from tablelaw.runner.run import run_job
from tests.support.cli import stored, write_config

COMMANDS = get_command(app).commands


def said(*arguments):
    done = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    return re.sub(" +", " ", done.stdout)


def execute(statement):
    with duckdb.connect("shop.duckdb") as shop:
        shop.execute(statement)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    execute(
        "CREATE TABLE t AS SELECT range AS id, 'z' || range % 12 AS zip, 'c' || range % 12 // 3 "
        "AS city, 'EUR' AS currency, DATE '2020-01-01' AS day FROM range(300)"
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_that_it_accepts(name):
    words = shlex.split(COMMANDS[name].epilog.partition(" > ")[0])

    assert words[:3] == ["Example:", "tablelaw", name]
    COMMANDS[name].make_context(name, words[3:])
    assert "Example: tablelaw" in said(name, "--help")


def test_kinds_narrow_the_search(tmp_path):
    assert "id is unique" in said("profile", "shop.duckdb", "--kinds", "key, order")
    assert stored(tmp_path, "SELECT DISTINCT kind FROM current_findings") == [("key",)]


def test_a_later_night_tells_only_its_news_and_in_plain_words(tmp_path):
    rules = [{"unique": ["id"]}, {"determinant": [], "dependent": "currency"}]
    write_config(tmp_path, "shop.duckdb", [{"name": "t", "rules": rules}])

    first, quiet = said("run"), said("run")
    execute("UPDATE t SET currency = 'CHF' WHERE id = 7; UPDATE t SET city = 'c3' WHERE id = 0")
    bad = said("run")

    assert "zip determines city" in first
    assert len(quiet.strip().splitlines()) == 2
    assert "All 2 checks pass." in quiet
    assert "Checks (1 of 2 passed)" in bad
    assert "FAIL currency has one value broken by 1 row (new)" in bad
    assert "zip → city 0.33% of rows break it (held before)" in bad
    assert not re.search("∅|g3|hybrid", first + bad + said("check"))


def test_one_table_of_several_shows_only_its_best_laws():
    execute("CREATE TABLE u AS SELECT range AS number FROM range(200)")

    several, alone = said("profile", "shop.duckdb"), said("profile", "shop.duckdb", "t")

    assert "main.u 200 rows, 1 column; number is unique\n\n" in several
    assert "zip determines city" in several
    assert ("Columns" in several, "Columns" in alone) == (False, True)


def test_explain_tells_duplicates_apart_and_offers_no_sql_for_a_law_without_rows(tmp_path):
    execute("UPDATE t SET id = 0 WHERE id = 7")
    rules = [{"unique": ["id"]}, {"row_count": {"min": 999}}, {"fresh": "day", "within": "1d"}]
    write_config(tmp_path, "shop.duckdb", [{"name": "t", "rules": rules}], discovery=False)
    said("run")
    ids = dict(stored(tmp_path, "SELECT kind, finding_id FROM current_rules"))

    told = {kind: said("explain", id_) for kind, id_ in ids.items()}

    assert "0 z7 c2" in told["key"]
    assert "0 z0 c0" in told["key"]
    assert [kind for kind in told if "--sql" in told[kind]] == ["key"]


def test_a_check_whose_sql_fails_on_a_row_is_named(database, tmp_path):
    database.execute("CREATE TABLE codes AS SELECT 'CANARY' AS code")
    rule = {"name": "numeric codes", "check": "CAST(code AS INTEGER) > 0"}
    write_config(tmp_path, database.url, [{"name": "codes", "rules": [rule]}], discovery=False)

    printed = said("run")

    assert "Mend the rule `numeric codes`" in printed
    assert not re.search("computed|CANARY", printed)


@pytest.mark.slow
def test_the_demo_tells_one_story_on_any_date_and_each_time(tmp_path, capsys):
    def story(today):
        config = create_demo(tmp_path / "demo", f"sqlite:///{tmp_path}/store.sqlite", today)
        run_job(config, JOB, run_date=today - timedelta(days=1))
        Terminal(top=6).run_jobs(config, [JOB], today)
        return re.sub(r"\d{4}-\d\d-\d\d", "DAY", capsys.readouterr().out)

    today = date.today()
    first, *others = (story(today + timedelta(days)) for days in (0, 0, -59))

    assert "Duplicate payments" in first
    assert others == [first, first]


def test_nothing_is_said_twice_and_nothing_false(tmp_path):
    rows = [f"{n % 150},19,EUR,{n * 37 % 1009}.5" for n in range(600)] + ["9999,19,EUX,oops"]
    (tmp_path / "lines.csv").write_text("\n".join(["invoice_id,vat,currency,price", *rows]))

    printed = said("profile", "lines.csv")

    assert "invoice_id '9999' is far from all other values" in printed
    assert "'EUX' is a misspelling of 'EUR'" in printed
    assert "one of EUR" not in printed
    assert printed.count("vat") == 1
    assert not re.search("(negative|NULL), except", printed)


def test_a_rules_rows_are_stored_as_suspects_but_not_listed_again(tmp_path):
    execute("UPDATE t SET city = 'c3' WHERE id = 0")
    rules = [{"determinant": ["zip"], "dependent": "city"}, {"column": "id", "max": 298}]
    write_config(tmp_path, "shop.duckdb", [{"name": "t", "rules": rules}])

    assert "Suspect" not in said("run")
    assert len(stored(tmp_path, "SELECT * FROM current_suspects")) == 2
