"""Under the defaults, no cell and no password reaches the store, a log, an alert or a report."""

import gzip
import json
import random
import string
from pathlib import Path

import pytest
import yaml
from sqlalchemy import make_url

from tests.support import postgres
from tests.support.cli import stored, tablelaw, write_config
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


def run_and_collect(folder, sources, tables, engine="auto", env=None):
    """Run a job for each source, and return everything that was written or sent."""
    jobs = {name: {"source": name, "tables": tables, "engine": engine} for name in sources}
    (folder / "tmp").mkdir()
    env = {"TMPDIR": str(folder / "tmp"), **(env or {})}
    with webhook() as server:
        config = {
            "sources": {name: {"url": url} for name, url in sources.items()},
            "jobs": jobs,
            "alerts": {"webhook": server.url},
        }
        (folder / "tablelaw.yml").write_text(yaml.safe_dump(config))
        runs = [
            tablelaw("--log-format", "json", "run", "--format", "json", cwd=folder, env=env),
            tablelaw("report", "-o", "report.html", cwd=folder, env=env),
        ]
    assert server.messages
    files = [folder / "report.html", *folder.glob("tablelaw.sqlite*")]
    files += filter(Path.is_file, (folder / "tmp").rglob("*"))
    return {
        "output": "".join(run.stdout for run in runs),
        "log": "".join(run.stderr for run in runs),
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


# Wrong SQL, whose {} the database may repeat: whole, in part, or in another case.
WRONG_SQL = [
    "id <> '{}'",
    "id <> 'it''s {} here'",
    "id <> $x${}$x$",
    "id = ANY ('{{1,{}}}'::int[])",
    "zip = 'a' '{}'",
    "zip = '{}",
    "DATE '{}' IS NULL",
    "id + INTERVAL '1 {}' IS NULL",
    "no_such_function('{}')",
    "sum(id) > length('{}')",
]
RIGHT_SQL = ["zip <> '{}'", "zip NOT LIKE '%{}' -- {}"]
# `explain` needs a setting as it was written, and a result shows the rule that it belongs to.
AS_WRITTEN = {
    "literal": ("tablelaw.sqlite",),
    "literal of a rule": ("tablelaw.sqlite", "output", "report.html"),
}


def planted_tables(draw, canary):
    """Table entries with a variable or a literal in each SQL setting, and the variables."""
    variables = {}

    def variable():
        variables[name := f"V{len(variables)}"] = canary("variable")
        return f"${{{name}}}"

    def wrong(literal):
        return [sql.format(draw.choice([variable, lambda: canary(literal)])()) for sql in WRONG_SQL]

    right = [sql.format(variable(), variable()) for sql in RIGHT_SQL]
    places = [lambda sql: {"where": sql}, lambda sql: {"computed": {"extra": sql}}]
    settings = [draw.choice(places)(sql) for sql in [*wrong("literal"), f"zip = {variable()}"]]
    settings += [place(sql) for sql, place in zip(right, draw.sample(places, 2), strict=True)]
    rules = [{"determinant": ["zip"], "dependent": "town"}]
    in_rules = [lambda sql: {"check": sql}, lambda sql: {"unique": ["zip"], "where": sql}]
    more = [draw.choice(in_rules)(sql) for sql in wrong("literal of a rule")]
    more += [place(sql) for place in in_rules for sql in right]
    settings[-1]["rules"] = [{"name": f"r{n}", **rule} for n, rule in enumerate(more)]
    return [{"name": f"t{n}", "rules": rules, **each} for n, each in enumerate(settings)], variables


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_nothing_private_is_stored_unasked(database, tmp_path, seed):
    draw, planted = random.Random(f"{seed} {database.kind}"), {}

    def canary(place):
        planted[word := "".join(draw.choices(string.ascii_letters, k=14))] = place
        return word

    tables, variables = planted_tables(draw, canary)
    rows = f"""SELECT n AS id, '{canary("cell")}' || n % 5 AS zip,
                      CASE n WHEN 7 THEN '{canary("odd cell")}' ELSE 'T' || n % 5 END AS town
               FROM generate_series(1, 200) s(n)"""
    database.execute(";".join(f"CREATE TABLE {table['name']} AS {rows}" for table in tables))
    with gzip.open(tmp_path / "t0.csv.gz", "wt") as file:
        file.write(f"id,zip,town\n1,{canary('packed cell')},a\n2,b,c\n")
    variables["PASSWORD"] = canary("password")
    sources = {
        "shop": database.url,
        "packed": "t0.csv.gz",
        "closed": f"postgresql://u:${{PASSWORD}}@127.0.0.1:{postgres.free_port()}/db",
    }

    written = run_and_collect(tmp_path, sources, tables, env=variables)

    read = "SELECT table_name FROM current_tables WHERE job = 'shop' AND row_count = 200"
    right = {(f"{database.schema}.{table['name']}",) for table in tables[-len(RIGHT_SQL) :]}
    assert right <= set(stored(tmp_path, read))
    errors = [f"SELECT reason FROM {v}" for v in ("current_tables", "current_rules", "run_history")]
    written["errors"] = str(
        stored(tmp_path, " UNION ".join([*errors, "SELECT detail FROM changes"]))
    )
    found = {
        (place, where)
        for where, text in written.items()
        for word, place in [*planted.items(), (MARKER, "webhook")]
        if word.lower() in text.lower() and not where.startswith(AS_WRITTEN.get(place, ()))
    }
    assert found == set()


# The column of a primary key, its value in row n, and whether it is excluded.
PRIVATE_KEYS = [
    ("contact", f"'{MARKER}' || n || '@example.org'", False),
    ("ref", f"'{MARKER}' || n", True),
    ("reach", f"'+44 {AMOUNT}' || n", False),
    ("account_no", f"{AMOUNT}000 + n", False),
]


def test_a_private_primary_key_is_written_nowhere(database, tmp_path):
    tables = []
    for name, value, excluded in PRIVATE_KEYS[database.kind == "postgres" :: 2]:
        kind = "bigint" if name == "account_no" else "text"
        database.execute(
            f"""CREATE TABLE by_{name} ({name} {kind} PRIMARY KEY, zip int, town text, cost int);
            INSERT INTO by_{name} SELECT {value}, 100 + 50 * (n % 5),
                'T' || CASE n WHEN 7 THEN 9 ELSE n % 5 END, CASE n WHEN 8 THEN 90 ELSE 10 END
            FROM generate_series(1, 200) s(n)"""
        )
        tables.append(
            {
                "name": f"by_{name}",
                "exclude": [name] * excluded,
                "rules": [{"determinant": ["zip"], "dependent": "town"}],
                "audits": [{"name": "costs", "determinant": ["zip"], "dependent": ["cost"]}],
                "decisions": [{"decision": "town", "conditions": ["zip"]}],
            }
        )

    written = run_and_collect(tmp_path, {"shop": database.url}, tables)
    [(finding,), *_] = stored(tmp_path, "SELECT finding_id FROM current_rules")
    tablelaw("mute", finding, "--baseline", cwd=tmp_path)
    again = tablelaw("run", cwd=tmp_path)

    for view in ("suspects", "violations", "anomaly_rows", "anomaly_pairs", "inconsistent_rows"):
        found = stored(tmp_path, f"SELECT DISTINCT table_name FROM current_{view}")
        assert len(found) == len(tables), view
    assert "hidden:" in stored(tmp_path, "SELECT row_key FROM current_mutes")[0][0]
    assert "=hidden:" in again.stdout
    written["terminal"] = again.stdout + again.stderr
    written |= {p.name: p.read_bytes().decode("latin-1") for p in tmp_path.glob("tablelaw.sqlite*")}
    assert leaks(written) == []


def test_neither_an_impact_nor_the_label_of_a_check_gives_a_value_away(database, tmp_path):
    # The neighbours' median is 0, so the exact impact would be the cell.
    costs = [int(AMOUNT) * (n == 7) for n in range(100)]
    database.load("t", size=[5] * 100, cost=costs, note=["a"] * 100)
    audit = {"name": "costs", "determinant": ["size"], "dependent": ["cost"]}
    rule = {"check": f"note = '{MARKER}' OR size > 10 OR size = 99887766 -- {MARKER}"}

    written = run_and_collect(
        tmp_path, {"shop": database.url}, [{"name": "t", "audits": [audit], "rules": [rule]}]
    )

    figures = stored(tmp_path, "SELECT impact, score FROM current_anomaly_rows")
    assert [impact for impact, _ in figures] == [1e6]
    assert [place for place, text in written.items() if AMOUNT in text + str(figures)] == []
    label = "note = '…' OR size > 10 OR size = …"
    assert stored(tmp_path, "SELECT label FROM current_rules") == [(label,)]
    assert "OR size > 10" in written["alerts"]
    assert MARKER not in written["alerts"] + written["log"]


def test_explain_fills_variables_in_again(duckdb_database, tmp_path):
    duckdb_database.load("t", id=[1, 2, 3, 4], a=[5, 5, 6, 6], region=["n", "n", "s", "s"])
    table = {"name": "t", "where": "region = '${REGION}'", "rules": [{"unique": ["a"]}]}
    write_config(tmp_path, duckdb_database.url, [table], discovery=False)
    tablelaw("run", cwd=tmp_path, env={"REGION": "s"})
    [(finding, rows)] = stored(tmp_path, "SELECT finding_id, violating_rows FROM current_rules")

    explained = tablelaw("explain", finding, "--sql", cwd=tmp_path, env={"REGION": "s"})
    unset = tablelaw("explain", finding, cwd=tmp_path)

    assert rows == 1
    assert "region = 's'" in explained.stdout
    assert (unset.returncode, unset.stderr.count("REGION is not set")) == (2, 1)


def test_an_escape_code_in_a_name_stays_text_in_errors(duckdb_database, tmp_path):
    duckdb_database.load("t\x1b[2J\x9b", a=[1, 2])

    done = tablelaw("profile", duckdb_database.url, "--exclude", "absent", cwd=tmp_path)

    assert r"t\x1b[2J\x9b has no column" in done.stderr
    assert not {"\x1b", "\x9b"} & set(done.stdout + done.stderr)
