"""Discovers references: sketches propose them, and the source counts those that are chosen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Self

from sqlalchemy import func, select

from tablelaw.compute.table import OpenTable
from tablelaw.errors import LimitError, SourceError, UsageError
from tablelaw.findings.laws import Measured
from tablelaw.laws.finders import Found, SourceSearch
from tablelaw.laws.protocols import Law
from tablelaw.laws.reference.joins import Join, all_filled, labelled
from tablelaw.laws.reference.law import Reference
from tablelaw.laws.reference.orphans import Orphans
from tablelaw.laws.reference.search.candidates import Candidate, candidates
from tablelaw.laws.reference.search.choice import choose
from tablelaw.laws.reference.search.index import KeyIndex
from tablelaw.laws.reference.search.sketches import Key, TableSketch, allowed_duplicates
from tablelaw.laws.reference.sketching import sketch
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.sources.protocols import Snapshot, TableName

_SHARE_OF_MEMORY = 0.2
_ROUNDS = 5


class ReferenceFinder:
    def __init__(self) -> None:
        self._sketches: list[TableSketch] = []
        self._free_bytes = 0.0
        self._declared: dict[TableName, list[Reference]] = defaultdict(list)
        self._reasons: dict[TableName, str] = {}
        self._counted: dict[tuple[TableName, str], Measured] = {}
        self._unique: dict[Key, bool] = {}

    def observe(self, table: OpenTable, settings: DiscoverySettings) -> None:
        info = table.snapshot.info
        laws = (Reference(k.columns, str(k.table), k.referenced) for k in info.foreign_keys)
        # A catalog may declare one key several times.
        for law in {_place(info.name, law): law for law in laws}.values():
            self._declared[info.name].append(law)
            # It is counted even if it is enforced, since a bulk load may have turned that off.
            self._count(table.snapshot, law)
        self._sketches.append(sketch(table))
        self._free_bytes = _SHARE_OF_MEMORY * table.budget.memory_bytes
        self._free_bytes -= self._sketches[0].size_bytes

    def merge(self, other: Self) -> None:
        self._declared |= other._declared
        self._counted |= other._counted
        self._reasons |= other._reasons
        for each in other._sketches:
            if self._free_bytes < 0:
                self._reasons[_name(each)] = (
                    "The job has too many tables to search them all for references. "
                    "Raise limits.memory, or split the job."
                )
            else:
                self._sketches.append(each)
                self._free_bytes -= each.size_bytes

    def find(self, search: SourceSearch) -> Mapping[TableName, Found]:
        for name, known in search.known.items():
            self._counted.update({_place(name, each.law): each for each in known})
        laws = self._declared
        for each in self._verified(search):
            if not self._is_declared(each):
                laws[_name(each.table)].append(_law(each))
        found = {}
        for name in search.settings:
            counted = [self._counted.get(_place(name, law)) for law in laws[name]]
            measured = sorted(filter(None, counted), key=lambda each: not each.violating_rows)
            found[name] = Found({"reference": measured}, reason=self._reasons.get(name))
        return found

    def _verified(self, search: SourceSearch) -> list[Candidate]:
        """Count the best candidates, and choose again where a count overturns one."""
        index = KeyIndex([key for table in self._sketches for key in table.keys])
        possible = [each for table in self._sketches for each in candidates(index, table)]
        verified: set[Candidate] = set()
        for _ in range(_ROUNDS):
            pending: dict[TableName, list[Candidate]] = defaultdict(list)
            for each in choose(possible):
                if each not in verified:
                    pending[_name(each.table)].append(each)
            if not pending:
                break
            for name, own in pending.items():
                self._verify(search, name, own)
                verified.update(own)
            possible = [each for each in possible if self._unique.get(each.key, True)]
        return [each for each in choose(possible) if each in verified]

    def _verify(self, search: SourceSearch, name: TableName, own: Iterable[Candidate]) -> None:
        pending = [c for c in own if not self._is_settled(c)]
        try:
            if pending:
                with search.open(name) as table:
                    for each in pending:
                        self._count(table.snapshot, _law(each), each.key)
        except (SourceError, LimitError) as error:
            self._reasons[name] = f"Its references were not all counted. {error}"
        for each in own:
            counted = self._counted.get(_place(name, _law(each)))
            each.orphans = _orphan_share(counted) if counted else 1

    def _is_settled(self, candidate: Candidate) -> bool:
        return _place(_name(candidate.table), _law(candidate)) in self._counted

    def _count(self, snapshot: Snapshot, law: Reference, key: Key | None = None) -> None:
        name = snapshot.info.name
        try:
            join = law.join(snapshot)
            if key and key.table.sampled < 1 and key not in self._unique:
                self._unique[key] = _is_nearly_unique(join)
            if key is None or self._unique.get(key, True):
                self._counted[_place(name, law)] = Orphans(join).measured(law)
        except (SourceError, UsageError) as error:
            self._reasons[name] = f"Whether {law.describe()} was not counted. {error}"

    def _is_declared(self, candidate: Candidate) -> bool:
        """Whether the catalog has said where these columns refer to."""
        columns = {column.name for column in candidate.columns}
        return any(columns == set(law.columns) for law in self._declared[_name(candidate.table)])


def _orphan_share(counted: Measured) -> float:
    """A file's cells such as N/A are orphans, but they are no evidence against a reference."""
    unreadable: int = counted.measures.get("unreadable_cells", 0)
    rows = counted.compared_rows - unreadable
    return max(0, counted.violating_rows - unreadable) / rows if rows > 0 else 1


def _is_nearly_unique(join: Join) -> bool:
    if any(set(key) <= set(join.referenced) for key in join.parent.info.declared_keys):
        return True
    key = labelled(join.parent_key)
    groups = select(func.count().label("row_count")).where(all_filled(join.parent_key))
    sizes = groups.group_by(*key).subquery()
    [(rows, values)] = join.parent.rows(select(func.sum(sizes.c.row_count), func.count()))
    return bool(values and rows - values <= allowed_duplicates(int(rows)))


def _name(table: TableSketch) -> TableName:
    return TableName(table.schema, table.name)


def _law(candidate: Candidate) -> Reference:
    own, its = (tuple(c.name for c in each.columns) for each in (candidate, candidate.key))
    return Reference(own, str(_name(candidate.key.table)), its)


def _place(name: TableName, law: Law) -> tuple[TableName, str]:
    return name, repr(law.identity())


SOURCE_FINDER = ReferenceFinder
