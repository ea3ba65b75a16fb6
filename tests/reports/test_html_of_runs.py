"""The report of real runs, and the commands that it shows."""

import shlex
from contextlib import chdir

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tablelaw.errors import SourceError
from tests.support.cli import write_config
from tests.support.pages import cells, listing, open_table, section

CITIES = ("Cambridge", "Norwich", "Peterborough", "Ipswich")
TABLE = {
    "name": "orders",
    "rules": [{"determinant": ["zip"], "dependent": "city"}, {"check": "vat < total / 2"}],
    "audits": [
        {"name": name, "determinant": ["total"], "tolerance": tolerance}
        for name, tolerance in (("narrow", 0.05), ("wide", 0.1))
    ],
}


def order(number):
    city = "Norwixh" if number == 41 else CITIES[number % 4]
    total = 1000 + number * 7 % 300
    vat = 900 if number == 77 else total / 5
    return f"p{number}@example.org", f"Z{number % 4}", city, total, vat


def run(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments)])
    assert done.exit_code in (0, 1, 3), done.output
    return done


@pytest.fixture
def folder(tmp_path):
    """The folder's name has to be quoted in a shell."""
    folder = tmp_path / "it's here"
    folder.mkdir()
    lines = ["mail,zip,city,total,vat", *(",".join(map(str, order(n))) for n in range(400))]
    (folder / "orders.csv").write_text("\n".join(lines))
    with chdir(folder):
        yield folder


def view(page, folder, *options):
    done = run("report", "-o", folder / "report.html", *options)
    page.goto("about:blank")
    page.goto((folder / "report.html").as_uri())
    return done


def paste(command, elsewhere):
    with chdir(elsewhere):
        done = run(*shlex.split(command.text_content())[1:])
    assert done.exit_code == 0, done.output
    return done.output


def test_a_profile_says_what_is_wrong_and_what_to_do_next(page, folder, tmp_path):
    run("profile", "orders.csv")
    view(page, folder)

    expect(page.locator("h1")).to_contain_text("suspect")
    expect(page.locator(".good")).to_have_count(0)
    open_table(page)
    suspects = listing(page, "suspect-list")
    row = suspects.locator("tr", has_text="row 42")
    expect(row).to_contain_text("citymisspellingzip determines city")
    assert "Norwi" not in page.locator("#data").text_content()
    row.get_by_role("button").click()
    explain, mute = suspects.locator(".command").all()
    assert "Norwixh" in paste(explain, tmp_path)
    before = suspects.locator("tbody tr:not(.next)").count()

    stored = (folder / "tablelaw.sqlite").read_bytes()
    mute_line = shlex.split(mute.text_content())[1:]
    view(page, folder, "--values")
    open_table(page)
    expect(row).to_contain_text("'Norwixh''Norwich'")
    expect(section(page, "Columns")).to_contain_text("zip is one of Z0, Z1, Z2, Z3")
    assert (folder / "tablelaw.sqlite").read_bytes() == stored

    run(*mute_line)
    view(page, folder)
    expect(page.locator(".tile", has_text="suspect").locator("strong")).to_have_text(
        f"{before - 1}"
    )


def test_checks_show_their_own_commands_their_mutes_and_a_lost_source(page, folder, tmp_path):
    config = write_config(folder, "orders.csv", [TABLE], store="sqlite:///own.sqlite")
    run("run")
    view(page, folder, "-c", config.name, "--values")
    expect(page.locator("h1")).to_have_text("4 checks fail")
    open_table(page)
    cards = section(page, "Checks").locator("details")

    expect(cards.filter(has_text="determines")).to_contain_text("'Z1''Norwixh''Norwich'")
    expect(cells(cards.filter(has_text="vat <"), "total")).to_have_text(["1239"])
    for name in ("narrow", "wide"):
        card = cards.filter(has_text=f"{name}:")
        expect(cells(card, "Observed")).to_have_text(["900.0"])
        assert name in paste(card.locator(".command").first, tmp_path)
    for card in cards.all():
        paste(card.locator(".command").last, tmp_path)
    view(page, folder, "-c", config.name)
    expect(page.locator("h1")).to_contain_text("0 failing, 4 muted")

    (folder / "orders.csv").unlink()
    run("run")
    done = view(page, folder, "-c", config.name, "--values")
    expect(page.locator("h1")).to_have_text("4 checks were not made, 1 table needs a look")
    open_table(page)
    expect(section(page, "Checks")).not_to_contain_text("*")
    expect(page.locator(".banner", has_text="No values were read")).to_contain_text("orders.csv")
    assert isinstance(done.exception, SourceError)


def test_values_reach_rows_whose_keys_are_stored_as_digests(database, page, tmp_path):
    columns = "mail text PRIMARY KEY, zip text, city text, total int, vat int"
    rows = ", ".join(str(order(number)) for number in range(100))
    database.execute(f"CREATE TABLE orders ({columns})")
    database.execute(f"INSERT INTO orders VALUES {rows}")
    rules = [{"name": "orders", "rules": TABLE["rules"]}]
    with chdir(tmp_path):
        write_config(tmp_path, database.url, rules, discovery=False)
        run("run")
        database.execute("DELETE FROM orders WHERE vat = 900")
        view(page, tmp_path, "-c", "tablelaw.yml", "--values")

    open_table(page)
    cards = section(page, "Checks").locator("details")
    expect(cards.filter(has_text="determines")).to_contain_text("'Norwixh''Norwich'")
    expect(cards.filter(has_text="vat <").locator("tbody .badge")).to_have_text("gone")
    assert "example.org" not in page.locator("#data").text_content()


def test_a_ledger_group_names_no_personal_key(duckdb_database, page, tmp_path):
    duckdb_database.execute(
        "CREATE TABLE paid (mail text PRIMARY KEY, vendor text, invoice text, amount int);"
        "INSERT INTO paid SELECT 'p' || i || '@example.org', 'V' || i % 9, 'D' || i % 99,"
        " 5 + i % 99 FROM range(100) AS numbers(i)"
    )
    columns = "--amount", "amount", "--party", "vendor", "--document", "invoice"
    with chdir(tmp_path):
        run("audit", duckdb_database.url, "paid", *columns)
        view(page, tmp_path)

    expect(page.locator("h1")).to_contain_text("to review")
    open_table(page)
    expect(listing(page, "ledger-duplicate").locator(".row")).to_contain_text(["mail=hidden:"] * 2)
    assert "example.org" not in page.locator("#data").text_content()


def test_the_map_draws_a_reference_rule_whose_rows_are_no_suspects(page, folder):
    (folder / "zips.csv").write_text("code\nZ0\nZ1\nZ2\n")
    rule = {"columns": ["zip"], "references": "zips", "referenced": ["code"]}
    write_config(folder, str(folder), [{"name": "orders", "rules": [rule]}], discovery=False)
    run("run")
    view(page, folder)

    expect(page.locator(".map h4")).to_have_text(["orders", "zips"])
    expect(page.locator(".map .orphans")).to_have_text("100 orphans")
    open_table(page)
    expect(listing(page, "suspect-list")).to_have_count(0)
