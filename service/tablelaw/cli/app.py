"""The `tablelaw` command."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Literal

import typer

from tablelaw.errors import escaped, in_our_words
from tablelaw.scratch import remove_abandoned_folders

_PANELS = {
    "Explore": ("demo", "profile", "audit", "reduce", "normalize"),
    "Run every night": ("init", "check", "run", "serve"),
    "Read and triage": ("sql", "explain", "accept", "mute", "report", "export"),
    "Upkeep": ("migrate", "prune", "schema"),
}
# Any other command is in the module of its own name.
_MODULES = {
    **dict.fromkeys(("check", "init", "schema"), "setup"),
    **dict.fromkeys(("accept", "mute"), "triage"),
    **dict.fromkeys(("migrate", "prune"), "upkeep"),
}
_EXAMPLES = {
    "demo": "",
    "profile": "postgresql://reader@localhost/shop 'public.order*'",
    "audit": "payments.csv --amount total --date paid_on --party vendor",
    "reduce": "loans.csv --decision approved",
    "normalize": "orders.csv --max-error 0.01",
    "init": "postgresql://reader@localhost/shop",
    "check": "-c tablelaw.yml",
    "run": "nightly --date 2026-03-01",
    "serve": "--workers 4",
    "sql": '"SELECT table_name, label FROM current_rules WHERE NOT passed"',
    "explain": "2b0be4d4 --rows 20",
    "accept": "2b0be4d4 --max-error 0.01",
    "mute": '7a526fda --expires 30d --reason "Being mended"',
    "report": "-o report.html",
    "export": "2b0be4d4 -o rows.xlsx",
    "migrate": "--store postgresql://owner@localhost/meta",
    "prune": "--older-than 90d",
    "schema": "> tablelaw.schema.json",
}


def _app(only: str | None = None) -> typer.Typer:
    """Given a command's name, it loads no other command."""
    app = typer.Typer(
        help="Find the rules that a database's tables obey, and the rows that break them.",
        epilog="Start with `tablelaw demo`, or with `tablelaw profile SOURCE` on your own data.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(set_up_logging)
    for panel, names in _PANELS.items():
        for name in names:
            if name == only or only not in _EXAMPLES:
                command = getattr(import_module(f"tablelaw.cli.{_MODULES.get(name, name)}"), name)
                example = f"Example: tablelaw {name} {_EXAMPLES[name]}"
                app.command(rich_help_panel=panel, epilog=example)(command)
    return app


def __getattr__(name: str) -> typer.Typer:
    """`app` has all the commands."""
    if name != "app":
        raise AttributeError(name)
    return _app()


class _MessageOnly(logging.Formatter):
    """Leaves out tracebacks, whose text may quote a row or a password."""

    def format(self, record: logging.LogRecord) -> str:
        return escaped(record.getMessage())


def set_up_logging(
    log_format: Annotated[
        Literal["text", "json"], typer.Option(help="Warnings in words, or every event as JSON.")
    ] = "text",
) -> None:
    if log_format == "json":
        from tablelaw.runner.logs import log_as_json

        log_as_json()
        return
    handler = logging.StreamHandler()
    handler.setFormatter(_MessageOnly())
    handler.addFilter(logging.Filter("tablelaw"))
    logging.basicConfig(handlers=[handler])


def _tune_process() -> None:
    """Choices that suit a short process of our own, and so are not made for Python callers."""
    # Collecting during the imports would take a quarter of a small table's time.
    gc.set_threshold(1_000_000)
    # Nothing here multiplies matrices, and the kernels' scratch arrays are sparse.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    # Looking for pydantic's plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")


def _exit_at_once(statuses: Sequence[object]) -> None:
    """Skip freeing every object and unloading every library, once all else is cleaned up."""
    gc.freeze()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
    if statuses and isinstance(statuses[0], int):
        os._exit(statuses[0])


def main() -> None:
    statuses: list[object] = []
    # The first to be registered is the last to run.
    atexit.register(_exit_at_once, statuses)
    try:
        _run()
    except SystemExit as exiting:
        statuses.append(exiting.code)
        raise


def _run() -> None:
    _tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Labels hold arrows, which cron's ASCII locale cannot spell.
        sys.stdout.reconfigure(encoding="utf-8")
    # A job that is told to stop cancels its query and records that, as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    remove_abandoned_folders()
    try:
        try:
            _app(*sys.argv[1:2])()
        finally:
            # A short output is still in its buffer, and a full disk shows only now.
            with suppress(BrokenPipeError):
                print(end="", flush=True)
    except Exception as caught:
        # Python's own exit status, 1, would claim that a check had failed.
        error = in_our_words(caught)
        with suppress(OSError):
            print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
