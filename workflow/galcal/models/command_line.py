"""A user's command with placeholders: what it runs, and which files it depends on."""

import ast
import os
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from galcal.errors import InputError, suggest
from galcal.files import digest, file_digest

_TOKEN = re.compile(
    r"""(?P<operator>\d?>&\d|\d?>>?|<|&&|\|\|?|;)
      | (?P<word>(?:[^\s'"\\<>|&;]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)
      | (?P<stray>\S)""",
    re.VERBOSE | re.DOTALL,
)
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_ASSIGNMENT = re.compile(r"[\w-]+=")
_SEPARATORS = {"&&", "||", "|", ";"}
_SHELL_WORDS = {"cd", "export", "source", ".", "exec", "ulimit", "module", "time", "exit"}
# These run the model but are no part of it, so upgrading or moving them makes no new runs.
_INTERPRETER = re.compile(r"(python|pypy|perl|ruby|Rscript|julia|java|node|(ba|da|z|t?c)?sh)[\d.]*")
_LAUNCHERS = {"env", "exec", "time", "nice", "timeout", "mpirun", "mpiexec", "srun"}
_UTILITIES = {"cat", "cp", "mv", "rm", "mkdir", "echo", "tee", "awk", "sed", "grep", "sort"}


def search_path() -> str:
    """The user's PATH, then galcal's own environment, so that `python` is always found."""
    return os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])


@dataclass(frozen=True)
class _Word:
    text: str
    operator: bool = False
    program: bool = False
    option: str = ""
    """What stands before the path in `--option=path`."""
    file: Path | None = None


class CommandLine:
    """Pipes, redirections and `&&` work. Every other word is quoted, so nothing is expanded."""

    def __init__(self, key: str, template: str, folder: Path, placeholders: Collection[str]):
        """`key` starts error messages. `folder` is `{study_dir}`, and holds relative paths."""
        self.key = key
        self.folder = folder
        self.placeholders = set(_PLACEHOLDER.findall(template))
        self._template = template.replace("\\\n", " ")
        for name in sorted(self.placeholders - set(placeholders)):
            raise InputError(
                f"{key}: unknown placeholder {{{name}}}. {suggest(name, placeholders)}"
            )
        if "output" not in self.placeholders:
            raise InputError(f"{key} must write its result to {{output}}.")
        self._words = list(self._parse())

    def arguments(self, values: Mapping[str, object]) -> list[str]:
        values = {"study_dir": self.folder, **values}

        def written(word: _Word) -> str:
            if word.operator:
                return word.text
            if word.file:
                return word.option + shlex.quote(str(word.file))
            filled = _PLACEHOLDER.sub(lambda found: str(values[found[1]]), word.text)
            return word.option + shlex.quote(filled)

        return ["bash", "-o", "pipefail", "-c", " ".join(map(written, self._words))]

    def identity(self) -> list[Any]:
        """The words, with each file's name and content in place of its path."""

        def described(word: _Word) -> Any:
            name = Path(word.text).name
            if word.program and (interpreter := _INTERPRETER.fullmatch(name)):
                return interpreter[1]
            if word.file is None:
                return word.option + word.text
            return [word.option + name, content_digest(word.file)]

        return [described(word) for word in self._parse()]

    def require_files(self) -> None:
        """Raise InputError for a program or script that is not there."""
        words = list(self._parse())
        for before, word in zip([_Word(""), *words], words, strict=False):
            path = word.text.replace("{study_dir}", str(self.folder))
            if word.program and word.text not in _SHELL_WORDS:
                if not shutil.which(word.file or path, path=search_path()):
                    problem = "is not executable" if word.file else "was not found"
                    raise InputError(f"{self.key}: the program '{path}' {problem}.")
            elif _is_interpreter(before) and not word.file and re.search(r"\.\w+$", path):
                raise InputError(f"{self.key}: the script '{path}' was not found.")

    def _parse(self) -> Iterator[_Word]:
        before, folder = _Word(";", operator=True), self.folder
        program: _Word | None = None
        for token in _TOKEN.finditer(self._template):
            if token["stray"]:
                raise InputError(f"{self.key} has a stray {token['stray']}. Close or quote it.")
            if token["operator"]:
                word = _Word(token[0], operator=True)
                program = None if word.text in _SEPARATORS else program
            else:
                (text,) = shlex.split(token[0])
                is_code = before.text in ("-c", "-e") and program and _is_interpreter(program)
                if is_code and _PLACEHOLDER.search(text):
                    raise InputError(
                        f"{self.key}: a placeholder after {before.text} would be run as code. "
                        "Pass it as a separate argument."
                    )
                word = self._word(text, folder, program, is_target=">" in before.text[-1:])
                program = word if word.program else program
                if before.program and before.text == "cd":
                    folder = folder / text.replace("{study_dir}", str(self.folder))
            yield word
            before = word

    def _word(self, text: str, folder: Path, program: _Word | None, is_target: bool) -> _Word:
        option = found[0] if (found := _ASSIGNMENT.match(text)) else ""
        text = text.removeprefix(option)
        path = os.path.expanduser(text.replace("{study_dir}", str(self.folder)))  # noqa: PTH111
        launched = program is not None and Path(program.text).name in _LAUNCHERS
        on_path = shutil.which(path, path=search_path()) if program is None or launched else None
        local = folder / path
        # os.path.isfile, unlike Path's, accepts a word too long to be a name.
        file = local if os.path.isfile(local) and not is_target else None  # noqa: PTH113
        is_program = not option and (program is None or bool(launched and on_path))
        name = Path(text).name
        is_tool = _INTERPRETER.fullmatch(name) or name in _LAUNCHERS | _UTILITIES | _SHELL_WORDS
        if is_program and on_path and not file and not is_tool:
            file = Path(on_path).absolute()
        return _Word(text, program=is_program, option=option, file=file)


def _is_interpreter(word: _Word) -> bool:
    return word.program and _INTERPRETER.fullmatch(Path(word.text).name) is not None


def content_digest(path: Path) -> str | None:
    """Of a folder's files, or of a file and the Python modules beside it that it imports."""
    if path.is_dir():
        root, files = path, _visible_files(path)
    elif path.is_file():
        root, files = path.resolve().parent, _with_imports(path.resolve())
    else:
        return None
    return digest({str(file.relative_to(root)): file_digest(file) for file in files})


def _visible_files(folder: Path) -> set[Path]:
    return {
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(
            part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts
        )
    }


def _with_imports(script: Path) -> set[Path]:
    found, waiting = set(), {script}
    while waiting:
        file = waiting.pop()
        found.add(file)
        for name in _imported_names(file):
            module = script.parent / name
            waiting |= {*module.rglob("*.py"), *script.parent.glob(f"{name}.py")} - found
    return found


def _imported_names(file: Path) -> Iterator[str]:
    """The top-level modules that a Python file imports; nothing for any other file."""
    with file.open("rb") as handle:
        if file.suffix != ".py" and not re.match(rb"#!.*python", handle.read(200)):
            return
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
