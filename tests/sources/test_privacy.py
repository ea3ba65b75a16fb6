"""Under the defaults, no cell and no password reaches the store, a log, an alert or a report."""

import json

import pytest
import yaml
from sqlalchemy import make_url

from tests.support import postgres
from tests.support.cli import stored, tablelaw
from tests.support.operations import webhook

MARKER = "CANARY"
AMOUNT = "7654321"
PEOPLE = f"""
    CREATE TABLE people AS
    SELECT n AS id, '{MARKER}-zip-' || n % 5 AS zip,
           '{MARKER}-town-' || CASE WHEN n = 7 THEN 9 ELSE n % 5 END AS town,
           100 + n % 5 AS size, {AMOUNT}00 * CASE WHEN n = 7 THEN 2.5 ELSE 1 END AS cost
    FROM generate_series(1, 200) s(n);
    CREATE VIEW bad_cast AS SELECT CAST(zip AS int) AS a FROM people;
    CREATE VIEW bad_where AS SELECT * FROM people;
    CREATE VIEW bad_computed AS SELECT * FROM people;
    CREATE VIEW bad_key AS SELECT * FROM people;
    CREATE TYPE illness AS ENUM ('{MARKER}''s', 'none');
    CREATE TABLE patients AS SELECT id, '{MARKER}''s'::illness AS has FROM people;
    CREATE VIEW bad_enum AS SELECT * FROM patients;
"""
RAISING = {
    "duckdb": "CREATE VIEW raising AS SELECT error(zip)::int AS a FROM people WHERE id > 0",
    "postgres": """
        CREATE FUNCTION shout(v text) RETURNS int LANGUAGE plpgsql
        AS $$ BEGIN RAISE WARNING '%', v; RAISE EXCEPTION '%', v USING DETAIL = v, HINT = v; END $$;
        CREATE VIEW raising AS SELECT shout(zip) AS a FROM people
    """,
}
TABLES = [
    "*",
    {
        "name": "people",
        "rules": [{"determinant": ["zip"], "dependent": "town"}, {"unique": ["zip"]}],
        "audits": [{"name": "costs", "determinant": ["size"], "dependent": ["cost", "town"]}],
    },
    {"name": "bad_where", "where": "CAST(town AS date) < {run_date}"},
    {"name": "bad_computed", "computed": {"number": "CAST(town AS int)"}},
    {"name": "bad_key", "key": ["zip"]},
    {"name": "bad_enum", "where": "has + 1 > 0"},
]
FILES = {
    "ragged": f"a,b\n1,2\n3,4\n{MARKER},5,6\n".encode(),
    "unclosed": f'a,b\n1,"{MARKER}\n'.encode(),
    "undecodable": f"a,b\n1,{MARKER}\xe9\n".encode("latin-1"),
    "titled": f"Pay of {MARKER}\n\na,b\n1,2\n".encode(),
    "headless": f"{MARKER},1\nx,2\ny,3\n".encode(),
}


def with_marked_password(url):
    """Where the server asks for a password, that one has to stay."""
    server = make_url(url)
    return server.set(password=server.password or MARKER).render_as_string(hide_password=False)


def run_and_collect(folder, sources, tables, engine="auto"):
    """Run a job for each source, and return everything that was written or sent."""
    jobs = {name: {"source": name, "tables": tables, "engine": engine} for name in sources}
    with webhook() as server:
        config = {
            "sources": {name: {"url": url} for name, url in sources.items()},
            "jobs": jobs,
            "alerts": {"webhook": server.url},
        }
        (folder / "tablelaw.yml").write_text(yaml.safe_dump(config))
        runs = [
            tablelaw("--log-format", "json", "run", "--format", "json", cwd=folder),
            tablelaw("report", "-o", "report.html", cwd=folder),
        ]
    assert server.messages
    files = [folder / "report.html", *folder.glob("tablelaw.sqlite*")]
    return {
        "output": "".join(run.stdout + run.stderr for run in runs),
        "alerts": json.dumps(server.messages),
        **{path.name: path.read_bytes().decode("latin-1") for path in files},
    }


def leaks(written):
    return [place for place, text in written.items() if MARKER in text or AMOUNT in text]


def test_findings_and_failures_of_a_database_hold_no_cell(database, engine, tmp_path):
    database.execute(PEOPLE + RAISING[database.kind])
    url = with_marked_password(database.url) if database.kind == "postgres" else database.url

    written = run_and_collect(tmp_path, {"shop": url}, TABLES, engine)

    statuses = "SELECT status, count(*) FROM current_tables GROUP BY 1 ORDER BY 1"
    assert stored(tmp_path, statuses) == [("failed", 6), ("ok", 2)]
    for view in ("current_suspects", "current_violations", "current_anomaly_rows"):
        assert stored(tmp_path, f"SELECT * FROM {view}")
    assert leaks(written) == []


def test_broken_files_and_logins_give_nothing_away(postgres_server, tmp_path):
    for name, content in FILES.items():
        (tmp_path / f"{name}.csv").write_bytes(content)
    server = make_url(postgres_server)
    sources = {name: f"{name}.csv" for name in FILES} | {
        "stranger": f"postgresql+psycopg://nobody:{MARKER}@x@{server.host}:{server.port}/postgres",
        "closed": f"postgresql://u@127.0.0.1:{postgres.free_port()}/db?password={MARKER}",
    }

    written = run_and_collect(tmp_path, sources, ["*"])

    assert len(stored(tmp_path, "SELECT * FROM run_history")) == len(sources)
    assert leaks(written) == []


@pytest.mark.parametrize(
    "url", [f"postgresql://u:{MARKER}%zz@127.0.0.1/db", f"mysql://u:{MARKER}@127.0.0.1/db"]
)
def test_a_wrong_url_is_bad_usage_and_is_not_repeated(tmp_path, url):
    done = tablelaw("profile", url, cwd=tmp_path)

    assert done.returncode == 2
    assert MARKER not in done.stdout + done.stderr
    assert not any(MARKER.encode() in path.read_bytes() for path in tmp_path.iterdir())
