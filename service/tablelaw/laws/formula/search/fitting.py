"""Fits one column as a sum of a few others, though some rows are wrong.

Terms are chosen one at a time by orthogonal least squares, and the rows that fit worst are
weighted down before the next round. On a wide table nearly all the work is in multiplying the terms
by vectors. So a fit is a generator that asks for those products, and many fits share each one.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
# A fit gives a power and a vector, and is sent the product of each term's power with that vector.
_Request = tuple[int, Floats]

_ROUNDS = 8
# This share of the rows sets the scale of the residuals, so the rest may be wrong.
_USUAL = 0.8
# The arithmetic cannot tell a smaller share of a sum of squares from nothing.
_NOISE = 1e-14
# The least F statistics with which a term is tried, and kept.
_TO_ENTER, _TO_STAY = 8, 25


@dataclass(frozen=True, slots=True)
class Fit:
    coefficients: dict[int, float]
    """By the term's place, in the order in which the terms were chosen."""
    close: bool
    """Whether the usual residual is so small that it might be rounding."""


class Problem(NamedTuple):
    """One term is to be fitted in some rows, without itself and without the `barred` terms."""

    target: int
    rows: Rows
    barred: tuple[int, ...] = ()


def median(values: Floats) -> float:
    """Return the middle one of the finite values, or 0."""
    known = np.sort(values[np.isfinite(values)])
    return float(known[len(known) // 2]) if len(known) else 0


def _standardized(terms: Floats) -> Floats:
    """Centre each term on its median, and scale it by its usual distance from there."""
    centred = terms - np.sort(terms)[:, terms.shape[1] // 2, None]
    distances = np.sort(np.abs(centred))
    zeros = np.count_nonzero(distances == 0, axis=1)
    place = (zeros + 0.9 * (terms.shape[1] - 1 - zeros)).astype(int).clip(0, terms.shape[1] - 1)
    scales = distances[np.arange(len(terms)), place]
    scaled: Floats = centred / np.where(scales > 0, scales, 1)[:, None]
    return scaled


def row_weights(terms: Floats) -> Floats:
    """Shrink the rows with extreme values, so that no wrong cell can pull a fit to itself."""
    weights: Floats = 1 / np.abs(_standardized(terms)).max(axis=0).clip(1)
    return weights


def robust_fits(
    terms: Floats, weights: Floats, problems: Sequence[Problem], most: int
) -> list[Fit | None]:
    """Give None where the terms explain little of the target. Each row of `terms` is one term."""
    used = np.unique(np.concatenate([each.rows for each in problems]))
    # Measured from an ordinary row, the terms lose few digits in sums of squares.
    shifted = terms.take(used, axis=1)
    shifted -= terms[:, used[weights[used].argmax()], None]
    powers = {1: shifted, 2: shifted * shifted}
    places = [np.searchsorted(used, each.rows) for each in problems]
    running = [_robust_fit(terms, each, weights[each.rows], most) for each in problems]
    requests = dict(enumerate(map(next, running)))
    fits: list[Fit | None] = [None] * len(problems)
    while requests:
        power = max(power for power, _ in requests.values())
        asking = [at for at, request in requests.items() if request[0] == power]
        vectors = np.zeros((len(asking), len(used)))
        for vector, at in zip(vectors, asking, strict=True):
            vector[places[at]] = requests.pop(at)[1]
        for product, at in zip(vectors @ powers[power].T, asking, strict=True):
            try:
                requests[at] = running[at].send(product)
            except StopIteration as end:
                fits[at] = end.value
    return fits


def _robust_fit(
    terms: Floats, problem: Problem, weights: Floats, most: int
) -> Generator[_Request, Floats, Fit | None]:
    target = terms[problem.target, problem.rows]
    spread = _usual(np.abs(target - median(target)) * weights)
    trust, scale = weights, np.inf
    for turn in range(_ROUNDS):
        chosen, unexplained = yield from _forward(terms, problem, trust, most)
        if unexplained > 0.6 or not chosen:
            return None
        cells = terms[np.array(chosen)[:, None], problem.rows]
        coefficients, residuals, _ = _solve(cells, target, trust)
        misses = np.abs(residuals) * weights
        before, scale = scale, max(_usual(misses), 1e-9 * spread, 1e-100)
        if turn and scale > 0.8 * before:
            break
        trust = weights / (misses / scale).clip(1) ** 2
    if scale > 0.05 * spread:
        return Fit(dict(zip(chosen, coefficients, strict=True)), close=False)
    return _pruned(cells, target, weights * (misses <= 4 * scale), chosen)


def _usual(distances: Floats) -> float:
    place = int(_USUAL * len(distances))
    return float(np.partition(distances, place)[place])


def _centred(values: Floats, weights: Floats) -> Floats:
    squares = weights * weights
    means = np.einsum("...n,n", values, squares / squares.sum())
    centred: Floats = (values - means[..., None]) * weights
    return centred


def _forward(
    terms: Floats, problem: Problem, weights: Floats, most: int
) -> Generator[_Request, Floats, tuple[list[int], float]]:
    """Return the terms that are worth adding, and the share of the target that they leave."""
    rest = _centred(terms[problem.target, problem.rows], weights)
    lengths = yield 2, weights * weights
    left = lengths - (yield 1, weights * weights) ** 2 / (weights @ weights)
    left[[problem.target, *problem.barred]] = 0
    floor, total = _NOISE * lengths + 1e-200, rest @ rest + 1e-200
    shared = yield 1, weights * rest
    basis, chosen = np.zeros((most, len(rest))), list[int]()
    while len(chosen) < min(most, len(rest) // 3) and (squares := rest @ rest) > 1e-22 * total:
        gains = np.where(left > floor, shared * shared / np.maximum(left, floor), 0)
        best = int(gains.argmax())
        if gains[best] < min(_TO_ENTER / len(rest), 0.2) * squares:
            break
        axis, earlier = _centred(terms[best, problem.rows], weights), basis[: len(chosen)]
        for _ in range(2):
            axis = axis - earlier @ axis @ earlier
        basis[len(chosen)] = axis = axis / (np.sqrt(axis @ axis) + 1e-200)
        along, step = (yield 1, weights * axis), axis @ rest
        left, shared, rest = left - along * along, shared - along * step, rest - axis * step
        left[best] = 0
        chosen.append(best)
    return chosen, float(rest @ rest / total)


def _solve(terms: Floats, target: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the coefficients, the residuals, and each term's F statistic."""
    centred, goal = _centred(terms, weights), _centred(target, weights)
    lengths = np.sqrt(np.einsum("mn,mn->m", centred, centred)) + 1e-200
    unit = centred / lengths[:, None]
    inverse = np.linalg.inv(np.einsum("mn,kn->mk", unit, unit) + _NOISE * np.eye(len(unit)))
    solution, rest = np.zeros(len(unit)), goal
    # The second pass wins back the digits that the normal equations lose.
    for _ in range(2):
        solution = solution + inverse @ np.einsum("mn,n->m", unit, rest)
        rest = goal - np.einsum("mn,m->n", unit, solution)
    variance = (rest @ rest + 1e-18 * (goal @ goal) + 1e-200) / np.count_nonzero(weights)
    residuals = target - np.einsum("mn,m->n", terms, solution / lengths)
    residuals -= np.average(residuals, weights=weights * weights)
    return solution / lengths, residuals, solution**2 / np.abs(inverse.diagonal()) / variance


def _pruned(terms: Floats, target: Floats, weights: Floats, chosen: list[int]) -> Fit | None:
    """Drop those of the chosen `terms` that later ones have made needless."""
    while chosen:
        coefficients, _, worth = _solve(terms, target, weights)
        if worth.min() >= _TO_STAY:
            return Fit(dict(zip(chosen, coefficients, strict=True)), close=True)
        del chosen[worth.argmin()]
        terms = np.delete(terms, worth.argmin(), axis=0)
    return None
