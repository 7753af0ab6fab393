"""The verdict on a finished search, as plain data: `dataclasses.asdict` gives JSON."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class DatasetFit:
    chi2: float
    """Of the best fit, by the observed errors alone."""
    points: int
    has_errors: bool
    """If not, `chi2` takes each point's error to be 0.1 dex."""
    predictive: float
    """The chance that data drawn from the posterior would fit it worse than these do."""
    discrepancy: float
    """How far the model must be allowed to miss, beyond errors and noise, in dex."""
    noise: float
    """From run to run near the best fit, in dex: the median over bins, as the emulator finds it."""
    frozen_noise: float | None
    """Between seeds, in dex: the root mean square over bins. None unless runs were repeated."""
    unexplained: float | None
    """The share of its variance over the prior that the emulator misses in the hold-out runs."""


@dataclass(frozen=True)
class BestFit:
    row: int
    """Of the usual run with the lowest objective, in the runs that were assessed."""
    selected_objective: float
    """That run's own, which noise flatters."""
    objective: float
    """The mean over `fresh_rows`; with none, the same as `selected_objective`."""
    error: float
    """Of `objective`; with no fresh runs, the scatter that the model's noise gives one run."""
    fresh_rows: list[int]
    """Runs of the same point with other random numbers."""
    chi2: float
    points: int
    nuisance: dict[str, float]
    """The likeliest nuisance parameters for this run, at which `chi2` is taken."""


@dataclass(frozen=True)
class Evidence:
    log_z: float
    """The natural logarithm, with the likelihood a density in log10 y and the prior normalised."""
    error: float
    """From the sampler, the emulator and the model's seeds together."""


@dataclass(frozen=True)
class EmulatorTest:
    passed: bool
    reason: str
    more_runs: int
    """About how many would let it pass."""


@dataclass(frozen=True)
class Assessment:
    fit: Literal["good", "poor"]
    posterior: Literal["verified", "unverified"]
    text: str
    best: BestFit
    datasets: dict[str, DatasetFit]
    """Of those that have any weight."""
    predictive: float
    """As in `DatasetFit`, for all together."""
    reason: str
    """Why the posterior is verified or not."""
    more_runs: int
    """About how many a verified posterior needs."""
    distance: float
    """Estimated, to the exact posterior: the mean total variation between marginals."""
    verify_rows: list[int]
    """The finished runs that are fair draws from this posterior: what forecasts rest on."""
    evidence: Evidence | None
    """None if the chains are too short to give one."""
    whole_box: EmulatorTest
    """Whether sensitivities may be shown."""
    near_fit: EmulatorTest
    """Whether tensions may be shown."""
    depends_on_parameters: bool
