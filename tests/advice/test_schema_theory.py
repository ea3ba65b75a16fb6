import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.advice.normal_forms.search.forms import candidate_keys, decomposition, normal_form
from tablelaw.budget import Budget
from tablelaw.errors import LimitError
from tablelaw.laws.dependency.search.closure import Arrow, Theory
from tests.support.oracle import minimal_sets
from tests.support.rough import subsets

ALL = frozenset(range(5))
SETS = [frozenset(each) for each in subsets(sorted(ALL))]
thorough = settings(max_examples=200)


@st.composite
def arrow_lists(draw):
    random = draw(st.randoms(use_true_random=True))
    sizes = random.choices([0, 1, 2, 3], [1, 10, 12, 4], k=random.randint(0, 7))
    return [Arrow(frozenset(random.sample(range(5), n)), random.randrange(5)) for n in sizes]


def closure(arrows, attributes):
    """The smallest set around the attributes that no dependency leads out of."""
    closed = (s for s in SETS if all(a in s for left, a in arrows if left <= s))
    return next(s for s in closed if s >= attributes)


def keys_within(arrows, attributes):
    found = minimal_sets(sorted(attributes), lambda x: closure(arrows, set(x)) >= attributes)
    return [frozenset(key) for key in found]


def form_within(arrows, attributes):
    keys = keys_within(arrows, attributes)
    prime = frozenset().union(*keys)
    implied = [(x, a) for x in SETS if x <= attributes for a in closure(arrows, x) & attributes - x]
    unkeyed = [(x, a) for x, a in implied if not any(key <= x for key in keys)]
    if any(a not in prime and any(x < key for key in keys) for x, a in unkeyed):
        return "1NF"
    if any(a not in prime for _, a in unkeyed):
        return "2NF"
    return "3NF" if unkeyed else "BCNF"


def analysed(arrows):
    cover = Theory.minimal_cover(arrows, Budget())
    return cover, candidate_keys(cover, ALL, Budget())


@given(arrow_lists())
def test_closure_is_extensive_monotone_and_idempotent(arrows):
    closed = {x: Theory(arrows).closure(x) for x in SETS}

    assert closed == {x: closure(arrows, x) for x in SETS}
    assert all(x <= closed[x] == closed[closed[x]] for x in SETS)
    assert all(closed[x] <= closed[y] for x in SETS for y in SETS if x <= y)


@thorough
@given(arrow_lists())
def test_a_cover_has_the_same_closures_and_nothing_to_spare(arrows):
    cover = analysed(arrows)[0].arrows

    assert all(closure(cover, x) == closure(arrows, x) for x in SETS)
    for left, right in cover:
        assert right not in closure([a for a in cover if a != (left, right)], left)
        assert all(right not in closure(cover, left - {dropped}) for dropped in left)


@thorough
@given(arrow_lists())
def test_keys_and_normal_form_equal_their_definitions(arrows):
    cover, keys = analysed(arrows)
    form, violations = normal_form(cover, keys, Budget())

    assert keys == keys_within(arrows, ALL)
    assert form == form_within(arrows, ALL)
    assert bool(violations) == (form != "BCNF")
    assert all(right in closure(arrows, left) != ALL for left, right in violations)


@thorough
@given(arrow_lists())
def test_the_decomposition_is_in_3nf_keeps_dependencies_and_is_lossless(arrows):
    parts = decomposition(*analysed(arrows), form_within(arrows, ALL))
    kept = [
        (x, a) for _, part in parts for x in SETS if x <= part for a in closure(arrows, x) & part
    ]

    assert all(form_within(arrows, part) in ("3NF", "BCNF") for _, part in parts)
    assert all(key in keys_within(arrows, part) for key, part in parts)
    assert all(right in closure(kept, left) for left, right in arrows)
    # With the dependencies kept, a part that holds a key makes the join lossless.
    assert closure(arrows, parts[-1].attributes) == ALL
    assert frozenset().union(*(part for _, part in parts)) == ALL


def test_an_explosion_of_keys_is_refused():
    twins = Theory(Arrow(frozenset({attribute}), attribute ^ 1) for attribute in range(60))

    with pytest.raises(LimitError, match="more than 100 candidate keys"):
        candidate_keys(twins, frozenset(range(60)), Budget(), most=100)


def test_one_key_is_found_by_removing_attributes_in_turn():
    theory = Theory([Arrow(frozenset({0, 1}), 2), Arrow(frozenset({0, 1}), 4), Arrow(SETS[5], 3)])
    tried, implies = [], theory.implies
    theory.implies = lambda rest, wanted: tried.append(rest) or implies(rest, wanted)

    assert theory.reduced(ALL, ALL) == {0, 1}
    steps = [rest | {removed} for removed, rest in enumerate(tried)][1:]
    assert steps == [ALL, ALL, {0, 1, 3, 4}, {0, 1, 4}]
