"""What a run has to say about a table tonight: its checks, its alerts and its other changes."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from tablelaw.cli import wording
from tablelaw.cli.console import Line, printable, verdict_mark
from tablelaw.cli.sections import print_section, short_id
from tablelaw.findings.history import Change, Verdict
from tablelaw.findings.ledger import LEDGER_KIND
from tablelaw.laws.registry import KINDS
from tablelaw.runner.control import TableOutcome
from tablelaw.words import listed

# Checks, metrics and ledger groups have lines of their own.
_TOLD_APART = ("rule", "audit", "metric", LEDGER_KIND)
_ROUTINE = ("new", "better", "gone")


def print_checks(outcome: TableOutcome) -> None:
    """List every check but those that pass as they did before, which are only counted."""
    verdicts = outcome.published.verdicts
    passing = sum(bool(each.passed) for each in verdicts)
    print_section(f"Checks ({passing:,} of {len(verdicts):,} passed)", _checks(outcome))


def _checks(outcome: TableOutcome) -> Iterator[Line]:
    news = {each.finding_id: each.change for each in _changes(outcome)}
    for each in outcome.published.verdicts:
        change = news.get(each.finding_id)
        if not each.passed or each.muted or each.muted_rows or change == "better":
            yield _check(each, outcome.result.reason, change)


def _check(verdict: Verdict, table_reason: str | None, change: str | None) -> Line:
    detail, mark = verdict.detail, verdict_mark(verdict.passed)
    if verdict.kind == "audit" and verdict.passed is not None and not detail.startswith("0 "):
        # Beside flagged rows, the count of pairs adds nothing.
        detail = detail.partition("; ")[0]
    if verdict.passed is None and verdict.reason == table_reason:
        detail = "not checked"
    elif verdict.muted or verdict.muted_rows:
        detail += "; muted" if verdict.muted else f"; {verdict.muted_rows:,} muted"
    if verdict.passed is False and verdict.severity == "warn":
        mark = Text("warn", "yellow")
    news = Text(f"  ({'new' if change == 'broken' else change})" if change else "", "dim")
    label = wording.plain_label(verdict.label)
    return short_id(verdict.finding_id), mark, label, Text(printable(detail)) + news


def print_changes(outcomes: Sequence[TableOutcome], top: int, *, named: bool = False) -> None:
    """Print the alerts, and then what else got worse. `named` puts its table before each."""
    alerts: list[Line] = []
    others: list[Line] = []
    for outcome in outcomes:
        table = [outcome.result.table_name] * named
        for alert, finding_id, words in _news(outcome):
            (alerts if alert else others).append((short_id(finding_id), *table, *words))
    print_section("Alerts", alerts, style="bold red")
    print_section("Other changes" if alerts else "Changes", others, top, len(others))


def _news(outcome: TableOutcome) -> Iterator[tuple[bool, str, Line]]:
    result, published = outcome.result, outcome.published
    alerts = {each.finding_id: each for each in published.changes if each.severity == "alert"}
    for metric in result.watch.unusual if result.watch else ():
        finding_id = metric.subject.finding_id(result.source, result.table_name)
        alert = alerts.get(finding_id)
        if finding_id not in published.muted:
            yield bool(alert), finding_id, [(alert or metric).detail or metric.label]
    checked = {each.label for each in published.verdicts if each.passed is False}
    faulty = {name for each in alerts.values() for name in each.columns}
    for news in sorted(_changes(outcome), key=lambda each: each.priority):
        echoes = news.label in checked or not faulty.isdisjoint(news.columns)
        is_alert = news.severity == "alert"
        if news.kind in _TOLD_APART or (news.kind == "table" and result.reason):
            continue
        if is_alert or news.kind not in KINDS or not (echoes or news.change in _ROUTINE):
            yield is_alert, news.finding_id, [wording.plain_label(news.label), wording.change(news)]


def has_news(outcome: TableOutcome) -> bool:
    return any(_news(outcome))


def _changes(outcome: TableOutcome) -> Sequence[Change]:
    """In a table's first result everything is new, so nothing is news."""
    return () if outcome.published.first else outcome.published.changes


def all_clear(outcome: TableOutcome) -> str:
    """Say in one line what was looked at and found in order."""
    verdicts, watch = outcome.published.verdicts, outcome.result.watch
    sentences = []
    if verdicts and not any(_checks(outcome)):
        count = len(verdicts)
        sentences.append("Its check passes." if count == 1 else f"All {count:,} checks pass.")
    alerted = has_news(outcome) or any(each.severity == "alert" for each in _changes(outcome))
    if watch and any(each.expected_high is not None for each in watch.metrics):
        basis = f"by the days of {watch.time_column}" if watch.time_column else "by earlier runs"
        if watch.unusual:
            sentences.append(f"The table is judged {basis}.")
        elif not alerted:
            sentences.append(f"Nothing is unusual, {basis}.")
    return " ".join([*sentences, routine_changes([outcome])]).strip()


def routine_changes(outcomes: Sequence[TableOutcome]) -> str:
    changes = (each for outcome in outcomes for each in _changes(outcome))
    counts = Counter[str](each.change for each in changes if each.kind in KINDS)
    parts = [f"{counts[name]:,} {name}" for name in _ROUTINE if counts[name]]
    return f"Laws since the last run: {listed(parts)}." if parts else ""
