from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.analysis.discovery.complete import discover_all
from tablelaw.budget import Budget
from tests.support import oracle
from tests.support.counts import counts_of


def assert_equals_oracle(found, table, max_error, max_lhs):
    dependencies = [((d.determinant, d.dependent), d.violating_rows) for d in found.dependencies]
    assert sorted(dependencies) == sorted(
        oracle.minimal_dependencies(table, max_error, max_lhs).items()
    )
    keys = [(key.columns, key.duplicate_rows) for key in found.keys]
    assert sorted(keys) == sorted(oracle.minimal_keys(table, max_error, max_lhs).items())


@settings(max_examples=150)
@given(oracle.tables(7), st.sampled_from([0, 0, 1, 2, 5]), st.integers(0, 3), st.booleans())
def test_discovery_equals_brute_force(table, allowed_rows, max_lhs, merged):
    max_error = Fraction(allowed_rows, oracle.row_count(table))

    found = discover_all(counts_of(table, merged=merged), max_error, max_lhs, Budget())

    assert_equals_oracle(found, table, max_error, max_lhs)
    assert found.limit is None
    for dependency in found.dependencies:
        expected = oracle.measures(table, dependency.determinant, dependency.dependent)
        actual = {name: getattr(dependency, name) for name in expected}
        assert actual == pytest.approx(expected, abs=1e-9)
