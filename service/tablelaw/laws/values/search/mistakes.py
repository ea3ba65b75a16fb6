"""Tells a rare category from a mistake, among the values that a list lacks."""

import re
from collections.abc import Mapping, Sequence

from tablelaw.laws.values.search.spellings import misspellings, variants

_LIKELY = 0.5


def is_stray_number(text: str, listed: Sequence[str]) -> bool:
    """Whether it lies far from the listed whole numbers, as 9999 or -1 does from 1, 2 and 3."""
    numbers = [int(each) for each in listed]
    if not re.fullmatch("-?[0-9]+", text):
        return True
    return not 2 * min(0, *numbers) <= int(text) <= max(9, 2 * max(numbers))


def misspelled_values(counts: Mapping[str, int]) -> set[str]:
    """Return the blank values, and those that are likely to be another spelling of a commoner."""
    typos = misspellings(counts) | variants(counts)
    likely = {value for value, typo in typos.items() if typo.confidence >= _LIKELY}
    return likely | {value for value in counts if not value.strip()}
