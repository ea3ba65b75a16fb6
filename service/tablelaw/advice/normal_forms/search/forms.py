"""Finds candidate keys, normal forms (Codd 1971, 1974) and a third-normal-form decomposition."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tablelaw.budget import Budget
from tablelaw.findings.schema import NormalForm
from tablelaw.laws.dependency.search.closure import (
    Arrow,
    Attributes,
    Theory,
    reading_order,
    within_limit,
)

MAX_KEYS = 10_000
MAX_PARTS = 1000


class Part(NamedTuple):
    key: Attributes
    attributes: Attributes


def candidate_keys(
    theory: Theory, attributes: Attributes, budget: Budget, most: int = MAX_KEYS
) -> list[Attributes]:
    """Return all minimal superkeys, the smallest first, in time polynomial in their number.

    Swapping a dependent in a key for its determinant gives a superkey, and every key can be
    reached by such swaps. Lucchesi and Osborn, 1978.
    """
    arrows = theory.arrows
    keys: list[Attributes] = []
    keys_with = dict.fromkeys(attributes, 0)

    def add(superkey: Attributes) -> None:
        reaching_outside = 0
        for attribute in attributes - superkey:
            reaching_outside |= keys_with[attribute]
        if reaching_outside.bit_count() == len(keys):
            keys.append(theory.reduced(superkey, attributes))
            for attribute in keys[-1]:
                keys_with[attribute] |= 1 << len(keys) - 1

    add(attributes)
    for key in keys:
        budget.check()
        within_limit(len(keys), most, "candidate keys")
        for determinant, dependent in arrows:
            if dependent in key:
                add(key - {dependent} | determinant)
    return sorted(keys, key=lambda key: (len(key), sorted(key)))


def normal_form(
    cover: Theory, keys: Sequence[Attributes], budget: Budget
) -> tuple[NormalForm, list[Arrow]]:
    """Return the highest normal form, and the dependencies that break the next."""
    prime = frozenset().union(*keys)
    partial = set()
    for part in {key - {attribute} for key in keys for attribute in key}:
        budget.check()
        for dependent in cover.closure(part) - prime:
            partial.add(Arrow(cover.reduced(part, frozenset({dependent})), dependent))
    if partial:
        return "1NF", sorted(partial, key=reading_order)
    unkeyed = [arrow for arrow in cover.arrows if not cover.implies(arrow.determinant, keys[0])]
    if transitive := [arrow for arrow in unkeyed if arrow.dependent not in prime]:
        return "2NF", transitive
    return "3NF" if unkeyed else "BCNF", unkeyed


def decomposition(cover: Theory, keys: Sequence[Attributes], form: NormalForm) -> list[Part]:
    """Return tables in third normal form that keep every dependency and join back without loss.

    There is one for each determinant of the cover, and one for a key if none of those holds one
    (Biskup, Dayal and Bernstein 1979). A table comes after those that it determines.
    """
    if form in ("3NF", "BCNF"):
        return [Part(keys[0], cover.closure(keys[0]))]
    grouped: dict[Attributes, set[int]] = defaultdict(set)
    for determinant, dependent in cover.arrows:
        grouped[determinant].add(dependent)
    if not any(cover.implies(determinant, keys[0]) for determinant in grouped):
        grouped[keys[0]] = set()
    parts: list[Part] = []
    for key in sorted(grouped, key=lambda key: -len(key) - len(grouped[key])):
        if not any(key | grouped[key] <= part.attributes for part in parts):
            parts.append(Part(key, key | grouped[key]))
            within_limit(len(parts), MAX_PARTS, "tables")
    return sorted(parts, key=lambda part: (len(cover.closure(part.key)), sorted(part.key)))
