"""Discovered laws on the terminal: a table's by kind, its best few, and those between tables."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.text import Text

from tablelaw.cli.console import Line, printable
from tablelaw.cli.dependencies import print_dependencies, without_repetition
from tablelaw.cli.sections import law_line, print_section, print_sentence, short_id
from tablelaw.findings.laws import Measured
from tablelaw.findings.tables import TableResult
from tablelaw.laws.registry import COLUMN_KINDS
from tablelaw.runner.control import TableOutcome

# This many laws are considered for each line that is shown.
_CHOICE = 4
_MANY_COLUMNS = 4
# Nearly every column is filled and not negative, so only an exception to that is worth a line.
_PLAIN_KINDS = ("filled", "range")


def print_laws(outcome: TableOutcome, values: bool, top: int) -> None:
    """Print a section for each kind, and one for the laws of single columns."""
    result = outcome.result
    sections: dict[str, list[Sequence[Measured]]] = {}
    for kind, found in result.discoveries.items():
        if kind not in COLUMN_KINDS:
            sections.setdefault(found[0].law.heading, []).append(found)
    for heading, kinds in sections.items():
        if kinds[0][0].kind == "dependency":
            print_dependencies(outcome, top)
        else:
            lines = (law_line(outcome, each, values) for found in kinds for each in found)
            print_section(heading, lines, top, sum(map(len, kinds)))
    # Only the search for dependencies counts values. One without it has asked for the plain kinds.
    narrowed = all(column.distinct_count is None for column in result.columns)
    plain = narrowed and result.discoveries.keys() <= {*_PLAIN_KINDS}
    columns = [*_columns(outcome, values, plain)]
    print_section("Columns", columns, top, len(columns))
    if result.discoveries and not (sections or columns):
        print_sentence("No laws stand out.")
    if result.tolerance is not None and not result.tolerance_dependencies:
        print_sentence("No dependency stands out within this tolerance.")


def print_best_laws(outcome: TableOutcome, values: bool, top: int) -> None:
    """Print a few laws of one table among many. Kinds take turns, and exceptions come first."""
    discoveries = outcome.result.discoveries
    ranked = []
    for kind, found in discoveries.items():
        best = list(found[: top * _CHOICE])
        # The heading has the first exact key, and further ones are mostly chance.
        if kind == "key" or kind in COLUMN_KINDS:
            best = [each for each in best if each.violating_rows]
        elif kind == "dependency":
            joined = without_repetition(outcome.result, best)
            best = [max(line, key=lambda each: each.violating_rows) for line in joined]
        ranked.append(sorted(best, key=lambda each: not each.violating_rows))
    chosen = [each for turn in zip_longest(*ranked) for each in turn if each][:top]
    chosen.sort(key=lambda each: list(discoveries).index(each.kind))
    lines = (law_line(outcome, each, values) for each in chosen)
    print_section("Laws", lines, top, sum(map(len, discoveries.values())))


def constant_columns(result: TableResult) -> list[str]:
    """One note names them all. A value in only a few rows is no constant."""
    rows = result.row_count or 0
    return [
        column.name
        for column in result.columns
        if column.distinct_count == 1 and 2 * (column.null_count or 0) <= rows and rows > 1
    ]


def seldom_null_columns(result: TableResult) -> list[str]:
    """Where many columns have a few NULLs, that is the table's way, and one note names them."""
    filled = result.discoveries.get("filled", ())
    names = [each.law.column_names[0] for each in filled if each.violating_rows]
    return names if len(names) >= _MANY_COLUMNS else []


def first_key(result: TableResult) -> Measured | None:
    keys = result.discoveries.get("key", ())
    return next((each for each in keys if not each.violating_rows), None)


def between_tables(outcomes: Sequence[TableOutcome], values: bool) -> dict[str, list[Line]]:
    """The lines under each heading, each with the table that can break it, the broken first."""
    laws = [(outcome, found) for outcome in outcomes for found in outcome.result.laws]
    sections: dict[str, list[Line]] = {}
    for outcome, found in sorted(laws, key=lambda pair: not pair[1].violating_rows):
        id_, *words = law_line(outcome, found, values)
        sections.setdefault(found.law.heading, []).append((id_, outcome.result.table_name, *words))
    return sections


def _columns(outcome: TableOutcome, values: bool, plain: bool) -> Iterator[Line]:
    """Columns with exceptions come first. What is plain of a column follows its first law."""
    laws: dict[str, list[Measured]] = {column.name: [] for column in outcome.result.columns}
    for kind in COLUMN_KINDS:
        for found in outcome.result.discoveries.get(kind, ()):
            laws.setdefault(found.law.column_names[0], []).append(found)
    for name in [] if plain else seldom_null_columns(outcome.result):
        laws[name] = [each for each in laws[name] if each.kind != "filled"]
    for name in constant_columns(outcome.result):
        laws[name] = [each for each in laws[name] if each.violating_rows]

    def words(name: str, found: Measured) -> str:
        said = found.law.describe(values).removeprefix(f"{name} ")
        is_one_value = values and len(getattr(found.law, "values", ())) == 1
        said = said if is_one_value else said.removeprefix("is ")
        return f"{said}, {found.law.extent(found, 0)}" if found.violating_rows else said

    for name in sorted(laws, key=lambda name: not any(m.violating_rows for m in laws[name])):
        told = [m for m in laws[name] if plain or m.violating_rows or not _is_plain(m)]
        rest = "".join(f"; {words(name, each)}" for each in laws[name] if each not in told)
        for place, found in enumerate(told):
            text = Text(printable(words(name, found)))
            text.append(printable(rest * (place == 0)), "dim")
            yield name, short_id(outcome.published.finding_id(found.law)), text


def _is_plain(found: Measured) -> bool:
    """A file's booleans are text, but that they are true or false is no news."""
    listed = {value.lower() for value in getattr(found.law, "values", ())}
    return found.kind in _PLAIN_KINDS or listed == {"true", "false"}
