"""The layout that every table's output shares: a heading, then titled sections of aligned lines."""

from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest

from rich.text import Text

from tablelaw.cli.console import Line, out, printable
from tablelaw.findings.tables import TableResult
from tablelaw.words import counted

_STATUS_STYLES = {"failed": "bold red", "partial": "yellow"}
_ID_LENGTH = 8
_INDENT = "    "
# A longer cell pushes the rest of its own line to the right, and leaves the other lines narrow.
_WIDEST_PADDING = 48


def print_heading(result: TableResult, remark: str = "") -> None:
    heading = Text(printable(result.table_name), "bold")
    if result.row_count:
        size = f"{counted(result.row_count, 'row')}, {counted(len(result.columns), 'column')}"
        heading.append(printable(f"  {size}{remark}"), "not bold dim")
    if result.status != "ok":
        heading.append(f"  {result.status}", _STATUS_STYLES.get(result.status, ""))
    out.print(heading, soft_wrap=True)
    if result.reason:
        print_sentence(result.reason)
    if result.complete_level is not None:
        width = counted(result.complete_level, "column")
        extent = f"is complete up to {width}" if result.complete_level > 0 else "is incomplete"
        print_sentence(f"The search for determinants and keys {extent}.")


def print_sentence(text: str, style: str = "") -> None:
    if text:
        out.print(Text(f"  {printable(text)}", style), soft_wrap=True)


def print_section(
    title: str, lines: Iterable[Line], top: int | None = None, total: int = 0, style: str = "cyan"
) -> None:
    shown = [
        [cell if isinstance(cell, Text) else Text(printable(cell)) for cell in line]
        for line in islice(lines, top)
    ]
    if not shown:
        return
    _print_title(title, len(shown), total, style)
    # A line's last cell needs no padding, so it widens no column.
    sizes = zip_longest(*([cell.cell_len for cell in line[:-1]] for line in shown), fillvalue=0)
    widths = [max((n for n in own if n <= _WIDEST_PADDING), default=0) for own in sizes]
    for line in shown:
        padded = (
            cell + " " * (width - cell.cell_len)
            for cell, width in zip(line, [*widths, 0], strict=False)
        )
        _print_wrapped(Text("  ").join(padded), hang=min(sum(widths[:1]), _ID_LENGTH) + 4)


def print_notes(notes: Sequence[str], top: int) -> None:
    """Each stays on one line, since it may hold a setting to copy."""
    if notes:
        _print_title("Notes", top, len(notes))
    for note in notes[:top]:
        print_sentence(f"  {note}")


def short_id(finding_id: str) -> Text:
    return Text(finding_id[:_ID_LENGTH], "dim")


def _print_title(title: str, shown: int, total: int, style: str = "cyan") -> None:
    more = f" (first {shown} of {total:,})" if total > shown else ""
    out.print(Text.assemble("  ", (printable(title), style), (more, "dim")), soft_wrap=True)


def _print_wrapped(line: Text, hang: int) -> None:
    """Only a terminal gets a long line in parts. In a log, one finding is one line."""
    width, indent = out.width - len(_INDENT), _INDENT
    line.rstrip()
    while out.is_terminal and line.cell_len > width > hang:
        first = line.wrap(out, width)[0]
        line = line[len(first) :]
        line = line[len(line) - len(line.plain.lstrip()) :]
        first.rstrip()
        out.print(Text(indent) + first, soft_wrap=True)
        width, indent = out.width - len(_INDENT) - hang, _INDENT + " " * hang
    out.print(Text(indent) + line, soft_wrap=True)
