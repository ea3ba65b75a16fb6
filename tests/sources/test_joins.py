"""A snapshot opens other tables of its source, and a query may join them."""

from functools import partial

import duckdb
import pyarrow as pa
import pytest
from sqlalchemy import Integer, cast, select

from tablelaw.budget import Budget
from tablelaw.errors import SourceError
from tablelaw.sources.duckdb.csv_file import load_csv
from tablelaw.sources.duckdb.loaded import LoadedSource
from tablelaw.sources.opening import open_frames
from tablelaw.sources.protocols import TableName
from tablelaw.sources.settings import ReadSettings, SourceSettings
from tests.support.sources import open_snapshot, row_count
from tests.support.tables import RUN_DATE

STAFF = {"id": [1, 2, 3], "boss": [3, 1, 1], "team": [7, 8, 8]}
TEAMS = {"id": [7, 8], "name": ["red", "blue"]}
BOSSES_TEAMS = [(1, "blue"), (2, "red"), (3, "red")]


def bosses_teams(staff):
    names = {table.name: table for table in staff.tables()}
    own = staff.relation
    bosses, teams = (staff.other(names[name]).relation for name in ("staff", "teams"))
    joined = own.join(bosses, bosses.c.id == own.c.boss).join(teams, teams.c.id == bosses.c.team)
    return select(own.c.id, teams.c.name).select_from(joined).order_by(own.c.id)


def opened(source, name):
    return source.snapshot(TableName(None, name), ReadSettings(name=name), RUN_DATE, Budget())


def test_a_table_joins_itself_and_another_without_its_filter(database):
    database.load("staff", **STAFF)
    database.load("teams", **TEAMS)

    with open_snapshot(database, "staff", where="id > 1") as staff:
        query = bosses_teams(staff)
        assert staff.rows(query) == BOSSES_TEAMS[1:]
        sql = staff.sql(query)

    assert database.execute(sql) == BOSSES_TEAMS[1:]


def test_data_frames_join_even_after_a_failed_query():
    source = open_frames({"staff": pa.table(STAFF), "teams": pa.table(TEAMS)})

    with opened(source, "staff") as staff:
        query = bosses_teams(staff)
        teams = staff.other(TableName(None, "teams"))
        with pytest.raises(SourceError):
            staff.rows(select(cast(teams.relation.c.name, Integer)))

        assert staff.rows(query) == BOSSES_TEAMS


def test_a_join_of_files_runs_in_any_duckdb(tmp_path):
    (tmp_path / "staff").write_text("id,boss,team\n1,3,7\n2,1,8\n3,1,8\n")
    (tmp_path / "teams").write_text("id,name\n7,red\n8,blue\n")
    settings = SourceSettings(url=str(tmp_path))
    source = LoadedSource({p.name: partial(load_csv, p, settings) for p in tmp_path.iterdir()})

    with opened(source, "staff") as staff:
        query = bosses_teams(staff)
        assert staff.rows(query) == duckdb.sql(staff.sql(query)).fetchall() == BOSSES_TEAMS


def test_postgres_shows_the_other_table_as_of_the_same_moment(postgres_database):
    for name in ("staff", "teams", "emptied"):
        postgres_database.load(name, **TEAMS)

    with open_snapshot(postgres_database, "staff") as staff:
        postgres_database.execute("DELETE FROM teams; TRUNCATE emptied")
        with pytest.raises(SourceError, match="emptied is being reloaded"):
            staff.other(TableName("public", "emptied"))

        assert row_count(staff.other(TableName("public", "teams"))) == 2
