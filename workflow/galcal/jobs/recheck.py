"""Repeat stored runs, to see whether an edit near the model has changed it."""

import shutil
from collections.abc import Mapping
from typing import Any

import numpy as np

from galcal.arrays import Array
from galcal.campaign.attempt import Piece, call_model, scratch_root, working_folder
from galcal.campaign.model_version import Verdict, present_state, versions_of, watched
from galcal.campaign.points import Point
from galcal.campaign.setup import Setup
from galcal.errors import ModelFailure, NodeFault
from galcal.files import write_json
from galcal.jobs.job import Job
from galcal.models.base import ATTEMPTS
from galcal.models.folders import changed_at
from galcal.store.runfile import read_run

ROUNDING = 1e-6
"""The relative difference that single precision, or another processor, can make."""
SCATTER_MARGIN = 3
"""A model whose runs differ by chance has changed if it is this much further from a stored one."""
MOST_SCATTERS = 4
"""Repeats that measure that chance. One pair alone is often close, and would cost every run."""


def run(job: Job) -> None:
    setup, verdict = job.setup, Verdict(**job.manifest.details)
    before = present_state(setup)
    same = all(_agrees(setup, stored) for stored in job.manifest.points)
    versions, after = versions_of(setup), present_state(setup)
    versions.mark_written(versions.changes(after, before))
    if not same:
        _set_aside_later_runs(setup, verdict)
    versions.record(verdict.version if same else versions.new_id(verdict.state), verdict.state)
    write_json(job.rounds.root / job.round / "recheck.json", {"same": same})


def _agrees(setup: Setup, stored: dict[str, Any]) -> bool:
    point = Point(stored["name"][:24], stored["parameters"], stored["overrides"], "recheck")
    piece = Piece(point, (stored["redshift"],), stored["subvolume"])
    old = read_run(setup.store.path(stored["name"]))[piece.subvolume]
    folder = working_folder(scratch_root(setup.full, setup.store), piece)

    def repeat(attempt: int) -> Any:
        try:
            return call_model(setup.full, piece, attempt, folder)[0][0]
        except ModelFailure as failure:
            raise NodeFault(
                f"A run that worked before now fails. {failure} See {folder}."
            ) from None

    new = repeat(attempt := 0)
    if new.seed != old.seed:
        new = repeat(attempt := ATTEMPTS - 1)
    distance = _distance(old.tables, new.tables)
    allowed, scatters = ROUNDING, list[float]()
    while allowed < distance < np.inf and len(scatters) < MOST_SCATTERS:
        scatters.append(_distance(new.tables, repeat(attempt).tables))
        allowed = ROUNDING + SCATTER_MARGIN * float(np.mean(scatters))
        if scatters[0] <= ROUNDING:
            break
    shutil.rmtree(folder, ignore_errors=True)
    return distance <= allowed


def _distance(one: Mapping[str, Array], other: Mapping[str, Array]) -> float:
    """The largest mean relative difference of any table that both hold."""
    distances = []
    for name in one.keys() & other.keys():
        if (a := one[name]).shape != (b := other[name]).shape:
            return np.inf
        size = np.abs(a) + np.abs(b)
        filled = size > 1e-30  # Single precision holds nothing much smaller.
        distances.append(np.mean(np.abs(a - b)[filled] / size[filled]) if filled.any() else 0)
    return float(max(distances, default=np.inf))


def _set_aside_later_runs(setup: Setup, verdict: Verdict) -> None:
    """Runs that ended after the edit are stored under the old version, but may be the new one's."""
    paths = [path for name, path in watched(setup).items() if name in verdict.changes]
    edited = min((changed_at(p) for p in paths if not isinstance(p, str)), default=np.inf)
    for entry, description in setup.store.described(every=True):
        if description["simulator"] == verdict.version and description.get("made", 0) > edited:
            print(f"Made after the edit: {setup.store.quarantine(entry.name)}")
