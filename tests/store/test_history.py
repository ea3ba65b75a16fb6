from dataclasses import replace
from datetime import date

import pytest

from tablelaw.findings.dependencies import Key
from tablelaw.findings.tables import ColumnProfile
from tablelaw.store.alert_state import PATIENCE
from tablelaw.store.recall import Origin, recall
from tests.support.results import COLUMNS, ZIP_CITY_LAW, dependency, remeasured, table, unread

LABEL, TABLE = "zip → city", "public.orders"


def tracked(nights):
    return list(recall(nights.store, "nightly", Origin("shop"), TABLE).tracked)


def test_a_dependency_is_followed_from_new_to_broken_and_back(nights):
    first = nights.publish(table(dependencies=[dependency(0)], keys=[Key(("id",), 0, 1000)]))
    assert first.first
    assert [change.change for change in first.changes] == ["new", "new"]
    keys = [Key(("id",), 0, 1000)]

    assert nights.news(table(dependencies=[dependency(0)], keys=keys)) == []
    assert nights.news(table(dependencies=[dependency(14)], keys=keys)) == [(LABEL, "worse")]
    assert nights.news(table(remeasured=[remeasured(90, False)], keys=keys)) == [(LABEL, "broken")]
    assert nights.rows("current_dependencies") == []
    assert nights.news(table(dependencies=[dependency(0)], keys=keys)) == [(LABEL, "better")]

    changes = sorted(nights.rows("changes", "run_id", "error_before", "error_after", "latest")[2:])
    assert changes == [(3, 0, 0.014, False), (4, 0.014, 0.09, False), (5, 0.09, 0, True)]
    history = nights.rows("dependency_history", "kind", "run_id", "violating_rows")
    assert [row[2] for row in sorted(history) if row[0] == "dependency"] == [0, 0, 14, 90, 0]


def test_a_dependency_that_stops_being_minimal_is_no_news(nights):
    nights.publish(table(dependencies=[dependency(3)]))

    assert nights.news(table(remeasured=[remeasured(3, True)])) == []
    assert nights.rows("current_dependencies") == []
    assert tracked(nights) == [ZIP_CITY_LAW]
    assert nights.news(table(dependencies=[dependency(3)])) == []


def test_a_wavering_dependency_alerts_once(nights):
    held, broke = table(dependencies=[dependency(49)]), table(remeasured=[remeasured(51, False)])
    nights.publish(held)

    news = [nights.news(result) for result in [broke, held] * 5]

    assert news == [[(LABEL, "broken")]] + [[]] * 9


def test_a_dependency_that_stays_broken_is_given_up(nights):
    nights.publish(table(dependencies=[dependency()]))
    for _ in range(PATIENCE):
        assert tracked(nights)
        nights.publish(table(remeasured=[remeasured(400, False)]))

    assert tracked(nights) == []
    assert nights.news(table()) == []


@pytest.mark.parametrize("interlude", [unread("empty"), unread(), table(status="partial")])
def test_a_night_without_a_full_search_loses_and_renews_nothing(nights, interlude):
    nights.publish(table(dependencies=[dependency(3)]))

    news = nights.news(interlude) + nights.news(table(dependencies=[dependency(3)]))

    assert LABEL not in dict(news)


def test_added_dropped_and_retyped_columns_are_told(nights):
    nights.publish(table(dependencies=[dependency()]))
    columns = [replace(COLUMNS[0], data_type="uuid"), *COLUMNS[2:], ColumnProfile("note", "text")]

    changes = nights.publish(table(columns=columns)).changes

    assert [(c.kind, c.label, c.change, c.detail) for c in changes] == [
        ("column", "id", "broken", "retyped from text to uuid"),
        ("column", "zip", "gone", "dropped"),
        ("column", "note", "new", "added as text"),
        ("dependency", LABEL, "gone", "zip was dropped"),
    ]
    assert tracked(nights) == []


def test_a_finding_on_an_excluded_column_is_gone_but_the_column_is_not(nights):
    nights.publish(table(dependencies=[dependency()]))
    columns = [replace(c, skipped_reason="excluded") if c.name == "city" else c for c in COLUMNS]

    (change,) = nights.publish(table(columns=columns)).changes

    assert (change.label, change.change, change.detail) == (LABEL, "gone", "city was left out")


def test_the_backfill_of_a_failed_night_tells_what_later_nights_will_not(nights):
    broken = table(remeasured=[remeasured(90, False)], columns=COLUMNS[1:])
    nights.publish(table(dependencies=[dependency()]), day=date(2025, 3, 1))
    nights.publish(unread(), day=date(2025, 3, 3))

    changes = nights.publish(broken, day=date(2025, 3, 2)).changes

    assert [(c.label, c.change) for c in changes] == [("id", "gone"), (LABEL, "broken")]
    assert nights.rows("current_tables", "status") == ["failed"]
    assert nights.news(broken) == [(TABLE, "better")]


def test_a_dropped_table_takes_its_findings_along(nights):
    nights.publish(table(dependencies=[dependency()]))

    assert nights.news(unread("skipped", missing=True)) == [(TABLE, "gone"), (LABEL, "gone")]
    assert nights.rows("current_dependencies") == nights.rows("current_columns") == []
    assert nights.news(table(dependencies=[dependency()])) == [(TABLE, "new"), (LABEL, "new")]


def test_a_table_is_told_of_when_it_fails_empties_or_recovers(nights):
    results = [table(), unread(), unread(), table(), unread("empty"), unread("empty"), table()]

    news = [[change for _, change in nights.news(result)] for result in results]

    assert news == [[], ["broken"], [], ["better"], ["worse"], [], ["better"]]
