"""The base of every block of a study file."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from galcal.errors import suggest

Scalar = bool | int | float | str
Override = Scalar | list[Scalar]


class Settings(BaseModel):
    """Immutable and strict about keys. Field descriptions make up the reference page."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in cls.model_fields:
                    raise ValueError(
                        f"unknown key '{str(key)[:60]}'. {suggest(str(key), cls.model_fields)}"
                    )
        return given
