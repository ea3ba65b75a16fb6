"""The ledger tests from Python, and again for one stored group."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from tablelaw.audits.ledger.settings import AdHocLedger
from tablelaw.audits.ledger.step import audit_ledger, with_source_rows
from tablelaw.compute.table import OpenTable
from tablelaw.errors import UsageError
from tablelaw.findings.history import StoredFinding
from tablelaw.findings.ledger import LedgerResult, LedgerTest
from tablelaw.findings.tables import TableResult
from tablelaw.runner.ad_hoc import analyse_one
from tablelaw.runner.control import RunControl
from tablelaw.runner.explain import read_again
from tablelaw.runner.recipe import Recipe


def audit(
    source: object,
    table: str | None = None,
    *,
    amount: str,
    date: str | None = None,
    party: str | None = None,
    document: str | None = None,
    account: str | None = None,
    limits: Sequence[Decimal | float | str] = (),
    split_days: int = 1,
    max_groups: int = 10_000,
    whole_rows: bool = False,
    **settings: object,
) -> LedgerResult:
    """Run the ledger tests on one table. Nothing is stored.

    `source`, `table` and further `settings` are those of `profile`. With `whole_rows`, each test
    has its `source_rows`, which `write_workbook` needs.
    """
    roles = {"amount": amount, "date": date, "party": party, "document": document}
    steering = {"limits": limits, "split_days": split_days, "max_groups": max_groups}
    ledger = AdHocLedger.checked(
        {**roles, **steering, "account": account, "whole_rows": whole_rows}
    )
    return ledger_of(
        analyse_one(source, table, control=None, discovery=False, ledger=ledger, **settings)
    )


def ledger_of(result: TableResult) -> LedgerResult:
    if result.ledger is None:
        raise UsageError(f"{result.table_name} was not tested. {result.reason}")
    return result.ledger


def group_again(finding: StoredFinding, recipe: Recipe, control: RunControl) -> LedgerTest:
    """Run a group's test again and return that group alone, with its whole rows.

    The store may hold neither its values nor lasting names for its rows.
    """
    name, settings = finding.subject.terms, recipe.table.ledger
    assert name is not None
    assert settings is not None

    def read(table: OpenTable, _law: object) -> LedgerTest:
        ledger, shortfall = audit_ledger(table, settings, finding.digest, [name])
        place, test = (finding.source, finding.table_name), ledger.tests[name]
        own = [g for g in test.groups if g.subject.finding_id(*place) == finding.finding_id]
        if not own:
            raise UsageError(shortfall or "The table no longer has this group. Run its job again.")
        return with_source_rows(table, replace(test, groups=own))

    return read_again(finding, recipe, control, read)
