"""Cells that only look wrong, each beside one of the same kind that is wrong."""

from itertools import product
from random import Random

import pyarrow as pa
import pytest

import tablelaw
from tablelaw.cli.suspects import grouped

ROWS = range(1200)


def accused(**columns):
    found = tablelaw.profile(pa.table(columns)).suspects
    return {(each.row_key["_row"] - 1, each.column_name) for each in found}


def drawn(values, seed=1):
    return Random(seed).choices(values, k=len(ROWS))


@pytest.mark.parametrize(
    ("usual", "odd", "wrong"),
    [
        ("St. Luke's", "St Lukes", True),
        ("Coca-Cola", "Coca Cola", True),
        ("Coca-Cola", "Coca - Cola", True),
        ("No.5", "No. 5", True),
        ("type AB", "type AB-", False),
        ("No.5", "No5.", False),
    ],
)
def test_punctuation_between_letters_makes_a_variant(usual, odd, wrong):
    others = drawn(["Bank", "Chelsea", "Holborn", "Soho", "Victoria", "Wapping"])

    assert bool(accused(area=[*[odd] * 2, *[usual] * 3, *others])) == wrong


@pytest.mark.parametrize(
    ("column", "odd", "wrong"),
    [
        ("code", "EXTENT_2008", False),
        ("size", "EXTENT_2008", True),
        ("code", "12O45", True),
        ("code", "Invalid", True),
        ("code", "00006", False),
        ("code", "006", True),
        ("salary", "00006", True),
    ],
)
def test_a_name_or_padding_is_meant_among_codes(column, odd, wrong):
    assert bool(accused(**{column: [odd, *map(str, drawn(range(10_000, 10_300)))]})) == wrong


@pytest.mark.parametrize(
    ("usual", "odd", "wrong"),
    [
        (["H", "N", "E", "x", "y"], "h", False),
        (["H", "N", "E", "X", "Y"], "h", True),
        ([*map("".join, product("BCDFGHKLMP", repeat=3))], "NAN", False),
        ([a + b + "X" for a in "BDKLM" for b in "OPQ"], "NAN", True),
    ],
)
def test_a_short_code_is_judged_by_the_codes_beside_it(usual, odd, wrong):
    assert bool(accused(label=[odd, *drawn(usual)])) == wrong


@pytest.mark.parametrize(("rows", "suspects", "notes"), [(30, 30, 0), (900, 0, 1)])
def test_a_minus_1_that_fills_much_of_a_column_is_said_once(rows, suspects, notes):
    found = tablelaw.profile(pa.table({"days": [*[-1] * rows, *drawn(range(20, 400))]}))

    assert len(found.suspects) == suspects
    assert sum(note.kind == "placeholders" for note in found.observations) == notes


def test_a_flag_is_a_tendency_of_a_measure_but_an_attribute_of_a_named_thing():
    months = [row % 12 for row in ROWS]
    ended = [(month < 6) != (row < 8) for row, month in enumerate(months)]

    assert accused(months=months, ended=ended) == set()
    assert accused(shop_id=months, ended=ended) == {(row, "ended") for row in range(8)}


def test_a_few_classes_of_a_number_do_not_bear_out_a_rule():
    def spoiled(classes):
        band = [row % classes for row in ROWS]
        return accused(band=band, policies=[2] + [each * 2 // classes for each in band[1:]])

    assert (spoiled(4), spoiled(20)) == (set(), {(0, "policies")})


def test_a_class_with_several_dissenting_values_has_no_one_true_value():
    zone = [f"z{row % 120}" for row in ROWS]
    country = [f"c{row % 120 // 4}" for row in ROWS]
    country[0], country[120], country[240], country[1] = "c5", "c6", "c7", "c8"

    assert accused(zone=zone, country=country) == {(1, "country")}


def test_ties_show_that_a_small_class_may_truly_have_two_values():
    name = [f"n{row // 4 if row < 600 else row // 2}" for row in ROWS]
    team = [f"t{int(each[1:]) % 30}" for each in name]
    team[0] = "t7"
    assert accused(name=name, team=team) == {(0, "team")}

    team[600:620:2] = [f"t{15 + at}" for at in range(10)]
    assert accused(name=name, team=team) == set()


@pytest.mark.parametrize(
    ("usual", "odd", "wrong"),
    [
        (range(14, 83), 99, False),
        (range(1, 40), 99, True),
        (range(14, 83), 999, True),
        (range(-200, -1), -1, False),
        (range(18, 90), -1, True),
    ],
)
def test_a_lone_99_or_minus_1_must_lie_well_apart(usual, odd, wrong):
    assert bool(accused(amount=[odd, *drawn(usual)])) == wrong


@pytest.mark.parametrize(
    ("usual", "odd", "wrong"),
    [
        (range(1, 200), ["136A"] * 8, False),
        (range(1, 200), ["107a", "107b", "129b"], False),
        (range(1, 200), ["13O"], True),
        (range(1, 200), ["13x"], True),
        (range(9000, 90_000), ["50K"], True),
        (range(9, 13), ["other"] * 5, False),
        (range(9, 13), ["ten"], True),
        (range(1, 200), ["broken"] * 5, True),
        (range(1, 9), ["9+"] * 3, False),
        (range(1, 9), ["4+"], True),
        (range(5, 200), ["<5", ">200"], False),
        (range(5, 200), ["<50"], True),
    ],
)
def test_a_code_among_whole_numbers_is_no_fault(usual, odd, wrong):
    assert bool(accused(label=[*odd, *map(str, drawn(usual))])) == wrong


def test_a_letter_that_recurs_among_a_files_numbers_is_a_code(tmp_path):
    rain = ["T" if row % 20 == 0 else f"0.{row % 97}" for row in ROWS]
    rain[1] = "broken"
    (path := tmp_path / "t.csv").write_text("\n".join(["rain", *rain]))

    assert [each.observed for each in tablelaw.profile(path).suspects] == ["broken"]


def test_bands_and_course_numbers_have_no_fixed_format():
    bands = [f"[{low}, {low + 10})" for low in range(10, 90, 10)]
    courses = [f"{number}{part}" for number in range(1, 120) for part in ("", "", "A", "B")]

    assert accused(band=["[90, Inf)", *drawn(bands)], course=["M60W", *drawn(courses, 2)]) == set()


def names(count):
    return ["".join(Random(row).choices("abcdefghijklmnop", k=12)).title() for row in range(count)]


def test_short_names_resemble_each_other_by_chance():
    rare = ["Christophr", "Shane", "Marco", "Tyson", "Caron", "Andris", "Andray"]
    common = ["Christopher", "Sean", "Marcus", "Jason", "Andre"] * 4

    assert accused(name=[*rare, *common, *names(10)]) == {(0, "name")}


def test_among_many_names_two_differ_in_spaces_by_chance():
    towns = ["New Castle", *["Newcastle"] * 6]

    assert accused(town=[*towns, *names(1200) * 2]) == set()
    assert accused(town=[*towns, *names(100) * 2]) == {(0, "town")}


def test_variants_are_no_sign_of_other_errors():
    towns = ["Birmingham", "Montgomery", "Huntsville"]
    table = {"home": drawn(towns), "work": drawn(towns, 2), "no": sorted(drawn(range(1000, 9000)))}
    variants = {(row, name) for row in range(60) for name in ("home", "work")}
    for row, name in variants:
        table[name][row] = table[name][row].upper()
    table["no"][800] = 1001

    assert accused(**table) == variants


def test_a_tail_that_crosses_zero_is_no_fault_but_a_wrong_sign_is():
    random = Random(2)
    wages = [round(max(0.5, random.gauss(2.6, 0.6)), 2) for _ in ROWS]

    assert accused(log_wage=[-0.2, 0.1, 0.3, *wages]) == set()
    assert accused(log_wage=[-2.5, 0.1, 0.3, *wages]) == {(0, "log_wage")}


def test_a_formula_that_several_rows_miss_by_one_accuses_no_cell():
    net, tax = drawn(range(100, 900)), drawn(range(100, 900), 2)

    def spoiled(miss):
        return accused(net=net, tax=tax, total=[net[r] + tax[r] + miss * (r < 6) for r in ROWS])

    assert (len(spoiled(1)), len(spoiled(40))) == (0, 6)


def test_the_outliers_of_one_huge_thing_are_a_fact_that_is_said_once():
    people = [each * 10_000 if row < 6 else each for row, each in enumerate(drawn(range(500, 900)))]

    result = tablelaw.profile(pa.table({"land": [f"l{r // 6}" for r in ROWS], "people": people}))

    assert not result.suspects
    [note] = [each for each in result.observations if each.kind == "exceptions"]
    assert note.message.startswith("people is far out in 6 rows that their land sets apart.")
    assert len(accused(land=[f"l{row % 200}" for row in ROWS], people=people)) == 6


def test_ids_that_lie_far_out_are_another_series():
    assert accused(case_id=[*ROWS, 9_000_001]) == set()
    assert accused(weight=[*ROWS, 9_000_001]) == {(len(ROWS), "weight")}
    assert accused(case_id=[*ROWS, 90_001, 90_002, 90_003]) == set()


def test_numbers_that_repeat_as_often_as_by_chance_are_no_key():
    random = Random(3)
    customers = random.sample(range(1, 15_000), 250)
    customers[7] = customers[2]
    serials = random.sample(range(10**8, 10**9), 250)
    serials[9] = serials[3]

    found = accused(order_id=[*range(250)], customer_id=customers, serial_no=serials)

    assert found == {(9, "serial_no")}


def test_a_columns_texts_among_numbers_share_a_line():
    heights = ["5'10", "5'6", "six", *(str(each / 10) for each in drawn(range(600, 780)))]

    [(_, *line)] = grouped(tablelaw.profile(pa.table({"height": heights})).suspects, values=True)

    assert line == ["row 1 and 2 more", "height has values that are no numbers, as with '5'10'"]


def test_nan_is_a_name_only_when_it_is_written_as_one():
    names = ["Nan", "NaN", *drawn(["Ann", "Robert", "Judith", "Peter"])]

    assert accused(name=names) == {(1, "name")}


def test_what_a_computation_leaves_over_is_no_error_but_a_cent_is():
    net, tax = ([each / 10**6 for each in drawn(range(10**8), seed)] for seed in (1, 2))
    total = [round(a + b, 6) for a, b in zip(net, tax, strict=True)]
    total[3], total[7] = round(total[3] + 0.00002, 6), round(total[7] + 0.01, 6)

    assert accused(net=net, tax=tax, total=total) == {(7, "total")}


def test_a_placeholder_among_sentences_is_an_answer():
    towns = ["n/a", None, *drawn(["Leeds", "Bristol", "Cardiff", "Glasgow"])]
    reasons = ["n/a", None, *(f"I chose it as I had been there {n} times before" for n in ROWS)]

    assert accused(town=towns, reason=reasons) == {(0, "town")}


def test_minus_one_is_the_end_of_a_scale_if_other_values_are_negative():
    def signal(least):
        return [-1.0] * 10 + [each / 1000 for each in drawn(range(least, 1001))]

    assert accused(signal=signal(-940)) == set()
    assert accused(signal=signal(10)) == {(row, "signal") for row in range(10)}


@pytest.mark.parametrize(
    ("odd", "wrong"),
    [("140 km WNW of Tobelo", False), ("139 km NW of Tobleo", True), ("138 km NW of Tobleo", True)],
)
def test_a_text_with_another_number_is_no_misspelling(odd, wrong):
    places = ["139 km NW of Tobelo", "Banda Sea", "south of the Fiji Islands"]

    assert bool(accused(place=[odd, *drawn(places)])) == wrong


@pytest.mark.parametrize(("codes", "wrong"), [(300, False), (30, True)])
def test_a_column_with_many_codes_is_not_one_of_numbers(codes, wrong):
    tickets = [*map(str, drawn(range(20_000, 90_000))), *(f"PC {17_000 + n}" for n in range(codes))]

    found = accused(ticket=["SC/Paris 2123", "see notes", *tickets])

    assert ((0, "ticket") in found) == wrong
    assert (1, "ticket") in found


def test_a_file_that_writes_a_dot_for_a_missing_number_gets_a_note(tmp_path):
    path = tmp_path / "births.csv"
    years = drawn([".", ".", *range(6, 19)])
    path.write_text("id,years\n" + "".join(f"{n},{each}\n" for n, each in enumerate(years)))

    found = tablelaw.profile(path)

    assert not found.suspects
    assert "placeholders" in {note.kind for note in found.observations}


@pytest.mark.parametrize(
    ("rows", "usual", "wrong"), [(1, 30, True), (4, 30, False), (4, 500, True)]
)
def test_among_many_names_a_spelling_that_recurs_is_a_namesake(rows, usual, wrong):
    counties = ["".join(Random(n).choices("abcdefghijklmnop", k=12)) for n in range(700)]

    found = accused(county=[*["leflore"] * rows, *["le flore"] * usual, *counties * 3])

    assert bool(found) == wrong


def test_rows_that_are_listed_as_variants_are_not_also_called_true_exceptions():
    usual = [["1 h", "2 d", "3 w", "4 y", "5 s"][row // 60 % 5] for row in range(57, 3000)]
    table = {"shop": [f"s{row // 60}" for row in range(3000)], "wait": ["1h"] * 57 + usual}

    found = tablelaw.profile(pa.table(table))

    assert len(found.suspects) == 57
    assert "exceptions" not in {note.kind for note in found.observations}


def test_a_dot_among_words_is_a_value():
    assert not accused(folder=[*["."] * 5, *drawn(["source", "tests", "docs"])])
