"""The generic tests that check one rule: dbt's own where they say the same, and else ours."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from tablelaw.errors import UsageError
from tablelaw.findings.identity import Nulls
from tablelaw.settings import VARIABLE
from tablelaw.store.exports import TableRule

if TYPE_CHECKING:
    from tablelaw.sources.protocols import Expression, Query, TableName


@dataclass(frozen=True, slots=True)
class GenericTest:
    generic: str
    arguments: dict[str, Any]
    config: dict[str, str] = field(default_factory=dict)
    suffix: str = ""
    """Sets its name apart from those of the rule's other tests."""


Tests = list[GenericTest]


class DbtTests:
    """Implements `ExportTarget`. `reference` gives the call by which dbt finds another table."""

    def __init__(self, one: TableRule, reference: Callable[["TableName"], str]) -> None:
        self._one, self._reference = one, reference
        self._stand_in = one.stand_in()
        self.snapshot: Any = self._stand_in

    def no_rows(self, violations: "Query") -> Tests:
        if self._one.rule.max_error:
            raise UsageError("dbt cannot count the rows that its `max_error` is a share of")
        query = self._stand_in.sql(violations)
        tables = {alias: self._reference(name) for alias, name in self._stand_in.opened.items()}
        return self._ours("query", query=literal_text(query), tables=tables)

    def row_condition(self, holds: "Expression") -> Tests:
        return self._ours("condition", holds=self._sql(holds))

    def aggregate_condition(self, holds: "Expression") -> Tests:
        # The table counts as one comparison, so no `max_error` forgives it.
        return self._ours("aggregate", holds=self._sql(holds), max_error=None)

    def not_null(self, columns: Sequence[str], holds: "Expression") -> Tests:
        tests = [
            GenericTest("not_null", {"column_name": name}, suffix=f"_{at}" * (at > 1))
            for at, name in enumerate(self._names(columns), start=1)
        ]
        return self._of_dbt(tests, columns, compared=[]) or self.row_condition(holds)

    def one_of(self, column: str, values: Sequence[str], holds: "Expression") -> Tests:
        [name] = self._names([column])
        test = GenericTest("accepted_values", {"column_name": name, "values": list(values)})
        # dbt puts each value between quotes as it stands.
        plain = not re.search(r"['\\{(\n\r]", "".join(values))
        return (plain and self._of_dbt([test], [column], [name])) or self.row_condition(holds)

    def unique(self, columns: Sequence[str], nulls: Nulls) -> Tests:
        if not columns:
            return self.aggregate_condition(self._stand_in.condition("", "count(*) = 1"))
        return self._ours("unique", columns=self._names(columns), ignore_nulls=nulls == "ignore")

    def dependency(self, determinant: Sequence[str], dependent: str, nulls: Nulls) -> Tests:
        *left, right = self._names([*determinant, dependent])
        ignored = nulls == "ignore"
        return self._ours("dependency", determinant=left, dependent=right, ignore_nulls=ignored)

    def reference(
        self, columns: Sequence[str], table: "TableName", referenced: Sequence[str]
    ) -> Tests:
        names, fields, to = self._names(columns), self._names(referenced), self._reference(table)
        test = GenericTest("relationships", {"column_name": names[0], "to": to, "field": fields[0]})
        of_dbt = len(columns) == 1 and self._of_dbt([test], [*columns, *referenced], names)
        return of_dbt or self._ours("reference", columns=names, to=to, fields=fields)

    def _of_dbt(self, tests: Tests, columns: Sequence[str], compared: Sequence[str]) -> Tests:
        """dbt's own tests pass if there is nothing to compare, so one is added that fails then."""
        one = self._one
        where = " and ".join(filter(None, [one.table_filter, one.rule_filter]))
        # dbt renders these twice, so no Jinja in them could be kept from running.
        unsafe = re.search(r"[{\\\n\r]", where + "".join(columns))
        if one.rule.max_error or unsafe or one.computed_in(where, *self._names(columns)):
            return []
        [guard] = self._ours("compared", columns=list(compared))
        config = {"where": where} if where else {}
        return [*(replace(t, config=config) for t in tests), replace(guard, suffix="_compared")]

    def _ours(self, generic: str, **given: Any) -> Tests:
        one = self._one
        texts = [each for v in given.values() for each in (v if isinstance(v, list) else [v])]
        used = one.computed_in(one.rule_filter or "", *(t for t in texts if isinstance(t, str)))
        options = {
            # As text, since a float could reach SQL in a spelling that is not exact.
            "max_error": f"{one.rule.max_error:f}" if one.rule.max_error else None,
            "row_filter": one.table_filter and _users_sql(one.table_filter),
            "computed": [
                f"{_users_sql(sql)} as {name}"
                for sql, name in zip(used.values(), self._names(list(used)), strict=True)
            ]
            or None,
            "rule_filter": one.rule_filter and _users_sql(one.rule_filter),
        }
        arguments = {
            name: value for name, value in (options | given).items() if value or value == []
        }
        return [GenericTest(f"tablelaw_{generic}", arguments)]

    def _names(self, columns: Sequence[str]) -> list[str]:
        return [literal_text(self._stand_in.quoted(name)) for name in columns]

    def _sql(self, expression: "Expression") -> str:
        sql = f"({self._stand_in.expression_sql(expression)})"
        return _users_sql(sql) if self._stand_in.is_users_sql(expression) else literal_text(sql)


def _users_sql(sql: str) -> str:
    """dbt reads the variables from its own environment."""
    return "".join(
        f"{{{{ env_var('{part}') }}}}" if position % 2 else literal_text(part)
        for position, part in enumerate(VARIABLE.split(sql))
    )


def literal_text(value: str) -> str:
    """Keep dbt from running a text as Jinja."""
    return value.replace("{", "{{ '{' }}")
