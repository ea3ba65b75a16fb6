"""Grows decision trees by information gain (Quinlan 1986, 1993), pruned by dependencies.

Leaving out columns that others determine follows Lam and Lee (2004).
"""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import numpy as np

from tablelaw.advice.decisions.search.classes import Classes, totals
from tablelaw.advice.decisions.search.contingency import (
    Box,
    ContingencyCounter,
    Question,
    Weigh,
    all_rows,
    sums,
)
from tablelaw.advice.decisions.search.parts import Parts
from tablelaw.advice.decisions.search.splits import Columns, Split, SplitSearch
from tablelaw.budget import Budget
from tablelaw.compute.counts import Integers

# A column this close to unique names rows, and predicts nothing for new ones.
KEY_SHARE = 0.95
# So many rows of a class are drawn one by one. Of the others, the share itself is held out.
_DRAWN_ROWS = 16
_ODD = 0x9E3779B97F4A7C15


@dataclass(slots=True, eq=False)
class Node:
    box: Box
    counts: Integers
    """These are the rows with each decision."""
    split: Split | None = None
    children: dict[int, "Node"] = field(default_factory=dict)

    @property
    def prediction(self) -> int:
        return int(self.counts.argmax())

    def descendants(self) -> list["Node"]:
        """Return this node and all the nodes beneath it."""
        found = [self]
        for node in found:
            found += node.children.values()
        return found


@dataclass(frozen=True, slots=True)
class Grower:
    """Grows trees on whole classes. The codes of `ordered` columns rise with their values."""

    parts: Parts
    decision: str
    ordered: Collection[str]
    max_nodes: int
    budget: Budget
    cells_per_pass: int = 1 << 20
    """This is the most counts that one pass over the parts gathers. It does not change the tree."""

    def rows(self, weigh: Weigh = all_rows) -> int:
        return int(next(self._counts([{}], weigh)).sum())

    def value_counts(self, columns: Sequence[str]) -> dict[str, int]:
        """Count the values of each multiway column, but no further than a tree has nodes."""
        found = {name: np.empty(0, np.int64) for name in columns if name not in self.ordered}
        for firsts in self.parts.map(partial(_first_codes, [*found], self.max_nodes)):
            found = {n: np.union1d(found[n], firsts[n])[: self.max_nodes] for n in found}
        return {name: len(codes) for name, codes in found.items()}

    def key_columns(self, value_counts: Mapping[str, int], rows: int) -> list[str]:
        """Return the columns that would need too many branches.

        That is nearly one for each row, or more than a tree may have.
        """
        most = min(KEY_SHARE * rows, self.max_nodes)
        return [name for name, values in value_counts.items() if values >= most]

    def grow(self, columns: Sequence[str], weigh: Weigh = all_rows) -> Node:
        """Split the leaf that gains most, until all are pure, unsplittable or too wide to fit.

        All leaves that would be split if no child outdid them get their children at once.
        """
        sizes = self.parts.sizes
        usable = Columns(columns, self.ordered, self.decision, sizes, self.cells_per_pass // 4)
        leaves = partial(self._leaves, usable, weigh)
        [root] = leaves([({}, self.rows(weigh))])
        while True:
            chosen = self._chosen(root)
            ways = [
                (node, way, (split.narrowed(node.box, way, sizes[split.column]), rows))
                for node, split in chosen.items()
                if not node.children
                for way, rows in zip(split.ways.tolist(), split.mixed_rows.tolist(), strict=True)
            ]
            if not ways:
                break
            for (node, way, _), leaf in zip(ways, leaves([w[2] for w in ways]), strict=True):
                node.children[way] = leaf
        for node in root.descendants():
            if node not in chosen:
                node.split, node.children = None, {}
        return root

    def accuracy(self, columns: Sequence[str], held_out: Weigh) -> float:
        """Grow a tree without some rows of each class, and give the share of them it gets right."""
        nodes = self.grow(columns, partial(_other_rows, held_out)).descendants()
        held = dict(zip(nodes, self._counts([n.box for n in nodes], held_out), strict=True))
        # A value that no grown row had leaves its rows with this node's prediction.
        right = sum(
            held[node][node.prediction]
            - sum(held[c][node.prediction] for c in node.children.values())
            for node in nodes
        )
        return float(right / held[nodes[0]].sum())

    def _chosen(self, root: Node) -> dict[Node, Split]:
        """Choose the splits that fit within `max_nodes`, best first, among the nodes so far."""
        waiting: list[tuple[float, int, Node, Split]] = []
        arrival, chosen, size = count(), {}, 1

        def offer(node: Node) -> None:
            if node.split:
                worth = round(node.split.gain, 12) * int(node.counts.sum())
                heapq.heappush(waiting, (-worth, next(arrival), node, node.split))

        offer(root)
        while waiting:
            *_, node, split = heapq.heappop(waiting)
            if size + len(split.ways) <= self.max_nodes:
                size += len(split.ways)
                chosen[node] = split
                for child in node.children.values():
                    offer(child)
        return chosen

    def _leaves(self, columns: Columns, weigh: Weigh, boxes: list[tuple[Box, int]]) -> list[Node]:
        """Make a leaf for each box, with the split that it would take."""
        searches = [SplitSearch(columns, box, rows, self.budget) for box, rows in boxes]
        while asking := [search for search in searches if search.questions]:
            questions = [question for search in asking for question in search.questions]
            answers = ContingencyCounter(
                self.parts, self.decision, weigh, self.cells_per_pass
            ).answers(questions)
            for search in asking:
                search.learn(answers, self.cells_per_pass // len(asking))
        return [
            Node(box, search.counts, search.best())
            for (box, _), search in zip(boxes, searches, strict=True)
        ]

    def _counts(self, boxes: Sequence[Box], weigh: Weigh) -> Iterator[Integers]:
        width = self.parts.sizes[self.decision]
        questions = (Question(box, self.decision, width.bit_length(), width) for box in boxes)
        answers = ContingencyCounter(self.parts, self.decision, weigh, self.cells_per_pass).answers(
            questions
        )
        return (totals(cells.decisions, cells.rows, width) for cells in answers)


def determined_columns(
    columns: Sequence[str],
    value_counts: Mapping[str, int],
    dependencies: Collection[tuple[str, str]],
) -> list[str]:
    """Return the columns that a remaining multiway column, one with `value_counts`, determines.

    If it does so exactly, it gains at least as much at every node. A threshold split has no
    such property, so an ordered column stands in for nothing.
    """
    kept: list[str] = []
    for column in sorted(columns, key=lambda name: -value_counts.get(name, 0)):
        if not any((by, column) in dependencies for by in kept if by in value_counts):
            kept.append(column)
    return [column for column in columns if column not in kept]


def held_out_rows(share: float, columns: Sequence[str], part: Classes, items: Integers) -> Integers:
    """Draw a share of the rows by a hash of their codes, which no engine or part changes."""
    classes = part.select(columns).take(items)
    hashes, weights = classes.hashes(columns, _ODD), classes.weights
    held, drawing = np.zeros(len(items), np.int64), np.arange(len(items))
    for drawn in range(_DRAWN_ROWS + 1):
        hashes += _ODD
        for _ in range(2):
            hashes ^= hashes >> 32
            hashes *= _ODD
        rows = weights[drawing] - drawn if drawn == _DRAWN_ROWS else 1
        held[drawing] += (rows * share + (hashes >> 11).view(np.int64) / 2**53).astype(np.int64)
        if not len(more := (weights[drawing] > drawn + 1).nonzero()[0]):
            break
        drawing, hashes = drawing[more], hashes[more]
    return held


def _other_rows(held_out: Weigh, part: Classes, items: Integers) -> Integers:
    return all_rows(part, items) - held_out(part, items)


def _first_codes(
    columns: Sequence[str], most: int, part: Classes, _budget: Budget
) -> dict[str, Integers]:
    values = ((name, part.columns[name]) for name in columns)
    return {name: sums(each.codes, part.weights, each.size)[0][:most] for name, each in values}
