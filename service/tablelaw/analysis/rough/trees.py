"""Decision trees by information gain (Quinlan 1986, 1993), pruned by dependencies.

Leaving out columns that others determine follows Lam and Lee (2004).
"""

import heapq
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from tablelaw.analysis.counts import Integers
from tablelaw.analysis.rough.classes import NULL, Classes, Codes, totals
from tablelaw.analysis.rough.entropy import TIE, first_best, gain, threshold_gains
from tablelaw.budget import Budget

# A column this close to unique names rows, and predicts nothing for new ones.
KEY_SHARE = 0.95
BELOW, AT_LEAST = 1, 2


@dataclass(frozen=True, slots=True)
class Split:
    """One way for each code, or with a `threshold` the ways NULL, BELOW and AT_LEAST."""

    column: str
    gain: float
    ways: int
    threshold: int | None = None


@dataclass(slots=True)
class Node:
    counts: Integers
    """The rows with each decision."""
    split: Split | None = None
    children: dict[int, "Node"] = field(default_factory=dict)

    @property
    def prediction(self) -> int:
        return int(self.counts.argmax())


@dataclass(frozen=True, slots=True)
class Grower:
    """Grows trees on a table. The codes of `ordered` columns rise with their values."""

    classes: Classes
    decision: str
    ordered: Collection[str]
    max_nodes: int
    budget: Budget

    def key_columns(self, columns: Sequence[str]) -> list[str]:
        """Those that would split nearly one way for each row, or more ways than a tree has."""
        most = min(KEY_SHARE * self.classes.weights.sum(), self.max_nodes)
        return [c for c in columns if c not in self.ordered and self._distinct(c) >= most]

    def determined_columns(
        self, columns: Sequence[str], dependencies: Collection[tuple[str, str]]
    ) -> list[str]:
        """Those that one of the remaining multiway columns determines.

        If it does so exactly, it gains at least as much at every node. A threshold split has no
        such property, so an ordered column stands in for nothing.
        """
        kept: list[str] = []
        for column in sorted(columns, key=lambda c: (c in self.ordered, -self._distinct(c))):
            if not any((by, column) in dependencies for by in kept if by not in self.ordered):
                kept.append(column)
        return [column for column in columns if column not in kept]

    def grow(self, columns: Sequence[str], weights: Integers) -> Node:
        """Split the leaf that gains most, until all are pure, unsplittable or too wide to fit."""
        decision = self.classes.columns[self.decision]
        waiting: list[tuple[float, int, Node, Split, Integers]] = []
        arrival = count()

        def leaf(items: Integers) -> Node:
            node = Node(totals(decision.codes[items], weights[items], decision.size))
            if np.count_nonzero(node.counts) > 1 and (
                split := self._best_split(columns, items, weights[items])
            ):
                worth = round(split.gain, 12) * node.counts.sum()
                heapq.heappush(waiting, (-worth, next(arrival), node, split, items))
            return node

        root, size = leaf(np.flatnonzero(weights)), 1
        while waiting:
            *_, node, split, items = heapq.heappop(waiting)
            if size + split.ways <= self.max_nodes:
                size += split.ways
                node.split = split
                node.children = {way: leaf(part) for way, part in self._parts(split, items)}
        return root

    def accuracy(self, columns: Sequence[str], held_out: Integers) -> float:
        """Grow a tree without some rows of each class, and give the share of them it gets right."""
        decisions = self.classes.columns[self.decision].codes
        predictions = np.zeros(len(self.classes), np.int32)
        root = self.grow(columns, self.classes.weights - held_out)
        pending = [(root, np.flatnonzero(held_out))]
        while pending:
            node, items = pending.pop()
            # A value that no grown row had leaves its rows with this node's prediction.
            predictions[items] = node.prediction
            if node.split:
                parts = self._parts(node.split, items)
                pending += [(node.children[w], part) for w, part in parts if w in node.children]
        return float(np.average(predictions == decisions, weights=held_out))

    def _distinct(self, column: str) -> int:
        return int(np.count_nonzero(np.bincount(self.classes.columns[column].codes)))

    def _parts(self, split: Split, items: Integers) -> Iterator[tuple[int, Integers]]:
        ways = self.classes.columns[split.column].codes[items]
        if split.threshold is not None:
            ways = np.digitize(ways, [NULL + 1, split.threshold])
        for way in np.flatnonzero(np.bincount(ways)).tolist():
            yield way, items[ways == way]

    def _best_split(
        self, columns: Sequence[str], items: Integers, weights: Integers
    ) -> Split | None:
        self.budget.check()
        _, decisions = _present(self.classes.columns[self.decision].codes[items])
        width = int(decisions.max()) + 1
        best = None
        for column in columns:
            codes, places = _present(self.classes.columns[column].codes[items])
            if len(codes) * width > 100_000:
                self.budget.require_memory(len(codes) * width * 48)
            cross = totals(places * width + decisions, weights, len(codes) * width)
            split = self._split(column, codes, cross.reshape(-1, width))
            if split and (best is None or split.gain > best.gain + TIE):
                best = split
        return best

    def _split(self, column: str, codes: Integers, cross: Integers) -> Split | None:
        nulls = int(codes[0] == NULL)
        if len(codes) < 2:
            return None
        if column not in self.ordered:
            return Split(column, gain(cross), len(codes))
        if len(codes) == 2:
            return Split(column, gain(cross), 2, int(codes[1]))
        gains = threshold_gains(cross[nulls:], cross[:nulls].sum(0))
        best = first_best(gains)
        return Split(column, float(gains[best]), 2 + nulls, int(codes[nulls + best + 1]))


def _present(codes: Codes) -> tuple[Integers, Integers]:
    """The codes that occur, in order, and each entry's place among them."""
    if int(codes.max()) > 8 * len(codes):
        return np.unique(codes.astype(np.int64), return_inverse=True)
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[codes]
