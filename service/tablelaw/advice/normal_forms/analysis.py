"""Gives schema advice for a table, or for a list of dependencies alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from tablelaw.advice.normal_forms.decomposition import Script
from tablelaw.advice.normal_forms.facts import Named, found_dependencies, measured
from tablelaw.advice.normal_forms.search.forms import (
    Part,
    candidate_keys,
    decomposition,
    normal_form,
)
from tablelaw.advice.settings import DependencySettings, NormalizeSettings
from tablelaw.budget import Budget
from tablelaw.compute.table import OpenTable
from tablelaw.errors import UsageError, suggestion
from tablelaw.findings.identity import Subject
from tablelaw.findings.schema import CandidateKey, SchemaAdvice, SchemaDependency, SchemaPart
from tablelaw.laws.dependency.search.closure import Arrow, Attributes, Theory
from tablelaw.sources.protocols import Snapshot

# Postgres cuts a longer name short, and a number may still be appended.
_NAME_BYTES = 56
LISTED_TABLE = "relation"
_BROKEN = (
    "-- Some rows break the dependencies. Mend them first, or the split will fail or add rows."
)
_NULL_KEYS = "-- A key below holds NULL: join on it with IS NOT DISTINCT FROM."


def check_normalize(snapshot: Snapshot, settings: NormalizeSettings) -> tuple[str, ...]:
    """Return the columns to advise on, or raise a UsageError. No row is read."""
    for name in (*(settings.columns or ()), *_mentioned(settings)):
        snapshot.column(name)
    usable = [column.name for column in snapshot.info.usable_columns]
    return _checked([n for n in usable if n in (settings.columns or usable)], settings)


def advise_on_list(name: str, settings: NormalizeSettings, budget: Budget) -> SchemaAdvice:
    """Advise on the listed dependencies, with no data. The columns default to those they name."""
    if not settings.dependencies:
        raise UsageError("Give a source to find the dependencies in, or list them.")
    listed = _named(settings.dependencies)
    columns = _checked(
        settings.columns or [*dict.fromkeys(_names(settings.dependencies))], settings
    )
    advice = _Reasoning(columns, budget).advice(name, listed, settings)
    ddl = "\n\n".join(Script(None).statements(advice.parts))
    return replace(advice, basis="given", ddl=ddl)


def advise(table: OpenTable, settings: NormalizeSettings) -> SchemaAdvice:
    """Advise on a table, and count the rows against everything that was derived.

    A search that the budget ends raises its LimitError, as a missing dependency changes the form.
    """
    columns = check_normalize(table.snapshot, settings)
    if settings.dependencies is None:
        dependencies = found_dependencies(table, columns, settings)
    else:
        dependencies = _named(settings.dependencies)
    name = table.snapshot.info.name.name
    advice = _Reasoning(columns, table.budget).advice(name, dependencies, settings)
    counts = table.counts(columns)
    advice = measured(advice, counts)

    nullable = {column.name for column in counts.columns if column.null_count}
    repeats = advice.lossless and advice.keys[0].duplicate_rows
    script = Script(table.snapshot.as_written(), nullable, advice.parts[-1] if repeats else None)
    notes = [] if advice.lossless else [_BROKEN]
    if any(nullable.intersection(part.key_columns) for part in advice.parts[:-1]):
        notes.append(_NULL_KEYS)
    ddl = "\n\n".join([*notes, *script.statements(advice.parts)])
    return replace(advice, basis=_basis(settings), ddl=ddl)


def _basis(settings: NormalizeSettings) -> Literal["exact", "approximate", "tolerance", "given"]:
    if settings.dependencies is not None:
        return "given"
    if settings.tolerance is not None:
        return "tolerance"
    return "approximate" if settings.max_error else "exact"


def _named(listed: Iterable[DependencySettings]) -> list[Named]:
    return [(each.determinant, dependent) for each in listed for dependent in each.dependent]


def _names(listed: Iterable[DependencySettings]) -> Iterator[str]:
    return (name for each in listed for name in (*each.determinant, *each.dependent))


def _mentioned(settings: NormalizeSettings) -> list[str]:
    return [
        *_names((*(settings.dependencies or ()), *settings.implies)),
        *sum(settings.closures, ()),
    ]


def _checked(columns: Sequence[str], settings: NormalizeSettings) -> tuple[str, ...]:
    for name in _mentioned(settings):
        if name not in columns:
            raise UsageError(f"{name!r} is not among the columns.{suggestion(name, columns)}")
    return tuple(columns)


class _Reasoning:
    """Translates between column names and the numbered attributes of the theory."""

    def __init__(self, columns: Sequence[str], budget: Budget) -> None:
        self._columns = columns
        self._numbers = {name: number for number, name in enumerate(columns)}
        self._budget = budget

    def advice(
        self, name: str, dependencies: Iterable[Named], settings: NormalizeSettings
    ) -> SchemaAdvice:
        cover = Theory.minimal_cover(map(self._arrow, dependencies), self._budget)
        keys = candidate_keys(cover, self._set(self._columns), self._budget)
        form, violations = normal_form(cover, keys, self._budget)
        questions = [
            Arrow(asked, dependent)
            for asked in map(self._set, settings.closures)
            for dependent in sorted(cover.closure(asked))
        ]
        questions += map(self._arrow, _named(settings.implies))
        return SchemaAdvice(
            normal_form=form,
            dependencies=(
                *(self._described("cover", arrow, cover) for arrow in cover.arrows),
                *(self._described("violation", arrow, cover) for arrow in violations),
                *(self._described("question", arrow, cover) for arrow in dict.fromkeys(questions)),
            ),
            keys=tuple(CandidateKey(self._names(key)) for key in keys),
            parts=self._parts(name, decomposition(cover, keys, form)),
        )

    def _set(self, names: Iterable[str]) -> Attributes:
        return frozenset(self._numbers[name] for name in names)

    def _names(self, attributes: Attributes) -> tuple[str, ...]:
        return tuple(self._columns[number] for number in sorted(attributes))

    def _arrow(self, dependency: Named) -> Arrow:
        return Arrow(self._set(dependency[0]), self._numbers[dependency[1]])

    def _described(
        self, role: Literal["cover", "violation", "question"], arrow: Arrow, cover: Theory
    ) -> SchemaDependency:
        determinant, dependent = self._names(arrow.determinant), self._columns[arrow.dependent]
        label = Subject("dependency", determinant, dependent).label
        implied = role != "question" or cover.implies(arrow.determinant, {arrow.dependent})
        return SchemaDependency(role, determinant, dependent, label, implied)

    def _parts(self, table: str, parts: Sequence[Part]) -> tuple[SchemaPart, ...]:
        """Name each part after its key, but for the last, which takes the table's place."""
        named: dict[str, SchemaPart] = {}
        for number, part in enumerate(parts, 1):
            key = self._names(part.key)
            suffix = "3nf" if number == len(parts) else "_".join(key) or "constants"
            name = f"{table}_{suffix}".encode()[:_NAME_BYTES].decode(errors="ignore")
            if name.casefold() in named or name == table:
                name += f"_{number}"
            named[name.casefold()] = SchemaPart(name, self._names(part.attributes), key)
        return tuple(named.values())
