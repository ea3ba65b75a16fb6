"""Storing the analyses of decision tables, and schema advice."""

from collections.abc import Iterator, Sequence

from tablelaw.findings.decisions import DecisionResult, Reduct
from tablelaw.findings.schema import CandidateKey
from tablelaw.store import tables as t
from tablelaw.store.attempts import Attempt
from tablelaw.store.inserts import insert_all, insert_one


def store_advice(attempt: Attempt) -> None:
    for position, decision in enumerate(attempt.result.decisions, start=1):
        _store_decision(attempt, position, decision)
    if advice := attempt.result.schema_advice:
        connection, owner = attempt.connection, {"attempt_id": attempt.attempt_id}
        insert_all(connection, t.normal_forms, [advice], owner)
        insert_all(connection, t.schema_dependencies, advice.dependencies, owner)
        insert_all(connection, t.candidate_keys, advice.keys, owner, label=_labels(advice.keys))
        insert_all(connection, t.schema_parts, advice.parts, owner)


def _store_decision(attempt: Attempt, position: int, found: DecisionResult) -> None:
    connection = attempt.connection
    decision_id = insert_one(
        connection, t.decisions, found, attempt_id=attempt.attempt_id, position=position
    )
    owner = {"decision_id": decision_id}
    insert_all(connection, t.decision_classes, found.classes, owner)
    insert_all(connection, t.attributes, found.attributes, owner)
    insert_all(connection, t.reducts, found.reducts, owner, label=_labels(found.reducts))
    insert_all(connection, t.inconsistent_rows, found.inconsistent_rows, owner)
    insert_all(connection, t.decision_rules, found.rules, owner)
    insert_all(connection, t.distances, found.distances, owner)
    if found.tree:
        insert_all(connection, t.trees, [found.tree], owner)
        insert_all(connection, t.tree_nodes, found.tree.nodes, owner)


def _labels(column_sets: Sequence[Reduct | CandidateKey]) -> Iterator[str]:
    return (", ".join(each.columns) or "∅" for each in column_sets)
