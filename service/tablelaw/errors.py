"""Every error that tablelaw raises on purpose.

A message says what failed and what to do. It is stored and logged, so it never holds a password,
a cell value or a driver's own text.
"""

import errno
import logging
import re
from collections.abc import Iterable
from difflib import get_close_matches
from enum import IntEnum

EXPRESSION_REMEDY = "Check `where`, `computed` or the view"

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class ExitStatus(IntEnum):
    """Ordered so that the status of several outcomes is their maximum."""

    CLEAN = 0
    CHECK_FAILED = 1
    BAD_USAGE = 2
    UNCHECKED = 3


class TablelawError(Exception):
    """The root of all errors. A `transient` one may pass if the work is tried again."""

    exit_status = ExitStatus.UNCHECKED

    def __init__(self, message: str, *, transient: bool = False) -> None:
        super().__init__("\n".join(map(escaped, message.split("\n"))))
        self.transient = transient


class UsageError(TablelawError):
    """The command line, the configuration or an argument is wrong."""

    exit_status = ExitStatus.BAD_USAGE


class SourceError(TablelawError):
    """A source could not be read."""


class StoreError(TablelawError):
    """The metadata store could not be read or written."""


class LimitError(TablelawError):
    """A table's budget ran out."""


class TimeLimitError(LimitError):
    """`limits.time_per_table` ran out."""


class MemoryLimitError(LimitError):
    """The next step would pass `limits.memory`."""


class StoppedError(TablelawError):
    """The run was told to stop."""


def in_our_words(error: Exception) -> TablelawError:
    """Stand in for an unforeseen error, whose own text may quote a row or a password."""
    if isinstance(error, TablelawError):
        return error
    if isinstance(error, MemoryError):
        return TablelawError(
            "The system refused more memory. Lower limits.memory to what the machine can spare."
        )
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return TablelawError(
            "The disk is full, so the output or a temporary file could not be written. "
            "Free some space, or write to another disk."
        )
    logging.getLogger(__name__).info("unexpected error", exc_info=error)
    ours = TablelawError(
        f"An unexpected {type(error).__name__} occurred, which is a fault in tablelaw. "
        "`tablelaw --log-format json COMMAND` logs where."
    )
    ours.__cause__ = error
    return ours


def escaped(text: str) -> str:
    """Spell out control characters, by which a name or a cell could steer a terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return " Did you mean ...?" for the known name nearest to a wrong one, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
