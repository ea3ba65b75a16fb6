import json
import tracemalloc
from contextlib import redirect_stdout

import numpy as np
import pyarrow as pa

import tablelaw
from tablelaw.cli.documents import print_json, table_document


def test_json_is_written_as_the_standard_library_writes_it(capsys):
    document = {"é": [{None: [], True: {}, 3: [[1.5, ("a", None)], {"deep": [{"er": '"'}]}]}, 0]}

    print_json(document)

    assert capsys.readouterr().out == json.dumps(document, ensure_ascii=False) + "\n"


def test_many_findings_are_printed_in_less_memory_than_their_text_takes(tmp_path):
    cells = np.random.default_rng(1).integers(0, 4, (20, 40))
    table = pa.table({f"c{place}": column for place, column in enumerate(cells)})
    result = tablelaw.profile(table, keep="all", max_error=0, max_lhs=5)
    path = tmp_path / "result.json"

    with path.open("w") as file, redirect_stdout(file):
        tracemalloc.start()
        try:
            print_json({"tables": [table_document(result, values=False)]})
            _, peak_bytes = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()

    [printed] = json.loads(path.read_text())["tables"]
    assert len(printed["dependencies"]) == len(result.dependencies) > 10_000
    assert peak_bytes < path.stat().st_size
