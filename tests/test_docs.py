"""The manual's examples give what it shows, and it leaves out no command, setting or view.

A page's examples run in order, in a folder where `tablelaw demo` has run. The lines after a `$`
command must be among those that it prints, in that order, and `...` in a line stands for any text.
A comment above a block changes how it is treated:

- `<!-- file: NAME -->` saves it under that name.
- `<!-- no rows -->` says that a query finds nothing in the demo. Any other must find something.
- `<!-- not run -->` exempts it, though its commands are still parsed.
"""

import contextlib
import json
import re
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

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
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)
COMMANDS = get_command(app).commands
FENCED = re.compile(r"(?:<!-- ([^\n]*) -->\n)?^```(\w*)\n(.*?)^```", re.M | re.S)

# One worker runs the demo for all pages.
pytestmark = pytest.mark.xdist_group("docs")


class Block(NamedTuple):
    mark: str
    language: str
    text: str

    @property
    def runs(self):
        return self.mark != "not run"


def blocks(page, *languages):
    found = [Block(*parts) for parts in FENCED.findall(page.read_text())]
    return [block for block in found if not languages or block.language in languages]


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def pages_with(*languages):
    return each_page([page for page in PAGES if blocks(page, *languages)])


def commands(block):
    """Return the words of each command in a block, with the output that is shown for it."""
    text = block.text.replace("\\\n", " ")
    if block.language == "sh":
        pairs = [(line, "") for line in re.findall(r"^tablelaw .*", text, re.M)]
    else:
        pairs = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
    return [(shlex.split(line, comments=True), shown) for line, shown in pairs]


def invoke(*arguments):
    done = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    # The examples' checks are meant to fail.
    assert done.exit_code == 0 or (done.exit_code == 1 and "run" in arguments), done.output
    return done


def assert_shows(shown, printed):
    def lines(text):
        # Times and dates differ from run to run, and spacing from terminal to terminal.
        steady = re.sub(r"[\d.]+ s$|\d{4}-\d\d-\d\d", "", text, flags=re.M)
        return [" ".join(line.split()) for line in steady.splitlines() if line.strip()]

    remaining = iter(lines(printed))
    for line in lines(shown):
        pattern = ".*".join(re.escape(part) for part in line.split("..."))
        found = line == "..." or any(re.fullmatch(pattern, each) for each in remaining)
        assert found, f"{line!r} is not in its place in:\n{printed}"


def run_commands(block):
    for (program, *arguments), shown in commands(block):
        if not block.runs:
            name = next(word for word in arguments if word in COMMANDS)
            COMMANDS[name].make_context(name, arguments[arguments.index(name) + 1 :])
        elif program == "tablelaw":
            done = invoke(*arguments)
            assert_shows(shown, done.output)
            written = Path(arguments[arguments.index("-o") + 1]) if "-o" in arguments else None
            assert written.stat().st_size if written else done.output.strip(), arguments
        elif program == "cat":
            assert_shows(shown, Path(*arguments).read_text())
        else:
            assert (program, arguments, int(shown)) == ("echo", ["$?"], done.exit_code)


@pytest.fixture(scope="module")
def first_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    (folder / "work").mkdir()
    with contextlib.chdir(folder / "work"):
        printed = invoke("demo").stdout
    shutil.copytree(folder / "work", folder / "untouched")
    return folder, printed


@pytest.fixture
def demo(first_demo, monkeypatch):
    """Put the demo's files back as it left them. The store knows them by their full path."""
    folder, printed = first_demo
    shutil.rmtree(folder / "work")
    monkeypatch.chdir(shutil.copytree(folder / "untouched", folder / "work"))
    return printed


@pytest.fixture
def variables(monkeypatch):
    examples = "".join(path.read_text() for path in (ROOT / "config").glob("*.yml"))
    for name in re.findall(r"\$\{(\w+)\}", MANUAL + examples):
        monkeypatch.setenv(name, "https://example.com/hook" if "WEBHOOK" in name else "secret")


@pages_with("sh", "console", "python")
def test_the_commands_and_programs_give_what_is_shown(page, demo):
    for block in blocks(page):
        if block.mark.startswith("file: "):
            Path(block.mark.removeprefix("file: ")).write_text(block.text)
        elif block.language in ("sh", "console"):
            run_commands(block)
        elif block.language == "python":
            program = compile(block.text, page.name, "exec")
            if block.runs:
                assert "assert " in block.text, f"This checks no result:\n{block.text}"
                exec(program, {})


def test_the_queries_find_rows_on_both_stores(store_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    invoke("demo", "--store", store_url)

    for query in (block for page in PAGES for block in blocks(page, "sql") if block.runs):
        answer = invoke("sql", query.text, "--store", store_url, "--format", "json")
        assert bool(json.loads(answer.stdout)) == (query.mark != "no rows"), query.text


def test_the_readme_shows_what_the_demo_prints(demo):
    [shown, *_] = blocks(ROOT / "README.md", "text")

    assert_shows(shown.text, demo)


@pytest.mark.parametrize("shown", ["b 2\na 1", "a 11", "a", "c ..."])
def test_output_that_differs_is_noticed(shown):
    with pytest.raises(AssertionError):
        assert_shows(shown, "a 1\nb 2\n")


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

    assert shipped == invoke("schema").stdout, "run: tablelaw schema > config/tablelaw.schema.json"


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


def anchors(page):
    """Spell a page's headings as GitHub does in a link."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page([*PAGES, ROOT / "CHANGELOG.md"])
def test_links_lead_somewhere(page):
    def leads_somewhere(name, anchor):
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())

    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()

    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []
