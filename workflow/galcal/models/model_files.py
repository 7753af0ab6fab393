"""Which files make up the model that a command runs.

Its identity is what the command names, and the code which that mentions, in any language. Its
surroundings are all else that it could plausibly read.
"""

import json
import os
import re
import shutil
import subprocess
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

_CODE = re.compile(r"\.(py|pyx|(ba|z|t?c)?sh|r|jl|pl|rb|lua|js|m|so|jar)", re.IGNORECASE)
_NEVER_READ = re.compile(
    r".*(\.(md|rst|tex|bib|pdf|png|jpe?g|svg|html|ipynb|log|out|err|pyc|smk)|~)|README.*|Snakefile",
    re.IGNORECASE,
)
_SYSTEM = ("/usr/bin/", "/bin/", "/usr/sbin/", "/usr/lib", "/lib", "/etc/", "/dev/", "/proc/")
_FIND_MODULES = """
import importlib.util, json, sys
found = {}
for name in set(sys.stdin.read().split()) - {*sys.stdlib_module_names, "__main__"}:
    if spec := importlib.util.find_spec(name):
        found[name] = next(iter(spec.submodule_search_locations or ()), spec.origin)
print(json.dumps(found))
"""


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
        roots = self._roots(words)
        mentioned = [
            p for file in code for p in self._mentioned(_words_in(file), file.parent, roots)
        ]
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
        texts = [*(word.text for word in words), *(w for file in code for w in _words_in(file))]
        modules = {f"module {name}": path for name, path in _modules(texts).items()}
        return found | {name: path for name, path in modules.items() if not self._ignored(path)}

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
        if program and not program.startswith(_SYSTEM):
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
                    usable = far and os.path.exists(path) and not path.startswith(_SYSTEM)  # noqa: PTH110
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
            marks = ("store/runs", "store/models", "pyvenv.cfg", "conda-meta", "rounds")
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
    with suppress(OSError):
        if path.stat().st_size <= LARGE_FILE_BYTES and b"\0" not in (content := path.read_bytes()):
            return _split(os.fsdecode(content))
    return frozenset()


@lru_cache(1000)
def _split(text: str) -> frozenset[str]:
    return frozenset(word for word in re.findall(r"[\w.+~/-]+", text) if len(word) < 250)


def _modules(texts: Sequence[str]) -> dict[str, Path]:
    """The installed Python packages that are mentioned, by each Python that is."""
    pythons = {text for text in texts if Word(text).interpreter == "python"}
    names = {word.partition(".")[0] for text in texts for word in _split(text)}
    found: dict[str, Path] = {}
    for python in sorted(filter(None, (shutil.which(p, path=search_path()) for p in pythons))):
        answer = subprocess.run(
            [python, "-c", _FIND_MODULES],
            input=" ".join(filter(str.isidentifier, names)),
            capture_output=True,
            text=True,
            cwd="/proc",  # Nothing can be imported from here.
        )
        places = json.loads(answer.stdout.splitlines()[-1]) if not answer.returncode else {}
        found |= {name: Path(place) for name, place in places.items() if place}
    return {name: path for name, path in found.items() if name != "galcal"}
