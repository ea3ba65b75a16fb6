"""Which references are discovered, and which inclusions are passed over."""

from random import Random

from tests.support.schemas import discovered, load, shop

SHOP = {"orders: customer_id is in customers.id", "order_lines: order_id is in orders.id"}


def orphans(found):
    return {label: each.violating_rows for label, each in found.items()}


def test_orphans_and_repeated_parents_hide_no_reference(database):
    tables = shop()
    tables["orders"]["customer_id"][:45] = range(500, 545)
    tables["customers"]["id"] += [7, 8]
    tables["customers"]["age"] += [30, 31]
    tables["order_lines"]["order_id"] = list(map(str, tables["order_lines"]["order_id"]))
    load(database, tables)

    assert orphans(discovered(database)) == {
        "orders: customer_id is in customers.id": 45,
        "order_lines: order_id is in orders.id": 0,
    }


def test_values_alone_tell_the_parent(duckdb_database):
    renamed = {
        f"t{number}": {f"c{at}": values for at, values in enumerate(columns.values())}
        for number, columns in enumerate(shop().values())
    }
    load(duckdb_database, renamed)

    assert discovered(duckdb_database).keys() == {"t1: c1 is in t0.c0", "t2: c0 is in t1.c0"}


def test_composite_one_to_one_and_self_references_are_found(duckdb_database):
    tables, random = shop(), Random(2)
    lines = tables["order_lines"]
    returned = random.choices(range(len(lines["line"])), k=80)
    tables["returns"] = {
        "id": list(range(1, 81)),
        "order_id": [lines["order_id"][at] for at in returned],
        "line": [lines["line"][at] for at in returned],
    }
    tables["customers"]["invited_by"] = [None, *(random.randint(1, n) for n in range(1, 100))]
    tables["passwords"] = {"customer_id": list(range(1, 101))}
    load(duckdb_database, tables)

    assert discovered(duckdb_database).keys() == SHOP | {
        "returns: (order_id, line) is in order_lines (order_id, line)",
        "returns: order_id is in orders.id",
        "customers: invited_by is in customers.id",
        "passwords: customer_id is in customers.id",
    }


def test_tables_larger_than_the_sample_are_verified(duckdb_database):
    duckdb_database.execute("""
        CREATE TABLE accounts AS SELECT md5(n::text) AS code FROM range(200000) AS t(n);
        CREATE TABLE visits AS SELECT md5((n // 2)::text) AS visit FROM range(400000) AS t(n);
        CREATE TABLE payments AS
        SELECT n AS id, md5((n * 7 % 200010)::text) AS payer FROM range(200010) AS t(n)
    """)

    found = discovered(duckdb_database)

    assert orphans(found)["payments: payer is in accounts.code"] == 10
    assert not any("in visits" in label for label in found)


def test_the_catalogs_keys_are_marked_and_overrule_guesses(database):
    database.execute("""
        CREATE TABLE teams (id int PRIMARY KEY); CREATE TABLE clubs (id int PRIMARY KEY);
        CREATE TABLE players (team_id int REFERENCES clubs (id));
        INSERT INTO teams VALUES (1), (2); INSERT INTO clubs VALUES (1), (2), (3);
        INSERT INTO players VALUES (1), (2), (2)
    """)

    found = discovered(database)

    assert {label: m.declared for label, m in found.items()} == {
        "players: team_id is in clubs.id": True
    }


def test_a_key_that_was_never_validated_is_counted(postgres_database):
    postgres_database.execute("""
        CREATE TABLE a (x int, y int, PRIMARY KEY (x, y)); CREATE TABLE b (q int, p int);
        INSERT INTO a VALUES (1, 2); INSERT INTO b VALUES (2, 1), (1, 2), (3, 3), (NULL, 3);
        ALTER TABLE b ADD FOREIGN KEY (p, q) REFERENCES a NOT VALID
    """)

    assert orphans(discovered(postgres_database)) == {"b: (p, q) is in a (x, y)": 2}


def test_a_well_named_column_may_use_a_small_part_of_its_parent(duckdb_database):
    duckdb_database.execute("""
        CREATE TABLE dim_product AS SELECT n AS product_sk FROM range(50000) AS t(n);
        CREATE TABLE sales AS
        SELECT CASE WHEN n % 20 < 3 THEN 60000 + n ELSE n % 90 END AS product_sk
        FROM range(2000) AS t(n)
    """)

    assert orphans(discovered(duckdb_database)) == {
        "sales: product_sk is in dim_product.product_sk": 300
    }
