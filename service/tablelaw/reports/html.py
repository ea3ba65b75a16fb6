"""The report: one HTML file that holds its data, its style and its scripts."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from tablelaw.reports.contents import report_contents
from tablelaw.reports.files import written
from tablelaw.reports.rows import as_json
from tablelaw.store.connection import Store

_PAGE = Path(__file__).parent / "page"
_SCRIPTS = ("elements", "grid", "charts", "overview", "findings", "advice", "main")


def write_report(store: Store, path: Path, jobs: Sequence[str] = ()) -> None:
    """Write the current findings of the given jobs, or of all."""
    contents = report_contents(store, jobs) | {"written_at": datetime.now(UTC)}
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
