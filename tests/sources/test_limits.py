"""Past a stated limit the refusal is clear, within a cap on memory and processor time."""

import resource
import subprocess

import pytest

from tablelaw.errors import SourceError
from tablelaw.sources.limits import MAX_COLUMNS, MAX_CSV_ROW_BYTES
from tests.support.cli import COMMAND
from tests.support.sources import open_snapshot, texts


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (1500 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def profile_under_caps(path):
    command = [*COMMAND, "profile", path]
    return subprocess.run(
        command, cwd=path.parent, preexec_fn=capped, capture_output=True, text=True, check=False
    )


LONG_START = "a,b\n" + "1,2\n" * 9000 + "3,"
OVERSIZED = {
    "columns": (lambda: ("x," * 10**6 + "x\n") * 3, "the limit is 1,600"),
    "first row": (lambda: "x" * 3 * MAX_CSV_ROW_BYTES, "limit of 16 MB"),
    "later row": (lambda: LONG_START + "x" * 3 * MAX_CSV_ROW_BYTES + "\n5,6\n", "16 MB"),
    "last row": (lambda: LONG_START + "x" * 3 * MAX_CSV_ROW_BYTES + "\n\n", "16 MB"),
}


@pytest.mark.parametrize("case", OVERSIZED)
def test_an_oversized_file_is_refused(tmp_path, case):
    content, message = OVERSIZED[case]
    path = tmp_path / "big.csv"
    path.write_text(content())

    done = profile_under_caps(path)

    assert done.returncode == 3
    assert message in " ".join((done.stdout + done.stderr).split())


def test_a_file_just_within_the_limits_is_read(tmp_path):
    path = tmp_path / "big.csv"
    cell = "x" * (MAX_CSV_ROW_BYTES - 10**4)
    path.write_text(f"{',' * (MAX_COLUMNS - 2)}a,b\n{'1,' * (MAX_COLUMNS - 1)}{cell}\n")

    with open_snapshot(path) as snapshot:
        table = texts(snapshot)

    assert (len(table), table["b"] == [cell]) == (MAX_COLUMNS, True)


def test_a_large_file_of_long_cells_is_read(tmp_path):
    path, cell = tmp_path / "big.csv", "x" * 1_100_000
    rows = 3 * MAX_CSV_ROW_BYTES // len(cell)
    path.write_text("id,body,kind\n" + "".join(f'{n},"{cell}",1\n' for n in range(rows)))

    with open_snapshot(path) as snapshot:
        table = texts(snapshot)

    assert table["id"] == [str(n) for n in range(rows)]
    assert sum(body == cell for body in table["body"]) == rows


def test_excluded_columns_do_not_count_towards_the_limit(duckdb_database):
    columns = ", ".join(f"1 AS c{position}" for position in range(MAX_COLUMNS + 1))
    duckdb_database.execute(f"CREATE TABLE t AS SELECT {columns}")

    with pytest.raises(SourceError, match="1,601 columns"), open_snapshot(duckdb_database):
        pass
    with open_snapshot(duckdb_database, exclude=["c0"]) as snapshot:
        assert len(texts(snapshot)) == MAX_COLUMNS


def test_nor_do_those_of_a_csv_file(tmp_path):
    path = tmp_path / "wide.csv"
    path.write_text(",".join(f"c{n}" for n in range(MAX_COLUMNS + 1)) + "\nx" + ",x" * MAX_COLUMNS)

    with open_snapshot(path, exclude=["c0"]) as snapshot:
        assert len(snapshot.info.usable_columns) == MAX_COLUMNS
