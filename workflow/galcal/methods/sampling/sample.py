"""One job of a study's sampler."""

import numpy as np

from galcal.methods.sampling.chains import Chains
from galcal.methods.sampling.likelihood import LogLike
from galcal.methods.sampling.metropolis import metropolis
from galcal.methods.sampling.smc import smc
from galcal.methods.settings import SamplerSettings


def sample(
    log_like: LogLike, dimensions: int, settings: SamplerSettings, *, job: int, seed: int
) -> Chains:
    """Draw from the likelihood times a uniform prior. `job` counts from zero."""
    rng = np.random.default_rng([seed, job])
    if settings.kind == "smc":
        return smc(log_like, dimensions, settings.steps, rng)
    chains = len(range(job, settings.chains, settings.jobs))
    return metropolis(log_like, dimensions, chains, settings.steps, rng)
