from datetime import UTC, date, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablelaw.config.jobs import JobSettings
from tablelaw.errors import UsageError
from tablelaw.scheduler.cron import slots_after


def slots(schedule, after, count, timezone="UTC"):
    job = JobSettings.checked({"source": "s", "schedule": schedule, "timezone": timezone})
    found = slots_after(job.schedule, job.timezone, datetime.fromisoformat(after))
    return [f"{slot.astimezone(job.timezone):%a %m-%d %H:%M%z}" for slot in islice(found, count)]


@pytest.mark.parametrize("schedule", ["0 0 * * 0", "0 0 * * 7", "0 0 * * sun", "@weekly"])
def test_sunday_is_spelled_as_in_cron(schedule):
    assert slots(schedule, "2026-01-01T00:00Z", 1) == ["Sun 01-04 00:00+0000"]


@given(
    days=st.none() | st.sets(st.integers(1, 31), min_size=1, max_size=3),
    weekdays=st.none() | st.sets(st.integers(0, 7), min_size=1, max_size=3),
)
def test_days_of_the_month_and_of_the_week_add_up(days, weekdays):
    def field(values):
        return ",".join(map(str, values)) if values else "*"

    def fires(day):
        tests = [day.day in days] if days else []
        tests += [day.isoweekday() % 7 in {w % 7 for w in weekdays}] if weekdays else []
        return any(tests or [True])

    start = datetime(2026, 1, 1, tzinfo=UTC)
    found = slots_after(f"5 4 {field(days)} * {field(weekdays)}", ZoneInfo("UTC"), start)
    year = [date(2026, 1, 1) + timedelta(n) for n in range(365)]

    in_2026 = takewhile(lambda slot: slot.year == 2026, found)
    assert [slot.date() for slot in in_2026] == list(filter(fires, year))


def test_a_time_that_the_clocks_skip_comes_once_they_have_jumped():
    assert slots("30 2 * * *", "2026-03-28T00:00Z", 3, "Europe/Berlin") == [
        "Sat 03-28 02:30+0100",
        "Sun 03-29 03:00+0200",
        "Mon 03-30 02:30+0200",
    ]


def test_a_time_that_the_clocks_repeat_comes_once():
    assert slots("30 2 * * *", "2026-10-24T12:00Z", 2, "Europe/Berlin") == [
        "Sun 10-25 02:30+0200",
        "Mon 10-26 02:30+0100",
    ]
    second_round = "2026-10-25T02:10+01:00"
    assert slots("30 2 * * *", second_round, 1, "Europe/Berlin") == ["Mon 10-26 02:30+0100"]


def test_an_hourly_job_keeps_its_pace_through_a_repeated_hour():
    assert slots("@hourly", "2026-10-25T01:30+02:00", 3, "Europe/Berlin") == [
        "Sun 10-25 02:00+0200",
        "Sun 10-25 02:00+0100",
        "Sun 10-25 03:00+0100",
    ]


@pytest.mark.parametrize(
    ("schedule", "complaint"),
    [
        ("nightly", "five cron fields"),
        ("0 30 2 * * *", "five cron fields"),
        ("@reboot", "five cron fields"),
        ("61 2 * * *", "bad minute"),
        ("0 0 30 2 *", "bad day-of-month"),
        ("0 0 */31 * 1#5", "no date matches"),
    ],
)
def test_a_schedule_that_cannot_fire_is_refused(schedule, complaint):
    with pytest.raises(UsageError, match=f"schedule: .*{complaint}"):
        JobSettings.checked({"source": "s", "schedule": schedule})
