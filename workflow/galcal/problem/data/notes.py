"""What a table's comments say of it: its label, its caveat, and keys for its data set."""

import json
import re
from typing import Any

from pydantic import ValidationError

from galcal.errors import InputError
from galcal.problem.data.dataset import Dataset

_HEAD_CHARACTERS = 5000
_NOTE = re.compile(r'^"?# *(label|caveat|galcal): *(.+?)[",;\s]*$', re.MULTILINE | re.IGNORECASE)


def with_notes(dataset: Dataset) -> Dataset:
    """The study's keys, laid over those of the table's line `# galcal: {JSON}`."""
    with dataset.file.open(encoding="utf-8-sig", errors="replace") as file:
        notes = {key.lower(): text for key, text in _NOTE.findall(file.read(_HEAD_CHARACTERS))}
    stated = dataset.model_dump(exclude_defaults=True, exclude={"nuisance"})
    try:
        own: dict[str, Any] = json.loads(notes.pop("galcal", "{}"))
        if "covariance" in stated:
            own = {key: value for key, value in own.items() if not key.startswith("covariance")}
        elif "covariance" in own:
            own["covariance"] = dataset.file.parent / own["covariance"]
        units = own.get("units", {}) | stated.get("units", {})
        keys = {"label": dataset.file.stem} | notes | own | stated
        return Dataset.model_validate(keys | {"units": units, "nuisance": dataset.nuisance})
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise InputError(
            f"{dataset.file}: its line `# galcal:` must hold a data set's keys as JSON: {cause}"
        ) from None
