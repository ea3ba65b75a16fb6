"""What `reduce` and `normalize` share: their common options, and the run on one table."""

from typing import TYPE_CHECKING, Annotated

import typer

from tablelaw.cli import options

if TYPE_CHECKING:
    from tablelaw.findings.tables import TableResult

TableArgument = Annotated[str | None, typer.Argument(help="Needed if the source has several.")]
StoreOption = Annotated[
    str | None, typer.Option(metavar="URL", help="Also keep the result in this metadata store.")
]
TopOption = Annotated[int, typer.Option(min=1, help="Lines to print of each kind.")]


def names(text: str | None) -> tuple[str, ...] | None:
    from tablelaw.config.decisions import split_names

    return None if text is None else split_names(text)


def analyse(
    job: str,
    source: str,
    table: str | None,
    store: str | None,
    *,
    reading: dict[str, object],
    of_job: dict[str, object],
    of_table: dict[str, object],
) -> "TableResult":
    """The options are those of the source, of the job and of the table."""
    from tablelaw.cli.console import progress_line
    from tablelaw.jobs.ad_hoc import ad_hoc_config, analyse_one, one_table
    from tablelaw.jobs.control import RunControl, TableOutcome

    outcomes: list[TableOutcome] = []
    with progress_line() as progress:
        control = RunControl(progress, outcomes.append)
        if store is None:
            settings = reading | of_job | of_table
            return analyse_one(source, table, control=control, discovery=False, **settings)
        from tablelaw.jobs.run import run_job
        from tablelaw.sources.opening import open_source

        located = options.source_settings(source, **reading)
        entry = {"name": str(one_table(open_source(located), table or "*")), **of_table}
        config = ad_hoc_config(job, located, store, [entry], discovery=False, **of_job)
        run_job(config, job, control=control, ad_hoc=True)
    return outcomes[-1].result
