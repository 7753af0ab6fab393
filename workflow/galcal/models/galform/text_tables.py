"""GALFORM's own tables: `gal.lf`, and dN/dz in blocks of one flux limit."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.tabular.cells import parse

JANSKY = 1e-23
"""What the tables call Jy is this many erg/s/cm^2 for an emission line."""
_BLOCK = re.compile(r"#\s*S_nu/Jy\s*=\s*(\d+\.?\d*(?:[eEdD][+-]?\d+)?)")


def read_luminosity_functions(path: Path, bands: Iterable[int]) -> list[Array]:
    """For each band, counted from 1: M - 5 log10 h and attenuated phi in h^3 Mpc^-3 mag^-1."""
    table = _numbers(path, path.read_text(errors="replace"))
    held = (table.shape[1] - 1) // 4
    curves = []
    for band in bands:
        if not 1 <= band <= held:
            raise InputError(f"{path} has no band {band}: its columns hold {held} bands.")
        curves.append(table[:, [0, 4 * band - 1]].T)
    return curves


def read_redshift_distribution(path: Path, flux_limit: float) -> Array:
    """z and dN(>S)/dz per square degree, for a line flux in erg/s/cm^2.

    Between blocks the counts follow a power law; where one block is empty, a line in log flux.
    """
    _, *parts = _BLOCK.split(path.read_text(errors="replace"))
    blocks = {
        float(flux.upper().replace("D", "E")) * JANSKY: text.partition("\n")[2]
        for flux, text in zip(parts[::2], parts[1::2], strict=True)
    }
    if not blocks:
        raise InputError(f"{path} has no line like '# S_nu/Jy= 2.1049E+07'.")
    below = max((flux for flux in blocks if flux <= flux_limit * 1.0001), default=None)
    above = min((flux for flux in blocks if flux >= flux_limit / 1.0001), default=None)
    if below is None or above is None:
        raise InputError(
            f"{path} has fluxes from {min(blocks):.4g} to {max(blocks):.4g} erg/s/cm^2, "
            f"which leaves out {flux_limit:g}."
        )
    faint, bright = (_numbers(path, blocks[flux], columns=3) for flux in (below, above))
    if not np.array_equal(faint[:, 0], bright[:, 0]):
        raise InputError(f"{path}: its blocks have different redshifts. Is it cut short?")
    z, many, few = faint[:, 0], faint[:, 2], bright[:, 2]
    if below == above:
        return np.array([z, many])
    step = np.log(flux_limit / below) / np.log(above / below)
    power_law = abs(many) ** (1 - step) * abs(few) ** step
    return np.array([z, np.where((many > 0) & (few > 0), power_law, many + step * (few - many))])


def _numbers(path: Path, text: str, columns: int | None = None) -> Array:
    rows = [line for line in text.splitlines() if line.lstrip()[:1] in tuple("0123456789+-.")]
    if not rows:
        raise InputError(f"{path} has no rows of numbers.")
    try:
        table = np.loadtxt(rows, ndmin=2)
    except ValueError:
        try:
            table = np.loadtxt(rows, ndmin=2, converters=_fortran_number)
        except ValueError as error:
            raise InputError(f"{path} is damaged: {str(error).partition(';')[0]}") from None
    if columns and table.shape[1] != columns:
        raise InputError(f"{path} has {table.shape[1]} columns where {columns} are due.")
    return table


def _fortran_number(text: str) -> float:
    if (cell := parse(text)) is None:
        raise ValueError(text)
    return cell.value
