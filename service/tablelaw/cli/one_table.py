"""What `reduce` and `normalize` share: their common options, and the run on one table."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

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
    from tablelaw.advice.settings import split_names

    return None if text is None else split_names(text)


@dataclass(frozen=True, slots=True)
class RunOptions:
    """Where the table is read, with which limits, and whether the result is kept."""

    store: StoreOption = None
    engine: options.EngineOption = "auto"
    where: options.WhereOption = None
    exclude: options.ExcludeOption = None
    memory: options.MemoryOption = None
    time_per_table: options.TimeOption = None
    delimiter: options.DelimiterOption = None
    encoding: options.EncodingOption = None
    header: options.HeaderOption = None
    null: options.NullOption = None

    def analyse(self, job: str, source: str, table: str | None, **asked: object) -> "TableResult":
        """`asked` are the settings of the table that say what to find."""
        from tablelaw.cli.console import progress_line
        from tablelaw.runner.ad_hoc import ad_hoc_config, analyse_one, one_table
        from tablelaw.runner.control import RunControl, TableOutcome

        reading = options.given(
            delimiter=self.delimiter, encoding=self.encoding, header=self.header, null=self.null
        )
        limits = options.given(memory=self.memory, time_per_table=self.time_per_table)
        of_job = options.given(engine=self.engine, limits=limits, discovery=False)
        of_table = options.given(where=self.where, exclude=self.exclude, **asked)
        outcomes: list[TableOutcome] = []
        with progress_line() as progress:
            control = RunControl(progress, outcomes.append)
            if self.store is None:
                return analyse_one(source, table, control=control, **reading, **of_job, **of_table)
            from tablelaw.runner.run import run_job
            from tablelaw.sources.opening import open_source

            located = options.source_settings(source, **reading)
            entry = {"name": str(one_table(open_source(located), table or "*")), **of_table}
            config = ad_hoc_config(job, located, self.store, [entry], **of_job)
            run_job(config, job, control=control, ad_hoc=True)
        return outcomes[-1].result


def with_run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of RunOptions in place of the command's first parameter."""
    _, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(RunOptions).parameters

    @wraps(command)
    def gathering(**given: Any) -> None:
        run = RunOptions(**{name: given.pop(name) for name in shared})
        command(run, **given)

    gathering.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return gathering
