"""Where a report goes."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from tablelaw.errors import UsageError


@contextmanager
def written(path: Path | None) -> Iterator[TextIO]:
    """Open a file for UTF-8 text, making its folder; with no path, standard output."""
    from tablelaw.store.sqlite import FILE_MODE

    if path is None:
        yield sys.stdout
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        private = partial(os.open, mode=FILE_MODE)
        with open(path, "w", encoding="utf-8", newline="", opener=private) as file:
            yield file
    except OSError as error:
        raise UsageError(f"Cannot write {path} ({error.strerror}). Name another file.") from None
