"""Opens a private Spark session whose jobs obey a budget."""

import logging
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import gettempdir
from urllib.parse import urlsplit
from uuid import uuid4

import pyspark
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from tablelaw.budget import Budget
from tablelaw.errors import UsageError
from tablelaw.sources.settings import SourceSettings
from tablelaw.sources.spark.failures import failure

SPARK_ERRORS = (PySparkException, Py4JError, ConnectionError)
_INTERRUPT_SECONDS = 0.25
_LOOPBACK = "127.0.0.1"
_LOCAL_HOSTS = (_LOOPBACK, "localhost")
# About 4 s in all. The client's own policy waits ten minutes, and cannot be interrupted.
_CONNECT_RETRIES = 4
_SESSION_OPTIONS = {
    "spark.sql.session.timeZone": "UTC",
    # Else ${...} in a name would be replaced.
    "spark.sql.variable.substitute": "false",
    # A file that vanishes or is cut short must fail the table, not thin it.
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
}
_DRIVER_OPTIONS = {
    "spark.app.name": "tablelaw",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # Spark's log quotes cells.
    "spark.log.level": "OFF",
}


class Connection:
    """On a driver of our own, the session's jobs have a `tag`."""

    def __init__(self, spark: SparkSession, budget: Budget, tag: str | None) -> None:
        self.spark = spark
        self.budget = budget
        self._tag = tag

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Cancel the block's jobs with the budget, and word its error."""
        ended = threading.Event()
        interrupter = threading.Thread(target=self._interrupt_until, args=[ended], daemon=True)
        try:
            with _translated(self.budget), self.budget.cancelling(cache(interrupter.start)):
                yield
        finally:
            ended.set()
            if interrupter.is_alive():
                interrupter.join()

    def _interrupt_until(self, ended: threading.Event) -> None:
        """An interrupt finds no job while a query is being planned, so it is repeated."""
        with suppress(*SPARK_ERRORS):
            while not ended.is_set():
                self.spark.interruptAll()
                if self._tag is not None:
                    # That misses the jobs of no query, such as the one that reads a file's schema.
                    self.spark.sparkContext.cancelJobsWithTag(self._tag)
                ended.wait(_INTERRUPT_SECONDS)


@contextmanager
def connect(settings: SourceSettings, budget: Budget) -> Iterator[Connection]:
    _silence_client()
    remote = settings.url.startswith("sc://")
    with _translated(budget):
        spark = _remote_session(settings.url) if remote else _driver(settings).newSession()
    tag = None if remote else f"tablelaw-{uuid4()}"
    try:
        with _translated(budget):
            if tag is not None:
                spark.sparkContext.addJobTag(tag)
            for name, value in {**(settings.spark if remote else {}), **_SESSION_OPTIONS}.items():
                spark.conf.set(name, value)
        yield Connection(spark, budget, tag)
    finally:
        # A driver takes long to start, so it serves the process to its end.
        if remote:
            spark.stop()


@contextmanager
def _translated(budget: Budget) -> Iterator[None]:
    try:
        yield
    except SPARK_ERRORS as error:
        budget.check()
        raise failure(error) from None


def _silence_client() -> None:
    # pyspark 4.3 imports pandas and doubts its version, though nothing here uses it.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    warnings.filterwarnings("ignore", r"\[RETRIES_EXCEEDED")
    # These loggers print Spark's errors, which quote cells.
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger", "PySparkLogger"):
        PySparkLogger.getLogger(name).disabled = True
    logging.getLogger("py4j").setLevel(logging.CRITICAL)


def _remote_session(url: str) -> SparkSession:
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession as ConnectSession

    try:
        spark = ConnectSession(url)
    except ValueError:
        raise UsageError("The Spark URL is malformed. Write sc://host:port.") from None
    spark.client.set_retry_policies([DefaultPolicy(max_retries=_CONNECT_RETRIES)])
    return spark


def _driver(settings: SourceSettings) -> SparkSession:
    # Spark makes its warehouse's folder at the start, by default in the current one.
    options = {**_DRIVER_OPTIONS, "spark.sql.warehouse.dir": Path(gettempdir()).as_uri()}
    if python := settings.spark.get("spark.pyspark.python"):
        # pyspark 4.3 heeds this option only under spark-submit.
        os.environ["PYSPARK_PYTHON"] = python
    if settings.url.startswith("local") or urlsplit(settings.url).hostname in _LOCAL_HOSTS:
        options |= {"spark.driver.host": _LOOPBACK, "spark.driver.bindAddress": _LOOPBACK}
        _prepare_local_executors()
    builder = SparkSession.builder.master(settings.url).config(map=options | settings.spark)
    spark = SparkSession.getActiveSession() or builder.getOrCreate()
    if spark.sparkContext.master != settings.url:
        raise UsageError(
            "This process already drives another Spark master. "
            "Run the jobs apart, or reach one of the clusters by sc://."
        )
    return spark


def _prepare_local_executors() -> None:
    os.environ.setdefault("SPARK_LOCAL_IP", _LOOPBACK)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    # local-cluster starts its executors as processes, which need these two.
    os.environ.setdefault("SPARK_HOME", str(Path(pyspark.__file__).parent))
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
