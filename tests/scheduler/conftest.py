import pytest

from tests.support import postgres


@pytest.fixture
def own_cluster():
    """A Postgres server that the test may stop and start."""
    if postgres.find_binaries() is None:
        pytest.skip("no local Postgres to restart: install it")
    with postgres.local_cluster() as cluster:
        yield cluster
