"""Settings of a source, and of how its tables are read."""

import codecs
from datetime import timedelta

from pydantic import Field, field_validator

from tablelaw.settings import ColumnNames, Settings, Timeout


class SourceSettings(Settings):
    url: str = Field(min_length=1, repr=False)
    """A Postgres or Spark URL, or the path of a file or a folder, or a pattern of paths."""
    delimiter: str | None = None
    """The separator of a CSV file."""
    encoding: str | None = None
    """The encoding of a CSV file. Default: UTF-8, else marked UTF-16 or Windows-1252."""
    header: bool | None = None
    """Whether a CSV file names its columns."""
    null: str | None = None
    """The text that stands for NULL in a CSV file, besides an empty field."""
    parquet: dict[str, str] = Field(default_factory=dict)
    """For Spark, tables to read instead of the catalog's: a name, and a path on the cluster."""
    spark: dict[str, str] = Field(default_factory=dict, repr=False)
    """Spark's own options, such as spark.executor.memory."""
    lock_timeout: Timeout = timedelta(seconds=10)
    """How long to wait for a locked table or file."""

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter in ("tab", r"\t"):
            return "\t"
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\\\r\n\0'):
            raise ValueError("write one character, such as ; or |, or the word tab")
        return delimiter

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        if encoding is None:
            return None
        try:
            "".encode(encoding)
        except (LookupError, ValueError):
            raise ValueError("name an encoding, such as utf-8, cp1252 or utf-16") from None
        return codecs.lookup(encoding).name


class ReadSettings(Settings):
    """Which rows and columns of a table are read."""

    name: str = Field(min_length=1)
    """A table or a pattern. A part with a dot in it goes in double quotes."""
    key: ColumnNames = ()
    """The columns that name a row. Default: the primary key, else the row's place."""
    exclude: ColumnNames = ()
    """Columns to leave out."""
    where: str | None = None
    """An SQL filter; {run_date} becomes a DATE."""
    computed: dict[str, str] = Field(default_factory=dict)
    """More columns, as SQL expressions."""
    accept_row_security: bool = False
    """Let checks pass on the rows that a row-security policy leaves visible."""
