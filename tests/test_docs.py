"""The manual's examples work, and it leaves out no command, setting or view.

Examples run where `tablelaw demo` has run. `<!-- not run -->` above a block exempts it, though its
commands are still parsed.
"""

import json
import re
import shlex
from pathlib import Path
from typing import NamedTuple

import duckdb
import pytest
import yaml
from typer.main import get_command
from typer.testing import CliRunner

import tablelaw
from tablelaw.cli.app import app
from tablelaw.config.jobs import Config
from tablelaw.config.loading import load_config
from tablelaw.config.tables import TableSettings
from tablelaw.runner.recipe import Recipe
from tablelaw.settings import Settings
from tablelaw.store.views import VIEWS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)
COMMANDS = get_command(app).commands


class Block(NamedTuple):
    language: str
    text: str
    runs: bool


def blocks(page, *languages):
    fenced = re.findall(r"(<!-- not run -->\n)?^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    return [Block(name, text, not mark) for mark, name, text in fenced if name in languages]


def pages_with(*languages):
    pages = [page for page in PAGES if blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def command_lines(block):
    lines = re.findall(r"^tablelaw (.*)", block.text.replace("\\\n", " "), re.M)
    words = (shlex.split(line, comments=True) for line in lines)
    return [
        arguments[: arguments.index(">")] if ">" in arguments else arguments for arguments in words
    ]


def invoke(*arguments):
    done = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    # The demo's checks are meant to fail.
    assert done.exit_code == 0 or (done.exit_code == 1 and "run" in arguments), done.output
    return done.stdout


@pytest.fixture
def demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return invoke("demo")


@pytest.fixture
def variables(monkeypatch):
    examples = "".join(path.read_text() for path in (ROOT / "config").glob("*.yml"))
    for name in re.findall(r"\$\{(\w+)\}", MANUAL + examples):
        monkeypatch.setenv(name, "https://example.com/hook" if "WEBHOOK" in name else "secret")


@pages_with("sh", "python")
def test_the_commands_and_programs_run(page, demo):
    with duckdb.connect("tablelaw-demo/shop.duckdb", read_only=True) as shop:
        shop.execute("COPY customers TO 'customers.csv'")
    for block in blocks(page, "sh", "python"):
        if block.language == "python":
            program = compile(block.text, page.name, "exec")
            if block.runs:
                exec(program, {})
        for arguments in command_lines(block):
            if block.runs:
                invoke(*arguments)
            else:
                name = next(word for word in arguments if word in COMMANDS)
                COMMANDS[name].make_context(name, arguments[arguments.index(name) + 1 :])


def test_the_queries_run_on_both_stores(store_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    invoke("demo", "--store", store_url)
    queries = [block.text for page in PAGES for block in blocks(page, "sql") if block.runs]

    answers = [invoke("sql", query, "--store", store_url, "--format", "json") for query in queries]

    assert any(json.loads(answer) for answer in answers)


def test_the_readme_shows_what_the_demo_prints(demo):
    def lines(text):
        return [re.sub(r"[\d.]+ s$", "", line).split() for line in text.splitlines()]

    [shown, *_] = blocks(ROOT / "README.md", "text")

    assert [line for line in lines(shown.text) if line not in lines(demo)] == []


@pages_with("yaml")
def test_the_configurations_load(page, tmp_path, variables):
    for block in (block for block in blocks(page, "yaml") if block.runs):
        path = tmp_path / "tablelaw.yml"
        path.write_text(yaml.safe_dump(whole_file(yaml.safe_load(block.text))))
        load_config(path)


def whole_file(part):
    """Put the settings of a table, a job or the top level in their place."""
    if not part.keys() <= Config.model_fields.keys():
        table = "tables" not in part and part.keys() - {"discovery", "limits", "retries", "engine"}
        job = {"tables": [{"name": "example", **part}]} if table else part
        part = {"jobs": {"example": {"source": "example", **job}}}
    named = {job["source"]: {"url": "example.duckdb"} for job in part.get("jobs", {}).values()}
    return {"sources": named, **part}


@pytest.mark.parametrize("name", ["minimal.yml", "nightly.yml"])
def test_the_example_files_load(name, variables):
    assert load_config(ROOT / "config" / name).jobs


def test_the_shipped_json_schema_is_current():
    shipped = (ROOT / "config" / "tablelaw.schema.json").read_text()

    assert shipped == invoke("schema"), "run: tablelaw schema > config/tablelaw.schema.json"


def test_nothing_is_undocumented():
    models = [m for m in Settings.__subclasses__() if m.__module__.startswith("tablelaw.")]
    models = [model for model in models if model is not Recipe] + [TableSettings]
    expected = [
        *(f"`tablelaw {name}" for name in COMMANDS),
        *(f"`tablelaw.{name}`" for name in tablelaw.__all__),
        *(f"`{name}`" for model in models for name in model.model_fields),
        *(f"`{name}`" for name in VIEWS),
    ]

    assert [name for name in expected if name not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())

    assert [target for target in targets if not (page.parent / target).exists()] == []
