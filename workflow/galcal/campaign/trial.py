"""Whether a study's model can be run here: the checks behind `galcal check`."""

import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from galcal.arrays import Array
from galcal.campaign.attempt import Piece, call_model, scratch_root, working_folder
from galcal.campaign.calibration import Calibration
from galcal.campaign.execute import describe_run
from galcal.campaign.opening import opening_round
from galcal.campaign.outlook import cpu_hours
from galcal.campaign.points import Point, fiducial_point
from galcal.campaign.setup import Setup
from galcal.campaign.validate import require_installed
from galcal.errors import InputError, ModelFailure, NodeFault
from galcal.models.base import Request
from galcal.models.checks import Check
from galcal.problem.statistics.observables import Snapshots
from galcal.store.costs import add_costs

STORED_MB = 0.02
"""Of one subvolume at one snapshot."""
TELLING_REDSHIFT = 2.0
"""A model's own checks are made near here, where galaxies shine in every band."""


def model_checks(setup: Setup) -> list[Check]:
    points = sum(len(data.x) for data in setup.plan.observations.values())
    checks = [Check("study", True, f"{setup.plan.source}, with {points} observed points")]
    for variant in setup.study.variant_names():
        checks += [Check("imports", True, note) for note in Calibration(setup, variant).notes]
    try:
        require_installed(setup)
        checks.append(Check("model", True, setup.simulator.label))
    except InputError as error:
        checks.append(Check("model", False, str(error)))
    return checks + setup.simulator.site_checks(setup.all_snapshots)


def trial_point(setup: Setup) -> Point | None:
    """A point that the campaign needs anyway: the fiducial model, or the first of the design."""
    if point := fiducial_point(setup):
        return point
    calibration = Calibration(setup, setup.study.variant_names()[0])
    if not calibration.proposed and (opening := opening_round(calibration, [])):
        calibration.add(opening)
    return next((point for point in calibration.proposed.values() if not point.cheap), None)


def first_run(setup: Setup, point: Point, *, keep: bool) -> tuple[list[Check], Snapshots]:
    """Run one subvolume at every snapshot, as the campaign would. With `keep` it is stored."""
    level, snapshots = setup.full, setup.study.snapshots
    groups = [snapshots] if setup.simulator.joint_snapshots else [[z] for z in snapshots]
    pieces = [Piece(replace(point, replicate=0), tuple(group), 0) for group in groups]
    root, run = scratch_root(level, setup.store), {}

    def make(piece: Piece) -> Check | None:
        folder = working_folder(root, piece)
        try:
            outputs, costs = call_model(level, piece, 0, folder)
        except (ModelFailure, NodeFault) as error:
            return Check(f"first run, {piece}", False, f"{error} Log: {folder / 'log'}")
        add_costs(setup.store.root, level.frozen.version, costs)
        for z, output in zip(piece.redshifts, outputs, strict=True):
            run[z] = output.tables
            if keep:
                description = describe_run(setup, point)
                setup.store.write(point.id, z, {0: output}, description, curves=level.gives_curves)
        if not setup.simulator.keep_files:
            shutil.rmtree(folder)
        return None

    setup.simulator.prepare(snapshots)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(filter(None, pool.map(make, pieces)))
    piece = min(pieces, key=lambda each: abs(each.redshifts[0] - TELLING_REDSHIFT))
    folder = working_folder(root, piece) / "own"
    folder.mkdir(exist_ok=True)
    request = Request(
        point.parameters, point.overrides, piece.redshifts, 0, 0, folder, folder / "log"
    )
    own = setup.simulator.first_run_checks(request)
    if not failures and all(check.ok for check in own):
        shutil.rmtree(folder.parent)
    return (failures or list(_against_data(setup, run))) + own, {} if failures else run


def stored_run(setup: Setup, point: Point) -> Snapshots:
    """Its tables, from as many subvolumes as are finished; nothing if a snapshot has none."""
    needs, snapshots = setup.full.needs(), setup.study.snapshots
    finished = setup.store.progress(point.id, snapshots, needs).finished
    run, _ = setup.store.read(finished, needs, dict.fromkeys(snapshots, needs.tables))
    return run if len(run) == len(snapshots) else {}


def curves_of(setup: Setup, run: Snapshots) -> dict[str, Array | str]:
    """y at each data set's points, or else why the run cannot give it."""
    found: dict[str, Array | str] = {}
    for name, measure in setup.full.measures.items():
        try:
            found[name] = measure(run)[0]
        except ModelFailure as failure:
            found[name] = str(failure)
        except KeyError as table:
            found[name] = f"the catalogue gives no finite {table}"
    return found


def _against_data(setup: Setup, run: Snapshots) -> Iterator[Check]:
    objective = setup.problem(setup.study.variant_names()[0]).objective
    for target, (name, y) in zip(objective.targets, curves_of(setup, run).items(), strict=True):
        if isinstance(y, str):
            yield Check(f"first run, {name}", False, y)
        else:
            alone = replace(objective, targets=(replace(target, unit=1.0, linear=False),))
            miss = alone.residuals(alone.encode(y)).mean()
            unit = "of the data's scale" if target.scale else "dex"
            yield Check(f"first run, {name}", True, f"{miss:+.2f} {unit} from the data on average")


def campaign_cost(setup: Setup) -> str:
    study, costs = setup.study, setup.costs()
    sets = study.method.runs * len(study.variant_names()) + (setup.fiducial() is not None)
    subvolumes = sets * len(setup.simulator.subvolumes)
    pieces = subvolumes * len(study.snapshots)
    text = (
        f"The whole campaign is at most {sets} parameter sets, or {pieces} runs of one subvolume "
        f"at one snapshot, and stores about {pieces * STORED_MB:.0f} MB."
    )
    if not costs.runs:
        return f"{text} --first-run measures what each costs."
    hours = (subvolumes if setup.simulator.joint_snapshots else pieces) * costs.mean / 3600
    return (
        f"{text}\nA run took {costs.mean:.3g} s and up to {costs.memory_mb:.0f} MB of memory. "
        f"That makes about {cpu_hours(hours)}."
    )
