"""The terminal: results go to standard output, progress and errors to standard error."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

# Names and cells are text: no markup, emoji codes or highlighting is read into them.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(value: object) -> str:
    """Spell out control characters, by which a name or a cell could steer the terminal."""
    if value is None:
        return "NULL"
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(value))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows the present step beside a spinner, on a terminal only."""
    if not err.is_terminal:
        yield lambda _step: None
        return
    from rich.text import Text

    with err.status("") as status:
        yield lambda step: status.update(Text(printable(step)))
