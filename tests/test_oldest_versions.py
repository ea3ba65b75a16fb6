"""The oldest versions that tablelaw says it works with are installed apart, and tried."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil
import pytest

from tests.support import postgres
from tests.support.cli import tablelaw, write_config

pytestmark = pytest.mark.slow
PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
ORDERS = [{"name": "orders", "rules": [{"unique": ["id"]}]}]


def program(name):
    return shutil.which(name) or os.environ.get(name.upper()) or pytest.skip(f"no {name}")


def with_oldest(package, folder):
    """Install a dependency at its lower bound; return the environment that puts it first."""
    [wanted] = [line for line in PROJECT["dependencies"] if re.match(rf"{package}\b", line)]
    install = [program("uv"), "pip", "install", "--python", sys.executable, "--target", folder]
    subprocess.run([*install, wanted.replace(">=", "==")], check=True, capture_output=True)
    return {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}


def test_the_oldest_prometheus_client_has_what_the_monitoring_needs(tmp_path):
    script = "import tablelaw.scheduler.monitoring, prometheus_client as p; print(p.__file__)"
    env = os.environ | with_oldest("prometheus-client", tmp_path)

    used = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)

    assert used.startswith(str(tmp_path))


def test_the_oldest_psycopg_copies_a_table_over_tls(tmp_path):
    env = with_oldest("psycopg", tmp_path / "packages")
    with postgres.local_cluster() as cluster:
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
        files = "-keyout server.key -out server.crt"
        command = [program("openssl"), *request.split(), *files.split()]
        subprocess.run(command, cwd=cluster.folder / "data", user=cluster.user, check=True)
        postgres.execute(cluster.url, "ALTER SYSTEM SET ssl = on")
        cluster.stop()
        cluster.start()
        rows = "SELECT n AS id, md5(n::text) AS code FROM generate_series(1, 200000) n"
        postgres.execute(cluster.url, f"CREATE TABLE orders AS {rows}")
        write_config(tmp_path, f"{cluster.url}?sslmode=require", ORDERS, engine="hybrid")

        done = tablelaw("run", cwd=tmp_path, env=env)

    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs LD_PRELOAD")
@pytest.mark.parametrize(("version", "works"), [("3.34", False), ("3.35", True)])
def test_the_oldest_sqlite_works_and_an_older_one_is_named(tmp_path, version, works):
    create = [program("micromamba"), "create", "-y", "-p", tmp_path / "env", "-c", "conda-forge"]
    subprocess.run([*create, "--no-deps", f"sqlite={version}"], check=True, capture_output=True)
    # Python's module also links to newer functions, which it finds in its own library.
    own = [m.path for m in psutil.Process().memory_maps() if "libsqlite3" in m.path]
    if not own:
        pytest.skip("this Python has SQLite built in")
    env = {"LD_PRELOAD": f"{tmp_path}/env/lib/libsqlite3.so {own[0]}"}
    (tmp_path / "orders.csv").write_text("id,zip\n1,a\n2,a\n")
    write_config(tmp_path, "orders.csv", ORDERS, top={"retention": "1ms"})

    done = [tablelaw(*c, cwd=tmp_path, env=env) for c in (["run"], ["run"], ["report", "-o", "r"])]

    assert [run.returncode == 0 for run in done] == [works] * 3, done
    assert works or f"This Python has SQLite {version}" in done[0].stderr
