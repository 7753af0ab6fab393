"""Notice edits to a model, and decide which stored runs still belong to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from galcal.campaign.calibration import ledger_folder
from galcal.campaign.setup import Setup
from galcal.files import digest, read_json_or
from galcal.models.folders import signature
from galcal.models.function_state import VARIABLE
from galcal.store.versions import State, Versions

EARLIER_RELEASE = "galcal's way of knowing the model"
MOST_REPEATS, QUICK_SECONDS = 8, 60
"""An edited package may change only part of the ranges, so more runs test it if they are quick."""


@dataclass(frozen=True)
class Verdict:
    version: str
    state: State
    changes: list[str] = field(default_factory=list)
    """What may have made another model. While there is any, `version` is only presumed."""


def watched(setup: Setup) -> dict[str, Path | str]:
    """The surroundings of both levels of the model, less the study's own data."""
    study = setup.study
    data = [*study.datasets.values(), *study.comparisons.values()]
    own = {path.resolve() for d in data for path in (d.file, d.covariance) if path}
    found = {k: v for level in setup.levels for k, v in level.simulator.surroundings().items()}
    return {k: v for k, v in found.items() if isinstance(v, str) or v.resolve() not in own}


def present_state(setup: Setup) -> dict[str, str]:
    return {k: v if isinstance(v, str) else signature(v) for k, v in watched(setup).items()}


def versions_of(setup: Setup) -> Versions:
    return Versions(setup.store.root, digest(setup.full.frozen.identity))


class Watch:
    """Follows the model through one invocation."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._first: State | None = None

    def look(self) -> Verdict:
        versions, now = versions_of(self._setup), present_state(self._setup)
        if self._first is None:
            self._first = now
        # Only the model can have changed a variable, or a file that appeared while it ran.
        own = [k for k in versions.changes(now) if k not in self._first]
        own += [k for k in versions.changes(now, self._first) if k.startswith(VARIABLE)]
        versions.mark_written(own)
        if found := versions.find(now):
            return Verdict(found, now)
        changes = versions.changes(now)
        if any(name.startswith(VARIABLE) for name in changes):
            return Verdict(versions.new_id(now), now)
        if versions.latest:
            return Verdict(versions.latest, now, changes)
        if earlier := self._unrecorded_version(versions.identity):
            return Verdict(earlier, now, [EARLIER_RELEASE])
        return Verdict(versions.identity, now)

    def record(self, verdict: Verdict) -> None:
        versions = versions_of(self._setup)
        # A function's own caches must not become part of what it is known by.
        known = versions.find(verdict.state) and any(k.startswith(VARIABLE) for k in verdict.state)
        if not known:
            versions.record(verdict.version, verdict.state)

    def _unrecorded_version(self, identity: str) -> str | None:
        """That under which format 1 stored this study's runs, of a model outside galcal."""
        setup = self._setup
        if setup.full.frozen.identity.get("kind") not in ("command", "galform"):
            return None
        firsts = setup.folder.glob("ledger/*/000000.json")
        if not any(read_json_or(path, {}).get("format") == 1 for path in firsts):
            return None
        taken = setup.store.root.glob("models/*.json")
        recorded = {v["id"] for path in taken for v in read_json_or(path, {}).get("versions", ())}

        def candidates() -> Iterator[str]:
            yield identity
            summary = read_json_or(setup.folder / "summary.json", {})
            yield summary.get("provenance", {}).get("simulator_hash", identity)
            yield from (description["simulator"] for _, description in setup.store.described())

        for version in candidates():
            ledgers = (ledger_folder(setup, name, version) for name in setup.study.variant_names())
            if version not in recorded and any(ledger.is_dir() for ledger in ledgers):
                return version
        return None


def runs_to_repeat(setup: Setup, verdict: Verdict) -> list[dict[str, Any]]:
    """Stored runs of the presumed version. With none, nothing can be stale."""
    in_package = any(name.startswith("module ") for name in verdict.changes)
    count = MOST_REPEATS if in_package and setup.costs().mean < QUICK_SECONDS else 1
    stored = (
        {"name": entry.name, "subvolume": min(entry.subvolumes), **description}
        for entry, description in setup.store.described()
        if description["simulator"] == verdict.version
    )
    return list(islice(stored, count))
