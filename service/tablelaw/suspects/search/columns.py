"""The values that are suspect in themselves, whatever else their rows hold."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_high

from tablelaw.findings.evidence import Observation
from tablelaw.identifiers import names_identifier
from tablelaw.suspects.search.faults import (
    DATES,
    LIKELY,
    MISSING,
    MOSTLY,
    NUMBERS,
    PLACEHOLDER,
    STRAY,
    Fault,
    Faults,
    Values,
    excess_of_rare,
    is_missing,
    likeliest,
    likely,
)
from tablelaw.suspects.search.formats import (
    NO_NUMBER,
    NUMBER,
    among_numbers,
    broken_formats,
    codes_among_numbers,
    unit_spellings,
)
from tablelaw.suspects.search.numbers import DAY, far_out, position
from tablelaw.suspects.search.rows import Wanted
from tablelaw.suspects.search.spellings import (
    cased_codes,
    is_free_text,
    misdecoded,
    misspelled,
    other_names,
)
from tablelaw.words import counted, listed

_LEADING_ZERO = re.compile(r"0\d")
_NUMERIC_SHARE = 0.6
_RARE_SHARE, _CONVENTION_SHARE = 0.02, 0.1
_CLEAN = 0.005
# Only a list of this many codes is likely to have a given three letters.
_CODE_LIST = 500
_MANY_CODES, _FEW_VARIANTS, _SENTENCE_WORDS = 10, 20, 10


@dataclass(frozen=True, slots=True)
class CheckedColumns:
    values: Mapping[str, Values]
    faults: dict[str, Faults]
    """By column, the values that are likely to be wrong."""
    error_rate: float
    """The share of evidently wrong cells in a typical column of text."""
    notes: list[Observation]

    @property
    def is_dirty(self) -> bool:
        return self.error_rate > _CLEAN

    def wanted(self) -> Wanted:
        return {
            (name,): {(value,): self.values[name].rows_with(value) for value in faults}
            for name, faults in self.faults.items()
        }


def check_columns(columns: Mapping[str, Values]) -> CheckedColumns:
    """First find what is evident. How much of that there is tells what to make of the rest."""
    texts = [name for name, values in columns.items() if values.kind == "text" and values.counts]
    units = {name: ways for name in texts if (ways := unit_spellings(columns[name].counts))}
    faults = {n: {} if n in units else likely(_evident(values)) for n, values in columns.items()}
    faults |= {n: _of_ids(faults[n], v) for n, v in columns.items() if holds_ids(n, v)}
    null_spellings = _null_spellings(columns, faults)
    shares = sorted(_error_rate(columns[name], faults[name]) for name in texts)
    # One dirty column says nothing about the others.
    error_rate = min(median_high(shares), shares[-2]) if len(shares) > 1 else 0
    for name in columns.keys() - units.keys():
        values = columns[name]
        if values.kind == "text" and error_rate > _CLEAN:
            formats = broken_formats(_known(values), error_rate)
            faults[name] = likely(likeliest(faults[name], formats))
        faults[name] |= _strays(values, faults[name], error_rate)
    for more in (_shared_placeholders(columns, faults), _lost_values(columns, error_rate)):
        faults |= {name: likely(likeliest(faults[name], own)) for name, own in more.items()}
    for name in null_spellings:
        faults[name] = {v: fault for v, fault in faults[name].items() if not is_missing(v)}
    for name in filter(faults.get, columns) if error_rate <= _CLEAN else ():
        named = names_identifier(name, whole=False)
        meant = codes_among_numbers(columns[name].counts, faults[name], named)
        meant |= other_names(columns[name], faults[name]) | cased_codes(columns[name], faults[name])
        faults[name] = {v: fault for v, fault in faults[name].items() if v not in meant}
    conventions = _conventions(columns, faults) if error_rate <= _CLEAN else {}
    for name, value in conventions.items():
        del faults[name][value]
    free = {name: _excuse_free_text(columns[name], faults[name]) for name in texts}
    notes = [*_notes(units, null_spellings, free, [*conventions])]
    return CheckedColumns(columns, faults, error_rate, notes)


def _conventions(columns: Mapping[str, Values], faults: Mapping[str, Faults]) -> dict[str, str]:
    """A number or a blank that fills much of a column is how that column says "none"."""
    return {
        name: value
        for name, values in columns.items()
        for value, fault in faults[name].items()
        if value and fault.reason == PLACEHOLDER and (value.isspace() or NUMBER.fullmatch(value))
        if values.counts.get(value, 0) > _CONVENTION_SHARE * values.filled
    }


def _excuse_free_text(values: Values, faults: Faults) -> int:
    """Drop variants from the faults of names or free text, and count the rows worth a note.

    Two people may write one name differently, so a variant must be rare or have stray spaces. A
    column with many variants has no right spelling at all.
    """
    counts = values.counts
    variants = {v: f.expected or "" for v, f in faults.items() if v and f.reason == "variant"}
    if not (variants and is_free_text(values, faults)):
        return 0
    many = len(variants) > _FEW_VARIANTS
    for value, usual in variants.items():
        if many or (value == " ".join(value.split()) and 5 * counts[value] > counts[usual]):
            del faults[value]
    return many * sum(map(values.rows_with, variants))


def holds_ids(name: str, values: Values) -> bool:
    is_integer = values.kind == "integer"
    return (is_integer or values.kind == "text") and names_identifier(name, whole=is_integer)


def _of_ids(faults: Faults, values: Values) -> Faults:
    """An id such as 9999 may well be an orphan. Only one that recurs stands for a missing value."""
    # The size of an id means nothing.
    faults = {value: fault for value, fault in faults.items() if fault.reason != "outlier"}
    nines = (v for v, fault in faults.items() if fault.reason == PLACEHOLDER)
    lone = (v for v in nines if v and v.isdecimal() and values.counts.get(v) == 1)
    return faults | {value: Fault("outlier", faults[value].confidence) for value in lone}


def _notes(
    units: Mapping[str, int],
    null_spellings: Mapping[str, int],
    free: Mapping[str, int],
    conventions: Sequence[str],
) -> Iterator[Observation]:
    for name, ways in units.items():
        message = f"{name} holds numbers with a unit, which is written in {ways} ways."
        yield Observation("units_as_text", (name,), message)
    for name in filter(free.get, free):
        message = (
            f"{name} is free text, in which {counted(free[name], 'cell')} differ from "
            "others only in case, spaces or punctuation. They are not listed as suspects."
        )
        yield Observation("free_text", (name,), message)
    if conventions:
        message = (
            "A placeholder, such as -1 or a blank, stands for a missing value in over a tenth of "
            f"{_few(conventions)}. Those cells are not listed as suspects."
        )
        yield Observation("placeholders", tuple(conventions), message)
    if cells := sum(null_spellings.values()):
        message = (
            f"A placeholder stands for a missing value in {counted(cells, 'cell')} of "
            f"{_few([*null_spellings])}. The table has no NULL, so they are not listed as suspects."
        )
        yield Observation("placeholders", tuple(null_spellings), message)


def _few(names: Sequence[str]) -> str:
    return listed([*names[:3], "others"] if names[3:] else names)


def _evident(values: Values) -> Faults:
    if values.kind != "text":
        return _typed(values) if values.kind in NUMBERS + DATES else {}
    counts = _known(values)
    missing: Faults = {
        value: Fault(PLACEHOLDER, 0.9)
        for value in values.counts
        if value not in counts and not _is_code(value, counts)
    }
    if missing and _is_prose(counts):
        # Whoever is asked to write something may well write "n/a".
        missing = {}
    numbers = {value: count for value, count in counts.items() if NUMBER.fullmatch(value)}
    # Many different values with a leading zero are codes, of which some only look like numbers.
    coded = sum(map(bool, map(_LEADING_ZERO.match, counts))) > max(_MANY_CODES, len(counts) / 50)
    if not coded and sum(numbers.values()) > _NUMERIC_SHARE * sum(counts.values()):
        return likeliest(missing, among_numbers(counts, numbers), far_out(numbers, dated=False))
    padded = sum(value != value.strip() for value in counts)
    if len(counts) > MOSTLY * values.filled and padded > len(counts) / 20:
        # Free text that nobody trimmed has no right spelling.
        return likeliest(missing, misdecoded(counts))
    return likeliest(missing, misspelled(counts) | misdecoded(counts), broken_formats(counts, 0))


def _typed(values: Values) -> Faults:
    """A file's column of numbers or dates gives the cells that are neither as they are written."""
    dated = values.kind in DATES
    misfit = Fault("not a date" if dated else NO_NUMBER, 0.97)
    unreadable = {
        value: Fault(PLACEHOLDER, 0.9) if is_missing(value) else misfit
        for value in (values.counts if values.unreadable else ())
        if position(value, dated) is None or (dated and not DAY.match(value))
    }
    readable = {value: count for value, count in values.counts.items() if value not in unreadable}
    return far_out(readable, dated) | unreadable


def _known(values: Values) -> dict[str, int]:
    return {value: count for value, count in values.counts.items() if not is_missing(value)}


def _is_prose(counts: Mapping[str, int]) -> bool:
    unique = len(counts) > MOSTLY * sum(counts.values())
    return unique and median_high(value.count(" ") + 1 for value in counts) >= _SENTENCE_WORDS


def _is_code(value: str, counts: Mapping[str, int]) -> bool:
    """Among other short codes, NA is North America, NAN an airport, Na sodium and - a sign.

    A dot is a missing value only among numbers.
    """
    if value == ".":
        return 2 * sum(map(bool, map(NUMBER.fullmatch, counts))) < len(counts)
    lengths = (1, 2, 3) if len(counts) > _MANY_CODES else (len(value),)
    alike = (len(each) in lengths and each.isupper() == value.isupper() for each in counts)
    short = 0 < len(value.strip()) < 3 or (value == "NAN" and len(counts) > _CODE_LIST)
    return short and value != "?" and 2 * sum(alike) >= len(counts) > 0


def _null_spellings(columns: Mapping[str, Values], faults: Mapping[str, Faults]) -> dict[str, int]:
    """A table that has no NULL, and many of some placeholder, writes NULL that way."""
    marked = {
        name: rows
        for name, values in columns.items()
        if (rows := sum(map(values.rows_with, filter(is_missing, faults[name]))))
    }
    usual = any(rows > max(2, columns[name].filled / 100) for name, rows in marked.items())
    return marked if usual and not any(values.nulls for values in columns.values()) else {}


def _error_rate(values: Values, faults: Faults) -> float:
    evident = ((v, fault) for v, fault in faults.items() if fault.is_wrong_value)
    wrong = (values.counts[v] * fault.confidence for v, fault in evident if v and not is_missing(v))
    return sum(wrong) / max(values.filled, 1)


def _strays(values: Values, faults: Faults, error_rate: float) -> Faults:
    """Find rare values that resemble nothing. Rarity is a fault only beside other errors.

    They are wrong as far as a clean column would not have them and the evident errors are as many.
    """
    rows, own_rate = values.filled, _error_rate(values, faults)
    if max(own_rate, error_rate) < _CLEAN and len(values.counts) != 2:
        return {}
    rest = {value: count for value, count in values.counts.items() if value not in faults}
    rare = {value: count for value, count in rest.items() if count <= max(1, _RARE_SHARE * rows)}
    if not rare or len(rare) == len(rest) or values.kind not in ("text", *NUMBERS, *DATES):
        return {}
    usual = max(rest, key=rest.__getitem__)
    constant = len(rare) + 1 == len(rest) and rest[usual] > 0.6 * rows
    expected = usual if constant else None
    if values.kind != "text" or NUMBER.fullmatch(usual):
        # Zero and one are the defaults of amounts and factors, whose other values are all rare.
        if not constant or usual.rstrip("0").rstrip(".") in ("", "0", "1"):
            return {}
        if rest[usual] == rows - 1 >= 100 and values.kind != "timestamp":
            return dict.fromkeys(rare, Fault(STRAY, 0.6, expected))
    if max(own_rate, error_rate) < _CLEAN:
        return {}
    evident = Counter(values.counts[value].bit_length() for value in faults if value)
    evident[1] += round(max(0, error_rate - own_rate) * rows)
    unexplained = Counter(count.bit_length() for count in rare.values())
    excess = excess_of_rare(rest.values(), allowance=0.75)
    return {
        value: Fault(STRAY, chance, expected)
        for value, count in rare.items()
        if (bits := count.bit_length())
        and (chance := excess[count] * min(1, 2 * evident[bits] / unexplained[bits])) >= LIKELY
    }


def _shared_placeholders(
    columns: Mapping[str, Values], faults: Mapping[str, Faults]
) -> dict[str, Faults]:
    """A text that is out of place in several columns is a placeholder wherever it is rare."""
    places = Counter(
        value
        for found in faults.values()
        for value, fault in found.items()
        if fault.reason in (NO_NUMBER, STRAY, "broken format") and fault.expected is None
    )
    shared = [value for value, count in places.items() if value and count > 2]
    return {
        name: {
            value: Fault(PLACEHOLDER, 0.9)
            for value in shared
            if 0 < values.counts.get(value, 0) <= _RARE_SHARE * values.filled
        }
        for name, values in columns.items()
        if values.kind == "text"
    }


def _lost_values(columns: Mapping[str, Values], error_rate: float) -> dict[str, Faults]:
    """In a dirty table, the NULLs that nearly every column has alike are damage too."""
    shares = {name: v.nulls / (v.nulls + v.filled) for name, v in columns.items() if v.counts}
    dirty = len(shares) > 4 and error_rate > _CLEAN
    lost = min(sorted(shares.values())[len(shares) // 5], error_rate) if dirty else 0
    return {n: {None: Fault(MISSING, min(0.9, 2 * lost / s))} for n, s in shares.items() if s}
