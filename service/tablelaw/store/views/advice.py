"""Views of decision tables and of schema advice."""

from sqlalchemy import Table

from tablelaw.store import tables as t
from tablelaw.store.views.building import Query, columns_of, defines_view, published

_ENTRY = "entry=position decision criterion"


def _of_decision(part: Table, names: str, entry: str = _ENTRY) -> Query:
    return published(t.decisions, entry, *columns_of(part, names)).join(part)


@defines_view
def current_decisions() -> Query:
    """How well the conditions decide each decision."""
    counts = "missing conditions core row_count positive_rows"
    measures = "gamma r rn jaccard liang"
    rest = "complete rules_complete reason case_sql"
    return published(t.decisions, f"{_ENTRY} {counts} {measures} {rest}")


@defines_view
def current_decision_classes() -> Query:
    """The approximations of each value of a decision."""
    names = "value row_count lower_rows upper_rows boundary_rows quality"
    return _of_decision(t.decision_classes, names)


@defines_view
def current_attributes() -> Query:
    """What each condition adds to a decision."""
    return _of_decision(t.attributes, "column_name role significance cuts")


@defines_view
def current_reducts() -> Query:
    """Minimal sets of conditions that decide as well as all of them."""
    return _of_decision(t.reducts, "reduct=columns label greedy", f"{_ENTRY} missing complete")


@defines_view
def current_inconsistent_rows() -> Query:
    """Rows whose conditions do not settle the decision."""
    return _of_decision(t.inconsistent_rows, "row_key value possible_values")


@defines_view
def current_decision_rules() -> Query:
    """Certain, possible and association rules."""
    names = "kind label premise_columns=columns premise premise_sql column_name value"
    return _of_decision(t.decision_rules, f"{names} support certainty coverage")


@defines_view
def current_distances() -> Query:
    """How differently two sets of columns group the rows."""
    names = "left_columns right_columns jaccard liang left_entropy right_entropy"
    return _of_decision(t.distances, names)


@defines_view
def current_trees() -> Query:
    """Decision trees, with their accuracy on held-out rows."""
    names = "key_columns pruned_columns held_out_rows accuracy unpruned_accuracy"
    return _of_decision(t.trees, names)


@defines_view
def current_tree_nodes() -> Query:
    """The nodes of each decision tree."""
    names = "node parent depth branch split_column gain entropy prediction row_count correct_rows"
    return _of_decision(t.tree_nodes, names)


@defines_view
def current_normal_forms() -> Query:
    """Each table's highest normal form, and its decomposition into the third."""
    return published(t.normal_forms, "normal_form basis lossless ddl")


@defines_view
def current_schema_dependencies() -> Query:
    """The minimal cover, and the dependencies in the way of the next normal form."""
    names = "role label determinant dependent implied violating_rows"
    return published(t.schema_dependencies, names)


@defines_view
def current_candidate_keys() -> Query:
    """The keys that follow from the minimal cover."""
    return published(t.candidate_keys, "key_columns=columns label duplicate_rows")


@defines_view
def current_schema_parts() -> Query:
    """The tables of the decomposition."""
    return published(t.schema_parts, "part_name=name column_names=columns key_columns")
