"""Grows a decision table's tree, and measures it on held-out rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from tablelaw.advice.decisions.determinants import determining_pairs
from tablelaw.advice.decisions.preparation import given_scales
from tablelaw.advice.decisions.rule_text import in_words
from tablelaw.advice.decisions.scales import Scale
from tablelaw.advice.decisions.search.classes import NULL
from tablelaw.advice.decisions.search.entropy import entropy
from tablelaw.advice.decisions.search.parts import Parts
from tablelaw.advice.decisions.search.splits import BELOW, Split
from tablelaw.advice.decisions.search.trees import Grower, Node, determined_columns, held_out_rows
from tablelaw.advice.decisions.table import DecisionTable
from tablelaw.advice.settings import DecisionSettings, TreeSettings
from tablelaw.findings.decisions import DecisionTree, TreeNode

_Labels = Mapping[str, Mapping[int, str | None]]


def grow_tree(table: DecisionTable, parts: Parts, settings: DecisionSettings) -> DecisionTree:
    """A tree finds its own thresholds, so it reads the numbers without supervised cuts."""
    assert table.decision is not None
    assert settings.tree is not None
    given = given_scales(table.snapshot, settings)
    scales = {name: replace(s, cuts=given[name].cuts) for name, s in table.scales.items()}
    numbers = (name for name in table.conditions if scales[name].column.numeric)
    ordered = {name for name in numbers if settings.cuts.get(name, "supervised") == "supervised"}
    uncut = replace(table, scales=scales)
    opened = nullcontext(parts) if scales == table.scales else uncut.parts(table.columns)
    with opened as pieces, pieces.projected(table.columns) as classes:
        grower = Grower(classes, table.decision, ordered, settings.tree.max_nodes, table.budget)
        return _decision_tree(grower, table.conditions, scales, settings.tree)


def _decision_tree(
    grower: Grower, conditions: Sequence[str], scales: Mapping[str, Scale], settings: TreeSettings
) -> DecisionTree:
    value_counts, rows = grower.value_counts(conditions), grower.rows()
    keys = grower.key_columns(value_counts, rows)
    unpruned = [column for column in conditions if column not in keys]
    multiway = [column for column in unpruned if column in value_counts]
    pairs = determining_pairs(grower.parts, multiway, unpruned, settings.max_error, rows)
    pruned = determined_columns(unpruned, value_counts, pairs)
    columns = [column for column in unpruned if column not in pruned]

    held_out = partial(held_out_rows, float(settings.holdout), [*conditions, grower.decision])
    accuracy = unpruned_accuracy = None
    if 0 < (held_rows := grower.rows(held_out)) < rows:
        accuracy = grower.accuracy(columns, held_out)
        unpruned_accuracy = grower.accuracy(unpruned, held_out) if pruned else accuracy
    return DecisionTree(
        nodes=tuple(_listed(grower.grow(columns), grower, scales)),
        key_columns=tuple(keys),
        pruned_columns=tuple(pruned),
        held_out_rows=held_rows,
        accuracy=accuracy,
        unpruned_accuracy=unpruned_accuracy,
    )


def _listed(root: Node, grower: Grower, scales: Mapping[str, Scale]) -> Iterator[TreeNode]:
    labels = _labels(root, grower)
    branch = partial(_branch, labels, scales)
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
            prediction=labels[grower.decision][node.prediction],
            row_count=int(node.counts.sum()),
            correct_rows=int(node.counts.max()),
        )
        if split:
            children = reversed(node.children.items())
            pending += [(child, number, depth + 1, branch(split, way)) for way, child in children]
        number += 1


def _labels(root: Node, grower: Grower) -> _Labels:
    """Spell all the codes of a column at once, since that may take a query."""
    codes: defaultdict[str, list[int]] = defaultdict(list)
    for node in root.descendants():
        codes[grower.decision].append(node.prediction)
        if split := node.split:
            codes[split.column] += [split.threshold] if split.threshold else node.children
    return {
        name: {NULL: None, **dict(zip(some, grower.parts.labels(name, some), strict=True))}
        for name, some in codes.items()
    }


def _branch(labels: _Labels, scales: Mapping[str, Scale], split: Split, way: int) -> str:
    label = labels[split.column]
    if split.threshold is None or way == NULL:
        return in_words(scales[split.column], label[way])
    return f"{split.column} {'<' if way == BELOW else '≥'} {label[split.threshold]}"
