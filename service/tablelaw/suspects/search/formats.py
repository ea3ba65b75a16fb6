"""Values that are not written as the rest of their column is."""

import re
import string
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import islice
from statistics import median_high

from tablelaw.suspects.search.faults import MIN_CONFIDENCE, Fault, Faults, excess_of_rare

NO_NUMBER, BAD_FORMAT = "not a number", "broken format"
NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]\d+)?|-?\.\d+")
_CLASSES = str.maketrans(
    string.digits + string.ascii_uppercase + string.ascii_lowercase, "9" * 10 + "A" * 26 + "a" * 26
)
_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d_]+")
_LETTER = re.compile(r"[^\W\d_]")
_USUAL_SHARE, _ODD_SHARE = 0.1, 0.25
_MIN_ROWS, _MIN_VALUES, _MAX_CATEGORIES = 30, 8, 20
# The letters I and O are left out, as they are mistyped digits.
_LETTERED = re.compile(r"[A-HJ-NP-Z]?(\d+)[A-HJ-NP-Z]?", re.IGNORECASE)
_NAME, _PADDED = re.compile(r"[A-Za-z]{3}_|_[A-Za-z]{3}"), re.compile(r"0+[1-9][0-9]*")
_AT_LEAST = re.compile(rf"(?:>=?|≥) ?({NUMBER.pattern})|({NUMBER.pattern}) ?\+")
_AT_MOST = re.compile(rf"(?:<=?|≤) ?({NUMBER.pattern})")

# From the strictest to the loosest. "AB-12" is "AA-99", then "AB-9" and then "a-9".
_SHAPES: tuple[Callable[[str], str], ...] = (
    lambda value: value.translate(_CLASSES),
    lambda value: _DIGITS.sub("9", value),
    lambda value: _LETTERS.sub("a", _DIGITS.sub("9", value)),
)


def among_numbers(counts: Mapping[str, int], numbers: Mapping[str, int]) -> Faults:
    """Find the text in a column of `numbers`. Some of it may be codes."""
    rows = sum(counts.values())
    measured = 2 * sum(count for value, count in numbers.items() if "." in value) > len(numbers)
    others = {value: count for value, count in counts.items() if value not in numbers}
    coded = set() if measured else {v for v in others if _DIGITS.search(v) and v == v.upper()}
    coded_rows = sum(map(others.__getitem__, coded))
    if coded_rows > _USUAL_SHARE * rows:
        # So many codes show that the column is not one of numbers, whatever their case.
        coded = set(filter(_DIGITS.search, others))
    faults: Faults = {}
    for value, count in others.items():
        # A word that recurs is a code, as "T" is for a trace of rain. So are foreign postcodes.
        alike = coded_rows if value in coded else count * (not _DIGITS.search(value))
        is_code = alike > max(2, rows / 100)
        inside = NUMBER.findall(value)
        expected = inside[0] if len(inside) == 1 and measured else None
        faults[value] = Fault(NO_NUMBER, MIN_CONFIDENCE if is_code else 0.95, expected)
    return faults


def codes_among_numbers(counts: Mapping[str, int], faults: Faults, named: bool) -> set[str]:
    """Return the texts that are meant, as a recurring "T" is for a trace of rain.

    A few whole numbers are categories, and a word that recurs is one more. A letter may subdivide
    one of the numbers, as in "136A". A column that is `named` as an identifier may also hold
    numbers that zeros pad to the others' length, and names such as "EXTENT_2008".
    """
    others = [value for value, fault in faults.items() if value and fault.reason == NO_NUMBER]
    words = {value for value in others if counts[value] > 2 and _LETTER.search(value)}
    codes = {word for word in words if len(word) == 1}
    numbers = [*map(float, filter(NUMBER.fullmatch, counts if others else ()))]
    if not numbers:
        return codes
    least, most = min(numbers), max(numbers)
    ends = {value for value in others if _is_open_end(value, least, most)}
    if not all(map(float.is_integer, numbers)):
        return codes | ends
    codes = (words if len(numbers) <= _MAX_CATEGORIES else codes) | ends
    if named:
        length = median_high(map(len, counts))
        codes |= {value for value in others if _PADDED.fullmatch(value) and len(value) == length}
        codes |= set(filter(_NAME.search, others))
    matches = filter(None, map(_LETTERED.fullmatch, others))
    lettered = [each[0] for each in matches if least <= float(each[1]) <= most]
    return codes | {value for value in lettered if value.isupper() or len(lettered) > 2}


def _is_open_end(value: str, least: float, most: float) -> bool:
    """A scale may end in "9+", and a measurement below its limit of detection is "<0.5"."""
    if above := _AT_LEAST.fullmatch(value):
        return float(above[1] or above[2]) >= most
    return bool((below := _AT_MOST.fullmatch(value)) and float(below[1]) <= least)


def broken_formats(counts: Mapping[str, int], error_rate: float) -> Faults:
    """Find the rare shapes, under the strictest notion of a shape that fits most values.

    Words have no format, so the usual shapes must hold digits or be short codes in capitals. Codes
    vary for good reasons, unlike dates and the like, so theirs are suspect only as far as the table
    has other errors.
    """
    rows = sum(counts.values())
    coded = [*map(_is_coded, islice(counts, _MIN_ROWS))]
    if rows < _MIN_ROWS or len(counts) < _MIN_VALUES or 2 * sum(coded) < len(coded):
        return {}
    for shape_of in _SHAPES:
        shapes = {value: shape_of(value) for value in counts}
        sizes = Counter[str]()
        for value, shape in shapes.items():
            sizes[shape] += counts[value]
        usual = [shape for shape, size in sizes.most_common(10) if size >= _USUAL_SHARE * rows]
        # Several usual lengths mean that the length is free.
        if shape_of is _SHAPES[0] and len(usual) > 1:
            continue
        odd = 1 - sum(sizes[shape] for shape in usual) / rows
        if 0 < odd <= _ODD_SHARE:
            example = next(value for value in counts if shapes[value] == usual[0])
            numeric = odd < _USUAL_SHARE and len(_LETTER.findall(example)) <= len(example) / 4
            fixed = numeric and not example.isdigit() and len(counts) > _MAX_CATEGORIES
            backed = 1 if fixed else min(1, 3 * error_rate / odd)
            excess = excess_of_rare(sizes.values(), allowance=0.25)
            scale = {
                size: max(share, 0.9 * (error_rate > odd / 3)) for size, share in excess.items()
            }
            few = max(5, error_rate * rows / 3)
            return {
                v: Fault(BAD_FORMAT, backed * scale[sizes[shape]] / (1 + (counts[v] / few) ** 2))
                for v, shape in shapes.items()
                if shape not in usual
            }
        if not odd:
            break
    return {}


def _is_coded(value: str) -> bool:
    return bool(_DIGITS.search(value)) or (len(value) < 5 and value.isupper())


def unit_spellings(counts: Mapping[str, int]) -> int:
    """If nearly all values are a number and then one unit, count the spellings of that unit."""
    total, others, units = sum(counts.values()), 0, Counter[str]()
    for value, count in counts.items():
        if found := re.fullmatch(r"\d+(?:\.\d+)? ?([^\W\d_]\D*)", value):
            units[found[1]] += count
        elif (others := others + count) > total / 10:
            return 0
    common = [unit.casefold() for unit, count in units.items() if count > total / 20]
    bare = {unit.strip(". ") for unit in common}
    respelled = len(bare) < len(common)
    return len(units) if respelled else 0
