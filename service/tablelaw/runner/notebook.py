"""A table's result as `tablelaw.profile` returns it: shown as a table, and as data frames."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from html import escape
from importlib import import_module
from typing import Any, Literal, Self

from sqlalchemy import true

from tablelaw.compute.table import OpenTable
from tablelaw.errors import UsageError
from tablelaw.findings.evidence import Rule, RuleResult
from tablelaw.findings.identity import RowKey
from tablelaw.findings.laws import Measured
from tablelaw.findings.tables import TableResult
from tablelaw.laws.evidence import rows_where
from tablelaw.words import counted, row_name

Reader = Callable[..., Any]
"""Calls a function with the table opened again. Keywords replace the table's settings."""

_SHOWN_ROWS = 15
_COLUMNS = {
    "rules": ("rule", "passed", "violating_rows", "compared_rows", "detail"),
    "suspects": ("row_key", "column_name", "observed", "expected", "reason", "confidence"),
    "flagged_rows": ("row_key", "audit", "column_name", "observed", "expected", "score"),
    "laws": ("kind", "law", "violating_rows", "compared_rows", "error"),
}


class Profile(TableResult):
    """The source is no field, so that a copy or a pickle holds neither its rows nor a password."""

    _read: Reader | None = None
    _frame: Any = None

    @classmethod
    def of(cls, result: TableResult, source: object, read: Reader) -> Self:
        own = cls(**{each.name: getattr(result, each.name) for each in fields(result)})
        object.__setattr__(own, "_read", read)
        object.__setattr__(own, "_frame", source if hasattr(source, "iloc") else None)
        return own

    def to_frame(self, what: Literal["laws", "rules", "suspects", "flagged_rows"] = "laws") -> Any:
        """Return findings as a pandas frame. Those of rows have the profiled frame's index."""
        if what not in _COLUMNS:
            raise UsageError(f"`to_frame` takes one of {', '.join(_COLUMNS)}.")
        frame = _pandas().DataFrame(self._records(what), columns=_COLUMNS[what])
        if self._frame is not None and "row_key" in frame:
            frame.index = self._frame.index[self._positions(frame.pop("row_key"))]
        return frame

    def rows(self, finding: Measured | RuleResult) -> Any:
        """Read the rows that break one of `laws` or `rules` now, as a pandas frame."""
        from tablelaw.runner.violating_rows import rows_breaking

        if not isinstance(finding, Measured | RuleResult):
            raise UsageError("`rows` takes one of the result's `laws` or `rules`.")
        _pandas()
        rule = finding.rule if isinstance(finding, RuleResult) else Rule(finding.law)

        def read(table: OpenTable) -> Any:
            return rows_breaking(table.where(rule.where), rule.law)

        if self._frame is None:
            return self._read_again(read).to_pandas()
        return self._frame.iloc[
            sorted(number - 1 for number in self._read_again(read, key=None)["_row"].to_pylist())
        ]

    def _read_again(self, read: Callable[[OpenTable], Any], **settings: object) -> Any:
        if self._read is None:
            raise UsageError("A copy of a result has no source. Call `tablelaw.profile` again.")
        return self._read(read, **settings)

    def _positions(self, keys: Sequence[RowKey]) -> list[int]:
        """Rows are named by their number, unless the caller has set `key`."""
        names = next((list(key) for key in keys), ["_row"])
        if "_row" in names:
            return [int(str(key["_row"])) - 1 for key in keys]
        rows = self._read_again(
            lambda table: rows_where(table.snapshot, true(), names, table.row_count), key=None
        )
        numbers = {_texts(row.values): row.row_key["_row"] for row in rows}
        return [numbers[_texts(key)] - 1 for key in keys]

    def _records(self, what: str) -> list[tuple[object, ...]]:
        if what == "laws":
            return [
                (m.kind, m.law.describe(), m.violating_rows, m.compared_rows, m.error)
                for m in self.laws
            ]
        if what == "rules":
            return [
                (r.rule.label, r.passed, r.violating_rows, r.compared_rows, r.detail)
                for r in self.rules
            ]
        if what == "suspects":
            return [tuple(getattr(cell, name) for name in _COLUMNS[what]) for cell in self.suspects]
        return [
            (row.row_key, audit.audit, audit.dependent, row.observed, row.expected, row.score)
            for audit in self.audits
            for row in audit.rows
        ]

    def _repr_html_(self) -> str:
        size = f"{counted(self.row_count or 0, 'row')}, {counted(len(self.columns), 'column')}."
        parts = [f"<p><b>{escape(self.table_name)}</b>: {size} {escape(self.reason or '')}</p>"]
        for what, names in _COLUMNS.items():
            if records := self._records(what):
                more = f" (first {_SHOWN_ROWS} of {len(records):,})" * (len(records) > _SHOWN_ROWS)
                rows = [
                    _html_row("th", names),
                    *(_html_row("td", r) for r in records[:_SHOWN_ROWS]),
                ]
                parts.append(f"<table><caption>{what}{more}</caption>{''.join(rows)}</table>")
        return "\n".join(parts)


def _texts(cells: Mapping[str, object]) -> tuple[str | None, ...]:
    """A row's name holds integers and booleans where the source's text has their spelling."""
    return tuple(
        cell if cell is None or isinstance(cell, str) else str(cell).lower()
        for cell in cells.values()
    )


def _html_row(tag: str, cells: Sequence[object]) -> str:
    def text(cell: object) -> str:
        if isinstance(cell, Mapping):
            return row_name(cell)
        return "" if cell is None else f"{cell:.3g}" if isinstance(cell, float) else str(cell)

    return f"<tr>{''.join(f'<{tag}>{escape(text(cell))}</{tag}>' for cell in cells)}</tr>"


def _pandas() -> Any:
    try:
        return import_module("pandas")
    except ImportError:
        raise UsageError("Data frames need pandas. Run `pip install pandas`.") from None
