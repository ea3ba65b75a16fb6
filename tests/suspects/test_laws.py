from collections import Counter
from datetime import date, timedelta
from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import row_fingerprint
from tablelaw.suspects.reading import WHOLE_CELLS, LargeTable, WholeTable
from tablelaw.suspects.search.majorities import Candidate, minorities
from tablelaw.suspects.search.rows import Encoded, Rows
from tests.support.tables import open_table
from tests.suspects.support import faults, profiled, suspects

ROWS = range(600)


def test_ids_and_fingerprints_under_a_dependency_are_those_of_its_violations(duckdb_database):
    table = {"zip": [row % 24 for row in ROWS], "city": [f"c{row % 24 // 2}" for row in ROWS]}
    table["city"][24] = "typo"
    rule = {"determinant": "zip", "dependent": "city"}

    [discovered] = profiled(duckdb_database, table).suspects
    result = profiled(duckdb_database, table, rules=[rule])

    assert discovered.subject == Subject("dependency", ("zip",), "city")
    assert discovered.fingerprint == row_fingerprint({"id": 24}, {"zip": "0", "city": "typo"})
    [declared], [checked] = result.suspects, result.rules
    assert declared.subject == checked.rule.subject
    assert declared.fingerprint == checked.violations[0].fingerprint == discovered.fingerprint


def test_a_cell_that_breaks_a_rule_of_another_kind_is_suspect(duckdb_database):
    table = {"discount": [0.9 if row == 5 else row % 5 / 10 for row in ROWS]}

    found = suspects(duckdb_database, table, rules=[{"column": "discount", "max": 0.5}])

    assert {cell: (each.observed, each.reason) for cell, each in found.items()} == {
        (5, "discount"): ("0.9", "breaks a law")
    }


def test_scattered_exceptions_that_another_column_sets_apart_are_a_fact(database):
    product, day = [row % 20 for row in range(1200)], [row // 20 for row in range(1200)]
    price = [10 + (p + (d == 59)) % 7 for p, d in zip(product, day, strict=True)]
    price[0] = 13

    result = profiled(database, {"product": product, "day": day, "price": price})

    assert [(each.row_key, each.expected) for each in result.suspects] == [({"id": 0}, "10")]
    [note] = [each for each in result.observations if each.kind == "exceptions"]
    assert (note.columns, note.row_count) == (("product", "price", "day"), 20)


def test_sources_that_disagree_far_beyond_max_error_are_outvoted(duckdb_database):
    random = Random(4)
    table = {"flight": [f"F{row % 30}" for row in ROWS]}
    wrong = set()
    for name in ("left", "landed", "due"):
        times = [f"{random.randrange(10, 24)}:{random.randrange(10, 60)}" for _ in range(30)]
        table[name] = [times[row % 30] for row in ROWS]
        for row in random.sample(ROWS, 180):
            table[name][row] = random.choice([None, f"09:{random.randrange(10, 60)}"])
            wrong.add((row, name))
        table[name][row] = "Contact airline"

    result = profiled(duckdb_database, table)

    assert not [each for each in result.dependencies if each.determinant == ("flight",)]
    assert {(each.row_key["id"], each.column_name) for each in result.suspects} == wrong


def test_a_large_table_gives_its_few_wrong_cells_though_the_sample_lacks_them(database, engine):
    random, rows = Random(5), range(WHOLE_CELLS // 5 + 1)
    zips = [random.randrange(500) for _ in rows]
    table = {
        "zip": zips,
        "city": [f"c{each // 5}" for each in zips],
        "state": [random.choice(["delivered", "cancelled"]) for _ in rows],
        "weight": [random.gauss(50, 5) for _ in rows],
    }
    table["city"][7], table["city"][8] = "c99" if zips[7] < 400 else "c0", None
    table["state"][9], table["weight"][10] = "delivred", 5000.0

    assert faults(database, table, engine, kinds=["dependency"]) == {
        (7, "city"): ("breaks a dependency", f"c{zips[7] // 5}"),
        (8, "city"): ("missing value", f"c{zips[8] // 5}"),
        (9, "state"): ("misspelling", "delivered"),
        (10, "weight"): ("outlier", None),
    }


def test_the_source_counts_and_selects_as_memory_does(database):
    random = Random(6)
    texts = [None, "it's", "a\\b", "%s :x", "long " * 99, "long " * 100]
    columns = {
        "part": [f"p{row % 3}" for row in range(60)],
        "line": [row // 3 for row in range(60)],
        "x": random.choices([None, 1.5, 2.0, 7.25], k=60),
        "y": random.choices(texts, k=60),
    }
    names = [("x", "y"), ("y",), ("part", "y", "x")]
    candidates = [
        Candidate(Subject("dependency", each[:-1], each[-1]), "declared", 60) for each in names
    ]
    with open_table(database, database.load("t", **columns), key=["part", "line"]) as table:
        whole, large = WholeTable(table, [*columns], {}), LargeTable(table, [*columns], {})
        count_groups = large.count_groups(candidates)
        assert count_groups == whole.count_groups(candidates)
        *wanted, witnessed = count_groups[0]
        read = large.rows({names[0]: dict.fromkeys(wanted, 99_999)}, {names[0]: {witnessed: 1}})

    assert Counter(read.cells(names[0])) == {**count_groups[0], witnessed: 1}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([None, "a", "b"]), st.sampled_from([None, *"xyz"]))))
def test_minorities_are_the_rows_that_differ_from_a_commonest_value(pairs):
    values = [None, *"abxyz"]
    codes = np.array([[*map(values.index, pair)] for pair in pairs], int).reshape(-1, 2).T
    rows = Rows({"left": Encoded(values, codes[0]), "right": Encoded(values, codes[1])})
    candidate = Candidate(Subject("dependency", ("left",), "right"), "discovered", len(pairs))

    found = minorities(candidate, rows.group_counts(["left", "right"]), {})

    for left in "ab":
        most = max(pairs.count((left, right)) for right in "xyz")
        own = [each for each in found if each.cells[0] == left]
        size = sum(each == left for each, _ in pairs)
        assert sum(each.rows for each in own) == (size - most if most else 0)
        assert all(pairs.count((left, each.expected)) == most == each.majority for each in own)
    assert all(each.cells[0] is not None for each in found)


def test_cells_that_break_a_formula_or_the_order_of_events_are_suspect(database):
    random = Random(8)
    net, tax = ([random.randrange(100, 900) for _ in ROWS] for _ in range(2))
    ordered = [date(2025, 1, 1) + timedelta(random.randrange(300)) for _ in ROWS]
    shipped = [day + timedelta(random.randrange(1, 30)) for day in ordered]
    total = [sum(pair) for pair in zip(net, tax, strict=True)]
    right, total[3], shipped[4] = total[3], total[3] + 40, ordered[4] - timedelta(9)
    table = {"net": net, "tax": tax, "total": total, "ordered": ordered, "shipped": shipped}

    assert faults(database, table) == {
        (3, "total"): ("breaks a law", str(right)),
        (4, "shipped"): ("breaks a law", None),
    }


def test_a_formula_that_omits_a_rare_term_accuses_no_cell(duckdb_database):
    random, rows = Random(9), range(2400)
    net, tax = ([random.randrange(100, 900) for _ in rows] for _ in range(2))
    total = [net[row] + tax[row] + (row % 100 == 0) * random.randrange(5, 90) for row in rows]

    result = profiled(duckdb_database, {"net": net, "tax": tax, "total": total})

    assert [each.violating_rows for each in result.discoveries["formula"]] == [24]
    assert not result.suspects


def test_an_order_that_several_rows_miss_by_one_accuses_no_cell(duckdb_database):
    random, rows = Random(11), range(12_000)
    low = [random.randrange(5, 900) for _ in rows]
    high = [each + random.randrange(40) for each in low]
    found = []
    for miss in (1, 4):
        high[:5] = [each - miss for each in low[:5]]
        duckdb_database.execute("DROP TABLE IF EXISTS t")
        found.append(len(faults(duckdb_database, {"low": low, "high": high}, kinds=["order"])))

    assert found == [0, 5]


def test_a_thing_with_several_true_values_is_not_outvoted_for_a_few_typos(duckdb_database):
    random = Random(10)
    routes = [row % 30 + 30 * (random.random() < 0.3) for row in ROWS]
    table = {"flight": [f"F{row % 30}" for row in ROWS]}
    for at, name in enumerate(("origin", "target", "crew")):
        words = ["".join(random.choices("abcdefgh", k=9)) for _ in range(60)]
        table[name] = [words[route] for route in routes]
        table[name][at] = table[name][at].upper()

    assert faults(duckdb_database, table).keys() == {(0, "origin"), (1, "target"), (2, "crew")}
