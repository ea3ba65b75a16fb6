import shutil
import subprocess
import sys
import uuid

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect, make_url

from tablelaw.errors import StoreError
from tablelaw.store import schema
from tablelaw.store.connection import connect, open_store
from tablelaw.store.tables import metadata
from tablelaw.store.views import VIEWS, view
from tests.support.results import Nights, full_table

NEXT_REVISION = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "next", {head!r}
def upgrade():
    with op.batch_alter_table("attempts") as attempts:
        attempts.alter_column("seconds", nullable=True)
"""


def layout(connection):
    """All that reflection can tell, which is more than Alembic compares."""
    look = inspect(connection)
    parts = (look.get_multi_columns, look.get_multi_pk_constraint, look.get_multi_foreign_keys)
    parts += (look.get_multi_indexes, look.get_multi_unique_constraints)
    tables = [
        {t: sorted(map(repr, [v] if isinstance(v, dict) else v)) for t, v in part().items()}
        for part in parts
    ]
    return tables, {name: look.get_view_definition(name) for name in look.get_view_names()}


def test_the_list_of_revisions_is_that_of_the_migrations():
    scripts = ScriptDirectory(str(schema.migrations_folder())).walk_revisions()

    assert tuple(script.revision for script in scripts)[::-1] == schema.REVISIONS


def test_the_migrations_build_the_same_store_as_the_models(store_url):
    built = []
    with connect(store_url) as store:
        for replay in (False, True):
            with store.writing() as connection, connection.begin_nested() as step:
                assert schema.upgrade(connection, replay=replay) is None
                context = MigrationContext.configure(connection, opts={"compare_type": False})
                assert compare_metadata(context, metadata) == []
                assert schema.stored_revision(connection) == schema.REVISIONS[-1]
                built.append(layout(connection))
                step.rollback()

    assert built[0] == built[1]
    assert built[0][1].keys() == VIEWS.keys()


def test_processes_that_start_at_once_create_the_store_once(store_url):
    script = (
        "import sys; from tablelaw.store import connection, views\n"
        "print(flush=True); input()\n"
        "with connection.connect(sys.argv[1]) as store:\n"
        "    print(store.upgrade())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [
        subprocess.Popen([sys.executable, "-c", script, store_url], **pipes) for _ in range(3)
    ]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        print(file=racer.stdin, flush=True)

    found = sorted(racer.communicate()[0].strip() for racer in racers)

    assert found == [schema.REVISIONS[-1], schema.REVISIONS[-1], "None"]


def test_a_newer_store_is_refused_untouched(nights, store_url):
    with nights.store.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        connection.exec_driver_sql("DROP VIEW current_keys")

    with pytest.raises(StoreError, match=r"revision '9999'.*untouched"), open_store(store_url):
        pass
    with nights.store.reading() as connection:
        assert "current_keys" not in inspect(connection).get_view_names()


@pytest.fixture
def add_revision(tmp_path, monkeypatch):
    def add():
        folder = shutil.copytree(schema.migrations_folder(), tmp_path / "100% migrations")
        (folder / "versions" / "next.py").write_text(
            NEXT_REVISION.format(head=schema.REVISIONS[-1])
        )
        monkeypatch.setattr(schema, "migrations_folder", lambda: folder)
        monkeypatch.setattr(schema, "REVISIONS", (*schema.REVISIONS, "next"))

    return add


def test_an_older_store_is_upgraded_on_opening_and_loses_nothing(nights, store_url, add_revision):
    nights.publish(full_table())
    before = {name: nights.rows(name) for name in VIEWS}
    add_revision()

    with open_store(store_url) as store:
        assert {name: Nights(store).rows(name) for name in VIEWS} == before
        with store.reading() as connection:
            assert schema.stored_revision(connection) == "next"


def test_a_reader_of_one_view_keeps_just_that_through_an_upgrade(postgres_database, add_revision):
    role = f"Reader-{uuid.uuid4().hex}"
    with open_store(postgres_database.url):
        postgres_database.execute(
            f"""CREATE ROLE "{role}" LOGIN PASSWORD 'p'; GRANT USAGE ON SCHEMA tablelaw TO "{role}";
            GRANT SELECT ON tablelaw.changes TO "{role}";"""
        )
    add_revision()
    with open_store(postgres_database.url):
        url = make_url(postgres_database.url).set(username=role, password="p")

    with open_store(url.render_as_string(hide_password=False), create=False) as store:
        assert Nights(store).rows("changes") == []
        with pytest.raises(StoreError, match="denied permission"):
            Nights(store).rows("run_history")
    postgres_database.execute(f'DROP OWNED BY "{role}"; DROP ROLE "{role}"')


def test_every_view_and_column_has_a_comment_on_postgres(postgres_database):
    with open_store(postgres_database.url):
        comments = postgres_database.execute(
            "SELECT obj_description(attrelid, 'pg_class'), col_description(attrelid, attnum)"
            " FROM pg_attribute JOIN pg_class ON oid = attrelid"
            " WHERE relnamespace = 'tablelaw'::regnamespace AND relkind = 'v'",
        )

    assert len(comments) == sum(len(view(name).columns) for name in VIEWS)
    assert all(of_view and of_column for of_view, of_column in comments)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One unpacked wheel serves both stores, so that its kernels are compiled once."""
    folder, project = tmp_path_factory.mktemp("wheel"), schema.migrations_folder().parent
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder / "dist"]
    subprocess.run(build, cwd=project, check=True, capture_output=True)
    (wheel,) = (folder / "dist").iterdir()
    shutil.unpack_archive(wheel, folder / "site", "zip")
    return folder / "site"


@pytest.mark.xdist_group("wheel")
def test_the_built_wheel_migrates_without_drift_and_runs_the_demo(store_url, site):
    (site / "tablelaw-report.html").unlink(missing_ok=True)
    script = (
        "import sys; from tablelaw.cli.app import app; from tablelaw.store import schema\n"
        "for command in ('migrate', 'demo', 'report'):\n"
        "    app([command, '--store', sys.argv[1]], standalone_mode=False)\n"
        "print(schema.migrations_folder())"
    )

    said = subprocess.check_output([sys.executable, "-c", script, store_url], cwd=site, text=True)

    assert said.splitlines()[-1] == str(site / "tablelaw" / "migrations")
    assert "Plotly" in (site / "tablelaw-report.html").read_text()
    with connect(store_url) as store, store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": False})
        assert compare_metadata(context, metadata) == []
