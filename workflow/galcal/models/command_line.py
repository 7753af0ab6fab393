"""A user's command with placeholders."""

import io
import os
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from galcal.errors import InputError, suggest

INTERPRETER = re.compile(r"(python|pypy|perl|ruby|Rscript|julia|java|node|(ba|da|z|t?c)?sh)[\d.]*")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_OPTION = re.compile(r"[\w-]+=")
_PUNCTUATION = "<>|&;"
_SEPARATORS = {"&&", "||", "|", ";"}
_SHELL_WORDS = {"cd", "export", "source", ".", "exec", "ulimit", "module", "time", "exit"}


def search_path() -> str:
    """The user's PATH, then galcal's own environment, so that `python` is always found."""
    return os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])


@dataclass(frozen=True)
class Word:
    text: str
    operator: bool = False
    option: str = ""
    """What stands before the text in `--option=text` or `NAME=text`."""
    path: Path | None = None
    """The file or folder that it names, if one exists."""

    @property
    def file(self) -> Path | None:
        return self.path if self.path and self.path.is_file() else None

    @property
    def interpreter(self) -> str | None:
        found = INTERPRETER.fullmatch(Path(self.text).name)
        return found[1] if found else None


class CommandLine:
    """Pipes, redirections and `&&` work. Every other word is quoted, so nothing is expanded."""

    def __init__(self, key: str, template: str, folder: Path, placeholders: Collection[str]):
        """`key` starts error messages. `folder` is `{study_dir}`, and holds relative paths."""
        self.key, self.folder = key, folder
        self.placeholders = set(_PLACEHOLDER.findall(template))
        for name in sorted(self.placeholders - set(placeholders)):
            raise InputError(
                f"{key}: unknown placeholder {{{name}}}. {suggest(name, placeholders)}"
            )
        try:
            self._tokens = list(_tokens(template.replace("\\\n", " ")))
        except ValueError:
            raise InputError(f"{key} has a stray quote or backslash. Close or quote it.") from None
        self._refuse_code()

    def words(self) -> list[Word]:
        """Paths are looked up afresh, relative to the folder of the latest `cd`."""
        words, folder = [Word(";", operator=True)], self.folder
        for text, operator in self._tokens:
            option = found[0] if (found := _OPTION.match(text)) else ""
            text = text.removeprefix(option)
            path = folder / os.path.expanduser(self._in_study(text))  # noqa: PTH111
            written_to = words[-1].operator and ">" in words[-1].text
            # os.path.exists, unlike Path's, accepts a word too long to be a name.
            exists = text and not operator and not written_to and os.path.exists(path)  # noqa: PTH110
            folder = path if words[-1].text == "cd" else folder
            words.append(Word(text, operator, option, path if exists else None))
        return words[1:]

    def arguments(self, values: Mapping[str, object]) -> list[str]:
        values = {"study_dir": self.folder, **values}

        def written(word: Word) -> str:
            filled = _PLACEHOLDER.sub(lambda found: str(values[found[1]]), word.text)
            return filled if word.operator else word.option + shlex.quote(str(word.file or filled))

        return ["bash", "-o", "pipefail", "-c", " ".join(map(written, self.words()))]

    def require_files(self) -> None:
        """Raise InputError for a program or script that is not there."""
        starts, before = True, Word("")
        for word in self.words():
            path = self._in_study(word.text)
            if starts and not word.option and word.text not in _SHELL_WORDS:
                if not shutil.which(word.file or path, path=search_path()):
                    problem = "is not executable" if word.file else "was not found"
                    raise InputError(f"{self.key}: the program '{path}' {problem}.")
            elif before.interpreter and not word.path and re.search(r"\.\w+$", path):
                raise InputError(f"{self.key}: the script '{path}' was not found.")
            starts = (starts and bool(word.option)) or (word.operator and word.text in _SEPARATORS)
            before = word

    def _in_study(self, text: str) -> str:
        return text.replace("{study_dir}", str(self.folder))

    def _refuse_code(self) -> None:
        words = [Word(*token) for token in self._tokens]
        interpreted = False
        for before, word in zip([Word(""), *words], words, strict=False):
            interpreted = bool(word.interpreter) or (interpreted and word.text not in _SEPARATORS)
            if interpreted and before.text in ("-c", "-e") and _PLACEHOLDER.search(word.text):
                raise InputError(
                    f"{self.key}: a placeholder after {before.text} would be run as code. "
                    "Pass it as a separate argument."
                )


def _tokens(template: str) -> Iterator[tuple[str, bool]]:
    """Each word without its quotes, and whether it is an operator such as `&&` or `2>`."""
    stream = io.StringIO(template)
    lexer = shlex.shlex(stream, posix=True, punctuation_chars=_PUNCTUATION)
    lexer.whitespace_split, lexer.commenters = True, ""
    end, descriptor = 0, ""
    for token in lexer:
        start, end = max(0, end - 1), stream.tell()  # The lexer reads one character ahead.
        source = template[start:end]
        if token.isdigit() and source.endswith(f"{token}>"):
            descriptor = token
            continue
        quoted = re.search(rf"['\"\\]{re.escape(token)}", source)
        yield descriptor + token, bool(token) and not token.strip(_PUNCTUATION) and not quoted
        descriptor = ""
