"""/healthz and Prometheus /metrics. The figures come from the store, so they outlive a restart."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import case, extract, func, literal, select, union_all

from tablelaw.config.operations import MonitoringSettings
from tablelaw.errors import StoreError, UsageError
from tablelaw.store.connection import Store
from tablelaw.store.retention import COMPLETE
from tablelaw.store.tables import runs
from tablelaw.store.views import view
from tablelaw.store.views.building import Query

_log = logging.getLogger(__name__)


@contextmanager
def monitoring_server(
    settings: MonitoringSettings, store: Store, is_healthy: Callable[[], bool]
) -> Iterator[None]:
    handler = partial(_Handler, _StoreCollector(store), is_healthy)
    try:
        server = ThreadingHTTPServer((settings.host, settings.port), handler)
    except OSError as error:
        raise UsageError(
            f"Cannot listen on {settings.host}:{settings.port} ({error.strerror}). "
            "Change monitoring.port, or give monitoring.host an IPv4 address of this machine."
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, name="monitoring", daemon=True).start()
        _log.info("monitoring", extra={"host": settings.host, "port": server.server_port})
        try:
            yield
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    timeout = 10

    def __init__(self, collector: Collector, is_healthy: Callable[[], bool], *request: Any) -> None:
        self._collector = collector
        self._is_healthy = is_healthy
        super().__init__(*request)

    def do_GET(self) -> None:
        match urlsplit(self.path).path:
            case "/healthz" if self._is_healthy():
                self._answer(b"ok\n", "text/plain")
            case "/healthz":
                self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, "The store does not answer")
            case "/metrics":
                try:
                    self._answer(generate_latest(self._collector), CONTENT_TYPE_PLAIN_0_0_4)
                except StoreError:
                    self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, "The store does not answer")
            case _:
                self.send_error(HTTPStatus.NOT_FOUND)

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, format: str, *args: Any) -> None:
        """A probe every few seconds is not worth a line of the log."""

    def _answer(self, body: bytes, content_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


class _StoreCollector(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with self._store.reading() as connection:
            for name, meaning, query in _gauges():
                # Prometheus keeps the label `job` for itself.
                labels = ["job_name", *query.selected_columns.keys()[1:-1]]
                gauge = GaugeMetricFamily(f"tablelaw_{name}", meaning, labels=labels)
                for *values, number in connection.execute(query):
                    gauge.add_metric(values, float(number))
                yield gauge


def _gauges() -> list[tuple[str, str, Query]]:
    """Each query gives the job, any further labels, and the value."""
    run, tables = runs.c, view("current_tables").c
    checks = union_all(
        *(
            select(rows.c.job, literal(kind).label("kind"), rows.c.passed)
            for kind, rows in (("rule", view("current_rules")), ("audit", view("current_audits")))
        )
    ).subquery()
    passed = checks.c.passed
    result = case((passed, "passed"), (~passed, "failed"), else_="unchecked").label("result")
    finished = func.max(extract("epoch", run.finished_at))
    completed = select(run.job, finished).where(run.status.in_(COMPLETE))
    return [
        ("runs", "Runs in the store.", _counted(run.job, run.status)),
        ("tables", "Tables, by their newest attempt.", _counted(tables.job, tables.status)),
        ("checks", "Rules and audits.", _counted(checks.c.job, checks.c.kind, result)),
        (
            "last_complete_run_timestamp_seconds",
            "When a run last checked everything.",
            completed.group_by(run.job),
        ),
        (
            "unreported_runs",
            "Ended runs whose alert is still to be sent.",
            _counted(run.job).where(~run.alerted, run.status != "running"),
        ),
    ]


def _counted(*labels: Any) -> Query:
    return select(*labels, func.count()).group_by(*labels)
