import json

import duckdb

from tests.support.cli import stored, tablelaw, write_config


def set_up_shop(folder, statements):
    with duckdb.connect(folder / "shop.duckdb") as connection:
        connection.execute(statements)
    write_config(folder, folder / "shop.duckdb", ["t"])


def test_suspects_that_stem_from_no_law_are_grouped_stored_explained_and_muted(tmp_path):
    set_up_shop(
        tmp_path,
        "CREATE TABLE t (id int PRIMARY KEY, town text); INSERT INTO t SELECT range, CASE "
        "WHEN range IN (3, 5, 8) THEN 'BIRMINGHAM' WHEN hash(range) % 2 = 0 THEN 'Birmingham' "
        "ELSE 'Montgomery' END FROM range(300)",
    )

    run = tablelaw("run", cwd=tmp_path).stdout
    [(finding, *cell)] = set(
        stored(tmp_path, "SELECT finding_id, label, reason, observed FROM current_suspects")
    )
    told = json.loads(tablelaw("explain", finding, "--format", "json", cwd=tmp_path).stdout)
    muted = tablelaw("mute", finding, "--row", "5", "--reason", "known", cwd=tmp_path)

    assert f"{finding[:8]}  id=3 and 2 more  town is a variant of a commoner value" in run
    assert cell == ["town", "variant", None]
    assert [each["values"] for each in told["examples"]] == [{"town": "BIRMINGHAM"}] * 3
    with duckdb.connect(tmp_path / "shop.duckdb", read_only=True) as connection:
        assert sorted(row[0] for row in connection.execute(told["sql"]).fetchall()) == [3, 5, 8]
    assert muted.returncode == 0, muted.stderr
    query = "SELECT row_key FROM current_suspects WHERE triage = 'muted'"
    assert [json.loads(key) for (key,) in stored(tmp_path, query)] == [{"id": 5}]
    shown = tablelaw("profile", "shop.duckdb", "t", cwd=tmp_path).stdout
    assert "id=3 and 2 more  town 'BIRMINGHAM' is a variant of 'Birmingham'" in shown


def test_a_suspect_names_the_values_of_its_law_only_where_values_are_shown(tmp_path):
    set_up_shop(
        tmp_path,
        "CREATE TABLE t AS SELECT range AS id, ['cash', 'card', 'app'][range % 3 + 1] AS paid, "
        "CASE WHEN range % 3 = 0 AND range <> 9 THEN 0 ELSE 1 + hash(range) % 40 END AS tip "
        "FROM range(9000)",
    )

    run = tablelaw("run", cwd=tmp_path).stdout
    shown = tablelaw("profile", "shop.duckdb", "t", cwd=tmp_path).stdout

    assert "breaks the law that it is fixed where paid is a certain value" in run
    assert "breaks the law that it is 0 where paid is 'cash'" in shown
