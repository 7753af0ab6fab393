"""Whether a study's model can be run here, and what its campaign will cost."""

import resource
import tempfile
import time
from pathlib import Path

from galcal.campaign.setup import Setup
from galcal.campaign.validate import require_installed
from galcal.errors import InputError, ModelFailure, NodeFault
from galcal.models.base import Request
from galcal.models.checks import Check, Cost

STORED_MB = 0.02
"""Of one subvolume at one snapshot."""


def model_checks(setup: Setup) -> list[Check]:
    points = sum(len(data.x) for data in setup.plan.observations.values())
    checks = [Check("study", True, f"{setup.plan.source}, with {points} observed points")]
    try:
        require_installed(setup)
        checks.append(Check("model", True, setup.simulator.label))
    except InputError as error:
        checks.append(Check("model", False, str(error)))
    return checks + setup.simulator.site_checks(setup.all_snapshots)


def first_run(setup: Setup) -> tuple[list[Check], Cost | None]:
    root = setup.simulator.scratch or setup.store.root / "scratch"
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root.absolute()) as folder:
        return setup.simulator.first_run_checks(Path(folder)) or _trial(setup, Path(folder))


def _trial(setup: Setup, folder: Path) -> tuple[list[Check], Cost | None]:
    """Run the middle of the ranges at the first snapshot."""
    variant, redshifts = setup.study.variant_names()[0], setup.study.snapshots[:1]
    space = setup.space(variant)
    middle = dict(zip(space.names, space.from_unit(0.5 + 0 * space.low).tolist(), strict=True))
    overrides = setup.study.overrides_of(variant)
    request = Request(
        setup.fixed(variant) | middle, overrides, redshifts, 0, 0, folder, folder / "log"
    )
    setup.simulator.prepare(redshifts)
    start = time.perf_counter()
    try:
        (output,) = setup.simulator.run(request)
    except (InputError, ModelFailure, NodeFault) as error:
        return [Check("first run", False, str(error))], None
    seconds = time.perf_counter() - start
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    disk = sum(path.stat().st_size for path in folder.rglob("*"))
    found = Check("first run", True, f"gave {', '.join(output.tables)}")
    return [found], Cost(seconds, peak / 1000, disk / 1e6)


def campaign_cost(setup: Setup, cost: Cost | None) -> str:
    study = setup.study
    sets = study.method.runs * len(study.variant_names()) + (setup.fiducial() is not None)
    pieces = sets * len(study.snapshots) * len(setup.simulator.subvolumes)
    text = (
        f"The whole campaign is at most {sets} parameter sets, or {pieces} runs of one subvolume "
        f"at one snapshot, and stores about {pieces * STORED_MB:.0f} MB."
    )
    if not cost or not cost.seconds:
        return f"{text} --first-run measures what each costs."
    hours = pieces * cost.seconds / 3600
    joint = " or less, as snapshots are run jointly" if setup.simulator.joint_snapshots else ""
    return (
        f"{text}\nOne took {cost.seconds:.3g} s, {cost.memory_mb:.0f} MB of memory and "
        f"{cost.disk_mb:.3g} MB of scratch disk. That makes about {hours:.3g} core hours{joint}."
    )
