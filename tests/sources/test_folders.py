"""Folders and patterns: which files are parts of one table, and which are tables of their own."""

import duckdb
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet
from sqlalchemy import select

from tablelaw.budget import Budget
from tablelaw.errors import SourceError, UsageError
from tablelaw.sources.opening import open_source
from tablelaw.sources.settings import ReadSettings, SourceSettings
from tests.support.sources import open_snapshot, row_keys, texts
from tests.support.tables import RUN_DATE


@pytest.fixture
def shop(tmp_path):
    def save(files):
        for name, content in files.items():
            path = tmp_path / "shop" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                path.write_text(content)
            else:
                parquet.write_table(pa.table(content), path)
        return tmp_path / "shop"

    return save


def source_at(path):
    return open_source(SourceSettings(url=str(path)))


def table_names(path):
    return [table.name for table in source_at(path).tables()]


@pytest.mark.parametrize("pattern", ["", "**/*.parquet", "zip=*/*"])
def test_partitions_are_one_table_with_a_column_for_each_level(shop, pattern):
    folder = shop(
        {
            "zip=01/part-0.parquet": {"a": [1, 2]},
            "zip=1/part-0.parquet": {"b": ["x"], "a": [3]},
            "zip=1/_SUCCESS": "",
            "_temporary/part-9.parquet": "cut",
        }
    )

    with open_snapshot(folder / pattern, "shop") as snapshot:
        query = select(snapshot.relation)
        assert texts(snapshot) == {
            "a": ["1", "2", "3"],
            "b": [None, None, "x"],
            "zip": ["01", "01", "1"],
        }
        assert row_keys(snapshot) == [{"_row": 1}, {"_row": 2}, {"_row": 3}]
        assert duckdb.sql(snapshot.sql(query)).fetchall() == snapshot.rows(query)


A, B, AB = {"a": [1]}, {"b": [1]}, {"a": [1], "b": [1]}


@pytest.mark.parametrize(
    ("files", "tables"),
    [
        ({"part-0.parquet": A, "part-1.parquet": AB}, ["shop"]),
        ({"east.parquet": A, "west.parquet": A}, ["shop"]),
        ({"2026/01/x.parquet": A, "2026/02/x.parquet": A}, ["shop"]),
        ({"orders.parquet": AB, "towns.parquet": A}, ["orders", "towns"]),
        ({"t1.parquet": A, "t2.parquet": B}, ["t1", "t2"]),
        ({"new/0.parquet": A, "new/1.parquet": A, "old/0.parquet": A}, ["new", "old"]),
        ({"t.csv": "a\n1\n", "T.jsonl": "{}", "read me.txt": "Hello"}, ["T", "t_1"]),
        ({"raw/a.csv": "a\n1\n", "raw/b.csv": "b\n1\n"}, ["raw/a", "raw/b"]),
    ],
)
def test_parts_are_told_from_tables(shop, files, tables):
    assert table_names(shop(files)) == tables


def test_a_subfolder_of_csv_parts_is_one_table(shop):
    folder = shop({"paid/1.csv": "a,b\n1,x", "paid/2.csv": "a,b\n2,y\n"})

    with open_snapshot(folder, "paid") as snapshot:
        assert texts(snapshot) == {"a": ["1", "2"], "b": ["x", "y"]}


def test_each_sheet_is_a_table_and_a_damaged_workbook_fails_alone(shop):
    folder = shop({"cut.xlsx": "PK"})
    with xlsxwriter.Workbook(folder / "book.xlsx") as book:
        for name in ("In", "Out"):
            book.add_worksheet(name).write_column(0, 0, ["a", name])

    assert table_names(folder) == ["book/In", "book/Out", "cut"]
    with open_snapshot(folder, "book/Out") as snapshot:
        assert texts(snapshot) == {"a": ["Out"]}


def test_a_damaged_part_fails_its_table(shop):
    folder = shop({"part-0.parquet": A, "part-1.parquet": "cut"})

    with pytest.raises(SourceError, match="no whole Parquet file"), open_snapshot(folder):
        pass


def test_a_delta_table_is_refused_since_its_files_hold_deleted_rows(shop):
    with pytest.raises(UsageError, match="Delta"):
        table_names(shop({"part-0.parquet": A, "_delta_log/0.json": "{}"}))


def test_each_file_of_a_source_is_read_once(shop):
    source = source_at(shop({"a.csv": "n\n1\n", "b.csv": "n\n2\n"}))
    steps, seen = [], []

    for name in source.tables():
        budget = Budget(progress=steps.append)
        with source.snapshot(name, ReadSettings(name="*"), RUN_DATE, budget) as snapshot:
            seen += [texts(snapshot.other(other))["n"] for other in snapshot.tables()]

    assert (steps, seen) == (["reading a.csv", "reading b.csv"], [["1"], ["2"]] * 2)
