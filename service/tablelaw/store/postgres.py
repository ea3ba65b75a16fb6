"""A store in a schema of a Postgres database."""

import psycopg
from sqlalchemy import Connection, Engine, create_engine

from tablelaw.errors import StoreError
from tablelaw.sources.postgres.connection import FORMATS, connection_options, set_local
from tablelaw.sources.postgres.failures import connection_failure
from tablelaw.store.schema import SCHEMA
from tablelaw.urls import without_password

# SET LOCAL, as nothing else passes a transaction pooler. The limits free the locks of a writer
# whose host went away.
_SETTINGS = set_local(FORMATS | {"search_path": SCHEMA})
_WRITING = (
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '10min';"
    f" SET LOCAL idle_in_transaction_session_timeout = '5min'; {_SETTINGS}"
)
_READING = f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; {_SETTINGS}"

# Keyed by SQLSTATE or by its class. The flag says whether trying again may help.
_FAILURES = {
    "08": ("lost its connection", True),
    "25006": ("is read-only. Name the primary server", False),
    "2BP01": ("has objects of yours that depend on its views. Drop them, then migrate", False),
    "40": ("gave way to other work", True),
    "42501": (f"denied permission. To write, a role must own the schema {SCHEMA}", False),
    "53": ("ran short of disk, memory or connections", True),
    "55P03": ("stayed locked by another process", True),
    "57": ("shut down or ended the session", True),
}
_MISTAKES = ("0A", "21", "22", "25006", "3F", "42", "54")


class PostgresBackend:
    driver_error = psycopg.Error

    def __init__(self, url: str) -> None:
        self.options = connection_options(url)
        self.name = self.url = without_password(url)

    def engine(self) -> Engine:
        return create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            pool_pre_ping=True,
            hide_parameters=True,
            use_native_hstore=False,
        )

    def begin(self, connection: Connection, purpose: str) -> None:
        connection.exec_driver_sql(_READING if purpose == "reading" else _WRITING)

    def failure(self, error: BaseException) -> StoreError:
        lost = "08" if isinstance(error, psycopg.OperationalError) else ""
        state = getattr(error, "sqlstate", None) or lost
        unknown = ("refused a statement; the server's log has the details", False)
        cause, transient = _FAILURES.get(state) or _FAILURES.get(state[:2], unknown)
        message = f"The store {self.name} {cause} ({type(error).__name__})."
        return StoreError(message, transient=transient)

    def query_mistake(self, error: BaseException) -> str | None:
        if isinstance(error, psycopg.Error) and (error.sqlstate or "").startswith(_MISTAKES):
            return error.diag.message_primary
        return None

    def _connect(self) -> psycopg.Connection:
        try:
            connection = psycopg.connect(prepare_threshold=None, **self.options)
        except psycopg.Error as error:
            cause, transient = connection_failure(error)
            message = f"Cannot connect to the store {self.name}: {cause}."
            raise StoreError(message, transient=transient) from None
        # SQL_ASCII keeps whatever bytes it is given.
        encoding = connection.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            connection.close()
            raise StoreError(
                f"The store {self.name} has the encoding {encoding}, which cannot hold every name "
                "and label. Use a database created with ENCODING 'UTF8'."
            )
        return connection
