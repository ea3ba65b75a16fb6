"""Tells a rare category from a mistake, among the values that a list lacks."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import OSA

# Shorter words that differ in a letter are codes, as in "type A" and "type B".
_SHORTEST_WORD = 4


def is_stray_number(text: str, listed: Sequence[str]) -> bool:
    """Whether it lies far from the listed whole numbers, as 9999 or -1 does from 1, 2 and 3."""
    numbers = [int(each) for each in listed]
    if not re.fullmatch("-?[0-9]+", text):
        return True
    return not 2 * min(0, *numbers) <= int(text) <= max(9, 2 * max(numbers))


def is_misspelling(text: str, listed: Sequence[str]) -> bool:
    """Whether it is blank, or a listed value but for its case, its spaces or a slip in one word."""
    words = text.casefold().split()
    return not words or any(_is_slip(words, each.casefold().split()) for each in listed)


def _is_slip(words: Sequence[str], usual: Sequence[str]) -> bool:
    if "".join(words) == "".join(usual):
        return True
    changed = [pair for pair in zip(words, usual, strict=False) if pair[0] != pair[1]]
    if len(words) != len(usual) or len(changed) != 1:
        return False
    [(word, right)] = changed
    same_numbers = re.findall(r"\d+", word) == re.findall(r"\d+", right)
    return same_numbers and len(right) >= _SHORTEST_WORD and OSA.distance(word, right) == 1
