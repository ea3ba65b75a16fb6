"""A real Spark cluster on loopback: two executor processes, a master URL and Spark Connect."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from tablelaw.budget import Budget
from tablelaw.sources.settings import SourceSettings
from tests.support.databases import sql_type
from tests.support.postgres import free_port

MASTER = "local-cluster[2,1,1024]"
SPARK_TYPES = {"float8": "double", "text": "string", "timestamp": "timestamp_ntz"}


def missing():
    """What keeps a cluster from starting here, or None."""
    if find_spec("pyspark") is None:
        return "no pyspark: install the extra `spark`"
    return None if shutil.which("java") or "JAVA_HOME" in os.environ else "no Java: install 17"


# One worker runs all these tests, so that one cluster serves them.
NEEDS_CLUSTER = [
    pytest.mark.xdist_group("spark"),
    pytest.mark.skipif(missing() is not None, reason=str(missing())),
]


class SparkDatabase:
    """Like `Database`. Its `url` is Spark Connect's."""

    kind = "spark"
    schema = "default"

    def __init__(self, spark, port):
        self.spark = spark
        self.url = f"sc://127.0.0.1:{port}"

    def execute(self, statement):
        return [tuple(row) for row in self.spark.sql(statement).collect()]

    def load(self, name, /, **columns):
        from tablelaw.sources.spark.spelling import quoted, text_literal

        def cell(value, kind):
            text = "NULL" if value is None else text_literal(str(value))
            return f"CAST({text} AS {SPARK_TYPES.get(kind, kind)})"

        kinds = [sql_type(values) for values in columns.values()]
        rows = zip(*columns.values(), strict=True)
        values = ", ".join(f"({', '.join(map(cell, row, kinds))})" for row in rows)
        names = ", ".join(map(quoted, columns))
        return self.create(name, f"SELECT * FROM VALUES {values} AS given({names})")

    def create(self, name, query):
        self.execute(f"DROP TABLE IF EXISTS `{name}`")
        self.execute(f"CREATE TABLE `{name}` USING parquet AS {query}")
        return f"{self.schema}.{name}"

    def clear(self):
        for table in self.spark.catalog.listTables():
            self.execute(f"DROP {'VIEW' if table.tableType == 'VIEW' else 'TABLE'} `{table.name}`")

    def executors(self):
        """The executors' processes, all of which descend from this cluster's driver."""
        driver = psutil.Process(self.spark.sparkContext._gateway.proc.pid)
        found = []
        for child in driver.children():
            # The driver also runs short commands, which may have ended by now.
            with suppress(psutil.NoSuchProcess):
                if "--executor-id" in child.cmdline():
                    found.append(child)
        return found


@contextmanager
def local_cluster(folder):
    from pyspark import SparkContext

    from tablelaw.sources.spark.connection import connect

    port = free_port()
    options = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.shuffle.partitions": "2",
        # Compiling thoroughly costs these short-lived processes more than it saves.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    }
    with connect(SourceSettings(url=MASTER, spark=options), Budget()) as connection:
        driver = SparkContext._gateway.proc
        try:
            yield SparkDatabase(connection.spark, port)
        finally:
            connection.spark.stop()
            driver.stdin.close()
            driver.wait(60)


@contextmanager
def standalone_cluster(folder):
    """A master and two workers, as an operator starts them. Yields the master's URL."""
    home = Path(find_spec("pyspark").origin).parent
    environment = environment_of_a_user() | {
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        # The web interfaces cannot be turned off, and listen on this address.
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(folder),
        "SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false -XX:TieredStopAtLevel=1",
    }
    url = f"spark://127.0.0.1:{(port := free_port())}"

    with ExitStack() as running:

        def start(name, role, ready, *arguments):
            command = ["bash", home / "bin" / "spark-class", f"org.apache.spark.deploy.{role}"]
            command += ["--host", "127.0.0.1", "--webui-port", "0", *arguments]
            running.enter_context(_daemon(command, environment, folder / name, ready))

        start("master.log", "master.Master", "ALIVE", "--port", str(port))
        for name in "ab":
            options = ["--cores", "1", "--memory", "1g", "--work-dir", folder / name, url]
            start(f"{name}.log", "worker.Worker", "fully registered", *options)
        yield url


def environment_of_a_user():
    """Without what a local cluster in this process has set, or an activated virtual environment."""
    own = str(Path(sys.executable).parent)
    path = os.pathsep.join(folder for folder in os.get_exec_path() if folder != own)
    return {k: value for k, value in os.environ.items() if "SPARK" not in k} | {"PATH": path}


@contextmanager
def _daemon(command, environment, log, ready):
    with log.open("w") as out:
        process = subprocess.Popen(command, env=environment, cwd=log.parent, stdout=out, stderr=out)
    try:
        deadline = time.monotonic() + 120
        while ready not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield
    finally:
        process.terminate()
        process.wait(60)
