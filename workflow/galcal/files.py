"""Atomic writes, locks and content hashes."""

import ast
import errno
import fcntl
import hashlib
import json
import os
import threading
import time
import uuid
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import platformdirs

from galcal.errors import DamagedFile, InputError

FORMAT = 2
LARGE_FILE_BYTES = 1_000_000
"""The hash of a larger file is remembered on disk, for later processes."""

_NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP}
_THREAD_LOCKS: weakref.WeakValueDictionary[Path, Any] = weakref.WeakValueDictionary()


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path`, whole and on disk, if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:12]}.tmp")
    try:
        yield temporary
        with temporary.open("rb") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold a lock against other processes and threads. The system frees it if this one dies.

    POSIX locks hold across the nodes of GPFS and NFS, where `flock` may not. A file system with
    none gives no protection, so callers must lose nothing by running twice.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    among_threads = _THREAD_LOCKS.setdefault(path.resolve(), threading.Lock())
    if not among_threads.acquire(blocking=wait):
        raise BlockingIOError(errno.EAGAIN, "locked", str(path))
    try:
        with path.open("a") as handle:
            try:
                fcntl.lockf(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except OSError as error:
                if error.errno not in _NO_LOCKS:
                    raise BlockingIOError(error.errno, error.strerror, str(path)) from None
            yield
    finally:
        among_threads.release()


def write_json(path: Path, content: dict[str, Any], *, indent: int | None = None) -> None:
    """Write atomically, with the format version."""
    text = json.dumps({"format": FORMAT, **content}, indent=indent, allow_nan=False)
    write_text(path, text + "\n")


def write_text(path: Path, text: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        version = int(content["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedFile(path, error) from None
    check_format(path, version)
    return content


def read_json_or(path: Path, default: dict[str, Any]) -> dict[str, Any]:
    """For bookkeeping that can be rebuilt: a missing or damaged file gives `default`."""
    try:
        return read_json(path)
    except (FileNotFoundError, NotADirectoryError, DamagedFile):
        return default


def check_format(path: Path, version: int) -> None:
    if version > FORMAT:
        raise InputError(f"{path} has format {version}; upgrade galcal, which reads {FORMAT}.")


def digest(content: Any) -> str:
    """A 96-bit hash of JSON-like content, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:24]


def file_digest(path: Path) -> str:
    """A hash of a file's content. It is read again only once its size or times have changed."""
    status = path.stat()
    stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
    if time.time_ns() - status.st_ctime_ns < 2e9:  # A second edit might not move a coarse clock.
        return _content_digest(path)
    return _remembered_digest(path.absolute(), stamp)


@lru_cache(100_000)
def _remembered_digest(path: Path, stamp: tuple[int, ...]) -> str:
    if stamp[0] <= LARGE_FILE_BYTES:
        return _content_digest(path)
    note = platformdirs.user_cache_path("galcal") / "digests" / digest([str(path), stamp])
    with suppress(OSError):
        return note.read_text()
    found = _content_digest(path)
    with suppress(OSError), atomic(note) as temporary:
        temporary.write_text(found)
    return found


def _content_digest(path: Path) -> str:
    with path.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()[:24]


def code_digest(paths: Iterable[Path]) -> str:
    """A hash of what Python files do: comments, docstrings and layout are left out."""
    sources = []
    for path in sorted(paths):
        tree = ast.parse(path.read_bytes())
        for node in [tree, *tree.body]:
            _drop_docstring(node)
        sources.append(ast.unparse(tree))
    return digest(sources)


def _drop_docstring(node: ast.AST) -> None:
    if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
        del node.body[0]
    if isinstance(node, ast.ClassDef):
        for member in node.body:
            _drop_docstring(member)
