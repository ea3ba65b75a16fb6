"""Settings of unattended running: schedules, alerts, retries and monitoring."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field

from tablelaw.settings import Duration, Settings

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def _cron_expression(text: str) -> str:
    """Return the five fields that a schedule stands for, if they ever come due."""
    expression = _NICKNAMES.get(text.strip().lower(), text)
    # A sixth field means seconds to some schedulers and years to others.
    if len(expression.split()) != 5:
        raise ValueError(
            'write five cron fields (minute hour day month weekday), such as "30 2 * * *", '
            "or @hourly, @daily, @weekly, @monthly or @yearly"
        )
    try:
        next(CronSim(expression, datetime.now(UTC)))
    except CronSimError as error:
        raise ValueError(f"{str(error).lower()} in the cron expression") from None
    except StopIteration:
        raise ValueError("no date matches the cron expression") from None
    return expression


def _web_address(url: str) -> str:
    if not re.fullmatch(r"https?://(?!/)[!-~]+", url):
        raise ValueError("write an http:// or https:// address, in ASCII and without spaces")
    return url


Schedule = Annotated[str, AfterValidator(_cron_expression)]


class AlertSettings(Settings):
    webhook: Annotated[str, AfterValidator(_web_address)] = Field(repr=False)
    """Gets a JSON message, which Slack also accepts, when something changes."""


class MonitoringSettings(Settings):
    port: int = Field(ge=0, le=65535)
    """Serves /healthz and /metrics."""
    host: str = Field(default="127.0.0.1", min_length=1)
    """The address to listen on."""


class RetrySettings(Settings):
    attempts: int = Field(default=3, ge=1, le=20)
    """How often `serve` tries a slot whose run died or met a passing fault."""
    delay: Duration = timedelta(seconds=30)
    """The wait before the second attempt; it doubles with each further one."""
