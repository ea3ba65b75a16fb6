"""Creating a store's tables and views, and bringing an older store up to date."""

from pathlib import Path

from sqlalchemy import (
    Column,
    Connection,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    column,
    func,
    insert,
    inspect,
    select,
    table,
)
from sqlalchemy.schema import CreateSchema, DropView

from tablelaw.errors import StoreError
from tablelaw.store.tables import metadata
from tablelaw.store.views import VIEWS
from tablelaw.store.views.comments import meanings

SCHEMA = "tablelaw"
# Oldest first. Listed here so that opening a store need not load Alembic.
REVISIONS = ("0001", "0002")

_MIGRATION_LOCK = int.from_bytes(b"tablelaw")
_version = Table(
    "alembic_version",
    MetaData(),
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


def stored_revision(connection: Connection) -> str | None:
    """The store's revision, or None if it is empty. One that this program lacks is refused."""
    if not inspect(connection).has_table(_version.name):
        return None
    revision: str | None = connection.scalar(select(_version.c.version_num))
    if revision is not None and revision not in REVISIONS:
        raise StoreError(
            f"The store has schema revision {revision!r}, and this tablelaw knows only those up to"
            f" {REVISIONS[-1]!r}. It was left untouched. Upgrade tablelaw, or use another store."
        )
    return revision


def upgrade(connection: Connection, *, replay: bool = False) -> str | None:
    """Bring the store up to date within the caller's transaction; return its former revision.

    An empty store is made straight from the models, which is several times quicker, unless
    `replay` asks for the migrations.
    """
    on_postgres = connection.dialect.name == "postgresql"
    if on_postgres:
        connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        # IF NOT EXISTS would demand the right to create schemas even when there is one.
        if not inspect(connection).has_schema(SCHEMA):
            connection.execute(CreateSchema(SCHEMA))
    revision = stored_revision(connection)
    if revision == REVISIONS[-1]:
        return revision
    if revision is None and not replay:
        metadata.create_all(connection, checkfirst=False)
        _version.create(connection)
        connection.execute(insert(_version).values(version_num=REVISIONS[-1]))
        _create_views(connection)
    else:
        _migrate(connection)
    if on_postgres:
        # So that a role which may read only the views can still open the store.
        connection.exec_driver_sql(f"GRANT SELECT ON {_version.name} TO PUBLIC")
    return revision


def migrations_folder() -> Path:
    """Inside the package in a wheel, beside `service` in a checkout."""
    package = Path(__file__).parents[1]
    shipped = package / "migrations"
    return shipped if shipped.is_dir() else package.parents[1] / "migrations"


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    readers = _readers(connection)
    # A table cannot be altered beneath a view.
    for name in VIEWS.keys() & inspect(connection).get_view_names():
        connection.execute(DropView(Table(name, MetaData())))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    command.upgrade(config, "head")
    _create_views(connection)
    quote = connection.dialect.identifier_preparer.quote
    for name, role in readers:
        if name in VIEWS:
            grantee = role if role == "PUBLIC" else quote(role)
            connection.exec_driver_sql(f"GRANT SELECT ON {name} TO {grantee}")


def _readers(connection: Connection) -> list[tuple[str, str]]:
    """Who may read what, which Postgres forgets when a view is dropped."""
    if connection.dialect.name != "postgresql":
        return []
    names = ("table_name", "grantee", "table_schema", "privilege_type")
    grants = table("table_privileges", *map(column, names), schema="information_schema")
    query = select(grants.c.table_name, grants.c.grantee).where(
        grants.c.table_schema == SCHEMA, grants.c.privilege_type == "SELECT"
    )
    return [(name, role) for name, role in connection.execute(query)]


def _create_views(connection: Connection) -> None:
    for name, build in VIEWS.items():
        # SQLAlchemy's CreateView also builds a table for each view, which takes half as long again.
        query = build().compile(connection, compile_kwargs={"literal_binds": True})
        connection.exec_driver_sql(f"CREATE VIEW {name} AS {query}")
        if connection.dialect.supports_comments:
            _comment_on(connection, name)


def _comment_on(connection: Connection, name: str) -> None:
    comments = {f"VIEW {name}": VIEWS[name].__doc__}
    comments |= {f'COLUMN {name}."{key}"': text for key, text in meanings(name).items()}
    compiler = connection.dialect.statement_compiler(connection.dialect, None)
    statements = (
        f"COMMENT ON {target} IS {compiler.render_literal_value(text, String())}"
        for target, text in comments.items()
    )
    connection.exec_driver_sql("; ".join(statements))
