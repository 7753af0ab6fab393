"""A GALFORM checkout of stand-in executables, with ways to make them misbehave."""

import json
import sys
import uuid
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
PROGRAMS = ("galform2", "neta_ave_disk", "neta_ave_burst", "sample_gals")
FAULTS = {
    *("crash", "killed", "hang", "full_disk", "no_global", "incomplete", "truncated"),
    *("truncated_catalogue", "ignored_key", "nan", "needs_dustem", "no_dust_emission"),
}
SUBVOLUMES = 16
BASE_FILE = """\
# A base file in GALFORM's grammar, with the values of Baugh et al. (2019).
omega0 = 0.272
volume = 244140.625
volume_file = none
append_ivolume = .false.
aquarius_tree_file = /nowhere/tree_061
ISEED = -358791
nout = 1
zout = [ 0]
mgalmin = 1.e+04
mgalmin_output_descendants = .false.
starvation = .true.\t# no cooling onto satellites
icool = 3
vcut = 30
zcut = 10.

nu_sf                    = 0.74
fellip = 0.3\t\t# major mergers
fburst = 0.05
stabledisk = 0.9
tau_star_min_burst = 0.1
#vhotdisk = 380
vhotdisk = 320
vhotburst = 320
alphahot = 3.4
alpha_reheat = 1.0
F_SMBH = 0.005
alpha_cool = 0.8

nmf = 2
nzmet = 2
seds = [ssp_ken_Z0010, ssp_ken_Z0200]
recycle = 0.44
yield = 0.021
burst_seds = [ssp_sx1_Z0010, ssp_sx1_Z0200]
burst_recycle = 0.54
burst_yield = 0.048
"""


def make_checkout(directory, *, galaxies="toy"):
    """Make a checkout in `directory`, and return the `simulator` block that runs it.

    `galaxies` is "builtin" for those of the built-in model, or "toy" for much cheaper ones.
    The checkout also holds imf.csv, an `imf_table` for slopes from 0 to 1.4.
    """
    checkout = Path(directory).absolute()
    for folder in ("build", "faults", "trees", "stellar_pop", "Data/dust", "Power_Spec"):
        (checkout / folder).mkdir(parents=True, exist_ok=True)
    for name in PROGRAMS:
        program = checkout / "build" / name
        program.write_text(
            f"#!{sys.executable}\nimport sys\nfrom pathlib import Path\n"
            f"sys.path.insert(0, {str(REPOSITORY)!r})\n"
            "from tests.models.galform.programs import main\n"
            f"main({name!r}, Path(__file__).parents[1], {galaxies!r})\n"
        )
        program.chmod(0o755)
    (checkout / "base.input.ref").write_text(BASE_FILE)
    (checkout / "Data/dust/dust_MW_hz1.0.dat").write_text("dust\n")
    (checkout / "Power_Spec/pk_EAGLE_norm.dat").write_text("power\n")
    for number in range(SUBVOLUMES):
        (checkout / f"trees/tree_269.{number}.hdf5").write_text(f"trees {number}\n")
    rows = [
        f"{x},{0.9 - 0.36 * x:.3f},{0.15 - 0.1 * x:.3f},ssp_sx{x}_Z0010 ssp_sx{x}_Z0200\n"
        for x in (step / 10 for step in range(15))
    ]
    (checkout / "imf.csv").write_text("slope,recycle,yield,seds\n" + "".join(rows))
    return {
        "kind": "galform",
        "checkout": str(checkout),
        "parameter_file": "base.input.ref",
        "trees": str(checkout / "trees/tree_269"),
        "stellar_pop_dir": str(checkout / "stellar_pop"),
        "environment": {"OPENBLAS_NUM_THREADS": 1},
        "volume": 20_000.0,
        "subvolumes": 1,
        "submm_unit": "nu_l_nu",
    }


def inject(settings, kind, detail=None, *, once=False, **when):
    """Make runs misbehave, without changing the simulator's identity.

    `detail` is the key for "ignored_key", the property for "nan" and the seconds for "hang".
    `when` limits the fault to runs whose GALFORM keys, or `ivolume`, have a value or lie in a
    range: `inject(settings, "crash", vhotdisk=(500, 600), ivolume=1)`.
    """
    assert kind in FAULTS
    bounds = {
        key: value if isinstance(value, tuple) else (value, value) for key, value in when.items()
    }
    fault = {"kind": kind, "detail": detail, "once": once, "when": bounds}
    Path(settings["checkout"], "faults", f"{uuid.uuid4().hex}.json").write_text(json.dumps(fault))


def clear_faults(settings):
    for path in Path(settings["checkout"], "faults").iterdir():
        path.unlink()


def calls(settings, program="galform2"):
    """The calls so far, each with its `arguments`; galform2's also have `keys` and `ivolume`."""
    path = Path(settings["checkout"], "calls.jsonl")
    made = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return [call for call in made if call["program"] == program]
