from datetime import date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

import tablelaw
from tests.support.row_laws import discovered, spoiled

ROWS = 1200
rng = np.random.default_rng(7)


def money(scale=100):
    return (rng.lognormal(size=ROWS) * scale).round(2)


def counts(high, low=0):
    return rng.integers(low, high, ROWS)


def seldom(share):
    return np.where(rng.random(ROWS) < share, money(), np.nan)


def moments(start, steps, unit):
    return [start + timedelta(**{unit: int(step)}) for step in steps]


a, b, c, n, k = money(), money(), money(5), counts(30, 1), counts(60)
off = rng.choice([0, 0.05, 0.1, 0.25], ROWS)
DAY, NOON, days = date(2025, 1, 1), datetime(2025, 1, 1, 12), counts(400)
TWENTY = {f"p{at}": money(10 ** (at % 4)) for at in range(20)}

FORMULAS = {
    "t = a + b": {"t": (a + b).round(2), "a": a, "b": b},
    "a = t + b": {"t": (a - b).round(2), "a": a, "b": b},
    "t = 60 × n + k": {"t": 60 * n + k, "n": n, "k": k},
    "t = (a + b + c) / 3": {"t": ((a + b + c) / 3).round(2), "a": a, "b": b, "c": c},
    "t = 0.3 × a + 0.7 × b": {"t": (0.3 * a + 0.7 * b).round(2), "a": a, "b": b},
    "t = 0.0825 × a": {"t": (0.0825 * a).round(2), "a": a},
    "t = 1.8 × k + 32": {"t": (1.8 * k + 32).round(1), "k": k},
    "t = a + 4.95": {"t": (a + 4.95).round(2), "a": a},
    "t + n + k = 100": {"t": 100 - n - k, "n": n, "k": k},
    "t = a × n": {"t": (a * n).round(2), "a": a, "n": n},
    "t = 100 × a / b": {"t": (100 * a / b).round(3), "a": a, "b": b},
    "t = a × (1 − off)": {"t": (a * (1 - off)).round(2), "a": a, "off": off},
    "t = a × n × (1 − off / 100)": {
        "t": (a * n * (1 - off)).round(2),
        "a": a,
        "n": n,
        "off": (off * 100).round(),
    },
    "t = a × n + c": {"t": (a * n + c).round(2), "a": a, "n": n, "c": c},
    "t = d + 30 days": {"t": moments(DAY, days + 30, "days"), "d": moments(DAY, days, "days")},
    "t = d + n": {"t": moments(DAY, days + n, "days"), "d": moments(DAY, days, "days"), "n": n},
    "t = (e − d) / 1 minute": {
        "t": k,
        "d": moments(NOON, days * 977, "minutes"),
        "e": moments(NOON, days * 977 + k, "minutes"),
    },
    "t = " + " + ".join(TWENTY): {"t": sum(TWENTY.values()).round(2), **TWENTY},
}


@pytest.mark.parametrize("share", [0, 0.04])
@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_is_found_once_in_its_plain_form_despite_wrong_rows(formula, share):
    columns = FORMULAS[formula]
    others = np.random.default_rng(1).lognormal(size=(4, ROWS)).round(2)
    clean = pa.table(columns | {f"x{at}": values for at, values in enumerate(others)})
    table = spoiled(clean, [*columns], share)

    found = discovered(table, ["formula"])

    assert [*found] == [formula]
    changed = sum(x != y for x, y in zip(clean.to_pylist(), table.to_pylist(), strict=True))
    assert 0.9 * changed <= found[formula].violating_rows <= changed


def test_null_counts_as_zero_only_where_the_data_says_so():
    bonus, fee = seldom(0.3), seldom(0.004)
    total = (a + np.nan_to_num(bonus) + np.nan_to_num(fee)).round(2)
    gaps = {"bonus": pa.array(bonus, from_pandas=True), "fee": pa.array(fee, from_pandas=True)}
    unknown = pa.array((a + bonus).round(2), from_pandas=True)

    assert [*discovered({"a": a, **gaps, "t": total}, ["formula"])] == [
        "t = a + bonus + fee, with NULL as 0"
    ]
    assert [*discovered({"a": a, **gaps, "t": unknown}, ["formula"])] == ["t = a + bonus"]


def test_one_penny_too_much_breaks_a_sum_of_pennies():
    total = (a + b + c + 0.01 * (np.arange(ROWS) == 5)).round(2)

    [found] = discovered({"a": a, "b": b, "c": c, "total": total}, ["formula"]).values()

    assert found.violating_rows == 1


def test_parts_that_were_rounded_after_the_sum_do_not_break_it():
    x, y, z = np.random.default_rng(2).uniform(0, 500, (3, ROWS))
    columns = {"x": x.round(1), "y": y.round(1), "z": z.round(1), "total": (x + y + z).round(1)}

    found = discovered(columns, ["formula"])["total = x + y + z"]

    assert (found.law.within, found.violating_rows) == ("0.2", 0)


def test_what_follows_from_a_formula_is_left_out():
    net = np.resize(a[:100], ROWS)
    tax = (0.08 * net).round(2)
    table = pa.table({"net": net, "tax": tax, "total": (net + tax).round(2)})

    laws = tablelaw.profile(table, kinds=["formula", "dependency", "order"]).laws

    assert [each.label for each in laws] == ["total = net + tax", "tax = 0.08 × net"]


def test_a_good_fit_is_no_formula():
    noisy = (a + b + np.random.default_rng(3).normal(0, 0.05, ROWS)).round(2)

    assert not discovered({"a": a, "b": b, "t": noisy}, ["formula"])


@pytest.mark.parametrize(
    ("formula", "total"),
    [("t = a + fee", a + 4.95), ("t = a × rate", 0.07 * a), ("a = fee − t", 4.95 - a)],
)
def test_a_constant_that_a_column_holds_is_written_as_that_column(formula, total):
    fixed = {"fee": np.full(ROWS, 4.95), "rate": np.full(ROWS, 0.07)}

    found = discovered({"t": total.round(2), "a": a, **fixed}, ["formula"])

    assert {label: each.violating_rows for label, each in found.items()} == {formula: 0}


def test_a_long_product_can_be_read_back_from_its_definition():
    cut, vat = np.random.default_rng(4).integers(0, 40, (2, ROWS))
    total = (1.5 * a * (1 - cut / 100) * (1 + vat / 100)).round(2)

    [found] = discovered({"t": total, "a": a, "cut": cut, "vat": vat}, ["formula"]).values()

    assert found.law.from_definition(found.law.definition()) == found.law


def test_flags_that_mostly_agree_make_no_formula():
    rng = np.random.default_rng(0)
    mother = rng.integers(0, 2, 2000)

    def found(share):
        return [*discovered({"mother": mother, "father": mother ^ (rng.random(2000) < share)})]

    assert found(0.002) == ["father = mother"]
    assert found(0.03) == []


def test_a_formula_that_often_fails_hides_no_exact_dependency():
    school = np.arange(3000) % 100 + 1
    group = 100 * school + 80 + ((school < 9) & (np.arange(3000) < 1000))
    table = {"pupil": np.arange(3000), "school": school, "group": group}

    found = discovered(table, ["formula", "dependency"])

    assert found["group → school"].violating_rows == 0
    assert [each.violating_rows for each in found.values() if each.kind == "formula"] == [80]
