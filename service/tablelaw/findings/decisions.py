"""Results of the rough-set analysis of a decision table."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class DecisionResult:
    decision: str | None
    criterion: str
