"""Tables and shorthands that the tests of audits and tolerance dependencies share."""

from tablelaw.audits.tolerance.audit import run_audit
from tablelaw.audits.tolerance.settings import AuditSettings

MONTHS = {
    "month": [1, 2, 3, 4, 5],
    "total_cost": [1450267320, 1465890000, 1500540000, 1510567000, 1515680000],
    "material_cost": [580271928, 586521000, 600381000, 604391800, 680437000],
    "wages": [507823562, 513291500, 525419000, 528928450, 530718000],
    "vat": [41019035, 41456470, 42426670, 42707426, 48030590],
}


def audit_settings(determinant="x", dependent="y", **more):
    values = {"name": "audit", "determinant": determinant, "dependent": dependent, **more}
    return AuditSettings.checked(values)


def audit(table, determinant="x", dependent="y", *, shard_size=None, **more):
    """The result of an audit with one dependent."""
    [result] = run_audit(table, audit_settings(determinant, dependent, **more), shard_size)
    return result


def counts(result):
    return (
        result.close_pairs,
        result.violating_pairs,
        result.rows_not_compared,
        result.rows_without_neighbours,
    )


def stored_pairs(result):
    return [(*pair.left_key.values(), *pair.right_key.values()) for pair in result.pairs]


def flagged(result):
    return [part for row in result.rows for part in row.row_key.values()]
