import pytest
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tablelaw.errors import UsageError
from tests.support.cli import stored, write_config


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """Returns functions that write the table's cities, and that run a command on it."""
    monkeypatch.chdir(tmp_path)
    write_config(tmp_path, "orders.csv", [{"name": "*", "key": ["id"]}])

    def write(**wrong):
        rows = (f"{n},z{n % 8},{wrong.get(f'row_{n}', f'city {n % 4}')}\n" for n in range(400))
        (tmp_path / "orders.csv").write_text("id,zip,city\n" + "".join(rows))

    def command(*words):
        return CliRunner().invoke(app, [*words, "-c", "tablelaw.yml"], catch_exceptions=False)

    write()
    assert command("run").exit_code == 0
    return write, command


def finding(folder, view):
    return stored(folder, f"SELECT finding_id FROM {view} WHERE label = 'zip → city'")[0][0]


def test_an_accepted_dependency_fails_runs_until_its_rows_are_muted(shop, tmp_path):
    write, command = shop
    assert "is now rule" in command("accept", finding(tmp_path, "current_dependencies")[:8]).stdout
    write(row_7="Ley", row_8="Rey")
    assert command("run").exit_code == 1
    rule = finding(tmp_path, "current_rules")

    said = command("mute", rule, "--row", "7", "--author", "desk", "--expires", "30d").stdout
    assert "It still fails, with 1 row not muted." in said
    command("mute", rule, "--row", '{"id": 8}', "--reason", "Moved.")
    assert command("run").exit_code == 0

    write(row_7="Lye", row_8="Rey")
    assert command("run").exit_code == 1
    command("mute", rule, "--baseline")
    assert command("run").exit_code == 0
    command("mute", rule, "--undo")
    assert command("run").exit_code == 1
    command("accept", rule, "--undo")
    assert command("run").exit_code == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["accept", "--max-error", "1.5"], "max_error"),
        (["accept", "--undo"], "No accepted rule"),
        (["mute", "--undo"], "No muted finding"),
        (["mute", "--baseline"], "No rows are listed"),
        (["mute", "--row", "1", "--baseline"], "not both"),
        (["mute", "--row", "{id: 1}"], "JSON object"),
        (["mute", "--expires", "soon"], "a duration"),
        (["mute", "--expires", "2001-01-01"], "in the past"),
    ],
)
def test_a_wrong_option_is_explained_and_decides_nothing(shop, tmp_path, words, message):
    _, command = shop

    with pytest.raises(UsageError, match=message):
        command(*words, finding(tmp_path, "current_dependencies"))

    decided = "SELECT label FROM current_mutes UNION SELECT label FROM current_accepted_rules"
    assert stored(tmp_path, decided) == []
