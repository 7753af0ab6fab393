"""The names that a model gives its files and groups, such as `snap_{snapshot:03d}.*.hdf5`."""

import re
from collections.abc import Mapping

from galcal.errors import InputError, suggest

_FIELD = re.compile(r"\{(\w+)(?::([^{}]{0,8}))?\}")
_SAMPLES = {"redshift": 0.0, "snapshot": 0, "subvolume": 0}


class Pattern:
    def __init__(self, key: str, text: str) -> None:
        self.text, self.is_wild = text, bool(re.search(r"[*?\[]", text))
        self.used = {found[1] for found in _FIELD.finditer(text)}
        for name in sorted(self.used - _SAMPLES.keys()):
            raise InputError(f"{key}: unknown placeholder {{{name}}}. {suggest(name, _SAMPLES)}")
        try:
            self.fill(_SAMPLES)
        except ValueError as error:
            raise InputError(f"{key}: a format is wrong: {error}.") from None

    def fill(self, values: Mapping[str, object]) -> str:
        return _FIELD.sub(lambda found: format(values[found[1]], found[2] or ""), self.text)
