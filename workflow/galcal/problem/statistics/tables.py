"""The fine, additive histograms that a run stores in place of its catalogue.

A catalogue is a mapping of equally long columns:

| Column | Meaning |
|---|---|
| weight | galaxies per (Mpc/h)^3 that the row stands for |
| mag_k, mag_r, mag_i | attenuated rest-frame UKIRT K, SDSS r and i: M_AB - 5 log10 h |
| halpha, halpha_nii | attenuated H-alpha, and H-alpha + [NII]: 1e40 h^-2 erg/s |
| l870 | dust L_nu at the frequency observed as 870 micron: h^-2 erg/s/Hz |
| l850 | dust L_nu at rest-frame 850 micron: h^-2 erg/s/Hz |
| halo_mass | host halo, virial: Msun/h |
| stellar_mass, bulge_mass, bh_mass | Msun/h |
| hi_mass | atomic hydrogen: h^-2 Msun |
| bulge_fraction | bulge over total r-band light; early types have more than half |
| radius | projected half-light radius: kpc/h |
| disc_velocity | circular velocity at the disc's half-mass radius: km/s |
| stellar_metallicity | mass fraction of metals in stars |
| mag_uv | attenuated rest-frame 1500 Angstrom: M_AB - 5 log10 h |
| sfr | star formation rate, bursts included: Msun/h per year |
| specific_sfr | a galaxy's `sfr` over its stellar mass: per year |
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from galcal.arrays import Array

Catalogue = Mapping[str, Array]
COUNT, DENSITY, DENSITY_SQUARED = range(3)


@dataclass(frozen=True)
class Axis:
    """Equal bins of a column, or of its log10."""

    column: str
    low: float
    high: float
    step: float
    log: bool = True

    @property
    def size(self) -> int:
        return round((self.high - self.low) / self.step)

    @property
    def edges(self) -> Array:
        return np.linspace(self.low, self.high, self.size + 1)

    def index(self, catalogue: Catalogue) -> Array:
        """The bin of each row, counted from 1. Bins 0 and size + 1 hold what lies outside."""
        values = np.asarray(catalogue[self.column], dtype=float)
        if self.log:
            values = np.log10(np.maximum(values, 1e-300))
        return np.clip((values - self.low) / self.step + 1, 0, self.size + 1).astype(np.intp)


@dataclass(frozen=True)
class Cut:
    """Passes the rows with low <= value < high. None leaves a side open."""

    column: str
    low: float | None
    high: float | None


def _passes(cuts: Iterable[Cut], catalogue: Catalogue) -> Array:
    passed = np.ones(len(catalogue["weight"]), dtype=bool)
    for cut in cuts:
        if cut.low is not None:
            passed &= np.asarray(catalogue[cut.column]) >= cut.low
        if cut.high is not None:
            passed &= np.asarray(catalogue[cut.column]) < cut.high
    return passed


@dataclass(frozen=True)
class Table:
    """A histogram of shape (3, *bins): raw counts, summed weights and summed squared weights."""

    axes: tuple[Axis, ...]
    morphology: Literal["early", "late"] | None = None
    selection: tuple[Cut, ...] = ()
    split: tuple[Cut, ...] = ()
    """Adds a last axis of two bins: the rows that fail these cuts, and those that pass."""

    @property
    def columns(self) -> set[str]:
        read = {axis.column for axis in self.axes} | {c.column for c in self.selection + self.split}
        return read | ({"bulge_fraction"} if self.morphology else set())

    def fill(self, catalogue: Catalogue) -> Array:
        shape = [axis.size + 2 for axis in self.axes]
        bins = [axis.index(catalogue) for axis in self.axes]
        if self.split:
            shape.append(2)
            bins.append(_passes(self.split, catalogue).astype(np.intp))
        cells = np.ravel_multi_index(bins, shape)
        weight = np.asarray(catalogue["weight"], dtype=float)
        if self.morphology or self.selection:
            chosen = _passes(self.selection, catalogue)
            if self.morphology:
                chosen &= (catalogue["bulge_fraction"] > 0.5) == (self.morphology == "early")
            cells, weight = cells[chosen], weight[chosen]
        sums = [np.bincount(cells, w, int(np.prod(shape))) for w in (None, weight, weight**2)]
        return np.reshape(sums, (3, *shape))


def _magnitude(band: str, step: float) -> Axis:
    return Axis(f"mag_{band}", -28, -10, step, log=False)


_STELLAR_MASS = Axis("stellar_mass", 7, 13, 0.1)
_RADIUS = Axis("radius", -1.5, 2, 0.1)
_MORPHOLOGY = Axis("bulge_fraction", 0, 1, 0.25, log=False)

# Append only: a table's position is its bit in the names of stored runs. A table whose bins or
# meaning change is appended under a new name, which is its version.
TABLES: dict[str, Table] = {
    "mag_k": Table((_magnitude("k", 0.05),)),
    "mag_r": Table((_magnitude("r", 0.05),)),
    "halpha_nii": Table((Axis("halpha_nii", -2, 5, 0.02),)),
    "halpha": Table((Axis("halpha", -2, 5, 0.02),)),
    "halpha_nii_by_halo": Table((Axis("halpha_nii", 0, 4, 0.1), Axis("halo_mass", 10, 15.6, 0.1))),
    "l870": Table((Axis("l870", 26, 35, 0.02),)),
    "l850": Table((Axis("l850", 26, 33, 0.02),)),
    "hi_mass": Table((Axis("hi_mass", 5, 12, 0.02),)),
    "stellar_mass": Table((Axis("stellar_mass", 6, 13, 0.02),)),
    "early_sizes": Table((_magnitude("r", 0.25), _RADIUS), "early"),
    "late_sizes": Table((_magnitude("r", 0.25), _RADIUS), "late"),
    "type_by_mag_k": Table((_magnitude("k", 0.25), _MORPHOLOGY)),
    "type_by_mag_r": Table((_magnitude("r", 0.25), _MORPHOLOGY)),
    "type_by_mass": Table((_STELLAR_MASS, _MORPHOLOGY)),
    "tully_fisher": Table((_magnitude("i", 0.25), Axis("disc_velocity", 1.2, 3, 0.04)), "late"),
    "bh_bulge": Table((Axis("bulge_mass", 8, 13, 0.2), Axis("bh_mass", 4, 11, 0.2)), "early"),
    "metallicity": Table((_STELLAR_MASS, Axis("stellar_metallicity", -4, -0.6, 0.1))),
    "mag_uv": Table((_magnitude("uv", 0.05),)),
    "sfr": Table((Axis("sfr", -6, 5, 0.02),)),
    "specific_sfr_by_mass": Table((_STELLAR_MASS, Axis("specific_sfr", -13, -7, 0.1))),
}

# Stands for the output of a model that gives finished curves and no catalogue.
CURVES = "curves"


def tables_from(columns: Iterable[str], tables: Mapping[str, Table] = TABLES) -> frozenset[str]:
    """The names of the tables that can be filled from these columns."""
    available = set(columns)
    return frozenset(name for name, table in tables.items() if table.columns <= available)


def histograms(
    catalogues: Iterable[Catalogue], tables: Mapping[str, Table] = TABLES
) -> dict[str, Array]:
    """Fill every table that can be filled.

    A table sums over the catalogues that have its columns, so a model may describe its galaxies
    once for their stars and again, with bursts sampled in time, for their dust emission.
    """
    filled: dict[str, Array] = {}
    for catalogue in catalogues:
        for name, table in sorted(tables.items()):
            # A user's table of host masses alone counts galaxies, not their samples.
            if name in filled and table.columns <= {"halo_mass"}:
                continue
            if table.columns <= catalogue.keys():
                filled[name] = filled.get(name, 0) + table.fill(catalogue)
    return filled
