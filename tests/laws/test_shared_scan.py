"""The shortcuts that a scan takes on a large table in Postgres change no count."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import func, select, true

from tablelaw.findings.evidence import Rule
from tablelaw.laws.registry import law_from
from tablelaw.laws.scanning import scan
from tablelaw.runner.rules import check_rules
from tests.support.tables import open_table

USUAL = ["AB", "AB", "AB", "C", "C", "ab", "A'\\,\"{", "", None, *"DEFGHIJK"]
LATER = ["AB\n", "Ab", "NULL", "c", "é", None]


def load_large(database, data_type, rows):
    """The statistics know only the usual values, and claim that there are this many rows."""
    database.load("cells", text=USUAL * 3)
    database.load("later", text=LATER)
    database.execute(
        "CREATE COLLATION caseless"
        " (provider = icu, locale = 'und-u-ks-level2', deterministic = false);"
        f"CREATE TABLE large (text {data_type}) WITH (autovacuum_enabled = off);"
        "INSERT INTO large TABLE cells; ANALYZE large; INSERT INTO large TABLE later;"
        f"UPDATE pg_class SET reltuples = {rows} WHERE oid = 'large'::regclass"
    )


@pytest.mark.parametrize("data_type", ["text", "char(8)", "text COLLATE caseless"])
def test_patterns_are_counted_exactly_whatever_the_statistics_say(postgres_database, data_type):
    load_large(postgres_database, data_type, 100_000)
    texts = [text for text in USUAL * 3 + LATER if text is not None]
    atoms = st.sampled_from([".", "[A-C]", "[A-Z]", "[^a]", r"\w"])
    repeats = st.sampled_from(["*", "+", "{1,2}", "{0,1}", "{2,255}"])
    with open_table(postgres_database, "large") as table:

        @settings(max_examples=25)
        @given(st.tuples(st.sampled_from(["", "(?i)", "^"]), atoms, repeats).map("".join))
        def agree(pattern):
            law = law_from("format", {"column": "text", "pattern": pattern})
            [counted] = scan(table.snapshot, [(law, true())])
            broken = sum(not re.fullmatch(pattern, text, re.A | re.S) for text in texts)
            assert (counted.violating_rows, counted.compared_rows) == (broken, len(texts))

        agree()
        law = law_from("format", {"column": "text", "pattern": "[A-C]*"})
        query = select(law.holds_quickly(table.snapshot))
        assert "= 'AB'" not in table.snapshot.sql(query), "these values fill too few rows"
        law = law_from("format", {"column": "text", "pattern": "[A-Z]+"})
        assert "('AB', 'C'" in table.snapshot.sql(select(law.holds_quickly(table.snapshot)))


@pytest.mark.parametrize("checks", [["text < 'a'"], ["text < 'a'", "text::int > 0"]])
def test_a_compiled_scan_counts_alike_and_leaves_compiling_off(postgres_database, checks):
    load_large(postgres_database, 'text COLLATE "C"', 10_000_000)
    texts = [text for text in USUAL * 3 + LATER if text is not None]
    rules = [Rule(law_from("check", {"check": check})) for check in checks]
    with open_table(postgres_database, "large") as table:
        first, *failed = check_rules(table, rules)

        assert table.snapshot.rows(select(func.current_setting("jit"))) == [("off",)]
    assert (first.violating_rows, first.compared_rows) == (sum(t >= "a" for t in texts), len(texts))
    assert [result.passed for result in failed] == [None] * len(failed)
