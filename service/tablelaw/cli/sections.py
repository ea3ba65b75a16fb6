"""The layout that every table's output shares: a heading, then titled sections of aligned lines."""

from collections.abc import Iterable, Sequence
from itertools import islice

from rich.text import Text

from tablelaw.cli.console import Line, out, print_grid, printable
from tablelaw.findings.laws import Measured
from tablelaw.findings.tables import TableResult
from tablelaw.runner.control import TableOutcome
from tablelaw.words import counted

_STATUS_STYLES = {"failed": "bold red", "partial": "yellow"}
_ID_LENGTH = 8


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
    if shown := list(islice(lines, top)):
        _print_title(title, len(shown), total, style)
        print_grid(shown, indent=4)


def print_notes(notes: Sequence[str], top: int) -> None:
    """Each stays on one line, since it may hold a setting to copy."""
    if notes:
        _print_title("Notes", top, len(notes))
    for note in notes[:top]:
        print_sentence(f"  {note}")


def law_line(outcome: TableOutcome, found: Measured, values: bool = False) -> Line:
    law = found.law
    words = law.describe(values), law.extent(found, outcome.result.row_count or 0)
    return short_id(outcome.published.finding_id(law)), *words


def short_id(finding_id: str) -> Text:
    return Text(finding_id[:_ID_LENGTH], "dim")


def _print_title(title: str, shown: int, total: int, style: str = "cyan") -> None:
    more = f" (first {shown} of {total:,})" if total > shown else ""
    out.print(Text.assemble("  ", (printable(title), style), (more, "dim")), soft_wrap=True)
