"""A GALFORM installation: where its files are, and the environment its binaries need."""

import hashlib
import os
import re
import subprocess
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from galcal.errors import NodeFault
from galcal.files import file_digest
from galcal.models.checks import Check
from galcal.models.command_line import search_path
from galcal.models.galform.parameter_file import edit, lower_keys, parse
from galcal.models.galform.settings import GalformSettings
from galcal.settings import Override

BINARIES = ("galform2", "neta_ave_disk", "neta_ave_burst", "sample_gals")
_BIG_ENDIAN = {"GFORTRAN_CONVERT_UNIT": "big_endian", "F_UFMTENDIAN": "big"}
_LIFT_LIMITS = 'ulimit -Ss hard; ulimit -Sd hard; exec "$@"'
_LOAD_MODULES = 'module purge >&2; module load "$@" >&2 && printf "\\0" && env -0'
_CHABRIER = {"recycle": 0.4588, "yield": 0.02908}
"""As in the public UNIT.ref, for the FSPS files cw09v2.4_ssp_cha_*."""
_UNSET = "is not set. Give it in the `galform` block of config/config.yaml."


class Site:
    def __init__(self, settings: GalformSettings) -> None:
        self.settings = settings

    def path(self, relative: str) -> Path | None:
        """Resolve a path as the binaries do, which run in the checkout."""
        if Path(relative).is_absolute():
            return Path(relative)
        return self.settings.checkout / relative if self.settings.checkout else None

    def binary(self, name: str) -> Path | None:
        return self.path(f"{self.settings.build}/{name}")

    def command(self, name: str, *arguments: object) -> list[str]:
        """A binary's command line, with the stack and data limits lifted."""
        return ["bash", "-c", _LIFT_LIMITS, name, *map(str, (self.binary(name), *arguments))]

    def base_text(self) -> str:
        """The base file with the disc IMF set, or "". Comments may be in any encoding."""
        path = self.path(self.settings.parameter_file)
        text = path.read_text("utf-8", "replace") if path and path.is_file() else ""
        if text and self.settings.disc_imf == "chabrier" and (seds := self.settings.chabrier_seds):
            return edit(text, {"seds": [*seds], "nzmet": len(seds), **_CHABRIER})
        return text

    def base_keys(self) -> dict[str, Override]:
        return parse(self.base_text(), self.path(self.settings.parameter_file))

    def simulation_keys(self) -> dict[str, Override]:
        """The keys that describe the N-body simulation and this site."""
        settings = self.settings
        paths = {
            "aquarius_tree_file": settings.trees,
            "aquarius_particle_file": settings.particles,
            "stellar_pop_dir": settings.stellar_pop_dir and f"{settings.stellar_pop_dir}/",
        }
        return {
            **{key: str(path) for key, path in paths.items() if path},
            "append_ivolume": True,
            "volume": settings.volume,
            "omega0": settings.omega_m,
            "lambda0": round(1 - settings.omega_m, 12),
            "omegab": settings.omega_b,
            "h0": settings.h,
            "sigma8": settings.sigma8,
            "itrans": -1,
            "PKfile": settings.power_spectrum,
        }

    @cached_property
    def environment(self) -> dict[str, str]:
        variables = {**_BIG_ENDIAN, **os.environ, "PATH": search_path()}
        variables |= {name: str(value) for name, value in self.settings.environment.items()}
        if not self.settings.modules:
            return variables
        loaded = subprocess.run(
            ["bash", "-lc", _LOAD_MODULES, "bash", *self.settings.modules],
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if loaded.returncode:
            message = " ".join(loaded.stderr.decode(errors="replace").split())[-300:]
            raise NodeFault(f"Cannot load the modules {' '.join(self.settings.modules)}: {message}")
        pairs = (entry.partition("=") for entry in os.fsdecode(loaded.stdout).split("\0")[1:-1])
        return {name: value for name, _, value in pairs}

    def identity(self) -> dict[str, Any]:
        """The content of the files that shape a run, wherever they are kept."""
        settings = self.settings
        files = {name: self.binary(name) for name in BINARIES}
        files["dustfile"] = self._data_file(settings.dustfile)
        files["emdustfile"] = self._data_file(settings.dust.emdustfile)
        files["power_spectrum"] = self._data_file(settings.power_spectrum)
        return {
            **{name: file_digest(p) if p and p.is_file() else None for name, p in files.items()},
            "trees": _fingerprint(settings.trees),
            "particles": _fingerprint(settings.particles),
        }

    def data_folders(self) -> dict[str, Path]:
        """Where GALFORM reads stellar populations and its other tables."""
        named = self.settings.stellar_pop_dir or lower_keys(self.base_keys()).get("stellar_pop_dir")
        folders = {
            "Data": self.path("Data"),
            "stellar_pop_dir": named and self._data_file(str(named)),
        }
        return {name: path for name, path in folders.items() if isinstance(path, Path)}

    def physics_problems(self, overrides: Mapping[str, Override]) -> list[str]:
        """What the study asks for and the site has not given."""
        problems = []
        if self.settings.dust_tables == "benson" and not self.settings.benson_dustfile:
            problems.append(f"benson_dustfile: {_UNSET}")
        seds = (lower_keys(self.base_keys()) | lower_keys(overrides)).get("seds", "")
        known = self.settings.chabrier_seds or re.search(r"\b\w*_cha", str(seds), re.IGNORECASE)
        if self.settings.disc_imf == "chabrier" and not known:
            problems.append(f"chabrier_seds: {_UNSET} The base file has another disc IMF.")
        return problems

    def path_checks(self) -> list[Check]:
        settings = self.settings
        if not settings.checkout:
            return [Check("checkout", False, _UNSET)]
        if not settings.checkout.is_dir():
            return [_exists("checkout", settings.checkout)]
        checks = [
            _exists("checkout", settings.checkout),
            *(_executable(name, settings.checkout / settings.build / name) for name in BINARIES),
            _exists("parameter_file", settings.checkout / settings.parameter_file),
            _exists("dust.dustfile", self._data_file(settings.dustfile)),
            _exists("power_spectrum", self._data_file(settings.power_spectrum)),
            _has_files("trees", settings.trees),
        ]
        if settings.particles:
            checks.append(_has_files("particles", settings.particles))
        for name in ("stellar_pop_dir", "redshift_list", "imf_table"):
            if path := getattr(settings, name):
                checks.append(_exists(name, path))
        if not settings.stellar_pop_dir and (
            folder := lower_keys(self.base_keys()).get("stellar_pop_dir")
        ):
            checks.append(_exists("stellar_pop_dir", self._data_file(str(folder))))
        return checks

    def has_subvolume(self, number: int) -> bool:
        return bool(self.settings.trees and _subvolume_file(self.settings.trees, number))

    def _data_file(self, relative: str) -> Path | None:
        """Some versions of GALFORM look in the checkout, others in its Data folder."""
        in_data = self.path(str(Path("Data", relative)))
        direct = self.path(relative)
        return (
            in_data if direct and in_data and not direct.exists() and in_data.exists() else direct
        )


def _exists(name: str, path: Path | None) -> Check:
    found = path is not None and path.exists()
    return Check(name, found, str(path) if found else f"{path} does not exist.")


def _executable(name: str, path: Path) -> Check:
    if path.is_file() and not os.access(path, os.X_OK):
        return Check(name, False, f"{path} is not executable.")
    return _exists(name, path)


def _has_files(name: str, stem: Path | None) -> Check:
    if stem is None:
        return Check(name, False, _UNSET)
    if _subvolume_file(stem, 0):
        return Check(name, True, str(stem))
    return Check(name, False, f"there is no {stem}.0.hdf5. Leave out number and extension.")


def _subvolume_file(stem: Path, number: int) -> Path | None:
    usual = Path(f"{stem}.{number}.hdf5")
    if usual.is_file():
        return usual
    pattern = re.compile(rf"{re.escape(stem.name)}[._]0*{number}(\.\w+)?")
    return min((p for p in stem.parent.glob("*") if pattern.fullmatch(p.name)), default=None)


def _fingerprint(stem: Path | None) -> str | None:
    """Trees are too large to hash, so take the size and first megabyte of subvolume 0."""
    if not stem or not (first := _subvolume_file(stem, 0)):
        return None
    with first.open("rb") as handle:
        return f"{first.stat().st_size} {hashlib.sha256(handle.read(2**20)).hexdigest()[:24]}"
