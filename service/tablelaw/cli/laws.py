"""Discovered laws on the terminal: a table's by kind, its best few, and those between tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from rich.text import Text

from tablelaw.cli.console import Line, printable
from tablelaw.cli.sections import print_section, print_sentence, short_id
from tablelaw.findings.laws import Measured
from tablelaw.findings.tables import TableResult
from tablelaw.laws.dependency.law import DependencyLaw
from tablelaw.laws.registry import COLUMN_KINDS
from tablelaw.laws.values.law import Values
from tablelaw.runner.control import TableOutcome
from tablelaw.words import listed

# This many laws are considered for each line that is shown.
_CHOICE = 4
# Nearly every column is filled and not negative, so only an exception to that is worth a line.
_PLAIN_KINDS = ("filled", "range")


def print_laws(outcome: TableOutcome, values: bool, top: int) -> None:
    """Print a section for each kind, and one for the laws of single columns."""
    outcome = _with_constants_once(outcome)
    result = outcome.result
    sections: dict[str, list[Sequence[Measured]]] = {}
    for kind, found in result.discoveries.items():
        if kind not in COLUMN_KINDS:
            sections.setdefault(found[0].law.heading, []).append(found)
    for heading, kinds in sections.items():
        lines: Iterable[Line] = (_law(outcome, each, values) for found in kinds for each in found)
        total = sum(map(len, kinds))
        if kinds[0][0].kind == "dependency":
            lines, total = _dependencies(outcome, top)
        print_section(heading, lines, top, total)
    # A search for these kinds alone has asked for the plain ones too.
    columns = [*_columns(outcome, values, plain=result.discoveries.keys() <= {*_PLAIN_KINDS})]
    print_section("Columns", columns, top, len(columns))
    if result.tolerance is not None and not result.tolerance_dependencies:
        print_sentence("No dependency stands out within this tolerance.")


def print_best_laws(outcome: TableOutcome, values: bool, top: int) -> None:
    """Print a few laws of one table among many. Kinds take turns, and exceptions come first."""
    discoveries = _with_constants_once(outcome).result.discoveries
    ranked = []
    for kind, found in discoveries.items():
        best = list(found[: top * _CHOICE])
        # The heading has the first exact key, and further ones are mostly chance.
        if kind == "key" or kind in COLUMN_KINDS:
            best = [each for each in best if each.violating_rows]
        ranked.append(sorted(best, key=lambda each: not each.violating_rows))
    chosen = [each for turn in zip_longest(*ranked) for each in turn if each][:top]
    chosen.sort(key=lambda each: list(discoveries).index(each.kind))
    lines = (_law(outcome, each, values) for each in chosen)
    print_section("Laws", lines, top, sum(map(len, discoveries.values())))


def _with_constants_once(outcome: TableOutcome) -> TableOutcome:
    """A list of one value says all that the dependency on no column says."""
    laws = outcome.result.discoveries
    lists = (each.law for each in laws.get("values", ()))
    said = {law.column_names for law in lists if isinstance(law, Values) and len(law.values) == 1}
    if not said:
        return outcome
    others = [each for each in laws.get("dependency", ()) if each.law.column_names not in said]
    kept = {kind: found for kind, found in {**laws, "dependency": others}.items() if found}
    return replace(outcome, result=replace(outcome.result, discoveries=kept))


def first_key(result: TableResult) -> Measured | None:
    keys = result.discoveries.get("key", ())
    return next((each for each in keys if not each.violating_rows), None)


def between_tables(outcomes: Sequence[TableOutcome], values: bool) -> dict[str, list[Line]]:
    """The lines under each heading, each with the table that can break it, the broken first."""
    laws = [(outcome, found) for outcome in outcomes for found in outcome.result.laws]
    sections: dict[str, list[Line]] = {}
    for outcome, found in sorted(laws, key=lambda pair: not pair[1].violating_rows):
        id_, *words = _law(outcome, found, values)
        sections.setdefault(found.law.heading, []).append((id_, outcome.result.table_name, *words))
    return sections


def _columns(outcome: TableOutcome, values: bool, plain: bool) -> Iterator[Line]:
    """Columns with exceptions come first. What is plain of a column follows its first law."""
    laws: dict[str, list[Measured]] = {column.name: [] for column in outcome.result.columns}
    for kind in COLUMN_KINDS:
        for found in outcome.result.discoveries.get(kind, ()):
            laws.setdefault(found.law.column_names[0], []).append(found)

    def words(name: str, found: Measured) -> str:
        said = found.law.describe(values).removeprefix(f"{name} ").removeprefix("is ")
        return f"{said}, {found.law.extent(found, 0)}" if found.violating_rows else said

    for name in sorted(laws, key=lambda name: not any(m.violating_rows for m in laws[name])):
        told = [m for m in laws[name] if plain or m.violating_rows or m.kind not in _PLAIN_KINDS]
        rest = "".join(f"; {words(name, each)}" for each in laws[name] if each not in told)
        for place, found in enumerate(told):
            text = Text(printable(words(name, found)))
            text.append(printable(rest * (place == 0)), "dim")
            yield name, short_id(outcome.published.finding_id(found.law)), text


def _law(outcome: TableOutcome, found: Measured, values: bool = False) -> Line:
    law = found.law
    words = law.describe(values), law.extent(found, outcome.result.row_count or 0)
    return short_id(outcome.published.finding_id(law)), *words


def _dependencies(outcome: TableOutcome, top: int) -> tuple[Iterator[Line], int]:
    """The lines and their number. Equivalent columns take one line, not one each way."""
    result = outcome.result
    found = result.discoveries["dependency"]
    alike = [o.columns for o in result.observations if o.kind == "equivalent_columns"]
    # A formula may have taken the place of some members' dependencies.
    pairs = {each.law.column_names for each in found} if alike else set()
    kept = ((first, *(name for name in rest if (first, name) in pairs)) for first, *rest in alike)
    groups = [group for group in kept if len(group) > 1]
    links = {(group[0], member) for group in groups for member in group[1:]}
    links |= {(member, first) for first, member in links}

    def lines() -> Iterator[Line]:
        for group in groups:
            id_ = short_id(outcome.published.finding_id(DependencyLaw(group[:1], group[1])))
            yield id_, f"{listed(group)} determine each other", "always"
        others = (each for each in found if each.law.column_names not in links)
        for each in _varied(list(islice(others, top * _CHOICE)), top - len(groups)):
            yield _law(outcome, each)

    return lines(), len(found) - len(links) + len(groups)


def _varied(ranked: Sequence[Measured], lines: int) -> list[Measured]:
    """Keep the laws in order. If not all fit, first leave out those that repeat another."""
    columns = [set(found.law.column_names) for found in ranked]
    dependents = [found.law.subject.dependent for found in ranked]

    def echoes(place: int) -> bool:
        """It turns an earlier one around, or adds a column to one that nearly holds."""
        return columns[place] in columns[:place] or any(
            other == dependents[place] and len(its) > 1 and its < columns[place]
            for other, its in zip(dependents, columns, strict=True)
        )

    places = range(len(ranked))
    chosen = sorted(places, key=echoes) if len(ranked) > lines else places
    return [ranked[place] for place in sorted(chosen[: max(0, lines)])]
