"""Structured logs: one JSON object a line, on standard error."""

import logging
import traceback
from typing import Any

from pythonjsonlogger.json import JsonFormatter


class _Formatter(JsonFormatter):
    def formatException(self, ei: Any) -> str:  # noqa: N802
        """Give an error's kind and place, but not its text, which may quote a row or a password."""
        kind, _, frames = ei
        return "".join(traceback.format_tb(frames)) + str(kind.__name__)


def _in_our_words(record: logging.LogRecord) -> bool:
    """Of a library's records keep only that it met an error: psycopg's quote the server's text."""
    if record.name.partition(".")[0] == "tablelaw":
        return True
    record.msg, record.args = "error in %s", (record.name,)
    return record.levelno >= logging.ERROR


def log_as_json() -> None:
    """Send tablelaw's events and its libraries' errors to standard error, with `extra` fields."""
    handler = logging.StreamHandler()
    handler.addFilter(_in_our_words)
    handler.setFormatter(
        _Formatter(
            "%(levelname)s %(message)s %(process)d",
            rename_fields={"levelname": "level", "process": "pid"},
            timestamp="time",
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.getLogger("tablelaw").setLevel(logging.INFO)
