"""The report: one HTML file that holds its data, its style and its scripts."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from tablelaw.reports.contents import report_contents
from tablelaw.reports.files import written
from tablelaw.reports.rows import as_json
from tablelaw.reports.values import ReadValues
from tablelaw.store.connection import Store

_PAGE = Path(__file__).parent / "page"
# A script may use, as it loads, what those before it define.
_SCRIPTS = (
    *("words", "elements", "address", "download", "grid", "commands", "cells"),
    *("plots", "graph", "layout", "map", "status", "changes", "attention", "overview"),
    *("checks", "laws", "suspects", "metrics", "ledger", "advice", "table", "sidebar", "main"),
)


def write_report(
    store: Store,
    path: Path,
    jobs: Sequence[str] = (),
    *,
    config: Path | None = None,
    read_values: ReadValues | None = None,
) -> dict[str, str]:
    """Write the current findings of the given jobs, or of all.

    The commands on the page name `config`, or else the store. Returns the tables whose values
    could not be read, each with the reason.
    """
    contents = report_contents(store, jobs, read_values)
    contents |= {
        "written_at": datetime.now(UTC),
        "values_read": read_values is not None,
        "options": ["-c", str(config.absolute())] if config else ["--store", store.backend.url],
    }
    parts = {
        b"style": (_PAGE / "style.css").read_bytes(),
        # With no `<` in it, no name or cell can end the element that holds it.
        b"data": as_json(contents).replace("<", "\\u003c").encode(),
        b"plotly": (files("plotly") / "package_data" / "plotly.min.js").read_bytes(),
        b"script": b"\n".join((_PAGE / f"{name}.js").read_bytes() for name in _SCRIPTS),
    }
    skeleton = (_PAGE / "index.html").read_bytes()
    page = re.sub(rb"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], skeleton)
    with written(path) as file:
        file.buffer.write(page)
    unread = (table for table in contents["tables"] if table.get("values_error"))
    return {table["table_name"]: table["values_error"] for table in unread}
