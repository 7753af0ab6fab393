"""What `galcal check` reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class Cost:
    """Of one subvolume at one snapshot, or at all of them with `joint_snapshots`."""

    seconds: float
    """Wall time."""
    memory_mb: float
    """Peak resident memory."""
    disk_mb: float
    """Working files, before they are removed."""
