"""Which store a command reads when it is told none."""

import json

import duckdb
import pytest
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tests.support.cli import stored, write_config


def invoke(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def selected(query):
    return [
        next(iter(row.values()))
        for row in json.loads(invoke("sql", query, "--format", "json").stdout)
    ]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with duckdb.connect("shop.duckdb") as shop:
        shop.execute("CREATE TABLE t AS SELECT least(range, 98) AS id FROM range(100)")
    tables = [{"name": "t", "rules": [{"unique": ["id"]}]}]
    write_config(tmp_path, "shop.duckdb", tables, store="sqlite:///team.sqlite", discovery=False)


def test_commands_use_the_store_of_the_file_beside_them_and_say_so(tmp_path):
    invoke("run")
    [rule] = selected("SELECT finding_id FROM current_rules")

    for command in (["explain", rule], ["export", rule], ["mute", rule], ["report"], ["migrate"]):
        done = invoke(*command)
        assert done.exit_code == 0
        assert "Using the store team.sqlite, from tablelaw.yml." in done.stderr
    assert not (tmp_path / "tablelaw.sqlite").exists()
    assert invoke("sql", "SELECT 1", "-c", "tablelaw.yml").stderr == ""


def test_with_two_stores_the_last_run_decides_unless_an_id_does(tmp_path):
    invoke("run")
    [rule] = selected("SELECT finding_id FROM current_rules")
    invoke("profile", "shop.duckdb", "--kinds", "filled")
    [(law,)] = stored(tmp_path, "SELECT finding_id FROM current_findings")

    assert selected("SELECT job FROM run_history") == ["profile"]
    assert "job nightly" in invoke("explain", rule).stdout
    invoke("run")
    assert selected("SELECT DISTINCT job FROM run_history") == ["nightly"]
    explained = invoke("explain", law)
    assert "job profile" in explained.stdout
    assert "Using the store tablelaw.sqlite" in explained.stderr
    assert "Using the store tablelaw.sqlite" in invoke("prune", "--older-than", "1d").stderr


def test_a_file_with_an_error_does_not_hide_the_default_store(tmp_path):
    (tmp_path / "tablelaw.yml").write_text("store: '${NOT_SET_ANYWHERE}'")
    invoke("profile", "shop.duckdb", "--kinds", "filled")

    assert selected("SELECT job FROM run_history") == ["profile"]
