"""The moments at which a schedule comes due."""

from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim


def slots_after(schedule: str, timezone: ZoneInfo, moment: datetime) -> Iterator[datetime]:
    """Yield the slots later than `moment`, in UTC, as Debian's cron would fire them.

    A fixed time of day comes once: when the clocks skip it, as soon as they have jumped, and
    when they repeat it, the first time round.
    """
    for local in CronSim(schedule, moment.astimezone(timezone)):
        slot = local.astimezone(UTC)
        # Started within a repeated hour, cronsim 2.9 offers that hour's first round again.
        if slot > moment:
            yield slot
