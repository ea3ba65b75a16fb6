"""Values that are another spelling of a commoner one."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

# For each bin of similarity, its lower end and the share of real values that are so similar to
# another, as it is taken to be before the column's own common values are seen.
_BINS, _CHANCE = np.array([0.5, 0.6, 0.75, 0.85]), np.array([1, 0.3, 0.1, 0.05])
_PRIOR_VALUES, _SIBLINGS = 2, 20
_MAX_COMMON, _MAX_PAIRS = 1000, 2_000_000
_FEW_VALUES = 5
_CODE = re.compile(r"[A-Z\d]{1,3}")
_NUMBERS = re.compile(r"[-+<>=.,\d]+")
# After a digit, or at the end as in the grade "A-", these signs mean something.
_PUNCTUATION = re.compile(r"(?<=[^\W\d_]{2})(?:\.(?!\d)|['’-](?=[^\W\d_]))")
_WORDS = re.compile(r"[^\W_]+")


class Misspelling(NamedTuple):
    reason: str
    confidence: float
    expected: str


def variants(counts: Mapping[str, int]) -> dict[str, Misspelling]:
    """Find values that differ from a commoner one only in case, spaces or punctuation."""
    usual: dict[str, str] = {}
    found: dict[str, Misspelling] = {}
    # Stray spaces are the wrong spelling even where they are somewhat more common.
    weights = {v: count * (4 if v == " ".join(v.split()) else 1) for v, count in counts.items()}
    for value in sorted(sorted(counts), key=weights.__getitem__, reverse=True):
        folded = _PUNCTUATION.sub("", "".join(value.casefold().split()))
        right = usual.setdefault(folded, value)
        if right == value or weights[right] == weights[value]:
            continue
        # Short codes may differ in case on purpose, and a space may part two numbers.
        deliberate = (
            len(folded) < 3 and right != value.strip() and counts[value] * 4 > counts[right]
        )
        if not deliberate and re.findall(r"\d+", value) == re.findall(r"\d+", right):
            found[value] = Misspelling("variant", 0.9, right)
    return found


def misspellings(counts: Mapping[str, int], common_from: int = 3) -> dict[str, Misspelling]:
    """Find rare values that are a few edits from a much commoner one.

    Real values can be alike too, as codes and surnames are. So the column's common values serve as
    decoys: how often they resemble each other tells how many rare ones would by chance.
    """
    if len(counts) < 2 or max(counts.values()) < common_from:
        return {}
    ranked = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
    common = [value for value in ranked[:_MAX_COMMON] if counts[value] >= common_from]
    ranked = ranked[: _MAX_PAIRS // len(common)]
    sizes = np.array([counts[value] for value in ranked])
    similarity = cdist(ranked, common, scorer=OSA.normalized_similarity, score_cutoff=_BINS[0])
    np.fill_diagonal(similarity, 0)
    to_commoner = similarity * (sizes[:, None] * 3 <= sizes[: len(common)])
    nearest, bins = to_commoner.argmax(axis=1), _bin(to_commoner.max(axis=1))
    # A value that recurs and is itself close to a far commoner one is no proof of what is real.
    decoys = np.flatnonzero(
        (bins < 1)[: len(common)] | (sizes[: len(common)] * 10 > sizes[nearest[: len(common)]])
    )
    by_chance = _bin(similarity[np.ix_(decoys, decoys)].max(axis=1))
    at_least = np.array([(by_chance >= place).sum() for place in range(len(_BINS))])
    typos = [at for at in np.flatnonzero(bins >= 0) if _is_typo(ranked[at], common[nearest[at]])]
    if len(counts) > _FEW_VALUES:
        # Among many short codes, one letter makes another code.
        typos = [at for at in typos if not _CODE.fullmatch(ranked[at])]
    rare = int((sizes * 3 <= sizes[0]).sum())
    seen = np.bincount(bins[typos], minlength=len(_BINS))[::-1].cumsum()[::-1]
    # Real values are alike as often as the decoys, as a few siblings, or as any two words.
    siblings = _PRIOR_VALUES * _CHANCE * min(rare, _SIBLINGS)
    alike = (at_least * rare + siblings) / (len(decoys) + _PRIOR_VALUES)
    alike += _CHANCE * rare * min(len(decoys), 100) / 200
    real = np.minimum(alike / np.maximum(seen, 1), 1)
    evident = sum(1 - real[bins[at]] for at in typos)
    found: dict[str, Misspelling] = {}
    for at in typos:
        place, right = bins[at], common[nearest[at]]
        # The same typo recurs only where there are many typos, or many rows to mistype.
        usual = 1 + (evident - 1 + real[place]) * 0.3 + counts[right] * 0.002
        odds = (1 - real[place]) / real[place] / (1 + ((sizes[at] - 1) / usual) ** 2 * 4)
        # Several edits make another name, unless the column is full of typos.
        odds /= 1 + 10 * (OSA.distance(ranked[at], right) - 1) / (1 + evident)
        found[ranked[at]] = Misspelling("misspelling", min(float(odds / (1 + odds)), 0.99), right)
    return found


def _bin(similarity: np.ndarray) -> np.ndarray:
    return np.searchsorted(_BINS - 1e-6, similarity) - 1


def _is_typo(value: str, right: str) -> bool:
    """Another number or word as in "type B", or a prefix as in "unpaid", is meant."""
    if _NUMBERS.sub("", value) == _NUMBERS.sub("", right):
        return False
    if OSA.distance(value, right) > 2 + len(right) // 12:
        return False
    short, long = sorted((value.casefold(), right.casefold()), key=len)
    if long.endswith(short) and len(long) > len(short) + 1:
        return False
    ours, theirs = _WORDS.findall(value), _WORDS.findall(right)
    changed = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    words = [pair for pair in changed if not all(map(str.isdecimal, pair))]
    # Beside another number, a word of three letters is another unit or direction.
    shortest = 3 + (words != changed)
    replaced = (max(map(len, p)) < shortest or OSA.normalized_similarity(*p) <= 0.5 for p in words)
    return not (len(ours) == len(theirs) > 1 and changed and all(replaced))
