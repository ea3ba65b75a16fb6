"""pgbouncer in transaction mode, with a single connection to the server."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url

from tests.support.postgres import execute, free_port


@contextmanager
def pooled(url):
    """Yield the URL that reaches the same database through the pooler."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    if program is None:
        pytest.skip("no pgbouncer: install it")
    server, port = make_url(url), free_port()
    login = f"user={server.username}" + (f" password={server.password}" if server.password else "")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        config = Path(folder, "pgbouncer.ini")
        config.write_text(
            f"[databases]\n* = host={server.host} port={server.port or 5432} {login}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        # Like Postgres, it refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        with subprocess.Popen([program, "-q", config], user=user) as process:
            try:
                yield _once_listening(f"postgresql://any@127.0.0.1:{port}/{server.database}")
            finally:
                process.kill()


def _once_listening(url):
    for _ in range(200):
        try:
            execute(url, "SELECT 1")
            return url
        except psycopg.OperationalError:
            time.sleep(0.05)
    raise TimeoutError("pgbouncer did not start")
