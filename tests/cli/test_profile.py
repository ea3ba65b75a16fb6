import json
import re
import signal
import subprocess
import time
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from tablelaw.cli.sections import print_heading
from tablelaw.findings.tables import TableResult
from tests.support import postgres
from tests.support.cli import COMMAND, stored, tablelaw, write_config

FULL_DISK = Path("/dev/full")


def write_orders(folder, brand="brand", odd="odd"):
    rows = (f"{n},s{n % 12},{odd if n == 7 else f'b{n % 12 // 3}'}" for n in range(300))
    (folder / "orders.csv").write_text("\n".join([f"id,sku,{brand}", *rows]))


def test_findings_are_said_in_words_and_stored_without_values(tmp_path):
    write_orders(tmp_path)

    done = tablelaw("profile", "orders.csv", cwd=tmp_path)

    assert done.returncode == 0
    assert "sku determines brand  except in 1 row (0.33%)" in done.stdout
    assert "id is unique" in done.stdout
    assert "row 8, id=7  brand is 'odd'; others with its sku have 'b2'" in done.stdout
    [(finding_id,)] = stored(tmp_path, "SELECT finding_id FROM current_dependencies")
    assert finding_id[:8] in done.stdout
    assert stored(tmp_path, "SELECT observed, expected FROM current_suspects") == [(None, None)]


def test_a_short_screen_shows_different_rules_before_their_echoes(tmp_path):
    rows = (
        f"{n},{n % 7},{n % 5},{(n % 7 + n % 5) ** 3},{n % 12},{n % 12 // 3 + (n == 7)}"
        for n in range(900)
    )
    (tmp_path / "t.csv").write_text("\n".join(["id,net,vat,total,sku,brand", *rows]))

    printed = tablelaw("profile", "t.csv", "--top", "2", cwd=tmp_path).stdout

    assert "2 more follow from these." in printed
    assert "sku determines brand" in printed


def test_dependencies_that_repeat_others_are_stored_but_not_listed(tmp_path):
    shops = [n % 60 for n in range(900)]
    table = {"shop": shops, "town": [s // 3 for s in shops], "region": [s // 15 for s in shops]}
    table |= {f"in_{region}": [s // 15 == region for s in shops] for region in range(3)}
    table |= {"id": range(900), "year": [2026] * 900}
    parquet.write_table(pa.table(table), tmp_path / "t.parquet")

    printed = tablelaw("profile", "t.parquet", "--kinds", "dependency", cwd=tmp_path).stdout

    assert re.findall(r"\w+ determines .*?(?=  )", printed) == [
        "shop determines town",
        "town determines region",
        "region determines in_0, in_1 and in_2",
    ]
    assert "7 more follow from these." in printed
    assert "year has one value." in printed
    assert len(stored(tmp_path, "SELECT * FROM current_dependencies")) == 13


def test_a_name_for_the_same_thing_shares_a_line_and_repeats_no_other(tmp_path):
    codes = [n % 40 for n in range(900)]
    names = [f"shop {code}" if n != 7 else "shop 8" for n, code in enumerate(codes)]
    table = {"code": codes, "name": names, "town": [f"town {code // 4}" for code in codes]}
    parquet.write_table(pa.table(table), tmp_path / "t.parquet")

    printed = tablelaw("profile", "t.parquet", "--kinds", "dependency", cwd=tmp_path).stdout

    assert len(re.findall(r"\w+ determines \w+", printed)) == 2
    assert "code determines town" in printed
    assert "except in 1 row (0.11%); the reverse except in 1 row (0.11%)" in printed
    assert len(stored(tmp_path, "SELECT * FROM current_dependencies")) == 4


def test_each_of_three_names_for_one_thing_keeps_a_line(tmp_path):
    codes = [n % 40 for n in range(2000)]
    table = {
        name: [f"{name} {code + (n % step == step - 1)}" for n, code in enumerate(codes)]
        for name, step in (("code", 2001), ("name", 1500), ("manager", 101))
    }
    parquet.write_table(pa.table(table), tmp_path / "t.parquet")

    printed = tablelaw("profile", "t.parquet", "--kinds", "dependency", cwd=tmp_path).stdout

    assert {*chain(*re.findall(r"(\w+) determines (\w+)", printed))} == {*table}


def test_a_row_of_text_among_numbers_is_one_line(tmp_path):
    rows = [",".join(str(n * step % 97) for step in (1, 2, 3, 5)) for n in range(300)]
    rows[150] = "first,second,third,fourth"
    (tmp_path / "t.csv").write_text("\n".join(["a,b,c,d", *rows]))

    printed = tablelaw("profile", "t.csv", cwd=tmp_path).stdout

    assert "row 151  has text in 4 columns of numbers or dates" in printed
    assert "is not a number" not in printed
    assert len(stored(tmp_path, "SELECT * FROM current_suspects")) == 4


def test_a_column_of_true_and_false_gets_no_line_of_its_own(tmp_path):
    rows = (f"{n},{'TRUE' if n % 3 else 'FALSE'},{'red' if n % 7 else 'blue'}" for n in range(200))
    (tmp_path / "t.csv").write_text("\n".join(["id,paid,colour", *rows]))

    printed = tablelaw("profile", "t.csv", cwd=tmp_path).stdout

    assert "one of blue, red" in printed
    assert "paid" not in printed


def test_many_equivalent_columns_share_one_short_line(tmp_path):
    table = {f"c{at}": [f"{at}:{n % 9}" for n in range(300)] for at in range(70)}
    parquet.write_table(pa.table(table | {"id": range(300)}), tmp_path / "t.parquet")

    printed = tablelaw("profile", "t.parquet", "--kinds", "dependency", cwd=tmp_path).stdout

    assert "c0, c1, c2, c3, c4, c5 and 64 more determine each other" in printed


def test_the_cast_for_amounts_can_be_copied_from_one_line(tmp_path):
    parquet.write_table(
        pa.table({"id": [1, 2], "cost": ["$106,89", "$7,50"]}), tmp_path / "t.parquet"
    )

    printed = tablelaw("profile", "t.parquet", cwd=tmp_path).stdout

    [note] = (line for line in printed.splitlines() if "amounts as text" in line)
    assert [*json.loads(note.partition("computed: ")[2])] == ["cost_amount"]


def test_a_search_that_ran_out_of_time_says_how_far_it_came(capsys):
    print_heading(TableResult("shop", "t", "partial", searched=True, complete_level=2))

    printed = capsys.readouterr().out
    assert "complete up to 2 columns" in printed
    assert "stand out" not in printed


def test_what_was_not_compared_or_not_found_is_said(tmp_path):
    rows = (
        f"s{n % 12},{f'b{n % 12 // 3}' if n < 120 else ''},{n * 7919 % 997}" for n in range(300)
    )
    (tmp_path / "orders.csv").write_text("\n".join(["sku,brand,weight", *rows]))

    done = tablelaw("profile", "orders.csv", "--tolerance", "0.01", cwd=tmp_path)

    assert "sku determines brand  always, among 120 rows without NULLs" in done.stdout
    assert "No dependency stands out within this tolerance." in done.stdout


def test_json_holds_what_the_store_holds(tmp_path):
    write_orders(tmp_path)

    done = tablelaw("profile", "orders.csv", "--keep", "all", "--format", "json", cwd=tmp_path)

    [table] = json.loads(done.stdout)["tables"]
    printed = {(d["finding_id"], d["g3"], d["mu_plus"]) for d in table["dependencies"]}
    assert len(printed) == 3
    assert printed == set(
        stored(tmp_path, "SELECT finding_id, g3, mu_plus FROM current_dependencies")
    )


def test_names_and_cells_cannot_steer_the_terminal(tmp_path):
    write_orders(tmp_path, brand="[red]:smile:", odd="\x1b[2J")

    done = tablelaw("profile", "orders.csv", cwd=tmp_path)

    assert r"[red]:smile: is '\x1b[2J'" in done.stdout


@pytest.mark.parametrize("output_format", ["table", "json"])
def test_a_configured_run_prints_no_cell_values(tmp_path, output_format):
    write_orders(tmp_path, odd="CANARY")
    rule = {"determinant": ["sku"], "dependent": "brand"}
    write_config(tmp_path, "orders.csv", [{"name": "orders", "rules": [rule]}])

    done = tablelaw("run", "--format", output_format, cwd=tmp_path)

    assert done.returncode == 1
    assert "sku → brand" in done.stdout
    assert "CANARY" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.csv"], 2, "No such file"),
        (["mysql://u:CANARY@localhost/db"], 2, "no kind that tablelaw reads"),
        (["orders.csv", "order"], 2, "Did you mean 'orders'"),
        (["orders.csv", "x*"], 2, "matches no table"),
        (["orders.csv", "--max-error", "5"], 2, "max_error: should be less than 1"),
        (["orders.csv", "--exclude", "bran"], 2, "Did you mean 'brand'"),
        (["orders.csv", "--store", "sqlite:///no/such/folder.sqlite"], 3, "folder"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, arguments, status, message):
    write_orders(tmp_path)

    done = tablelaw("profile", *arguments, cwd=tmp_path)

    assert done.returncode == status
    [line] = done.stderr.splitlines()
    assert message in line
    assert "CANARY" not in line


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_the_query_and_is_recorded(postgres_database, tmp_path, stop):
    postgres_database.execute("CREATE VIEW slow AS SELECT 1 AS n FROM pg_sleep(600)")
    sleeping = """SELECT count(*) FROM pg_stat_activity
                  WHERE wait_event = 'PgSleep' AND datname = current_database()"""

    def wait_for(sleepers):
        deadline = time.monotonic() + 60
        while postgres.execute(postgres_database.url, sleeping) != [(sleepers,)]:
            assert time.monotonic() < deadline
            time.sleep(0.1)

    command = [*COMMAND, "profile", postgres_database.url]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        try:
            wait_for(1)
            process.send_signal(stop)
            process.wait(60)
        finally:
            process.kill()
    wait_for(0)

    assert process.returncode == 130
    assert stored(tmp_path, "SELECT status FROM run_history") == [("stopped",)]


@pytest.mark.skipif(not FULL_DISK.exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "words", ["profile orders.csv", "profile orders.csv --format json", "sql VALUES(1)", "schema"]
)
def test_output_to_a_full_disk_names_the_cause(tmp_path, monkeypatch, words):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    write_orders(tmp_path)
    tablelaw("migrate", "--store", "sqlite:///tablelaw.sqlite", cwd=tmp_path)
    run = partial(subprocess.run, [*COMMAND, *words.split()], cwd=tmp_path, text=True, check=False)

    with FULL_DISK.open("w") as full:
        told, mute = run(stdout=full, stderr=subprocess.PIPE), run(stdout=full, stderr=full)

    assert (told.returncode, mute.returncode) == (3, 3)
    assert told.stderr.splitlines()[-1].startswith("Error: The disk is full")


def test_many_columns_with_a_few_nulls_take_one_note(tmp_path):
    table = {
        name: [None if n == at else n * 1.5 for n in range(300)] for at, name in enumerate("abcd")
    }
    parquet.write_table(pa.table(table), tmp_path / "t.parquet")

    printed = tablelaw("profile", "t.parquet", cwd=tmp_path).stdout

    assert "a, b, c and d are NULL in a few rows." in printed
    assert "never NULL" not in printed


def test_a_table_with_only_plain_laws_lists_them_only_on_request(tmp_path):
    returns = {name: np.random.default_rng(at).normal(size=99) for at, name in enumerate("ab")}
    parquet.write_table(pa.table(returns), tmp_path / "t.parquet")

    printed = tablelaw("profile", "t.parquet", cwd=tmp_path).stdout
    asked = tablelaw("profile", "t.parquet", "--kinds", "filled", cwd=tmp_path).stdout

    assert "No laws stand out." in printed
    assert (printed.count("never NULL"), asked.count("never NULL")) == (0, 2)
