"""A finding's meaning and its offending rows, for `tablelaw explain`."""

from dataclasses import asdict

from rich.text import Text

from tablelaw.cli import wording
from tablelaw.cli.console import Line, counted, out, print_grid, printable
from tablelaw.config.audits import AuditSettings
from tablelaw.findings.history import StoredFinding
from tablelaw.jobs.explain import Example, Explanation
from tablelaw.jobs.recipe import Recipe


def meaning(finding: StoredFinding, audit: AuditSettings | None) -> str:
    subject = finding.subject
    columns, dependent = wording.listed(subject.columns), subject.dependent
    if audit is None:
        aside = " Rows with a NULL in these columns are set aside." * (finding.nulls == "ignore")
        if dependent is None:
            return f"No two rows should have the same {columns or 'values'}.{aside}"
        rows = f"Rows with the same {columns}" if columns else "All rows"
        return f"{rows} should have the same {dependent}.{aside}"
    close = wording.listed([_closeness(name, audit) for name in audit.determinant])
    same = f" with the same {wording.listed(audit.same)}" if audit.same else ""
    rows = f"Rows{same} that are close in {close}" if close else "All rows"
    outcome = "every column" if dependent is None else _closeness(dependent, audit)
    flags = " A row is flagged when it lies far from the median of the rows close to it."
    return f"{rows} should be close in {outcome}." + flags * (subject.kind == "audit")


def _closeness(column: str, audit: AuditSettings) -> str:
    own = audit.tolerances.get(column)
    if own is not None and own.relative is None:
        return f"{column} (within {own.within if own.absolute is None else own.absolute})"
    share = audit.tolerance if own is None or own.relative is None else own.relative
    return f"{column} (within {(100 * share).normalize():f}%)"


def print_meaning(finding: StoredFinding, recipe: Recipe, audit: AuditSettings | None) -> None:
    kind = finding.subject.kind.replace("_", " ")
    place = f"  {kind} of {finding.table_name}, job {finding.job}, {recipe.run_date}"
    out.print(Text.assemble((printable(finding.subject.label), "bold"), (printable(place), "dim")))
    out.print(printable(meaning(finding, audit)))
    if recipe.table.where:
        out.print(printable(f"Only rows where {recipe.table.where} are read."))


def print_explanation(finding: StoredFinding, told: Explanation) -> None:
    if told.audit is not None:
        out.print(f"Now: {wording.audit(told.audit)}.")
    elif told.violating_rows is not None:
        verb = "breaks" if told.violating_rows == 1 else "break"
        now = f"Now {told.violating_rows:,} of {counted(told.compared_rows or 0, 'row')} {verb} it"
        moved = finding.violating_rows not in (None, told.violating_rows)
        out.print(f"{now}; the run found {finding.violating_rows:,}." if moved else f"{now}.")
    if told.examples:
        columns = [Text(printable(name), "cyan") for name in told.examples[0].values]
        agreed = [Text("close in", "cyan")] * (told.examples[0].agree_set is not None)
        lines = [line for example in told.examples for line in _lines(example)]
        out.print()
        print_grid([[Text(), *columns, *agreed], *lines], indent=2)
    if told.sql is not None:
        listed = "row" if told.violating_rows is not None else "pair"
        out.print(f"\nThis lists every violating {listed}:", style="cyan")
        for line in f"{told.sql};".split("\n"):
            out.print(printable(line.rstrip()), soft_wrap=True)


def _lines(example: Example) -> list[Line]:
    cells = [
        Text(printable(wording.shortened(value)), "bold" * (value != example.witness_values[name]))
        for name, value in example.values.items()
    ]
    agreed = [] if example.agree_set is None else [", ".join(example.agree_set) or "nothing"]
    witness = [f"  against {wording.row_name(example.witness_key)}"]
    witness += map(wording.shortened, example.witness_values.values())
    return [
        [wording.row_name(example.row_key), *cells, *agreed],
        [Text(printable(text), "dim") for text in witness],
    ]


def explanation_document(
    finding: StoredFinding, audit: AuditSettings | None, told: Explanation
) -> dict[str, object]:
    counts = ("close_pairs", "violating_pairs", "flagged_rows")
    return {
        "finding_id": finding.finding_id,
        "kind": finding.subject.kind,
        "label": finding.subject.label,
        "table_name": finding.table_name,
        "meaning": meaning(finding, audit),
        "violating_rows": told.violating_rows,
        "compared_rows": told.compared_rows,
        **{name: getattr(told.audit, name, None) for name in counts},
        "examples": [asdict(example) for example in told.examples],
        "sql": told.sql,
    }
