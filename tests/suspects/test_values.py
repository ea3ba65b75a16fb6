from datetime import date, timedelta
from random import Random

import pytest

import tablelaw
from tests.suspects.support import faults, profiled

ROWS = range(600)
TOWNS = ["Birmingham", "Montgomery", "Huntsville", "São Paulo", "Tuscaloosa"]


def drawn(values, seed=1):
    return Random(seed).choices(values, k=len(ROWS))


def test_other_spellings_of_a_common_value_are_found_with_that_value(database):
    town = drawn(TOWNS)
    town[:6] = ["Birmingahm", "MONTGOMERY", "Huntsville ", "SÃ£o Paulo", "N/A", "Mobile"]

    assert faults(database, {"town": town}) == {
        (0, "town"): ("misspelling", "Birmingham"),
        (1, "town"): ("variant", "Montgomery"),
        (2, "town"): ("variant", "Huntsville"),
        (3, "town"): ("garbled text", "São Paulo"),
        (4, "town"): ("placeholder", None),
    }


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        (["insured", "pending"], "uninsured"),
        (["Married-civ-spouse", "Divorced"], "Married-AF-spouse"),
        (["Type A", "Type B"], "Type C"),
        (["AL", "AR", "AZ", "CA"], "AK"),
        (["EU", "AS", "AF", "SA"], "NA"),
        (["Fog , Rain , Thunderstorm", "Rain"], "Fog , Snow , Thunderstorm"),
        (["D", "F", "AZ", "USA", "GB", "RCH", "CH", "I", "NL", "E", "CDN"], "NA"),
        (["AZ", "SRB", "USA", "GB", "RCH", "CDN"], "SLB"),
        (["Libyan Desert", "Sahara"], "Nubian Desert"),
        (["12 months", "24 months"], "18 months"),
        (["Batten", "Barten", "Basten", "Barton", "Baston"], "Batton"),
    ],
)
def test_a_rare_category_is_no_misspelling(duckdb_database, usual, rare):
    assert faults(duckdb_database, {"kind": [rare, *drawn(usual)]}) == {}


def test_codes_of_which_some_look_like_numbers_are_no_faults(duckdb_database):
    codes = [f"{group:02}.{part}" for group in range(1, 99) for part in range(1, 5)]

    assert faults(duckdb_database, {"code": codes}) == {}


def test_a_longer_name_is_a_variant_only_where_it_names_the_same_things(duckdb_database):
    model = drawn(range(30))
    maker = [["ACME", "Bolt", "Bolt Marine"][each % 3] for each in model]
    longer = [row for row in ROWS if maker[row] == "ACME" and row % 3 == 0]
    for row in longer:
        maker[row] = "ACME INDUSTRIE"

    found = faults(duckdb_database, {"model": model, "maker": maker})

    assert found == {(row, "maker"): ("variant", "ACME") for row in longer}


def test_impossible_numbers_and_placeholders_are_found_but_no_long_tail(database):
    random = Random(2)
    table = {
        "wind": [round(random.gammavariate(4, 2.5), 1) for _ in ROWS],
        "age": [random.randint(18, 90) for _ in ROWS],
        "born": [date(1990, 1, 1) + timedelta(random.randrange(4000)) for _ in ROWS],
        "wealth": [round(random.paretovariate(1), 2) for _ in ROWS],
        "pool": [0 if row % 60 else random.randint(100, 900) for row in ROWS],
    }
    table["wind"][1], table["age"][2], table["age"][3] = 1048.0, 9999, -1
    table["born"][4] = date(1900, 1, 1)

    assert faults(database, table) == {
        (1, "wind"): ("outlier", None),
        (2, "age"): ("placeholder", None),
        (3, "age"): ("placeholder", None),
        (4, "born"): ("placeholder", None),
    }


def test_text_among_numbers_and_broken_formats_are_found(database):
    random = Random(3)
    table = {
        "share": [f"0.{random.randrange(100, 999)}" for _ in ROWS],
        "phone": [f"{random.randrange(200, 999)}-{random.randrange(1000, 9999)}" for _ in ROWS],
    }
    table["share"][1], table["phone"][2] = "0.5%", "555-123"

    assert faults(database, table) == {
        (1, "share"): ("not a number", "0.5"),
        (2, "phone"): ("broken format", None),
    }


def test_a_word_that_recurs_among_numbers_is_a_code(duckdb_database):
    rain = ["T" if row % 20 == 0 else f"0.{row % 97}" for row in ROWS]
    rain[1] = "broken"

    assert faults(duckdb_database, {"rain": rain}) == {(1, "rain"): ("not a number", None)}


def test_foreign_postcodes_among_numbers_are_codes(duckdb_database):
    shapes = ["S-{}", "B {}", "V{}W", "0{}"]
    codes = [str(7000 + row) if row > 15 else shapes[row % 4].format(100 + row) for row in ROWS]

    assert faults(duckdb_database, {"post": codes}) == {}


def test_two_people_may_spell_a_name_differently_but_a_stray_space_is_a_fault(duckdb_database):
    names = ["".join(Random(row).choices("abcdefghijklmnop", k=12)) for row in ROWS]
    names[:8] = ["de la Rosa"] * 2 + ["De La Rosa"] * 3 + ["Ruiz ", "Ruiz", "Ruiz"]

    found = faults(duckdb_database, {"name": names}, kinds=["dependency"])

    assert found == {(5, "name"): ("variant", "Ruiz")}


def test_the_many_variants_of_free_text_get_one_note(duckdb_database):
    random = Random(4)
    titles = ["".join(random.choices("abcdefghijklmnop", k=12)) for _ in range(230)]
    title = titles[:30] * 12 + [each + " " for each in titles[:30]] + titles[30:]

    result = profiled(duckdb_database, {"title": title})

    assert not result.suspects
    [note] = result.observations
    assert (note.kind, "30 cells" in note.message) == ("free_text", True)


def test_the_unreadable_cells_of_a_file_are_suspects_as_written(tmp_path):
    lines = [f"{row * 7 % 500}.5,{date(2020, 1, 1) + timedelta(row * 11 % 400)}" for row in ROWS]
    lines[4], lines[9] = "1O.5,2020-02-02", "3.5,2020-02-31"
    (path := tmp_path / "t.csv").write_text("\n".join(["amount,day", *lines]))

    found = tablelaw.profile(path).suspects

    assert {(each.row_key["_row"], each.observed, each.reason) for each in found} == {
        (5, "1O.5", "not a number"),
        (10, "2020-02-31", "not a date"),
    }


def test_a_unit_in_several_spellings_and_a_usual_placeholder_get_one_note_each(duckdb_database):
    table = {
        "size": drawn(["12 oz.", "12 oz.", "12 oz", "16 oz.", "16 OZ.", "16 ounce"]),
        "town": drawn([*TOWNS, "?"], seed=2),
    }

    result = profiled(duckdb_database, table)

    assert not result.suspects
    notes = [(each.kind, each.columns) for each in result.observations]
    assert notes == [("units_as_text", ("size",)), ("placeholders", ("town",))]


def test_the_same_cell_is_innocent_in_a_clean_table_and_suspect_in_a_dirty_one(duckdb_database):
    table = {"a": drawn(TOWNS), "b": drawn(TOWNS, seed=2), "code": sorted(drawn(range(1000, 9000)))}
    strays = {(row, "a") for row in range(300, 308)}
    for row, _ in strays:
        table["a"][row] = "zqxwvkjy"[row - 300] * 3
    table["code"][400] = 1001
    assert faults(duckdb_database, table) == {}

    typos = {(row, name) for row in range(30) for name in "ab"}
    for row, name in typos:
        table[name][row] = table[name][row][: row % 8] + "x" + table[name][row][row % 8 + 1 :]
    found = faults(duckdb_database, table)

    assert found.keys() == typos | strays | {(400, "code")}
    assert found[400, "code"] == ("out of sequence", None)
