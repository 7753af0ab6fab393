"""One job of a study's sampler."""

from dataclasses import replace

import numpy as np

from galcal.methods.sampling.chains import Chains, LogLike
from galcal.methods.sampling.evidence import log_evidence
from galcal.methods.sampling.metropolis import metropolis
from galcal.methods.sampling.smc import smc
from galcal.methods.settings import SamplerSettings


def sample(
    log_like: LogLike,
    dimensions: int,
    settings: SamplerSettings,
    *,
    job: int,
    seed: int,
    rough: bool = False,
) -> Chains:
    """Draw from the likelihood times a uniform prior. `job` counts from zero."""
    rng = np.random.default_rng([seed, job])
    if settings.kind == "smc":
        chains = smc(log_like, dimensions, settings.steps, rng, rough=rough)
    else:
        count = len(range(job, settings.chains, settings.jobs))
        chains = metropolis(log_like, dimensions, count, settings.steps, rng)
    return replace(chains, log_z=log_evidence(log_like, chains, rng))
