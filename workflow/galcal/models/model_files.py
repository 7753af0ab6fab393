"""Which files make up the model that a command runs.

Its identity is what the command names, and the code which that mentions, in any language. Its
surroundings are all else that it could plausibly read.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from galcal.files import LARGE_FILE_BYTES, digest, file_digest
from galcal.models.command_line import CommandLine, Word, search_path
from galcal.models.folders import MOST_FILES, files_in
from galcal.models.installed import SYSTEM, programs, python_packages, shared_libraries

_CODE = re.compile(r"\.(py|pyx|(ba|z|t?c)?sh|r|jl|pl|rb|lua|js|m|so|jar)", re.IGNORECASE)
_NEVER_READ = re.compile(
    r".*(\.(md|rst|tex|bib|pdf|png|jpe?g|svg|html|ipynb|log|out|err|pyc|smk)|~)|README.*|Snakefile",
    re.IGNORECASE,
)


class ModelFiles:
    def __init__(self, command: CommandLine, ignore: Sequence[str] = ()) -> None:
        self._command, self._folder, self._ignore = command, command.folder, ignore

    def identity(self) -> list[Any]:
        """The command's words, with names and content in place of paths."""
        words = self._command.words()

        def described(word: Word) -> Any:
            if word.interpreter:  # It runs the model but is no part of it.
                return word.interpreter
            if not (files := self._code_of(word, words)):
                return word.option + word.text
            return [word.option + Path(word.text).name, _digest(files, files[0].parent)]

        return [described(word) for word in words]

    def content(self, path: Path) -> str | None:
        """A hash of a folder's files, or of a file and the code that it mentions."""
        if path.is_dir():
            return _digest(files_in(path, self._ignored), path)
        return (
            _digest(self._reach([path.resolve()], []), path.resolve().parent)
            if path.exists()
            else None
        )

    def surroundings(self) -> dict[str, Path | str]:
        words = self._command.words()
        code = list({file: None for word in words for file in self._code_of(word, words)})
        roots, given = self._roots(words), [word.file for word in words if word.file]
        further = [path for file in {*code, *given} for path in self._may_read(file, roots)]
        code = self._reach([*code, *filter(_is_code, sorted(further))], roots)
        mentioned = sorted({*further, *(p for file in code for p in self._may_read(file, roots))})
        named = [word.path for word in words if word.path and word.path.is_dir()]
        found: dict[str, Path | str] = {}
        beside = [file.parent for file in code if file.suffix]  # A program's folder is often a bin.
        for path in dict.fromkeys([self._folder, *named, *mentioned, *beside]):
            if self._is_above_study(path) and path.resolve() != self._folder.resolve():
                continue
            files = list(islice(files_in(path, self._unwatched), MOST_FILES)) or [path]
            found |= {self._name(f): f for f in files if f.is_file() and not self._unwatched(f)}
            if path in named and not self._is_above_study(path):
                found[f"the list of {self._name(path)}"] = digest([file.name for file in files])
        texts = {*(word.text for word in words), *(w for file in code for w in _words_in(file))}
        names = {word.partition(".")[0] for text in texts for word in _split(text)}
        activated = [path.with_name("python") for path in mentioned if path.name == "activate"]
        pythons = [
            *(str(root / text) for text in texts for root in roots if "/" in text),
            *map(str, [*texts, *given, *activated]),
        ]
        packages = python_packages([p for p in pythons if Word(p).interpreter == "python"], names)
        installed = {f"module {name}": path for name, path in packages.items()}
        installed |= {f"library {path.name}": path for path in shared_libraries(code)}
        return found | {name: path for name, path in installed.items() if not self._ignored(path)}

    def _may_read(self, file: Path, roots: Sequence[Path]) -> Iterator[Path]:
        """What a file mentions once variables are expanded; for code, programs on PATH too."""
        words = _split(os.path.expandvars(_text(file)))
        if not _is_code(file):  # A table's thousands of numbers name no file.
            yield from self._mentioned((word for word in words if "/" in word), file.parent, roots)
            return
        yield from self._mentioned(words, file.parent, roots)
        known = programs(search_path())
        yield from (known[name] for name in words & known.keys() if not Word(name).interpreter)

    def _code_of(self, word: Word, words: Sequence[Word]) -> list[Path]:
        """What certainly belongs to the model because of this word."""
        roots = self._roots(words)
        if word.operator or word.interpreter or (word.path and self._ignored(word.path)):
            return []
        if word.file:
            return self._reach([word.file.resolve()], roots)
        if word.path:
            inside = () if self._is_above_study(word.path) else files_in(word.path, self._unwatched)
            return self._reach(filter(_is_code, islice(inside, MOST_FILES)), roots)
        program = shutil.which(word.text, path=search_path())
        if program and not program.startswith(SYSTEM):
            return self._reach([Path(program).resolve()], roots)
        return self._reach(self._code_in(_split(word.text), self._folder, roots), roots)

    def _roots(self, words: Sequence[Word]) -> list[Path]:
        return [self._folder, *(word.path for word in words if word.path and word.path.is_dir())]

    def _reach(self, files: Iterable[Path], roots: Sequence[Path]) -> list[Path]:
        found = list(files)
        seen = {file.resolve() for file in found}
        for file in found:
            for other in self._code_in(_words_in(file), file.parent, roots):
                if other.resolve() not in seen:
                    seen.add(other.resolve())
                    found.append(other)
        return found

    def _code_in(self, words: Iterable[str], here: Path, roots: Sequence[Path]) -> Iterator[Path]:
        """The code that these words mention: by its path, or as a Python module or package."""
        words = sorted(words)
        yield from filter(_is_code, self._mentioned(words, here, roots))
        names = {word.partition(".")[0] for word in words}
        for folder in dict.fromkeys([here, *roots]):
            for path in sorted(folder.iterdir()) if folder.is_dir() else ():
                if path.name.removesuffix(".py") in names and not self._unwatched(path):
                    inside = islice(files_in(path, self._unwatched), MOST_FILES)
                    yield from (file for file in (path, *inside) if file.suffix == ".py")

    def _mentioned(self, words: Iterable[str], here: Path, roots: Sequence[Path]) -> Iterator[Path]:
        """In `$HERE/../model`, what follows the variable counts too."""
        folders = list(dict.fromkeys(map(str, [here, *roots])))
        for word in words:
            for text in {word, word.partition("/")[2]} - {""}:
                for path in (os.path.join(f, os.path.expanduser(text)) for f in folders):  # noqa: PTH111, PTH118
                    far = text.strip("./") and (text[0] != "/" or text.count("/") > 1)
                    usable = far and os.path.exists(path) and not path.startswith(SYSTEM)  # noqa: PTH110
                    if usable and not self._unwatched(Path(path)) and not Word(path).interpreter:
                        yield Path(path)

    def _name(self, path: Path) -> str:
        inside = path.is_relative_to(self._folder)
        return str(path.relative_to(self._folder) if inside else path)

    def _is_above_study(self, path: Path) -> bool:
        return self._folder.resolve().is_relative_to(path.resolve())

    def _ignored(self, path: Path) -> bool:
        names = (self._name(path), path.name)
        return any(fnmatch(name, glob.rstrip("/")) for glob in self._ignore for name in names)

    def _unwatched(self, path: Path) -> bool:
        """Documents, logs, environments, and galcal's own settings and results."""
        if path.is_dir():
            workflow = path.name in ("config", "profiles", "slurm", "examples", "results")
            marks = ("store/runs", "store/models", "pyvenv.cfg", "conda-meta", "rounds/plans")
            own = workflow and (path.parent / "Snakefile").exists()
            return own or self._ignored(path) or any((path / mark).exists() for mark in marks)
        is_study = path.suffix in (".yaml", ".yml") and {"datasets", "parameters"} <= _words(path)
        return self._ignored(path) or is_study or _NEVER_READ.fullmatch(path.name) is not None


def _digest(files: Iterable[Path], root: Path) -> str:
    def name(file: Path) -> str:
        return str(file.relative_to(root)) if file.is_relative_to(root) else file.name

    return digest({name(file): file_digest(file) for file in files})


def _is_code(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return bool(_CODE.fullmatch(path.suffix)) or file.read(4).startswith((b"#!", b"\x7fELF"))


def _words_in(path: Path) -> frozenset[str]:
    return _words(path) if _is_code(path) else frozenset()


def _words(path: Path) -> frozenset[str]:
    return _split(_text(path))


def _text(path: Path) -> str:
    with suppress(OSError):
        if path.stat().st_size <= LARGE_FILE_BYTES and b"\0" not in (content := path.read_bytes()):
            return os.fsdecode(content)
    return ""


@lru_cache(1000)
def _split(text: str) -> frozenset[str]:
    return frozenset(word for word in re.findall(r"[\w.+~/-]+", text) if len(word) < 250)
