"""The model's own parameter file, with `{{name}}` where a value goes.

Nothing else in it has a meaning to galcal, so its own braces, `$` and `%` pass through.
"""

import glob
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from galcal.errors import InputError, located, suggest
from galcal.files import digest
from galcal.models.command.settings import Syntax
from galcal.models.command.spelling import Place, spell
from galcal.settings import Override

MAX_BYTES = 5_000_000
_SYNTAX: dict[str, Syntax] = {
    **{".yaml": "yaml", ".yml": "yaml", ".json": "json", ".toml": "json"},
    **{".xml": "xml", ".nml": "namelist", ".namelist": "namelist"},
}
_PLACEHOLDER = re.compile(r"\{\{ *([^\s{}|][^{}|\n]*?) *(?:\|([^{}\n]+))?\}\}")
_LIKE_A_NAME = re.compile(r"[^\W\d][^\s,=\"']*")
_STRINGS = r"""(?<!\w)(?:"(?:\\.|[^"\\\n])*"|'(?:''|[^'\n])*')"""
_FORTRAN_STRINGS = r"""(?:"[^"\n]*")+|(?:'[^'\n]*')+"""
_COMMENTS_OR_STRINGS: dict[Syntax, str] = {
    "plain": rf"(?P<comment>^[ \t]*(?:#(?!define)|[%!;]|//).*|[ \t][#%][ \t].*)|{_STRINGS}",
    "yaml": rf"(?P<comment>(?<!\S)#.*)|{_STRINGS}",
    "json": rf"(?P<comment>(?<!\S)#.*)|{_STRINGS}",
    "xml": r"(?P<comment><!--[\s\S]*?-->)",
    "namelist": rf"(?P<comment>!.*)|{_FORTRAN_STRINGS}",
}


@dataclass(frozen=True)
class _Slot:
    name: str
    span: tuple[int, int]
    line: int
    place: Place
    in_comment: bool


class Template:
    def __init__(self, path: Path, syntax: Syntax | None) -> None:
        self.path = path
        self.name = path.name.removesuffix(".template")
        """Of the filled copy."""
        self.syntax = syntax or _SYNTAX.get(Path(self.name).suffix.lower(), "plain")
        self._text = self._read()
        self._slots = list(self._find_slots())
        self.used = {slot.name for slot in self._slots if not slot.in_comment}

    def identity(self) -> list[str]:
        """Read afresh. Comments and blank lines are left to the test of a repeated run."""
        text = self._marks().sub(lambda found: "" if found["comment"] else found[0], self._read())
        lines = [line.rstrip() for line in text.splitlines() if line.strip()]
        return [self.syntax, digest(lines)]

    def check(self, given: Mapping[str, str], known: Collection[str]) -> None:
        """`given` has the study's key for each name that must be used; `known` all with values."""
        for slot in self._slots:
            if slot.name not in known and not slot.in_comment and _LIKE_A_NAME.fullmatch(slot.name):
                raise InputError(
                    f"simulator.template: {self.path}, line {slot.line}: {{{{{slot.name}}}}} has "
                    f"no value in `parameters`, `overrides` or `simulator.fiducial`. "
                    f"{suggest(slot.name, known)}"
                )
        for name in sorted(given.keys() - self.used):
            where = " outside comments" * any(slot.name == name for slot in self._slots)
            raise InputError(
                f"{given[name]}.{name} would not reach the model: {self.path} has no "
                f"{{{{{name}}}}}{where}."
            )

    def fill(self, values: Mapping[str, Override]) -> str:
        """Values are never searched for further placeholders."""
        pieces, end = [], 0
        for slot in self._slots:
            if slot.name in values:
                with located(f"simulator.template: {self.path}, line {slot.line}: {slot.name}"):
                    pieces.append(self._text[end : slot.span[0]])
                    pieces.append(spell(values[slot.name], self.syntax, slot.place))
                end = slot.span[1]
        return "".join([*pieces, self._text[end:]])

    def write(self, folder: Path, values: Mapping[str, Override]) -> None:
        (folder / self.name).write_bytes(self.fill(values).encode(errors="surrogateescape"))

    def named_paths(self, study_dir: Path) -> list[Path]:
        """The files and folders that it gives by absolute path, or by the start of their names."""
        found: list[Path] = []
        for word in re.findall(
            r"(?:\{\{ *study_dir *\}\}|(?<![\w}<*./])/[\w.+-]+)/[\w./+-]+", self._text
        ):
            path = Path(_PLACEHOLDER.sub(lambda _: str(study_dir), word))
            found += [path] if path.exists() else map(Path, glob.glob(f"{glob.escape(str(path))}*"))  # noqa: PTH207
        return sorted({path for path in found if not study_dir.is_relative_to(path.resolve())})

    def _read(self) -> str:
        """Bytes that are not UTF-8, and line endings, pass through unchanged."""
        if not self.path.is_file():
            raise InputError(f"simulator.template: {self.path} does not exist.")
        if self.path.stat().st_size > MAX_BYTES:
            raise InputError(f"simulator.template: {self.path} is over {MAX_BYTES // 10**6} MB.")
        return self.path.read_bytes().decode(errors="surrogateescape")

    def _marks(self) -> re.Pattern[str]:
        return re.compile(_COMMENTS_OR_STRINGS[self.syntax], re.MULTILINE)

    def _find_slots(self) -> Iterator[_Slot]:
        text = self._text
        marks = list(self._marks().finditer(text))
        for found in _PLACEHOLDER.finditer(text):
            start, end = found.span()
            around = next((mark for mark in marks if mark.start() < start < mark.end()), None)
            in_comment = bool(around and around["comment"])
            quote = around[0][0] if around and not in_comment else ""
            alone = text[start - 1 : start] in " \t\n=[,{:" and text[end : end + 1] in " \t\r\n],}"
            alone |= in_comment
            line = text.count("\n", 0, start) + 1
            yield _Slot(found[1], (start, end), line, Place(quote, alone, found[2]), in_comment)
