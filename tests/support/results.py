"""Findings made up by hand, and a store to publish them in."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from tablelaw.audits.discovery import finder as tolerance
from tablelaw.findings import decisions, ledger, schema
from tablelaw.findings.audits import (
    AnomalyPair,
    AnomalyRow,
    AuditResult,
    ToleranceDependency,
    ToleranceKey,
)
from tablelaw.findings.dependencies import Dependency, Key
from tablelaw.findings.evidence import Observation, Rule, RuleResult, Suspect, Violation
from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import Measured, Remeasured
from tablelaw.findings.metrics import Metric, WatchResult
from tablelaw.findings.tables import ColumnProfile, TableResult
from tablelaw.laws.dependency.finder import measured_dependency, measured_key
from tablelaw.laws.dependency.law import DependencyLaw
from tablelaw.laws.reference.law import Reference
from tablelaw.store import slots
from tablelaw.store.lookup import find_finding
from tablelaw.store.publishing import publish
from tablelaw.store.queries import read_view

ROWS = 1000
COLUMNS = tuple(
    ColumnProfile(name, "text", 0, 10) for name in ("id", "zip", "city", "total", "vat")
)
ZIP_CITY = Subject("dependency", ("zip",), "city")
ZIP_CITY_LAW = DependencyLaw(("zip",), "city")
ZIP_CITY_RULE = Subject("rule", ("zip",), "city")
TOTAL_VAT = Subject("audit", ("total",), "vat")


def dependency(violating=0, determinant=("zip",), dependent="city"):
    return Dependency(determinant, dependent, violating, ROWS, 0.97, 0.99, 0.9, 0.8, 0.7)


def remeasured(violating, accepted):
    return Remeasured(Measured(ZIP_CITY_LAW, violating, ROWS), accepted)


def rule(*ids, violating=None, max_error="0", values="first"):
    """A check of zip → city that the rows with these ids break."""
    rows = tuple(Violation({"id": id_}, values, {"id": 0}, "Ley", "Ely") for id_ in ids)
    violating = len(ids) if violating is None else violating
    passed = violating <= Decimal(max_error) * ROWS
    return RuleResult(Rule(ZIP_CITY_LAW, Decimal(max_error)), passed, None, violating, ROWS, rows)


def audit(*ids, values="first", **changed):
    """An audit of vat by total that flags the rows with these ids."""
    rows = tuple(
        AnomalyRow({"id": id_}, 12, 9.5, 40.0, values, observed="59", expected="19") for id_ in ids
    )
    result = AuditResult(
        "costs",
        ("total",),
        (),
        "vat",
        close_pairs=500,
        violating_pairs=12 * len(ids),
        flagged_rows=len(ids),
        rows_not_compared=3,
        rows_without_neighbours=4,
        pairs=tuple(AnomalyPair({"id": id_}, {"id": 0}, 0.001, 0.6) for id_ in ids),
        rows=tuple(replace(row, point=(100.0, 59.0)) for row in rows),
        sample=((100.0, 19.0), (200.0, 38.0)),
    )
    return replace(result, **changed)


def table(name="public.orders", **findings):
    laws = {
        "dependency": [*map(measured_dependency, findings.pop("dependencies", ()))],
        "key": [*map(measured_key, findings.pop("keys", ()))],
        **findings.pop("discoveries", {}),
    }
    findings["discoveries"] = {kind: found for kind, found in laws.items() if found}
    usual = {"row_count": ROWS, "engine": "hybrid", "searched": True, "columns": COLUMNS}
    return TableResult("shop", name, **{"status": "ok", **usual, **findings})


def unread(status="failed", name="public.orders", **more):
    return TableResult("shop", name, status, "The reason.", **more)


def full_table(name="public.orders", text="Ley"):
    """A result with something for every view; `text` stands wherever a cell value may."""
    nodes = (
        decisions.TreeNode(0, None, 0, None, "zip", 0.9, 1.0, text, ROWS, 600),
        decisions.TreeNode(1, 0, 1, f"zip = {text}", None, None, 0.0, text, 600, 600),
    )
    words = f"zip = {text}"
    decision = decisions.DecisionResult(
        "city",
        "positive_region",
        conditions=("zip", "total"),
        row_count=ROWS,
        positive_rows=900,
        gamma=0.9,
        complete=True,
        case_sql=f"CASE WHEN {words} THEN 1 END",
        classes=(decisions.DecisionClass(text, 600, 550, 650, 100, 0.92),),
        attributes=(decisions.DecisionAttribute("zip", "core", 0.8),),
        reducts=(decisions.Reduct(("zip",), greedy=True),),
        inconsistent_rows=(decisions.InconsistentRow({"id": 7}, text, (text, None)),),
        rules=(
            decisions.DecisionRule(
                "certain", ("zip",), words, words, "city", text, words, 550, 1.0, 0.92
            ),
        ),
        distances=(decisions.Distance(("zip",), ("city",), 0.1, 0.2, 0.3, 0.4),),
        tree=decisions.DecisionTree(nodes, ("id",), (), 200, 0.95, 0.94),
    )
    advice = schema.SchemaAdvice(
        "2NF",
        ddl="CREATE TABLE zips (zip text PRIMARY KEY, city text);",
        dependencies=(schema.SchemaDependency("violation", ("zip",), "city", "zip → city"),),
        keys=(schema.CandidateKey(("id",), 0),),
        parts=(schema.SchemaPart("zips", ("zip", "city"), ("zip",)),),
    )
    to_zips = Reference(("zip",), "public.zips", ("code",))
    level = Decimal("0.01")
    close = ToleranceDependency(("total",), "vat", level, 500, 0, 0, ("vat",))
    return table(
        name,
        recipe={"table": {"name": name}},
        dependencies=[dependency(2)],
        keys=[Key(("id",), 0, ROWS, declared=True)],
        observations=[Observation("duplicate_rows", (), "Two rows are repeated.", 2)],
        suspects=[Suspect(ZIP_CITY, {"id": 7}, "city", 0.9, {"id": 0}, "first", text, "Ely")],
        rules=[rule(7, 8)],
        audits=[audit(5)],
        discoveries={
            "reference": [Measured(to_zips, 3, ROWS, measures={"missing_keys": 2})],
            "tolerance_dependency": [tolerance.measured_dependency(close, ROWS)],
            "tolerance_key": [tolerance.measured_key(ToleranceKey(("total",), level), ROWS)],
        },
        decisions=[decision],
        schema_advice=advice,
        watch=WatchResult("day", [Metric("row_count", None, "day", date(2026, 1, 1), 10, 5, 20)]),
        ledger=paid_twice(name, text),
    )


def paid_twice(name, text):
    subject = Subject(ledger.LEDGER_KIND, (), terms="duplicate 1", text="duplicate: paid twice")
    rows = [ledger.LedgerRow({"id": 7}, Decimal(5))]
    group = ledger.LedgerGroup(subject, 1, 1.0, 2, "paid twice", f"party {text}", Decimal(5), rows)
    tests = {"duplicate": ledger.LedgerTest("duplicate", 1, groups=[group])}
    digits = [ledger.DigitShare(10, 40, 0.04, 0.041)]
    return ledger.LedgerResult(name, {}, ROWS, Decimal(5), tests, digits)


class Nights:
    """Publishes each result in a run of its own, a day after the last."""

    def __init__(self, store):
        self.store = store
        self.day = date(2026, 1, 1)

    def start(self, day=None, job="nightly"):
        self.day += timedelta(days=1)
        slot = slots.Slot(job, day or self.day)
        return slots.claim(self.store, slot, alerting=False, exclusive=False)

    def publish(self, result, day=None, job="nightly", keep_values=False):
        run_id = self.start(day, job)
        published = publish(self.store, run_id, result, keep_values=keep_values)
        slots.finish(self.store, run_id, "ok")
        return published

    def news(self, result):
        return [(change.label, change.change) for change in self.publish(result).changes]

    def rows(self, view, *names):
        """A view's rows: whole, as tuples of the named columns, or as the values of one."""
        with read_view(self.store, view) as (columns, rows):
            records = [dict(zip(columns, row, strict=True)) for row in rows]
        if len(names) == 1:
            return [record[names[0]] for record in records]
        return [tuple(record[name] for name in names) for record in records] if names else records

    def finding(self, subject, table_name="public.orders"):
        return find_finding(self.store, subject.finding_id("shop", table_name))
