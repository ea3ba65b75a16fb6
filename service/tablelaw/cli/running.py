"""Runs jobs on the terminal: progress while they work, and each table's outcome."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any

from tablelaw.cli.console import err, out, printable, progress_line
from tablelaw.cli.documents import print_json, table_document
from tablelaw.cli.summary import print_between_tables, print_summary
from tablelaw.config.jobs import Config
from tablelaw.errors import ExitStatus, StoppedError, TablelawError
from tablelaw.findings.row_names import renamed
from tablelaw.runner.control import RunControl, TableOutcome
from tablelaw.runner.run import run_job


@dataclass(slots=True)
class Terminal:
    as_json: bool = False
    top: int = 10
    finished: Callable[[TableOutcome], None] = lambda _outcome: None
    _documents: list[dict[str, Any]] = field(default_factory=list)

    def run_jobs(
        self,
        config: Config,
        names: Sequence[str],
        run_date: date | None = None,
        ad_hoc: bool = False,
    ) -> ExitStatus:
        """One failing job does not stop the others."""
        statuses = []
        for name in names:
            try:
                statuses.append(self._run(config, name, run_date, ad_hoc))
            except TablelawError as error:
                if len(names) == 1 or isinstance(error, StoppedError):
                    raise
                _complain(name, str(error))
                statuses.append(error.exit_status)
        if self.as_json:
            print_json({"exit_status": max(statuses), "tables": self._documents})
        return max(statuses)

    def _run(self, config: Config, name: str, run_date: date | None, ad_hoc: bool) -> ExitStatus:
        # A configured job's output lands in logs, so it shows no more than the store gets.
        values = ad_hoc or config.job(name).evidence == "values"

        def finished(table: TableOutcome) -> None:
            self.finished(table)
            table = _as_shown(table, values, real_keys=ad_hoc)
            if self.as_json:
                self._documents.append({"job": name, **_document(table, values)})
            else:
                several = control.table_count > 1
                print_summary(
                    table, values=values, top=self.top, nightly=not ad_hoc, several=several
                )

        def related(tables: Sequence[TableOutcome]) -> None:
            tables = [_as_shown(table, values, real_keys=ad_hoc) for table in tables]
            if not self.as_json:
                print_between_tables(tables, values=values, top=self.top, nightly=not ad_hoc)
                return
            documents = {
                each["table_name"]: each for each in self._documents if each["job"] == name
            }
            for table in tables:
                own, more = documents[table.result.table_name], _document(table, values)
                own |= {key: more[key] for key in ("status", "reason")}
                own |= {key: [*own[key], *more[key]] for key in ("laws", "suspects", "changes")}

        with progress_line() as progress:
            control = RunControl(progress, finished, related)
            outcome = run_job(config, name, run_date=run_date, control=control, ad_hoc=ad_hoc)
        if ad_hoc and control.table_count > 1 and not self.as_json:
            out.print("To see more of a table's laws, name it after the source.", style="dim")
        for problem in outcome.problems:
            _complain(name, problem)
        return outcome.exit_status


def _as_shown(table: TableOutcome, values: bool, real_keys: bool) -> TableOutcome:
    result, names = table.result, table.result.row_names
    if not values:
        result = replace(result, audits=[audit.without_values() for audit in result.audits])
    new_name = names.shown if real_keys else partial(names.stored, digest=table.published.digest)
    return replace(table, result=renamed(result, new_name))


def _document(table: TableOutcome, values: bool) -> dict[str, Any]:
    return table_document(table.result, table.published, values=values) | {
        "checks": table.published.verdicts,
        "changes": [*table.published.changes],
    }


def _complain(job: str, problem: str) -> None:
    err.print(printable(f"Error in job {job}: {problem}"), soft_wrap=True)
