"""Postgres servers for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
from sqlalchemy import make_url


def find_binaries():
    """The folder of the newest local initdb, or None. Debian keeps it off the PATH."""
    on_path = shutil.which("initdb")
    if on_path:
        return Path(on_path).resolve().parent
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((path.parent for path in debian), key=lambda p: float(p.parent.name), default=None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    """A throwaway server on loopback, which a test may stop and start."""

    def __init__(self, folder, binaries):
        self.folder = Path(folder)
        self.binaries = binaries
        self.port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        # Postgres refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)

    def run(self, program, *arguments):
        command = [self.binaries / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, capture_output=True)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self.run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def stop(self):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.run("pg_ctl", "stop", "-w", "-m", "immediate")


@contextmanager
def local_cluster():
    with tempfile.TemporaryDirectory(prefix="tablelaw-postgres-") as folder:
        cluster = Cluster(folder, find_binaries())
        cluster.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()


@contextmanager
def any_server():
    """Yield a superuser's URL: from the environment, Docker or a local initdb; else None."""
    if url := os.environ.get("TABLELAW_TEST_POSTGRES"):
        yield url
    elif container := _container():
        with container:
            yield container.get_connection_url(driver=None)
    elif find_binaries():
        with local_cluster() as cluster:
            yield cluster.url
    else:
        yield None


@contextmanager
def other_database(server_url, encoding):
    """Yield the URL of a new database in an encoding."""
    name = f"test_{uuid.uuid4().hex}"
    execute(server_url, f"CREATE DATABASE {name} TEMPLATE template0 ENCODING {encoding} LOCALE 'C'")
    try:
        yield make_url(server_url).set(database=name).render_as_string(hide_password=False)
    finally:
        execute(server_url, f"DROP DATABASE {name} WITH (FORCE)")


def _container():
    from docker.errors import DockerException
    from testcontainers.community.postgres import PostgresContainer

    try:
        return PostgresContainer("postgres:17", driver="psycopg")
    except DockerException:
        return None


def execute(url, statement):
    """Run statements, and return the rows of the first."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []
