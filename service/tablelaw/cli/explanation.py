"""A finding's meaning and its violating rows, for `tablelaw explain`."""

from collections.abc import Sequence
from dataclasses import asdict

from rich.text import Text

from tablelaw.cli.console import Line, out, print_grid, printable
from tablelaw.cli.wording import plain_label
from tablelaw.findings.audits import differing_pairs
from tablelaw.findings.explanations import Example, Explanation
from tablelaw.findings.history import StoredFinding
from tablelaw.laws.registry import KINDS
from tablelaw.runner.recipe import Recipe
from tablelaw.words import counted, row_name, shortened


def print_explanation(finding: StoredFinding, recipe: Recipe, told: Explanation) -> None:
    kind = "law" if finding.subject.kind in KINDS else finding.subject.kind
    kind += f" {name}" if (name := finding.audit or (finding.rule and finding.rule.name)) else ""
    place = f"  {kind} of {finding.table_name}, job {finding.job}, {recipe.run_date}"
    out.print(
        Text.assemble((printable(plain_label(told.label)), "bold"), (printable(place), "dim"))
    )
    out.print(printable(told.meaning))
    for where in filter(None, (recipe.table.where, finding.rule and finding.rule.where)):
        out.print(printable(f"Only rows where {where} are read."))
    if (now := _state_now(finding, told)) is not None:
        out.print(printable(now))
    if told.missing_keys:
        out.print("\nThe commonest missing keys:", style="cyan")
        lines = [[*map(shortened, key.values()), counted(n, "row")] for key, n in told.missing_keys]
        print_grid(lines, indent=2)
    if told.examples:
        _print_examples(told.examples)
    if told.sql is not None and told.examples:
        out.print("\nWith --sql, this command prints a query that lists them all.", style="dim")


def _state_now(finding: StoredFinding, told: Explanation) -> str | None:
    if detail := told.audit.detail if told.audit else told.detail:
        return f"Now: {detail}."
    if told.violating_rows is None:
        return None
    if told.close_pairs is not None:
        differing = differing_pairs(told.violating_pairs or 0, told.close_pairs)
        return f"Now: {counted(told.violating_rows, 'row')} set aside; {differing}."
    verb = "breaks" if told.violating_rows == 1 else "break"
    now = f"Now {told.violating_rows:,} of {counted(told.compared_rows or 0, 'row')} {verb} it"
    moved = finding.violating_rows not in (None, told.violating_rows)
    return f"{now}; the run found {finding.violating_rows:,}." if moved else f"{now}."


def _print_examples(examples: Sequence[Example]) -> None:
    columns = [
        Text(printable(name), "cyan") for name in (*examples[0].values, *examples[0].context)
    ]
    out.print()
    print_grid([[Text(), *columns], *(line for e in examples for line in _lines(e))], indent=2)
    agreed = [
        (
            f"{row_name(example.row_key)} and {row_name(example.witness_key)}",
            ", ".join(example.agree_set) or "nothing",
        )
        for example in examples
        if example.agree_set is not None and example.witness_key is not None
    ]
    if agreed:
        out.print("\nEach pair is close in:", style="cyan")
        print_grid(agreed, indent=2)


def _lines(example: Example) -> list[Line]:
    cells = [
        Text(printable(shortened(value)), "bold" * (value != example.witness_values[name]))
        for name, value in example.values.items()
    ]
    own: Line = [row_name(example.row_key), *cells, *map(shortened, example.context.values())]
    if example.witness_key is None and example.witness_values == example.values:
        return [own]
    other = "expected" if example.witness_key is None else "against"
    witness = [f"  {other} {row_name(example.witness_key or {})}"]
    witness += map(shortened, example.witness_values.values())
    witness += (shortened(example.witness_context.get(name, "")) for name in example.context)
    return [own, [Text(printable(text), "dim") for text in witness]]


def explanation_document(finding: StoredFinding, told: Explanation) -> dict[str, object]:
    same = "label meaning violating_rows compared_rows close_pairs violating_pairs detail"
    return {
        "finding_id": finding.finding_id,
        "kind": finding.subject.kind,
        "table_name": finding.table_name,
        **{name: getattr(told, name) for name in same.split()},
        "flagged_rows": told.audit and told.audit.flagged_rows,
        "examples": [asdict(example) for example in told.examples],
        "missing_keys": [{"values": key, "rows": rows} for key, rows in told.missing_keys],
        "sql": told.sql,
    }
