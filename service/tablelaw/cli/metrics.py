"""`tablelaw explain` for a metric."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from rich.text import Text

from tablelaw.cli.console import Line, out, print_grid, printable
from tablelaw.cli.documents import print_json
from tablelaw.config.jobs import Config
from tablelaw.findings.history import StoredFinding
from tablelaw.findings.metrics import Metric
from tablelaw.runner.control import RunControl
from tablelaw.runner.explain import read_again
from tablelaw.runner.recipe import recipe_from
from tablelaw.store.connection import Store
from tablelaw.store.metrics import latest_periods, new_categories
from tablelaw.watch.search.metrics import METRICS
from tablelaw.watch.step import revealed_categories
from tablelaw.words import counted, percent, quoted_value


def explain_metric(
    store: Store, finding: StoredFinding, config: Config | None, count: int, as_json: bool
) -> None:
    """List the latest periods. The source is read only for categories, which are not stored."""
    periods = latest_periods(store, finding, count)
    new: dict[str, int] = {}
    if digests := new_categories(store, finding):
        new = read_again(
            finding,
            recipe_from(finding, config),
            RunControl(),
            lambda table, _: revealed_categories(table, periods[-1], digests, finding.digest),
        )
    label, meaning = finding.subject.label, METRICS[periods[-1].metric].meaning
    if as_json:
        about = {"finding_id": finding.finding_id, "kind": "metric", "label": label}
        listed = [asdict(each) | {"period": each.period.isoformat()} for each in periods]
        more = {"meaning": meaning, "periods": listed, "new_categories": new}
        print_json(about | {"table_name": finding.table_name} | more)
        return
    place = f"  metric of {finding.table_name}, job {finding.job}"
    out.print(Text.assemble((printable(label), "bold"), (printable(place), "dim")))
    out.print(meaning)
    for text, rows in new.items():
        out.print(
            Text(printable(f"{quoted_value(text)} is new, and is in {counted(rows, 'row')}."))
        )
    out.print()
    print_grid(list(_lines(periods)), indent=2)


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
