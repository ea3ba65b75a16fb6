"""Distributes a table's rows to the shards in which tolerance dependencies are counted exactly.

Shards cut along one column serve every determinant that holds it, and one pass over the rows fills
the shards of several cuts.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tablelaw.audits.discovery.partition_reader import PartitionReader, columns_of
from tablelaw.audits.discovery.search.close_pairs import Columns
from tablelaw.audits.discovery.search.search import Questions
from tablelaw.compute.arrow import from_arrow
from tablelaw.compute.halo_shards import ShardPlanner, Shards, in_steps
from tablelaw.sources.protocols import Batches, PartitionedRows

# A row counts with its neighbours' neighbours, since outvoted neighbours are set aside.
HALO_STEPS = 2
# So a halo is four tolerances wide, and it should take no more than half a shard.
_WINDOWS_PER_SHARD = 8


@dataclass(frozen=True, slots=True)
class Cut:
    determinants: Sequence[Columns]
    reader: PartitionReader
    shards: Shards
    partitions: range


class RoundPlanner:
    """Groups the determinants by the columns along which their shards are cut."""

    def __init__(self, planner: ShardPlanner, reader: PartitionReader) -> None:
        self._planner, self._reader = planner, reader
        by_name = {dimension.name: dimension for dimension in planner.dimensions}
        self._dimensions = {
            c: by_name[each.name] for c, each in reader.encodings.items() if each.name in by_name
        }

    def rounds(self, questions: Questions) -> Iterator[list[Cut]]:
        """Yield the cuts in rounds.

        A round has no more columns than the table, to bound the disk used.
        """
        groups: defaultdict[Columns, dict[Columns, Mapping[int, int]]] = defaultdict(dict)
        for determinant, dependents in questions.items():
            groups[self._along(determinant)][determinant] = dependents
        cuts: list[Cut] = []
        for along, asked in groups.items():
            reader = self._reader.of(columns_of(asked))
            columns = len(reader.encodings) + sum(len(cut.reader.encodings) for cut in cuts)
            if columns > len(self._reader.encodings):
                yield cuts
                cuts = []
            dimensions = [self._dimensions[column] for column in along]
            shards = self._planner.plan(dimensions, reader.shard_size, HALO_STEPS)
            first = cuts[-1].partitions.stop if cuts else 0
            cuts.append(Cut(list(asked), reader, shards, range(first, first + shards.count)))
        if cuts:
            yield cuts

    def _along(self, determinant: Columns) -> Columns:
        """Return the columns to cut along: the finest one if it is enough, and else all."""
        columns = tuple(column for column in determinant if column in self._dimensions)
        enough = (column for column in self._fine_columns if column in columns)
        return next(((column,) for column in enough), columns)

    @cached_property
    def _fine_columns(self) -> list[int]:
        fullest = {c: self._planner.most_close_rows(d) for c, d in self._dimensions.items()}
        most = self._reader.shard_size.shard_rows / _WINDOWS_PER_SHARD
        return sorted((c for c, rows in fullest.items() if rows <= most), key=fullest.__getitem__)


def distribute_to_shards(cuts: Sequence[Cut], batches: Batches) -> PartitionedRows:
    dimensions = {dimension for cut in cuts for dimension in cut.shards.dimensions}
    labels = {d.label for d in dimensions}.union(*(cut.reader.labels for cut in cuts))
    for table in in_steps(batch.select(sorted(labels)) for batch in batches):
        coordinates = {dimension: from_arrow(table[dimension.label]) for dimension in dimensions}
        for cut in cuts:
            for number, rows in cut.shards.split(table.select(cut.reader.labels), coordinates):
                yield cut.partitions[number], rows
