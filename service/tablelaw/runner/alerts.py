"""Sends alerts to a webhook. A message holds only what the store does, and no row's key."""

import html
import logging
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from tablelaw.config.operations import AlertSettings
from tablelaw.errors import in_our_words
from tablelaw.store.connection import Store
from tablelaw.store.outbox import News, settle_news, take_news
from tablelaw.store.slots import LEASE_SECONDS
from tablelaw.watch.search.metrics import METRICS
from tablelaw.words import counted, listed

MAX_LINES = 20
MAX_LINE_LENGTH = 300
CONNECT_SECONDS = 10
ANSWER_SECONDS = 45
# The last attempt ends within the lease on the news, or another process would send it too.
RETRY_SECONDS = LEASE_SECONDS - CONNECT_SECONDS - ANSWER_SECONDS
_PAUSES = (0.5, 1, 2)
_BUSY = (408, 429, 500, 502, 503, 504)
_STATES = {
    "ok": "passed",
    "check_failed": "has failing checks",
    "failed": "could not check everything",
    "stopped": "was stopped",
    "died": "died",
}
_CAUSES = {
    **dict.fromkeys(("rule", "audit"), "a failing check"),
    **dict.fromkeys(("formula", "rollup"), "figures that do not add up"),
    "reference": "orphans",
    "order": "values out of order",
    "key": "duplicate keys",
}

_log = logging.getLogger(__name__)


def send_alerts(store: Store, settings: AlertSettings, job: str) -> None:
    """Report the job's unreported runs in one message, if they raised an alert.

    A failure is logged and not raised: the news stays in the store until it can be delivered.
    """
    try:
        if (news := take_news(store, job)) is None:
            return
        problem = None
        if news.changes or news.turned:
            problem = _post(settings.webhook, _message(news))
            if problem is None:
                _log.info("alert sent", extra={"job": job, "changes": news.change_count})
        settle_news(store, news, reported=problem is None)
    except Exception as error:
        problem = str(in_our_words(error))
    if problem is not None:
        _log.error("The alert is kept for later. %s", problem, extra={"job": job})


def _message(news: News) -> dict[str, Any]:
    run = news.newest
    headline = f"tablelaw: {run.job} {_happened(news)} on {run.run_date}. {run.reason or ''}"
    lines = [headline, *(_line(change, run.run_id) for change in news.changes[:MAX_LINES])]
    if news.change_count > MAX_LINES:
        lines.append(f"… and {news.change_count - MAX_LINES:,} more in the view changes.")
    return {
        "text": "\n".join(map(_as_slack_text, lines)),
        "mrkdwn": False,
        "alert_id": _alert_id(news),
        "job": run.job,
        "run_id": run.run_id,
        "run_date": run.run_date.isoformat(),
        "status": run.status,
        "reason": run.reason,
        "change_count": news.change_count,
        "changes": news.changes,
    }


def _happened(news: News) -> str:
    """A run that passed its checks may still have found something."""
    if news.newest.status != "ok" or not news.changes:
        return _STATES[news.newest.status]
    tables = list(dict.fromkeys(change["table_name"] for change in news.changes))
    causes = list(dict.fromkeys(map(_cause, news.changes)))
    what = listed(causes) if len(causes) <= 2 else counted(news.change_count, "problem")
    return (
        f"found {what} in {listed(tables) if len(tables) <= 2 else counted(len(tables), 'table')}"
    )


def _cause(change: Mapping[str, Any]) -> str:
    kind = change["kind"]
    if kind == "metric":
        return METRICS[change["label"].partition("(")[0]].heading
    if kind == "column":
        return "a dropped column" if change["change"] == "gone" else "a retyped column"
    if kind == "table":
        return {"gone": "no table", "worse": "no rows"}.get(change["change"], "a failure")
    return _CAUSES.get(kind, "rows that break a law")


def _alert_id(news: News) -> str:
    """The same news has the same id. The time tells apart the runs of different stores."""
    run = news.newest
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{run.job} {news.run_ids} {run.started_at}"))


def _line(change: Mapping[str, Any], newest_run_id: int) -> str:
    subject = "" if change["kind"] == "table" else f"{change['kind']} {change['label']} in "
    when = "" if change["run_id"] == newest_run_id else f" (earlier, in run {change['run_id']})"
    detail = f": {change['detail']}" if change["detail"] else ""
    if change["kind"] == "metric":
        return f"• {change['table_name']}{when}{detail} (metric {change['finding_id'][:8]})"
    return f"• {change['change']}{when}: {subject}{change['table_name']}{detail}"


def _as_slack_text(line: str) -> str:
    """Keep a name from adding lines, or from becoming a link or a mention such as <!channel>."""
    return html.escape(" ".join(line.split())[:MAX_LINE_LENGTH], quote=False)


def _post(url: str, message: Mapping[str, Any]) -> str | None:
    """Return what went wrong, in our own words, as the library's would quote the secret URL."""
    deadline = time.monotonic() + RETRY_SECONDS
    problem, wait = _attempt(url, message)
    for pause in _PAUSES:
        if wait is None or time.monotonic() + max(wait, pause) > deadline:
            break
        time.sleep(max(wait, pause))
        problem, wait = _attempt(url, message)
    return problem


def _attempt(url: str, message: Mapping[str, Any]) -> tuple[str | None, float | None]:
    """Return any problem and, if another attempt makes sense, the seconds to wait at least."""
    import requests
    import urllib3

    try:
        with _library_log_muted():
            response = requests.post(
                url,
                json=message,
                headers={"Idempotency-Key": message["alert_id"]},
                timeout=(CONNECT_SECONDS, ANSWER_SECONDS),
                # A redirect would turn the POST into a GET, and lose the message unnoticed.
                allow_redirects=False,
                stream=True,
            )
    except requests.ReadTimeout:
        return f"The webhook did not answer within {ANSWER_SECONDS} s.", None
    except (OSError, ValueError) as error:
        problem = f"The webhook cannot be reached ({type(error).__name__}). Check alerts.webhook."
        return problem, 0 if isinstance(error, requests.ConnectionError) else None
    response.close()
    if 200 <= response.status_code < 300:
        return None, None
    problem = f"The webhook answered {response.status_code}. Check alerts.webhook."
    if response.status_code not in _BUSY:
        return problem, None
    with suppress(urllib3.exceptions.InvalidHeader):
        return problem, urllib3.Retry().get_retry_after(response.raw) or 0
    return problem, 0


@contextmanager
def _library_log_muted() -> Iterator[None]:
    """urllib3 logs the URL with each retry, and a host such as Airflow would keep that."""
    thread = threading.get_ident()

    def of_other_threads(record: logging.LogRecord) -> bool:
        return record.thread != thread

    with ExitStack() as filters:
        for module in ("connection", "connectionpool", "util.retry"):
            log = logging.getLogger(f"urllib3.{module}")
            log.addFilter(of_other_threads)
            filters.callback(log.removeFilter, of_other_threads)
        yield
