"""`tablelaw accept` and `tablelaw mute`."""

import getpass
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tablelaw.cli.options import FindingArgument, OptionalConfig, StoreOption, store_url
from tablelaw.cli.stores import implied_config
from tablelaw.errors import UsageError

if TYPE_CHECKING:
    from tablelaw.findings.history import StoredFinding
    from tablelaw.store.connection import Store
    from tablelaw.store.triage import RowName

AuthorOption = Annotated[
    str | None, typer.Option(help="Who decides this.", show_default="your login name")
]
ReasonOption = Annotated[str | None, typer.Option(help="Why, for whoever reads it later.")]


def accept(
    finding: FindingArgument,
    max_error: Annotated[
        str, typer.Option(metavar="SHARE", help="The share of rows that may break the rule.")
    ] = "0",
    reason: ReasonOption = None,
    author: AuthorOption = None,
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the rule.")] = False,
    store: StoreOption = None,
    config: OptionalConfig = None,
) -> None:
    """Turn a discovered law into a rule that runs must pass."""
    from tablelaw.laws.concealment import is_concealed
    from tablelaw.laws.settings import DiscoverySettings
    from tablelaw.store import triage
    from tablelaw.store.connection import open_store
    from tablelaw.store.lookup import find_finding
    from tablelaw.words import counted

    threshold = DiscoverySettings.checked({"max_error": max_error}).max_error
    config = implied_config(store, config, finding)
    with open_store(store_url(store, config), create=False) as opened:
        if undo:
            _say(f"{triage.unaccept(opened, finding)} is no longer checked, from the next run on.")
            return
        found = find_finding(opened, finding)
        if concealed := found.law is not None and is_concealed(found.law):
            found = _with_values(found, config)
        signature = triage.Signature(author or _login_name(), reason)
        rule_id = triage.accept(opened, found, threshold, signature)
    _say(f"{_named(found)} is now rule {rule_id}, with max_error {threshold}.")
    if concealed:
        _say("The store now holds the values that this rule names.")
    if found.violating_rows and not threshold:
        _say(
            f"The last run found {counted(found.violating_rows, 'row')} against it, so the next"
            " will fail. Mend them, mute them after that run, or give --max-error."
        )


def _with_values(finding: "StoredFinding", config: Path | None) -> "StoredFinding":
    from tablelaw.config.loading import load_config
    from tablelaw.runner.control import RunControl
    from tablelaw.runner.explain import with_values
    from tablelaw.runner.recipe import recipe_from

    recipe = recipe_from(finding, load_config(config) if config else None)
    return with_values(finding, recipe, RunControl())


def mute(
    finding: FindingArgument,
    row: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY", help='Only this row: its row_key, such as {"id": 7}, or just 7.'
        ),
    ] = None,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="Only the rows that are listed now.")
    ] = False,
    expires: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A duration such as 30d, or a date in UTC.")
    ] = None,
    reason: ReasonOption = None,
    author: AuthorOption = None,
    undo: Annotated[bool, typer.Option("--undo", help="Lift the mute.")] = False,
    store: StoreOption = None,
    config: OptionalConfig = None,
) -> None:
    """Silence a finding, or rows of it. A muted row comes back if its values change."""
    from tablelaw.store import triage
    from tablelaw.store.connection import open_store
    from tablelaw.store.lookup import find_finding, rules_accepted_from
    from tablelaw.words import counted

    if row and baseline:
        raise UsageError("Give --row or --baseline, not both.")
    if baseline and undo:
        raise UsageError("--undo lifts every mute of the finding, or those of each --row.")
    names = [_row_name(text) for text in row] if row else None
    expires_at = None if expires is None else _expiry(expires)
    config = implied_config(store, config, finding)
    with open_store(store_url(store, config), create=False) as opened:
        if undo:
            _say(f"Lifted {counted(triage.unmute(opened, finding, names), 'mute')}.")
            return
        named = find_finding(opened, finding)
        signature = triage.Signature(author or _login_name(), reason)
        until = f" until {expires_at:%Y-%m-%d %H:%M} UTC" if expires_at else ""
        # Whoever mutes a discovery that was accepted means the rule, which is what fails runs.
        for found in rules_accepted_from(opened, named.finding_id) or [named]:
            if names or baseline:
                count = triage.mute_rows(opened, found, names, signature, expires_at)
                _say(f"Muted {counted(count, 'row')} of {_named(found)}{until}.")
                _say_if_failing(opened, found)
            else:
                triage.mute_finding(opened, found, signature, expires_at)
                _say(f"Muted {_named(found)}{until}.")


def _say_if_failing(store: "Store", finding: "StoredFinding") -> None:
    from tablelaw.store.lookup import rows_still_failing
    from tablelaw.words import counted

    open_rows = rows_still_failing(store, finding.finding_id)
    if open_rows:
        _say(f"It still fails, with {counted(open_rows, 'row')} not muted.")
    elif open_rows is not None:
        _say("It still fails, as a strict audit does on any violating pair.")


def _say(text: str) -> None:
    from tablelaw.cli.console import printable

    print(printable(text))


def _named(finding: "StoredFinding") -> str:
    from tablelaw.cli.wording import plain_label

    return f"{plain_label(finding.subject.label)} in {finding.table_name}"


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise UsageError("This account has no login name. Give --author.") from None


def _row_name(text: str) -> "RowName":
    if not text.lstrip().startswith("{"):
        return text
    try:
        return dict(json.loads(text))
    except ValueError:
        raise UsageError('--row takes a JSON object such as {"id": 7}, or one value.') from None


def _expiry(text: str) -> datetime:
    from tablelaw.settings import parse_duration

    now = datetime.now(UTC)
    try:
        moment = datetime.fromisoformat(text) if text[4:5] == "-" else now + parse_duration(text)
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise UsageError("--expires takes a duration such as 30d, or a date.") from None
    if moment <= now:
        raise UsageError("--expires is in the past. Give a later date.")
    return moment
