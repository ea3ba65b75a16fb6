"""Database URLs as people write them, and as they may be shown."""

import os
import re
from urllib.parse import quote, unquote

from tablelaw.errors import UsageError

_POSTGRES_SCHEME = r"(?i:postgres(?:ql)?(?:\+\w+)?)://"
_HOST = r"(?:\[[^\]@/]*\]|[^:@/?,\[\]]*)(?::\d*)?"
# The password is the shortest text that leaves a well-formed rest, so it may hold @ : / ? and #.
_POSTGRES_URL = re.compile(
    rf"{_POSTGRES_SCHEME}(?:(?P<user>[^:/?]*?)(?::(?P<password>.*?))?@)??"
    rf"(?P<place>{_HOST}(?:,{_HOST})*(?:/[^@?]*)?)(?P<options>\?(?:\w+=[^&]*(?:&|$))*)?",
    re.DOTALL,
)
_SPARK_URL = re.compile(rf"(?:sc|spark)://{_HOST}(?:,{_HOST})*/?(?:;\w+=[\w.@+-]*)*")
_SECRET_OPTION = r"[\w.-]*(?i:password|secret|token|pwd)\w* *="


def is_postgres(url: str) -> bool:
    return re.match(_POSTGRES_SCHEME, url) is not None


def is_spark(url: str) -> bool:
    return re.match(r"sc://|spark://|local(-cluster)?\[", url) is not None


def libpq_url(url: str) -> str:
    """Respell a Postgres URL so that psycopg and psql read it as it was meant."""
    parts = _POSTGRES_URL.fullmatch(url)
    if parts is None:
        raise UsageError(
            "The Postgres URL is malformed. Write postgresql://user:password@host:port/database."
        )
    if re.search("%(?![0-9A-Fa-f]{2})|%00", url):
        raise UsageError("The Postgres URL has a % that starts no escape. Write % itself as %25.")
    login = [quote(part, safe="%") for part in parts.group("user", "password") if part is not None]
    at = "@" if login else ""
    options = (parts["options"] or "").replace("@", "%40")
    return f"postgresql://{':'.join(login)}{at}{parts['place']}{options}"


def with_placeholder(url: str, placeholder: str) -> str:
    """Return the URL without secrets, but with `placeholder` for a Postgres password."""
    public = without_password(url)
    parts = _POSTGRES_URL.fullmatch(url)
    if parts and parts["user"] and parts["password"]:
        return public.replace(f"{parts['user']}@", f"{parts['user']}:{placeholder}@", 1)
    if parts and (parts["password"] or re.search("[?&]password=", url)):
        return f"{public}{'&' if '?' in public else '?'}password={placeholder}"
    return public


def without_password(url: str) -> str:
    """Return a URL or path that is safe to show and store, and still says where it points."""
    if parts := _POSTGRES_URL.fullmatch(url):
        user = f"{parts['user']}@" if parts["user"] else ""
        options = (parts["options"] or "?")[1:].split("&")
        kept = "&".join(o for o in options if o and not re.match(_SECRET_OPTION, unquote(o)))
        return f"postgresql://{user}{parts['place']}{'?' if kept else ''}{kept}"
    if is_spark(url):
        # Spark Connect sends any other parameter as a header, which may be a key.
        url = re.sub(r";(?!use_ssl=|user_id=)[^;]*", "", url)
        if _SPARK_URL.fullmatch(url):
            return url
    # Nothing is known of the form, so whatever might be a password goes.
    url = re.sub(r"(?s)^([\w+]+:/+[^:/]*|[^:/\\]+(?=:[^/\\])):.*@", r"\1@", url)
    url = re.sub(r"(?s)^([\w+]+://[^:/@\[]*):(?!\d+(/|$)).*", r"\1", url)
    return re.sub(rf"(^|[;&? ]){_SECRET_OPTION}.*", "", url, flags=re.DOTALL)


def location(url: str) -> str:
    """Where a source's data is, whoever reads it and by whichever path."""
    if parts := _POSTGRES_URL.fullmatch(url):
        options = (parts["options"] or "?")[1:].split("&")
        placing = sorted(o for o in options if re.match("(host|port|dbname|service)=", o))
        return "?".join([re.sub(r":5432\b", "", parts["place"]), *placing])
    return url if "://" in url or is_spark(url) else os.path.realpath(url)
