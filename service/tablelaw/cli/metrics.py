"""The watch on the terminal: a table's section, and `explain` for a metric."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from rich.text import Text

from tablelaw.cli.console import Line, out, print_grid, printable
from tablelaw.findings.history import StoredFinding
from tablelaw.findings.metrics import Metric
from tablelaw.watch.search.metrics import METRICS
from tablelaw.words import percent


def print_metric(finding: StoredFinding, periods: Sequence[Metric]) -> None:
    place = f"  metric of {finding.table_name}, job {finding.job}"
    out.print(Text.assemble((printable(finding.subject.label), "bold"), (printable(place), "dim")))
    out.print(METRICS[periods[-1].metric].meaning, end="\n\n")
    print_grid(list(_lines(periods)), indent=2)


def metric_document(finding: StoredFinding, periods: Sequence[Metric]) -> dict[str, object]:
    return {
        "finding_id": finding.finding_id,
        "kind": "metric",
        "table_name": finding.table_name,
        "label": finding.subject.label,
        "meaning": METRICS[periods[-1].metric].meaning,
        "periods": [asdict(each) | {"period": each.period.isoformat()} for each in periods],
    }


def _lines(periods: Sequence[Metric]) -> Iterator[Line]:
    yield [Text(name, "cyan") for name in ("period", "value", "expected", "")]
    for each in periods:
        ends = (each.expected_low, each.expected_high)
        band = " to ".join(_figure(each, end) for end in ends if end is not None)
        remark = Text(printable(each.detail or "unusual" * each.unusual), "red")
        yield str(each.period), _figure(each, each.value), band, remark


def _figure(metric: Metric, value: float) -> str:
    if METRICS[metric.metric].scale == "share":
        return percent(value)
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
