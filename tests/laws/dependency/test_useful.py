from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import permutations
from math import floor
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablelaw.budget import Budget
from tablelaw.laws.dependency.finder import discover
from tablelaw.laws.dependency.search.useful.selection import discover_useful
from tablelaw.laws.settings import DiscoverySettings
from tests.support import oracle
from tests.support.counts import counts_of
from tests.support.tables import open_table

ROWS = range(1000)


def useful(table, max_error="0.05", max_lhs=3, **options):
    return discover_useful(counts_of(table), Decimal(max_error), max_lhs, Budget(), **options)


def labels(found):
    return {each.subject.label: each.violating_rows for each in found.dependencies}


def keys(found):
    return {key.columns: key.duplicate_rows for key in found.keys}


def drawn(values, seed, rows=ROWS):
    random = Random(seed)
    return [random.randrange(values) for _ in rows]


def spoiled(values, rows):
    return [f"typo {row}" if row in rows else value for row, value in enumerate(values)]


@given(oracle.tables(max_rows=40), st.sampled_from(["0", "0.1", "0.25"]), st.sampled_from([0, 2]))
def test_every_figure_can_be_rechecked_with_nulls_set_aside(table, max_error, max_lhs):
    found = useful(table, max_error, max_lhs)

    counted = [(d, d.dependent, d.violating_rows) for d in found.dependencies]
    counted += [(key, oracle.ROW, key.duplicate_rows) for key in found.keys]
    assert len({finding.subject for finding, _, _ in counted}) == len(counted)
    for finding, dependent, violating in counted:
        question = (table, finding.subject.columns, dependent, True)
        assert finding.nulls == "ignore"
        assert finding.compared_rows == oracle.class_sums(*question)["rows"] > 1
        assert violating == oracle.violating_rows(*question)
        assert violating <= floor(Fraction(max_error) * finding.compared_rows)
        assert len(finding.subject.columns) <= (max_lhs or len(table))


@given(st.randoms(use_true_random=True))
def test_no_strong_dependency_on_one_column_is_missed(random):
    rows = range(300)
    table = {"id": list(rows), "root": [random.randrange(30) for _ in rows]}
    for name in "abcd":
        parent = table[random.choice(list(table)[1:])]
        mapped = {value: random.randrange(8) for value in dict.fromkeys(parent)}
        gaps = random.sample(rows, random.choice([0, 20]))
        values = [None if row in gaps else mapped[value] for row, value in enumerate(parent)]
        table[name] = spoiled(values, random.sample(rows, random.randrange(1, 9)))

    expected = set()
    for left, right in permutations(table, 2):
        sums = oracle.class_sums(table, [left], right, True)
        supported = sums["single_rows"] <= sums["rows"] / 10
        holds = sums["majority_rows"] >= 0.95 * sums["rows"]
        if supported and holds and oracle.measures(table, [left], right, True)["mu_plus"] >= 0.9:
            expected.add(f"{left} → {right}")
    assert expected <= labels(useful(table)).keys()


@pytest.mark.parametrize("rows", [40, 300, 3000])
def test_independent_columns_give_nothing(rows):
    sizes = [2, 2, 3, 5, 10, 20, 50, rows // 2, rows]
    table = {f"c{n}": drawn(size, n, range(rows)) for n, size in enumerate(sizes)}
    table["rare"] = [int(value == 0) for value in drawn(8, 99, range(rows))]

    found = useful(table)

    assert (labels(found), keys(found)) == ({}, {})


def test_a_near_constant_is_no_rule_and_hides_none():
    zips = [row % 100 for row in ROWS]
    table = {"zip": zips, "country": [z < 4 for z in zips], "noise": drawn(7, 1)}

    assert labels(useful(table)) == {"zip → country": 0}


def test_a_key_is_said_once():
    found = useful({"id": list(ROWS), "email": [min(r, 990) for r in ROWS], "x": drawn(9, 1)})

    assert (labels(found), keys(found)) == ({}, {("id",): 0, ("email",): 9})


def test_equivalent_columns_are_one_group_that_its_first_column_stands_for():
    codes = drawn(20, 1)
    table = {"code": codes, "name": [-c for c in codes], "label": [str(c) for c in codes]}

    found = useful({"id": list(ROWS), **table, "family": [c // 5 for c in codes]})

    assert [(o.kind, o.columns) for o in found.observations] == [("equivalent_columns", (*table,))]
    assert set(labels(found)) == {
        *("code → name", "name → code", "code → label", "label → code", "code → family")
    }


def test_a_table_loaded_twice_gives_one_remark_and_its_real_rule():
    zips = drawn(40, 1)
    table = {"id": list(ROWS), "zip": zips, "city": [z // 4 for z in zips], "x": drawn(500, 2)}

    found = useful({name: values * 2 for name, values in table.items()})

    [remark] = found.observations
    assert (remark.kind, remark.row_count) == ("duplicate_rows", 1000)
    assert remark.message.endswith("Apart from that, id is unique.")
    assert labels(found) == {"zip → city": 0}


def test_the_repeats_of_a_table_of_categories_confirm_its_rule():
    zips = drawn(40, 1)

    assert labels(useful({"zip": zips, "city": [z // 4 for z in zips]})) == {"zip → city": 0}


def test_an_exact_dependency_is_added_to_the_approximate_one_that_hides_it():
    products, on_sale = drawn(20, 1), [row % 2 for row in ROWS]
    prices = [-1 if sale and p == 0 else p // 2 for p, sale in zip(products, on_sale, strict=True)]

    found = labels(useful({"product": products, "on_sale": on_sale, "price": prices}))

    assert found.keys() == {"product → price", "product, on_sale → price"}
    assert found["product, on_sale → price"] == 0 < found["product → price"]


def test_a_column_that_isolates_one_error_by_chance_is_not_added():
    zips = drawn(20, 0)
    table = {"zip": zips, "city": spoiled([z // 2 for z in zips], {7})}
    table |= {f"noise{n}": drawn(15, n) for n in range(1, 30)}

    assert labels(useful(table)) == {"zip → city": 1}


def test_an_exact_key_is_added_to_the_approximate_one_that_hides_it():
    table = {"invoice": [min(r, 997) for r in ROWS], "line": [max(r, 997) for r in ROWS]}

    assert keys(useful(table)) == {("invoice", "line"): 0, ("invoice",): 2}


def test_a_composite_key_is_told_from_columns_that_are_unique_by_chance():
    table = {"order": [r // 4 for r in ROWS], "line": [r % 4 for r in ROWS]}
    table |= {"a": drawn(900, 1), "b": drawn(900, 2)}

    assert keys(useful(table)) == {("order", "line"): 0}
    assert keys(useful(table, declared_keys=[(0, 2, 3)])) == {
        ("order", "line"): 0,
        ("order", "a", "b"): 0,
    }


def test_a_nearly_unique_amount_is_no_key():
    table = {"amount": [min(r, 990) for r in ROWS]}

    assert keys(useful(table)) == {("amount",): 9}
    assert keys(useful(table, continuous={0})) == {}


def test_a_rule_among_sparse_columns_is_found_on_the_rows_that_have_them():
    zones = [row // 20 % 5 if row % 20 == 0 else None for row in ROWS]
    boroughs = [0 if zone is None else zone // 2 for zone in zones]

    [found] = useful({"id": list(ROWS), "zone": zones, "borough": boroughs}).dependencies[:1]

    assert (found.subject.label, found.compared_rows) == ("zone → borough", 50)


def test_a_weak_rule_is_excused_only_by_as_many_errors_in_its_peers():
    shops = [row % 50 for row in ROWS]
    random = Random(1)
    table = {"shop": shops, "country": spoiled([s < 1 for s in shops], random.sample(ROWS, 25))}
    clean = {"city": [s // 2 for s in shops], "owner": [s % 20 for s in shops]}
    dirty = {name: spoiled(values, random.sample(ROWS, 25)) for name, values in clean.items()}

    assert "shop → country" not in labels(useful(table | clean))
    assert labels(useful(table | dirty))["shop → country"] == 25


@pytest.mark.parametrize(("foreign_zips", "errors"), [(2, 10), (2, 30), (25, 45)])
def test_scattered_errors_hide_no_rule_on_a_column_that_varies_little(foreign_zips, errors):
    zips, wrong = drawn(50, 1), Random(2).sample(ROWS, errors)
    countries = [(z < foreign_zips) != (row in wrong) for row, z in enumerate(zips)]

    assert labels(useful({"id": list(ROWS), "zip": zips, "country": countries})) == {
        "zip → country": errors
    }


def test_as_many_exceptions_in_a_few_classes_make_a_tendency():
    zips = [row % 50 for row in ROWS]
    countries = [z < 2 or (z < 7 and row < 300) for row, z in enumerate(zips)]

    assert labels(useful({"id": list(ROWS), "zip": zips, "country": countries})) == {}


def test_one_typo_in_twenty_rows_hides_no_rule():
    zips = [row % 4 for row in range(20)]
    table = {"zip": zips, "city": spoiled([z // 2 for z in zips], {7})}

    assert labels(useful(table)) == {"zip → city": 1}


@pytest.mark.parametrize("repeats", [2, 10])
@pytest.mark.parametrize("amounts", [{}, {"amount": list(ROWS)}])
def test_of_many_columns_that_complete_a_near_key_the_unlikeliest_is_added(repeats, amounts):
    invoices = [row % (1000 - repeats) for row in ROWS]
    table = {**amounts, "invoice": invoices, "line": [row >= 1000 - repeats for row in ROWS]}
    table |= {f"noise{n}": drawn(300, n) for n in range(5)}

    found = keys(useful(table, continuous=range(len(amounts))))

    assert found == {("invoice", "line"): 0, ("invoice",): repeats}


def test_a_guess_beside_an_exact_rule_of_its_size_is_dropped():
    hours, minutes = drawn(6, 1), drawn(6, 2)
    times = [60 * h + m for h, m in zip(hours, minutes, strict=True)]
    table = {"id": list(ROWS), "hour": hours, "minute": minutes, "time": times}
    table["gate"] = [
        minute if row % 100 else (minute + 1) % 6 for row, minute in enumerate(minutes)
    ]

    assert [label for label in labels(useful(table)) if label.endswith("→ time")] == [
        "hour, minute → time"
    ]


def test_a_tendency_beside_an_exact_rule_is_dropped():
    shipped = [row // 10 for row in range(4000)]
    received = [day + delay for day, delay in zip(shipped, drawn(12, 1, shipped), strict=True)]
    table = {"received": received, "open": [day >= 200 for day in shipped]}

    assert "received → open" in labels(useful(table))
    assert labels(useful({**table, "shipped": shipped})) == {"shipped → open": 0}


def test_what_follows_from_exact_rules_is_dropped():
    planned, delays = drawn(12, 1), drawn(6, 2)
    table = {"id": list(ROWS), "planned": planned, "delay": delays}
    table["actual"] = [p + d for p, d in zip(planned, delays, strict=True)]

    assert labels(useful({**table, "shift": [p % 3 for p in planned]})).keys() == {
        "planned → shift",
        "planned, delay → actual",
        "delay, actual → planned",
        "planned, actual → delay",
    }


@pytest.mark.parametrize(
    ("table", "dependencies", "unique"),
    [
        ({"a": [1], "b": [None]}, [], []),
        ({"k": [1, 1, 2], "v": [5, 5, 6]}, ["k → v", "v → k"], []),
        ({"l": ["low", "low", "high", None], "n": [1, 1, 2, 3]}, ["l → n", "n → l"], []),
        ({"user": ["ann", "bob"], "id": [7, 7]}, ["∅ → id"], [("user",)]),
        ({"id": [1, 2, 1], "yr": [2024, 2024, 2025]}, [], [("id", "yr")]),
        ({"zip": [1, 1, 2, 2, 3, 3], "city": [*"aaaabb"]}, ["zip → city"], []),
        ({"a": [1, 1, 2], "y": ["p", None, "q"]}, [], [("y",)]),
    ],
)
def test_a_small_table_gives_its_obvious_rules(table, dependencies, unique):
    found = useful(table)

    assert (sorted(labels(found)), list(keys(found))) == (dependencies, unique)


def test_a_wide_table_of_keys_gives_nothing_else():
    found = useful({f"c{n}": [1, 2, 3] for n in range(900)})

    assert (len(found.keys), len(found.dependencies), found.observations) == (900, 0, [])


@pytest.mark.parametrize("max_error", ["0", "0.05"])
def test_a_rule_and_a_key_of_five_columns_are_found_without_a_limit(max_error):
    rows = range(6000)
    digits = {f"d{n}": [row // 4**n % 4 for row in rows] for n in range(5)}
    table = {
        **digits,
        "check": [sum(row) % 4 + 4 * row[0] for row in zip(*digits.values(), strict=True)],
    }
    table["noise"] = drawn(3, 1, rows)
    grid = {name: values[:1024] for name, values in digits.items()}

    assert "d0, d1, d2, d3, d4 → check" in labels(useful({**table, "id": [*rows]}, max_error, 0))
    assert keys(useful(grid, max_error, 0)) == {tuple(grid): 0}
    assert keys(useful(grid, max_error, 4)) == {}


def test_a_flag_on_few_rows_completes_a_determinant_among_rarer_ones():
    table = {"plan": drawn(5, 1), "staff": [row % 67 == 0 for row in ROWS]}
    table["price"] = [0 if staff else 1 + plan for plan, staff in zip(*table.values(), strict=True)]
    table |= {f"rare_{at}": [row % 250 == at for row in ROWS] for at in range(60)}

    assert labels(useful(table, "0.01"))["plan, staff → price"] == 0


def test_one_row_proves_not_even_a_declared_key():
    assert keys(useful({"id": [1]}, declared_keys=[(0,)])) == {}


def test_a_rule_that_a_few_customers_break_on_all_their_orders_is_kept():
    customers = [row % 200 for row in ROWS]
    cities = [-c if c in (1, 2, 3) else c % 20 // 2 for c in customers]
    table = {"customer": customers, "zip": [c % 20 for c in customers], "city": cities}

    assert labels(useful({"id": list(ROWS), **table}))["zip → city"] == 15


def test_a_column_with_nulls_counts_if_it_explains_and_not_if_it_only_hides_errors():
    zips, sizes = drawn(20, 1), [size if size < 3 else None for size in drawn(10, 2)]
    table = {"id": list(ROWS), "zip": zips, "size": sizes}
    table["fee"] = [(z + (size or 0)) % 2 for z, size in zip(zips, sizes, strict=True)]
    table["city"] = spoiled([z // 2 for z in zips], range(30))
    table["floor"] = [None if row < 30 else row % 2 for row in ROWS]

    found = labels(useful(table))

    assert (found["zip, size → fee"], found["zip → city"]) == (0, 30)
    assert "zip, floor → city" not in found


def test_a_rare_value_that_only_lone_rows_have_is_not_predicted():
    areas = [row if row < 40 else 0 for row in ROWS]

    assert labels(useful({"id": list(ROWS), "area": areas, "pool": [a > 0 for a in areas]})) == {}


def test_a_column_that_names_a_thing_is_believed_in_spite_of_its_lone_rows():
    customers = [row if row < 600 else 600 + row % 100 for row in ROWS]
    table = {"id": list(ROWS), "customer": customers, "active": [c % 2 for c in customers]}

    assert labels(useful(table)) == {}
    assert "customer → active" in labels(useful(table | {"city": [c % 70 for c in customers]}))


def test_a_rule_on_few_rows_ranks_last_and_hides_none_on_many():
    models = [row % 50 for row in ROWS]
    engines = [9 if m in (7, 8) and row < 400 else m % 5 for row, m in enumerate(models)]
    speeds = [e + 5 * (row % 3) if row >= 940 else None for row, e in enumerate(engines)]

    found = labels(useful({"id": list(ROWS), "speed": speeds, "model": models, "engine": engines}))

    assert list(found.items()) == [("model → engine", 16), ("speed → engine", 0)]


def test_an_effect_that_nearly_tells_its_cause_is_no_rule():
    origins, ends = drawn(3, 1), drawn(20, 2)
    distances = [max(1, 20 * origin + end) for origin, end in zip(origins, ends, strict=True)]
    table = {
        "id": [*range(3000)],
        "origin": origins * 3,
        "end": ends * 3,
        "distance": distances * 3,
    }

    assert labels(useful(table)).keys() == {"distance → origin", "origin, end → distance"}


def test_a_column_that_completes_a_near_key_by_chance_is_not_added():
    table = {"item": [min(r, 997) for r in ROWS], "weight": drawn(300, 1)}

    assert keys(useful(table)) == {("item",): 2}


class Unscreened:
    """Counts that give no random rows, as those of the pushdown engine."""

    def __init__(self, counts):
        self.rows, self.columns = counts.rows, counts.columns
        self.judge, self.class_sums = counts.judge, counts.class_sums
        self.random_rows = lambda _most: counts.random_rows(0)


@pytest.mark.parametrize(("rows", "merged"), [(1500, False), (3000, True), (20_000, False)])
def test_refuting_on_random_rows_loses_no_finding(rows, merged):
    places = range(rows)
    sizes = [2, 3, 7, 20, 50, 300, rows // 5]
    table = {f"c{n}": drawn(sizes[n % 7], n, places) for n in range(18)}
    table["c3"] = [None if row % 9 == 0 else value for row, value in enumerate(table["c3"])]
    sums = [(a or 0) + 3 * b for a, b in zip(table["c3"], table["c2"], strict=True)]
    # The errors use up nearly all of the allowance, and lie together.
    table["sum"] = spoiled(sums, range(rows // 23))
    table["deep"] = [
        hash(row) % 9 for row in zip(table["c0"], table["c1"], table["c9"], strict=True)
    ]
    table |= {"order": [row // 8 for row in places], "line": [row % 8 for row in places]}
    if merged:
        table = {name: values + values[-300:] for name, values in table.items()}
    counts = counts_of(table, merged=merged)

    found, expected = (
        discover_useful(each, Decimal("0.05"), 3, Budget()) for each in (counts, Unscreened(counts))
    )

    assert found == expected
    assert {"c2, c3 → sum", "c0, c1, c9 → deep"} <= labels(found).keys()
    assert merged or keys(found) == {("order", "line"): 0}


@pytest.mark.parametrize("engine", ["hybrid", "pushdown"])
def test_measurements_are_no_keys_and_calendar_parts_are_one_note(database, engine):
    random, places = Random(1), range(400)
    hours = [datetime(2025, 1, 1) + timedelta(hours=61 * (row // 2)) for row in places]
    local = [hour - timedelta(hours=5) for hour in hours]
    name = database.load(
        "readings",
        latitude=[random.uniform(40, 50) for _ in places],
        population=random.sample(range(10**7), 400),
        number=[10.0 * row for row in places],
        account=random.sample(range(10**8, 10**9), 400),
        logged=[str(hours[0] + timedelta(seconds=n)) for n in Random(2).sample(range(10**7), 400)],
        taken=hours,
        month=[each.strftime("%b") for each in local],
        hour=[each.hour for each in local],
        shift=[hash((row // 2, 1)) % 5 for row in places],
    )

    with open_table(database, name, engine) as table:
        found = discover(table, DiscoverySettings())

    assert keys(found) == {("number",): 0, ("account",): 0}
    assert labels(found) == {"taken → shift": 0}
    assert [o.message for o in found.observations] == [
        "The calendar gives month and hour from taken."
    ]


def test_traits_that_tell_the_customers_apart_by_chance_decide_nothing():
    customers = [row % 100 for row in ROWS]
    traits = {"age": drawn(40, 1), "town": drawn(50, 2), "plan": drawn(9, 3)}
    table = {name: [values[c] for c in customers] for name, values in traits.items()}

    found = labels(useful({"id": list(ROWS), "customer": customers, **table}))

    assert found.keys() == {f"customer → {name}" for name in traits}


def discovered(database, **columns):
    with open_table(database, database.load("t", **columns), "hybrid") as table:
        return discover(table, DiscoverySettings())


def test_a_quantity_determines_its_band_but_not_what_it_correlates_with(duckdb_database):
    random = Random(3)
    weight = [0.5 + each for each in drawn(90, 1)]
    band = ["light" if each < 30 else "heavy" if each > 70 else "fair" for each in weight]
    species = ["kite" if random.gauss(each, 3) < 45 else "hawk" for each in weight]

    found = discovered(duckdb_database, weight=weight, band=spoiled(band, {900}), species=species)

    assert labels(found) == {"weight → band": 1}


def test_a_quantity_does_not_stand_for_the_thing_that_it_describes(duckdb_database):
    teachers, scores = drawn(60, 1), Random(1).sample(range(1000), 60)
    ages = [30 + each % 7 for each in teachers]
    columns = {"score": [scores[each] / 8 for each in teachers], "age": ages}

    assert labels(discovered(duckdb_database, **columns)) == {}
    duckdb_database.execute("DROP TABLE t")
    named = discovered(duckdb_database, **columns, teacher=teachers)
    assert {*labels(named)} == {"teacher → score", "teacher → age"}


def test_rows_alone_in_their_class_do_not_dilute_the_error():
    mothers = [row // 2 if row < 400 else row for row in ROWS]
    towns = [mother % 40 for mother in mothers]

    def found(errors):
        town = spoiled(towns, range(0, 2 * errors, 2))
        return labels(useful({"child": list(ROWS), "mother": mothers, "town": town}))

    assert found(15) == {"mother → town": 15}
    assert found(25) == {}


def test_a_unique_date_in_text_gets_a_calendar_note(duckdb_database):
    days = [datetime(2021, 1, 1) + timedelta(row) for row in range(1460)]

    found = discovered(
        duckdb_database,
        day=[each.strftime("%Y-%m-%d") for each in days],
        year=[each.year for each in days],
        month=[each.month for each in days],
        day_of_year=[each.timetuple().tm_yday for each in days],
    )

    assert (labels(found), keys(found)) == ({}, {("day",): 0})
    assert [o.message for o in found.observations] == [
        "The calendar gives year, month and day_of_year from day."
    ]


def test_one_small_block_of_exceptions_hides_no_rule_on_two_columns():
    rows = range(20_000)
    origins, targets = drawn(5, 1, rows), drawn(40, 2, rows)
    miles = [Random(40 * o + t).randrange(50) for o, t in zip(origins, targets, strict=True)]
    moved = [row for row in rows if (origins[row], targets[row]) == (0, 0)][:15]
    miles = [99 if row in moved else each for row, each in enumerate(miles)]

    found = useful({"id": list(rows), "origin": origins, "target": targets, "miles": miles})

    assert labels(found) == {"origin, target → miles": 15}


def test_a_status_that_changes_for_some_people_is_no_rule():
    people = [row // 10 for row in ROWS]
    smokes = [(each % 2 == 0) != (each < 6 and row % 10 > 6) for row, each in enumerate(people)]

    assert labels(useful({"id": list(ROWS), "person": people, "smokes": smokes})) == {}


def test_a_date_that_nearly_determines_another_shows_a_habit(duckdb_database):
    began = [datetime(2025, 1, 1) + timedelta(each) for each in drawn(60, 1)]
    ended = [each + timedelta(row % 30 == 0) for row, each in enumerate(began)]

    assert labels(discovered(duckdb_database, id=list(ROWS), began=began, ended=ended)) == {}


def test_names_that_some_rows_share_are_no_near_key(duckdb_database):
    people = [row if row % 40 else 1 for row in ROWS]
    names, mails = [f"Ann {each}" for each in people], [f"{each}@x.org" for each in people]

    assert keys(discovered(duckdb_database, name=names, mail=mails)) == {("mail",): 25}


def test_columns_that_mix_up_a_few_things_determine_nothing():
    rows = range(3000)
    turns = [row // 4 for row in rows]
    order = Random(1).sample(range(900), 750)
    table = {"id": list(rows), "result": [Random(turn).randrange(9) for turn in turns]}

    def found(places):
        pair = {"batter": [p // 30 for p in places], "number": [p % 30 for p in places]}
        return labels(useful(table | pair))

    assert found([order[turn] for turn in turns]) == {"batter, number → result": 0}
    assert found([order[turn % 744] for turn in turns]) == {}


def test_amounts_of_one_length_that_seldom_collide_are_no_key(duckdb_database):
    random = Random(1)
    salaries = list({round(random.gauss(50_000, 7_000)) for _ in range(300)})
    random.shuffle(salaries)
    codes = random.sample(range(10_000, 99_999), len(salaries))

    found = discovered(duckdb_database, town=drawn(9, 1, codes), salary=salaries, school=codes)

    assert keys(found) == {("school",): 0}


def test_flags_that_agree_in_a_few_shared_rows_are_no_rule():
    def answered(rows):
        return {
            "won": [row % 3 == 0 if row < rows else None for row in ROWS],
            "backed": [row % 3 == 0 if row < rows else row % 2 == 0 for row in ROWS],
        }

    assert not labels(useful(answered(40)))
    assert "backed → won" in labels(useful(answered(80)))


def test_groups_that_lie_apart_are_not_cut_by_a_threshold(duckdb_database):
    party = drawn(2, 1)
    seats = [150 + 60 * each + extra for each, extra in zip(party, drawn(30, 2), strict=True)]
    seats = [each + 0.5 for each in seats]

    found = discovered(duckdb_database, party=party, seats=seats, lead=[n > 225 for n in seats])

    assert labels(found) == {"seats → lead": 0}


def test_a_skewed_quantity_that_seldom_repeats_is_no_near_key(duckdb_database):
    random = Random(1)
    volume = [100 * round(random.lognormvariate(12, 1.2)) for _ in range(12_000)]

    assert not keys(discovered(duckdb_database, ticker=drawn(5, 1, volume), volume=volume))
