"""Stand-ins for GALFORM's four executables.

They accept only the arguments that public run scripts use, and write the files that public readers
expect. They share no code with the adapter.
"""

import json
import os
import re
import signal
import sys
import time
from pathlib import Path

BANDS = {49: "UKIRT-K", 204: "SDSS-r", 205: "SDSS-i", 200: "TH1500", 1002: "LC"} | {
    185 + number: f"TH{number}" for number in range(15)
}
MAGNITUDES = {"UKIRT-K": "mag_k", "SDSS-r": "mag_r", "SDSS-i": "mag_i", "TH1500": "mag_uv"}
INTEGERS = "ISEED nmf nzmet nout nline itrans idband iselect icool"
REALS = (
    "nu_sf fellip fburst stabledisk tau_star_min_burst vhotdisk vhotburst alphahot alpha_reheat "
    "F_SMBH alpha_cool burst_recycle burst_yield recycle yield vcut zcut mgalmin volume omega0 "
    "lambda0 omegab h0 sigma8 zout"
)
OTHERS = (
    "append_ivolume emlines starvation mgalmin_output_descendants aquarius_tree_file PKfile "
    "aquarius_particle_file stellar_pop_dir volume_file seds burst_seds lines"
)
KEYWORDS = {"odir": 1, "iseed": 1, "file": 1, "format": 1, "redshift": 1, "mag_sys": 1} | {
    "volume": 1,
    "upsilon": 1,
    "dust": 6,
    "dust_SED": 4,
    "dustem": 2,
}


def main(name, checkout, source):
    require(Path.cwd() == Path(checkout).resolve(), "not run from the checkout")
    require(os.environ.get("F_UFMTENDIAN") == "big", "stellar populations are big-endian")
    require(os.environ.get("GFORTRAN_CONVERT_UNIT") == "big_endian", "files are big-endian")
    if name.startswith("neta_ave"):
        neta_ave(name)
    else:
        {"galform2": galform2, "sample_gals": sample_gals}[name](source)


def require(condition, message):
    if not condition:
        sys.exit(f"FATAL: {message}")


def record(program, **details):
    with Path("calls.jsonl").open("a") as calls:
        calls.write(json.dumps({"program": program, "arguments": sys.argv[1:], **details}) + "\n")


def read_keys(path):
    """Like the real code is feared to, this passes over keys that it does not know."""
    kinds = dict.fromkeys(INTEGERS.split(), int) | dict.fromkeys(REALS.split(), float)
    kinds |= dict.fromkeys(OTHERS.split(), str)
    keys = {}
    for line in Path(path).read_text().splitlines():
        if words := line.split("#")[0].split(None, 2):
            key, equals, value = words
            require(equals == "=" and key not in keys, f"bad or repeated line: {line}")
            value = value.strip()
            if key in kinds and value.startswith("["):
                keys[key] = [kinds[key](item.strip()) for item in value[1:-1].split(",")]
            elif key in kinds:
                keys[key] = kinds[key](value)
    return keys


def due_faults(keys, ivolume):
    """The faults of standins.inject that apply to this call, by kind."""
    due = {}
    facts = keys | {"ivolume": ivolume, "zout": keys["zout"][0]}
    for path in sorted(Path("faults").glob("*.json")):
        fault = json.loads(path.read_text())
        if all(low <= facts[key] <= high for key, (low, high) in fault["when"].items()):
            try:
                if fault["once"]:
                    path.unlink()
            except FileNotFoundError:
                continue
            due[fault["kind"]] = fault["detail"]
    return due


def draw(source, keys, ivolume, redshift, dust):
    from tests.models.galform.galaxies import subvolume

    slope = re.search(r"_sx([\d.]+)_", keys["burst_seds"][0])
    parameters = keys | dust | {"imf_slope": float(slope[1])}
    seed = (keys["ISEED"], ivolume)
    return subvolume(source, Path("cache"), parameters, keys["nmf"], redshift, keys["volume"], seed)


def galform2(source):
    require(len(sys.argv) == 4 and sys.argv[3].startswith("-ivolume="), "usage: OUTDIR FILE -iv=N")
    folder, keys, ivolume = Path(sys.argv[1]), read_keys(sys.argv[2]), int(sys.argv[3][9:])
    record("galform2", keys=keys, ivolume=ivolume)
    require(folder.is_dir(), "no output directory")
    require(keys["append_ivolume"] == ".true.", "append_ivolume is off")
    require(Path(f"{keys['aquarius_tree_file']}.{ivolume}.hdf5").exists(), "no tree file")
    require(keys["itrans"] == -1 and Path(keys["PKfile"]).exists(), "no power spectrum")
    require(keys["nout"] == len(keys["zout"]), "nout and zout disagree")
    require(len(keys["idband"]) == len(keys["iselect"]), "idband and iselect disagree")
    require(keys["nline"] == len(keys["lines"]), "nline and lines disagree")
    require(keys["emlines"] == ".true." and 1002 in keys["idband"], "lines need the band LC")
    require(len(keys["seds"]) == keys["nzmet"], "nzmet and seds disagree")
    require(keys["nmf"] == 1 or len(keys["burst_seds"]) == keys["nzmet"], "too few burst_seds")
    faults = due_faults(keys, ivolume)
    require("crash" not in faults, "the burst solver did not converge")
    require("full_disk" not in faults, "write failed: No space left on device")
    if "killed" in faults:
        os.kill(os.getpid(), signal.SIGKILL)
    if "hang" in faults:
        time.sleep(faults["hang"] or 600)
    if "ignored_key" in faults:
        keys[faults["ignored_key"]] = read_keys("base.input.ref")[faults["ignored_key"]]
    write_galaxies(folder / "galaxies.hdf5", source, keys, ivolume, "incomplete" not in faults)
    state = {"keys": keys, "ivolume": ivolume, "faults": faults}
    (folder / "run-information").write_text(json.dumps(state))
    if "no_global" not in faults:
        (folder / "global").write_text("done\n")
    if "truncated" in faults:
        os.truncate(folder / "galaxies.hdf5", 3000)


def write_galaxies(path, source, keys, ivolume, complete):
    import h5py
    import numpy as np

    from tests.models.galform.galaxies import DUST

    with h5py.File(path, "w") as file:
        for key, value in keys.items():
            value = np.array({".true.": "true", ".false.": "false"}.get(str(value), value))
            kind = {"f": "f4", "i": "i4"}.get(value.dtype.kind)
            file[f"Parameters/{key}"] = value.astype(kind) if kind else np.char.encode(value)
        labels = [BANDS[band] for band in keys["idband"]]
        file["Bands/bandname"] = np.array([f"{label} filter" for label in labels], "S")
        file["Bands/idband"], file["Bands/iselect"] = keys["idband"], keys["iselect"]
        file["Output_Times/zout"] = np.float32(keys["zout"]) + 4.4e-16
        for number, redshift in enumerate(keys["zout"], 1):
            group = file.create_group(f"Output{number:03d}")
            group["redshift"] = np.float32(redshift + 4.4e-16)
            galaxies = draw(source, keys, ivolume, redshift, DUST)
            for name, values in galaxies.items():
                group[f"StandIn/{name}"] = values
            for position, label in enumerate(labels, 1):
                if label in MAGNITUDES:
                    light = 10 ** (-0.4 * (galaxies[MAGNITUDES[label]] - 0.1))
                    bulge = light * galaxies["bulge_fraction"]
                    group[f"Bands/Band{position:03d}_Lum_Bulge"] = bulge
                    group[f"Bands/Band{position:03d}_Lum_Disk"] = light - bulge
        file["CompletionFlag"] = [int(complete)]


def neta_ave(name):
    lines = sys.stdin.read().split("\n")
    record(name, lines=lines[:3])
    require(len(sys.argv) == 1 and lines[2:] == ["1", ""], "expected OUTDIR, tesc and 1")
    require(Path(lines[0], "galaxies.hdf5").exists(), "no galaxies.hdf5")
    Path(lines[0], f"eta_{name[9:]}").write_text(repr(float(lines[1])))


def sample_gals(source):
    import h5py
    import numpy as np

    record("sample_gals")
    words, given = sys.argv[1:], {}
    for keyword, count in KEYWORDS.items():
        if words[0] == keyword:
            given[keyword], words = words[1 : count + 1], words[count + 1 :]
        optional = keyword in ("format", "dust_SED", "dustem")
        require(keyword in given or optional, f"expected {keyword}")
    require(words == ["lum_fun"] or words[0] == "props", f"unknown keyword {words[0]}")
    require((given["mag_sys"], given["volume"]) == (["AB"], ["0"]), "not AB, or a subsample")
    folder, target, redshift = Path(*given["odir"]), given["file"][0], float(*given["redshift"])
    dustfile, _, _, fcloud, tesc_disk, tesc_burst = given["dust"]
    require(Path(dustfile).exists() and int(*given["iseed"]), "no dust file")
    for part, tesc in (("disk", tesc_disk), ("burst", tesc_burst)):
        eta = folder / f"eta_{part}"
        require(eta.exists() and float(eta.read_text()) == float(tesc), f"no {eta.name} for tesc")
    state = json.loads((folder / "run-information").read_text())
    keys, faults = state["keys"], state["faults"]
    require(redshift in keys["zout"], "no such output")
    emits = "dust_SED" in given
    require(not emits or set(range(185, 200)) <= set(keys["idband"]), "dust_SED needs TH0 to TH14")
    require(not emits or "no_dust_emission" not in faults, "dust_SED is not built in")
    beta = given["dust_SED"][3] if emits else 1.5
    dust = {"fcloud": fcloud, "tesc": tesc_disk, "beta2_burst": beta}
    dust = {name: float(value) for name, value in dust.items()}
    known = properties(source, folder, state, redshift, dust)
    if "needs_dustem" in faults and "dustem" not in given:
        known.pop("Ld_870_o", None)
    known = {name: values for name, values in known.items() if emits or name[:3] != "Ld_"}
    if words == ["lum_fun"]:
        write_luminosity_functions(f"{target}.lf", keys, known)
        return
    require(given.get("format") == ["hdf5"] and not Path(target).exists(), "cannot write HDF5")
    if "nan" in faults:
        known[faults["nan"]][0] = np.nan
    with h5py.File(target, "w") as file:
        for name in words[1:]:
            require(name in known, f"unknown property {name}")
            file[f"Output001/{name}"] = known[name]
    if "truncated_catalogue" in faults:
        os.truncate(target, Path(target).stat().st_size // 2)


def properties(source, folder, state, redshift, dust):
    """All that may be asked for. Dust emission is rest-frame nu L_nu in 1e40 h^-2 erg/s."""
    import h5py
    import numpy as np

    from tests.models.galform.galaxies import DUST

    keys, known = state["keys"], {}
    with h5py.File(folder / "galaxies.hdf5") as file:
        group = file[f"Output{keys['zout'].index(redshift) + 1:03d}"]
        g = {name: values[()] for name, values in group["StandIn"].items()}
        if dust != DUST:
            g = draw(source, keys, state["ivolume"], redshift, dust)
        for position, band in enumerate(keys["idband"], 1):
            if (label := BANDS[band]) in MAGNITUDES:
                stem = f"Bands/Band{position:03d}_Lum"
                light = group[f"{stem}_Disk"][()] + group[f"{stem}_Bulge"][()]
                known[f"mag_{label}_r_tot"] = -2.5 * np.log10(light)
                known[f"mag_{label}_r_tot_ext"] = total = g[MAGNITUDES[label]]
                bulge = total - 2.5 * np.log10(np.maximum(g["bulge_fraction"], 1e-99))
                known[f"mag_{label}_r_bulge_ext"] = np.minimum(bulge, 50)
    lines = {"Halpha": g["halpha"], "NII6583": g["halpha_nii"] - g["halpha"]}
    known |= {f"L_tot_{line}_ext": lines[line] for line in keys["lines"]}
    if set(range(185, 200)) <= set(keys["idband"]):
        known["Ld_870_o"] = g["l870"] * (2.99792458e10 / 0.087 * (1 + redshift)) / 1e40
        known["Ld_850_r"] = g["l850"] * (2.99792458e10 / 0.085) / 1e40
    atomic = g["hi_mass"] / keys["h0"]
    return known | {
        "weight": g["weight"],
        "mhhalo": g["halo_mass"],
        "mstars_tot": g["stellar_mass"],
        "mstars_bulge": g["bulge_mass"],
        "M_SMBH": g["bh_mass"],
        "mcold": 1.25 * atomic / 0.74,
        "mcold_mol": 0.25 * atomic,
        "rdisk": g["radius"] / 1e3,
        "rbulge": 1.35 * g["radius"] / 1e3,
        "vdisk": g["disc_velocity"],
        "mstardot": 0.75e9 * g["sfr"],
        "mstardot_burst": 0.25e9 * g["sfr"],
        "zstar_tot": g["stellar_metallicity"],
    }


def write_luminosity_functions(path, keys, known):
    import numpy as np

    edges = np.arange(-30, -8, 0.44)
    columns = [(edges[1:] + edges[:-1]) / 2]
    for label in (BANDS[band] for band in keys["idband"] if BANDS[band] in MAGNITUDES):
        for suffix in ("", "_ext"):
            counts = np.histogram(known[f"mag_{label}_r_tot{suffix}"], edges)[0]
            columns += [counts / keys["volume"] / 0.44, np.sqrt(counts) / keys["volume"] / 0.44]
    np.savetxt(path, np.transpose(columns), "%12.5E", header="luminosity functions")
