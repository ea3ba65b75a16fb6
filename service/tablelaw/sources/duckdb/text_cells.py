"""Copy a query of text cells into a typed table, without merging distinct values.

The types of the first rows are tried on all rows. Columns are surveyed in full only if that
fails. A cell that its column's type cannot hold becomes NULL, and its text is kept beside it.
"""

import logging
import re
from collections.abc import Sequence
from itertools import compress

import duckdb

from tablelaw.errors import SourceError
from tablelaw.identifiers import names_identifier
from tablelaw.sources.duckdb.cell_spellings import EMPTY, MARKS, PLACEHOLDER, TEXT, matches
from tablelaw.sources.duckdb.column_types import Typing, choose_types, survey
from tablelaw.sources.duckdb.loaded import Loaded, Written, numbered
from tablelaw.sources.names import unused_name
from tablelaw.sources.spelling import text_literal

_log = logging.getLogger(__name__)

_SAMPLE_ROWS = 2048
_MAX_IDENTIFIER_SCALE = 4
_NAMED_ROWS = 5
_FILLED = "CASE WHEN trim(§) <> '' THEN § END"
_MISFIT = "tablelaw: another spelling in "


def cell_names(count: int) -> list[str]:
    return [f"c{position}" for position in range(count)]


class TextCells:
    """`cells` is a query of columns c0, c1, ..., which have these `names`."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        cells: str,
        names: Sequence[str],
        usual_mark: str | None,
    ) -> None:
        self._connection = connection
        self._cells = cells
        self._names = dict(zip(cell_names(len(names)), names, strict=True))
        self._usual_mark = usual_mark
        self._surveys = survey(connection, f"{cells} LIMIT {_SAMPLE_ROWS}", list(self._names))
        self._surveyed_in_full: set[str] = set()
        self._choose_types()

    def add_up_to(self, row: Sequence[str]) -> bool:
        """Whether one of this row's cells is the sum of several numbers in its column."""
        tests = ["false"]
        for (cell, typing), text in zip(self._typings.items(), row, strict=False):
            if typing.spelling.sql_type.startswith(("BIGINT", "DECIMAL", "DOUBLE")):
                number = f"TRY_CAST({typing.spelling.value} AS DOUBLE)"
                each, total = number.replace("§", cell), number.replace("§", text_literal(text))
                tests.append(f"(abs(sum({each}) - {total}) < 0.011 AND count_if({each} <> 0) > 1)")
        query = f"SELECT count(*) > 0 AND ({' OR '.join(tests)}) FROM ({self._cells})"
        return bool(self._connection.execute(query).fetchall()[0][0])

    def load(self, into: str, for_user: str | None, optional: Sequence[str] = ()) -> Loaded:
        """`for_user` is the user's query of the cells. `optional` columns are dropped if empty."""
        self._survey([cell for cell in self._names if self._is_open(cell)])
        if misfit := self._store(into):
            # A column of few values is surveyed in less time than it takes to test its cells.
            self._survey([c for c in self._unproven() if c == misfit or self._repeats(c)])
            while self._store(into):
                if not (misfits := self._misfits()):
                    raise SourceError("The file changed while it was read.", transient=True)
                self._survey(misfits)
        for cell, name in list(self._names.items()):
            if doubt := self._typings[cell].doubt:
                _log.warning(
                    "The column %r stays text, since %s. To audit it, convert it under `computed`.",
                    *(name, doubt),
                )
            if name in optional and cell not in self._surveys:
                del self._names[cell]
        return self._loaded(into, for_user)

    def _choose_types(self) -> None:
        chosen = choose_types(self._surveys, self._usual_mark)
        self._typings = {
            cell: chosen.get(cell) or Typing(TEXT if cell in self._surveyed_in_full else EMPTY)
            for cell in self._names
        }

    def _survey(self, cells: Sequence[str]) -> None:
        if cells:
            self._surveys |= survey(self._connection, self._cells, cells)
            self._surveyed_in_full.update(cells)
            self._choose_types()

    def _is_open(self, cell: str) -> bool:
        """Whether the first rows leave it text, though further rows may give it a type."""
        if self._typings[cell].spelling is not TEXT or self._surveys[cell].holds_codes:
            return False
        share = self._surveys[cell].readable_share
        return share is None or share >= 0.5

    def _repeats(self, cell: str) -> bool:
        return cell in self._surveys and self._surveys[cell].repeats

    def _placeholder(self, cell: str) -> str | None:
        found = self._typings[cell].has_unreadable and self._surveys[cell].placeholder
        return text_literal(found) if found else None

    def _may_be_identifier(self, cell: str) -> bool:
        """In an identifier, 1.1 and 1.10 are two values."""
        if not self._typings[cell].spelling.sql_type.startswith("DECIMAL"):
            return False
        found = self._surveys[cell]
        short = all(found.digits(mark)[1] <= _MAX_IDENTIFIER_SCALE for mark in MARKS)
        return (found.unique and short) or names_identifier(self._names[cell], whole=False)

    def _may_merge(self, cell: str) -> bool:
        return self._may_be_identifier(cell) and not self._surveys[cell].is_even

    def _checked(self, cell: str, readable: str, missing: str, misfit: str) -> str:
        """Choose one of three expressions for a cell, given its cast `v§`."""
        typing = self._typings[cell]
        if typing.spelling is EMPTY:
            return f"CASE WHEN § IS NULL THEN {readable} ELSE {misfit} END".replace("§", cell)
        spelling, expected = typing.spelling, "trim(§) = ''"
        test, usual = spelling.test.replace(spelling.converted, "v§"), spelling.usual
        known = cell in self._surveyed_in_full
        if self._may_be_identifier(cell) and not self._may_merge(cell) and not known:
            # Its text is not being kept, so a second form of a number must be surveyed.
            test = "false"
        if typing.has_unreadable:
            expected = "true" if known else f"{expected} OR {matches(PLACEHOLDER)}"
        placeholder = self._placeholder(cell)
        common = f"WHEN § = {placeholder} THEN {missing}" if placeholder else ""
        return (
            f"CASE WHEN {usual} THEN {readable} WHEN v§ IS NOT NULL AND {test} THEN {readable} "
            f"{common} WHEN {expected} THEN {missing} ELSE {misfit} END"
        ).replace("§", cell)

    def _typed(self) -> list[str]:
        return [cell for cell, typing in self._typings.items() if typing.spelling is not TEXT]

    def _unproven(self) -> list[str]:
        return [cell for cell in self._typed() if cell not in self._surveyed_in_full]

    def _with_casts(self) -> str:
        casts = []
        for cell in self._typed():
            cast = self._typings[cell].spelling.converted
            if placeholder := self._placeholder(cell):
                # A cast that fails takes ten times as long as one that works.
                cast = f"CASE WHEN § <> {placeholder} THEN {cast} END"
            casts.append(f", {cast} AS v§".replace("§", cell))
        return f"(SELECT *{''.join(casts)} FROM ({self._cells}))"

    def _store(self, into: str) -> str | None:
        """Keep the values as `v§`, and where it may be needed, the text that differs as `§`.

        If a cell does not fit its type, keep nothing and return its column.
        """
        values, kept = [], []
        for cell, typing in self._typings.items():
            value = self._checked(cell, "v§", "NULL", f"error('{_MISFIT}§')")
            values.append(f"{cell if typing.spelling is TEXT else value} AS v{cell}")
            kept.append(f"v{cell}")
            if typing.has_unreadable or self._may_merge(cell):
                same = "CAST(v§ AS VARCHAR) = §" if self._may_merge(cell) else "v§ NOTNULL"
                values.append(cell)
                kept.append(
                    f"CASE WHEN {same} THEN NULL ELSE {_FILLED} END AS §".replace("§", cell)
                )
        try:
            self._connection.execute(
                f"CREATE TABLE {into} AS SELECT {', '.join(kept)} "
                f"FROM (SELECT {', '.join(values)} FROM {self._with_casts()})"
            )
        except duckdb.Error as error:
            if misfit := re.search(rf"{_MISFIT}(c\d+)", str(error)):
                return misfit[1]
            raise
        return None

    def _misfits(self) -> list[str]:
        unproven = self._unproven()
        tests = (f"bool_or({self._checked(cell, 'false', 'false', 'true')})" for cell in unproven)
        query = f"SELECT [{', '.join(tests)}], count(*) FROM {self._with_casts()}"
        return list(compress(unproven, self._connection.execute(query).fetchall()[0][0]))

    def _loaded(self, into: str, for_user: str | None) -> Loaded:
        names = list(self._names.values())
        stored = [f"v{cell}" for cell in self._names]
        values, texts, written = [], [], {}
        for cell, name in self._names.items():
            spelling = self._typings[cell].spelling
            value = f"CASE WHEN {spelling.test} THEN {spelling.converted} END".replace("§", cell)
            values.append(cell if spelling in (TEXT, EMPTY) else value)
            unreadable, rows, merged = self._losses(into, cell)
            if unreadable or merged:
                names.append(unused_name(f"{name} as written", names))
                written[name] = Written(names[-1], unreadable, rows)
                stored.append(_as_written(f"v{cell}", cell, merged))
                texts.append(_as_written(value, _FILLED.replace("§", cell), merged))
        return Loaded(
            numbered(names, stored, "rowid + 1", into),
            for_user and numbered(names, values + texts, "row_number() OVER ()", f"({for_user})"),
            written=written,
        )

    def _losses(self, into: str, cell: str) -> tuple[int, tuple[int, ...], bool]:
        """Count a column's unreadable cells, number the first, and say if identifiers merge."""
        identifier = self._may_merge(cell)
        if not identifier and not self._typings[cell].has_unreadable:
            return 0, (), False
        value = f"v{cell}"
        [(unreadable, first, respelled)] = self._connection.execute(
            f"SELECT count(*) - count({value}), "
            f"min(rowid + 1, {_NAMED_ROWS}) FILTER ({value} IS NULL), count({value}) "
            f"FROM {into} WHERE {cell} IS NOT NULL"
        ).fetchall()
        if not identifier or not respelled:
            return unreadable, tuple(first or ()), False
        [(values, texts, rows)] = self._connection.execute(
            f"SELECT count(DISTINCT {value}), count(DISTINCT {_as_written(value, cell, True)}), "
            f"count(*) FROM {into} WHERE {value} IS NOT NULL"
        ).fetchall()
        named = names_identifier(self._names[cell], whole=False)
        return unreadable, tuple(first or ()), values < texts and (named or texts == rows)


def _as_written(value: str, text: str, identifier: bool) -> str:
    """Other than in an identifier, equal values have one text however they were spelled."""
    value = f"CAST({value} AS VARCHAR)"
    return f"coalesce({text}, {value})" if identifier else f"coalesce({value}, {text})"
