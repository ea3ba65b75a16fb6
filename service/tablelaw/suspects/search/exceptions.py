"""The exceptions to a table's dependencies: which are errors, and which are a fact."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.identity import Subject
from tablelaw.suspects.search.blame import DIFFERS, Case, blame
from tablelaw.suspects.search.columns import Judged
from tablelaw.suspects.search.doubts import (
    LIKELY,
    MISSING,
    STRAY,
    Cell,
    Doubt,
    Tally,
    is_missing,
    likeliest,
)
from tablelaw.suspects.search.facts import Fact, blocks, explained
from tablelaw.suspects.search.hidden import hidden_dependencies
from tablelaw.suspects.search.majorities import Minority, Vote, chances, longer_names, minorities
from tablelaw.suspects.search.rows import Rows, Wanted

MAX_DEPENDENCIES = 64
"""Broken dependencies that are examined, narrow and well ranked ones first."""
_PER_DEPENDENT = 2


@dataclass(frozen=True, slots=True)
class _Verdict:
    vote: Vote
    wrong: Mapping[tuple[Cell, ...], tuple[Minority, Doubt]]


class Exceptions:
    """Chooses the `votes`, judges their tallies, and then blames cells in the rows that are read.

    What it learns about whole values goes into the doubts of `judged`.
    """

    def __init__(self, judged: Judged, declared: Sequence[Vote], intact: Sequence[Subject]) -> None:
        self.votes = list(declared)
        self.facts: list[Fact] = []
        self._judged = judged
        self._intact = list(intact)
        self._dependencies: Sequence[Dependency] = ()
        self._patchy: set[str] = set()
        self._verdicts: list[_Verdict] = []

    def add_discovered(self, ranked: Sequence[Dependency], max_error: Decimal) -> None:
        """NULLs are taken for omissions in a column that has few, unlike an optional column."""
        self._dependencies = ranked
        self._patchy = {
            name
            for name, values in self._judged.values.items()
            if 0 < values.nulls <= 2 * max_error * (values.nulls + values.filled)
        }
        flawed = []
        for each in self._best(ranked):
            if each.violating_rows or self._has_gaps(each.subject):
                flawed.append(Vote(each.subject, "discovered", each.compared_rows))
            else:
                self._intact.append(each.subject)
        self.votes += flawed[:MAX_DEPENDENCIES]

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
        return not all(self._judged.values[name].fractional for name in subject.columns)

    def _has_gaps(self, subject: Subject) -> bool:
        return len(subject.columns) == 1 and subject.dependent in self._patchy

    def add_hidden(self, sample: Rows, rows: int) -> None:
        """Add those for a column that no other governs, if the sample has an error under them."""
        doubts, values = self._judged.doubts, self._judged.values
        governed = {v.subject.dependent for v in self.votes if v.origin == "declared"}
        settled = governed | {
            each.dependent
            for each in self._dependencies
            if len(each.determinant) == 1 and 2 * each.compared_rows > rows
        }
        for vote in hidden_dependencies(sample.columns, doubts, rows):
            name = vote.subject.all_columns[-1]
            if vote.origin == "contested" and name not in governed:
                self.votes = [*(v for v in self.votes if v.subject.dependent != name), vote]
            elif name not in settled and values[name].kind == "text" and self._names(vote.subject):
                found = minorities(vote, sample.tally(vote.subject.all_columns), doubts[name])
                evident = any(each.cells[-1] in doubts[name] for each in found)
                if evident or longer_names(found, values[name].counts):
                    self.votes = [*(v for v in self.votes if v.subject != vote.subject), vote]

    def judge(self, tallies: Sequence[Tally]) -> None:
        """Take the tallies of the `votes`, in their order."""
        disputed: dict[str, set[Cell]] = defaultdict(set)
        for vote, tally in zip(self.votes, tallies, strict=True):
            self._verdicts.append(self._verdict(vote, tally))
            if vote.origin == "discovered" and len(vote.subject.columns) == 1:
                disputed[vote.subject.all_columns[-1]].update(cells[-1] for cells in tally)
        for name, values in disputed.items():
            # A rare value that no other row of its class disputes belongs to a rare thing.
            self._clear_strays(name, self._judged.doubts[name].keys() - values)

    def _clear_strays(self, name: str, values: set[Cell]) -> None:
        doubts = self._judged.doubts[name]
        for value in values:
            if value in doubts and doubts[value].reason == STRAY:
                del doubts[value]

    def _verdict(self, vote: Vote, tally: Tally) -> _Verdict:
        judged, name = self._judged, vote.subject.all_columns[-1]
        values, found = judged.values[name], minorities(vote, tally, judged.doubts[name])
        if values.kind == "text" and (longer := longer_names(found, values.counts)):
            judged.doubts[name] = likeliest(judged.doubts[name], longer)
            found = minorities(vote, tally, judged.doubts[name])
        doubts = judged.doubts[name]
        filled = [each for each in found if not is_missing(each.cells[-1])]
        likelihoods = chances(vote, filled, doubts, values, judged.dirt)
        weighed = list(zip(filled, likelihoods, strict=True))
        if vote.origin == "discovered":
            self.facts += blocks(vote.subject, [m.rows for m, chance in weighed if chance < LIKELY])
        wrong = {m.cells: (m, Doubt(DIFFERS, p, m.expected)) for m, p in weighed if p >= LIKELY}
        gaps = {
            "declared": vote.nulls == "equal",
            "discovered": self._has_gaps(vote.subject),
            "hidden": None in doubts,
            "contested": True,
        }[vote.origin]
        for each in found:
            value = each.cells[-1]
            if is_missing(value) and (gaps or value in doubts) and (p := _omitted(vote, each)):
                wrong[each.cells] = each, Doubt(MISSING, p, each.expected)
        return _Verdict(vote, wrong)

    def wanted(self) -> tuple[Wanted, Wanted]:
        """Return the combinations whose rows are to be read, and those of their witnesses."""
        own, witnesses = {}, {}
        for verdict in self._verdicts:
            names, wrong = verdict.vote.subject.all_columns, [m for m, _ in verdict.wrong.values()]
            own[names] = {each.cells: each.rows for each in wrong}
            witnesses[names] = {(*each.cells[:-1], each.expected): 1 for each in wrong}
        return own, witnesses

    def cases(self, rows: Rows) -> Iterator[Case]:
        shared: list[Case] = []
        for verdict in filter(lambda each: each.wrong, self._verdicts):
            own = list(self._cases(verdict, rows))
            if verdict.vote.origin == "contested":
                # The rows disagree in many columns at once, which casts no doubt on their key.
                yield from own
            else:
                shared += own if verdict.vote.origin == "declared" else self._unexplained(own, rows)
        checked = [v.vote.subject for v in self._verdicts if v.wrong or v.vote.origin != "hidden"]
        checks = Counter(subject.dependent for subject in (*self._intact, *checked))
        yield from blame(shared, checks, lambda row, name: self._is_odd(rows, row, name))

    def _is_odd(self, rows: Rows, row: int, name: str) -> bool:
        return rows.columns[name][row] in self._judged.doubts[name]

    def _unexplained(self, own: list[Case], rows: Rows) -> list[Case]:
        """Drop the cases that another column explains, but keep those of evident errors."""
        if not own:
            return own
        subject, name = own[0].subject, own[0].column
        cells, doubts = rows.columns[name], self._judged.doubts[name]
        evident = {value for value, doubt in doubts.items() if doubt.reason != STRAY}
        plain = [case.row for case in own if cells[case.row] not in evident]
        fact = explained(subject, own[0].columns, plain, rows, self._judged.values)
        if fact is None:
            return own
        self.facts += [fact] * any(each.subject == subject for each in self._dependencies)
        self._clear_strays(name, {cells[row] for row in fact.marked})
        return [case for case in own if case.row not in fact.marked]

    def _cases(self, verdict: _Verdict, rows: Rows) -> Iterator[Case]:
        subject, names = verdict.vote.subject, verdict.vote.subject.all_columns
        also = self._consequences(subject) if verdict.vote.origin == "discovered" else []
        cited = verdict.vote.rule or subject
        combinations = list(rows.cells(names))
        first = dict(zip(combinations[::-1], reversed(range(len(combinations))), strict=True))
        for row, cells in enumerate(combinations):
            if cells in verdict.wrong:
                minority, doubt = verdict.wrong[cells]
                witness = first.get((*cells[:-1], minority.expected))
                other = [] if witness is None else rows.differing(row, witness, also)
                yield Case(row, names[-1], doubt, cited, names, witness, minority.majority, other)

    def _consequences(self, subject: Subject) -> list[str]:
        """Return the columns that its dependent determines, though its determinant does not."""
        after, before = [], {*subject.columns}
        for each in self._dependencies:
            if each.determinant == (subject.dependent,):
                after.append(each.dependent)
            elif each.determinant == subject.columns:
                before.add(each.dependent)
        return [column for column in after if column not in before]


def _omitted(vote: Vote, each: Minority) -> float:
    """Return how likely missing values are to be omissions. Many of them suggest a reason."""
    if vote.origin == "contested":
        return 0.9
    attested = each.majority >= max(2, each.blanks, 4 * each.rival)
    return attested * 0.75 * (1 - 0.5 * each.blanks / (each.blanks + each.majority))
