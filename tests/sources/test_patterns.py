import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablelaw.config.loading import load_config
from tablelaw.config.selection import select_tables
from tablelaw.config.tables import TableSettings
from tablelaw.errors import UsageError
from tablelaw.runner.run import run_job
from tablelaw.sources.patterns import (
    matching_tables,
    no_match_error,
    parse_table_name,
)
from tablelaw.sources.protocols import TableName
from tests.support.cli import stored, write_config

TABLES = [
    TableName("public", "ledger"),
    TableName("public", "orders"),
    TableName("public", "v1.2[a]"),
    TableName("sales", "orders"),
    TableName("sales", "stock"),
    TableName("store", "stock"),
    TableName("tablelaw", "runs"),
]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("sales.*", ["sales.orders", "sales.stock"]),
        ("*.orders", ["public.orders", "sales.orders"]),
        ("ord?rs", ["public.orders", "sales.orders"]),
        ("orders", ["public.orders"]),
        ('public."v1.2[a]"', ['public."v1.2[a]"']),
        ("*[a]", ['public."v1.2[a]"']),
        ('"*"', []),
        ("*.runs", []),
        ("t*.*", []),
        ("tablelaw.*", ["tablelaw.runs"]),
    ],
)
def test_what_a_name_selects(pattern, expected):
    assert list(map(str, matching_tables(pattern, TABLES))) == expected


def test_a_star_selects_everything_but_the_store():
    assert matching_tables("*", TABLES) == TABLES[:-1]


@pytest.mark.parametrize("order", [1, -1])
def test_a_named_table_wins_over_a_pattern(order):
    pattern, named = TableSettings(name="sales.*"), TableSettings(name="sales.stock")

    selection = select_tables([pattern, named][::order], TABLES)

    assert selection.tables == {TABLES[3]: pattern, TABLES[4]: named}


def test_entries_that_match_nothing_are_returned():
    entry = TableSettings(name="public.leger")

    assert select_tables([entry], TABLES).unmatched == (entry,)
    assert "Did you mean 'public.ledger'?" in str(no_match_error(entry.name, TABLES))
    assert "public, sales" in str(no_match_error("archive.*", TABLES))


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["stock"], "Several schemas"),
        (["ledger", "public.ledger"], "listed twice"),
        (["shop.public.ledger"], "no table name"),
    ],
)
def test_unclear_entries_are_refused(names, message):
    with pytest.raises(UsageError, match=message):
        select_tables([TableSettings(name=name) for name in names], TABLES)


@given(st.lists(st.text('ab."*?[] \n', min_size=1), min_size=2, max_size=2))
def test_any_name_selects_itself_alone(parts):
    table = TableName(*parts)

    assert matching_tables(str(table), [*TABLES, table]) == [table]
    assert parse_table_name(str(table)) == table


@given(
    st.lists(st.sampled_from(["*", "ord*", "sales.*", "*.st*", "sales.orders"]), unique=True),
    st.data(),
)
def test_every_rule_reaches_every_table_that_its_entry_fits(names, data):
    rules = st.lists(st.sampled_from([{"unique": [c]} for c in "abc"]), unique_by=str)
    entries = [TableSettings(name=name, rules=data.draw(rules)) for name in names]

    selected = select_tables(entries, TABLES).tables

    for table in TABLES:
        fitting = [entry for entry in entries if table in matching_tables(entry.name, TABLES)]
        checked = selected[table].rules if fitting else ()
        assert sorted(map(str, checked)) == sorted({str(r) for e in fitting for r in e.rules})


def test_a_shadowed_pattern_brings_what_its_checks_rest_on():
    first = TableSettings(name="*", key=["id"], exclude=["secret"])
    reading = {"where": "a > 0", "computed": {"b": "a + 1"}, "key": ["a"], "exclude": ["note"]}
    second = TableSettings(name="led*", rules=[{"unique": ["b"]}], **reading)

    merged = select_tables([first, second], TABLES).tables[TABLES[0]]

    assert (merged.rules, merged.where, merged.computed) == (second.rules, "a > 0", {"b": "a + 1"})
    assert (merged.key, merged.exclude) == (("id",), ("secret", "note"))
    assert "discovery" not in merged.model_fields_set


@pytest.mark.parametrize(
    ("named", "pattern", "cause"),
    [
        ({"where": "a > 0"}, {}, "differ in `where`"),
        ({"rules": [{"unique": ["b"]}]}, {"where": "a > 0"}, "differ in `where`"),
        ({"computed": {"a": "1"}}, {"computed": {"a": "2"}}, "differ in `computed`"),
        (*({"audits": [{"name": "x", "determinant": [c]}]} for c in "ab"), "same name"),
    ],
)
def test_entries_that_would_change_each_others_checks_are_refused(named, pattern, cause):
    entries = [
        TableSettings(name="*", rules=[{"unique": ["a"]}], **pattern),
        TableSettings(name="ledger", **named),
    ]

    with pytest.raises(UsageError, match=cause):
        select_tables(entries, TABLES)


def test_an_entry_that_repeats_a_patterns_checks_may_filter_them():
    rules = [{"unique": ["a"]}]
    named = TableSettings(name="ledger", where="a > 0", rules=rules)

    selected = select_tables([TableSettings(name="*", rules=rules), named], TABLES).tables

    assert selected[TABLES[0]] == named


@pytest.mark.parametrize("first", ["*", "orders"])
def test_a_broken_rule_under_a_shadowed_pattern_fails_the_run(duckdb_database, tmp_path, first):
    duckdb_database.load("orders", id=[1, 1], zip=[1, 2])
    tables = [first, {"name": "ord*", "rules": [{"unique": ["id"]}, {"not_null": ["zip"]}]}]
    config = load_config(write_config(tmp_path, duckdb_database.url, tables, discovery=False))

    assert run_job(config, "nightly").exit_status == 1
    assert stored(tmp_path, "SELECT passed FROM current_rules ORDER BY 1") == [(0,), (1,)]
