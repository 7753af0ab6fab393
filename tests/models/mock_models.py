"""Programs that read and write the layouts of SAGE, Shark and Galacticus. They hold no physics.

Each writes the same galaxies in its own units: 10^9.5, 10^10.5 and 10^11 Msun/h of stars at z = 0,
fewer by 1 + z earlier, a quarter of it in a bulge, forming 2e-10 of it a year.
"""

import configparser
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import h5py
import numpy as np

REDSHIFTS = np.r_[np.arange(20, 0, -1) * 0.125, 0]
STARS = 10 ** np.array([9.51, 10.51, 11.01])
SPECIFIC_SFR = 2e-10


def sage():
    lines = (line.partition("%")[0].split() for line in Path(sys.argv[1]).read_text().splitlines())
    keys = {words[0]: words[1:] for words in lines if words}
    numbers = list(map(int, keys["->"]))
    assert numbers == sorted(numbers, reverse=True) and len(numbers) == int(*keys["NumOutputs"])
    assert float(*keys["SfrEfficiency"]) == 0.05
    factors, h = np.loadtxt(*keys["FileWithSnapList"]), float(*keys["Hubble_h"])
    stem = Path(*keys["OutputDir"], *keys["FileNameGalaxies"])
    with h5py.File(f"{stem}.hdf5", "w") as master:
        for task, rows in enumerate([slice(2), slice(2, 3)]):
            master[f"Core_{task}"] = h5py.ExternalLink(f"{stem.name}_{task}.hdf5", "/")
            with h5py.File(f"{stem}_{task}.hdf5", "w") as file:
                for number in numbers:
                    stars = STARS[rows] * factors[number]
                    shares = {"StellarMass": 1, "BulgeMass": 0.25, "BlackHoleMass": 1e-3}
                    shares |= {"CentralMvir": 50, "MetalsStellarMass": 0.02}
                    columns = {name: share * stars / 1e10 for name, share in shares.items()}
                    columns |= dict.fromkeys(["SfrDisk", "SfrBulge"], SPECIFIC_SFR * stars / h / 2)
                    for name, values in columns.items():
                        file[f"Snap_{number}/{name}"] = np.float32(values)


def shark():
    options = configparser.ConfigParser()
    assert len(options.read(sys.argv[1:])) == 2 and options.getfloat("stellar_feedback", "v_sn")
    execution, simulation = options["execution"], options["simulation"]
    redshifts = dict(np.loadtxt(simulation["redshift_file"])[:, :2])
    root = Path(execution["output_directory"], simulation["sim_name"], execution["name_model"])
    for number in execution["output_snapshots"].split():
        (folder := root / number / execution["simulation_batches"]).mkdir(
            parents=True, exist_ok=True
        )
        stars = STARS / (1 + redshifts[int(number)])
        shares = {"mstars_disk": 0.75, "mstars_bulge": 0.25, "m_bh": 1e-3, "mvir_hosthalo": 50}
        shares |= {"matom_disk": 0.1, "matom_bulge": 0, "rstar_disk": 1e-13}
        shares |= dict.fromkeys(["sfr_disk", "sfr_burst"], SPECIFIC_SFR * 1e9 / 2)
        with h5py.File(folder / "galaxies.hdf5", "w") as file:
            file["run_info/redshift"] = redshifts[int(number)]
            for name, share in shares.items():
                file[f"galaxies/{name}"] = np.float32(share * stars)


def galacticus():
    """Two trees, of 1e-3 and 1e-5 Mpc^-3, whose second galaxy stands for two."""
    changes, h = ET.parse(sys.argv[2]), 0.702
    assert int(changes.find("*[@path='mergerTreeBuildMasses/treesPerDecade']").get("value"))
    redshifts = map(float, changes.find(".//redshifts").get("value").split())
    with h5py.File(changes.find(".//outputFileName").get("value"), "w") as file:
        for number, redshift in enumerate(sorted(redshifts, reverse=True), 1):
            group = file.create_group(f"Outputs/Output{number}")
            group.attrs["outputExpansionFactor"] = 1 / (1 + redshift)
            group["mergerTreeWeight"], group["mergerTreeCount"] = [1e-3, 1e-5], [2, 1]
            group["nodeData/nodeSubsamplingWeight"] = [1.0, 2.0, 1.0]
            group["nodeData/diskMassStellar"] = 0.75 * STARS / h / (1 + redshift)
            group["nodeData/spheroidMassStellar"] = 0.25 * STARS / h / (1 + redshift)
