"""Read JSON objects, one to a line or in one array, as rows that are typed as a CSV file's are."""

import re
from pathlib import Path

import duckdb

from tablelaw.errors import SourceError
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.loaded import Loaded, path_literal
from tablelaw.sources.duckdb.text_cells import TextCells
from tablelaw.sources.limits import MAX_CSV_ROW_BYTES, check_file_column_count
from tablelaw.sources.names import distinct_names
from tablelaw.sources.settings import SourceSettings
from tablelaw.sources.spelling import text_literal


def load_json(path: Path, settings: SourceSettings, connection: Connection, into: str) -> Loaded:
    connection.budget.progress(f"reading {path.name}")
    objects = (
        f"read_json_objects({path_literal(path)}, format = 'auto', hive_partitioning = false, "
        f"maximum_object_size = {MAX_CSV_ROW_BYTES})"
    )
    with connection.guarded():
        try:
            keys = _keys(connection, objects, path)
        except duckdb.InvalidInputException as error:
            line = re.search(r"in (?:line|record/value) (\d+)", str(error))
            raise SourceError(
                f"{path} is no valid JSON{f', near record {line[1]}' if line else ''}. It must "
                f"hold objects of at most {MAX_CSV_ROW_BYTES // 10**6} MB each, in UTF-8."
            ) from None
        pointers = (text_literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in keys)
        null = "NULL" if settings.null is None else text_literal(settings.null)
        values = ", ".join(f"nullif(cells[{n + 1}], {null}) AS c{n}" for n in range(len(keys)))
        cells = (
            f"SELECT {values} FROM "
            f"(SELECT json_extract_string(json, [{', '.join(pointers)}]) AS cells FROM {objects})"
        )
        return TextCells(connection.raw, cells, distinct_names(keys), "point").load(into, cells)


def _keys(connection: Connection, objects: str, path: Path) -> list[str]:
    """The keys of all objects, in the order in which they first appear."""
    shapes = connection.raw.execute(
        "SELECT json_type(json) = 'OBJECT', json_keys(json) FROM "
        f"(SELECT json, row_number() OVER () AS place FROM {objects}) GROUP BY ALL "
        "ORDER BY min(place)"
    ).fetchall()
    keys = list(dict.fromkeys(key for _, own in shapes for key in own))
    if not keys or not all(is_object for is_object, _ in shapes):
        raise SourceError(f"{path} holds no table. Write each row as a JSON object.")
    check_file_column_count(len(keys))
    return keys
