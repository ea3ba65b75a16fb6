"""Private folders for copies of data, which do not outlast a process that is killed."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

_PREFIX = "tablelaw-scratch-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """The folder is locked while it is in use, and the lock ends with its process."""
    remove_abandoned_folders()
    with TemporaryDirectory(prefix=_PREFIX) as name, _opened(Path(name)) as descriptor:
        # Where a file system has no locks, no other process can take one either.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield Path(name)


def remove_abandoned_folders() -> None:
    """An empty folder stays, since its process may be about to lock it."""
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError), _opened(folder) as descriptor:
            if os.fstat(descriptor).st_uid == os.getuid() and any(folder.iterdir()):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
