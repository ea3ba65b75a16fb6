"""A table is marked as filtered just where a policy hides rows, however it is reached."""

import random
import uuid

import pytest
from sqlalchemy import make_url

from tablelaw.config.loading import load_config
from tablelaw.runner.run import run_job
from tablelaw.store.connection import open_store
from tablelaw.store.exports import rules_to_export
from tests.support.cli import stored, write_config
from tests.support.sources import open_snapshot, row_count

ROWS = 4
POLICIES = [
    [],
    ["USING (a < 3)"],
    ["USING (true)"],
    ["FOR UPDATE USING (true)"],
    ["USING (a < 3)", "TO {owner} USING (true)"],
    ["USING (a < 3)", "TO {reader} USING (true)"],
    ["USING (true)", "AS RESTRICTIVE TO {other} USING (a < 3)"],
]


@pytest.fixture
def roles(postgres_database):
    names = {n: f"{n}_{uuid.uuid4().hex}" for n in ("reader", "owner", "other", "heir", "exempt")}
    postgres_database.execute(
        """CREATE ROLE {reader} LOGIN PASSWORD 'p'; CREATE ROLE {owner}; CREATE ROLE {other};
           CREATE ROLE {heir} IN ROLE {owner}; CREATE ROLE {exempt} BYPASSRLS;
           ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC""".format(**names)
    )
    yield names
    listed = ", ".join(names.values())
    postgres_database.execute(f"DROP OWNED BY {listed} CASCADE; DROP ROLE {listed}")


@pytest.fixture
def reader_url(postgres_database, roles):
    url = make_url(postgres_database.url).set(username=roles["reader"], password="p")
    return url.render_as_string(hide_password=False)


def guarded(name, *policies):
    return f"""CREATE TABLE {name} AS SELECT generate_series(1, {ROWS}) AS a;
               ALTER TABLE {name} ENABLE ROW LEVEL SECURITY;""" + "".join(
        f"CREATE POLICY p{n} ON {name} {policy};" for n, policy in enumerate(policies)
    )


def test_filtered_agrees_with_the_rows_that_are_seen(postgres_database, roles, reader_url):
    draw = random.Random(13)
    [(version,)] = postgres_database.execute("SHOW server_version_num")
    views = ["VIEW {}", "MATERIALIZED VIEW {}"]
    views += ["VIEW {} WITH (security_invoker = on)"] * (int(version) >= 150_000)
    names, script = [], []
    for number in range(28):
        name = f"t{number}"
        policies = (policy.format(**roles) for policy in POLICIES[number % len(POLICIES)])
        script += [guarded(name, *policies), f"ALTER TABLE {name} OWNER TO {roles['owner']}"]
        script += [f"ALTER TABLE {name} FORCE ROW LEVEL SECURITY"] * (draw.random() < 0.3)
        for _ in range(draw.randrange(4)):
            below, name, view = name, name + "v", draw.choice(views)
            script += [f"CREATE {view.format(name)} AS TABLE {below}"]
            script += [f"ALTER TABLE {name} OWNER TO {draw.choice(list(roles.values()))}"]
            script += [f"REFRESH MATERIALIZED VIEW {name}"] * view.startswith("MAT")
        names.append(name)
    postgres_database.execute(";".join(script))

    marked, hidden = set(), set()
    for name in names:
        with open_snapshot(reader_url, name) as snapshot:
            marked |= {name} if snapshot.info.filtered else set()
            hidden |= {name} if row_count(snapshot) < ROWS else set()

    assert marked == hidden
    assert 5 < len(hidden) < len(names) - 5


@pytest.mark.parametrize(
    ("body", "rows"),
    [
        ("STABLE LANGUAGE sql AS 'TABLE public.t'", 2),
        ("LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE public.t; END'", 2),
        ("SECURITY DEFINER LANGUAGE sql AS 'TABLE public.t'", ROWS),
    ],
)
def test_a_policy_is_seen_through_a_function(postgres_database, reader_url, body, rows):
    postgres_database.execute(f"""
        {guarded("t", "USING (a < 3)")}
        CREATE FUNCTION f() RETURNS SETOF t {body};
        CREATE VIEW v AS SELECT * FROM f()
    """)

    with open_snapshot(reader_url, "v") as snapshot:
        assert (row_count(snapshot), snapshot.info.filtered) == (rows, rows < ROWS)


@pytest.mark.parametrize("name", ["t", "v"])
@pytest.mark.parametrize(("accepted", "passed", "status"), [(False, None, 3), (True, 1, 1)])
def test_a_pass_on_hidden_rows_needs_the_entry_to_accept_them(
    postgres_database, roles, reader_url, tmp_path, name, accepted, passed, status
):
    postgres_database.execute(f"""
        {guarded("t", "USING (a < 3)")}
        ALTER TABLE t ADD b int DEFAULT 5, ADD c int DEFAULT 7;
        CREATE VIEW v AS TABLE t; ALTER VIEW v OWNER TO {roles["other"]}
    """)
    entry = {
        "name": name,
        "accept_row_security": accepted,
        "rules": [{"name": "holds", "unique": ["a"]}, {"name": "fails", "unique": ["b"]}],
        "audits": [{"name": "costs", "determinant": ["b"], "dependent": ["c"]}],
    }
    config = load_config(write_config(tmp_path, reader_url, [entry], discovery=False))

    assert run_job(config, "nightly").exit_status == status
    verdicts = dict(stored(tmp_path, "SELECT name, passed FROM current_rules"))
    assert verdicts == {"holds": passed, "fails": 0}
    assert stored(tmp_path, "SELECT passed FROM current_audits") == [(passed,)]
    with open_store(config.store) as store:
        counts = {one.rule.name: one.violating_rows for one in rules_to_export(store, ())}
    assert counts["holds"] == (0 if passed else None)
