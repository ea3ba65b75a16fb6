import pytest

from tablelaw.store.connection import open_store
from tests.support.results import Nights


@pytest.fixture
def nights(store_url):
    with open_store(store_url) as store:
        yield Nights(store)
