"""The law that a table has a recent row."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import Date, and_, cast, func, literal_column

from tablelaw.errors import UsageError
from tablelaw.findings.laws import Measured
from tablelaw.laws.exports import Exported, ExportTarget
from tablelaw.laws.scanning import TableLaw
from tablelaw.settings import Duration
from tablelaw.sources.functions.literals import typed_literal
from tablelaw.sources.protocols import Expression, Snapshot
from tablelaw.words import counted

# Local times may be ahead of UTC. A value beyond this, such as 9999-12-31, would pass for ever.
_AHEAD = timedelta(days=1)
_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True, slots=True)
class Fresh(TableLaw):
    """Recent rows are counted, since the newest value or its age would give a cell away."""

    kind = "fresh"
    heading = "Freshness"
    declared_by = ("fresh",)

    fresh: str
    """The column with the date or time at which a row arrived."""
    within: Annotated[Duration, Field(ge=timedelta(seconds=1))]
    """How old the newest row may be, such as 26h."""

    @property
    def column_names(self) -> tuple[str, ...]:
        return (self.fresh,)

    def describe(self, values: bool = True) -> str:
        return f"the newest {self.fresh} is at most {self._span} old"

    def validate(self, snapshot: Snapshot) -> None:
        column = snapshot.column(self.fresh)
        if column.kind not in ("date", "timestamp"):
            raise UsageError(
                f"The column {self.fresh!r} of {snapshot.info.name} has the type "
                f"{column.data_type}. `fresh` needs dates or timestamps. Convert it under "
                "`computed`."
            )

    def aggregates(self, snapshot: Snapshot, selected: Expression) -> Sequence[Expression]:
        column, now = snapshot.column(self.fresh), datetime.now(UTC)
        day_end = datetime.combine(snapshot.run_date, time.max, snapshot.timezone)
        judged_at = min(now, day_end).astimezone(UTC)

        def spelled(moment: datetime) -> Expression:
            day: date = moment.astimezone(snapshot.timezone).date()
            return typed_literal(snapshot.dialect, column, day if column.kind == "date" else moment)

        # The day's last moment stands for its end, which is a microsecond later.
        oldest = judged_at - self.within + timedelta.resolution
        recent = snapshot.relation.c[self.fresh].between(spelled(oldest), spelled(now + _AHEAD))
        count = func.count().filter(and_(selected, recent))
        return [count > 0, count]

    def measured(self, totals: Sequence[Any]) -> Measured:
        holds, count = totals
        detail = f"{counted(count, 'row') if count else 'no row'} within {self._span}"
        return Measured(self, int(not holds), 1, detail=detail)

    def export(self, target: ExportTarget[Exported]) -> Exported:
        """An exported test asks the database for the time, whenever it runs."""
        bounds: list[Expression] = [
            literal_column(f"current_timestamp {sign} INTERVAL '{span.total_seconds():.0f}' SECOND")
            for sign, span in (("-", self.within), ("+", _AHEAD))
        ]
        if target.snapshot.column(self.fresh).kind == "date":
            bounds = [cast(bound, Date) for bound in bounds]
        recent = target.snapshot.relation.c[self.fresh].between(bounds[0], bounds[1])
        return target.aggregate_condition(func.count().filter(recent) > 0)

    @property
    def _span(self) -> str:
        seconds = int(self.within.total_seconds())
        return next(counted(seconds // n, unit) for unit, n in _UNITS.items() if seconds % n == 0)


LAWS = (Fresh,)
