"""The model's catalogues, and which of them fill a table."""

from collections.abc import Mapping
from typing import NamedTuple

from galcal.arrays import Array
from galcal.problem.statistics.tables import Table, histograms

COLUMNS = frozenset(
    {"weight", "halo_mass", "stellar_mass", "bulge_mass", "bh_mass", "hi_mass"}
    | {"mag_k", "mag_r", "mag_i", "mag_uv", "halpha", "halpha_nii", "l850", "l870"}
    | {"bulge_fraction", "radius", "disc_velocity", "stellar_metallicity", "sfr", "specific_sfr"}
)


class Catalogues(NamedTuple):
    """With the columns of galcal.problem.statistics.tables."""

    galaxies: dict[str, Array]
    """Every column for each galaxy at the snapshot, with lines and dust of its disc alone."""
    bursts: dict[str, Array]
    """The lines, dust emission and `halo_mass` of starbursts, sampled in time."""
    ultraviolet: dict[str, Array]
    """`mag_uv` of every galaxy at several times around the snapshot."""

    def additive(self) -> list[dict[str, Array]]:
        """The three, such that a sum over those that hold `mag_uv` counts a galaxy once."""
        galaxies = {name: column for name, column in self.galaxies.items() if name != "mag_uv"}
        return [galaxies, self.bursts, self.ultraviolet]

    def fill(self, tables: Mapping[str, Table]) -> dict[str, Array]:
        """A table that sets `mag_uv` against another column takes it at the snapshot alone."""
        joint = {name: table for name, table in tables.items() if table.columns > {"mag_uv"}}
        others = {name: table for name, table in tables.items() if name not in joint}
        return histograms(self.additive(), others) | histograms([self.galaxies, self.bursts], joint)
