"""Laws that hold in a table, and that nobody would want to read."""

from datetime import date, datetime, timedelta
from random import Random

import pyarrow as pa

import tablelaw

ROWS = range(1500)


def drawn(values, seed):
    return Random(seed).choices(values, k=len(ROWS))


def laws(kind, **columns):
    found = tablelaw.profile(pa.table(columns), kinds=[kind]).laws
    return {each.law.describe(): each.violating_rows for each in found}


def test_two_shares_of_one_whole_are_one_formula():
    home = [Random(row).betavariate(5, 4) for row in ROWS]

    assert laws("formula", home=home, away=[1 - each for each in home]) == {"home + away = 1": 0}


def test_a_total_of_many_columns_includes_the_rarest():
    parts = {f"p{at}": drawn(range(50), at) for at in range(20)}
    parts |= {f"rare{at}": drawn([0] * 150 + [1, 2], 20 + at) for at in range(4)}
    total = [*map(sum, zip(*parts.values(), strict=True))]

    assert laws("formula", **parts, total=total) == {f"total = {' + '.join(parts)}": 0}


def test_a_year_that_is_sometimes_null_is_no_factor():
    plays, years = drawn(range(150), 1), drawn([None, *range(1974, 1980)], 2)
    dated = [each * bool(year) for each, year in zip(plays, years, strict=True)]

    assert not [law for law in laws("formula", plays=plays, year=years, dated=dated) if "×" in law]


def test_grades_that_mostly_agree_are_no_formula():
    guess = drawn(range(1, 8), 1)
    zone = [each % 7 + 1 if row % 60 == 0 else each for row, each in enumerate(guess)]

    assert not laws("formula", guess=guess, zone=zone)


def test_namesakes_make_no_near_key_but_one_repeat_does():
    def names(repeats):
        return [f"Ann Lee{max(row, repeats)}" for row in ROWS]

    assert not laws("key", town=drawn(range(9), 1), person=names(12))
    assert laws("key", town=drawn(range(9), 1), person=names(1)) == {"person is unique": 1}


def test_a_count_that_is_mostly_zero_has_no_list_of_values():
    assert not laws("values", calls=[3, 8, 21, 21, 37, *[0] * 1000])


def test_a_listed_value_with_a_comma_is_quoted():
    assert [*laws("values", felt=drawn(["No", "Yes, once"], 1))] == [
        "felt is one of No, 'Yes, once'"
    ]


def test_a_daily_total_is_no_part_of_the_calendar():
    days = [date(2026, 1, 1) + timedelta(row // 20) for row in ROWS]
    totals = Random(1).sample(range(100_000, 999_999), 75)
    table = {"day": days, "clips": [totals[row // 20] for row in ROWS]}
    table |= {"day_of_year": [row // 20 + 1 for row in ROWS], "name": [row % 20 for row in ROWS]}

    notes = [each.message for each in tablelaw.profile(pa.table(table)).observations]

    assert "The calendar gives day_of_year from day." in notes


def test_an_income_of_five_digits_does_not_stand_for_its_county():
    incomes, counties = Random(1).sample(range(20_000, 99_999), 60), drawn(range(60), 2)
    table = {"county": [f"c{n}" for n in counties], "state": [f"s{n % 7}" for n in counties]}
    table["county_income"] = [incomes[max(n, 1)] for n in counties]

    assert {*laws("dependency", **table)} == {
        "county determines state",
        "county determines county_income",
    }


def test_a_few_stays_that_end_on_their_first_day_break_no_order():
    starts = [date(2026, 1, 1) + timedelta(n) for n in drawn(range(300), 1)]
    days = [0, 0, 0, *drawn([1, 1, 2, 3, 5, 9], 2)[3:]]
    ends = [start + timedelta(n) for start, n in zip(starts, days, strict=True)]

    assert laws("order", start=starts, end=ends) == {"start ≤ end": 0}


def test_fractions_are_measurements_unless_they_are_named_as_codes():
    models = drawn(range(300), 1)
    numbers = [model + Random(model).randrange(100) / 100 for model in models]
    makers = [f"maker {model % 30}" for model in models]

    assert not laws("dependency", voltage_ref=numbers, maker=makers)
    assert laws("dependency", part_code=numbers, maker=makers) == {"part_code determines maker": 0}


def test_one_stray_fraction_leaves_an_identifier_one():
    customers = [1042.5, *drawn(range(1000, 1100), 1)[1:]]
    cities = [f"city {int(customer) % 30}" for customer in customers]

    assert "customer_no determines city" in laws("dependency", customer_no=customers, city=cities)


def test_no_formula_has_its_result_on_both_sides():
    won, lost = drawn(range(100, 900), 1), drawn(range(100, 900), 2)
    share = [round(a / (a + b), 4) for a, b in zip(won, lost, strict=True)]

    found = laws("formula", won=won, lost=lost, share=share)

    assert found
    assert all(law.count("share") == 1 or not law.startswith("share") for law in found)


def test_a_dependency_needs_more_than_a_few_rows_of_a_sparse_column():
    def engines(known):
        speeds = [f"speed {row % 6}" if row < known else None for row in ROWS]
        kinds = [f"kind {row % 3}" for row in range(known)] + drawn(["jet", "fan"], 1)[known:]
        return laws("dependency", speed=speeds, engine=kinds)

    assert engines(known=60) == {}
    assert engines(known=200) == {"speed determines engine": 0}


def test_a_key_names_things_rather_than_a_measure_that_stands_in_for_them():
    visits = [(row // 10 % 30, row // 300, row % 10) for row in ROWS]
    site, visit, species = map(list, zip(*visits, strict=True))
    warmth = [round(Random(row // 10).gauss(15, 4), 4) for row in ROWS]

    found = laws("key", site=site, visit=visit, species=species, warmth=warmth)

    assert found == {"site, visit and species are unique together": 0}


def test_a_wrong_month_is_found_beside_times_in_nanoseconds():
    days = [date(2026, 1, 1) + timedelta(row % 300) for row in ROWS]
    times = [f"{day} 10:00:07.000000001" for day in days]
    months = [day.month + (row < 9) for row, day in enumerate(days)]

    assert laws("dependency", at=times, month=months) == {"at determines month": 9}


def test_times_in_nanoseconds_are_no_key():
    times = [f"2026-03-01 10:{row % 60:02}:07.{Random(row).randrange(10**9):09}" for row in ROWS]

    assert not laws("key", shop=drawn("ab", 1), started=times)


def test_a_condition_needs_many_things_and_not_only_many_rows():
    def conditions(customers):
        ids = drawn(range(customers), 1)
        plans = ["free" if each % 4 == 0 else "paid" for each in ids]
        lands = ["PT" if each % 4 == 0 else ("DE", "FR", "PT")[each % 3] for each in ids]
        return laws("condition", customer=ids, plan=plans, land=lands)

    assert not conditions(40)
    assert conditions(900) == {"land is 'PT' where plan is 'free'": 0}


def test_a_date_may_be_the_day_of_the_timestamp_before_it():
    placed = [datetime(2026, 1, 1) + timedelta(minutes=n) for n in drawn(range(500_000), 1)]
    days = drawn([0, 0, 1, 2, 5], 2)
    shipped = [at.date() + timedelta(n) for at, n in zip(placed, days, strict=True)]

    assert laws("order", placed=placed, shipped=shipped) == {"placed ≤ shipped": 0}


def test_the_sign_of_a_coordinate_is_no_law():
    numbers = [each / 1000 for each in drawn(range(25_000, 49_000), 1)]

    assert [*laws("range", lat_ms=numbers, store_lat=numbers)] == ["lat_ms is never negative"]


def test_a_date_between_two_timestamps_hides_no_fault_of_their_order():
    placed = [datetime(2026, 1, 1, 12) + timedelta(n) for n in drawn(range(300), 1)]
    waits = zip(drawn([0, 0, 1, 2], 2), drawn([0, 1, 3], 3), strict=True)
    waits = [(0, 0)] * 8 + [*waits][8:]
    shipped = [at.date() + timedelta(days) for at, (days, _) in zip(placed, waits, strict=True)]

    def orders(early):
        hours = [-2] * early + drawn(range(1, 9), 4)[early:]
        facts = zip(placed, waits, hours, strict=True)
        delivered = [at + timedelta(sum(days), hours=hour) for at, days, hour in facts]
        return laws("order", placed=placed, shipped=shipped, delivered=delivered)

    assert sorted(orders(8).values()) == [0, 8]
    assert orders(0) == {"placed ≤ shipped ≤ delivered": 0}


def test_a_few_things_bear_out_a_condition_on_a_column_of_many_values():
    products = drawn(range(100), 1)
    kinds = ["digital" if each % 4 == 0 else "boxed" for each in products]
    weights = [each * 7 * (each % 4 > 0) for each in products]

    found = laws("condition", product=products, sort=kinds, weight=weights)

    assert "weight is 0 where sort is 'digital'" in found
