import json
import subprocess
import sys

PROGRAM = """
import logging, psycopg
from tablelaw.runner.logs import log_as_json

log_as_json()
error = ValueError("CANARY")
logging.getLogger("psycopg").warning("error ignored terminating: %s", error)
logging.getLogger("psycopg").error("failed: %s", error, exc_info=error)
logging.getLogger("tablelaw.runner").info("unexpected error", exc_info=error, extra={"job": "a"})
"""


def test_the_log_has_neither_a_librarys_words_nor_an_errors_text():
    log = subprocess.check_output(
        [sys.executable, "-c", PROGRAM], stderr=subprocess.STDOUT, text=True
    )

    theirs, ours = map(json.loads, log.splitlines())
    assert (theirs["message"], theirs["exc_info"]) == ("error in psycopg", "ValueError")
    assert (ours["message"], ours["job"]) == ("unexpected error", "a")
    assert "CANARY" not in log
