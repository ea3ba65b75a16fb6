import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablelaw.config.tables import TableSettings
from tablelaw.errors import UsageError
from tablelaw.sources.patterns import (
    matching_tables,
    no_match_error,
    parse_table_name,
    select_tables,
)
from tablelaw.sources.protocols import TableName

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
