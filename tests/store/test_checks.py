from dataclasses import replace

from tablelaw.findings.audits import AuditResult
from tablelaw.findings.evidence import RuleResult
from tests.support.results import audit, rule, table, unread


def details(nights, result):
    changes = nights.publish(result).changes
    return [(change.change, change.detail) for change in changes if change.kind != "table"]


def test_every_turn_of_a_rule_is_told(nights):
    unmade = RuleResult(rule().rule, None, "No column city.")
    checks = [rule(), rule(), rule(7), rule(7), rule(8, 9), rule(8), unmade, unmade, rule()]

    assert [details(nights, table(rules=[check])) for check in checks] == [
        [("new", "passes")],
        [],
        [("broken", "fails with 1 row")],
        [],
        [("worse", "fails with 2 rows, 2 new")],
        [("better", "still fails with 1 row")],
        [("broken", "not checked: No column city.")],
        [],
        [("better", "passes")],
    ]
    history = sorted(nights.rows("rule_history", "run_id", "passed"))
    assert [passed for _, passed in history] == [True] * 2 + [False] * 4 + [None] * 2 + [True]


def test_a_check_that_can_be_made_again_is_told(nights):
    nights.publish(table(rules=[rule()]))
    nights.publish(table(rules=[RuleResult(rule().rule, None, "Out of time.")]))

    assert details(nights, table(rules=[rule()])) == [("better", "passes")]


def test_a_newly_flagged_row_is_told_even_if_another_was_mended(nights):
    nights.publish(table(audits=[audit(5)]))

    news = details(nights, table(audits=[audit(6)]))

    assert news == [("worse", "audit costs: fails with 1 row, 1 new")]


def test_a_row_keeps_its_first_sighting_across_a_failed_night(nights):
    nights.publish(table(audits=[audit(5)]))
    (first,) = nights.rows("current_anomaly_rows", "first_seen_at")
    nights.publish(unread())

    assert details(nights, table(audits=[audit(5)])) == []
    nights.publish(table(audits=[audit(5, 6)]))
    seen = {
        key["id"]: at for key, at in nights.rows("current_anomaly_rows", "row_key", "first_seen_at")
    }
    assert seen[5] == first < seen[6]


def test_checks_on_the_same_columns_share_neither_an_id_nor_their_rows(nights):
    audits = [audit(5), audit(6, 7, audit="tighter")]
    rules = [rule(1, 2), rule(1, 2, max_error="0.002")]

    verdicts = nights.publish(table(rules=rules, audits=audits)).verdicts

    assert [(v.passed, v.open_rows) for v in verdicts] == [
        (False, 2),
        (True, 2),
        (False, 1),
        (False, 2),
    ]
    assert len({verdict.finding_id for verdict in verdicts}) == 4
    assert sorted(nights.rows("current_anomaly_rows", "audit")) == ["costs", "tighter", "tighter"]
    assert details(nights, table(rules=rules, audits=audits)) == []


def test_an_audit_that_cannot_name_its_dependents_leaves_none_passed(nights):
    nights.publish(table(audits=[audit(), replace(audit(), dependent="city")]))

    nights.publish(table(audits=[AuditResult("costs", ("total",), (), "vat", reason="No total.")]))

    assert nights.rows("current_audits", "passed", "reason") == [(None, "No total.")] * 2


def test_a_check_that_is_no_longer_declared_leaves_the_views(nights):
    nights.publish(table(rules=[rule(7)], audits=[audit(5)]))

    assert nights.publish(table()).verdicts == []
    for view in ("current_rules", "current_violations", "current_audits", "current_anomaly_rows"):
        assert nights.rows(view) == []


def test_a_strict_audit_fails_on_a_pair_without_flagged_rows(nights):
    audits = [audit(violating_pairs=1), audit(violating_pairs=1, strict=True, audit="strict")]

    assert [v.passed for v in nights.publish(table(audits=audits)).verdicts] == [True, False]
