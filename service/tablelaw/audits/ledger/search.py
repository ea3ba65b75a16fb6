"""How two document numbers are alike, and how much that says."""

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import cpdist

MIN_SCORE = 0.05
CANCELLED = 0.1
"""What is left of a score if a credit note has taken one of the payments back."""
SAME_DAY = 0.6
"""The same for payments of one day, when batches and corrections are entered."""
LONG_AGO, LONG_AGO_DAYS = 0.8, 200
"""The same for payments so far apart that one may renew the other."""
LEADING_ZEROS = "(^|[^0-9])0+"

_LONGEST_AFFIX = 4
_MIN_LENGTH = 4
_MOVING_DIGITS = 3
_LEADING_ZEROS = re.compile(LEADING_ZEROS)
_LAST_DIGIT = re.compile("[0-9][^0-9]*$")


class Likeness(NamedTuple):
    words: str
    weight: float
    chance_growth: float
    """How fast it turns up by chance as more documents have the amount."""
    in_batches: bool = True
    """The invoices of one day are often alike in this way."""


REFORMATTED = Likeness("differ only in padding, punctuation or case", 1.0, 0, False)
PREFIXED = Likeness("differ by a prefix", 0.9, 0, False)
SUFFIXED = Likeness("differ by a suffix", 0.85, 0)
INSERTED = Likeness("differ by one added character", 0.9, 0.03, False)
SWAPPED = Likeness("differ by two swapped characters", 0.9, 0.07, False)
REPLACED = Likeness("differ in one character", 0.8, 0.12)
CONSECUTIVE = Likeness("are nearly consecutive", 0.4, 0.3)
RELETTERED = Likeness("differ only in their letters", 0.3, 0.5)
DATED = Likeness("differ only in the dates that they spell", 0.1, 0.5)


def may_be_alike(
    left: NDArray[np.object_], right: NDArray[np.object_], length_gaps: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Tell in bulk which pairs are one edit apart, or apart by a few insertions alone."""
    distances = cpdist(left, right, scorer=OSA.distance, score_cutoff=_LONGEST_AFFIX)
    return np.asarray((distances <= 1) | (distances == length_gaps))


def likeness(
    left: str, right: str, same_digits: bool, days: tuple[int | None, int | None]
) -> Likeness | None:
    """Compare numbers in capitals and without punctuation, each with its day from 1970."""
    if left == right:
        return REFORMATTED
    if same_digits:
        short, long = sorted((_LEADING_ZEROS.sub(r"\1", each) for each in (left, right)), key=len)
        if short == long:
            return REFORMATTED
        if affix := _affix(short, long):
            return affix
    short, long = (left, right) if len(left) <= len(right) else (right, left)
    added = len(long) - len(short)
    if len(long) < _MIN_LENGTH - 1:
        return None
    if len(short) >= _MIN_LENGTH and added <= _LONGEST_AFFIX and (affix := _affix(short, long)):
        return affix
    if OSA.distance(short, long, score_cutoff=1) > 1:
        return RELETTERED if same_digits else None
    kind = INSERTED if added else _mistyped(left, right, days)
    if len(long) > _MIN_LENGTH:
        return kind
    return kind._replace(weight=kind.weight * len(long) / 5, chance_growth=2 * kind.chance_growth)


def _affix(short: str, long: str) -> Likeness | None:
    return PREFIXED if long.endswith(short) else SUFFIXED if long.startswith(short) else None


def _mistyped(left: str, right: str, days: tuple[int | None, int | None]) -> Likeness:
    at = Prefix.similarity(left, right)
    swapped = left[at + 1 :] != right[at + 1 :]
    step = abs(ord(left[at]) - ord(right[at]))
    if not swapped and step <= 3 and right[at].isdigit() and _LAST_DIGIT.match(left, at):
        return CONSECUTIVE
    for place in (slice(max(at - 1, 0), at + 1), slice(at, at + 2)):
        if left[place] in _calendar(days[0]) and right[place] in _calendar(days[1]):
            return DATED
    if not (swapped or left[at].isdigit() or right[at].isdigit()):
        return RELETTERED
    kind = SWAPPED if swapped else REPLACED
    # Numbers of one sequence differ in their last digits, and seldom in an early one alone.
    early = sum(map(str.isdigit, left[at + 1 :])) >= _MOVING_DIGITS
    return kind._replace(weight=0.92, chance_growth=kind.chance_growth / 2) if early else kind


@lru_cache(maxsize=10_000)
def _calendar(day: int | None) -> set[str]:
    """How a document's number may spell its day of the month, its month or one beside it."""
    if day is None:
        return set()
    own = date(1970, 1, 1) + timedelta(days=day)
    months = {f"{(own.month + shift) % 12 + 1:02}" for shift in (-2, -1, 0)}
    return months | {str(own.month), f"{own.day:02}"}


def pair_score(kind: Likeness, days: int | None, block: int, alike: int, habit: int) -> float:
    """Lower a likeness's weight by each sign that it is the party's way of numbering.

    `block` counts the documents of the party and amount, and `alike` those that resemble the odder
    of the two. `habit` counts the party's pairs of this kind.
    """
    score = kind.weight / (block / 2) ** kind.chance_growth
    if days == 0:
        return float(score * (SAME_DAY if kind.in_batches else 1) / (alike * habit) ** 0.4)
    score *= LONG_AGO if (days or 0) > LONG_AGO_DAYS else 1
    return float(score / (1 if kind is REFORMATTED else alike**0.4 * habit**0.05))
