"""Settings of a source."""

from datetime import timedelta

from pydantic import Field

from tablelaw.config.base import Settings, Timeout


class SourceSettings(Settings):
    url: str = Field(min_length=1, repr=False)
    """A Postgres or Spark URL, or the path of a DuckDB, Parquet or CSV file."""
    delimiter: str | None = None
    """The separator of a CSV file."""
    encoding: str | None = None
    """The encoding of a CSV file."""
    header: bool | None = None
    """Whether a CSV file names its columns."""
    null: str | None = None
    """The text that stands for NULL in a CSV file, besides an empty field."""
    lock_timeout: Timeout = timedelta(seconds=10)
    """How long to wait for a locked table or file."""
