"""The judging on simulated tables, night after night."""

from datetime import date, timedelta

import numpy as np
import pytest

from tablelaw.watch.search.bands import tail_limit
from tablelaw.watch.search.judging import Observed, judge
from tablelaw.watch.search.metrics import Key, Mean
from tablelaw.watch.step import FALSE_ALARM_CHANCE

START = date(2025, 1, 1)
FIRST_NIGHT = 70


def day(number):
    return START + timedelta(number)


def alerts(
    counts, nights=30, visible=lambda age, night: 1, columns=None, chance=FALSE_ALARM_CHANCE
):
    """Map each night with an alert to its metrics. `visible` is the share of a day that is in."""
    history, found = [], {}
    for night in range(FIRST_NIGHT, FIRST_NIGHT + nights):
        seen = {n: round(counts[n] * visible(night - n, night)) for n in range(night)}
        days = {day(n): columns[n] if columns else {} for n in seen if seen[n]}
        dated = {day(n): rows for n, rows in seen.items() if rows}
        observed = Observed(day(night), sum(seen.values()), "at", dated, days, {})
        judged, tonight = judge(observed, history, chance)
        history.append(tonight)
        if new := [each.key.metric for each in judged if each.new]:
            found[night] = new
    return found


def is_month_end(number):
    return day(number + 1).day == 1


RATES = {
    "steady": lambda n: 1000,
    "weekends": lambda n: 1000 if day(n).weekday() < 5 else 100,
    "weekdays only": lambda n: 1000 * (day(n).weekday() < 5),
    "mondays only": lambda n: 1000 * (day(n).weekday() == 0),
    "growth": lambda n: 100 * 1.03**n,
    "month ends": lambda n: 5000 if is_month_end(n) else 1000,
}


def drawn(rate):
    return np.random.default_rng(1).poisson([rate(n) for n in range(200)])


@pytest.mark.parametrize("name", RATES)
def test_a_regular_table_raises_no_alert(name):
    assert alerts(drawn(RATES[name])) == {}


@pytest.mark.parametrize("rate", [0.3, 2, 10])
def test_small_counts_stay_within_the_budget(rate):
    assert len(alerts(drawn(lambda n: rate), nights=60)) <= 1


@pytest.mark.parametrize("name", RATES)
@pytest.mark.parametrize(
    ("factor", "metric"), [(2, "row_count"), (0.3, "row_count"), (0, "days_without_rows")]
)
def test_a_bad_load_is_one_alert_on_its_first_night(name, factor, metric):
    counts = drawn(RATES[name])
    monday = 96
    counts[monday] *= factor

    found = alerts(counts)

    assert list(found) == [monday + 1]
    assert metric in found[monday + 1]


@pytest.mark.parametrize("factor", [0, 2])
def test_a_lasting_fault_is_told_once(factor):
    counts = drawn(lambda n: RATES["weekends"](n) * (factor if n >= 82 else 1))

    assert list(alerts(counts)) == [83]


def test_bad_nights_do_not_hide_the_next():
    counts = drawn(RATES["steady"])
    for bad in (75, 82, 90):
        counts[bad] *= 2

    assert list(alerts(counts)) == [76, 83, 91]


@pytest.mark.parametrize(
    "visible",
    [
        lambda age, night: 0.5 if age == 1 else 1,
        lambda age, night: age > 2,
        lambda age, night: age > night % 7,
    ],
    ids=["late rows", "two days behind", "weekly batches"],
)
def test_a_delay_is_learnt_and_a_bad_load_is_still_seen(visible):
    counts = drawn(RATES["steady"])
    assert len(alerts(counts, visible=visible)) <= 1

    counts[95] *= 3
    assert any("row_count" in new for n, new in alerts(counts, visible=visible).items() if n > 95)


def test_a_rolling_window_is_no_loss_but_a_purge_is():
    counts = drawn(RATES["steady"])

    found = alerts(counts, visible=lambda age, night: age <= (60 if night < 90 else 50))

    assert found == {90: ["lost_share"]}


def test_a_small_loss_is_told_once_runs_have_shown_that_rows_stay():
    def visible(age, night):
        return night < 90 or age < night

    assert alerts(drawn(RATES["steady"]), visible=visible) == {90: ["lost_share"]}


def test_many_overdispersed_columns_share_one_budget():
    random = np.random.default_rng(2)
    counts = random.negative_binomial(20, 0.02, 200)
    columns = [
        {
            Key(metric, f"c{index}"): Mean(rows, value, 1.0)
            for index in range(50)
            for metric, value in [
                ("null_share", random.binomial(rows, random.beta(2, 20)) / rows),
                ("magnitude", random.laplace(5, 0.2)),
            ]
        }
        for rows in counts
    ]

    assert len(alerts(counts, nights=60, columns=columns)) <= 3


@pytest.mark.parametrize("draw", ["standard_normal", "laplace"])
@pytest.mark.parametrize("periods", [14, 70])
def test_the_limit_is_passed_about_as_often_as_it_promises(draw, periods):
    random = np.random.default_rng(3)
    sizes = np.abs(getattr(random, draw)(size=(periods + 500, 2000)))

    limits = tail_limit(sizes[:periods], np.full(2000, 0.001))

    assert (sizes[periods:] > limits).mean() < 0.003
    assert np.median(limits) < 2.5 * np.quantile(sizes, 0.999)
