"""Opening a store, and its transactions."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from tablelaw import urls
from tablelaw.errors import StoreError, UsageError
from tablelaw.store import schema, sqlite


class Backend(Protocol):
    """What differs between the databases that can hold a store."""

    name: str
    """Where the store is, fit to be shown."""
    url: str
    """What `--store` takes to reach it from any folder. It holds no password."""

    @property
    def driver_error(self) -> type[Exception]: ...

    def engine(self) -> Engine: ...

    def begin(self, connection: Connection, purpose: str) -> None:
        """Start a transaction for `reading`, `writing` or `migrating`."""

    def failure(self, error: BaseException) -> StoreError:
        """Word a driver's error, whose own text may quote a row or a password."""

    def query_mistake(self, error: BaseException) -> str | None:
        """The database's complaint, if the fault lies in the text of a user's query."""


class Store:
    """Safe to share among threads. Each `with` block is one transaction."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.engine = backend.engine()

    def writing(self) -> AbstractContextManager[Connection]:
        return self._transaction("writing")

    def reading(self) -> AbstractContextManager[Connection]:
        """All that the block reads comes from one moment, and it can write nothing."""
        return self._transaction("reading")

    def upgrade(self, *, replay: bool = False) -> str | None:
        """Bring the schema up to date, as `schema.upgrade` does."""
        with self._transaction("migrating") as connection:
            return schema.upgrade(connection, replay=replay)

    @contextmanager
    def _transaction(self, purpose: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                self.backend.begin(connection, purpose)
                yield connection
        except DBAPIError as error:
            raise self.backend.failure(error.orig or error) from None
        except self.backend.driver_error as error:
            raise self.backend.failure(error) from None


@contextmanager
def connect(url: str, *, create: bool = True) -> Iterator[Store]:
    """Reach a store, whatever state its schema is in."""
    store = Store(_backend(url, create))
    try:
        yield store
    finally:
        store.engine.dispose()


@contextmanager
def open_store(url: str, *, create: bool = True) -> Iterator[Store]:
    """Open a store, upgrading it if it is older than this program."""
    with connect(url, create=create) as store:
        with store.reading() as connection:
            revision = schema.stored_revision(connection)
        if revision is None and not create:
            raise UsageError(
                f"There is no store at {store.backend.name}, or this role may not read it."
                " Name one with --store or -c."
            )
        if revision != schema.REVISIONS[-1]:
            store.upgrade()
        yield store


def _backend(url: str, create: bool) -> Backend:
    if url.startswith(sqlite.PREFIX):
        return sqlite.SqliteBackend(url, create=create)
    if urls.is_postgres(url):
        from tablelaw.store.postgres import PostgresBackend

        return PostgresBackend(url)
    raise UsageError("Write the store as sqlite:///store.sqlite or postgresql://host/database.")
