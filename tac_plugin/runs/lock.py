"""One run at a time in a folder. The kernel frees the lock, so a killed run leaves none."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tac_plugin.errors import Refusal

LOCK = ".lock"


@contextmanager
def exclusive_lock(folder: Path) -> Iterator[None]:
    """Makes the folder, and removes it again if nothing was put there."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file = (folder / LOCK).open("a+")
    except OSError as error:
        raise Refusal(f"The run's folder cannot be made or written to: {error}") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal(f"Another run is writing to {folder}. Wait for it, or choose another folder.") from None
        fcntl.flock(file, fcntl.LOCK_SH)  # downgraded, so that the run's workers can take it too
        try:
            yield
        finally:
            with suppress(OSError):
                if not (folder / "run.json").exists():
                    (folder / LOCK).unlink()
                for path in made:
                    path.rmdir()


@contextmanager
def shared_lock(folder: Path) -> Iterator[None]:
    """For each process that runs cases. A worker may go on for some seconds after its controller was killed."""
    with (folder / LOCK).open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield


def is_locked(folder: Path) -> bool:
    """Whether a run is writing to the folder. The check itself writes nothing."""
    try:
        with (folder / LOCK).open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
