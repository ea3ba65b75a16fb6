"""A finding's meaning and its offending rows, for `tablelaw explain`."""

from collections.abc import Sequence
from dataclasses import asdict

from rich.text import Text

from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.cli import wording
from tablelaw.cli.console import Line, out, print_grid, printable
from tablelaw.findings.history import StoredFinding
from tablelaw.findings.identity import Subject
from tablelaw.runner.explain import Example, Explanation
from tablelaw.runner.recipe import Recipe
from tablelaw.words import counted, listed, shortened


def meaning(finding: StoredFinding, audit: AuditSettings | None, equal: Sequence[str]) -> str:
    if audit is not None:
        return _meaning_under_tolerance(finding.subject, audit, equal)
    columns, dependent = listed(finding.subject.columns), finding.subject.dependent
    aside = " Rows with a NULL in these columns are set aside." * (finding.nulls == "ignore")
    if dependent is None:
        return f"No two rows should have the same {columns or 'values'}.{aside}"
    rows = f"Rows with the same {columns}" if columns else "All rows"
    return f"{rows} should have the same {dependent}.{aside}"


def _meaning_under_tolerance(subject: Subject, audit: AuditSettings, equal: Sequence[str]) -> str:
    same = [name for name in subject.columns if name in (*equal, *audit.same)]
    close = [_closeness(name, audit) for name in subject.columns if name not in same]
    rows = "Rows" if subject.columns else "All rows"
    rows += f" with the same {listed(same)}" * bool(same)
    rows += f" that are close in {listed(close)}" * bool(close)
    if subject.dependent is None:
        return f"{rows} should be close in every column."
    if subject.dependent in equal:
        outcome = f"have the same {subject.dependent}"
    else:
        outcome = f"be close in {_closeness(subject.dependent, audit)}"
    if subject.kind != "audit":
        return f"{rows} should {outcome}. A missing value is close only to another."
    return f"{rows} should {outcome}. A row is flagged when it stands out from most such rows."


def _closeness(column: str, audit: AuditSettings) -> str:
    own = audit.tolerances.get(column)
    if own is not None and own.within is not None:
        return f"{column} (within {str(own.within).removesuffix(', 0:00:00')})"
    if own is not None and own.absolute is not None:
        return f"{column} (within {own.absolute:f})"
    share = audit.tolerance if own is None or own.relative is None else own.relative
    return f"{column} (within {(100 * share).normalize():f}%)"


def print_explanation(
    finding: StoredFinding, recipe: Recipe, audit: AuditSettings | None, told: Explanation
) -> None:
    kind = finding.subject.kind.replace("_", " ")
    kind += f" {finding.audit}" * (finding.audit is not None)
    place = f"  {kind} of {finding.table_name}, job {finding.job}, {recipe.run_date}"
    out.print(Text.assemble((printable(finding.subject.label), "bold"), (printable(place), "dim")))
    out.print(printable(meaning(finding, audit, told.equal)))
    if recipe.table.where:
        out.print(printable(f"Only rows where {recipe.table.where} are read."))
    if (now := _state_now(finding, told)) is not None:
        out.print(now)
    if told.examples:
        _print_examples(told.examples)
    if told.sql is not None:
        noun = "row" if audit is None else "pair"
        out.print(f"\nThis lists every violating {noun}:", style="cyan")
        for line in f"{told.sql};".split("\n"):
            out.print(printable(line.rstrip()), soft_wrap=True)


def _state_now(finding: StoredFinding, told: Explanation) -> str | None:
    if told.audit is not None:
        return f"Now: {wording.audit(told.audit)}."
    if (pairs := told.pairs) is not None:
        differing = wording.differing_pairs(pairs.violating_pairs, pairs.close_pairs)
        return f"Now: {counted(pairs.violating_rows, 'row')} set aside; {differing}."
    if told.violating_rows is None:
        return None
    verb = "breaks" if told.violating_rows == 1 else "break"
    now = f"Now {told.violating_rows:,} of {counted(told.compared_rows or 0, 'row')} {verb} it"
    moved = finding.violating_rows not in (None, told.violating_rows)
    return f"{now}; the run found {finding.violating_rows:,}." if moved else f"{now}."


def _print_examples(examples: Sequence[Example]) -> None:
    columns = [Text(printable(name), "cyan") for name in examples[0].values]
    out.print()
    print_grid([[Text(), *columns], *(line for e in examples for line in _lines(e))], indent=2)
    agreed = [
        (
            f"{wording.row_name(example.row_key)} and {wording.row_name(example.witness_key)}",
            ", ".join(example.agree_set) or "nothing",
        )
        for example in examples
        if example.agree_set is not None
    ]
    if agreed:
        out.print("\nEach pair is close in:", style="cyan")
        print_grid(agreed, indent=2)


def _lines(example: Example) -> list[Line]:
    cells = [
        Text(printable(shortened(value)), "bold" * (value != example.witness_values[name]))
        for name, value in example.values.items()
    ]
    witness = [f"  against {wording.row_name(example.witness_key)}"]
    witness += map(shortened, example.witness_values.values())
    return [
        [wording.row_name(example.row_key), *cells],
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
        "meaning": meaning(finding, audit, told.equal),
        "violating_rows": (told.pairs or told).violating_rows,
        "compared_rows": told.compared_rows,
        **{name: getattr(told.audit or told.pairs, name, None) for name in counts},
        "examples": [asdict(example) for example in told.examples],
        "sql": told.sql,
    }
