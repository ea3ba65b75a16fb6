"""Translates Spark's errors. Its messages quote cells, so only their condition is kept."""

import re

from tablelaw.errors import EXPRESSION_REMEDY, SourceError

_CONDITION = re.compile(r"\[([A-Z][A-Z_]+)(?:\.[A-Z_.]+)?\]")
# What to look for in an error, what to say, and whether it may pass.
_CAUSES = (
    (
        r"JAVA_GATEWAY_EXITED",
        "Spark's driver did not start. Install Java 17 or later, and check JAVA_HOME.",
        False,
    ),
    (
        r"UNAUTHENTICATED|PERMISSION_DENIED",
        "Spark refused the login. Check the token in the URL.",
        False,
    ),
    (
        r"UNAVAILABLE|RETRIES_EXCEEDED|stopped SparkContext|masters are unresponsive",
        "Spark cannot be reached. Check the URL and the cluster.",
        True,
    ),
    (
        r"FILE_NOT_EXIST",
        "A file of the table was removed while it was read. Run after the load.",
        True,
    ),
    (
        r"PATH_NOT_FOUND|UNABLE_TO_INFER_SCHEMA|CANNOT_READ_FILE_FOOTER",
        "Spark finds no readable Parquet files there. Check the path, as the cluster sees it.",
        False,
    ),
    (
        r"CAST_INVALID_INPUT|CAST_OVERFLOW|DIVIDE_BY_ZERO|ARITHMETIC_OVERFLOW",
        f"A value does not suit an expression. {EXPRESSION_REMEDY}.",
        False,
    ),
    (
        r"ExecutorLostFailure|FetchFailed",
        "Spark lost executors more often than it retries. Check the cluster and its memory.",
        True,
    ),
    (
        r"PythonException|Python worker|Cannot run program",
        "tablelaw failed on Spark's executors. Install there the same versions of Python and "
        "tablelaw as here, and name that Python in spark.pyspark.python.",
        False,
    ),
)


def failure(error: Exception) -> SourceError:
    text = f"{error} {type(error).__name__}"
    for pattern, message, transient in _CAUSES:
        if re.search(pattern, text):
            return SourceError(message, transient=transient)
    condition = _CONDITION.match(text)
    return SourceError(
        f"Spark could not run a query ({condition[1] if condition else type(error).__name__}). "
        "The executors' logs have the details."
    )
