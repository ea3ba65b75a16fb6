"""Choose the reader for a source. Each driver is imported only where it is needed."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from pathlib import Path

from tablelaw.errors import UsageError
from tablelaw.sources.protocols import Source, TableName
from tablelaw.sources.settings import SourceSettings
from tablelaw.urls import is_postgres, is_spark, without_password


def open_source(settings: SourceSettings) -> Source:
    """Check the URL's form. Nothing is connected to or read yet."""
    if is_postgres(settings.url):
        from tablelaw.sources.postgres.source import PostgresSource

        return PostgresSource(settings)
    if is_spark(settings.url):
        if find_spec("pyspark") is None:
            raise UsageError("A Spark source needs pyspark. Install tablelaw's extra `spark`.")
        from tablelaw.sources.spark.source import SparkSource

        return SparkSource(settings)
    if re.match(r"[\w+]{2,}://", settings.url):
        raise UsageError(
            f"The source {without_password(settings.url)} is of no kind that tablelaw reads. "
            "Give a postgresql:// URL, or the path of a file or a folder."
        )
    from tablelaw.sources.duckdb.files import file_source

    return file_source(Path(settings.url).expanduser(), settings)


def kept_open(source: Source) -> AbstractContextManager[object]:
    """Let a source that is slow to open stay open between the snapshots of the block."""
    return getattr(source, "kept_open", nullcontext)()


def table_sizes(source: Source) -> Mapping[TableName, int]:
    """Return the rough size in bytes of each table for which the source knows it unread."""
    return getattr(source, "table_sizes", dict)()


def open_data(name: str, data: object) -> Source:
    """Serve an Arrow table or a data frame as a source with one table."""
    return open_frames({name: data})


def open_frames(frames: Mapping[str, object]) -> Source:
    """Serve Arrow tables or data frames as one source."""
    from tablelaw.sources.duckdb.frames import frame_loader
    from tablelaw.sources.duckdb.loaded import LoadedSource

    if len({name.casefold() for name in frames}) < len(frames):
        raise UsageError("The names of the tables must differ by more than their case.")
    return LoadedSource({name: frame_loader(data) for name, data in frames.items()})
