import pytest
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tablelaw.errors import UsageError
from tablelaw.store.connection import open_store
from tests.support.cli import write_config
from tests.support.results import Nights, table


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def test_migrate_creates_a_store_and_then_leaves_it_alone(store_url):
    assert command("migrate", "--store", store_url).startswith("Created the store")
    assert "is up to date" in command("migrate", "--store", store_url)


def test_prune_takes_its_age_from_the_option_or_the_configuration(tmp_path):
    url = f"sqlite:///{tmp_path / 'tablelaw.sqlite'}"
    with open_store(url) as store:
        nights = Nights(store)
        for _ in range(3):
            nights.publish(table())
    config = write_config(tmp_path, "shop.csv", ["*"], top={"retention": "1ms"})

    with pytest.raises(UsageError, match="Say how much to keep"):
        command("prune", "--store", url)
    with pytest.raises(UsageError, match="with its unit"):
        command("prune", "--store", url, "--older-than", "30")
    assert command("prune", "-c", config, "--older-than", "1d").startswith("Deleted 0 runs")
    assert command("prune", "-c", config) == "Deleted 2 runs and 2 table results.\n"


def test_prune_forgets_a_job_when_told_to(store_url):
    with open_store(store_url) as store:
        Nights(store).publish(table())
    forget = ("prune", "--store", store_url, "--forget", "nightly")

    with pytest.raises(UsageError, match="not both"):
        command(*forget, "--older-than", "30d")
    assert command(*forget) == "Deleted 1 run and 1 table result.\n"
