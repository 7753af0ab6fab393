"""Atomic writes, locks and content hashes."""

import ast
import fcntl
import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from galcal.errors import InputError

FORMAT = 1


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
def locked(path: Path) -> Iterator[None]:
    """Wait for an exclusive lock, which the system frees if this process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as handle:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield


def write_json(path: Path, content: dict[str, Any], *, indent: int | None = None) -> None:
    """Write atomically, with the format version."""
    text = json.dumps({"format": FORMAT, **content}, indent=indent, allow_nan=False)
    with atomic(path) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    check_format(path, content["format"])
    return content


def check_format(path: Path, version: int) -> None:
    if version > FORMAT:
        raise InputError(f"{path} has format {version}; upgrade galcal, which reads {FORMAT}.")


def digest(content: Any) -> str:
    """A 96-bit hash of JSON-like content, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:24]


def file_digest(path: Path) -> str:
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
