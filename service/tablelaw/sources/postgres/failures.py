"""psycopg's errors in our own words, since its texts quote rows and passwords."""

import re

import psycopg

from tablelaw.errors import EXPRESSION_REMEDY, SourceError

# Keyed by SQLSTATE or by its class. The flag says whether trying again may help.
_QUERY_FAILURES = {
    "08": ("The connection to Postgres was lost.", True),
    "0A000": (
        "Postgres does not support a part of the query. Check `where` and `computed`.",
        False,
    ),
    "22021": (
        "The table holds text that is not UTF-8, which a SQL_ASCII database allows. "
        "Exclude that column, and convert it under `computed`.",
        False,
    ),
    "22P05": ("A character has no equivalent in the database's encoding, or in UTF-8.", False),
    "22": (f"A value does not suit an expression. {EXPRESSION_REMEDY}.", False),
    "25006": ("The query tried to write. Sources are only read: change the expression.", False),
    "25P04": ("The role's transaction_timeout ran out. Raise it.", False),
    "40": ("Postgres gave way to other work. On a replica, raise max_standby_*_delay.", True),
    "42501": ("Permission denied. Grant the role USAGE on the schema and SELECT.", False),
    "42P01": ("The table no longer exists.", False),
    "53": ("Postgres ran short of memory, disk or connections.", True),
    "54011": (
        "The query passes Postgres's limit of 1,664 columns, in which one of a type such as "
        "jsonb, interval or an array counts twice. Exclude columns.",
        False,
    ),
    "54": ("The query passes a limit of Postgres. Exclude columns.", False),
    "55000": ("The relation is not ready. Refresh it if it is a materialized view.", False),
    "55P03": ("The table stayed locked. Run at another time or raise lock_timeout.", True),
    "57014": ("Postgres cancelled the query. Check the role's statement_timeout.", True),
    "57": ("Postgres shut down or ended the session.", True),
    "HV": ("The foreign server failed.", True),
}
# A failure to connect has no SQLSTATE in libpq, only a text.
_CONNECTION_FAILURES = {
    "value for connect_timeout": ("connect_timeout or PGCONNECT_TIMEOUT is not a number", False),
    "password|authenticat": ("the login was refused. Check the user and the password", False),
    "role .* (does not exist|not permitted)": ("the role cannot log in. Check the user", False),
    "database .* does not exist|no such database": ("there is no such database", False),
    "pg_hba|permission denied": ("the server does not admit this role from here", False),
    "resolve|translate host": ("the host name is unknown", True),
    "timeout|timed out": ("the server did not answer in time", True),
    "too many|slots are reserved|no more connections": ("it has no connection to spare", True),
    "starting up|shutting down|not yet accepting|recovery": ("it is starting or stopping", True),
    "refused|no such file": ("nothing listens there. Check the host and the port", True),
    "ssl|certificate": ("TLS could not be set up. Check sslmode and the certificates", False),
    "invalid": ("an option in the URL has a wrong value", False),
}


def query_failure(error: psycopg.Error) -> SourceError:
    state = error.sqlstate or ("08" if isinstance(error, psycopg.OperationalError) else "")
    unknown = ("Postgres could not run a query; its log has the details.", False)
    message, transient = _QUERY_FAILURES.get(state) or _QUERY_FAILURES.get(state[:2], unknown)
    # Only the place that raised it tells this one from other unsupported features.
    if (state, error.diag.source_function) == ("0A000", "get_relation_info"):
        message = "A replica has no rows of an unlogged table. Read it on the primary server."
    code = f", SQLSTATE {error.sqlstate}" if error.sqlstate else ""
    return SourceError(f"{message[:-1]} ({type(error).__name__}{code}).", transient=transient)


def connection_failure(error: psycopg.Error) -> tuple[str, bool]:
    """Return the cause as a clause, and whether it may pass."""
    for pattern, outcome in _CONNECTION_FAILURES.items():
        if re.search(pattern, str(error), re.IGNORECASE):
            return outcome
    return "the connection failed", True
