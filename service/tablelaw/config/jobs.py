"""Settings of jobs, and of the file as a whole."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, ByteSize, Field, PrivateAttr, model_validator

from tablelaw.config.operations import AlertSettings, MonitoringSettings, RetrySettings, Schedule
from tablelaw.config.tables import Discovery, TableSettings
from tablelaw.errors import UsageError, suggestion
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.settings import Settings, Timeout
from tablelaw.sources.settings import SourceSettings
from tablelaw.watch.settings import WatchSettings

DEFAULT_STORE = "sqlite:///tablelaw.sqlite"


class LimitSettings(Settings):
    memory: ByteSize = Field(default=ByteSize(4 * 10**9), ge=10**6)
    """What the work on one table may take."""
    time_per_table: Timeout = timedelta(minutes=30)
    connections: int | None = Field(default=None, ge=1, le=64)
    """How many small tables are read at once. Default: 1 from Postgres, and else one a core."""


def _named(value: object) -> object:
    return {"name": value} if isinstance(value, str) else value


TableEntry = Annotated[
    TableSettings, BeforeValidator(_named, json_schema_input_type=TableSettings | str)
]


class JobSettings(Settings):
    source: str
    schedule: Schedule | None = None
    """A cron expression. Without one, only `run` starts the job."""
    timezone: ZoneInfo = ZoneInfo("UTC")
    engine: Literal["auto", "hybrid", "pushdown"] = "auto"
    evidence: Literal["keys", "values"] = "keys"
    """`values` lets cell values into the store."""
    discovery: Discovery = DiscoverySettings.model_construct()
    watch: bool | None = None
    """Judges each night's rows by the table's past. Default: on where discovery is."""
    limits: LimitSettings = LimitSettings.model_construct()
    retries: RetrySettings = RetrySettings.model_construct()
    tables: tuple[TableEntry, ...] = Field(
        default=(TableSettings.model_construct(name="*"),), min_length=1
    )

    def today(self) -> date:
        return datetime.now(self.timezone).date()

    def discovery_for(self, table: TableSettings) -> DiscoverySettings | None:
        """Lay the table's discovery settings over the job's."""
        if "discovery" not in table.model_fields_set:
            return self.discovery
        if table.discovery is None or self.discovery is None:
            return table.discovery
        return self.discovery.model_copy(update=table.discovery.model_dump(exclude_unset=True))

    def watch_for(self, table: TableSettings) -> WatchSettings | None:
        if "watch" in table.model_fields_set:
            return table.watch
        wanted = self.discovery_for(table) is not None if self.watch is None else self.watch
        return WatchSettings.model_construct() if wanted else None


class Config(Settings):
    store: str = Field(default=DEFAULT_STORE, repr=False)
    """A SQLite or Postgres URL."""
    sources: dict[str, SourceSettings] = Field(default_factory=dict)
    jobs: dict[str, JobSettings] = Field(default_factory=dict)
    alerts: AlertSettings | None = None
    monitoring: MonitoringSettings | None = None
    retention: Timeout | None = None
    """Delete history older than this after each run."""
    _path: str = PrivateAttr(default="")

    @property
    def path(self) -> str:
        """The file that it was read from, if any."""
        return self._path

    def read_from(self, path: Path) -> Self:
        self._path = str(path.resolve())
        return self

    def job(self, name: str) -> JobSettings:
        if name not in self.jobs:
            raise UsageError(f"There is no job {name!r}.{suggestion(name, self.jobs)}")
        return self.jobs[name]

    def job_names(self, wanted: Sequence[str] = ()) -> list[str]:
        """The wanted jobs, once each is known to exist; by default, all."""
        if not self.jobs:
            raise UsageError("The configuration has no jobs. Add one under `jobs`.")
        return [name for name in wanted or self.jobs if self.job(name)]

    @model_validator(mode="after")
    def _sources_exist(self) -> Self:
        for name, job in self.jobs.items():
            if job.source not in self.sources:
                raise ValueError(
                    f"the source of job {name!r} must be one of the names under sources."
                    + suggestion(job.source, self.sources)
                )
        return self
