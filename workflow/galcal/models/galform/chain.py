"""One attempt at one subvolume: galform2, the two neta_ave programs, then sample_gals."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.errors import ModelFailure, ModelKilled, ModelTimeout, NodeFault
from galcal.models.base import Request
from galcal.models.galform import output
from galcal.models.galform.catalogue import DISPENSABLE, SUBMM_COLUMNS, requested
from galcal.models.galform.imf import BurstImf
from galcal.models.galform.parameter_file import edit, format_number, lower_keys
from galcal.models.galform.parameters import FIDUCIAL, file_keys, is_number, is_universal
from galcal.models.galform.site import Site
from galcal.models.galform.snapshots import match_snapshots
from galcal.models.process import Runner, attempt_seed
from galcal.settings import Override

STANDARD_SEED = -358791
IONISING_BAND = 1002
DUST_BANDS = range(185, 200)


class Chain:
    """`quantities` are what the catalogues will be asked for; by default as the settings say."""

    def __init__(
        self,
        site: Site,
        imf: BurstImf,
        request: Request,
        quantities: Mapping[str, str] | None = None,
    ) -> None:
        for check in site.path_checks():
            if not check.ok:
                raise NodeFault(f"This node cannot run GALFORM. {check.name}: {check.detail}")
        self.site, self.settings, self.imf, self.request = site, site.settings, imf, request
        self.quantities = quantities or requested(self.settings)
        self.folder = request.directory / f"ivol{request.subvolume}"
        self.runner = Runner(
            self.settings.checkout or Path(),
            site.environment,
            request.log,
            self.settings.time_limit,
        )
        self.redshifts = list(
            match_snapshots(request.redshifts, self.settings.redshift_list).values()
        )
        self.values = {**request.overrides, **request.parameters}
        self.base = site.base_keys()
        self.seed = attempt_seed(self._requested_seed(), request.attempt)
        self.written: dict[str, Override] = {}

    def form_galaxies(self) -> None:
        self.folder.mkdir()
        self.written = self._keys()
        parameter_file = self.request.directory / "galform.input"
        parameter_file.write_text(edit(self.site.base_text(), self.written), encoding="utf-8")
        self._run("galform2", self.folder, parameter_file, f"-ivolume={self.request.subvolume}")
        output.require_complete(self.folder, self.runner.last_words)

    def read_keys_back(self) -> None:
        """A parameter is never excused: GALFORM ignoring it would make every run the same."""
        excused = {key.lower() for key in self.settings.unrecorded_keys}
        output.require_keys(
            self.folder, self.written, excused - lower_keys(self.request.parameters).keys()
        )

    def average_clouds(self) -> None:
        for name in ("neta_ave_disk", "neta_ave_burst"):
            self._run(name, stdin=f"{self.folder}\n{format_number(self._number('tesc'))}\n1\n")

    def sample(
        self, redshift: float, quantities: Mapping[str, str], *, dustem: bool | None = None
    ) -> dict[str, Array]:
        """GALFORM's values of each quantity. `dustem` overrules the setting."""
        path = self.folder / f"z{format_number(redshift)}.hdf5"
        path.unlink(missing_ok=True)
        emission: list[object] = []
        if quantities.keys() & SUBMM_COLUMNS:  # Only then has the run the DUST_BANDS.
            dust = self.settings.dust
            breaks = dust.lambda_break_disk, dust.beta2_disk, dust.lambda_break_burst
            emission += ["dust_SED", *breaks, self._number("beta2_burst")]
            if self.settings.dustem if dustem is None else dustem:
                emission += ["dustem", "850r", "870o"]
        names = dict.fromkeys(quantities.values())
        self._sample_gals(redshift, [path, "format", "hdf5"], [*emission, "props", *names])
        raw = output.read_properties(path, quantities, redshift)
        if bad := np.count_nonzero(~np.isfinite(raw["weight"])):
            raise ModelFailure(f"weight is not finite for {bad} galaxies.")
        return raw

    def sample_what_exists(
        self, redshift: float, quantities: Mapping[str, str]
    ) -> dict[str, Array]:
        """Like `sample`, but without any dispensable quantities that `sample_gals` refuses."""
        groups = [{q: quantities[q] for q in group if q in quantities} for group in DISPENSABLE]
        essential = {q: name for q, name in quantities.items() if not any(q in g for g in groups)}
        if len(essential) < len(quantities) and (raw := self._sample_or_none(redshift, quantities)):
            return raw
        raw = self.sample(redshift, essential)
        for group in filter(None, groups):
            # All are asked for again, so that one catalogue's rows and inclinations serve.
            kept = {quantity: quantities[quantity] for quantity in raw}
            raw = self._sample_or_none(redshift, kept | group) or raw
        return raw

    def _sample_or_none(
        self, redshift: float, quantities: Mapping[str, str]
    ) -> dict[str, Array] | None:
        try:
            return self.sample(redshift, quantities)
        except (ModelKilled, ModelTimeout):
            raise
        except ModelFailure as failure:
            self._note(f"{failure} Asking for fewer properties.")
            return None

    def _note(self, text: str) -> None:
        with self.request.log.open("a", encoding="utf-8") as log:
            print(f"galcal: {text}", file=log)

    def luminosity_functions(self, redshift: float) -> Path:
        """Have GALFORM write its own table, `gal.lf`."""
        self._sample_gals(redshift, [self.folder / "gal"], ["lum_fun"])
        return self.folder / "gal.lf"

    def _sample_gals(self, redshift: float, file: list[object], last: list[object]) -> None:
        dust, tesc = self.settings.dust, self._number("tesc")
        self._run(
            "sample_gals",
            *("odir", self.folder, "iseed", dust.iseed, "file", *file, "redshift", redshift),
            *("mag_sys", "AB", "volume", 0, "upsilon", dust.upsilon),
            *("dust", self.settings.dustfile, dust.emdustfile, dust.rfacburst),
            *(self._number("fcloud"), tesc, tesc),
            *last,
        )

    def _run(self, name: str, *arguments: object, stdin: str = "") -> None:
        words = [format_number(word) if is_number(word) else word for word in arguments]
        self.runner.run(name, self.site.command(name, *words), stdin)

    def _number(self, name: str) -> float:
        value = self.values.get(name)
        return float(value) if is_number(value) else FIDUCIAL[name]

    def _requested_seed(self) -> int:
        seeds = (lower_keys(self.values).get("iseed"), self.settings.seed)
        seeds_in_order = (*seeds, lower_keys(self.base).get("iseed"), STANDARD_SEED)
        return int(next(seed for seed in seeds_in_order if is_number(seed)))

    def _keys(self) -> dict[str, Override]:
        ultraviolet = [self.settings.uv_band] if "mag_uv" in self.quantities else []
        bands = [*dict.fromkeys([*self.settings.bands, *ultraviolet]), IONISING_BAND]
        if self.quantities.keys() & SUBMM_COLUMNS:
            bands += DUST_BANDS
        lines = ["Halpha", "NII6583"] if "nii" in self.quantities else ["Halpha"]
        layers: list[Mapping[str, Override]] = [
            self.site.simulation_keys(),
            {"nout": len(self.redshifts), "zout": [*self.redshifts]},
            {"idband": [*bands], "iselect": [0] * len(bands)},
            {"emlines": True, "nline": len(lines), "lines": [*lines]},
        ]
        if not is_universal(self.base, self.values):
            layers.append(self.imf.keys(slope := self._number("imf_slope"), self.runner.run))
            if (row := self.imf.slope_run(slope)) != slope:
                self._note(f"imf_slope {slope:g} runs as {row:g}, the nearest row of imf_table.")
        layers += [file_keys(self.values), {"ISEED": self.seed}]
        latest = {key.lower(): (key, value) for layer in layers for key, value in layer.items()}
        return dict(latest.values())
