"""`tablelaw reduce`."""

from typing import Annotated, Literal

import typer

from tablelaw.cli import one_table, options
from tablelaw.errors import UsageError

_MORE = "Further analyses"


@one_table.with_run_options
def reduce(
    run: one_table.RunOptions,
    source: options.SourceArgument,
    table: one_table.TableArgument = None,
    decision: Annotated[
        str | None,
        typer.Option("--decision", "-d", metavar="COLUMN", help="The outcome to explain."),
    ] = None,
    conditions: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="What may explain it.", show_default="the rest"),
    ] = None,
    criterion: Annotated[
        Literal["positive_region", "generalized_decision", "jaccard", "liang"],
        typer.Option(help="What a reduct must preserve."),
    ] = "positive_region",
    missing: Annotated[
        Literal["value", "wildcard"], typer.Option(help="NULL is a value, or may be any.")
    ] = "value",
    reducts: Annotated[
        Literal["all", "greedy"], typer.Option(help="All reducts, or one quickly.")
    ] = "all",
    max_reducts: Annotated[int, typer.Option(help="Stop at this many.")] = 1000,
    guide: Annotated[
        Literal["gamma", "r", "rn", "jaccard", "liang"] | None,
        typer.Option(help="The measure by which the greedy search chooses."),
    ] = None,
    cut: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=CUTS", help="Such as age=18,65, or supervised or none."),
    ] = None,
    rules: Annotated[
        Literal["short", "full", "all", "none"],
        typer.Option(help="Shortened rules, unshortened ones, or every reduct of every row."),
    ] = "short",
    max_rules: Annotated[int, typer.Option(help="Stop at this many.")] = 1000,
    tree: Annotated[
        bool, typer.Option("--tree", help="Grow a decision tree.", rich_help_panel=_MORE)
    ] = False,
    tree_max_error: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE", help="Leave out nearly determined columns.", rich_help_panel=_MORE
        ),
    ] = None,
    associations: Annotated[
        bool, typer.Option("--associations", help="Find association rules.", rich_help_panel=_MORE)
    ] = False,
    min_support: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE",
            help="The rows that must bear a rule out.",
            show_default="0.05",
            rich_help_panel=_MORE,
        ),
    ] = None,
    min_confidence: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE",
            help="How sure a rule must be.",
            show_default="0.95",
            rich_help_panel=_MORE,
        ),
    ] = None,
    distance: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B,...", help="Give two or more sets.", rich_help_panel=_MORE),
    ] = None,
    output_format: Annotated[
        Literal["table", "json", "sql"],
        typer.Option("--format", help="For people, for programs, or the rules as SQL CASE."),
    ] = "table",
    top: one_table.TopOption = 10,
) -> None:
    """Find which columns decide an outcome, by which rules, and where rows disagree."""
    from tablelaw.advice.settings import DecisionSettings
    from tablelaw.cli.advice import print_case, print_decision

    if output_format == "sql" and (decision is None or rules == "none"):
        raise UsageError("--format sql prints decision rules, so it needs --decision and rules.")
    thresholds = options.given(min_support=min_support, min_confidence=min_confidence)
    settings = options.given(
        decision=decision,
        conditions=one_table.names(conditions),
        criterion=criterion,
        missing=missing,
        reducts="greedy" if output_format == "sql" else reducts,
        max_reducts=max_reducts,
        guide=guide,
        cuts=dict(map(_cuts, cut or ())),
        rules=rules,
        max_rules=max_rules,
        tree=options.given(max_error=tree_max_error) or tree,
        associations=thresholds or associations,
        distances=[one_table.names(columns) for columns in distance or ()],
    )
    result = run.analyse("reduce", source, table, decisions=[DecisionSettings.checked(settings)])
    if output_format == "sql":
        print_case(result)
    else:
        print_decision(result, as_json=output_format == "json", top=top, chosen=bool(conditions))


def _cuts(option: str) -> tuple[str, object]:
    column, _, cuts = option.rpartition("=")
    if not column:
        raise UsageError("Write --cut as COLUMN=CUTS, such as age=18,65 or age=supervised.")
    return column, cuts if cuts in ("supervised", "none") else cuts.split(",")
