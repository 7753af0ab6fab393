"""All that a Python function can reach, so that two functions are never taken for one."""

import contextlib
import dis
import functools
import hashlib
import importlib.util
import inspect
import io
import logging
import os
import pickle
import re
import sys
import sysconfig
import threading
import types
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from galcal.files import digest

VARIABLE = "variable "
"""Starts the name of a value whose change certainly makes another model."""
MOST_ITEMS = 100
"""A longer list or dictionary is hashed whole."""
MOST_DEPTH = 12

_THIS_PROCESS = uuid.uuid4().hex
_PLAIN = (bool, int, float, complex, str, bytes, os.PathLike, types.NoneType)
_INERT = (io.IOBase, logging.Logger, type(threading.Lock()), type(threading.RLock()))
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def code_hash(function: Any) -> str:
    """Of what it does, wherever it stands in a file or notebook."""
    while isinstance(function, functools.partial):
        function = function.func
    code = getattr(inspect.unwrap(function), "__code__", None)
    return _code_hash(code) if code else type(function).__qualname__


def reachable_state(function: Any) -> dict[str, Path | str]:
    """Hashes of its closure, defaults and globals; the packages and files that they name."""
    walk = _Walk()
    walk.visit(function, f"{VARIABLE}{code_hash(function)[:8]}", 0)
    return walk.found


class _Walk:
    def __init__(self) -> None:
        self.found: dict[str, Path | str] = {}
        self._seen: dict[int, tuple[str, Any]] = {}

    def visit(self, value: Any, name: str, depth: int) -> None:
        if isinstance(value, _PLAIN):
            self.found[name] = digest(repr(value))
            self._note_file(value)
        elif id(value) in self._seen and not isinstance(value, tuple | types.ModuleType):
            self.found[name] = self._seen[id(value)][0]
        else:
            self._seen[id(value)] = name, value
            self.found[name], parts = self._open(value) if depth < MOST_DEPTH else _whole(value)
            for key, part in parts.items():
                self.visit(part, f"{name}.{key}", depth + 1)

    def _open(self, value: Any) -> tuple[str, Mapping[str, Any]]:
        """A description of the value itself, and its parts."""
        if isinstance(value, types.ModuleType):
            self._note_module(value.__name__)
            return value.__name__, {}
        if isinstance(value, types.MethodType):
            return "method", {"function": value.__func__, "self": value.__self__}
        if isinstance(value, functools.partial):
            return "partial", {"function": value.func, "args": value.args, "keys": value.keywords}
        if isinstance(value, types.FunctionType):
            self._note_module(value.__module__, installed_only=True)
            for constant in _constants(value.__code__):
                self._note_file(constant)
            for module in _names(value.__code__, "IMPORT_NAME"):
                self._note_module(module)
            return _code_hash(value.__code__), _inputs(value)
        if isinstance(value, type):
            self._note_module(value.__module__, installed_only=True)
            own = [kind for kind in reversed(value.__mro__) if not _is_installed(kind.__module__)]
            members = {key: item for kind in own for key, item in vars(kind).items()}
            hidden = re.compile(r"_abc_impl|__(?!call__|getattr__|getitem__)\w+__")
            return value.__qualname__, {k: v for k, v in members.items() if not hidden.fullmatch(k)}
        if isinstance(value, property):
            return "property", {"get": value.fget}
        if isinstance(value, (*_INERT, types.MemberDescriptorType, functools.cached_property)):
            return "inert", {"function": getattr(value, "func", None)}
        if callable(value) and (inner := inspect.getattr_static(value, "__wrapped__", None)):
            return type(value).__name__, {"wrapped": getattr(value, "__wrapped__", inner)}
        if isinstance(value, dict) and len(value) <= MOST_ITEMS:
            return digest(list(map(repr, value))), {repr(key): v for key, v in value.items()}
        if isinstance(value, list | tuple) and any(map(callable, value[:MOST_ITEMS])):
            return str(len(value)), {str(index): item for index, item in enumerate(value)}
        if isinstance(value, set | frozenset):
            return digest(sorted(map(repr, value))), {}
        if hasattr(value, "__dict__") and not _is_installed(type(value).__module__):
            return digest(list(vars(value))), {"class": type(value), **vars(value)}
        if isinstance(value, types.SimpleNamespace):
            return "namespace", vars(value)
        return _whole(value)

    def _note_file(self, value: Any) -> None:
        if isinstance(value, str | os.PathLike) and os.path.isfile(value):  # noqa: PTH113
            self.found[str(value)] = Path(value)

    def _note_module(self, name: str | None, *, installed_only: bool = False) -> None:
        name = (name or "").partition(".")[0]
        if name in (*sys.stdlib_module_names, "", "galcal", "__main__"):
            return
        if installed_only and not _is_installed(name):
            return
        with contextlib.suppress(ImportError, ValueError):
            if spec := importlib.util.find_spec(name):
                place = next(iter(spec.submodule_search_locations or ()), spec.origin)
                self.found[f"module {name}"] = Path(place or "")


def _inputs(function: types.FunctionType) -> dict[str, Any]:
    """What it reads besides its arguments. An installed function's globals are its package."""
    parts: dict[str, Any] = {}
    for index, value in enumerate(function.__defaults__ or ()):
        parts[f"default {index}"] = value
    parts |= function.__kwdefaults__ or {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not yet assigned
            parts[name] = cell.cell_contents
    if not _is_installed(function.__module__):
        scope = function.__globals__
        parts |= {n: scope[n] for n in _names(function.__code__, "LOAD_GLOBAL") if n in scope}
    for name, module in list(parts.items()):
        if isinstance(module, types.ModuleType) and not _is_installed(module.__name__):
            used = _names(function.__code__, "LOAD_ATTR", "LOAD_METHOD")
            parts |= {f"{name}.{n}": vars(module)[n] for n in used if n in vars(module)}
    return parts


def _whole(value: Any) -> tuple[str, Mapping[str, Any]]:
    """What cannot be serialised is only ever the same as itself, in this process."""
    try:
        return hashlib.sha256(pickle.dumps(value)).hexdigest()[:24], {}
    except Exception:
        return f"{_THIS_PROCESS} {id(value)}", {}


def _is_installed(module: str | None) -> bool:
    name = (module or "").partition(".")[0]
    place = getattr(sys.modules.get(name), "__file__", None) or ""
    known = name in sys.stdlib_module_names or place.startswith(_LIBRARIES)
    return name == "galcal" or (known and name != "__main__")


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _nested(constant)


def _constants(code: types.CodeType) -> list[Any]:
    return [
        c for part in _nested(code) for c in part.co_consts if not isinstance(c, types.CodeType)
    ]


def _names(code: types.CodeType, *operations: str) -> list[str]:
    steps = (step for part in _nested(code) for step in dis.get_instructions(part))
    return sorted({step.argval for step in steps if step.opname in operations})


def _code_hash(code: types.CodeType) -> str:
    steps = [(part.co_code.hex(), part.co_names, part.co_freevars) for part in _nested(code)]
    constants = [
        sorted(map(repr, c)) if isinstance(c, frozenset) else repr(c) for c in _constants(code)
    ]
    return digest([steps, constants])
