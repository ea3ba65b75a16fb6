"""The sizes past which a table is refused."""

from tablelaw.errors import SourceError

# Postgres's own limit for a table. It leaves room in a select list, which ends at 1,664.
MAX_COLUMNS = 1600
# Every column of a text file is read, whether or not it is excluded.
MAX_FILE_COLUMNS = 4000
MAX_CSV_ROW_BYTES = 16 * 10**6


def check_column_count(count: int) -> None:
    if count > MAX_COLUMNS:
        raise SourceError(
            f"The table has {count:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Exclude columns, or profile it in parts."
        )


def check_file_column_count(count: int) -> None:
    if count > MAX_FILE_COLUMNS:
        raise SourceError(
            f"The file has {count:,} columns, and the limit is {MAX_COLUMNS:,}, or "
            f"{MAX_FILE_COLUMNS:,} with the excluded ones. Split the file, or save it as Parquet."
        )
