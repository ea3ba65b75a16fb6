import os
import signal
import uuid

import pytest
from hypothesis import HealthCheck, settings
from sqlalchemy import make_url

from tests.support import postgres, spark
from tests.support.databases import Database

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure():
    """A shell starts a background job with SIGINT ignored, which each child would inherit."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        # A handler, unlike SIG_IGN, is not inherited.
        signal.signal(signal.SIGINT, lambda *_: None)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.timeout(1800))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def postgres_server():
    with postgres.any_server() as url:
        if url is None:
            pytest.skip("no Postgres: install it, start Docker or set TABLELAW_TEST_POSTGRES")
        yield url


@pytest.fixture
def postgres_database(postgres_server):
    name = f"test_{uuid.uuid4().hex}"
    postgres.execute(postgres_server, f"CREATE DATABASE {name}")
    url = make_url(postgres_server).set(database=name).render_as_string(hide_password=False)
    yield Database("postgres", url)
    postgres.execute(postgres_server, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def duckdb_database(tmp_path):
    return Database("duckdb", str(tmp_path / "source.duckdb"))


@pytest.fixture(scope="session")
def spark_cluster(tmp_path_factory):
    with spark.local_cluster(tmp_path_factory.mktemp("spark")) as running:
        yield running


@pytest.fixture
def spark_database(spark_cluster):
    """Mark its tests with `spark.NEEDS_CLUSTER`."""
    yield spark_cluster
    spark_cluster.clear()


@pytest.fixture(params=["duckdb", "postgres"])
def database(request):
    """Repeats a test on each database."""
    return request.getfixturevalue(f"{request.param}_database")


@pytest.fixture(params=["hybrid", "pushdown"])
def engine(request):
    """Repeats a test on each engine."""
    return request.param


@pytest.fixture(params=["sqlite", "postgres"])
def store_url(request, tmp_path):
    """Repeats a test on each kind of store."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'store.sqlite'}"
    return request.getfixturevalue("postgres_database").url
