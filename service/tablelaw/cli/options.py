"""The arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tablelaw.errors import UsageError

if TYPE_CHECKING:
    from tablelaw.sources.settings import SourceSettings

DEFAULT_CONFIG = Path("tablelaw.yml")
_FILES = "Reading a CSV file"

SourceArgument = Annotated[
    str,
    typer.Argument(help="A Postgres or Spark URL, a DuckDB or data file, or a folder."),
]
FindingArgument = Annotated[str, typer.Argument(help="A finding's id, or its first characters.")]
ConfigOption = Annotated[
    Path, typer.Option("--config", "-c", metavar="FILE", help="The configuration.")
]
OptionalConfig = Annotated[
    Path | None,
    typer.Option(
        "--config",
        "-c",
        metavar="FILE",
        help="Use this configuration's store.",
        show_default="tablelaw.yml, if it is here",
    ),
]
StoreOption = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="The metadata store.", show_default="sqlite:///tablelaw.sqlite"
    ),
]
FormatOption = Annotated[
    Literal["table", "json"], typer.Option("--format", help="For people, or for programs.")
]
EngineOption = Annotated[
    Literal["auto", "hybrid", "pushdown"],
    typer.Option(help="Count in memory (hybrid), in the database (pushdown), or by size."),
]
WhereOption = Annotated[str | None, typer.Option(metavar="SQL", help="A filter on the rows.")]
KeyOption = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Name rows by this; repeatable.")
]
EvidenceOption = Annotated[
    Literal["keys", "values"], typer.Option(help="Whether cell values may be stored.")
]
ExcludeOption = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Leave this out; repeatable.")
]
MemoryOption = Annotated[
    str | None, typer.Option(metavar="SIZE", help="For one table.", show_default="4GB")
]
TimeOption = Annotated[
    str | None, typer.Option(metavar="DURATION", help="For one table.", show_default="30m")
]
DelimiterOption = Annotated[str | None, typer.Option(help="The separator.", rich_help_panel=_FILES)]
EncodingOption = Annotated[
    str | None, typer.Option(help="utf-8, utf-16 or latin-1.", rich_help_panel=_FILES)
]
HeaderOption = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Are the columns named?", rich_help_panel=_FILES),
]
NullOption = Annotated[
    str | None, typer.Option(help="The text that stands for NULL.", rich_help_panel=_FILES)
]


def given(**options: object) -> dict[str, object]:
    """The options that were set, so that the settings' own defaults apply to the rest."""
    return {name: value for name, value in options.items() if value is not None}


def source_settings(url: str, **options: object) -> "SourceSettings":
    from tablelaw.sources.settings import SourceSettings

    return SourceSettings.checked(given(url=url, **options))


def store_url(store: str | None, config: Path | None) -> str:
    """The store named by `--store` or by `-c`, else the default one."""
    if store is not None and config is not None:
        raise UsageError("Give --store or -c, not both.")
    if config is not None:
        from tablelaw.config.loading import load_config

        return load_config(config).store
    from tablelaw.config.jobs import DEFAULT_STORE

    return store or DEFAULT_STORE


def name_default_store(store: str | None) -> None:
    """Say where a command without a configuration has put its results."""
    from tablelaw.cli.console import err

    if store is None:
        err.print("The results are in the store tablelaw.sqlite.", style="dim")
