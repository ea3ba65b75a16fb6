"""A table's dependencies on the terminal, without those that only repeat others."""

from collections import defaultdict
from collections.abc import Sequence

from tablelaw.cli.console import Line
from tablelaw.cli.sections import law_line, print_section, print_sentence
from tablelaw.findings.laws import Measured
from tablelaw.findings.tables import TableResult
from tablelaw.runner.control import TableOutcome
from tablelaw.words import listed

# Only this many are compared with each other, or five for each line if that is more.
_COMPARED = 60
_MIN_JOINED_FLAGS = 3
_NAMED = 6


def print_dependencies(outcome: TableOutcome, top: int) -> None:
    """A line that joins several dependencies has the id of the first."""
    result = outcome.result
    found = result.discoveries["dependency"]
    best = list(found[: max(_COMPARED, 5 * top)])
    lines = without_repetition(result, best)
    shown = (_line(outcome, joined) for joined in lines)
    print_section("Dependencies", shown, top, len(lines) + len(found) - len(best))
    repeats = sum(len(each.law.column_names) > 1 for each in best) - sum(map(len, lines))
    if repeats and len(lines) <= top:
        verb = "follow" if repeats > 1 else "follows"
        print_sentence(f"  {repeats:,} more {verb} from these.", "dim")


def without_repetition(result: TableResult, ranked: Sequence[Measured]) -> list[list[Measured]]:
    """Return the dependencies of each line.

    Equivalent columns share a line. So do a dependency and its reverse, and the flags that one
    column sets.
    """
    by_columns = {each.law.column_names: each for each in ranked if each.law.column_names[1:]}
    lines = []
    for first, *others in _equivalent_columns(result):
        pairs = (pair for name in others for pair in ((first, name), (name, first)))
        lines.append([by_columns[pair] for pair in pairs if pair in by_columns])
    joined = {each.law for line in lines for each in line}
    flags = {column.name for column in result.columns if column.distinct_count == 2}
    news = {
        columns: each
        for columns, each in by_columns.items()
        if each.law not in joined and not _repeats(columns, by_columns)
    }
    # They go one at a time, so that each follows from what is left.
    for columns in reversed([*news]):
        if _renames(columns, news):
            del news[columns]
    of_flags = defaultdict(list)
    for columns, each in news.items():
        if columns[-1] in flags and not each.violating_rows and columns[::-1] not in news:
            of_flags[columns[:-1], each.compared_rows].append(each)
    for columns, each in news.items():
        line = of_flags[columns[:-1], each.compared_rows]
        if reverse := news.get(columns[::-1]):
            if [reverse, each] not in lines:
                lines.append([each, reverse])
        elif len(line) < _MIN_JOINED_FLAGS or each not in line:
            lines.append([each])
        elif each is line[0]:
            lines.append(line)
    return [line for line in lines if line]


def _repeats(columns: tuple[str, ...], ranked: dict[tuple[str, ...], Measured]) -> bool:
    """Whether it follows by way of a coarser column, or another says it better."""
    own, determinant, dependent = ranked[columns], columns[:-1], columns[-1]
    if determinant[1:] and next(its for its in ranked if {*its} == {*columns}) != columns:
        return True
    for its, step in ranked.items():
        middle = its[-1]
        # A second column accounts for all its exceptions.
        completes = len(its) == 3 and middle == dependent and {*columns} < {*its}
        if completes and not step.violating_rows:
            return True
        onward = ranked.get((middle, dependent))
        if its[:-1] != determinant or not onward or (middle, *determinant) in ranked:
            continue
        as_exact = own.violating_rows or not (step.violating_rows or onward.violating_rows)
        if (
            as_exact
            and step.compared_rows >= own.compared_rows
            and (dependent, middle) not in ranked
        ):
            return True
    return False


def _renames(columns: tuple[str, ...], shown: dict[tuple[str, ...], Measured]) -> bool:
    """Whether one that is as good differs only in another name for the same thing."""
    own = shown[columns]
    for its, other in shown.items():
        swapped = (*{*columns} ^ {*its},)
        if (
            len(its) == len(columns) == len(swapped) == 2
            and (its[0] == columns[0] or its[1] == columns[1])
            and swapped in shown
            and swapped[::-1] in shown
            and other.violating_rows <= own.violating_rows
            and other.compared_rows >= own.compared_rows
        ):
            return True
    return False


def _line(outcome: TableOutcome, joined: Sequence[Measured]) -> Line:
    id_, words, extent = law_line(outcome, joined[0])
    for group in _equivalent_columns(outcome.result):
        if {*joined[0].law.column_names} <= {*group}:
            return id_, f"{_first_few(group)} determine each other", "always"
    if joined[1:] and joined[1].law.column_names[::-1] == joined[0].law.column_names:
        reverse = joined[1].law.extent(joined[1], 0)
        return id_, words, f"{extent}; the reverse {reverse}"
    dependents = [each.law.column_names[-1] for each in joined]
    return id_, str(words).removesuffix(dependents[0]) + listed(dependents), extent


def _equivalent_columns(result: TableResult) -> list[tuple[str, ...]]:
    return [each.columns for each in result.observations if each.kind == "equivalent_columns"]


def _first_few(names: Sequence[str]) -> str:
    rest = len(names) - _NAMED
    return listed([*names[:_NAMED], f"{rest} more"] if rest > 1 else names)
