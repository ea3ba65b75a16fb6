import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from tablelaw.config.operations import AlertSettings
from tablelaw.errors import UsageError
from tablelaw.runner.alerts import MAX_LINES, send_alerts
from tablelaw.store import slots, triage
from tablelaw.store.connection import open_store
from tablelaw.store.outbox import MAX_CHANGES
from tablelaw.store.publishing import publish
from tests.support import results
from tests.support.operations import webhook
from tests.support.postgres import free_port


class Alerting:
    def __init__(self, store, hook):
        self.store, self.hook = store, hook

    def run(self, *tables, status="ok", reason=None, alerting=True):
        run_id = slots.claim(self.store, slots.Slot("nightly", date(2026, 5, 1)), alerting=alerting)
        for table in tables:
            publish(self.store, run_id, table, keep_values=True)
        slots.finish(self.store, run_id, status, reason)

    def send(self, url=None):
        """Return the messages that arrive."""
        before = len(self.hook.messages)
        send_alerts(self.store, AlertSettings(webhook=url or self.hook.url), "nightly")
        return self.hook.messages[before:]

    def night(self, *tables, **ending):
        self.run(*tables, **ending)
        return self.send()


@pytest.fixture
def alerting(store_url):
    with open_store(store_url) as store, webhook() as hook:
        yield Alerting(store, hook)


def orders(*bad_ids, name="public.orders"):
    return results.table(name, rules=[results.rule(*bad_ids)], dependencies=[results.dependency()])


def changes(messages):
    return [(change["kind"], change["change"]) for m in messages for change in m["changes"]]


def test_an_alert_goes_out_on_change_only(alerting):
    nights = [orders(), orders(), orders(7), orders(7), orders(7, 8), orders(), orders()]

    told = [changes(alerting.night(table)) for table in nights]

    assert told == [[], [], [("rule", "broken")], [], [("rule", "worse")], [], []]
    assert len(alerting.hook.messages) == 2


def test_a_message_names_the_finding_but_no_cell_or_row(alerting):
    [message] = alerting.night(orders(424242), status="check_failed")

    assert message["text"] == (
        "tablelaw: nightly has failing checks on 2026-05-01.\n"
        "• broken: rule zip → city in public.orders: fails with 1 row"
    )
    assert not any(secret in json.dumps(message) for secret in ("Ley", "Ely", "424242"))


def test_slack_markup_in_a_name_stays_text(alerting):
    name = "<!channel> &\n<x|y>"

    [message] = alerting.night(orders(7, name=name))

    assert message["text"].endswith("in &lt;!channel&gt; &amp; &lt;x|y&gt;: fails with 1 row")
    assert message["mrkdwn"] is False
    assert message["changes"][0]["table_name"] == name


def test_a_muted_finding_is_no_news(alerting):
    alerting.night(orders(7))
    finding = results.Nights(alerting.store).finding(results.ZIP_CITY_RULE)
    triage.mute_finding(alerting.store, finding, triage.Signature("auditor"), None)

    assert alerting.night(orders(7, 8)) == []


def test_a_job_that_never_reached_a_table_is_reported_once_and_again_when_it_recovers(alerting):
    down = {"status": "failed", "reason": "The source is down."}

    assert [m["reason"] for m in alerting.night(**down)] == ["The source is down."]
    assert alerting.night(**down) == []
    assert [m["status"] for m in alerting.night(orders())] == ["ok"]


def test_what_a_run_found_before_it_died_is_reported(alerting):
    alerting.night(orders(), orders(name="public.returns"))

    [message] = alerting.night(orders(7), status="died")

    assert sorted(changes([message])) == [("rule", "broken"), ("table", "broken")]


def test_switching_alerts_on_does_not_report_the_past(alerting):
    alerting.run(orders(7), alerting=False)

    assert alerting.night(orders(7)) == []


def test_a_long_list_is_cut_and_counted(alerting):
    [message] = alerting.night(*(results.unread(name=f"t{n}") for n in range(MAX_CHANGES + 1)))

    assert (len(message["changes"]), message["change_count"]) == (MAX_CHANGES, MAX_CHANGES + 1)
    assert message["text"].splitlines()[MAX_LINES + 1 :] == ["… and 81 more in the view changes."]


def test_a_busy_webhook_is_tried_again(alerting):
    alerting.hook.refusals += [503, 429]

    assert changes(alerting.night(orders(7))) == [("rule", "broken")]


@pytest.mark.parametrize("refusal", [404, 302])
def test_a_refused_alert_goes_out_with_the_next_run(alerting, refusal, caplog):
    alerting.hook.refusals.append(refusal)

    assert alerting.night(orders(7)) == []
    assert f"answered {refusal}" in caplog.text
    assert changes(alerting.night(orders(7))) == [("rule", "broken")]


def test_an_unreachable_webhook_is_logged_without_its_address(alerting, caplog):
    caplog.set_level("DEBUG")
    alerting.run(orders(7))

    alerting.send(f"http://127.0.0.1:{free_port()}/hooks/CANARY")

    assert "cannot be reached" in caplog.text
    assert "CANARY" not in caplog.text
    assert len(alerting.send()) == 1


def test_a_missing_certificate_bundle_only_puts_the_alert_off(alerting, monkeypatch, tmp_path):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "absent.pem"))
    alerting.run(orders(7))

    assert alerting.send(alerting.hook.url.replace("http:", "https:")) == []
    assert len(alerting.send()) == 1


def test_of_several_senders_one_reports_a_run(alerting):
    alerting.run(orders(7))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: alerting.send(), range(8)))

    assert len(alerting.hook.messages) == 1


def test_a_wrong_address_is_refused_without_being_shown():
    with pytest.raises(UsageError, match="webhook: write an http") as refusal:
        AlertSettings.checked({"webhook": "file:///CANARY"})

    assert "CANARY" not in str(refusal.value)


@pytest.mark.parametrize("seconds", [1, pytest.param(30, marks=pytest.mark.slow)])
def test_a_webhook_that_asks_for_a_wait_gets_it(alerting, seconds):
    alerting.hook.refusals, alerting.hook.retry_after = [429], str(seconds)

    assert len(alerting.night(orders(7))) == 1

    (first, _), (second, _) = alerting.hook.requests
    assert second - first >= seconds


@pytest.mark.parametrize(("retry_after", "requests"), [("3600", 1), ("soon", 2)])
def test_an_endless_wait_puts_the_alert_off_and_a_malformed_one_is_ignored(
    alerting, retry_after, requests
):
    alerting.hook.refusals, alerting.hook.retry_after = [429], retry_after

    alerting.night(orders(7))
    assert len(alerting.hook.requests) == requests

    alerting.send()
    assert len(alerting.hook.messages) == 1


@pytest.mark.slow
def test_a_slow_webhook_gets_the_alert_once(alerting):
    alerting.hook.delay = 11

    alerting.night(orders(7))
    alerting.send()

    assert len(alerting.hook.requests) == len(alerting.hook.messages) == 1


def test_a_repeat_has_the_same_id_and_other_news_another(alerting):
    alerting.hook.refusals += [503, 404]
    alerting.night(orders(7))

    [first], [second] = alerting.send(), alerting.night(orders(7, 8))

    keys = [headers["Idempotency-Key"] for _, headers in alerting.hook.requests]
    assert keys == [first["alert_id"]] * 3 + [second["alert_id"]]
    assert first["alert_id"] != second["alert_id"]
