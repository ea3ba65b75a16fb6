"""The ledger tests as a step of a job."""

from dataclasses import replace

from tablelaw.audits.ledger.settings import AdHocLedger
from tablelaw.audits.ledger.step import audit_ledger, with_source_rows
from tablelaw.compute.table import OpenTable
from tablelaw.errors import LimitError, SourceError, UsageError
from tablelaw.findings.history import Digest
from tablelaw.findings.ledger import NOT_RUN, LedgerResult
from tablelaw.runner.task import Task


def ledger_step(
    task: Task, table: OpenTable, digest: Digest
) -> tuple[LedgerResult | None, str | None]:
    """Return the result, and why the table is partial, if it is. The tests fail no job."""
    settings = task.settings.ledger
    assert settings is not None
    if not isinstance(settings, AdHocLedger):
        try:
            ledger, shortfall = audit_ledger(table, settings, digest)
        except (LimitError, SourceError, UsageError) as error:
            if error.transient:
                raise
            return None, f"{NOT_RUN}. {error}"
        return ledger, shortfall and f"{NOT_RUN} to their end. {shortfall}"
    if settings.whole_rows and not table.snapshot.row_key:
        raise UsageError("The rows of this view have no names to list them by. Give its key.")
    ledger, shortfall = audit_ledger(table, settings, digest)
    # The rows are read in the same snapshot, as a row that is named by its place may move.
    tests = {
        name: with_source_rows(table, test) if settings.whole_rows else test
        for name, test in ledger.tests.items()
    }
    scope = {"source": task.job.source, "where": task.settings.where or "all rows", **ledger.scope}
    return replace(ledger, tests=tests, scope=scope), shortfall
