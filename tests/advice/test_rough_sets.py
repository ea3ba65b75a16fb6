from fractions import Fraction
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw.advice.decisions.partitioned.parts import OnePart
from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.classes import Classes, Values
from tablelaw.advice.decisions.search.distances import distance
from tablelaw.advice.decisions.search.reducts import EnoughReductsError, Reduction
from tablelaw.budget import Budget
from tests.support import oracle, rough
from tests.support.decision_examples import CARS, FLU, TOYS
from tests.support.rough import classes_of, conditions_of, decision_tables, subsets, written

CRITERIA = ["liang", "jaccard", "generalized_decision", "positive_region"]
VARIANTS = [(c, w) for c in CRITERIA for w in (False, True) if (c, w) != ("jaccard", True)]
thorough = settings(max_examples=80)


def granules(table, columns, wildcard=False, decision="d"):
    return Blocks.whole(classes_of(table, wildcard), decision, Budget()).refined(columns)


def reduction(table, criterion, wildcard=False):
    return Reduction(granules(table, (), wildcard), conditions_of(table), criterion)


def all_reducts(table, criterion, wildcard=False):
    found, limit = reduction(table, criterion, wildcard).all(1000, Budget())
    assert limit is None
    return found


def granule_rows(table, columns, wildcard=False):
    """Where each row is its own decision, its generalized decision is its granule."""
    found = granules(table, columns, wildcard, decision=None)
    rows = range(oracle.row_count(table))
    return [[other + 1 for other in found.generalized_decision(row)] for row in rows]


@pytest.mark.parametrize(
    ("table", "columns", "expected"),
    [
        (TOYS, "colour", "126 35 47"),
        (TOYS, "size", "15 267 34"),
        (TOYS, "shape", "126 34 57"),
        (TOYS, "colour shape", "126 3 4 5 7"),
        (FLU, "headache", "123 45678"),
        (FLU, "muscle_pain", "123468 57"),
        (FLU, "temperature", "14 257 368"),
        (FLU, "headache muscle_pain", "123 468 57"),
        (FLU, "headache temperature", "1 2 3 4 57 68"),
        (FLU, "muscle_pain temperature", "14 2 368 57"),
        (FLU, "headache muscle_pain temperature", "1 2 3 4 57 68"),
        (written("muscle 111101, temperature 012012"), "muscle temperature", "14 2 36 5"),
        (written("a 12311442, b 13131233, c 13441233"), "a b c", "15 28 3 4 6 7"),
        (written("b 13131233, c 13441233"), "b c", "15 278 3 4 6"),
    ],
)
def test_partitions_of_known_tables(table, columns, expected):
    found = {"".join(map(str, rows)) for rows in granule_rows(table, columns.split())}

    assert found == set(expected.split())


def test_tolerance_classes_overlap():
    cars = granule_rows(CARS, ["price", "mileage", "size", "max_speed"], wildcard=True)

    assert cars == [[1], [2, 6], [3], [4, 5], [4, 5, 6], [2, 5, 6]]
    assert granule_rows(written("a 0*1"), ["a"], wildcard=True) == [[1, 2], [1, 2, 3], [2, 3]]


@given(decision_tables(), st.booleans())
def test_granules_equal_their_definition_in_any_order_of_columns(table, wildcard):
    for columns in permutations(conditions_of(table)[:3]):
        expected = [
            sorted(v + 1 for v in near) for near in rough.granules(table, columns, wildcard)
        ]
        assert granule_rows(table, columns, wildcard) == expected


@thorough
@given(decision_tables(), st.booleans())
def test_impurity_and_approximations_equal_their_definitions(table, wildcard):
    rows = len(table["d"])
    for columns in subsets(conditions_of(table)[:4]):
        found, histograms = (
            granules(table, columns, wildcard),
            rough.histograms(table, columns, wildcard),
        )
        assert found.outcome_counts().tolist() == [len(histogram) for histogram in histograms]
        assert found.impurity[:4] == pytest.approx(
            (
                sum(len(histogram) > 1 for histogram in histograms),
                sum(len(histogram) - 1 for histogram in histograms),
                rough.preserved_by(table, columns, "liang", wildcard) * rows**2,
                rough.preserved_by(table, columns, "jaccard", wildcard) * rows,
            )
        )
        assert found.approximations() == {
            str(d): (
                table["d"].count(d),
                sum(set(histogram) == {d} for histogram in histograms),
                sum(d in histogram for histogram in histograms),
            )
            for d in table["d"]
        }


@given(decision_tables())
def test_the_measures_equal_those_of_a_dependency_and_keep_their_order(table):
    rows, columns = len(table["d"]), conditions_of(table)[:2]
    impurity = granules(table, columns).impurity
    losses = impurity.boundary_rows, impurity.rn, impurity.r, impurity.jaccard
    found = [1 - loss / rows for loss in losses]
    expected = oracle.measures(table, columns, "d")
    kept = 1 - oracle.violating_rows(table, columns, "d") / rows

    assert found == pytest.approx([expected[name] for name in ("gamma", "rn", "r", "pdep")])
    assert all(low <= high + 1e-12 for low, high in pairwise([0, *found, kept, 1]))
    assert found[2] >= kept**2 - 1e-12
    assert all((measure == 1) == (kept == 1) for measure in found)


@given(decision_tables())
def test_repeating_every_row_changes_no_measure_but_rn(table):
    columns = conditions_of(table)[:2]
    once = granules(table, columns).impurity
    thrice = granules({name: cells * 3 for name, cells in table.items()}, columns).impurity

    assert thrice.boundary_rows == 3 * once.boundary_rows
    assert (thrice.r, thrice.jaccard) == pytest.approx((3 * once.r, 3 * once.jaccard))
    assert thrice.boundary_rows - thrice.rn == pytest.approx(once.boundary_rows - once.rn)


@given(decision_tables(), st.booleans())
def test_more_columns_sharpen_every_approximation_and_measure(table, wildcard):
    conditions = conditions_of(table)
    chain = [granules(table, conditions[:size], wildcard) for size in range(len(conditions) + 1)]
    monotone = 3 if wildcard else 6
    for coarse, fine in pairwise(chain):
        pairs = zip(coarse.impurity[:monotone], fine.impurity, strict=False)
        assert all(after <= before + 1e-9 for before, after in pairs)
        for value, (rows, lower, upper) in fine.approximations().items():
            before = coarse.approximations()[value]
            assert before.lower_rows <= lower <= rows <= upper <= before.upper_rows


@given(decision_tables(), st.booleans())
def test_an_upper_approximation_is_what_the_complement_is_not_sure_of(table, wildcard):
    table["d"] = [d % 2 for d in table["d"]]
    found = granules(table, conditions_of(table), wildcard).approximations()
    sure_of_rest = found["1"].lower_rows if "1" in found else 0

    assert (found["0"].upper_rows if "0" in found else 0) == len(table["d"]) - sure_of_rest


@given(decision_tables())
def test_no_measure_rises_when_the_decision_grows(table):
    first, *others = conditions_of(table)
    joint = table | {"d": [f"{d} {c}" for d, c in zip(table["d"], table[first], strict=True)]}
    pairs = zip(granules(table, others).impurity, granules(joint, others).impurity, strict=True)

    assert all(alone <= grown + 1e-9 for alone, grown in pairs)


@pytest.mark.parametrize(("criterion", "wildcard"), VARIANTS)
@thorough
@given(table=decision_tables())
def test_reducts_and_core_equal_brute_force(table, criterion, wildcard):
    expected = rough.reducts(table, criterion, wildcard)
    found = reduction(table, criterion, wildcard)

    assert sorted(found.all(1000, Budget())[0]) == sorted(expected)
    assert set(found.core) == set.intersection(*map(set, expected))
    assert all(found.greedy(guide) in expected for guide in ("gamma", "r", "rn", "liang"))
    if criterion == "positive_region":
        assert found.core == [column for column, lost in found.lost_rows.items() if lost]


@pytest.mark.parametrize(("metric", "wildcard"), VARIANTS[:3])
@thorough
@given(table=decision_tables(max_conditions=8, max_rows=14))
def test_the_greedy_reduct_follows_the_procedure(table, metric, wildcard):
    found = reduction(table, metric, wildcard).greedy(metric)

    assert found == rough.greedy_reduct(table, metric, wildcard)


@given(decision_tables(), st.booleans())
def test_each_reduct_of_a_stricter_criterion_contains_one_of_a_looser(table, wildcard):
    found = [all_reducts(table, c, wildcard) for c, w in VARIANTS if w == wildcard]

    for stricter, looser in pairwise(found):
        assert all(any(set(inner) <= set(outer) for inner in looser) for outer in stricter)
    if not granules(table, conditions_of(table), wildcard).impurity.boundary_rows:
        assert all(sorted(each) == sorted(found[0]) for each in found)


@pytest.mark.parametrize(
    ("table", "looser", "stricter"),
    [
        ("a 0011, b 0000, d 0112", "positive_region", "generalized_decision"),
        ("a 00111, d 01011", "generalized_decision", "jaccard"),
        ("a 0011, d 0101", "jaccard", "liang"),
    ],
)
def test_a_looser_criterion_can_need_fewer_columns(table, looser, stricter):
    assert all_reducts(written(table), looser) == [()]
    assert all_reducts(written(table), stricter) == [("a",)]


def test_jaccard_tells_apart_shares_that_floating_point_barely_does():
    classes = classes_of(written("a 0011, d 0101"))
    classes.weights[:] = [10**8, 10**8 + 1, 10**8 + 1, 10**8 + 2]

    assert Reduction(Blocks.whole(classes, "d", Budget()), ("a",), "jaccard").core == ["a"]


def test_the_search_stops_only_if_there_are_more_reducts_than_asked_for():
    found = reduction(written("a 01, b 01, c 01, d 01"), "liang")

    assert found.all(3, Budget()) == ([("a",), ("b",), ("c",)], None)
    some, limit = found.all(2, Budget())
    assert (len(some), type(limit)) == (2, EnoughReductsError)


def test_reducts_are_found_among_more_than_64_columns():
    table = {f"c{n}": [0, 0, 0] for n in range(70)}
    table |= {"c3": [0, 1, 0], "c66": [0, 0, 1], "c69": [0, 1, 1], "d": [0, 1, 1]}

    assert all_reducts(table, "positive_region") == [("c69",), ("c3", "c66")]


@given(decision_tables(max_conditions=3), st.booleans())
def test_distances_equal_their_definitions_and_are_metrics(table, wildcard):
    classes, rows = classes_of(table, wildcard), len(table["d"])
    names = list(table)
    sets = [(names[0],), (names[-1],), tuple(names[:2])]
    near = {columns: rough.granules(table, columns, wildcard) for columns in sets}
    found = {(x, y): distance(OnePart(classes, Budget()), x, y) for x in sets for y in sets}
    for (x, y), measured in found.items():
        pairs = list(zip(near[x], near[y], strict=True))
        jaccard = 1 - sum(Fraction(len(a & b), len(a | b)) for a, b in pairs) / rows
        assert measured.jaccard == pytest.approx(jaccard) == found[y, x].jaccard
        assert measured.liang == pytest.approx(sum(len(a ^ b) for a, b in pairs) / rows**2)
        assert (measured.jaccard == 0) == (measured.liang == 0) == (near[x] == near[y])
        for z in sets:
            assert measured.jaccard <= found[x, z].jaccard + found[z, y].jaccard + 1e-9
            assert measured.liang <= found[x, z].liang + found[z, y].liang + 1e-9


@given(decision_tables(), st.booleans())
def test_conditional_entropy_is_what_the_decision_adds(table, wildcard):
    classes, rows, columns = classes_of(table, wildcard), len(table["d"]), conditions_of(table)[:2]
    added = distance(OnePart(classes, Budget()), columns, (*columns, "d"))
    alone = distance(OnePart(classes, Budget()), ("d",), ()).left_entropy
    conditional = granules(table, columns, wildcard).impurity.mixed_pairs / rows**2

    assert 0 <= added.left_entropy <= added.right_entropy <= 1 - 1 / rows + 1e-9
    assert added.liang == pytest.approx(conditional)
    assert added.right_entropy - added.left_entropy == pytest.approx(conditional)
    assert conditional <= alone + 1e-9


def test_sums_over_many_like_granules_do_not_drift():
    count = 300_000
    granule, decision = np.divmod(np.arange(2 * count), 2)
    classes = Classes({"a": Values.of(granule), "d": Values.of(decision)}, 1 + decision)
    impurity = Blocks.whole(classes, "d", Budget()).refined(["a"]).impurity

    assert impurity[3:] == pytest.approx((count * 4 / 3, count * 5 / 3, count * 22 / 9), rel=1e-14)
