"""Runs the ledger tests on a table."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from decimal import Decimal

from sqlalchemy import case, func, select

from tablelaw.audits.ledger.digits import digits
from tablelaw.audits.ledger.duplicates import duplicates
from tablelaw.audits.ledger.entries import Candidate, Found, Ledger, ledger_entries
from tablelaw.audits.ledger.gaps import gaps
from tablelaw.audits.ledger.members import Members, members
from tablelaw.audits.ledger.near_duplicates import near_duplicates
from tablelaw.audits.ledger.outsized import outsized
from tablelaw.audits.ledger.settings import LedgerSettings
from tablelaw.audits.ledger.splits import splits
from tablelaw.audits.ledger.wording import money
from tablelaw.compute.table import OpenTable
from tablelaw.errors import LimitError, UsageError
from tablelaw.findings.history import Digest
from tablelaw.findings.identity import Subject
from tablelaw.findings.ledger import LEDGER_KIND, DigitShare, LedgerGroup, LedgerResult, LedgerTest
from tablelaw.sources.whole_rows import rows_named
from tablelaw.words import counted, listed

_NAMED_AMOUNTS = 3
# The settings whose column may have gaps, each with its name among the entries.
_ROLES = {"party": "party", "document": "document", "date": "day"}
# Each test, with the settings that it needs.
_TESTS: dict[str, tuple[Callable[[Ledger], Found], Sequence[str]]] = {
    "duplicate": (duplicates, ("party", "document")),
    "near_duplicate": (near_duplicates, ("party", "document")),
    "split": (splits, ("limits",)),
    "outsized": (outsized, ("party",)),
    "gap": (gaps, ("document",)),
    "digits": (digits, ()),
}


def audit_ledger(
    table: OpenTable, settings: LedgerSettings, digest: Digest, only: Collection[str] = _TESTS
) -> tuple[LedgerResult, str | None]:
    """Return the result and, if a limit or an empty column kept a test from its end, why."""
    ledger = Ledger(
        table.snapshot, settings, table.budget, ledger_entries(table.snapshot, settings)
    )
    total, notes, empty = _totalled(ledger, table.row_count)
    tests: dict[str, LedgerTest] = {}
    shortfall = " ".join(f"The column {getattr(settings, r)!r} is empty." for r in empty) or None
    shares: Sequence[DigitShare] = ()
    given = {name for name, value in settings if value and name not in empty}
    for name in only:
        test, needs = _TESTS[name]
        if missing := [f"`{each}`" for each in needs if each not in given]:
            tests[name] = LedgerTest(name, note=f"It needs {listed(missing)}.")
            continue
        table.budget.progress(f"ledger test {name}")
        try:
            found = test(ledger)
            tests[name], shares = _with_rows(ledger, name, found, digest), found.digits or shares
        except LimitError as error:
            tests[name] = LedgerTest(name, note=(shortfall := str(error)))
    scope = settings.model_dump(include=set(LedgerSettings.model_fields), exclude_none=True)
    name = str(table.snapshot.info.name)
    return LedgerResult(name, scope, table.row_count, total, tests, shares, notes), shortfall


def _totalled(ledger: Ledger, row_count: int) -> tuple[Decimal, list[str], list[str]]:
    """Return the control total, notes on rows that are left out, and the roles that none fills."""
    amount, snapshot = ledger.entries.c.amount, ledger.snapshot
    signs = (func.count().filter(test) for test in (amount > 0, amount < 0))
    roles = [role for role in _ROLES if getattr(ledger.settings, role)]
    blank = (func.count(case((ledger.entries.c[_ROLES[role]].is_(None), amount))) for role in roles)
    [(paid, credited, readable, total, *lacking)] = snapshot.rows(
        select(*signs, func.count(amount), func.sum(amount), *blank)
    )
    if not paid:
        raise UsageError(
            f"The column {ledger.settings.amount!r} has no positive amount, so there is no payment "
            "to test. Name another, or turn its signs under the table's `computed` in a job."
        )
    counts = dict(zip(roles, lacking, strict=True))
    notes = [
        f"Rows with no {role}, which the tests that need it leave out: {rows:,}."
        for role, rows in counts.items()
        if 0 < rows < readable
    ]
    if credited > paid:
        notes.append("Most amounts are negative, and only the positive ones count as payments.")
    if unread := row_count - readable:
        notes.append(f"Rows with no amount that can be read, which no total holds: {unread:,}.")
    if not snapshot.row_key:
        notes.append("The rows of this view have no names, so none are listed. Set its `key`.")
    return Decimal(total), notes, [role for role in roles if counts[role] == readable]


def with_source_rows(table: OpenTable, test: LedgerTest) -> LedgerTest:
    keys = [row.row_key for group in test.groups for row in group.rows]
    return (
        replace(test, source_rows=rows_named(table.snapshot, keys, table.budget)) if keys else test
    )


def _with_rows(ledger: Ledger, test: str, found: Found, digest: Digest) -> LedgerTest:
    kept = found.candidates[: ledger.settings.max_groups]
    rows = members(ledger, kept) if ledger.snapshot.row_key else [Members([], {})] * len(kept)
    groups = []
    for rank, (each, own) in enumerate(zip(kept, rows, strict=True), start=1):
        terms = f"{test} {digest(test, json.dumps(each.identity))}"
        subject = Subject(LEDGER_KIND, (), terms=terms, text=f"{test}: {each.reason}")
        score = 1 - (rank - 1) / len(kept) if each.score is None else each.score
        words = each.reason, _details(each, own)
        groups.append(
            LedgerGroup(subject, rank, score, each.row_count, *words, each.amount, own.rows)
        )
    return LedgerTest(test, found.count, found.note, groups)


def _details(candidate: Candidate, own: Members) -> str:
    causes = [f"{money(amount)} in {counted(rows, 'row')}" for amount, rows in own.amounts.items()]
    commonest = f"most often {listed(causes[:_NAMED_AMOUNTS])}" * bool(causes)
    return ", ".join(filter(None, [candidate.details, commonest]))
