"""The exceptions to a table's dependencies: which are errors, and which are true."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from decimal import Decimal
from math import prod

import numpy as np

from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.identity import Subject
from tablelaw.suspects.search.blame import DIFFERS, SuspectCell, blame
from tablelaw.suspects.search.columns import CheckedColumns, holds_ids
from tablelaw.suspects.search.faults import (
    LIKELY,
    MISSING,
    STRAY,
    USUAL_ERROR,
    Cell,
    Fault,
    GroupCounts,
    is_missing,
    likeliest,
)
from tablelaw.suspects.search.hidden import hidden_dependencies
from tablelaw.suspects.search.majorities import (
    Candidate,
    Minority,
    chance_majority,
    chances,
    longer_names,
    minorities,
)
from tablelaw.suspects.search.rows import Rows, Wanted
from tablelaw.suspects.search.true_exceptions import TrueException, blocks, explained

MAX_DEPENDENCIES = 64
"""Broken dependencies that are examined, narrow and well ranked ones first."""
_PER_DEPENDENT, _FEW_CLASSES = 2, 5

_Errors = Mapping[tuple[Cell, ...], tuple[Minority, Fault]]


class DependencyChecks:
    """Chooses the `candidates`, judges their counts, and blames cells in the rows that are read.

    What it learns about whole values goes into the faults of `checked`.
    """

    def __init__(
        self, checked: CheckedColumns, declared: Sequence[Candidate], intact: Sequence[Subject]
    ) -> None:
        self.candidates = list(declared)
        self.true_exceptions: list[TrueException] = []
        self._checked = checked
        self._intact = list(intact)
        self._dependencies: Sequence[Dependency] = ()
        self._with_few_nulls: set[str] = set()
        self._errors: list[tuple[Candidate, _Errors]] = []

    def add_discovered(self, ranked: Sequence[Dependency], max_error: Decimal) -> None:
        """NULLs are taken for omissions in a column that has few, unlike an optional column."""
        self._dependencies = ranked
        self._with_few_nulls = {
            name
            for name, values in self._checked.values.items()
            if 0 < values.nulls <= 2 * max_error * (values.nulls + values.filled)
        }
        flawed = []
        for each in self._best(ranked):
            if each.violating_rows or self._lacks_values(each.subject):
                rows, credence = each.compared_rows, self._credence(each)
                flawed.append(Candidate(each.subject, "discovered", rows, credence=credence))
            else:
                self._intact.append(each.subject)
        self.candidates += flawed[:MAX_DEPENDENCIES]

    def _best(self, ranked: Sequence[Dependency]) -> Iterator[Dependency]:
        """Yield a few for each dependent: those with the fewest columns, then the most rows."""
        taken: Counter[tuple[str, bool]] = Counter()
        for each in sorted(ranked, key=lambda each: (len(each.determinant), -each.compared_rows)):
            role = each.dependent, each.violating_rows > 0
            if each.determinant and taken[role] < _PER_DEPENDENT and self._names(each.subject):
                taken[role] += 1
                yield each

    def _names(self, subject: Subject) -> bool:
        """Whether the determinant can name a thing. Equal amounts are mostly a coincidence."""
        values = self._checked.values
        return any(holds_ids(n, values[n]) or not values[n].are_amounts for n in subject.columns)

    def _credence(self, dependency: Dependency) -> float:
        """A named thing has its attributes by rule. Numbers and flags may only correlate.

        They are believed as far as many classes bear them out. If they decide a flag, the
        exceptions must also be as few as under any other law of what is usual.
        """
        own = {name: self._checked.values[name] for name in dependency.subject.all_columns}
        if any(holds_ids(n, v) or (v.kind == "text" and len(v.counts) > 2) for n, v in own.items()):
            return 1
        *sizes, outcomes = (len(each.counts) for each in own.values())
        others = max(dependency.violating_rows - 1, 0) / max(dependency.compared_rows, 1)
        doubt = (outcomes <= 2) * others / (USUAL_ERROR + self._checked.error_rate)
        return prod(sizes) / (prod(sizes) + _FEW_CLASSES) / (1 + doubt**2)

    def _lacks_values(self, subject: Subject) -> bool:
        return len(subject.columns) == 1 and subject.dependent in self._with_few_nulls

    def drop_weak(self, sample: Rows, rows: int) -> None:
        """Several columns with small classes cost most to count, and have no clear majorities."""
        self.candidates = [
            each
            for each in self.candidates
            if each.origin == "declared"
            or len(each.subject.columns) == 1
            or sample.class_size(each.subject.columns, rows) > chance_majority(each.subject)
        ]

    def add_hidden(self, sample: Rows, rows: int) -> None:
        """Add those for a column that no other governs, if the sample has an error under them."""
        faults, values = self._checked.faults, self._checked.values
        declared = {each.dependent for each in self.candidates if each.origin == "declared"}
        settled = declared | {
            each.dependent
            for each in self._dependencies
            if len(each.determinant) == 1 and 2 * each.compared_rows > rows
        }
        for new in hidden_dependencies(sample.encoded, faults, rows):
            name, subject = new.dependent, new.subject
            if new.origin == "conflicting" and name not in declared:
                self.candidates = [*(c for c in self.candidates if c.dependent != name), new]
            elif name not in settled and values[name].kind == "text" and self._names(subject):
                found = minorities(new, sample.group_counts(subject.all_columns), faults[name])
                own = filter(None, (faults[name].get(each.cells[-1]) for each in found))
                evident = any(fault.is_wrong_value for fault in own)
                if evident or longer_names(found, values[name].counts):
                    self.candidates = [*(c for c in self.candidates if c.subject != subject), new]

    def judge(self, counted: Sequence[GroupCounts]) -> None:
        """Take the counts of the `candidates`, in their order."""
        disputed: dict[str, set[Cell]] = defaultdict(set)
        for candidate, counts in zip(self.candidates, counted, strict=True):
            self._errors.append((candidate, self._errors_under(candidate, counts)))
            if candidate.origin == "discovered" and len(candidate.subject.columns) == 1:
                disputed[candidate.dependent].update(cells[-1] for cells in counts)
        for name, values in disputed.items():
            # A rare value that no other row of its class disputes belongs to a rare thing.
            self._clear_strays(name, self._checked.faults[name].keys() - values)

    def _clear_strays(self, name: str, values: set[Cell]) -> None:
        faults = self._checked.faults[name]
        for value in values:
            if value in faults and faults[value].reason == STRAY:
                del faults[value]

    def _errors_under(self, candidate: Candidate, counts: GroupCounts) -> _Errors:
        checked, name = self._checked, candidate.dependent
        values, faults = checked.values[name], checked.faults[name]
        found = minorities(candidate, counts, faults)
        if values.kind == "text" and (longer := longer_names(found, values.counts)):
            faults = checked.faults[name] = likeliest(faults, longer)
            found = minorities(candidate, counts, faults)
        filled = [each for each in found if not is_missing(each.cells[-1])]
        likelihoods = chances(candidate, filled, faults, values, checked.error_rate)
        weighed = list(zip(filled, likelihoods, strict=True))
        if candidate.origin == "discovered":
            sizes = [m.rows for m, p in weighed if p < LIKELY and m.cells[-1] not in faults]
            self.true_exceptions += blocks(candidate.subject, sizes)
        wrong = {m.cells: (m, Fault(DIFFERS, p, m.expected)) for m, p in weighed if p >= LIKELY}
        nulls_count = {
            "declared": candidate.nulls == "equal",
            "discovered": self._lacks_values(candidate.subject),
            "hidden": None in faults,
            "conflicting": True,
        }[candidate.origin]
        for each in found:
            omitted = is_missing(value := each.cells[-1]) and (nulls_count or value in faults)
            if omitted and (chance := _omitted(candidate, each)):
                wrong[each.cells] = each, Fault(MISSING, chance, each.expected)
        return wrong

    def wanted(self) -> tuple[Wanted, Wanted]:
        """Return the combinations whose rows are to be read, and those of their witnesses."""
        own, witnesses = {}, {}
        for candidate, errors in self._errors:
            names, wrong = candidate.subject.all_columns, [each for each, _ in errors.values()]
            own[names] = {each.cells: each.rows for each in wrong}
            witnesses[names] = {(*each.cells[:-1], each.expected): 1 for each in wrong}
        return own, witnesses

    def suspects(self, rows: Rows, faulty: Container[tuple[int, str]]) -> Iterator[SuspectCell]:
        """`faulty` are the cells that are out of sequence."""

        def has_fault(row: int, name: str) -> bool:
            return rows.cell(row, name) in self._checked.faults[name] or (row, name) in faulty

        shared: list[SuspectCell] = []
        for candidate, errors in self._errors:
            own = list(self._suspects(candidate, errors, rows)) if errors else []
            if candidate.origin == "conflicting":
                # The rows disagree in many columns at once, which is no evidence against their key.
                yield from own
            elif own:
                shared += own if candidate.origin == "declared" else self._unexplained(own, rows)
        tested = [each.subject for each, wrong in self._errors if wrong or each.origin != "hidden"]
        checks = Counter(subject.dependent for subject in (*self._intact, *tested))
        yield from blame(shared, checks, has_fault)

    def _unexplained(self, own: list[SuspectCell], rows: Rows) -> list[SuspectCell]:
        """Drop the suspects that another column explains, but keep those of evident errors."""
        subject, name = own[0].subject, own[0].column
        faults = self._checked.faults[name]
        evident = {value for value, fault in faults.items() if fault.reason != STRAY}
        plain = [each.row for each in own if rows.cell(each.row, name) not in evident]
        exception = explained(subject, own[0].columns, plain, rows, self._checked.values)
        if exception is None:
            return own
        if any(each.subject == subject for each in self._dependencies):
            self.true_exceptions.append(exception)
        self._clear_strays(name, {rows.cell(row, name) for row in exception.marked})
        return [each for each in own if each.row not in exception.marked]

    def _suspects(self, candidate: Candidate, errors: _Errors, rows: Rows) -> Iterator[SuspectCell]:
        subject, names = candidate.subject, candidate.subject.all_columns
        also = self._consequences(subject) if candidate.origin == "discovered" else []
        of_row, firsts, _ = rows.groups(names)
        combinations = rows.cells(names, firsts)
        first = dict(zip(combinations, firsts.tolist(), strict=True))
        wrong = np.fromiter(map(errors.__contains__, combinations), bool)
        for row in np.flatnonzero(wrong[of_row]).tolist():
            minority, fault = errors[combinations[of_row[row]]]
            witness = first.get((*minority.cells[:-1], minority.expected))
            other = rows.differing(row, witness, also) if also and witness is not None else []
            evidence = witness, minority.majority, other
            yield SuspectCell(row, names[-1], fault, candidate.rule or subject, names, *evidence)

    def _consequences(self, subject: Subject) -> list[str]:
        """Return the columns that its dependent determines, though its determinant does not."""
        after, before = [], {*subject.columns}
        for each in self._dependencies:
            if each.determinant == (subject.dependent,):
                after.append(each.dependent)
            elif each.determinant == subject.columns:
                before.add(each.dependent)
        return [column for column in after if column not in before]


def _omitted(candidate: Candidate, each: Minority) -> float:
    """Return how likely missing values are to be omissions. Many of them suggest a reason."""
    if candidate.origin == "conflicting":
        return 0.9
    attested = each.majority >= max(2, each.blanks, 4 * each.rival)
    return attested * 0.75 * (1 - 0.5 * each.blanks / (each.blanks + each.majority))
