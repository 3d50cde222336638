"""Writing that takes effect whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kanlp.errors import KanlpError

# What stands in these folders is an open stream, even when it leads to a regular file.
_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """An empty folder to fill, which takes the place of `path` if the block ends without an exception."""
    with writing(path):
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_dir():
            raise KanlpError(f"{path}: this is a file, not a folder.")
        if Path.cwd().is_relative_to(target):
            raise KanlpError(f"{path}: cannot replace the folder that you are working in. Name another one.")
        fresh = _sibling(target, "new")
        fresh.mkdir(parents=True)
        try:
            yield fresh
            for file in filter(Path.is_file, fresh.rglob("*")):
                _flush(file)
            if not target.exists():
                fresh.rename(target)
            elif not _exchange(fresh, target):
                _replace_in_two_steps(fresh, target)
        finally:
            shutil.rmtree(fresh, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 with `\\n` line ends."""
    write_bytes(path, text.encode())


def write_bytes(path: Path, data: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    with writing(path):
        if path.absolute().parent in _STREAM_FOLDERS or (path.exists() and not path.is_file()):
            with path.open("ab") as stream:
                stream.write(data)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        fresh = _sibling(target, "new")
        try:
            fresh.write_bytes(data)
            _flush(fresh)
            with suppress(FileNotFoundError):
                shutil.copymode(target, fresh)
            fresh.replace(target)
        finally:
            fresh.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a message."""
    try:
        yield
    except BrokenPipeError:  # The reader has seen enough, as `head` does, which is nobody's mistake.
        raise
    except OSError as error:
        # Creating the parents reports a file among them as "File exists", which misleads.
        cause = "Not a directory" if isinstance(error, FileExistsError) else error.strerror or error
        raise KanlpError(f"{path}: cannot write it: {cause}.") from None


def _sibling(target: Path, role: str) -> Path:
    """An unused name on the same file system. `tempfile` would make it private to its owner."""
    return target.with_name(f".{target.name[:50]}.{role}-{os.urandom(4).hex()}")


def _flush(file: Path) -> None:
    """Reach the disk before the rename does; some file systems report a full disk only here."""
    with file.open("r+b") as stream:
        os.fsync(stream.fileno())


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    if sys.platform != "linux":
        return False
    import ctypes

    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    return rename is not None and not rename(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE)


def _replace_in_two_steps(fresh: Path, target: Path) -> None:
    """A kill between the steps leaves the old folder whole, under a hidden name beside its own."""
    old = _sibling(target, "old")
    try:
        target.rename(old)
        fresh.rename(target)
    finally:
        if not target.exists():
            old.rename(target)
        shutil.rmtree(old, ignore_errors=True)
