from random import Random

import pytest

from tests.suspects.support import profiled, suspects

ROWS = range(480)


def addresses():
    """24 zip codes of 20 rows each, in 12 cities and 4 states."""
    zips = [row % 24 for row in ROWS]
    return {
        "zip": [f"z{z}" for z in zips],
        "city": [f"c{z // 2}" for z in zips],
        "state": [f"s{z // 6}" for z in zips],
    }


def test_a_typo_is_found_with_its_witness(database, engine):
    table = addresses()
    table["city"][24] = "typo"

    [(cell, suspect)] = suspects(database, table, engine).items()

    assert (cell, suspect.observed, suspect.expected) == ((24, "city"), "typo", "c0")
    assert (suspect.subject.label, suspect.witness_key) == ("zip → city", {"id": 0})
    assert suspect.confidence > 0.9


def test_the_cell_that_explains_most_is_blamed(database):
    table = addresses()
    table["zip"][100] = "z23"
    table["city"][201] = "c11"
    table["state"][302] = "s0"

    found = suspects(database, table)

    assert found.keys() == {(100, "zip"), (201, "city"), (302, "state")}
    assert (found[100, "zip"].observed, found[100, "zip"].expected) == ("z23", None)


def test_errors_planted_at_random_are_found_and_nothing_else(duckdb_database):
    random = Random(7)
    table = addresses()
    table["office"] = [f"office of {code}" for code in table["zip"]]
    planted = {(row, random.choice(list(table))) for row in random.sample(ROWS, 24)}
    for row, name in sorted(planted):
        others = sorted(set(table[name]) - {table[name][row]})
        table[name][row] = random.choice([f"typo {row}", random.choice(others)])

    assert suspects(duckdb_database, table).keys() == planted


def test_a_divided_class_has_no_suspects_and_hides_none(database):
    table = addresses()
    for row in range(0, 24 * 8, 24):
        table["city"][row] = "suburb"
    table["city"][5] = "typo"

    assert suspects(database, table).keys() == {(5, "city")}


def test_a_tendency_has_no_suspects(database):
    days = [row // 10 for row in ROWS]
    late = {20: 1, 21: 3, 22: 5, 23: 6, 24: 7}
    status = [row % 10 < late.get(day, 10 * (day > 24)) for row, day in enumerate(days)]
    table = {"day": days, "open": status}

    assert suspects(database, table) == {}
    declared = {"determinant": "day", "dependent": "open"}
    assert suspects(database, table, rules=[declared]).keys() == {(200, "open")}


def test_a_cell_is_cleared_if_the_expected_value_would_break_another_rule(database):
    shops, products = [row // 12 for row in ROWS], [row % 12 for row in ROWS]
    abroad = [shop == 0 for shop in shops]
    prices = [100 * far + product for far, product in zip(abroad, products, strict=True)]
    table = {"shop": shops, "abroad": abroad, "product": products, "price": prices}
    table["price"][50] = 55

    assert suspects(database, table).keys() == {(50, "price")}


def test_a_stray_value_is_suspect_but_a_rare_category_is_not(database):
    table = {
        "currency": ["EURO" if row == 9 else "EUR" for row in ROWS],
        "country": ["CA" if row % 30 == 0 else "US" for row in ROWS],
    }

    assert suspects(database, table).keys() == {(9, "currency")}


def test_a_rare_flag_or_number_is_not_suspect_but_a_lone_number_is(database):
    table = {
        "admin": [row == 3 for row in ROWS],
        "active": ["N" if row == 4 else "Y" for row in ROWS],
        "line": [2 if row < 4 else 1 for row in ROWS],
        "year": [2062 if row == 9 else 2026 for row in ROWS],
    }

    assert suspects(database, table).keys() == {(9, "year")}


def test_a_few_missing_values_are_suspect_themselves_and_rank_below_wrong_ones(database, engine):
    table = addresses()
    table["city"][24] = table["state"][24] = table["city"][48] = table["zip"][1] = None
    table["city"][72] = "typo"

    found = suspects(database, table, engine)

    assert next(iter(found)) == (72, "city")
    assert {cell: (each.observed, each.expected) for cell, each in found.items()} == {
        (72, "city"): ("typo", "c0"),
        (24, "city"): (None, "c0"),
        (48, "city"): (None, "c0"),
        (24, "state"): (None, "s0"),
    }
    assert found[48, "city"].witness_key == {"id": 0}


def test_the_nulls_of_an_optional_column_or_of_a_whole_class_are_not_suspect(database):
    table = addresses()
    table["city"] = [None if row % 5 == 0 else city for row, city in enumerate(table["city"])]
    for row in range(24 * 3, 480, 24):
        table["state"][row] = table["state"][row + 1] = None

    assert suspects(database, table) == {}


def test_a_result_that_was_not_calculated_is_not_suspect(duckdb_database):
    table = {"start": [row % 6 for row in ROWS], "end": [row // 6 % 6 for row in ROWS]}
    table["length"] = [str(end - start) for start, end in zip(*table.values(), strict=True)]
    table["length"][:3] = ["NA", None, "99"]

    found = suspects(duckdb_database, table)

    assert found.keys() == {(0, "length"), (2, "length")}
    assert (found[0, "length"].reason, found[2, "length"].expected) == ("placeholder", "-2")


def test_null_is_suspect_under_a_rule_that_counts_it_and_is_never_expected(database):
    table = {"zip": [1, 1, 1, 2, 2, 2], "city": ["Ely", "Ely", None, None, None, "Rye"]}
    declared = {"determinant": "zip", "dependent": "city"}

    assert suspects(database, table) == {}
    [(cell, suspect)] = suspects(database, table, rules=[declared]).items()
    assert (cell, suspect.observed, suspect.expected) == ((2, "city"), None, "Ely")


def test_the_textbook_answer_accuses_no_cell(duckdb_database):
    table = addresses()
    table["city"][24] = "typo"

    assert suspects(duckdb_database, table, keep="all") == {}


def test_the_rows_of_one_odd_entity_are_a_fact_that_is_said_once(duckdb_database):
    planes = [row % 40 for row in ROWS]
    table = {"plane": planes, "model": [p % 4 for p in planes]}
    table["engine"] = ["refitted" if p == 0 else f"e{p % 4}" for p in planes]
    table["engine"][7] = "typo"

    result = profiled(duckdb_database, table)

    assert [(each.row_key, each.observed) for each in result.suspects] == [({"id": 7}, "typo")]
    [note] = [each for each in result.observations if each.kind == "exceptions"]
    assert (note.row_count, "refitted" in note.message) == (12, False)


def test_a_cell_that_is_as_likely_wrong_as_its_twin_has_half_the_confidence(duckdb_database):
    table = {"code": [row % 24 for row in ROWS], "name": [f"n{row % 24}" for row in ROWS]}
    table["name"][0] = "n1"

    [suspect] = suspects(duckdb_database, table).values()

    assert (suspect.row_key, suspect.confidence) == ({"id": 0}, pytest.approx(0.45, abs=0.05))


def test_a_missing_value_spelled_out_is_never_expected(duckdb_database):
    table = addresses()
    table["city"] = ["N/A" if city == "c0" else city for city in table["city"]]
    table["city"][0] = "Ely"

    assert suspects(duckdb_database, table) == {}
