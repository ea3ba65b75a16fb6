"""Chooses the implications that look like rules, and not like habits or like each other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from math import sqrt

import numpy as np

from tablelaw.laws.condition.search.implications import MAX_VALUES, Codes, Implication

# A rule between categories needs enough rows to show that it fails less often than this.
_MAX_FAILURE_RATE = 0.02
# Numbers with more values than this are counts or grades, of which only 0 is a case of its own.
_MAX_CODES = 7
_MOST_NULLS = 0.9
_FEW_THINGS = 5
# One that has exceptions must surely have this many times fewer than chance would give it.
_MIN_LIFT = 35


@dataclass(frozen=True, slots=True)
class Coded:
    """A column of the sample. `zero` is the code of 0 or false, if it has one."""

    codes: Codes
    distinct: int
    zero: int | None
    is_number: bool
    is_moment: bool


@dataclass(slots=True)
class Chosen:
    """The sets of rows have a bit for each row."""

    first: Implication
    selected: int
    obeying: int
    then: list[str] = field(default_factory=list)
    """All the columns that are decided like that of `first`."""


def choose(found: Iterable[Implication], columns: Mapping[str, Coded], most: int) -> list[Chosen]:
    """The strongest come first, and those that only tie NULLs together last."""

    @cache
    def rows_with(name: str, codes: tuple[int, ...]) -> int:
        """With no codes, all rows count."""
        marks = np.isin(columns[name].codes, codes, invert=not codes)
        return int.from_bytes(np.packbits(marks).tobytes())

    kept: list[Chosen] = []
    rules = (each for each in found if _is_rule(each, columns[each.when], columns[each.then]))
    for each in sorted(rules, key=lambda e: (not e.only_then, e.codes == (0,), -e.strength)):
        null = rows_with(each.then, (0,))
        everything = rows_with(each.then, ())
        if each.of_nulls:
            obeying = everything ^ null if each.outcome else null
        else:
            obeying = rows_with(each.then, (each.outcome,))
        new = Chosen(each, rows_with(each.when, each.codes), obeying, [each.then])
        alike = next((old for old in kept if _share_a_line(old, new)), None)
        if any(_repeats(new, old, everything) for old in kept if old is not alike):
            continue
        if alike:
            alike.then.append(each.then)
        elif len(kept) < most and not _rests_on_few_things(each, columns):
            kept.append(new)
    return sorted(kept, key=lambda each: (each.first.codes == (0,), -each.first.strength))


def _is_rule(found: Implication, when: Coded, then: Coded) -> bool:
    by_null = found.codes == (0,)
    if when.is_number and when.distinct > _MAX_CODES and {*found.codes} - {0, when.zero}:
        return False
    if found.of_nulls:
        # Unanswered questions go together by habit, but a later step cannot precede an earlier.
        nearly_all = found.rows >= _MOST_NULLS * int(np.count_nonzero(then.codes == 0))
        steps = when.is_moment and then.is_moment
        return found.only_then or not by_null or nearly_all or steps
    most_violations = _most_violations(found.violating_rows)
    if found.violating_rows and most_violations * _MIN_LIFT > found.strength:
        return False
    if then.distinct > MAX_VALUES:
        return found.outcome == then.zero or (found.outcome == 1 and not by_null)
    flags = when.distinct == then.distinct == 2 and when.zero is not None
    # Flags that rule each other out only spell a category.
    if by_null or (flags and found.outcome == then.zero and found.codes != (when.zero,)):
        return False
    # Grades rise together, and among several values some will agree by luck.
    grades = when.is_number and then.is_number and min(when.distinct, then.distinct) > 2
    if (grades or len(found.codes) > 1) and (found.outcome != then.zero or then.distinct == 2):
        return False
    return most_violations <= _MAX_FAILURE_RATE * found.rows


def _rests_on_few_things(found: Implication, columns: Mapping[str, Coded]) -> bool:
    """If a column decides both, as a customer does a plan and a country, its rows are one trial."""
    when, then = columns[found.when], columns[found.then]
    if found.of_nulls:
        return False
    # Among many values, even a few things do not share one by chance.
    needed = _FEW_THINGS if then.distinct > MAX_VALUES else _most_violations(0) / _MAX_FAILURE_RATE
    pairs = when.codes * (then.distinct + 1) + then.codes
    for thing in columns.values():
        if thing is when or thing is then or 2 * thing.distinct > len(pairs):
            continue
        of_thing = np.zeros(thing.distinct + 1, np.intp)
        of_thing[thing.codes] = pairs
        if (of_thing[thing.codes] == pairs).all():
            selected = np.unique(thing.codes[np.isin(when.codes, found.codes)])
            if len(selected) < needed:
                return True
    return False


def _most_violations(seen: int) -> float:
    """This is about the upper end of a 95% interval for a Poisson count."""
    return seen + 2 * sqrt(seen) + 3


def _share_a_line(old: Chosen, new: Chosen) -> bool:
    one, other = old.first, new.first
    of_nulls = one.of_nulls and one.outcome is other.outcome
    same_premise = (one.when, one.codes) == (other.when, other.codes)
    always = not (one.only_then or other.only_then or one.violating_rows or other.violating_rows)
    return of_nulls and same_premise and (always or old.obeying == new.obeying)


def _repeats(new: Chosen, old: Chosen, everything: int) -> bool:
    """Whether it is about the same pair or outcome, or says no more about the same rows."""
    one, other = old.first, new.first
    if {other.when, other.then} <= {one.when, *old.then}:
        return True
    same_kind = one.of_nulls == other.of_nulls
    if other.then in old.then and same_kind and (one.of_nulls or one.outcome == other.outcome):
        return True
    # A column whose NULLs are explained says nothing that their cause does not.
    if one.only_then and other.codes == (0,) and other.when in old.then:
        return True
    if one.of_nulls and other.of_nulls and other.codes == (0,) and new.selected != new.obeying:
        nulls = [e.obeying ^ everything if e.first.outcome else e.obeying for e in (old, new)]
        if (nulls[0] & nulls[1]).bit_count() >= _MOST_NULLS * (nulls[0] | nulls[1]).bit_count():
            return True
    weaker = not new.selected & ~old.selected and not old.obeying & ~new.obeying
    turned = not new.selected & old.obeying and old.selected | new.obeying == everything
    return (weaker or turned) and same_kind and not other.only_then
