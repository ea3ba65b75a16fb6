"""The rules that are declared most often, measured on real databases."""

import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import true

from tablelaw.errors import UsageError
from tablelaw.laws.registry import law_from
from tablelaw.laws.scanning import scan
from tests.support import spark
from tests.support.tables import open_table

# Each column has its type, and its values in the rows 1 to 4. Row 5 is NULL throughout.
COLUMNS = {
    "whole": ("bigint", ["-1", "0", "2", "9007199254740993"]),
    "exact": ("decimal(38, 20)", ["0.1", "0.10000000000000000001", "1.50", "-3"]),
    "single": ("real", ["0.1", "NaN", "-0.0", "Infinity"]),
    "flag": ("boolean", ["true", "false", "true", "true"]),
    "day": ("date", ["2026-01-01", "2026-03-31", "2026-04-01", "1999-12-31"]),
    "moment": (
        "timestamptz",
        ["2026-03-31 23:59:59Z", "2026-04-01 00:00:00Z", "2026-04-01 01:00:00+02", "2026-03-31"],
    ),
    "code": ("varchar(20)", ["01", "12\n", "٣٤", "it''s &é"]),
}
CASES = [
    ("filled", {"not_null": ["id", "single"]}, [5]),
    ("range", {"column": "whole", "min": "-0.5", "max": "9007199254740992"}, [1, 4]),
    ("range", {"column": "whole", "max": "1.9"}, [3, 4]),
    ("range", {"column": "exact", "max": "0.1"}, [2, 3]),
    ("range", {"column": "exact", "min": "0.100000000000000000001", "max": "1e3"}, [1, 4]),
    ("range", {"column": "single", "min": 0}, [2]),
    ("range", {"column": "single", "min": "0", "max": "0.1"}, [2, 4]),
    ("range", {"column": "day", "min": "2026-01-01", "max": "2026-03-31"}, [3, 4]),
    ("range", {"column": "moment", "max": "2026-03-31"}, [2]),
    ("range", {"column": "moment", "max": "9999-12-31"}, []),
    ("range", {"column": "moment", "min": "2026-04-01T01:30+02:00"}, [3, 4]),
    ("values", {"column": "whole", "values": ["02", "0.0", "9007199254740992", None]}, [1, 4]),
    ("values", {"column": "exact", "values": ["1.5", "0.1"]}, [2, 4]),
    ("values", {"column": "single", "values": ["0.1", "0"]}, [2, 4]),
    ("values", {"column": "flag", "values": [True]}, [2]),
    ("values", {"column": "day", "values": ["2026-01-01"]}, [2, 3, 4]),
    ("values", {"column": "code", "values": ["1", "12", "it's &é"]}, [1, 2, 3]),
    ("format", {"column": "code", "pattern": r"\d{2}"}, [2, 3, 4]),
    ("format", {"column": "code", "pattern": r"^\d+$"}, [2, 3, 4]),
    ("format", {"column": "code", "pattern": "0|12."}, [1, 3, 4]),
    ("format", {"column": "code", "pattern": r"(?i)IT'S\s[a&&é-]*"}, [1, 2, 3]),
    ("format", {"column": "code", "pattern": r"[\w'\s&]+"}, [3, 4]),
    ("format", {"column": "whole", "pattern": "[0-9]"}, [1, 4]),
    ("check", {"check": "whole >= 0 AND day < {run_date} -- why"}, [1, 2, 3]),
]


def load_samples(database):
    types = {"timestamptz": "timestamp"} if database.kind == "spark" else {}
    rows = []
    for at in range(5):
        cells = (
            f"CAST({'NULL' if at == 4 else repr_sql(values[at], database)} "
            f"AS {types.get(data_type, data_type)}) AS {name}"
            for name, (data_type, values) in COLUMNS.items()
        )
        rows.append(f"SELECT {at + 1} AS id, {', '.join(cells)}")
    database.execute(f"CREATE TABLE samples AS {' UNION ALL '.join(rows)}")


def repr_sql(text, database):
    return "'" + (text.replace("''", "\\'") if database.kind == "spark" else text) + "'"


@pytest.mark.parametrize(
    "dialect", ["duckdb", "postgres", pytest.param("spark", marks=spark.NEEDS_CLUSTER)]
)
def test_each_rule_flags_just_the_rows_that_break_it(dialect, request):
    database = request.getfixturevalue(f"{dialect}_database")
    load_samples(database)
    laws = [law_from(kind, definition) for kind, definition, _ in CASES]
    with open_table(database, "samples", key=["id"]) as table:
        for law in laws:
            law.validate(table.snapshot)
        counted = scan(table.snapshot, [(law, true()) for law in laws])
        for measured, (kind, _, broken) in zip(counted, CASES, strict=True):
            law = measured.law
            assert [row.row_key["id"] for row in law.evidence(table, 9)] == broken, law
            assert measured.violating_rows == len(broken), law
            assert measured.compared_rows == (5 if kind == "filled" else 4), law
            assert law_from(kind, law.definition()) == law


def test_a_uuid_may_be_listed_in_capitals(database):
    listed, other = (f"00000000-0000-0000-0000-00000000000{last}" for last in "AB")
    database.execute(f"CREATE TABLE t (u uuid); INSERT INTO t VALUES ('{listed}'), ('{other}')")
    law = law_from("values", {"column": "u", "values": [listed]})
    with open_table(database, "t") as table:
        [measured] = law.measure([law], table)

    assert (measured.violating_rows, measured.compared_rows) == (1, 2)


def test_a_rule_that_cannot_be_checked_is_refused_with_the_remedy(database):
    load_samples(database)
    refusals = [
        ("filled", {"not_null": "cod"}, "Did you mean 'code'"),
        ("filled", {"not_null": []}, "not_null: should not be empty"),
        ("range", {"column": "code", "min": 0}, "need numbers, dates or times"),
        ("range", {"column": "flag", "max": 1}, "need numbers, dates or times"),
        ("range", {"column": "whole", "min": "2026-01-01"}, "Write `min` as a number"),
        ("range", {"column": "single", "max": "NaN"}, "Write `max` as a number"),
        ("range", {"column": "day", "max": "5"}, "Write `max` as a date"),
        ("range", {"column": "whole", "min": "10", "max": "9"}, "is above its `max`"),
        ("range", {"column": "whole", "min": None}, "give `min`, `max` or both"),
        ("values", {"column": "whole", "values": ["open"]}, "as a number"),
        ("values", {"column": "flag", "values": ["yes"]}, "as true or false"),
        ("values", {"column": "code", "values": [None]}, "should not be empty"),
        ("format", {"column": "single", "pattern": "1"}, "needs text or whole numbers"),
        ("format", {"column": "code", "pattern": "[0-9"}, "not a regular expression"),
        ("format", {"column": "code", "pattern": "a)|(b"}, "not a regular expression"),
        ("format", {"column": "code", "pattern": ".{256}"}, "up to 255"),
        *(
            ("format", {"column": "code", "pattern": pattern}, "databases disagree")
            for pattern in (r"\bx", "[[:alpha:]]", "(?=a)a", r"(a)\1", "a{,2}", "a++", r"[\D]")
        ),
        ("check", {"check": "wohle > 0"}, "must be one SQL expression"),
        ("check", {"check": "count(*) > 0"}, "must be one SQL expression"),
        ("check", {"check": "true; SELECT 1"}, "must be one SQL expression"),
        ("check", {"check": "whole + 1"}, "boolean|true or false"),
        ("row_count", {"row_count": {"min": 0}}, "above 0"),
        ("row_count", {"row_count": {"min": 2, "max": 1}}, "above `max`"),
    ]
    with open_table(database, "samples") as table:
        for kind, definition, message in refusals:
            with pytest.raises(UsageError, match=message):
                law_from(kind, definition).validate(table.snapshot)


def test_ranges_and_values_agree_with_exact_arithmetic(database):
    cells = [Decimal(n) / 4 for n in range(-8, 9)]
    database.load("numbers", whole=[int(cell) for cell in cells], part=cells)
    numbers = st.decimals(-3, 3, places=2) | st.decimals(-3, 3, places=30) | st.sampled_from(cells)
    with open_table(database, "numbers") as table:

        @given(st.sampled_from(["whole", "part"]), numbers, numbers)
        def agree(column, one, other):
            low, high = sorted([one, other])
            held = cells if column == "part" else [*map(int, cells)]
            laws = [
                law_from("range", {"column": column, "min": low, "max": high}),
                law_from("values", {"column": column, "values": [low, high]}),
            ]
            assert [each.violating_rows for each in laws[0].measure(laws, table)] == [
                sum(not low <= cell <= high for cell in held),
                sum(cell not in (low, high) for cell in held),
            ]

        agree()


def test_patterns_agree_with_python(database):
    texts = ["", *(a + b for a in "aB1 \n-é]&\\" for b in ["", *"a1\n.["])]
    database.load("texts", text=texts)
    atoms = [*"aB1.é-]", r"\d", r"\W", r"\s", r"\S", r"\.", r"\\", r"[^\d-]", "[]a[]", r"[&\]\n]"]
    repeats = ["", "", "*", "+?", "?", "{1,2}", "|"]
    parts = st.tuples(st.sampled_from([*atoms, "(?:a|1)"]), st.sampled_from(repeats)).map("".join)
    with open_table(database, "texts") as table:

        @given(st.sampled_from(["", "(?i)"]), st.lists(parts, min_size=1, max_size=3))
        def agree(flag, body):
            pattern = flag + "".join(body)
            law = law_from("format", {"column": "text", "pattern": pattern})
            broken = [text for text in texts if not re.fullmatch(pattern, text, re.A | re.S)]
            assert sorted(row.observed for row in law.evidence(table, 99)) == sorted(broken)

        agree()


def test_a_row_count_is_one_comparison_even_on_an_empty_table(database):
    database.load("none", id=[])
    database.load("three", id=[1, 2, 3])
    laws = [law_from("row_count", {"row_count": b}) for b in ({"min": 3}, {"max": 2})]
    for name, verdicts, detail in ("none", [1, 0], "0 rows"), ("three", [0, 1], "3 rows"):
        with open_table(database, name) as table:
            counted = laws[0].measure(laws, table)
        assert [each.violating_rows for each in counted] == verdicts
        assert {(each.compared_rows, each.detail) for each in counted} == {(1, detail)}


def test_values_can_be_told_and_measured_without_their_cells(database):
    database.load("orders", status=[1, 2, 3])
    law = law_from("values", {"column": "status", "values": ["1", "7"]})
    vanished = law.with_cells(lambda _, value: value if value == "1" else "a digest")
    assert law.describe() == "status is one of 1, 7"
    assert law.describe(values=False) == "status has 2 usual values"
    with open_table(database, "orders") as table:
        assert vanished.measure([vanished], table)[0].violating_rows == 2


def test_a_day_as_max_ends_at_midnight_whatever_the_unit(duckdb_database):
    duckdb_database.execute(
        "CREATE TABLE t AS SELECT x::TIMESTAMP_S s, x::TIMESTAMP_NS ns "
        "FROM unnest(['2026-03-31 23:59:59', '2026-04-01']) u(x)"
    )
    laws = [law_from("range", {"column": name, "max": "2026-03-31"}) for name in ("s", "ns")]
    with open_table(duckdb_database, "t") as table:
        assert [each.violating_rows for each in laws[0].measure(laws, table)] == [1, 1]


def test_a_cell_of_a_file_that_is_no_number_is_not_taken_for_null(tmp_path):
    cells = [*["1", "2"] * 200, "", "oops", "N/A"]
    (path := tmp_path / "t.csv").write_text(
        "id,n\n" + "".join(map("{},{}\n".format, range(999), cells))
    )
    laws = [
        law_from("range", {"column": "n", "min": 0}),
        law_from("format", {"column": "n", "pattern": r"\d"}),
        law_from("values", {"column": "n", "values": ["1", "2", "N/A"]}),
    ]
    with open_table(path, "t") as table:
        for law in laws:
            law.validate(table.snapshot)
        counted = laws[0].measure(laws, table)
        assert [row.observed for row in laws[2].evidence(table, 9)] == ["oops"]
    assert [(m.violating_rows, m.compared_rows) for m in counted] == [(2, 402), (2, 402), (1, 402)]
