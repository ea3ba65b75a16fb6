from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from psycopg.conninfo import conninfo_to_dict

from tablelaw.errors import UsageError
from tablelaw.urls import is_postgres, libpq_url, with_placeholder, without_password


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg", "POSTGRES"])
def test_every_spelling_of_the_scheme_is_postgres(scheme):
    assert is_postgres(f"{scheme}://db/shop")
    assert libpq_url(f"{scheme}://db/shop") == "postgresql://db/shop"


@pytest.mark.parametrize("password", ["p@ss", "a@b@c", "a/b", "a:b", "a?b", "a#b", "a b", "@/@?"])
def test_a_password_needs_no_escapes(password):
    url = f"postgresql://ann:{password}@db:5433/shop?sslmode=require"

    assert conninfo_to_dict(libpq_url(url)) == {
        "user": "ann",
        "password": password,
        "host": "db",
        "port": "5433",
        "dbname": "shop",
        "sslmode": "require",
    }
    assert without_password(url) == "postgresql://ann@db:5433/shop?sslmode=require"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_an_escaped_password_arrives_as_it_was(password):
    url = libpq_url(f"postgresql://ann:{quote(password, safe='')}@db/shop")

    assert conninfo_to_dict(url)["password"] == password


@pytest.mark.parametrize(
    ("url", "options"),
    [
        ("postgresql:///shop?host=/run", {"dbname": "shop", "host": "/run"}),
        ("postgresql://[::1]:6432", {"host": "::1", "port": "6432"}),
        ("postgresql://a:1,b:2", {"host": "a,b", "port": "1,2"}),
        ("postgresql://db:1?user=ann@corp", {"host": "db", "port": "1", "user": "ann@corp"}),
        ("postgresql://ann@corp:pw@db", {"host": "db", "user": "ann@corp", "password": "pw"}),
    ],
)
def test_the_other_forms_of_libpq_keep_their_meaning(url, options):
    assert conninfo_to_dict(libpq_url(url)) == options


@pytest.mark.parametrize(
    "url", ["postgresql://u:CANARY%zz@db/shop", "postgresql://u:CANARY@db:port/shop"]
)
def test_a_malformed_url_is_refused_without_quoting_it(url):
    with pytest.raises(UsageError, match="Postgres URL") as refusal:
        libpq_url(url)

    assert "CANARY" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://db/shop?password=CANARY&sslmode=require",
        "postgresql://db/shop?sslpassword=CANARY",
        "postgresql://u:CANARY@db:port/shop",
        "postgresql://u:CANARY/shop",
        "postgresql:/u:CANARY@db/shop",
        "mysql://u:CANARY@x@db/shop",
        "u:CANARY@db/shop",
        "host=db password=CANARY",
        "sc://db/;token=CANARY",
        "sc://db/;use_ssl=true;x-api-key=CANARY",
    ],
)
def test_no_form_of_url_shows_its_password(url):
    assert "CANARY" not in without_password(url)


@pytest.mark.parametrize(
    ("given_url", "expected"),
    [
        ("ann:p@ss@db/shop", "ann:X@db/shop"),
        ("ann@corp:pw@db/shop", "ann@corp:X@db/shop"),
        ("db/shop?password=pw&user=ann", "db/shop?user=ann&password=X"),
        ("db:5432/shop?user=ann@corp", "db:5432/shop?user=ann@corp"),
    ],
)
def test_a_placeholder_stands_for_the_password_alone(given_url, expected):
    assert with_placeholder(f"postgresql://{given_url}", "X") == f"postgresql://{expected}"


@pytest.mark.parametrize(
    "url", ["sc://db:15002/;use_ssl=true;user_id=ann@corp.example", "spark://one:7077,two:7077"]
)
def test_a_spark_url_still_says_where_it_points(url):
    assert without_password(f"{url};x-api-key=CANARY") == url


@pytest.mark.parametrize("path", ["books.duckdb", "/data/a:b@c.csv", r"C:\data\me@work.csv"])
def test_a_path_is_shown_whole(path):
    assert without_password(path) == path
