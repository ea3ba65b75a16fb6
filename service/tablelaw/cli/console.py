"""The terminal: results go to standard output, progress and errors to standard error."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from tablelaw.errors import escaped

Line = Sequence[str | Text]

# Names and cells are text: no markup, emoji codes or highlighting is read into them.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

# A longer cell pushes the rest of its own line to the right, and leaves the other lines narrow.
_WIDEST_PADDING = 48
_HANGING_INDENT = 10
_MARKS = {True: ("pass", "green"), False: ("FAIL", "bold red"), None: ("????", "bold yellow")}


def printable(value: object) -> str:
    return "NULL" if value is None else escaped(str(value))


def verdict_mark(passed: bool | None) -> Text:
    return Text(*_MARKS[passed])


def print_grid(lines: Sequence[Line], indent: int) -> None:
    """Align the cells, and cut nothing off."""
    texts = [[c if isinstance(c, Text) else Text(printable(c)) for c in line] for line in lines]
    # A line's last cell needs no padding, so it widens no column.
    sizes = zip_longest(*([cell.cell_len for cell in line[:-1]] for line in texts), fillvalue=0)
    widths = [max((n for n in own if n <= _WIDEST_PADDING), default=0) for own in sizes]
    for line in texts:
        cells = zip(line, [*widths, 0], strict=False)
        _print_wrapped(
            Text("  ").join(c + " " * (width - c.cell_len) for c, width in cells), indent
        )


def _print_wrapped(line: Text, indent: int) -> None:
    """Only a terminal gets a long line in parts. In a log, one finding is one line."""
    line.rstrip()
    hanging = indent + _HANGING_INDENT
    while out.is_terminal and line.cell_len > out.width - indent and out.width > 2 * hanging:
        first = line.wrap(out, out.width - indent)[0]
        rest = line.plain[len(first) :].lstrip()
        first.rstrip()
        out.print(Text(" " * indent) + first, soft_wrap=True)
        line, indent = line[len(line) - len(rest) :], hanging
    out.print(Text(" " * indent) + line, soft_wrap=True)


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows the present step beside a spinner, on a terminal only."""
    if not err.is_terminal:
        yield lambda _step: None
        return
    with err.status("") as status:
        yield lambda step: status.update(Text(printable(step)))
