"""Read a point's finished snapshots from the store."""

from collections.abc import Collection, Iterable, Mapping

from galcal.arrays import Array
from galcal.problem.statistics.output import Output
from galcal.store.names import Entry
from galcal.store.runfile import combine, read_run
from galcal.store.store import Needs, Store


def read_snapshots(
    store: Store, finished: Iterable[Entry], needs: Needs, wanted: Mapping[float, Collection[str]]
) -> dict[float, dict[str, Array]]:
    """The `wanted` tables by redshift, averaged over the study's subvolumes."""
    found: dict[float, dict[int, Output]] = {}
    for entry in finished:
        if entry.redshift in wanted:
            outputs = read_run(store.path(entry.name), wanted[entry.redshift])
            found.setdefault(entry.redshift, {}).update(outputs)
    return {
        redshift: combine([outputs[n] for n in sorted(needs.subvolumes & outputs.keys())])
        for redshift, outputs in found.items()
    }
