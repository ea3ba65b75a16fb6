from datetime import timedelta
from decimal import Decimal

import pytest

from tablelaw.errors import UsageError
from tablelaw.findings.evidence import Rule
from tablelaw.store import triage
from tablelaw.store.lookup import find_finding
from tablelaw.store.recall import Origin, recall
from tablelaw.store.types import now
from tests.support.results import (
    TOTAL_VAT,
    ZIP_CITY,
    ZIP_CITY_LAW,
    ZIP_CITY_RULE,
    audit,
    dependency,
    full_table,
    rule,
    table,
    unread,
)

SIGNED = triage.Signature("night-shift", "Known.")


def mute(nights, subject, rows=None, expires_at=None):
    return triage.mute_rows(nights.store, nights.finding(subject), rows, SIGNED, expires_at)


def passed(nights, result):
    return [verdict.passed for verdict in nights.publish(result).verdicts]


def test_a_finding_is_found_by_a_prefix_that_only_it_has(nights):
    many = [dependency(determinant=(f"c{number}",)) for number in range(20)]
    nights.publish(table(dependencies=many, audits=[audit(same=("zip",))], recipe={"a": [1]}))
    (audit_id,) = nights.rows("current_audits", "finding_id")
    initials = [id_[0] for id_ in nights.rows("current_dependencies", "finding_id")]

    found = find_finding(nights.store, audit_id[:7].upper())

    assert (found.subject, found.audit, found.recipe) == (
        audit(same=("zip",)).subject,
        "costs",
        {"a": [1]},
    )
    with pytest.raises(UsageError, match="more of its characters"):
        find_finding(nights.store, max(initials, key=initials.count))
    with pytest.raises(UsageError, match="No current finding"):
        find_finding(nights.store, "0" * 16)
    with pytest.raises(UsageError, match="not a finding's id"):
        find_finding(nights.store, "%")


def test_an_accepted_dependency_is_recalled_as_a_rule_until_withdrawn(nights):
    nights.publish(table(dependencies=[dependency()]))
    found = nights.finding(ZIP_CITY)
    triage.accept(nights.store, found, Decimal(0), SIGNED)
    triage.accept(nights.store, found, Decimal("0.07"), SIGNED)

    rules = recall(nights.store, "another", Origin("shop"), "public.orders").rules
    assert rules == [Rule(ZIP_CITY_LAW, Decimal("0.07"), discovery_id=found.finding_id)]
    assert nights.rows("current_dependencies", "accepted_as_rule") == [True]
    assert nights.rows("current_accepted_rules", "author", "max_error") == [("night-shift", 0.07)]

    assert triage.unaccept(nights.store, found.finding_id) == "zip → city"
    assert recall(nights.store, "nightly", Origin("shop"), "public.orders").rules == []


def test_an_audit_cannot_be_accepted(nights):
    nights.publish(table(audits=[audit()]))

    with pytest.raises(UsageError, match="not a discovered"):
        triage.accept(nights.store, nights.finding(TOTAL_VAT), Decimal(0), SIGNED)


def test_muting_rows_takes_effect_at_once_and_can_be_undone(nights):
    nights.publish(table(audits=[audit(5, 6)]))

    mute(nights, TOTAL_VAT, [{"id": 5}])
    assert nights.rows("current_audits", "passed", "muted_rows") == [(False, 1)]
    assert sorted(nights.rows("current_anomaly_rows", "triage")) == ["muted", "open"]
    mute(nights, TOTAL_VAT, ["6"])
    assert nights.rows("current_audits", "passed", "flagged_rows") == [(True, 2)]

    assert triage.unmute(nights.store, nights.finding(TOTAL_VAT).finding_id, ["5"]) == 1
    assert nights.rows("current_audits", "passed") == [False]
    assert nights.rows("current_mutes", "row_key", "reason") == [({"id": 6}, "Known.")]


def test_a_baseline_holds_until_a_row_changes_or_another_is_flagged(nights):
    nights.publish(table(audits=[audit(5, 6)]))
    assert mute(nights, TOTAL_VAT) == 2

    assert passed(nights, table(audits=[audit(5, 6)])) == [True]
    assert passed(nights, table(audits=[audit(5, 7)])) == [False]
    assert passed(nights, table(audits=[audit(5)])) == [True]
    assert nights.news(table(audits=[audit(5, values="second")])) == [("total ~> vat", "broken")]


def test_rows_past_the_cap_cannot_be_muted_away(nights):
    capped = table(rules=[rule(1, 2, violating=3)], audits=[audit(5, flagged_rows=2)])
    nights.publish(capped)
    mute(nights, ZIP_CITY_RULE)
    mute(nights, TOTAL_VAT)

    assert [(v.passed, v.open_rows) for v in nights.publish(capped).verdicts] == [(False, 1)] * 2


def test_a_rule_passes_once_its_open_rows_are_within_its_threshold(nights):
    nights.publish(table(rules=[rule(1, 2, 3, 4, max_error="0.002")]))

    mute(nights, ZIP_CITY_RULE, ["1"])
    assert nights.rows("current_rules", "passed") == [False]
    mute(nights, ZIP_CITY_RULE, ["2"])
    assert nights.rows("current_rules", "passed") == [True]


def test_muted_rows_do_not_pass_a_strict_audit(nights):
    nights.publish(table(audits=[audit(5, strict=True)]))
    mute(nights, TOTAL_VAT)

    assert nights.rows("current_audits", "passed") == [False]


def test_a_mute_expires(nights):
    nights.publish(table(audits=[audit(5)]))

    mute(nights, TOTAL_VAT, expires_at=now() + timedelta(minutes=30))
    assert passed(nights, table(audits=[audit(5)])) == [True]
    mute(nights, TOTAL_VAT, expires_at=now() - timedelta(seconds=5))
    assert nights.rows("current_mutes") == []
    assert nights.news(table(audits=[audit(5)])) == [("total ~> vat", "broken")]


def test_a_muted_finding_is_silent_but_is_not_passed_unchecked(nights):
    nights.publish(table(dependencies=[dependency()], rules=[rule(1)]))
    for subject in (ZIP_CITY, ZIP_CITY_RULE):
        triage.mute_finding(nights.store, nights.finding(subject), SIGNED, None)

    published = nights.publish(table(dependencies=[dependency(9)], rules=[rule(1, 2)]))

    assert (published.changes, published.verdicts[0].passed) == ([], True)
    assert ("worse", True) in nights.rows("changes", "change", "muted")
    assert nights.rows("current_violations", "triage") == ["muted"] * 2
    assert passed(nights, unread()) == [None]


def test_a_suspect_can_be_muted_and_an_unlisted_row_cannot(nights):
    nights.publish(full_table())

    with pytest.raises(UsageError, match="Row 2 of those given is not listed"):
        mute(nights, ZIP_CITY, ["7", "8"])
    assert nights.rows("current_suspects", "triage") == ["open"]
    mute(nights, ZIP_CITY, ["7"])
    assert nights.rows("current_suspects", "triage") == ["muted"]


def test_a_mute_ends_within_the_second_that_it_expires_in(nights):
    nights.publish(table(rules=[rule(7)]))
    just_now = now() - timedelta(milliseconds=5)

    triage.mute_finding(
        nights.store, nights.finding(ZIP_CITY_RULE), triage.Signature("me"), just_now
    )

    assert nights.rows("current_rules", "passed") == [False]
