"""Settings of the watch."""

from pydantic import Field

from tablelaw.settings import Settings


class WatchSettings(Settings):
    time: str | None = Field(default=None, min_length=1)
    """The date or timestamp column that says which day a row is of. Default: tablelaw's choice."""
