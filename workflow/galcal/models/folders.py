"""List the files of a folder, and sign a file or folder so that a change shows."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from galcal.files import LARGE_FILE_BYTES, digest, file_digest

MOST_FILES = 5000
"""Watched in one folder, nearest first: a study may lie in a home folder."""
MOST_HASHED = 200
"""The files of a larger folder are known by size and time."""


def files_in(folder: Path, skip: Callable[[Path], bool] = lambda path: False) -> Iterator[Path]:
    """Links are followed. Hidden files and Python's caches are left out."""
    waiting, seen = deque([folder]), set()
    while waiting:
        if (real := (here := waiting.popleft()).resolve()) in seen:
            continue
        seen.add(real)
        with suppress(OSError):
            for entry in sorted(os.scandir(here), key=lambda entry: entry.name):
                if entry.name.startswith((".", "__pycache__")) or skip(path := Path(entry.path)):
                    continue
                if entry.is_dir():
                    waiting.append(path)
                elif entry.is_file():
                    yield path


def signature(path: Path) -> str:
    try:
        if not path.is_dir():
            return _file_signature(path, hashed=True)
        files = list(islice(files_in(path), MOST_FILES))
        hashed = len(files) <= MOST_HASHED
        return digest(
            [(str(f.relative_to(path)), _file_signature(f, hashed=hashed)) for f in files]
        )
    except OSError:
        return "unreadable"


def changed_at(path: Path) -> float:
    """When it was last edited, in seconds since 1970."""
    files = islice(files_in(path), MOST_FILES) if path.is_dir() else [path]
    return max((file.stat().st_ctime for file in files if file.exists()), default=float("inf"))


def _file_signature(path: Path, *, hashed: bool) -> str:
    status = path.stat()
    if hashed and status.st_size <= LARGE_FILE_BYTES:
        return file_digest(path)
    return f"{status.st_size} {status.st_mtime_ns}"
