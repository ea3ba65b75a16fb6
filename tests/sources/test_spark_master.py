"""A standalone master with two workers, reached from the command line."""

import json
import subprocess
import sys

import pyarrow as pa
import pytest
import yaml
from pyarrow import parquet

import tablelaw
from tests.support import spark
from tests.support.cli import COMMAND, stored
from tests.support.pushdown import shop

pytestmark = [*spark.NEEDS_CLUSTER, pytest.mark.slow]
TABLE = {"key": ["invoice", "line"], "rules": [{"determinant": "zip", "dependent": "city"}]}


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    with spark.standalone_cluster(tmp_path_factory.mktemp("master")) as url:
        yield url


@pytest.fixture
def rows(tmp_path_factory):
    path = tmp_path_factory.mktemp("lake") / "shop.parquet"
    parquet.write_table(pa.table(shop(600)).select(["invoice", "line", "zip", "city"]), path)
    return path


def run(folder, url, rows, options, **job):
    source = {"url": url, "parquet": {"shop": str(rows)}, "spark": options}
    job |= {"source": "lake", "discovery": {"max_lhs": 2}, "tables": [{"name": "shop", **TABLE}]}
    config = {"sources": {"lake": source}, "jobs": {"nightly": job}}
    (folder / "tablelaw.yml").write_text(yaml.safe_dump(config))
    environment = spark.environment_of_a_user()
    done = subprocess.run([*COMMAND, "run"], cwd=folder, env=environment, timeout=400)
    return done.returncode, *stored(folder, "SELECT status, reason FROM current_tables")[0]


def test_a_job_finds_what_it_finds_in_duckdb_and_leaves_only_its_store(master, rows, tmp_path):
    expected = tablelaw.profile(rows, max_lhs=2, **TABLE)

    assert run(tmp_path, master, rows, {}) == (1, "ok", None)

    found = stored(tmp_path, "SELECT label, violating_rows FROM current_dependencies")
    assert set(found) == {(d.subject.label, d.violating_rows) for d in expected.dependencies}
    suspects = stored(tmp_path, "SELECT row_key FROM current_suspects")
    assert suspects and len(suspects) == len(expected.suspects)
    assert all(json.loads(key) in [s.row_key for s in expected.suspects] for (key,) in suspects)
    assert {path.stem for path in tmp_path.iterdir()} == {"tablelaw"}


def test_the_executors_run_the_python_that_is_named(master, rows, tmp_path):
    options = {"spark.pyspark.python": f"{sys.executable}-missing"}

    _, status, reason = run(tmp_path, master, rows, options)

    assert status == "failed"
    assert "spark.pyspark.python" in reason


def test_the_time_limit_ends_the_wait_for_executors_that_no_worker_can_start(
    master, rows, tmp_path
):
    options = {"spark.executor.memory": "8g"}

    _, status, reason = run(tmp_path, master, rows, options, limits={"time_per_table": "40s"})

    assert status == "failed"
    assert "time limit" in reason
