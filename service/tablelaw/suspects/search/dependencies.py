"""Which cell is to blame when a row differs from the clear majority of its class."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from heapq import nlargest
from statistics import median

from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.evidence import Offence, Suspect
from tablelaw.findings.identity import Subject
from tablelaw.laws.dependency.search.clarity import Clarity

# The dependencies that one row breaks.
Broken = dict[Subject, Offence]
# The same in less memory, to be held for all rows at once.
Charges = tuple[tuple[Subject, Offence], ...]

_NO_VALUE = frozenset({"", "-", "?", "na", "n/a", "nan", "null"})
_FLAGS = ({"true", "false"}, {"t", "f"}, {"yes", "no"}, {"y", "n"}, {"0", "1"})
_PER_DEPENDENT = 2
_HANDFUL = 10
_RARE_SHARE = 0.01


def clarity_at(max_error: Decimal, *, declared: bool) -> Clarity:
    """Whoever allows more error expects larger minorities. A declared rule is no tendency."""
    return Clarity(
        rival_share=max(Decimal("0.25"), 2 * max_error),
        divided_share=Decimal(1) if declared else max(Decimal("0.15"), max_error),
    )


def is_missing(value: str | None) -> bool:
    """NULL, or a common spelling of it."""
    return (value or "").strip().casefold() in _NO_VALUE


def are_gaps(null_count: int, rows: int, max_error: Decimal) -> bool:
    """Whether a column's NULLs are few enough to be omissions, unlike an optional column's."""
    return 0 < null_count <= 2 * max_error * rows


def best_witnesses(ranked: Iterable[Dependency]) -> list[Dependency]:
    """For each dependent a few dependencies, the narrow and well filled. More would repeat them."""
    taken: Counter[tuple[str, bool]] = Counter()
    chosen = []
    for dependency in sorted(ranked, key=lambda each: (len(each.determinant), -each.compared_rows)):
        role = dependency.dependent, dependency.violating_rows > 0
        if dependency.determinant and taken[role] < _PER_DEPENDENT:
            taken[role] += 1
            chosen.append(dependency)
    return chosen


def consequences(dependency: Dependency, dependencies: Iterable[Dependency]) -> list[str]:
    """The columns that its dependent determines, though its determinant does not."""
    after, before = [], {*dependency.determinant}
    for each in dependencies:
        if each.determinant == (dependency.dependent,):
            after.append(each.dependent)
        elif each.determinant == dependency.determinant:
            before.add(each.dependent)
    return [column for column in after if column not in before]


def flawed_constants(
    dependencies: Sequence[Dependency], broken: Collection[Subject], texts: Collection[str]
) -> list[Dependency]:
    """The near-constant columns whose other values may be errors, not just rare.

    Nothing determines them, and the exceptions are a handful, or they are text and no more common
    than the errors found under the `broken` dependencies.
    """
    determined = {each.dependent for each in dependencies if each.determinant}
    errors = [each.g3 for each in dependencies if each.subject in broken]
    noise = median(errors) if errors else 0
    return [
        each
        for each in dependencies
        if each.dependent not in determined
        and each.violating_rows
        and (
            each.violating_rows <= min(_HANDFUL, each.compared_rows * _RARE_SHARE)
            or (each.dependent in texts and each.g3 <= 2 * noise)
        )
    ]


def strays(offences: Sequence[Offence], *, text: bool) -> list[Offence]:
    """Of the exceptions to a near-constant, those whose value is too rare to be a category.

    A misspelling may recur. A number that does is a value in use, and so is either side of a flag.
    """
    uses = Counter(value for offence in offences for value in offence.cells)

    def is_stray(offence: Offence) -> bool:
        [value] = offence.cells
        sides = {str(value).lower(), str(offence.expected).lower()}
        return uses[value] <= (_HANDFUL if text else 1) and sides not in _FLAGS

    return list(filter(is_stray, offences))


def blame(
    offences: Mapping[Subject, Sequence[Offence]], intact: Iterable[Subject], limit: int
) -> list[Suspect]:
    """Explain each row's offences by few cells, and return the `limit` most certain, in order.

    `intact` are further dependencies, which no row is known to break.
    """
    checks = Counter(subject.dependent for subject in {*offences, *intact})
    by_row: dict[tuple[object, ...], Charges] = {}
    for subject, found in offences.items():
        for offence in found:
            by_row[offence.row] = (*by_row.get(offence.row, ()), (subject, offence))
    mendable = ({s: o for s, o in charges if _can_mend(o, by_row)} for charges in by_row.values())
    suspects = (suspect for broken in mendable for suspect in _in_row(broken, checks))
    return nlargest(limit, suspects, key=lambda suspect: suspect.confidence)


def _can_mend(offence: Offence, by_row: Mapping[tuple[object, ...], Charges]) -> bool:
    """The expected value must be one, and not be at odds with a cell that nothing doubts."""
    if is_missing(offence.expected):
        return False
    charges = (*by_row[offence.row], *by_row.get(offence.witness, ()))
    return {subject.dependent for subject, _ in charges}.issuperset(offence.differing)


def _in_row(broken: Broken, checks: Counter[str | None]) -> Iterator[Suspect]:
    """A missing value is its own explanation: no other cell can be blamed for it."""
    gaps = {offence.columns[-1] for offence in broken.values() if is_missing(offence.cells[-1])}
    filled = {s: offence for s, offence in broken.items() if gaps.isdisjoint(offence.columns)}
    wrong = list(_explain(filled, checks))
    yield from wrong
    unreliable = gaps | {suspect.column_name for suspect in wrong}
    for column in sorted(gaps):
        sources = {
            s: offence
            for s, offence in broken.items()
            if s.dependent == column and unreliable.isdisjoint(s.columns)
        }
        if sources:
            # It may also be absent for a reason.
            yield _suspect(column, sources, explanations=2)


def _explain(broken: Broken, checks: Counter[str | None]) -> Iterator[Suspect]:
    """Blame, in turn, the cell in most of the broken dependencies, less those that it obeys.

    A tie goes to a dependent, and then to the cell that the larger majority speaks against.
    """
    obeyed = checks - Counter(subject.dependent for subject in broken)

    def case_against(column: str) -> tuple[int, int]:
        explained = sum(column in offence.columns for offence in broken.values())
        majorities = (o.majority_rows for s, o in broken.items() if s.dependent == column)
        return explained - obeyed[column], max(majorities, default=0)

    while broken:
        cases = {name: case_against(name) for each in broken.values() for name in each.columns}
        column = max(cases, key=cases.__getitem__)
        weight = cases[column][0]
        explained = {s: offence for s, offence in broken.items() if column in offence.columns}
        tied = {name for name in cases if cases[name][0] == weight} & {
            s.dependent for s in explained
        }
        # A cell that obeys as many dependencies as it breaks may be a true exception.
        yield _suspect(column, explained, explanations=len({column, *tied}) + (weight <= 0))
        broken = {s: offence for s, offence in broken.items() if s not in explained}


def _suspect(column: str, explained: Broken, explanations: int) -> Suspect:
    """Cite the clearest majority, if possible one that says what the cell should hold."""
    subject = max(explained, key=lambda s: (s.dependent == column, _share(explained[s])))
    offence = explained[subject]
    return Suspect(
        subject=subject,
        row_key=offence.row_key,
        column_name=column,
        confidence=_share(offence) / explanations,
        witness_key=offence.witness_key,
        fingerprint=offence.fingerprint,
        observed=offence.values[column],
        expected=offence.expected if subject.dependent == column else None,
    )


def _share(offence: Offence) -> float:
    return offence.majority_rows / offence.class_rows
