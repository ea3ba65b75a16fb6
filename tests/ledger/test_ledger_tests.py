"""Each ledger test against brute force, on both databases."""

import random
import re
from collections import Counter, defaultdict
from datetime import date, timedelta
from decimal import Decimal
from itertools import combinations
from math import log10

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tablelaw
from tablelaw.errors import UsageError

ROLES = {"amount": "amount", "date": "day", "party": "party", "document": "document"}
START = date(2026, 1, 1)
TYPES = "id int, party text, day date, document text, amount decimal(12, 2), account text"


def audited(database, rows, **options):
    """Rows are (party, days from the start, document, amount) and perhaps an account."""
    cells = [(*row, None)[:5] for row in rows]
    columns = dict(
        zip(
            ("party", "day", "document", "amount", "account"), zip(*cells, strict=True), strict=True
        )
    )
    columns["day"] = [None if d is None else START + timedelta(d) for d in columns["day"]]
    database.load("loose", id=range(len(rows)), **columns)
    casts = ", ".join(
        f"{each.replace(' ', '::', 1)} AS {each.split()[0]}"
        for each in re.split(", (?=[a-z])", TYPES)
    )
    casts = casts.replace("day::date", "day::text::date")
    database.execute(f"DROP TABLE IF EXISTS paid; CREATE TABLE paid AS SELECT {casts} FROM loose")
    return tablelaw.audit(database.url, "paid", key=["id"], **{**ROLES, **options})


def ids(result, test):
    groups = result.tests[test].groups
    assert all(group.row_count == len(group.rows) for group in groups)
    assert [g.score for g in groups] == sorted((g.score for g in groups), reverse=True)
    return [tuple(sorted(row.row_key["id"] for row in group.rows)) for group in groups]


def grouped(rows, key, keep=lambda row: True):
    groups = defaultdict(list)
    for at, row in enumerate(rows):
        if row[3] is not None and row[3] > 0 and None not in key(row) and keep(row):
            groups[key(row)].append(at)
    return groups


def brute_duplicates(rows):
    """Each group, with the surplus that credit notes leave."""
    return {
        tuple(own): amount
        * max(len(own) - 1 - sum((r[0], r[2], r[3]) == (party, document, -amount) for r in rows), 0)
        for (party, document, amount), own in grouped(rows, lambda r: (r[0], r[2], r[3])).items()
        if len(own) > 1
    }


def brute_splits(rows, limits, width):
    found = set()
    for limit in limits:
        small = grouped(
            rows,
            lambda r: (r[0], r[4] or ""),
            lambda r, top=limit: r[3] <= top and r[1] is not None,
        )
        for own in small.values():
            runs = {
                tuple(at for at in own if 0 <= rows[at][1] - rows[first][1] < width)
                for first in own
            }
            largest = (run for run in runs if not any(set(run) < set(other) for other in runs))
            found |= {run for run in largest if sum(rows[at][3] for at in run) > limit}
    return found


def brute_outsized(rows):
    return {
        (at,)
        for own in grouped(rows, lambda r: (r[0],)).values()
        for at in own
        if len(own) > 2 and all(rows[at][3] >= 5 * rows[other][3] for other in own if other != at)
    }


AMOUNTS = [
    None,
    *map(Decimal, ("-40", "0", "0.40", "4", "40", "60", "100", "100.01", "400", "4000")),
]
ENTRIES = st.tuples(
    st.sampled_from(["a", "a", "b'c", None]),
    st.sampled_from([0, 0, 1, 2, 4, None]),
    st.sampled_from(["1", "x\\y", None]),
    st.sampled_from(AMOUNTS),
    st.sampled_from([None, None, "card"]),
)


@settings(max_examples=12)
@given(st.lists(ENTRIES, min_size=5, max_size=40), st.sampled_from([1, 3]))
def test_duplicates_splits_and_outsized_payments_match_brute_force(database, rows, width):
    rows = [*rows, ("z", 0, "1", Decimal(7), None), ("z", 9, "2", Decimal(7), None)]
    rows += [("z", 20, "3", Decimal(35), None)]

    found = audited(database, rows, account="account", limits=[100, 400], split_days=width)

    surplus = brute_duplicates(rows)
    assert sorted(ids(found, "duplicate")) == sorted(surplus)
    assert [surplus[each] for each in ids(found, "duplicate")] == sorted(
        surplus.values(), reverse=True
    )
    assert sorted(ids(found, "split")) == sorted(brute_splits(rows, [100, 400], width))
    assert sorted(ids(found, "outsized")) == sorted(brute_outsized(rows))
    assert found.amount == sum(row[3] or 0 for row in rows)


def test_a_cancelled_duplicate_ranks_last_and_a_slipped_point_first(database):
    rows = [
        ("a", 0, "1", 900),
        ("a", 1, "1", 900),
        ("a", 2, "1", -900),
        ("b", 0, "7", 5),
        ("b", 1, "7", 5),
    ]
    rows += [("c", n, f"c{n}", amount) for n, amount in enumerate([12.34, 15.5, 123.4])]
    rows += [("d", n, f"d{n}", amount) for n, amount in enumerate([12.34, 15.5, 777.0])]

    found = audited(database, rows)

    assert ids(found, "duplicate") == [(3, 4), (0, 1)]
    assert "cancelled by 1 credit note" in found.tests["duplicate"].groups[1].reason
    assert ids(found, "outsized") == [(7,), (10,)]
    assert "decimal point" in found.tests["outsized"].groups[0].reason


def alike(left, right):
    """The documentation's likenesses, for numbers of five or more characters."""
    a, b = sorted((re.sub(r"\W", "", each).upper() for each in (left, right)), key=len)
    places = range(len(b))
    near = {b[:at] + b[at + 1 :] for at in places} | {
        b[:at] + b[at : at + 2][::-1] + b[at + 2 :] for at in places
    }
    replaced = len(a) == len(b) and sum(x != y for x, y in zip(a, b, strict=True)) <= 1
    affixed = len(b) - len(a) <= 4 and (b.startswith(a) or b.endswith(a))
    digits = {re.sub(r"\D", "", each).lstrip("0") for each in (a, b)}
    return a in near or replaced or affixed or len(digits) == 1


def test_near_duplicates_match_brute_force(database):
    draw, rows = random.Random(5), []
    forms = ["00{}", "inv-{}", "{}/A", "{}7", "{}"]
    for block in range(300):
        number = f"{draw.randrange(10, 100)}{block:03}"
        for _ in range(2):
            digits = list(number)
            for _ in range(draw.choice([0, 0, 1, 2])):
                at = draw.randrange(1, 4)
                digits[at : at + 2] = draw.choice(
                    [digits[at : at + 2][::-1], ["9", digits[at + 1]]]
                )
            party = f"p{block}" + draw.choice(["", "", "", "x"])
            rows.append(
                (party, len(rows) % 7 * 9, draw.choice(forms).format("".join(digits)), block + 1)
            )

    found = audited(database, rows)

    expected = {
        (i, j)
        for (i, a), (j, b) in combinations(enumerate(rows), 2)
        if a[3] == b[3] and (a[2] != b[2] and alike(a[2], b[2]) if a[0] == b[0] else a[2] == b[2])
    }
    assert len(expected) > 50
    assert set(ids(found, "near_duplicate")) == expected


def test_a_double_payment_outranks_rent_and_is_found_among_many_equal_amounts(database):
    rows = [("firm", 3, "48213", 731.2), ("firm", 95, "48123", 731.2)]
    rows += [("fees", 0, "INV-0070041", 25), *(("fees", n, f"7{n:04}", 25) for n in range(1, 100))]
    rows += [("landlord", 31 * month, f"{month + 1:02}0126", 9000) for month in range(12)]
    rows += [("fees", 150, "70012-15", 25)]
    rows += [("shop", 0, "55101", 80), ("shop", 7, "55102", 80)]
    rows += [("back", 0, "77310", 64), ("back", 9, "077310", 64), ("back", 20, "077310", -64)]

    found = audited(database, rows)

    assert set(ids(found, "near_duplicate")[:3]) == {(0, 1), (2, 43), (14, 114)}
    assert all(group.score < 0.45 for group in found.tests["near_duplicate"].groups[3:])


@pytest.mark.parametrize("seed", range(3))
def test_gaps_match_brute_force(database, seed):
    draw = random.Random(seed)
    numbers = [
        (series, n)
        for series in ("", "CH-")
        for n in range(95, 160)
        for _ in range(draw.choices([0, 1, 2], [1, 12, 1])[0])
    ]
    rows = [("a", 0, f"{series}{n:04}", None if n % 9 else 5) for series, n in numbers]

    found = audited(database, [*rows, ("a", 0, "X1", 5), ("a", 0, "X9", 5), ("a", 0, "9" * 30, 5)])

    def rows_of(*wanted):
        return tuple(at for at, each in enumerate(numbers) if each in wanted)

    expected = [rows_of(each) for each, count in Counter(numbers).items() if count > 1]
    for a, b in combinations(sorted(set(numbers)), 2):
        if a[0] == b[0] and b[1] > a[1] + 1 and not any(a < each < b for each in numbers):
            expected.append(rows_of(a, b))
    assert sorted(ids(found, "gap")) == sorted(expected)


def test_a_whole_sequence_has_no_gap_and_scattered_numbers_are_not_tested(database):
    def gap(step):
        return audited(database, [("a", 0, str(n // 2 * step), n) for n in range(40)]).tests["gap"]

    assert (gap(1).group_count, gap(7).group_count) == (0, None)


def test_digits_match_brute_force_and_name_their_causes(database):
    draw = random.Random(2)
    rows = [(f"p{n % 8}", n % 300, None, round(10 ** draw.uniform(0, 5), 2)) for n in range(2000)]
    clean = audited(database, rows, limits=[5000])
    rows += [("p3", n, None, 4985.5 - n % 2) for n in range(60)]
    rows += [("round", n, None, 100.0 * (n + 11)) for n in range(40)]

    found = audited(database, rows, limits=[5000])

    counts = Counter(int(str(row[3])[:2]) for row in rows if row[3] >= 10)
    assert {each.digits: each.row_count for each in found.digits if each.row_count} == counts
    deviations = [abs(counts[d] / counts.total() - log10(1 + 1 / d)) for d in range(10, 100)]
    assert found.mean_absolute_deviation == pytest.approx(sum(deviations) / 90)

    def where(test):
        return tuple(at for at, row in enumerate(rows) if row[3] >= 10 and test(row))

    assert set(ids(found, "digits")) == {
        where(lambda row: str(row[3])[:2] == "49"),
        where(lambda row: str(row[3])[:2] == "49" and row[0] == "p3"),
        where(lambda row: row[3] % 100 == 0),
        where(lambda row: row[0] == "round"),
    }
    assert "4,984.50 in 30 rows" in found.tests["digits"].groups[0].details
    assert ids(found, "split")[:2] == [
        where(lambda row: 4750 <= row[3] <= 5000),
        where(lambda row: 4750 <= row[3] <= 5000 and row[0] == "p3"),
    ]
    assert clean.tests["digits"].group_count == 0
    assert not any("within 5%" in group.reason for group in clean.tests["split"].groups)


def test_a_test_says_why_it_did_not_run(database):
    table = database.load("fares", fare=[20.0 + n % 30 for n in range(400)] + [float("nan")])

    found = tablelaw.audit(database.url, table, amount="fare")

    assert {test.group_count for test in found.tests.values()} == {None}
    assert found.tests["duplicate"].note == "It needs `party` and `document`."
    assert "too few magnitudes" in found.tests["digits"].note
    assert found.notes[0].endswith(": 1.")


def test_amounts_in_text_are_read_and_unfit_columns_refused(database):
    paid = ["$1.020,00", "$1.020,00", "($20,50)", *["$7,25"] * 10, "n/a"]
    mixed = ["$5.00", "€5.00"] * 7
    table = database.load(
        "paid", who=["a"] * 14, bill=["1", "1", *"abcdefghijkl"], paid=paid, mixed=mixed
    )

    found = tablelaw.audit(database.url, table, amount="paid", party="who", document="bill")

    assert found.amount == Decimal("2092.00")
    assert [group.amount for group in found.tests["duplicate"].groups] == [1020]
    for wrong, remedy in [
        ({"amount": "who"}, "no amounts"),
        ({"amount": "mixed"}, "several currencies"),
        ({"amount": "paid", "date": "who"}, "computed"),
        ({"amount": "paid", "party": "whom"}, "no column"),
    ]:
        with pytest.raises(UsageError, match=remedy):
            tablelaw.audit(database.url, table, **wrong)


def test_a_ledger_of_negative_payments_does_not_look_clean(database):
    credits = [("a", 0, "1", -5)] * 2

    assert "Most amounts are negative" in audited(database, [*credits, ("a", 0, "2", 1)]).notes[0]
    with pytest.raises(UsageError, match="no positive amount"):
        audited(database, credits)


def test_groups_past_the_cap_are_counted(database):
    rows = [("a", 0, str(n // 2 * 1000), n // 2 + 1) for n in range(10)]

    found = audited(database, rows, max_groups=2)

    assert (found.tests["duplicate"].group_count, ids(found, "duplicate")) == (5, [(8, 9), (6, 7)])


@pytest.mark.slow
def test_spark_finds_the_groups_of_duckdb(spark_database, duckdb_database):
    draw = random.Random(3)
    rows = [(f"p{n % 9}", n % 20, f"{n + 900:05}", 10 ** draw.uniform(0, 4)) for n in range(600)]
    rows[50:52] = [rows[7], ("p8", 3, "0-908", rows[8][3]), ("p1", 4, "77001", 1e6)]
    party, days, document, amount = zip(*rows, strict=True)
    columns = {"id": list(range(len(rows))), "party": party, "document": document}
    columns |= {
        "day": [START + timedelta(d) for d in days],
        "amount": [round(a, 2) for a in amount],
    }

    def groups(database):
        table = database.load("paid", **columns)
        options = {"key": ["id"], "limits": [9000], "split_days": 2}
        found = tablelaw.audit(database.url, table, **ROLES, **options)
        return {test: ids(found, test) for test in found.tests}, found.digits

    on_spark = groups(spark_database)

    assert on_spark == groups(duckdb_database)
    assert all(own for test, own in on_spark[0].items() if test != "digits")
