"""Real processes and servers for the tests of unattended running."""

import json
import os
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from uuid import uuid4

import psycopg
import pytest
from sqlalchemy import text

from tablelaw.store import slots
from tablelaw.store.connection import open_store
from tests.support.cli import COMMAND
from tests.support.postgres import find_binaries

YEARLY = "0 0 1 1 *"


def wait_until(condition, seconds=180):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def rows(store, query):
    with store.reading() as connection:
        return [tuple(row) for row in connection.execute(text(query))]


def change(store, statement):
    with store.writing() as connection:
        connection.execute(text(statement))


def psql(url, *arguments, **variables):
    """Run Postgres's own client, and return the lines that it prints."""
    if (binaries := find_binaries()) is None:
        pytest.skip("no psql: install Postgres")
    command = [binaries / "psql", url, "-XAt", *arguments]
    return subprocess.check_output(command, text=True, env=os.environ | variables).splitlines()


def owe_a_slot(store_url, *jobs, years=1):
    """Give yearly jobs an old run, so that a scheduler finds their newest slot due at once."""
    moment = datetime(datetime.now(UTC).year - years, 1, 1, tzinfo=UTC)
    with open_store(store_url) as store:
        for job in jobs:
            slots.adopt_schedule(store, job, f"{YEARLY} UTC", moment)
            run_id = slots.claim(store, slots.Slot(job, moment.date(), moment), alerting=False)
            slots.finish(store, run_id, "ok")


class Process:
    def __init__(self, popen, log):
        self.popen, self.log, self.pid = popen, log, popen.pid

    def events(self, message):
        lines = self.log.read_text().split("\n")[:-1]
        events = (json.loads(line) for line in lines if line.startswith("{"))
        return [event for event in events if event["message"] == message]

    def await_event(self, message, count=1):
        wait_until(lambda: self.popen.poll() is not None or len(self.events(message)) >= count)
        assert len(self.events(message)) >= count, self.log.read_text()
        return self.events(message)[count - 1]

    def end(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        return self.wait()

    def wait(self):
        return self.popen.wait(180)


@contextmanager
def started(command, config, *options, **popen_options):
    """Start a command in a process group of its own, of which nothing outlives the block."""
    log = config.with_name(f"{command}-{uuid4().hex}.log")
    with log.open("w") as file:
        popen = subprocess.Popen(
            [*COMMAND, "--log-format", "json", command, "-c", config, *options],
            stdout=subprocess.DEVNULL,
            stderr=file,
            start_new_session=True,
            **popen_options,
        )
    try:
        yield Process(popen, log)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(popen.pid, signal.SIGKILL)
        popen.wait()


class Gate:
    """Holds up, in mid-query, whatever calls WAIT in a Postgres database."""

    WAIT = "pg_advisory_xact_lock_shared(7)"

    def __init__(self, url):
        self.connection = psycopg.connect(url, autocommit=True)
        self.connection.execute("SELECT pg_advisory_lock(7)")

    def waiting(self):
        """The server processes that stand at the gate."""
        return self.connection.execute(
            "SELECT pid FROM pg_stat_activity"
            " WHERE datname = current_database() AND wait_event = 'advisory'"
        ).fetchall()

    def open(self):
        self.connection.close()


@contextmanager
def webhook():
    """A server that keeps each message it accepts, after giving the answers in `refusals`.

    It notes the time and headers of each request, and answers after `delay` seconds.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((time.monotonic(), self.headers))
            time.sleep(server.delay)
            status = server.refusals.pop(0) if server.refusals else 200
            if status == 200:
                server.messages.append(body)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.send_header("Retry-After", server.retry_after)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.refusals, server.requests = [], [], []
        server.delay, server.retry_after = 0, "0"
        server.url = f"http://127.0.0.1:{server.server_port}/hooks/CANARY"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
