"""Tells a webhook what changed. A message holds names and counts, never a cell or a row's key."""

import html
import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from tablelaw.config.operations import AlertSettings
from tablelaw.errors import in_our_words
from tablelaw.store.connection import Store
from tablelaw.store.outbox import News, settle_news, take_news

MAX_LINES = 20
MAX_LINE_LENGTH = 300
TIMEOUT_SECONDS = 10
_STATES = {
    "ok": "passed",
    "check_failed": "has failing checks",
    "failed": "could not check everything",
    "stopped": "was stopped",
    "died": "died",
}

_log = logging.getLogger(__name__)


def send_alerts(store: Store, settings: AlertSettings, job: str) -> None:
    """Report the job's unreported runs in one message, if anything changed in them.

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
    headline = f"tablelaw: {run.job} {_STATES[run.status]} on {run.run_date}. {run.reason or ''}"
    lines = [headline, *(_line(change, run.run_id) for change in news.changes[:MAX_LINES])]
    if news.change_count > MAX_LINES:
        lines.append(f"… and {news.change_count - MAX_LINES:,} more in the view changes.")
    return {
        "text": "\n".join(map(_as_slack_text, lines)),
        "mrkdwn": False,
        "job": run.job,
        "run_id": run.run_id,
        "run_date": run.run_date.isoformat(),
        "status": run.status,
        "reason": run.reason,
        "change_count": news.change_count,
        "changes": news.changes,
    }


def _line(change: Mapping[str, Any], newest_run_id: int) -> str:
    subject = "" if change["kind"] == "table" else f"{change['kind']} {change['label']} in "
    when = "" if change["run_id"] == newest_run_id else f" (earlier, in run {change['run_id']})"
    detail = f": {change['detail']}" if change["detail"] else ""
    return f"• {change['change']}{when}: {subject}{change['table_name']}{detail}"


def _as_slack_text(line: str) -> str:
    """Keep a name from adding lines, or from becoming a link or a mention such as <!channel>."""
    return html.escape(" ".join(line.split())[:MAX_LINE_LENGTH], quote=False)


def _post(url: str, message: Mapping[str, Any]) -> str | None:
    """Return what went wrong, in our own words, as the library's would quote the secret URL."""
    import requests
    from urllib3 import Retry

    retry = Retry(
        total=3,
        allowed_methods=["POST"],
        status_forcelist=[408, 429, 500, 502, 503, 504],
        backoff_factor=0.5,
        retry_after_max=TIMEOUT_SECONDS,
        raise_on_status=False,
    )
    try:
        with _library_log_muted(), requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
            # A redirect would turn the POST into a GET, and lose the message unnoticed.
            status = session.post(
                url, json=message, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True
            ).status_code
    except (OSError, ValueError) as error:
        return f"The webhook cannot be reached ({type(error).__name__}). Check alerts.webhook."
    return None if 200 <= status < 300 else f"The webhook answered {status}. Check alerts.webhook."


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
