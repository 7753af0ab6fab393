"""The burst IMF of a slope, from the user's table or command.

A slope fixes the recycled fraction, the yield and the stellar population files together.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from galcal.errors import InputError, ModelFailure
from galcal.files import digest, locked, read_json, write_json
from galcal.models.command_line import CommandLine
from galcal.models.galform.parameter_file import lower_keys, parse
from galcal.models.galform.parameters import FIDUCIAL_SLOPE, IMF_KEYS, is_number
from galcal.models.galform.settings import GalformSettings
from galcal.models.model_files import ModelFiles
from galcal.settings import Override
from galcal.tabular import read_table

Keys = dict[str, Override]
SLOPE_TOLERANCE = 0.05 + 1e-9
"""The farthest that a slope may be from the row of the table that stands for it."""
SAME_SLOPE = 1e-6


class BurstImf:
    def __init__(self, settings: GalformSettings, cache: Path) -> None:
        self._table = settings.imf_table
        self._cache = cache / "burst_imf"
        self._command = None
        if settings.imf_command:
            folder = settings.checkout or Path()
            self._command = CommandLine(
                "simulator.imf_command", settings.imf_command, folder, ("slope", "output")
            )
            if self._command.placeholders != {"slope", "output"}:
                raise InputError("simulator.imf_command must read {slope} and write {output}.")

    def identity(self) -> Any:
        if self._command:
            return ModelFiles(self._command).identity()
        return (
            digest(sorted(self._rows().items())) if self._table and self._table.exists() else None
        )

    def require(self, low: float, high: float, others: Mapping[str, Override]) -> None:
        """Refuse slopes that cannot be run. `others` holds the other keys, in lower case."""
        if self._command:
            self._command.require_files()
            return
        rows = self._rows()
        slopes = np.sort(list(rows))
        if low == high == FIDUCIAL_SLOPE and not self._nearest(rows, low):
            disc, burst = others.get("seds"), others.get("burst_seds")
            if isinstance(disc, list) and isinstance(burst, list) and len(disc) != len(burst):
                raise InputError(
                    f"burst_seds has {len(burst)} files, but the disc IMF (seds) has {len(disc)}. "
                    "Give matching ones in overrides, simulator.imf_table or simulator.imf_command."
                )
            return
        if not rows:
            raise InputError(
                "parameters.imf_slope needs stellar population files for each slope, which "
                "galcal cannot make. Set simulator.imf_table or simulator.imf_command "
                "(docs/galform.md), or leave imf_slope out."
            )
        for slope in np.clip([low, high, *(slopes[1:] + slopes[:-1]) / 2], low, high):
            if not self._nearest(rows, slope):
                raise InputError(
                    f"parameters.imf_slope: {self._table} has no row within "
                    f"{SLOPE_TOLERANCE:.2f} of the slope {slope:g}."
                )
        first, last = self.slope_run(low), self.slope_run(high)
        if first == last and max(abs(first - low), abs(first - high)) > SAME_SLOPE:
            raise InputError(
                f"parameters.imf_slope: every run would have the slope {first:g}, the nearest row "
                f"of {self._table}. Fix it at {first:g}, add rows, or use simulator.imf_command."
            )
        for slope, keys in rows.items():
            _check(keys, f"{self._table}, slope {slope:g}", others.get("seds"))

    def slope_run(self, slope: float) -> float:
        """The slope that GALFORM gets when this one is asked for."""
        return self._nearest_slope(self._rows(), slope)

    def keys(self, slope: float, run: Callable[[str, Sequence[str]], None] | None) -> Keys:
        """Empty if the base file's IMF stands. Without `run`, a command is not started."""
        if self._command:
            return self._made_by(self._command, slope, run)
        keys = self._nearest(self._rows(), slope)
        if not keys and slope != FIDUCIAL_SLOPE and run:
            raise ModelFailure(f"No stellar population files are given for imf_slope {slope:g}.")
        return keys

    def _rows(self) -> dict[float, Keys]:
        if not self._table:
            return {}
        table = read_table(self._table)
        numbers = [table.numbers(column).tolist() for column in ("slope", "recycle", "yield")]
        rows: dict[float, Keys] = {}
        for line, seds, slope, recycle, metals in zip(
            table.lines, table.text("seds"), *numbers, strict=True
        ):
            where = f"{self._table}, line {line}"
            if np.isnan(slope) or slope in rows:
                raise InputError(f"{where}: the slope is missing or came before.")
            rows[slope] = dict(zip(IMF_KEYS, (recycle, metals, seds.split()), strict=True))
            _check(rows[slope], where)
        return rows

    def _nearest(self, rows: Mapping[float, Keys], slope: float) -> Keys:
        return rows.get(self._nearest_slope(rows, slope), {})

    @staticmethod
    def _nearest_slope(rows: Mapping[float, Keys], slope: float) -> float:
        nearest = min(sorted(rows), key=lambda row: abs(row - slope), default=np.inf)
        return nearest if abs(nearest - slope) <= SLOPE_TOLERANCE else slope

    def _made_by(
        self, command: CommandLine, slope: float, run: Callable[[str, Sequence[str]], None] | None
    ) -> Keys:
        """The command runs once for a slope, however many jobs need it."""
        stored = self._cache / f"{digest([self.identity(), slope])}.json"
        if run and not stored.exists():
            with locked(stored.with_suffix(".lock")):
                if not stored.exists():
                    output = stored.with_suffix(".out")
                    output.write_text("")
                    run("imf_command", command.arguments({"slope": slope, "output": output}))
                    write_json(stored, {"keys": _read_output(output)})
                    output.unlink()
        return read_json(stored)["keys"] if stored.exists() else {}


def _read_output(path: Path) -> Keys:
    where = "The output of imf_command"
    try:
        keys = lower_keys(parse(path.read_text(errors="replace"), where))
        _check(keys, where)
    except InputError as error:
        raise ModelFailure(str(error)) from None
    return {key: keys[key] for key in IMF_KEYS}


def _check(keys: Keys, where: str, disc_seds: Override | None = None) -> None:
    recycle, metals, seds = (keys.get(key) for key in IMF_KEYS)
    if not all(is_number(value) and 0 <= value < 1 for value in (recycle, metals)):
        raise InputError(f"{where}: burst_recycle and burst_yield must lie between 0 and 1.")
    if not isinstance(seds, list) or not seds:
        raise InputError(f"{where}: burst_seds must list the stellar population files.")
    if isinstance(disc_seds, list) and len(disc_seds) != len(seds):
        raise InputError(
            f"{where} has {len(seds)} files, but the disc IMF (seds) has {len(disc_seds)}. "
            "Override seds and nzmet to match."
        )
