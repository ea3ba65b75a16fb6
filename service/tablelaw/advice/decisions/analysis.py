"""Runs the rough-set analysis of one decision table."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice
from typing import Any

from tablelaw.advice.decisions.inconsistent_rows import inconsistent_rows
from tablelaw.advice.decisions.partitioned.granules import ShardedGranules
from tablelaw.advice.decisions.partitioned.layout import CLASS_ROWS
from tablelaw.advice.decisions.partitioned.parts import OnePart, StoredParts
from tablelaw.advice.decisions.preparation import decision_table, given_scales
from tablelaw.advice.decisions.rule_text import RuleWriter
from tablelaw.advice.decisions.rules import draw_rules
from tablelaw.advice.decisions.search.associations import association_rules
from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.classes import Classes
from tablelaw.advice.decisions.search.distances import distance
from tablelaw.advice.decisions.search.granules import Columns, Granules
from tablelaw.advice.decisions.search.reducts import Criterion, EnoughReductsError, Guide, Reduction
from tablelaw.advice.decisions.table import DecisionTable
from tablelaw.advice.decisions.tree import grow_tree
from tablelaw.advice.settings import AssociationSettings, DecisionSettings
from tablelaw.budget import Budget
from tablelaw.compute.table import OpenTable
from tablelaw.errors import LimitError, MemoryLimitError
from tablelaw.findings.decisions import (
    DecisionAttribute,
    DecisionClass,
    DecisionResult,
    Reduct,
    Role,
)
from tablelaw.sources.protocols import Snapshot

# A step that runs out of time leaves some for those that follow it.
_STEP_SHARE = 0.6
_DIGITS = 10


def check_decision(snapshot: Snapshot, settings: DecisionSettings) -> None:
    """Raise a UsageError if the settings do not suit the table. No row is read."""
    given_scales(snapshot, settings)


def analyse_decision(
    table: OpenTable, settings: DecisionSettings, shard_rows: int | None = None
) -> DecisionResult:
    """Analyse a decision table. Once there is a reduct, a limit shows in the result's `reason`.

    `shard_rows` is the most classes to work on at once, and changes only the memory used.
    """
    decisions = decision_table(table, settings, shard_rows)
    with decisions.parts(decisions.columns) as parts, ExitStack() as stack:
        return _Analysis(decisions, parts, settings, stack).run()


class _Analysis:
    def __init__(
        self,
        table: DecisionTable,
        parts: OnePart | StoredParts,
        settings: DecisionSettings,
        stack: ExitStack,
    ) -> None:
        self._table, self._settings, self._budget = table, settings, table.budget
        self._parts, self._stack = parts, stack
        self._writer = RuleWriter(table)
        # To keep every class apart from every other is to preserve Liang's entropy.
        self._criterion: Criterion = "liang" if table.decision is None else settings.criterion
        by_pairs = self._criterion == "liang" or table.wildcard
        self._guide: Guide = settings.guide or ("liang" if by_pairs else "jaccard")
        self._weighs_classes = table.decision is None and self._guide != "liang"
        if self._weighs_classes and isinstance(parts, OnePart):
            # The pieces of one class would count as different decisions.
            self._parts = replace(parts, classes=parts.classes.project(table.columns))
        self._rows = sum(parts.map(_row_count))
        self._result = DecisionResult(
            decision=table.decision,
            criterion="absolute" if table.decision is None else settings.criterion,
            missing=settings.missing,
            conditions=table.conditions,
        )

    def run(self) -> DecisionResult:
        settings, decision = self._settings, self._table.decision
        reduction, reduct = self._reduce()
        self._add(row_count=self._rows, reducts=(Reduct(reduct, greedy=True),))
        if decision is not None:
            self._measure(reduction)
            if self._result.positive_rows != self._rows and settings.max_rows:
                with self._step("listing inconsistent rows"):
                    count = len(self._result.classes)
                    rows = inconsistent_rows(self._table, decision, count, settings.max_rows)
                    self._add(inconsistent_rows=tuple(rows))
            if settings.rules != "none":
                with self._step("drawing rules"):
                    rules, complete = draw_rules(self._table, self._parts, reduct, settings)
                    case_sql = self._writer.case(rules)
                    self._add(rules=rules, case_sql=case_sql, rules_complete=complete)
            if settings.tree:
                with self._step("growing the tree"):
                    self._add(tree=grow_tree(self._table, self._parts, settings))
        if settings.associations:
            with self._step("finding association rules"):
                self._associate(settings.associations)
        with self._step("measuring distances"):
            self._measure_distances()
        if settings.reducts == "all":
            with self._step("searching for all reducts"):
                self._find_all(reduction, reduct)
        self._describe_attributes(reduction)
        return self._result

    def _reduce(self) -> tuple[Reduction, Columns]:
        if isinstance(parts := self._parts, OnePart):
            with suppress(MemoryLimitError):
                return self._greedy(Blocks.whole(parts.classes, self._table.decision, self._budget))
        return self._greedy(self._in_shards())

    def _in_shards(self) -> ShardedGranules:
        if isinstance(parts := self._parts, OnePart):
            parts = self._stack.enter_context(parts.stored())
        if self._weighs_classes:
            return ShardedGranules(self._stack.enter_context(parts.with_class_rows()), CLASS_ROWS)
        return ShardedGranules(parts, self._table.decision)

    def _greedy(self, whole: Granules) -> tuple[Reduction, Columns]:
        reduction = Reduction(whole, self._table.conditions, self._criterion)
        return reduction, reduction.greedy(self._guide)

    def _measure(self, reduction: Reduction) -> None:
        impurity, rows = reduction.finest.impurity, self._rows
        approximations = reduction.finest.approximations().items()
        classes = [
            DecisionClass(value, size, lower, upper, upper - lower, lower / size)
            for value, (size, lower, upper) in approximations
        ]
        self._add(
            classes=tuple(sorted(classes, key=lambda c: (-c.row_count, str(c.value)))),
            positive_rows=rows - impurity.boundary_rows,
            gamma=(rows - impurity.boundary_rows) / rows,
            jaccard=round(impurity.jaccard / rows, _DIGITS),
            liang=impurity.mixed_pairs / rows**2,
        )
        if not self._table.wildcard:
            self._add(
                r=round(1 - impurity.r / rows, _DIGITS), rn=round(1 - impurity.rn / rows, _DIGITS)
            )

    def _associate(self, settings: AssociationSettings) -> None:
        found = association_rules(
            self._parts,
            self._table.columns,
            self._rows,
            min_support=Fraction(settings.min_support),
            min_confidence=Fraction(settings.min_confidence),
            max_lhs=settings.max_lhs,
        )
        rules = [
            self._writer.rule(r, "association") for r in islice(found, self._settings.max_rules)
        ]
        drawn = self._result.case_sql is None or self._result.rules_complete
        self._add(rules=(*self._result.rules, *rules))
        self._add(rules_complete=drawn and next(found, None) is None)

    def _measure_distances(self) -> None:
        for left, right in combinations(self._settings.distances, 2):
            names = [*dict.fromkeys(left + right)]
            at_hand = self._parts.sizes.keys() >= set(names)
            pieces = nullcontext(self._parts) if at_hand else self._table.parts(names)
            with pieces as wider, wider.projected(names) as parts:
                measured = distance(parts, left, right)
            self._add(distances=(*self._result.distances, measured))

    def _find_all(self, reduction: Reduction, greedy: Columns) -> None:
        found, limit = reduction.all(self._settings.max_reducts, self._budget)
        if isinstance(limit, MemoryLimitError) and isinstance(reduction.finest, Blocks):
            in_shards = Reduction(self._in_shards(), self._table.conditions, self._criterion)
            found, limit = in_shards.all(self._settings.max_reducts, self._budget)
        if greedy not in found:
            found = [*found[: self._settings.max_reducts - 1], greedy]
        place = {name: index for index, name in enumerate(self._table.conditions)}
        found.sort(key=lambda columns: (len(columns), [place[name] for name in columns]))
        reducts = (Reduct(columns, greedy=columns == greedy) for columns in found)
        self._add(reducts=tuple(reducts), complete=limit is None)
        if limit is not None and not isinstance(limit, EnoughReductsError):
            raise limit

    def _describe_attributes(self, reduction: Reduction) -> None:
        if self._result.reducts[0].columns == tuple(reduction.core):
            # Every reduct contains the core, so there is no other.
            self._add(complete=True)
        used = {name for reduct in self._result.reducts for name in reduct.columns}
        attributes = []
        for name, lost_rows in reduction.lost_rows.items():
            cuts = self._table.scales[name].cuts
            role: Role = "redundant" if self._result.complete else "unknown"
            if name in used:
                role = "core" if name in reduction.core else "reductive"
            attributes.append(
                DecisionAttribute(
                    column_name=name,
                    role=role,
                    significance=None if self._table.decision is None else lost_rows / self._rows,
                    cuts=None if cuts is None else tuple(f"{cut:f}" for cut in cuts),
                )
            )
        self._add(attributes=tuple(attributes))

    @contextmanager
    def _step(self, doing: str) -> Iterator[None]:
        self._budget.progress(doing)
        try:
            with self._budget.running(_STEP_SHARE):
                yield
        except LimitError as error:
            reason = f"{self._result.reason or ''} Stopped {doing}. {error}"
            self._add(reason=reason.strip())

    def _add(self, **findings: Any) -> None:
        self._result = replace(self._result, **findings)


def _row_count(part: Classes, _budget: Budget) -> int:
    return int(part.weights.sum())
