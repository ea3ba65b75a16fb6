"""Dependencies that too many wrong cells hide, found by comparing pairs of rows."""

from collections.abc import Iterator, Mapping

import numpy as np

from tablelaw.compute.counts import Flags, Floats, Integers
from tablelaw.findings.identity import Subject
from tablelaw.suspects.search.faults import Faults, is_missing
from tablelaw.suspects.search.majorities import Candidate
from tablelaw.suspects.search.rows import Encoded

_MIN_PAIRS, _MAX_PAIRS = 30, 1000
_MAX_COLUMNS = 100
_STRONG = 0.7
# At least this many rows must describe each thing.
_REPORTS = 5
_CONFLICT_COLUMNS, _CONFLICT_AGREEMENT, _CONFLICT_LIFT = 3, 0.3, 10


def hidden_dependencies(
    columns: Mapping[str, Encoded], faults: Mapping[str, Faults], rows: int
) -> Iterator[Candidate]:
    """Yield for each column the one that predicts it best, if that is well enough.

    Rows that agree in the determinant are paired at random, and compared with how often any two
    rows agree. Missing and evidently wrong cells take no part.
    """
    names = list(columns)[:_MAX_COLUMNS]
    if len(names) < 2:
        return
    codes = np.column_stack([_codes(columns[name], faults[name]) for name in names])
    codes = codes[np.random.default_rng(0).permutation(len(codes))]
    chance = _agreement(codes, np.arange(len(codes) - 1), np.arange(1, len(codes)))[1]
    agreement = np.array([_within_classes(codes, at) for at in range(len(names))])
    np.fill_diagonal(agreement, 0)
    gain = (agreement - chance) / np.maximum(1 - chance, 1e-9)
    dirty = np.array([bool(faults[name]) for name in names])
    conflicting = _conflicting(codes, agreement, chance, gain, dirty)
    record = int(conflicting.sum(axis=1).argmax())
    for at, name in enumerate(names):
        best = int(gain[:, at].argmax())
        if conflicting[record, at]:
            yield Candidate(Subject("dependency", (names[record],), name), "conflicting", rows)
        elif gain[best, at] >= _STRONG:
            yield Candidate(Subject("dependency", (names[best],), name), "hidden", rows)


def _conflicting(
    codes: Integers, agreement: Floats, chance: Floats, gain: Floats, dirty: Flags
) -> Flags:
    """Tell for each pair of columns whether the rows are reports on the first, in conflict.

    Sources disagree on several things at once. They also leave out or garble values, about as often
    as they disagree, and no other column tells which of them is right. A thing that truly has
    several values, as a flight number has routes, shows none of this.
    """
    far = (agreement > _CONFLICT_AGREEMENT) & (agreement > _CONFLICT_LIFT * chance)
    damaged = (codes == 0).mean(axis=0) > (1 - agreement) / 5
    best = gain.max(axis=0)
    repeated = codes.max(axis=0) <= len(codes) / _REPORTS
    plausible = far & damaged & ((gain == best) | (best < 0.9)) & (gain < 0.99) & repeated[:, None]
    several = (plausible & dirty & (gain < 0.9)).sum(axis=1) >= _CONFLICT_COLUMNS
    conflicting: Flags = plausible & several[:, None]
    return conflicting


def _codes(column: Encoded, wrong: Faults) -> Integers:
    """Number the values from 1. Those that take no part are 0."""
    numbered = enumerate(column.values, 1)
    codes = column.mapped(0 if v in wrong or is_missing(v) else code for code, v in numbered)
    # NumPy sorts and compares small integers several times as fast.
    return codes.astype(np.min_scalar_type(len(column.values)))


def _within_classes(codes: Integers, determinant: int) -> Floats:
    order = np.argsort(codes[:, determinant], kind="stable")
    values = codes[order, determinant]
    at = np.flatnonzero((values[1:] == values[:-1]) & (values[1:] > 0))
    # A column that hardly repeats says little, and its few repeats are often the same record.
    return _agreement(codes, order[at], order[at + 1])[0] * (len(at) >= _MIN_PAIRS)


def _agreement(codes: Integers, firsts: Integers, seconds: Integers) -> tuple[Floats, Floats]:
    """Return for each column a low and a high estimate of the share of these pairs that agree."""
    step = len(firsts) // _MAX_PAIRS + 1
    first, second = codes[firsts[::step]], codes[seconds[::step]]
    known = np.minimum(first, second) > 0
    pairs, agreeing = (each.sum(0, np.int16) for each in (known, known & (first == second)))
    return agreeing / (pairs + 3), (agreeing + 1) / (pairs + 1)
