"""Grows a decision table's tree, and measures it on held-out rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tablelaw.analysis.discovery import column_sets
from tablelaw.analysis.discovery.measures import allowance
from tablelaw.analysis.rough.classes import NULL, Classes
from tablelaw.analysis.rough.entropy import entropy
from tablelaw.analysis.rough.trees import BELOW, Grower, Node, Split
from tablelaw.config.decisions import DecisionSettings, TreeSettings
from tablelaw.engines.decisions.scales import Scale
from tablelaw.engines.decisions.spelling import in_words
from tablelaw.engines.decisions.table import DecisionTable
from tablelaw.engines.hybrid.counts import HybridCounts
from tablelaw.findings.decisions import DecisionTree, TreeNode
from tablelaw.jobs.decision_table import given_scales


def grow_tree(
    table: DecisionTable, classes_of: Callable[[Sequence[str]], Classes], settings: DecisionSettings
) -> DecisionTree:
    """A tree finds its own thresholds, so it reads the numbers without supervised cuts."""
    assert table.decision is not None
    assert settings.tree is not None
    given = given_scales(table.snapshot, settings)
    scales = {name: replace(s, cuts=given[name].cuts) for name, s in table.scales.items()}
    if scales == table.scales:
        classes = classes_of(table.columns)
    else:
        classes = replace(table, scales=scales).classes(table.columns).project(table.columns)
    numbers = (name for name in table.conditions if scales[name].column.numeric)
    ordered = {name for name in numbers if settings.cuts.get(name, "supervised") == "supervised"}
    grower = Grower(classes, table.decision, ordered, settings.tree.max_nodes, table.budget)
    return _decision_tree(grower, table.conditions, scales, settings.tree)


def _decision_tree(
    grower: Grower, conditions: Sequence[str], scales: Mapping[str, Scale], settings: TreeSettings
) -> DecisionTree:
    weights = grower.classes.weights
    keys = grower.key_columns(conditions)
    unpruned = [column for column in conditions if column not in keys]
    pruned = grower.determined_columns(unpruned, _dependencies(grower, unpruned, settings))
    columns = [column for column in unpruned if column not in pruned]

    held_out = np.random.default_rng(0).binomial(weights, float(settings.holdout))
    accuracy = unpruned_accuracy = None
    if 0 < held_out.sum() < weights.sum():
        accuracy = grower.accuracy(columns, held_out)
        unpruned_accuracy = grower.accuracy(unpruned, held_out) if pruned else accuracy
    return DecisionTree(
        nodes=tuple(_listed(grower.grow(columns, weights), grower, scales)),
        key_columns=tuple(keys),
        pruned_columns=tuple(pruned),
        held_out_rows=int(held_out.sum()),
        accuracy=accuracy,
        unpruned_accuracy=unpruned_accuracy,
    )


def _dependencies(
    grower: Grower, columns: Sequence[str], settings: TreeSettings
) -> set[tuple[str, str]]:
    """The pairs in which the first column determines the second."""
    width = len(columns)
    if width < 2:
        return set()
    codes = {name: grower.classes.columns[name].codes for name in columns}
    counts = HybridCounts.from_codes(codes, grower.budget, grower.classes.weights)
    singles = column_sets.singletons(np.arange(width), width)
    others = column_sets.pack([range(width)], width) & ~singles
    verdicts = counts.judge(singles, others, allowance(settings.max_error, counts.rows))
    found = zip(*column_sets.entries(verdicts.accepted), strict=True)
    return {(columns[determinant], columns[dependent]) for determinant, dependent in found}


def _listed(root: Node, grower: Grower, scales: Mapping[str, Scale]) -> Iterator[TreeNode]:
    branch = partial(_branch, grower.classes, scales)
    pending: list[tuple[Node, int | None, int, str | None]] = [(root, None, 0, None)]
    number = 0
    while pending:
        node, parent, depth, test = pending.pop()
        split = node.split
        yield TreeNode(
            node=number,
            parent=parent,
            depth=depth,
            branch=test,
            split_column=split.column if split else None,
            gain=round(split.gain, 10) if split else None,
            entropy=round(entropy(node.counts), 10),
            prediction=grower.classes.columns[grower.decision].label(node.prediction),
            row_count=int(node.counts.sum()),
            correct_rows=int(node.counts.max()),
        )
        if split:
            children = reversed(node.children.items())
            pending += [(child, number, depth + 1, branch(split, way)) for way, child in children]
        number += 1


def _branch(classes: Classes, scales: Mapping[str, Scale], split: Split, way: int) -> str:
    label = classes.columns[split.column].label
    if split.threshold is None or way == NULL:
        return in_words(scales[split.column], label(way))
    return f"{split.column} {'<' if way == BELOW else '≥'} {label(split.threshold)}"
