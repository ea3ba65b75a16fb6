"""The terminal: results go to standard output, progress and errors to standard error."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tablelaw.errors import escaped

Line = Sequence[str | Text]

# Names and cells are text: no markup, emoji codes or highlighting is read into them.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_MARKS = {True: ("pass", "green"), False: ("FAIL", "bold red"), None: ("????", "bold yellow")}


def printable(value: object) -> str:
    return "NULL" if value is None else escaped(str(value))


def verdict_mark(passed: bool | None) -> Text:
    return Text(*_MARKS[passed])


def print_grid(lines: Sequence[Line], indent: int) -> None:
    grid = Table.grid(padding=(0, 2))
    # The first column names the line, so the others give way first.
    longest_name = min(max(len(line[0]) for line in lines), out.width // 3)
    grid.add_column(overflow="fold", min_width=longest_name)
    for _ in lines[0][1:]:
        grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row(*(c if isinstance(c, Text) else Text(printable(c)) for c in line))
    for segments in out.render_lines(grid, out.options.update_width(out.width - indent)):
        text = Text.assemble(" " * indent, *((part.text, part.style or "") for part in segments))
        text.rstrip()
        out.print(text, soft_wrap=True)


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows the present step beside a spinner, on a terminal only."""
    if not err.is_terminal:
        yield lambda _step: None
        return
    with err.status("") as status:
        yield lambda step: status.update(Text(printable(step)))
