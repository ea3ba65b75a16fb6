"""Which cell is to blame when a row differs from the clear majority of its class."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import median

from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.evidence import Offence, Suspect
from tablelaw.findings.identity import Subject

# The dependencies that one row breaks.
Broken = dict[Subject, Offence]

_NO_VALUE = frozenset({"", "-", "?", "na", "n/a", "nan", "null"})
_PER_DEPENDENT = 2
_HANDFUL = 10
_RARE_SHARE = 0.01


@dataclass(frozen=True, slots=True)
class Clarity:
    """When a majority is clear enough to doubt the other rows of its class.

    It has over half of the rows, and the next commonest value has one row or at most
    `rival_share` as many. Errors strike rows one by one, so they leave most classes clear. If
    more than `divided_share` of the impure classes, and one, are not, the dependency is only a
    tendency, and its exceptions are no errors.
    """

    rival_share: Decimal
    divided_share: Decimal


def clarity_at(max_error: Decimal, *, declared: bool) -> Clarity:
    """Whoever allows more error expects larger minorities. A declared rule is no tendency."""
    return Clarity(
        rival_share=max(Decimal("0.25"), 2 * max_error),
        divided_share=Decimal(1) if declared else max(Decimal("0.15"), max_error),
    )


def best_witnesses(ranked: Iterable[Dependency]) -> list[Dependency]:
    """For each dependent the first few dependencies, narrow ones first. More would repeat them."""
    taken: Counter[tuple[str, bool]] = Counter()
    chosen = []
    for dependency in sorted(ranked, key=lambda each: len(each.determinant)):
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


def strays(offences: Sequence[Offence]) -> list[Offence]:
    """Of the exceptions to a near-constant, those whose value is too rare to be a category."""
    uses = Counter(tuple(offence.values.values()) for offence in offences)
    return [offence for offence in offences if uses[tuple(offence.values.values())] <= _HANDFUL]


def blame(
    offences: Mapping[Subject, Sequence[Offence]], intact: Iterable[Subject]
) -> list[Suspect]:
    """Explain each row's offences by few cells, and return these, the most certain first.

    `intact` are further dependencies, which no row is known to break.
    """
    checks = Counter(subject.dependent for subject in {*offences, *intact})
    by_row: dict[tuple[object, ...], Broken] = defaultdict(dict)
    for subject, found in offences.items():
        for offence in found:
            by_row[tuple(offence.row_key.values())][subject] = offence
    doubted = {(row, subject.dependent) for row, broken in by_row.items() for subject in broken}
    suspects: list[Suspect] = []
    for broken in by_row.values():
        mendable = {s: offence for s, offence in broken.items() if _can_mend(offence, doubted)}
        suspects += _explain(mendable, checks)
    return sorted(suspects, key=lambda suspect: -suspect.confidence)


def _can_mend(offence: Offence, doubted: Collection[tuple[object, str | None]]) -> bool:
    """The expected value must be one, and not be at odds with a cell that nothing doubts."""
    if (offence.expected or "").strip().casefold() in _NO_VALUE:
        return False
    rows = tuple(offence.row_key.values()), tuple(offence.witness_key.values())
    return all(any((row, column) in doubted for row in rows) for column in offence.differing)


def _explain(broken: Broken, checks: Counter[str | None]) -> Iterator[Suspect]:
    """Blame, in turn, the cell in most of the broken dependencies, less those that it obeys.

    A tie goes to a dependent, and then to the cell that the larger majority speaks against.
    """
    obeyed = checks - Counter(subject.dependent for subject in broken)

    def case_against(column: str) -> tuple[int, int]:
        explained = sum(column in offence.values for offence in broken.values())
        majorities = (o.majority_rows for s, o in broken.items() if s.dependent == column)
        return explained - obeyed[column], max(majorities, default=0)

    while broken:
        cases = {name: case_against(name) for offence in broken.values() for name in offence.values}
        column = max(cases, key=cases.__getitem__)
        weight = cases[column][0]
        explained = {s: offence for s, offence in broken.items() if column in offence.values}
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
